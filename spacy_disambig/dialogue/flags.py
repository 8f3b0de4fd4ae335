"""Put an entity's states and other booleans into words: "lit torch", "lamp that is off", "guard with beard"."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.spelling import fold
from spacy_disambig.lang.state_words import denied_by_affix, name_words, state_called, state_named, truth_of
from spacy_disambig.lang.states import State, states_of_the_format
from spacy_disambig.lang.wording import with_adjective, with_state
from spacy_disambig.lang.words import lexeme
from spacy_disambig.world.profile import attribute_values
from spacy_disambig.world.world import World


class Style(Enum):
    STATE = auto()  # the language has words for both sides
    ADJECTIVE = auto()  # `cursed`
    KIND = auto()  # `is_boss`
    FEATURE = auto()  # `beard`


class Flag(NamedTuple):
    style: Style
    word: str  # or the name of a state
    value: bool

    @property
    def opposite(self) -> "Flag":
        return self._replace(value=not self.value)


def flags_of(row: int, world: World) -> list[Flag]:
    """Its states first, in the language's order."""
    language, states = world.language, world.profiles[row].states
    flags = [
        Flag(Style.STATE, name, value)
        for name, value in (language.states.shown if states else ())
        if states.get(name) is value and State(name, not value) in language.states.shown
    ]
    for name, value in attribute_values(world.entities[row]):
        if (truth := truth_of(name, value, language)) is not None and (flag := _read_name(name, language)):
            flags.append(flag if truth else flag.opposite)
    return flags


@lru_cache(maxsize=5000)
def _read_name(attribute: str, language: Language) -> Flag | None:
    """What it says by being true. Nothing for a state that the language has words for."""
    words, state = name_words(attribute, language), state_named(attribute, language)
    content = [word for word in words if not word.lex.role] or words[-1:]
    if not content or (state in language.states.shown and state and state.opposite in language.states.shown):
        return None
    is_so, last = not any(word.lex.role == Role.NOT for word in words), content[-1]
    tags = last.lex.tags
    is_adjective = tags[:1] == Pos.ADJECTIVE or Pos.PAST in tags or (Pos.ADJECTIVE in tags and Pos.THING not in tags)
    if words[0].lex.form in language.having_verbs or words[0].lex.role == Role.LINK:
        return Flag(Style.FEATURE, last.text.lower(), is_so)
    if is_adjective or denied_by_affix(last.lex.form, language):
        return Flag(Style.ADJECTIVE, "-".join(word.text.lower() for word in content), is_so)
    return Flag(Style.KIND if words[0].lex.role == Role.BE else Style.FEATURE, last.text.lower(), is_so)


def telling_flag(row: int, alike: list[int], world: World, may_assume: bool) -> Flag | None:
    """The first, other than a feature, that tells it from the most of the others.

    With `may_assume`, a flag that is left out is taken for the opposite of one that is written.
    """
    own, others = flags_of(row, world), [flags_of(other, world) for other in alike if other != row]
    lacked = [flag.opposite for flags in others for flag in flags if flag not in own and flag.opposite not in own]

    def differing(flag: Flag) -> int:
        is_written = may_assume and flag in own
        return sum(flag.opposite in theirs or (is_written and flag not in theirs) for theirs in others)

    flags = [flag for flag in (own + lacked if may_assume else own) if flag.style != Style.FEATURE]
    # A state that is only missing from the others says least: an unlocked door among doors with no lock.
    best = max(
        flags, key=lambda flag: (differing(flag), any(flag.opposite in theirs for theirs in others)), default=None
    )
    return best if best and differing(best) else None


def still_fitting(flag: Flag, row: int, rivals: list[int], world: World) -> list[int]:
    """Those that its words would fit no worse than they fit this entity."""
    if flag in flags_of(row, world):
        return [other for other in rivals if flag in flags_of(other, world)]
    return [other for other in rivals if flag.opposite not in flags_of(other, world)]


def with_flag(name: str, flag: Flag, row: int, world: World, gender: str = "") -> str:
    language = world.language
    if flag.style == Style.FEATURE:
        return language.questions["with" if flag.value else "without"].format(name=name, feature=flag.word)
    return with_state(name, _word_for(flag, language), language, gender or world.profiles[row].gender)


def _word_for(flag: Flag, language: Language) -> str:
    states, word = language.states, flag.word
    if flag.style == Style.STATE:
        return states.shown[State(word, flag.value)]
    if flag.value:
        return word
    if flag.style == Style.KIND:
        return language.questions["not_kind"].format(state=word)
    for prefix in states.prefixes:
        if word.startswith(prefix) and denied_by_affix(fold(word), language):
            return word.removeprefix(prefix)
    opposites = (prefix + word for prefix in states.prefixes[:1])
    listed = (other for other in opposites if lexeme(other, language).real and denied_by_affix(fold(other), language))
    return next(listed, language.questions["not_state"].format(state=word))


def with_value(name: str, value: str, language: Language, gender: str = "") -> str:
    """An adjective, or the value of an attribute. One for a state may need another word: "alive" is "living"."""
    states, state = language.states, state_called(value, language)
    is_own = lexeme(value, language).key in states.meanings or fold(value) in states.meanings
    if state in states.shown and state and (not is_own or fold(value) in states.predicative):
        return with_state(name, states.shown[state], language, gender)
    if state and is_own:
        return with_state(name, value, language, gender)
    return with_adjective(name, value, language, gender)


def is_descriptive(attribute: str, value: str, language: Language) -> bool:
    """Whether it can stand for an adjective, as "yes" and a price can't."""
    return not attribute or (truth_of(attribute, value, language) is None and not is_amount(attribute, language))


def is_price(attribute: str, language: Language) -> bool:
    return any(word.key in language.states.prices for word in name_words(attribute, language)[-1:])


def is_amount(attribute: str, language: Language) -> bool:
    """A price, or the size of a stack."""
    counts = language.states.counts | states_of_the_format().counts
    return is_price(attribute, language) or any(word.key in counts for word in name_words(attribute, language)[:1])


def share_a_room(rows: list[int], world: World) -> bool:
    """Or they have no place at all."""
    return len({_room_of(row, world) for row in rows}) == 1


def _room_of(row: int, world: World) -> str | None:
    holders, types = world.holders(row), world.language.place_types
    rooms = (
        one for one in holders if one not in world.rows or (world.entities[world.rows[one]].type or "").lower() in types
    )
    return next(rooms, holders[-1] if holders else None)
