"""Link what people say to the entities of your own world, and ask when guessing would be wrong."""

from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.pipeline.build import build
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.types import Candidate, Mention

__all__ = ["Candidate", "Dialogue", "DisambigError", "Mention", "WorldError", "WorldKB", "build"]
