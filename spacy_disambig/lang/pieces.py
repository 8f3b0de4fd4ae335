"""Cut a name, or words that may be one, into the pieces by which names are compared however they are spelt.

"Two litres" and "2L" are one piece each, and the same. So are "KX-2106" and "kx2106", and "II" and "2".
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Final

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import MARKS, Lexeme, Word, split_name

_AMOUNT = re.compile(r"(\d+(?:\.\d+)?)([a-z]*)")
_ROMAN = re.compile(r"(x{0,3})(ix|iv|v?i{0,3})")
_UNITS_OF_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ATOM = re.compile(r"\d+|\D+")
_SIGNS = re.compile(r"(?:#|\+{1,3})(?![\w#+])")
_LOOKALIKES = {"$": "s", "!": "i", "@": "a", "€": "e"}
_SERIAL = 5  # digits; so long a number is no amount
SHORTEST_PART = 3  # characters
_LONGEST_ENDING = 3  # letters; a longer one may be a whole word
_MOST_ATOMS = 8
_MOST_CLOSED = 4  # pieces


class Sort:
    """What a piece is. The rarer the sort, the more it says about which thing is meant."""

    CODE: Final = "code"  # a model number
    NUMBER: Final = "number"  # perhaps with a unit
    RARE: Final = "rare"  # a word that is not an everyday one, a single letter or a symbol
    WORD: Final = "word"
    GLUE: Final = "glue"  # a function word


@dataclass(slots=True)
class Piece:
    key: str
    closed: str  # as it is spelt when it is run together with its neighbours
    sort: str
    start: int
    end: int
    words: Sequence[Word]
    unit: str = ""
    after: str = ""  # the role of the mark before it, if there is one

    @property
    def word(self) -> Word:
        return self.words[0]

    @property
    def is_marked(self) -> bool:
        """It is more than an everyday word or a bare number."""
        return self.sort in (Sort.CODE, Sort.RARE) or bool(self.unit) or self.words[0].marked_as_name

    @property
    def is_coined(self) -> bool:
        """Neither a word nor a usual name, and too long to be a slip for one."""
        return self.sort == Sort.RARE and not self.words[0].lex.real and len(self.key) > _SERIAL

    @property
    def text(self) -> str:
        """Near enough to how it was written."""
        first, *rest = self.words
        return first.text + "".join(["-" * word.joined + " " * bool(self.unit) + word.text for word in rest])


def read_pieces(words: Sequence[Word], text: str, language: Language) -> list[Piece]:
    pieces: list[Piece] = []
    after, i, has_signs = "", 0, "+" in text or "#" in text
    while i < len(words):
        word, end = words[i], i + 1
        while end < len(words) and _is_attached(words[end], words[end - 1]):
            end += 1
        if word.lex.role in MARKS:
            if is_symbol(word.text):
                pieces.append(Piece(word.text, word.text, Sort.RARE, word.start, word.end, [word], after=after))
            elif not (pieces and pieces[-1].end >= word.end):
                after = Role.STOP if after == Role.STOP else word.lex.role
            i += 1
            continue
        if end - i > 1 and _is_code(words[i:end], language):
            closed = "".join([part.lex.form for part in words[i:end]]).replace(".", "")
            pieces.append(Piece(closed, closed, Sort.CODE, word.start, words[end - 1].end, words[i:end], after=after))
        else:
            for part in words[i:end]:
                _add(part, pieces, after, language)
                after = ""
        if has_signs and (signs := _SIGNS.match(text, pieces[-1].end)):
            for at, sign in enumerate(signs[0], signs.start()):
                name = language.symbols.get(sign, sign)
                said = Word(sign, at, at + 1, Lexeme(name, name, name, ""))
                pieces.append(Piece(name, name, Sort.RARE, at, at + 1, [said]))
        after, i = "", end
    return pieces


def _is_attached(word: Word, before: Word) -> bool:
    """By a hyphen; or it was written as one with it, and cut because its letters are a word: "xm|4"."""
    return word.joined or (word.start == before.end and word.text.isdigit() and before.text.isalpha())


def _add(word: Word, pieces: list[Piece], after: str, language: Language) -> None:
    last = pieces[-1] if pieces and not after else None
    lex = word.lex
    if last and last.sort == Sort.NUMBER and not (last.unit or lex.role) and (unit := unit_of(lex.form, language)):
        last.unit, last.closed, last.end, last.words = unit, last.closed + lex.form, word.end, [*last.words, word]
        return
    key, closed, sort, unit = _read(lex.form, lex.key, lex.role, lex.number, lex.tags, language)
    if word.capital and (
        word.lex.role == Role.MODAL if sort == Sort.GLUE else sort == Sort.WORD and word.text.isupper()
    ):
        sort = Sort.WORD if word.opening and word.lex.role else Sort.RARE  # "Will" and "SHIP"
    pieces.append(Piece(key, closed, sort, word.start, word.end, [word], unit, after))


@lru_cache(maxsize=50_000)
def _read(
    form: str, key: str, role: str, number: int | None, tags: str, language: Language
) -> tuple[str, str, str, str]:
    if role == Role.CODE:
        closed = close_up(form)
        return closed, closed, Sort.CODE, ""
    if number is not None and not key.endswith("."):
        digits = form if form.isdigit() else key
        return (digits, digits, Sort.CODE, "") if len(digits) >= _SERIAL else (key, digits, Sort.NUMBER, "")
    if number is not None:
        return key, form, Sort.NUMBER, ""
    if (amount := _AMOUNT.fullmatch(form)) and (not amount[2] or unit_of(amount[2], language)):
        return f"{float(amount[1]):g}", form.replace(".", ""), Sort.NUMBER, unit_of(amount[2], language)
    if role or form in language.versus:
        return form, "0" if form in language.spoken_zero else form, Sort.GLUE, ""
    if any(map(str.isdigit, form)):
        return form.replace(".", ""), form.replace(".", ""), Sort.CODE, ""
    if len(form) > 1 and (roman := _ROMAN.fullmatch(form)) and form != "xi":  # which is a name too
        return str(10 * len(roman[1]) + _UNITS_OF_ROMAN.index(roman[2])), form, Sort.NUMBER, ""
    return _standard(key, language), form, Sort.WORD if tags and len(form) > 1 else Sort.RARE, ""


@lru_cache(maxsize=10_000)
def unit_of(form: str, language: Language) -> str:
    """The name of the unit that it spells, or that it is the first two letters of: "in"."""
    units = language.quantities.units
    found = units.get(form)
    if found is None and len(form) == 2:
        found = next((unit for unit in units.values() if unit.name[:2] == form), None)
    return found.name if found and found.factor else ""


def _standard(key: str, language: Language) -> str:
    """One spelling for "colour" and "color"."""
    for ending, other in language.spelling_variants:
        if key.endswith(ending) and (len(key) > len(ending) + 2 or (key == ending and len(key) > _LONGEST_ENDING)):
            return key.removesuffix(ending) + other
    return key


def _is_code(words: Sequence[Word], language: Language) -> bool:
    """ "RT-55" is one; "8-Port", "55-inch" and "1-2" are not."""
    forms = [word.lex.form for word in words]
    if not any(char.isdigit() for form in forms for char in form):
        return False
    if all(map(str.isdigit, forms)):
        return len("".join(forms)) > _SERIAL
    lettered = [word for word in words if word.lex.form.isalpha()]
    is_mixed = any(not (form.isalpha() or _AMOUNT.fullmatch(form)) for form in forms)
    is_plain = (
        unit_of(word.lex.form, language) or (len(word.text) > 1 and word.lex.real and not word.text.isupper())
        for word in lettered
    )
    is_cut = any(not word.joined and len(before.text) <= SHORTEST_PART for before, word in pairwise(words))
    return is_mixed or is_cut or not all(is_plain)


def is_symbol(text: str) -> bool:
    """An emoji or its like."""
    return not text.isascii() and unicodedata.category(text[0]) == "So" and text not in "©®™°"


def close_up(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


@lru_cache(maxsize=50_000)
def parts_of_code(code: str) -> frozenset[str]:
    """What people shorten it to: "xm4" and "1000xm4" for "wh1000xm4". Digits are never cut."""
    atoms = _ATOM.findall(code)[:_MOST_ATOMS]
    parts = ("".join(atoms[i:j]) for i in range(len(atoms)) for j in range(i + 1, len(atoms) + 1))
    return frozenset(part for part in parts if len(part) >= SHORTEST_PART and not part.isalpha()) - {code}


def closed_runs(pieces: Sequence[Piece]) -> dict[str, range]:
    """Neighbours as they are spelt when run together: "kitchenaid", "ac", "101"."""
    runs: dict[str, range] = {}
    endings = [_as_ending(piece, before) for before, piece in pairwise(pieces)]
    for i, first in enumerate(pieces):
        closed, stop = first.closed, i + 1
        for ending in endings[i : i + _MOST_CLOSED - 1]:
            if ending is None:
                break
            stop += 1
            if (run := closed + ending) not in runs:
                runs[run] = range(i, stop)
            closed += pieces[stop - 1].closed
    return runs


def _as_ending(piece: Piece, before: Piece) -> str | None:
    """None if it can't be run together with the piece before. "1 4" is not 14, though "one four" is."""
    sort = piece.sort
    if piece.after or (sort == Sort.NUMBER == before.sort and piece.word.text[0].isdigit()):
        return None
    return piece.key if sort in (Sort.WORD, Sort.RARE) else piece.closed


@lru_cache(maxsize=20_000)
def spellings_of(name: str, language: Language) -> tuple[list[Piece], ...]:
    """A name's pieces; and again with letters for its symbols, if it has any such: "Ca$hmere"."""
    lettered = name
    for symbol, letter in _LOOKALIKES.items():
        if symbol in name:
            lettered = re.sub(rf"(?<=[^\W\d]){re.escape(symbol)}(?=[^\W\d])", letter, lettered)
    return tuple(read_pieces(split_name(text, language), text, language) for text in dict.fromkeys((name, lettered)))
