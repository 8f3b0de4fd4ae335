"""What a world says of its own scales: which way a numbered line runs, and which colours are dark or light.

Where it says nothing, the language's defaults hold. A section of another shape is its author's own, and is ignored.
"""

from collections.abc import Mapping
from typing import Any

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import name_key, split_words
from spacy_disambig.world.profile import attribute_key
from spacy_disambig.world.reading.sections import ENDS, is_sound

# A word for one end -> each attribute that measures it, with the sign that makes nearer that end greater.
Axes = Mapping[str, list[tuple[str, int]]]
Shades = Mapping[str, set[str]]  # a shade -> its colours, and a colour -> its shades


def read_axes(section: Any, language: Language) -> Axes:
    """An attribute that the world lists loses its default, and is tried before those that keep theirs."""
    if not is_sound("axes", section):
        return language.axes
    declared = {attribute_key(name, language): ends for name, ends in section.items()}
    axes: dict[str, list[tuple[str, int]]] = {}
    for attribute, ends in declared.items():
        for end, words in ends.items():
            for key in {other for own in _keys(words, language) for other in language.synonyms.get(own, (own,))}:
                axes.setdefault(key, []).append((attribute, ENDS[end]))
    for key, defaults in language.axes.items():
        axes.setdefault(key, []).extend(axis for axis in defaults if axis[0] not in declared)
    return axes


def read_shades(section: Any, language: Language) -> Shades:
    """A world's shades replace all of the language's."""
    if not is_sound("shades", section):
        return language.shades
    shades: dict[str, set[str]] = {}
    for name, colours in section.items():
        for shade in _keys(name, language):
            for colour in _keys(colours, language):
                shades.setdefault(shade, set()).add(colour)
                shades.setdefault(colour, set()).add(shade)
    return shades


def _keys(words: str | list[str], language: Language) -> list[str]:
    return [name_key(split_words(text, language)) for text in ([words] if isinstance(words, str) else words)]
