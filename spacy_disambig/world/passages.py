"""Put an entity into a few short texts for a sentence model, which blurs a long one."""

import re

from spacy_disambig.world.entity import Entity

_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=[^a-z])|\n+")
_MOST_SENTENCES = 24


def passages_about(entity: Entity) -> list[str]:
    """What it is called and what it is, then each sentence of its description."""
    names = (entity.label, *entity.primary_aliases, *entity.qualified_aliases, *entity.ambiguous_aliases)
    traits = [adjective.replace(":", " ") for adjective in entity.adjectives]
    for attribute, values in entity.attributes.items():
        traits += (attribute if value is True else f"{attribute} {value}" for value in values if value is not False)
    parts = filter(None, (*names, *entity.aliases, *reversed(entity.kinds), *traits))
    sentences = _SENTENCE_END.split((entity.description or "").strip())[:_MOST_SENTENCES]
    passages = [", ".join(dict.fromkeys(parts)).replace("_", " "), *sentences]
    return list(dict.fromkeys(filter(None, passages))) or [entity.id]
