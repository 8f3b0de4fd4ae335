"""What the dialogue has mentioned: a bounded list whose entries fade sentence by sentence, and the answers given."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

from pydantic import Field

_LONGEST = 60  # mentions
_DECAY = 0.97  # a sentence
_FORGOTTEN = 80  # sentences
_MOST_ANSWERS = 500
_MOST_VOICES = 12  # turns
_MOST_OUTSIDERS = 16
_MOST_TAUGHT = 40  # nouns
_COVERAGE_STEP = 0.05


class Use(NamedTuple):
    """Where and how a phrase was used."""

    order: int = 0  # among all the dialogue's noun phrases
    role: str = "object"  # in its clause
    clause: int = -1  # where that begins in its turn
    speaker: str = ""
    is_quoted: bool = False


class Outsider(NamedTuple):
    """A noun phrase that named nothing in the world, or a pronoun that stood for nothing in it."""

    noun: str
    sort: str  # name, person, place, thing, abstract or pronoun
    plural: bool
    pronoun: str  # the kind, where it showed
    gender: str  # grammatical
    determiner: str
    time: int
    use: Use


@dataclass(frozen=True, slots=True)
class Antecedent:
    entities: tuple[str, ...]
    time: int
    noun: str
    focus: bool  # what its clause was about: a subject, or the object of a command
    listed: bool  # joined to the antecedent before by "and"
    way: str = ""  # "name", the kind of a pronoun, or nothing for a description
    use: Use = Use()  # noqa: RUF009
    is_guess: bool = False  # it was only the likeliest


@dataclass(frozen=True, slots=True)
class Voice:
    """A turn by someone who is in the world, and who it was understood to speak to, if it showed."""

    speaker: str
    addressee: str | None
    time: int = -1  # when it ended


@dataclass(slots=True)
class History:
    time: int  # in sentences
    # The alias is the name that saved states use.
    antecedents: Annotated[list[Antecedent], Field(alias="traces")]
    answers: dict[str, tuple[str, ...]]  # a phrase's key -> what it turned out to mean
    coverage: float  # the share of recent noun phrases that named something in the world
    voices: list[Voice] = field(default_factory=list)
    phrases: dict[str, str] = field(default_factory=dict)  # an answer's key -> the words that were asked about
    outsiders: list[Outsider] = field(default_factory=list)
    count: int = 0  # of noun phrases
    taught: dict[str, str] = field(default_factory=dict)  # a noun -> the entity that was said to be one
    choices: tuple[str, ...] = ()  # the things that were last listed, in their order
    choices_time: int = 0
    definitions: tuple[tuple[str, str, int], ...] = ()  # each name that SQL has made or changed, with how and when

    @classmethod
    def start(cls) -> "History":
        return cls(0, [], {}, 1.0)

    def copy(self) -> "History":
        other = History(*_FIELDS(self))
        other.antecedents, other.outsiders = self.antecedents[:], self.outsiders[:]
        return other

    def tick(self, sentences: int = 1) -> None:
        self.time += sentences
        if self.antecedents and self.time - self.antecedents[0].time > _FORGOTTEN:
            self.antecedents = [
                antecedent for antecedent in self.antecedents if self.time - antecedent.time <= _FORGOTTEN
            ]

    def add(
        self,
        entities: Sequence[str],
        noun: str = "",
        focus: bool = False,
        listed: bool = False,
        way: str = "",
        use: Use | None = None,
        is_guess: bool = False,
    ) -> None:
        """A set of more than the history could hold singles nothing out."""
        if 0 < len(entities) <= _LONGEST:
            self.count += 1
            use = use or Use(self.count)
            self.antecedents.append(
                Antecedent(tuple(sorted(entities)), self.time, noun, focus, listed, way, use, is_guess)
            )
            del self.antecedents[:-_LONGEST]

    def add_outsider(self, outsider: Outsider) -> None:
        self.count += 1
        self.outsiders.append(outsider)
        del self.outsiders[:-_MOST_OUTSIDERS]

    def teach(self, noun: str, entity: str | None) -> None:
        """With no entity, the noun is free again."""
        kept = [item for item in self.taught.items() if item[0] != noun]  # for a new dict, since copies share it
        self.taught = dict([*kept, (noun, entity)][-_MOST_TAUGHT:] if entity else kept)

    def hear(self, speaker: str, addressee: str | None) -> None:
        # A new list, since copies share the old one.
        self.voices = [*self.voices, Voice(speaker, addressee, self.time)][-_MOST_VOICES:]

    @property
    def present(self) -> set[str]:
        return {voice.speaker for voice in self.voices}

    def count_noun(self, is_in_world: bool) -> None:
        self.coverage += (is_in_world - self.coverage) * _COVERAGE_STEP

    def take_back(self, entities: Sequence[str], since: int) -> None:
        """Forget a mention that was misunderstood, and the later ones that followed it."""
        wrong = tuple(sorted(entities))
        self.antecedents = [
            antecedent for antecedent in self.antecedents if antecedent.time < since or antecedent.entities != wrong
        ]

    def remember(self, key: str, entities: Sequence[str], phrase: str) -> None:
        if key:  # a new dict, since copies share the old one
            earlier = [item for item in self.answers.items() if item[0] != key]
            self.answers = dict([*earlier, (key, tuple(entities))][-_MOST_ANSWERS:])
            self.phrases = {kept: self.phrases.get(kept, kept) for kept in self.answers} | {key: phrase}

    def salience(self, entity_id: str) -> float:
        """1 in the sentence that mentions it, falling to 0."""
        for antecedent in reversed(self.antecedents):
            if entity_id in antecedent.entities:
                return _DECAY ** (self.time - antecedent.time)
        return 0.0

    def since(self, time: int) -> list[Antecedent]:
        return self.antecedents[bisect_left(self.antecedents, time, key=attrgetter("time")) :]

    def nouns(self) -> Iterator[str]:
        """The heads of the mentions, newest first."""
        return (antecedent.noun for antecedent in reversed(self.antecedents) if antecedent.noun)


_FIELDS = attrgetter(*History.__slots__)


class Saliences(Mapping[str, float]):
    """The salience of each entity that has been mentioned, as the history stands at the time."""

    def __init__(self, history: History) -> None:
        self._history = history

    def __getitem__(self, entity_id: str) -> float:
        if salience := self._history.salience(entity_id):
            return salience
        raise KeyError(entity_id)

    def get(self, entity_id: str, default: Any = None) -> Any:  # the inherited one raises and catches
        return self._history.salience(entity_id) or default

    def __contains__(self, entity_id: object) -> bool:
        return isinstance(entity_id, str) and bool(self._history.salience(entity_id))

    def __iter__(self) -> Iterator[str]:
        return iter({entity: None for antecedent in self._history.antecedents for entity in antecedent.entities})

    def __len__(self) -> int:
        return sum(1 for _ in self)
