"""Link what people say to the entities of your own world, and ask when guessing would be wrong."""

from spacy_disambig.discourse.beliefs import Answer, Belief
from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.pipeline.build import build
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.types import Candidate, Mention, Option, Question, Replaced, Request

__all__ = [
    "Answer",
    "Belief",
    "Candidate",
    "Dialogue",
    "DisambigError",
    "Mention",
    "Option",
    "Question",
    "Replaced",
    "Request",
    "WorldError",
    "WorldKB",
    "build",
]
