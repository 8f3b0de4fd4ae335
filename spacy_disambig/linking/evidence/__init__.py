"""The features: the evidence for and against each candidate. Importing this package registers them.

Each is about how phrase, entity and situation relate, never about particular words or ids, so one set of weights serves
every world.
"""

from spacy_disambig.linking.evidence import (
    claims,
    concepts,
    context,
    crowd,
    hints,
    history,
    idioms,
    meaning,
    names,
    nouns,
    ordinary,
    words,
)

__all__ = [
    "claims",
    "concepts",
    "context",
    "crowd",
    "hints",
    "history",
    "idioms",
    "meaning",
    "names",
    "nouns",
    "ordinary",
    "words",
]
