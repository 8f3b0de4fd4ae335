"""Hold a word for a state against an entity. "The shut gate" is true of `open: false`, and contradicts its opposite."""

from collections.abc import Iterable, Sequence, Set
from functools import lru_cache

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.state_words import Sense, sense_of, state_named
from spacy_disambig.lang.states import State, states_of_the_format
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.keys import WORD, false_key, state_key
from spacy_disambig.world.profile import Profile, flags_set_by


def state_of(row: Row, name: str) -> bool | None:
    """Whether the record says that it is so, in whatever form. None where it does not say.

    `name` is a word for a state or for its opposite, in English or the world's language, or any boolean attribute:
    "open", "closed", "is_lit", "cursed". Names and adjectives don't count, so a "hidden door" is not thereby hidden.
    """
    states, flags = _asked_by(name, row.world.language)
    profile = row.profile
    if states:
        return _first_recorded(profile, states)
    return next((value == is_so for flag, is_so in flags if (value := profile.flags.get(flag)) is not None), None)


@lru_cache(maxsize=1000)
def _asked_by(name: str, language: Language) -> tuple[tuple[State, ...], tuple[tuple[str, bool], ...]]:
    state = state_named(name, language)
    table = language.states if state and state.name in language.states.similar else states_of_the_format()
    return table.with_similar((state,)) if state else (), flags_set_by(name, language)


def _first_recorded(profile: Profile, states: Iterable[State]) -> bool | None:
    for name, wanted in states:
        if (value := profile.state(name)) is not None:
            return value == wanted
    return None


def is_recorded_as(row: Row, sense: Sense) -> bool | None:
    """By its states, or by a flag that the word denies."""
    profile = row.profile
    if (is_so := _first_recorded(profile, sense.states)) is not None:
        return is_so
    return next((not value for flag in sense.denied if (value := profile.flags.get(flag)) is not None), None)


def is_written_as(row: Row, sense: Sense, said: Set[str]) -> bool | None:
    """By its other words: a "broken oar" is damaged, and is not intact. A proper name says nothing of the kind."""
    profile, world = row.profile, row.world
    states, known = world.language.states, world.vocabulary.words

    def has_any(words: Iterable[str]) -> bool:
        return any(
            word in profile.adjectives
            or (word in profile.name_words and not (profile.proper or word in profile.landmarks))
            for word in words
            if word in known and word not in said and word not in world.language.roles  # "the cold hot dog"
        )

    for state in sense.states[:1]:
        if has_any(states.words.get(state, ())) or has_any(states.nouns.get(state, ())):
            return True
        if has_any(states.words.get(state.opposite, ())) or has_any(states.nouns.get(state.opposite, ())):
            return False
    is_denied = has_any(sense.denied[:1]) or any(profile.attributes_having(word) for word in sense.denied[:1])
    return False if is_denied else None


def is_usual(row: Row, sense: Sense) -> bool:
    """Where a world marks only the dead, the others are living."""
    world = row.world
    usual = (state for state in sense.states[:1] if state in world.language.states.usual)
    return any(state.name in world.vocabulary.states for state in usual) and not row.has_place_type


def says_a_state(words: Sequence[Word], language: Language) -> bool:
    """They are nothing but words for states that the language knows."""
    senses = (sense_of(word.lex.form, word.key, language) for word in words)
    return bool(words) and all(sense and sense.states for sense in senses)


def keys_for(said: Said, opposite: bool = False) -> set[str]:
    """The keys of the index that find what is in the states that the words say, or else in their opposites."""
    states, vocabulary = said.language.states, said.world.vocabulary
    keys = {false_key(word.key) for word in said.words if opposite and word.key in vocabulary.flags}
    for sense in said.senses.values():
        wanted = [state.opposite if opposite else state for state in sense.states]
        keys.update(state_key(*state) for state in wanted if state.name in vocabulary.states)
        words = (word for state in wanted[:1] for word in states.words.get(state, ()))
        keys.update(WORD + word for word in words if word in vocabulary.words and word not in said.language.roles)
        keys.update(WORD + flag if opposite else false_key(flag) for flag in sense.denied if flag in vocabulary.flags)
    return keys
