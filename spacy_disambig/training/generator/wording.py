"""The words that a world gives for one entity: its names, its nouns and what can be said of it."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy_disambig.dialogue.labels import with_article
from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import find_head, split_segments
from spacy_disambig.lang.wording import inflect
from spacy_disambig.lang.words import Word, content_words, is_article, is_mark, lexeme, split_words
from spacy_disambig.world.world import World

_LONGEST_NAME = 8  # words
_LONGEST_TRAIT = 2


class Trait(NamedTuple):
    """Something that is true of an entity. `words` must not be true of its rivals."""

    template: str  # a key of the language's generator phrases
    words: str
    attribute: str = ""


def names(row: int, world: World) -> list[str]:
    """The names that its author wrote, without those that read as something else: "it", "all", "my hat"."""
    entity, found = world.entities[row], dict[str, str]()
    aliases = (*entity.primary_aliases, *entity.qualified_aliases, *entity.aliases, *entity.ambiguous_aliases)
    for text in filter(None, (entity.label, entity.name, *aliases)):
        words = _bare_words(text, world.language)
        if 0 < len(words) <= _LONGEST_NAME and words[0].lex.role in ("", Role.MODAL) and not words[0].key.isdigit():
            found.setdefault(world.key_of(text), " ".join(text.split()))
    return list(found.values())


def nouns(row: int, world: World) -> dict[str, str]:
    """The single words that it can be called by, by key. "Brass key" is a key, but "Cold Orbit" is no orbit."""
    profile, found = world.profiles[row], dict[str, str]()
    for name in names(row, world):
        words = _bare_words(name, world.language)
        head = find_head(split_segments(words, world.language)[0].words, world.language)
        is_remark = "(" in name[: head.start]
        if len(words) == 1 or (head.text.islower() and not is_remark) or head.key in profile.kinds:
            usable = [head]
        else:
            usable = [word for word in words if profile.person and word.capital and word.key in profile.heads]
        for word in usable:
            is_of_other_gender = profile.genders.get(word.key, "") not in ("", gender_of_noun(word.lex, world.language))
            if profile.person and is_of_other_gender and word.lex.tags:
                continue  # "el guardia": the noun alone would not show its article
            if word.text.isalpha() and len(word.text) > 2 and _is_count_noun(word, world.language):
                found.setdefault(word.key, word.text.lower() if word.key in profile.kinds else word.text)
    return found


def _is_count_noun(word: Word, language: Language) -> bool:
    """In the singular. One made from a verb may be a mass noun: "the lighting" is no single lamp."""
    lex = word.lex
    is_other = lex.role or lex.number is not None or word.possessive or lex.key in language.contrasts
    is_plain = not lex.plural if language.grammar.inflection else lex.form == lex.root
    return not is_other and is_plain and (Pos.NOUN in lex.tags or not lex.tags)


def _bare_words(text: str, language: Language) -> list[Word]:
    words = [word for word in split_words(text, language) if not is_mark(word)]
    return words[1:] if len(words) > 1 and is_article(words[0]) else words


def as_phrase(name: str, row: int, world: World) -> str:
    """With an article, unless it is a personal name, in whatever case."""
    is_personal = world.profiles[row].person and not any(word.lex.real for word in split_words(name, world.language))
    return name if is_personal and world.profiles[row].proper else with_article(name, row, world)


def without_article(phrase: str, language: Language) -> str:
    words = split_words(phrase, language)
    return phrase[words[1].start :] if len(words) > 1 and is_article(words[0]) else phrase


def plural(noun: str, language: Language) -> str | None:
    """The language file only says how to undo a plural, so try its endings backwards."""
    forms: Iterator[str] = (
        noun.removesuffix(one) + many for many, one in language.plural_endings if noun.endswith(one)
    )
    forms = iter([inflect(noun, "", True, language)]) if language.grammar.inflection else forms
    key = lexeme(noun, language).key
    return next((f for f in forms if (lex := lexeme(f, language)).real and lex.plural and lex.key == key), None)


def traits(row: int, world: World) -> list[Trait]:
    return [trait for trait in _traits(row, world) if is_plain(trait.words, world.language)]


def adjectives(row: int, world: World) -> set[str]:
    """The keys of the words that would stand before its noun: "red" for a red lever, but not for red hair."""
    texts = [*names(row, world), *(trait.words for trait in traits(row, world) if trait.template == "adjective")]
    return {word.key for text in texts for word in content_words(text, world.language) if word.text.islower()}


def _traits(row: int, world: World) -> Iterator[Trait]:
    entity, language = world.entities[row], world.language
    stated = [(name, value) for name, _, value in (adjective.rpartition(":") for adjective in entity.adjectives)]
    for name, value in [*stated, *((name, value) for name, values in entity.attributes.items() for value in values)]:
        words = content_words(name, language)
        if isinstance(value, str) and (not name or name.lower() in language.generator["adjectival"]):
            yield Trait("adjective", value)
        elif len(words) != 1 or not words[0].lex.tags.startswith(Pos.NOUN):
            continue
        elif isinstance(value, str):
            yield Trait("attribute", value, words[0].text.lower())
        elif value is True:
            yield Trait("feature", words[0].text.lower())


def is_plain(text: str, language: Language) -> bool:
    words = split_words(text, language)
    return 0 < len(words) <= _LONGEST_TRAIT and all(
        word.text.isalpha() and not word.lex.role and word.lex.number is None for word in words
    )
