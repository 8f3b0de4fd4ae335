"""What a check finds: where it is, what goes wrong, and the edits to the world that mend it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from spacy_disambig.files.streams import place
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import read_texts

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = get_args(Level)  # gravest first

# In the order in which they are shown.
TITLES = {
    "invalid": "Faults that keep the world from loading",
    "bad_line": "Lines of the log that can't be read",
    "dangling": "References that lead nowhere",
    "odd_relation": "Relations that won't do what was meant",
    "stray_location": "Locations in the log that are not in the world",
    "shared_primary": "Primary aliases that several entities have",
    "common_word": "Names that are common verbs or function words",
    "unheard": "Names that are not understood",
    "duplicate": "Individuals that can't be told apart",
    "same_options": "Questions whose options read the same",
    "unreachable": "Entities that no phrase singles out",
    "shadowed": "Names that link to one entity at another's expense",
    "stray_translation": "Translations that are not used",
    "untranslated": "Missing translations",
    "ignored_column": "Columns that are not used",
    "ignored_field": "Fields that are not used",
    "ignored_section": "Sections that are not used",
    "no_gender": "Relatives of no known gender",
    "often_unknown": "Phrases in the log that fit nothing",
    "often_unlinked": "Nouns and names in the log that the world lacks",
    "often_ambiguous": "Phrases in the log that lead to a question",
    "collision": "Names that collide",
    "identical": "Identical things",
}
_SINGLE_FIELDS = ("display", "name", "location", "object")
_MOST_LISTED = 4


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `new` in the place of `old`. Either may be None: to add a value, or to remove one."""

    path: tuple[str | int, ...]  # ("entities", id, field), ("facts", position, field) or ("cues", key)
    old: str | None = None
    new: str | None = None

    @classmethod
    def of(cls, entity_id: str, field: str, old: str | None = None, new: str | None = None) -> "Edit":
        return cls(("entities", entity_id, field), old, new)

    def applied_to(self, value: Any) -> str | list[str] | None:
        if self.path[0] != "cues" and self.path[-1] in _SINGLE_FIELDS:
            return self.new
        texts = [self.new if text == self.old else text for text in read_texts(value)]
        return [text for text in dict.fromkeys([*texts, self.new]) if text is not None] or None


@dataclass(frozen=True, slots=True)
class Mend:
    """It has no edits where only the author can say what to write."""

    text: str
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    level: Level
    place: str
    message: str
    mend: Mend
    entities: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # the entities that they are confused with
    phrase: str | None = None  # what to say to see it happen
    count: int | None = None  # how often the log has it
    in_play: bool = True  # false where the log's scopes never bring its entities together
    file: str | None = None
    line: int | None = None  # in a table, the row

    @property
    def whole_place(self) -> str:
        """As editors and CI logs link to it: "items.csv:12: lamp.location"."""
        return ": ".join(dict.fromkeys(filter(None, [self.file and place(self.file, self.line), self.place])))

    def to_dict(self) -> Json:
        return asdict(self) | {"mend": self.mend.text, "edits": list(map(asdict, self.mend.edits))}


def quote(text: str) -> str:
    return f'"{text}"'


def listing(items: Iterable[str], total: int | None = None) -> str:
    """ "a, b and c", or "a, b, c and 9 more"."""
    texts: Sequence[str] = list(items)
    total = total or len(texts)
    if total > min(len(texts), _MOST_LISTED):
        shown = texts[: _MOST_LISTED - 1]
        texts = [*shown, f"{total - len(shown):,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
