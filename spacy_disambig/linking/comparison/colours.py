"""Hold a colour against an entity's colour attribute. Navy passes for blue, and is not green."""

from collections.abc import Iterable

from spacy_disambig.lang.colours import COLOUR
from spacy_disambig.lang.language import Language
from spacy_disambig.world.profile import Profile


def has_colour_among(colours: Iterable[str], profile: Profile, language: Language) -> bool:
    return any(language.colours.is_attribute(name) for word in colours for name in profile.attributes_having(word))


def has_unlike_colour(key: str, profile: Profile, language: Language) -> bool:
    """The word is a colour, and the entity has one on record that nobody would call by it."""
    colours = language.colours
    like = colours.plainer.get(key) if key in language.quantities.colours else colours.finer.get(key)
    if not like or not any(map(colours.is_attribute, profile.contrast_sources(COLOUR, language)[1])):
        return False
    return not has_colour_among((key, *sorted(like), *language.synonyms.get(key, ())), profile, language)
