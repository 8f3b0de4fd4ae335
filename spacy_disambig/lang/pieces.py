"""Cut a name, or words that may be one, into the pieces by which names are compared however they are spelt.

"Two litres" and "2L" are one piece each, and the same. So are "KX-2106" and "kx2106", and "II" and "2".
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Final

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.lacks import denials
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


class Sort:
    """What a piece is. The rarer the sort, the more it says about which thing is meant."""

    CODE: Final = "code"  # a model number
    NUMBER: Final = "number"  # perhaps with a unit
    RARE: Final = "rare"  # a word that is not an everyday one, a single letter or a symbol
    WORD: Final = "word"
    GLUE: Final = "glue"  # a function word


LETTERED, FIGURES = (Sort.WORD, Sort.RARE), (Sort.CODE, Sort.NUMBER)
_MARKED = (Sort.CODE, Sort.RARE)


class Piece:
    __slots__ = ("after", "closed", "end", "is_marked", "key", "sort", "start", "unit", "word", "words")

    def __init__(self, key: str, closed: str, sort: str, word: Word, after: str = "", unit: str = "") -> None:
        self.key = key
        self.closed = closed  # as it is spelt when it is run together with its neighbours
        self.sort = sort
        self.word = word  # the first
        self.words: Sequence[Word] = (word,)
        self.start, self.end = word.start, word.end
        self.after = after  # the role of the mark before it, if there is one
        self.unit = unit
        # It is more than an everyday word or a bare number.
        self.is_marked = sort in _MARKED or unit != "" or (word.capital and not word.opening)

    @property
    def is_coined(self) -> bool:
        """Neither a word nor a usual name, and too long to be a slip for one."""
        return self.sort == Sort.RARE and not self.word.lex.real and len(self.key) > _SERIAL

    @property
    def text(self) -> str:
        """Near enough to how it was written."""
        if len(self.words) == 1:
            return self.word.text
        first, *rest = self.words
        return first.text + "".join(["-" * word.joined + " " * bool(self.unit) + word.text for word in rest])


def read_pieces(words: Sequence[Word], text: str, language: Language) -> list[Piece]:
    pieces: list[Piece] = []
    after, i, count, has_signs = "", 0, len(words), "+" in text or "#" in text
    while i < count:
        word, first = words[i], i
        i += 1
        if word.lex.role in MARKS:
            if is_symbol(word.text):
                pieces.append(Piece(word.text, word.text, Sort.RARE, word, after))
            elif not (pieces and pieces[-1].end >= word.end):
                after = Role.STOP if after == Role.STOP else word.lex.role
            continue
        while i < count and (words[i].joined or (words[i].text.isdigit() and _is_cut_from(words[i], words[i - 1]))):
            i += 1
        if i == first + 1:
            _add(word, pieces, after, language)
        else:
            _add_compound(words[first:i], pieces, after, language)
        if has_signs and (signs := _SIGNS.match(text, pieces[-1].end)):
            for at, sign in enumerate(signs[0], signs.start()):
                name = language.symbols.get(sign, sign)
                pieces.append(Piece(name, name, Sort.RARE, Word(sign, at, at + 1, Lexeme(name, name, name, ""))))
        after = ""
    return pieces


def _is_cut_from(digits: Word, before: Word) -> bool:
    """They were written as one, and cut because the letters are a word: "xm|4"."""
    return digits.start == before.end and before.text.isalpha()


def _add_compound(words: Sequence[Word], pieces: list[Piece], after: str, language: Language) -> None:
    if _is_code(words, language):
        closed = "".join([word.lex.form for word in words]).replace(".", "")
        pieces.append(code := Piece(closed, closed, Sort.CODE, words[0], after))
        code.words, code.end = words, words[-1].end
    else:
        for word in words:
            _add(word, pieces, after, language)
            after = ""


def _add(word: Word, pieces: list[Piece], after: str, language: Language) -> None:
    lex = word.lex
    follows_number = not (lex.role or after) and pieces and pieces[-1].sort == Sort.NUMBER
    if follows_number and not (last := pieces[-1]).unit and (unit := unit_of(lex.form, language)):
        last.unit, last.closed, last.end, last.words = unit, last.closed + lex.form, word.end, (*last.words, word)
        last.is_marked = True
        return
    key, closed, sort, unit = _read(lex.form, lex.key, lex.role, lex.number, lex.tags, language)
    if word.capital and (lex.role == Role.MODAL if sort == Sort.GLUE else sort == Sort.WORD and word.text.isupper()):
        sort = Sort.WORD if word.opening and lex.role else Sort.RARE  # "Will" and "SHIP"
    pieces.append(Piece(key, closed, sort, word, after, unit))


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
    if not form.isalpha() and any(map(str.isdigit, form)):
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


@lru_cache(maxsize=100)
def _variant_endings(language: Language) -> tuple[str, ...]:
    return tuple(ending for ending, _ in language.spelling_variants)


def _standard(key: str, language: Language) -> str:
    """One spelling for "colour" and "color"."""
    for ending, other in language.spelling_variants if key.endswith(_variant_endings(language)) else ():
        if key.endswith(ending) and (len(key) > len(ending) + 2 or (key == ending and len(key) > _LONGEST_ENDING)):
            return key.removesuffix(ending) + other
    return key


def _is_code(words: Sequence[Word], language: Language) -> bool:
    """ "RT-55" is one; "8-Port", "55-inch" and "1-2" are not."""
    forms = [word.lex.form for word in words]
    if not any(map(str.isdigit, "".join(forms))):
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


def closed_runs(pieces: Sequence[Piece]) -> dict[str, int]:
    """Two to four neighbours as they are spelt when run together, each with their bits: "kitchenaid", "ac", "101"."""
    runs: dict[str, int] = {}
    one = two = three = before = ""  # the last so many pieces, closed up; and the sort of the last
    for i, piece in enumerate(pieces):
        sort, closed = piece.sort, piece.closed
        # "1 4" is not 14, though "one four" is.
        if not one or piece.after or (sort == Sort.NUMBER == before and piece.word.text[0].isdigit()):
            two = three = ""
        else:
            ending = piece.key if sort in LETTERED else closed
            if two:
                if three:
                    runs.setdefault(three + ending, 0b1111 << i - 3)
                runs.setdefault(two + ending, 0b111 << i - 2)
                three = two + closed
            runs.setdefault(one + ending, 0b11 << i - 1)
            two = one + closed
        one, before = closed, sort
    return runs


def denied_pieces(pieces: Sequence[Piece], language: Language) -> dict[int, int]:
    """By the position of each piece that an affix denies, that of the affix: "sugar-free"."""
    if language.denying_affixes.isdisjoint([piece.key for piece in pieces]):
        return {}
    return dict(denials([piece.word for piece in pieces], language))


def span_of(bits: int) -> slice:
    """The positions of a run's bits."""
    stop = bits.bit_length()
    return slice(stop - bits.bit_count(), stop)


@lru_cache(maxsize=20_000)
def spellings_of(name: str, language: Language) -> tuple[list[Piece], ...]:
    """A name's pieces; and again with letters for its symbols, if it has any such: "Ca$hmere"."""
    lettered = name
    for symbol, letter in _LOOKALIKES.items():
        if symbol in name:
            lettered = re.sub(rf"(?<=[^\W\d]){re.escape(symbol)}(?=[^\W\d])", letter, lettered)
    return tuple(read_pieces(split_name(text, language), text, language) for text in dict.fromkeys((name, lettered)))
