"""Work out which of an entity's attributes a word is about.

A portrait may hang in the middle row, on the left side, and face right. "The middle row" is about its row alone, and
"on the right" says nothing of the way it faces.
"""

from collections.abc import Sequence

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.world import World


def stems(word: Word, language: Language) -> set[str]:
    """The nouns that a word may stand for: "haired" says "hair", and "moustached" says "moustache"."""
    form = word.lex.form
    return {word.key, word.lex.root, *(form.removesuffix(end) for end in language.having_endings if len(form) > 3)}


def needs_naming(attribute: str, language: Language) -> bool:
    """Its values mean something else without it: "left" is not "facing left"."""
    return Pos.GERUND in lexeme(attribute, language).tags or attribute in language.facing_attributes[:1]


def plain_attributes(key: str, profile: Profile, language: Language) -> list[str]:
    """Those that have the word as a value, and need no naming."""
    return [name for name in profile.attributes_having(key) if not needs_naming(name, language)]


def is_plain_trait(key: str, profile: Profile, language: Language) -> bool:
    """The word is true of the entity with no attribute named."""
    return key in profile.adjectives or bool(plain_attributes(key, profile, language))


def values_meant(key: str, world: World) -> set[str]:
    """The values that a word is true of once its attribute is named: black hair is dark, and dark hair may be black."""
    language = world.language
    return {key}.union(language.synonyms.get(key, ()), world.shades.get(key, ()), language.colours.finer.get(key, ()))


def attribute_beside(words: Sequence[Word], i: int, profile: Profile, world: World) -> str | None:
    """The attribute that a neighbour names, if the word could be a value of it: "top *row*", but not "top *side*"."""
    return own_attribute(attributes_beside(words, i, world), words[i].key, profile, world)


def attributes_beside(words: Sequence[Word], i: int, world: World) -> list[tuple[str, bool]]:
    """The world's attributes that a neighbour names, each with whether any word at all is taken for its value."""
    language, known = world.language, world.vocabulary.attributes
    if not known or len(words) == 1:
        return []
    before = [word.key for word in words[max(i - 1, 0) : i] if word.key in language.facing_attributes]
    nouns = words[max(i - 1, 0) : i] if language.grammar.head_first else words[i + 1 : i + 2]
    after = sorted(stem for word in nouns for stem in stems(word, language))
    return [(name, bool(before)) for name in (*before, *after) if name in known]


def own_attribute(beside: list[tuple[str, bool]], key: str, profile: Profile, world: World) -> str | None:
    """The first of those that the entity has, and of which the word could be a value."""
    for name, takes_any in beside:
        if name in profile.attributes and (takes_any or _could_be_value(key, name, profile, world)):
            return name
    return None


def _could_be_value(key: str, attribute: str, profile: Profile, world: World) -> bool:
    language = world.language
    return any(attribute in world.attributes_with(value) for value in values_meant(key, world)) or any(
        attribute in profile.contrast_sources(contrast, language)[1] for contrast in language.contrasts.get(key, ())
    )
