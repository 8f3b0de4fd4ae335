"""Link what people say to the entities of your own world, and ask when guessing would be wrong."""

from spacy_disambig.dialogue.beliefs import Answer, Belief
from spacy_disambig.dialogue.doubt import AmbiguousReference, UnknownReference, UnresolvedReference
from spacy_disambig.dialogue.preferences import Preferences
from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.importers.files import convert_file
from spacy_disambig.importers.lookup_kb import convert_kb
from spacy_disambig.pipeline.build import build
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.prompts.calls import Doubt, ToolCall
from spacy_disambig.prompts.names import Names, to_names
from spacy_disambig.types import Argument, Candidate, Command, Mention, Option, Question, Replaced, Request, Unlinked
from spacy_disambig.world.learned import LearnedAlias

__all__ = [
    "AmbiguousReference",
    "Answer",
    "Argument",
    "Belief",
    "Candidate",
    "Command",
    "Dialogue",
    "DisambigError",
    "Doubt",
    "LearnedAlias",
    "Mention",
    "Names",
    "Option",
    "Preferences",
    "Question",
    "Replaced",
    "Request",
    "ToolCall",
    "UnknownReference",
    "Unlinked",
    "UnresolvedReference",
    "WorldError",
    "WorldKB",
    "build",
    "convert_file",
    "convert_kb",
    "to_names",
]
