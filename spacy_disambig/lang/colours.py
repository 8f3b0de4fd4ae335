"""Finer colours, such as navy and beige, and the plain ones that they may pass for."""

from collections.abc import Mapping

from spacy_disambig.lang.entries import word_list, word_set
from spacy_disambig.types import Json

COLOUR = "colour"  # the name of the contrast


class Colours:
    """Most hues are other things too ("cream", "olive"), so on a record they count only in a colour attribute."""

    def __init__(self, data: Json, synonyms: Mapping[str, set[str]]) -> None:
        self._attributes = word_set(data["variants"]["colour_attributes"])
        self.finer: dict[str, list[str]] = {}  # a plain colour -> its hues
        self.plainer: dict[str, set[str]] = {}  # a hue -> its plain colours
        for colour, words in data["hues"].items():
            plain, hues = synonyms.get(colour, {colour}), word_list(words)
            self.finer |= dict.fromkeys(plain, hues)
            for hue in hues:
                self.plainer.setdefault(hue, set()).update(plain)

    def is_attribute(self, name: str) -> bool:
        return not self._attributes.isdisjoint(name.split())
