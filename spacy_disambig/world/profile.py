"""All that is true of an entity in words: its names, kinds, adjectives, attributes, states and genders."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from spacy_disambig.lang.agreement import gender_of_name, gender_of_noun, noun_of_name
from spacy_disambig.lang.colours import COLOUR
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.grammar import FEMININE, MASCULINE
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.state_words import denied_by_affix, name_words, state_named, states_in, truth_of
from spacy_disambig.lang.states import State, states_of_the_format
from spacy_disambig.lang.words import content_words, is_mark, lexeme, split_name
from spacy_disambig.types import Tier
from spacy_disambig.world.entity import Entity, Value
from spacy_disambig.world.names import Name as Name
from spacy_disambig.world.names import read_label, read_name

PLACE_LABEL = " location"  # the attribute under which a free label for a place is kept; no real key has a space first

_GENDERS = {"masculine": MASCULINE, "he": MASCULINE, "feminine": FEMININE, "she": FEMININE}


@dataclass(slots=True)
class Profile:
    """An entity's words, as keys."""

    names: dict[str, list[Name]] = field(default_factory=dict)
    name_words: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)  # the same words as they were written, plurals and all
    heads: set[str] = field(default_factory=set)  # "sack" in "sack of flour"
    second_heads: set[str] = field(default_factory=set)  # "flour" in "sack of flour"
    landmarks: set[str] = field(default_factory=set)  # they name something else: "*Aldric's* hat", "inn by the *ford*"
    kinds: set[str] = field(default_factory=set)  # from the type and subtype
    adjectives: set[str] = field(default_factory=set)
    attributes: dict[str, set[str]] = field(default_factory=dict)  # attribute -> the words of its values
    values: dict[str, set[str]] = field(default_factory=dict)  # attribute -> its whole values
    measures: dict[str, float] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=dict)
    label_words: set[str] = field(default_factory=set)
    proper: bool = False  # its label is capitalised
    person: bool = False
    genders: dict[str, str] = field(default_factory=dict)  # of each noun that it is called by, its label's first
    compounds: frozenset[str] = frozenset()  # the heads of names such as "sala de máquinas"
    states: Mapping[str, bool] = field(default_factory=dict)  # by their names: "open" is false for `shut: true`
    is_bearer: bool = False  # a person or a creature: what is located in it is carried

    @property
    def gender(self) -> str:
        return next(iter(self.genders.values()), "")

    def words(self) -> set[str]:
        return self.name_words | self.kinds | self.traits()

    def traits(self) -> set[str]:
        """Everything that is true of it, other than its names."""
        if not (self.attributes or self.flags):
            return set(self.adjectives)
        return self.adjectives.union(*self.attributes.values(), (flag for flag, true in self.flags.items() if true))

    def has_trait(self, word: str) -> bool:
        return word in self.adjectives or bool(self.flags.get(word) or self.attributes_having(word))

    def state(self, name: str) -> bool | None:
        return self.states.get(name)

    def attributes_having(self, word: str) -> list[str]:
        """The names of the attributes that have this word in a value."""
        return [name for name, words in self.attributes.items() if word in words] if self.attributes else []

    def names_attribute(self, word: str) -> bool:
        """Whether the word is in the name of an attribute, as "hair" is in `hair_colour`."""
        if not (self.attributes or self.measures):
            return False
        return any(word in name.split() for name in (*self.attributes, *self.measures))

    def contrast_sources(self, contrast: str, language: Language) -> tuple[bool, tuple[str, ...]]:
        """Where it has a word of a contrast, such as a colour: whether in its own words, and in which attributes."""

        def has_one(words: set[str]) -> bool:
            return any(contrast in language.contrasts.get(word, ()) for word in words)

        def has_hue(name: str, words: set[str]) -> bool:
            colours = language.colours
            return contrast == COLOUR and colours.is_attribute(name) and not words.isdisjoint(colours.plainer)

        is_own = has_one(self.adjectives | (self.name_words - self.landmarks))
        attributes = [name for name, words in self.attributes.items() if has_one(words) or has_hue(name, words)]
        return is_own, tuple(attributes)

    def has_number(self, number: float) -> bool:
        return number in self.measures.values()

    def measure_is(self, attribute: str, number: float) -> bool:
        return self.measures.get(attribute) == number

    def measure_within(self, attribute: str, low: float, high: float) -> bool:
        return attribute in self.measures and low <= self.measures[attribute] <= high

    def has_gender(self, gender: str) -> bool:
        return gender in self.genders.values()

    def count_initials(self, letter: str) -> int:
        """How many words of a person's label begin with this letter."""
        return sum(word.startswith(letter) for word in self.label_words) if self.person else 0

    def is_named_in_full_by(self, words: Collection[str]) -> bool:
        """These words hold the whole of its label, which is a proper name."""
        return self.proper and self.label_words.issubset(words)

    @property
    def is_numbered(self) -> bool:
        """Its label has a number or a letter: "Valve 2", "Room B"."""
        return any(word.isdigit() or len(word) == 1 for word in self.label_words)

    @property
    def is_someones(self) -> bool:
        """A person who is named by another: "Elena's sister"."""
        return self.person and bool(self.landmarks)

    @property
    def title_length(self) -> int:
        """The number of words in its label, if that is a proper name."""
        return len(self.label_words) if self.proper else 0

    @property
    def has_second_head(self) -> bool:
        return bool(self.second_heads)


@lru_cache(maxsize=10_000)
def _content_keys(text: str, language: Language) -> tuple[str, ...]:
    return tuple(word.key for word in content_words(text, language))


def build_profile(entity: Entity, language: Language) -> Profile:
    label_words, proper = read_label(entity.label, language)
    profile = Profile(label_words=set(label_words), proper=proper)
    profile.person = entity.pronoun in ("he", "she") or (entity.type or "").lower() in language.person_types
    for text, tier in _listed_names(entity):
        add_name(profile, text, tier, language)
    if not profile.names:
        add_name(profile, entity.label, "display_name", language)
    profile.landmarks -= profile.heads | profile.second_heads
    for kind in entity.kinds:
        profile.kinds.update(_content_keys(kind, language) if kind else ())
    for adjective in entity.adjectives:
        attribute, colon, value = adjective.partition(":")
        if colon:
            add_attribute(profile, attribute, value, language)
        else:
            profile.adjectives.update(word.key for word in split_name(adjective, language) if not is_mark(word))
    for attribute, values in entity.attributes.items():
        for item in values:
            add_attribute(profile, attribute, item, language)
    if entity.attributes or profile.flags or profile.attributes:
        _add_states(profile, entity, language)
    kinds = {kind.lower() for kind in (*entity.kinds, entity.type) if kind}
    profile.is_bearer = profile.person or "alive" in profile.states or not kinds.isdisjoint(language.states.bearers)
    if language.grammar.gender is not None:
        _add_genders(profile, entity, language)
    if ties := language.grammar.compounding:
        keys = (key.split() for key in profile.names)
        profile.compounds = frozenset(key[0] for key in keys if not ties.isdisjoint(key[1:2]))
    return profile


def attribute_values(entity: Entity) -> Iterator[tuple[str, Value]]:
    """Each attribute with each of its values, including those written as adjectives: "state:open"."""
    yield from ((name, value) for name, colon, value in (text.partition(":") for text in entity.adjectives) if colon)
    yield from ((name, value) for name, values in entity.attributes.items() for value in values)


def _add_states(profile: Profile, entity: Entity, language: Language) -> None:
    recorded = {state for name, value in attribute_values(entity) for state in _states_of(name, value, language)}
    if not recorded:
        return
    tables = language.states, states_of_the_format()
    implied = {other for state in recorded for table in tables for other in table.implied.get(state, ())}
    # What is neither `full` nor `empty` is in neither state.
    known = [state for state in recorded | implied if state.opposite not in recorded]
    profile.states = dict(sorted(known))
    if profile.person or (entity.type or "").lower() not in language.generic_types:  # a dead battery is no corpse
        profile.kinds.update(*(language.states.nouns.get(state, ()) for state in known))


def _states_of(attribute: str, value: Value, language: Language) -> tuple[State, ...]:
    truth = truth_of(attribute, value, language)
    if truth is None:
        return states_in(attribute, value, language) if isinstance(value, str) else ()
    state = state_named(attribute, language)
    return (state if truth else state.opposite,) if state else ()


def stated_gender(entity: Entity) -> str:
    return _GENDERS.get(entity.grammatical_gender or "") or _GENDERS.get(entity.pronoun or "", "")


def _add_genders(profile: Profile, entity: Entity, language: Language) -> None:
    stated, genders = stated_gender(entity), profile.genders
    for text in (entity.label, *(name.text for names in profile.names.values() for name in names)):
        words = split_name(text, language)
        if noun := noun_of_name(words, language):
            is_stated = stated and (not genders or profile.person)
            genders.setdefault(noun.key, stated if is_stated else gender_of_name(words, language))
    for kind in sorted(profile.kinds - language.generic_types):
        if (lex := lexeme(kind, language)).tags and not profile.person:
            genders.setdefault(kind, gender_of_noun(lex, language))


def _listed_names(entity: Entity) -> Iterator[tuple[str, Tier | None]]:
    for text in entity.primary_aliases:
        yield text, "primary_alias"
    for text in entity.qualified_aliases:
        yield text, "qualified_alias"
    for text in filter(None, (entity.display, entity.name)):
        yield text, "display_name"
    for text in entity.ambiguous_aliases:
        yield text, "ambiguous_alias"
    for text in entity.aliases:
        yield text, None


def add_name(profile: Profile, text: str, tier: Tier | None, language: Language) -> None:
    found = read_name(text, tier, profile.person, language)
    for key, name in found.names:
        profile.names.setdefault(key, []).append(name)
    profile.name_words.update(found.words)
    profile.written.update(found.written)
    profile.heads.update(found.heads)
    profile.second_heads.update(found.second_heads)
    profile.landmarks.update(found.landmarks)


@lru_cache(maxsize=10_000)
def _attribute_keys(attribute: str, language: Language) -> list[str]:
    return [word.key for word in split_name(attribute, language) if not word.lex.role]


def attribute_key(attribute: str, language: Language) -> str:
    """What a profile's `attributes` and `measures` call it."""
    return " ".join(_attribute_keys(attribute, language))


@lru_cache(maxsize=10_000)
def flags_set_by(attribute: str, language: Language) -> tuple[tuple[str, bool], ...]:
    """The flags that a true attribute sets. `has_beard` is "beard", and `uncharged` denies "charged" too."""
    words = name_words(attribute, language)
    content = [word for word in words if not word.lex.role]
    if not content:
        return ()
    last, is_so = content[-1].lex, not any(word.lex.role == Role.NOT for word in words)
    denied = denied_by_affix(last.form, language)[:1] if last.form.startswith(language.states.prefixes) else ()
    return (last.key, is_so), *((base, not is_so) for base in denied)


def add_attribute(profile: Profile, attribute: str, value: Value, language: Language) -> None:
    is_place = attribute == PLACE_LABEL
    key = attribute if is_place else attribute_key(attribute, language)
    if not is_place and (truth := truth_of(attribute, value, language)) is not None:
        profile.flags.update((flag, is_so == truth) for flag, is_so in flags_set_by(attribute, language))
    elif isinstance(value, str):
        keys = _content_keys(value, language)
        profile.attributes.setdefault(key, set()).update(keys)
        profile.values.setdefault(key, set()).add(" ".join(keys))
    else:
        profile.measures[key] = value
