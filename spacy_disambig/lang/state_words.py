"""Read the state that a word speaks of, or that an attribute records: "unlit", `isOpen: false`, `"status": "off"`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.spelling import fold
from spacy_disambig.lang.states import State, States, states_of_the_format
from spacy_disambig.lang.words import Lexeme, Word, lexeme, split_words

NOT = "-"  # before the form of a word that has taken in its "not": "the *not lit* torch"

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SHORTEST_BASE = 3  # letters
_LONGEST_TRUTH = 12


class Sense(NamedTuple):
    """What a word says of a thing's state."""

    states: tuple[State, ...]  # the first that is on record decides
    denied: tuple[str, ...]  # the word that it denies, and then that word's root: "charged" and "charge"


def phrase_of(words: Sequence[Word], language: Language) -> str:
    """The words as a language file lists them: "cerradas con llave" is "cerrado con llave"."""
    first = words[0].lex
    is_inflected = language.grammar.inflection is not None and first.form not in language.states.openings
    return " ".join([first.key if is_inflected else first.form, *(word.lex.form for word in words[1:])])


@lru_cache(maxsize=20_000)
def sense_of(form: str, key: str, language: Language) -> Sense | None:
    states = language.states
    if form.startswith(NOT):
        plain = sense_of(form[1:], key[1:], language)
        opposites = tuple(state.opposite for state in plain.states) if plain else ()
        return Sense(opposites, (key[1:],))
    meant = states.meanings.get(form) or (states.meanings.get(key, ()) if language.grammar.inflection else ())
    denied = denied_by_affix(form, language)
    if not meant and denied:  # "unshut"
        meant = tuple(state.opposite for state in states.meanings.get(denied[0], ()))
    return Sense(states.with_similar(meant), denied) if meant or denied else None


def denied_by_affix(form: str, language: Language) -> tuple[str, ...]:
    """ "Charged" and "charge" for "uncharged", but nothing for "display" or "installed"."""
    states = language.states
    if not (form.startswith(states.prefixes) or form.endswith(states.suffixes)):
        return ()
    whole = lexeme(form, language)
    is_adjective = not whole.tags or Pos.ADJECTIVE in whole.tags or Pos.PAST in whole.tags
    if not is_adjective or not states.undenied.isdisjoint((form, whole.key)):
        return ()
    for prefix in states.prefixes:
        if form.startswith(prefix) and len(form) - len(prefix) >= _SHORTEST_BASE:
            base = lexeme(form[len(prefix) :], language)
            if _takes(prefix, base, states):
                return tuple(dict.fromkeys((base.key, base.root)))
    bases = (form.removesuffix(suffix) for suffix in states.suffixes if form.endswith(suffix))
    return tuple(lexeme(base, language).key for base in bases if len(base) >= _SHORTEST_BASE)


def _takes(prefix: str, base: Lexeme, states: States) -> bool:
    if base.role:
        return False
    if prefix in states.adjective_prefixes:
        return Pos.ADJECTIVE in base.tags and Pos.PAST not in base.tags
    return not base.tags or Pos.ADJECTIVE in base.tags or Pos.PAST in base.tags


def as_adjective(words: Sequence[Word], language: Language, is_denied: bool = False) -> Word:
    """One content word for those that say a state, even if they are several, or a preposition: "switched on", "off"."""
    first, last = words[0], words[-1]
    if len(words) == 1 and not (first.lex.role or is_denied):
        return replace(first, lex=replace(first.lex, tags=Pos.ADJECTIVE, real=True, verb=""))
    form = NOT * is_denied + phrase_of(words[is_denied:], language)
    key = form if len(words) > 1 else f"{form}_"  # no name has it: "on" is not that of "Stow on the Wold"
    lex = Lexeme(form, key, key, "", Pos.ADJECTIVE)
    return Word("-".join(word.text for word in words), first.start, last.end, lex, opening=first.opening)


# What a world records.


def _tables(language: Language) -> tuple[States, States]:
    return language.states, states_of_the_format()


def _look_up(words: Sequence[Word], language: Language) -> State | None:
    phrases = phrase_of(words, language), " ".join(word.lex.form for word in words)
    found = (table.meanings.get(phrase) for table, phrase in zip(_tables(language), phrases, strict=True))
    return next((states[0] for states in found if states), None)


def state_called(text: str, language: Language) -> State | None:
    words = name_words(text, language)
    return _look_up(words, language) if words else None


def _is_not(word: Word, language: Language) -> bool:
    return any(word.lex.form in table.negators for table in _tables(language))


@lru_cache(maxsize=10_000)
def name_words(attribute: str, language: Language) -> tuple[Word, ...]:
    """The words of an attribute's name, the same for `is_open`, `isOpen` and "Is Open"."""
    return tuple(split_words(_CAMEL.sub(" ", attribute).replace("_", " "), language))


@lru_cache(maxsize=10_000)
def state_named(attribute: str, language: Language) -> State | None:
    """The state that an attribute records by being true. `can_open` and `wifi_on` record none."""
    tables, words = _tables(language), name_words(attribute, language)
    is_denied = any(_is_not(word, language) for word in words)
    words = tuple(word for word in words if not (_is_not(word, language) or _is_glue(word, tables)))
    named = tuple(word for word in words if not any(word.lex.form in table.attributes for table in tables))
    state = (_look_up(words, language) if words else None) or (_look_up(named, language) if named else None)
    return state and (state.opposite if is_denied else state)


def _is_glue(word: Word, tables: tuple[States, States]) -> bool:
    return word.lex.role == Role.BE or any(word.lex.form in table.flag_openings for table in tables)


def states_in(attribute: str, value: str, language: Language) -> tuple[State, ...]:
    """The states in `"status": "closed, not locked"`. In `"wine": "dry"`, the word is only a trait."""
    return tuple(_states_said(name_words(value, language), language)) if _holds_states(attribute, language) else ()


@lru_cache(maxsize=10_000)
def _holds_states(attribute: str, language: Language) -> bool:
    tables = _tables(language)
    names = [word.lex.form for word in name_words(attribute, language)]
    is_state = bool(names) and any(names[-1] in table.attributes for table in tables)
    is_its_own = all(any(name in table.attributes or name in table.flag_openings for table in tables) for name in names)
    return (is_state and is_its_own) or state_named(attribute, language) is not None


def _states_said(words: Sequence[Word], language: Language) -> Iterator[State]:
    """A state counts only if it is all that stands between commas: "on hold" is not on."""
    parts: list[list[Word]] = [[]]
    for word in words:
        if word.lex.role in (Role.COMMA, Role.AND, Role.PAUSE):
            parts.append([])
        elif word.lex.form not in language.states.glue:
            parts[-1].append(word)
    for part in filter(None, parts):
        is_denied = len(part) > 1 and _is_not(part[0], language)
        if state := _look_up(part[is_denied:], language):
            yield state.opposite if is_denied else state


def truth_of(attribute: str, value: object, language: Language) -> bool | None:
    """The boolean that a value stands for: "yes" and "FALSE" anywhere, and 1 or "n" under the name of a state."""
    if isinstance(value, bool):
        return value
    if not isinstance(value, str):
        return bool(value) if value in (0, 1) and state_named(attribute, language) else None
    if len(value) > _LONGEST_TRUTH:
        return None
    text = fold(value.strip())
    truth = language.states.truths.get(text, states_of_the_format().truths.get(text))
    if len(text) > 1:
        return truth
    truth = {"0": False, "1": True}.get(text, truth)
    return truth if truth is not None and state_named(attribute, language) else None
