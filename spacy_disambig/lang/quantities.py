"""A language's words for amounts: units ("kg", "$"), the words of a range ("at least"), and sizes ("XL")."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from spacy_disambig.lang.spelling import APOSTROPHES, fold

Forms = tuple[str, ...]

_PIECE = re.compile(rf"[0-9]+(?:[.,][0-9]+)*|[^\W\d_]+(?:[{APOSTROPHES}][^\W\d_]+)*|[<>]=|[^\s_]")
_FACTOR = re.compile(r"[0-9]+(?:\.[0-9]+)?")


class Piece(NamedTuple):
    """A run of digits, a run of letters or a sign. "2kg" is two pieces."""

    form: str
    start: int
    end: int


class Unit(NamedTuple):
    quantity: str
    name: str  # its first spelling
    factor: float  # 0 where it converts to no other, as with a currency

    def convert(self, number: float, other: "Unit") -> float | None:
        if self == other:
            return number
        if self.quantity != other.quantity or not (self.factor and other.factor):
            return None
        return round(number * self.factor / other.factor, 9)


def split_pieces(text: str) -> list[Piece]:
    return [Piece(_form(found[0]), *found.span()) for found in _PIECE.finditer(text)]


def forms_of(text: str) -> Forms:
    return tuple(map(_form, _PIECE.findall(text)))


@lru_cache(maxsize=10_000)
def _form(text: str) -> str:
    return fold(text) if text[0].isalpha() else text


class Phrases:
    """Phrases of one or more pieces, each with what it means."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self.meanings = {forms_of(phrase): name for name, phrases in lists.items() for phrase in phrases.split()}
        self._longest = max(map(len, self.meanings), default=0)

    def starting(self, forms: Sequence[str], start: int) -> tuple[str, int]:
        """The meaning of the longest phrase that starts here, and where it ends; or else "" and `start`."""
        for end in range(min(start + self._longest, len(forms)), start, -1):
            if meaning := self.meanings.get(tuple(forms[start:end])):
                return meaning, end
        return "", start

    def ending(self, forms: Sequence[str], end: int) -> tuple[str, int]:
        """Like `starting`, for the longest phrase that ends here."""
        for start in range(max(end - self._longest, 0), end):
            if meaning := self.meanings.get(tuple(forms[start:end])):
                return meaning, start
        return "", end


class Quantities:
    def __init__(self, data: Mapping[str, Any]) -> None:
        ranges, scales = data["ranges"], data["scales"]
        self.units: dict[str, Unit] = {}
        self.attributes = {name: scale["attributes"].split() for name, scale in scales.items()}
        for name, table in data["quantities"].items():
            self.attributes[name] = [*self.attributes.get(name, ()), *table.get("attributes", "").split()]
            for spellings in map(str.split, table.get("units", ())):
                factor = float(spellings.pop(0)) if spellings and _FACTOR.fullmatch(spellings[0]) else 0.0
                self.units |= {_form(spelling): Unit(name, spellings[0], factor) for spelling in spellings}
        self.scale_names = list(scales)
        self.bounds = Phrases({kind: ranges[kind] for kind in ("below", "at_most", "above", "at_least", "about")})
        self.closers = Phrases({"at_most": ranges["or_less"], "at_least": ranges["or_more"]})
        self.ties = Phrases({kind: ranges[kind] for kind in ("ties", "verbs")})
        self.words = {
            kind: frozenset(map(_form, ranges[kind].split()))
            for kind in ("between", "to", "than", "relatives", "setting", "negating", "hundred", "thousand")
        }
        self.multipliers = dict.fromkeys(self.words["hundred"], 100) | dict.fromkeys(self.words["thousand"], 1000)
        self.bare: list[str] = ranges["bare"].split()
        self.decimal: str = ranges["decimal"] or "."
        # Every range has one of these words.
        self.cues = frozenset(self.units).union(
            self.words["between"], self.words["than"], *self.bounds.meanings, *self.closers.meanings
        )

        variants = data["variants"]
        sizes = [size.split() for size in variants["sizes"] if size.split()]
        self.sizes = Phrases({spellings[0]: " ".join(spellings) for spellings in sizes})
        self.size_order = [spellings[0] for spellings in sizes]
        self.size_words = frozenset(form for forms in self.sizes.meanings for form in forms if form.isalpha())
        self.size_words |= {spelling for spellings in sizes for spelling in spellings}
        self.size_attributes: list[str] = variants["size_attributes"].split()
        self.colours = frozenset(variants["colours"].split())
        self.aspect_names: dict[str, str] = variants["names"]

    def number(self, form: str) -> float | None:
        """The value of a run of digits. A mark other than the decimal one separates thousands, if it can."""
        if not (form[0].isdigit() and form.isascii()) or len(form) > 20:
            return None
        *groups, last = re.split("[.,]", form)
        has_fraction = bool(groups) and (len(last) != 3 or form[-4] == self.decimal or groups == ["0"])
        whole = groups if has_fraction else [*groups, last]
        if any(len(group) != 3 for group in whole[1:]):
            return None  # a version or a date
        return float("".join(whole) + (f".{last}" if has_fraction else ""))

    def amount(self, text: str) -> tuple[float, Unit | None] | None:
        """A text that is one number, with or without a unit: "1.5 L", "$20", "7"."""
        forms = [form for form in forms_of(text) if form != "-" or text.startswith("-")]
        if len(forms) == 2 and forms[0] in self.units and not forms[0].isalpha():
            forms.reverse()
        number = self.number(forms[0]) if 0 < len(forms) <= 2 else None
        if number is None or (forms[1:] and forms[1] not in self.units):
            return None
        return number, self.units[forms[1]] if forms[1:] else None

    def size(self, text: str) -> str:
        """The code of the size that a text is, in any spelling; or nothing."""
        return self.sizes.meanings.get(tuple(form for form in forms_of(text) if form != "-"), "")
