"""Ways in which one word of a name stands for another: by its sound, as a nickname, clipped, or by initials."""

import gzip
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

from jellyfish import metaphone
from nicknames import NickNamer

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.pieces import Piece, Sort

_HUMP = re.compile(r"[A-Z](?=[a-z])")
_FEWEST_INITIALS, _MOST_INITIALS = 3, 7
_SHORTEST_HEARD, SHORTEST_CLIPPING = 3, 4  # letters


@lru_cache(maxsize=50_000)
def sound_of(form: str) -> str:
    """Equal for "Geoff" and "Jeff". Empty for a word that is too short to go by its sound."""
    sound = metaphone(form).replace("X", "S") if len(form) >= _SHORTEST_HEARD and form.isascii() else ""
    return sound if len(sound) > 1 else ""


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


@lru_cache(maxsize=10_000)
def nicknames_of(form: str) -> frozenset[str]:
    """The first names that it is short for, and those that are short for it."""
    return frozenset(_nicknamer().canonicals_of(form) | _nicknamer().nicknames_of(form))


@cache
def _first_names() -> dict[str, str]:
    lines = gzip.decompress(files(__package__).joinpath("first_names.gz").read_bytes()).decode("ascii").splitlines()
    return {name: pronoun for pronoun, line in zip(("he", "she"), lines, strict=True) for name in line.split()}


def pronoun_for(first_name: str) -> str | None:
    """None unless nearly everyone of that name is a man, or nearly everyone a woman."""
    return _first_names().get(first_name)


def as_clipping(piece: Piece, language: Language) -> str:
    """The piece as the start of a longer word: "calc", or "cardi" less its pet ending. Empty for a common word."""
    if piece.sort != Sort.RARE and not (piece.sort == Sort.WORD and Pos.RARE in piece.word.lex.tags):
        return ""
    key = piece.key
    if not key.endswith(tuple(language.pet_endings)):
        return key if len(key) >= SHORTEST_CLIPPING else ""
    stems = (key, *map(key.removesuffix, language.pet_endings))
    return min([stem for stem in stems if len(stem) >= SHORTEST_CLIPPING], key=len, default="")


def initials_of(pieces: Sequence[Piece]) -> dict[str, range]:
    """A name's acronyms, each with the pieces that it stands for.

    They are made from its first three words or more, with and without function words, and from words like "SeaView".
    """
    found: dict[str, range] = {}
    for start in (0, 1) if len(pieces) > _FEWEST_INITIALS and pieces[0].sort == Sort.RARE else (0,):  # after a brand
        of_words = of_all = ""
        for end, piece in enumerate(pieces[start:_MOST_INITIALS], start + 1):
            if piece.sort != Sort.GLUE:
                if not piece.word.text.istitle():
                    break
                of_words += piece.closed[:1]
            of_all += piece.closed[:1]
            if len(of_words) >= _FEWEST_INITIALS:
                found[of_words] = found[of_all] = range(start, end)
    for i, piece in enumerate(pieces):
        text = piece.word.text
        if not text[1:].islower() and len(humps := _HUMP.findall(text)) > 1:
            found["".join(humps).lower()] = range(i, i + 1)
    return found
