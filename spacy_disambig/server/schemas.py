"""The bodies, for the OpenAPI document and the clients that are generated from it.

They only describe. The service checks a body, so that the pipe and the server refuse the same things in the same words.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from spacy_disambig.prompts.markers import Marker
from spacy_disambig.service.reading import LONGEST_TEXT, MOST_CHANGES
from spacy_disambig.service.refusals import Code
from spacy_disambig.types import Ambiguity, Basis, Json, Policy, Status, Tier

_Text = Annotated[str, Field(max_length=LONGEST_TEXT, examples=["take the lamp"])]


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Problem(BaseModel):
    error: str
    code: Code
    field: str | None = Field(description="The part of the request that is at fault.")


class Health(BaseModel):
    status: Literal["ok"]


class DialogueState(_Open):
    """A dialogue's state. Store it and send it back whole, without reading it."""

    version: int


class Pending(BaseModel):
    options: list[str]
    original_query: _Text | None = None


class TurnContext(_Open):
    """A key holds for later turns until it is given again, and null clears it. `recent` and `pending` last one turn."""

    location: str | None = None
    scope: list[str] | None = None
    in_view: list[str] | None = None
    known: list[str] | None = None
    recent: list[str] | None = None
    addressee: str | None = None
    pending: Pending | None = None
    policy: Policy | None = None
    remember: bool | None = None
    quotes: Literal["double", "backticks", "brackets"] | None = None


class Turn(_Open):
    """A line of a log. Keys of your own come back in the answer, unless it is compact."""

    text: _Text
    speaker: str | None = None
    context: TurnContext | None = None


class TurnWithState(Turn):
    state: DialogueState | None = None


class Candidate(BaseModel):
    id: str
    probability: float
    match: Tier
    reasons: list[str]


class Option(BaseModel):
    label: str = Field(description="Send it as the next turn to choose this option.")
    id: str | None
    entities: list[str]


class _Span(BaseModel):
    start: int
    end: int


class Replaced(_Span):
    turn: int
    text: str
    entities: list[str]


class Mention(_Span):
    text: str
    head: str
    status: Status
    entities: list[str]
    modifiers: list[str] = []
    candidates: list[Candidate] = []
    basis: Basis | None = None
    ambiguity: Ambiguity | None = None
    question: str | None = None
    options: list[Option] = []
    qualifiers: list["Mention"] = []
    replaces: Replaced | None = None
    verb: str | None = None
    role: str | None = None
    quantity: int | None = None


class Unlinked(_Span):
    text: str
    head: str
    modifiers: list[str]


class Argument(_Span):
    role: str
    mention: int | None = Field(None, description="Its index in the mentions of the same turn or request.")


class Command(BaseModel):
    verb: str
    action: str
    negated: bool
    arguments: list[Argument]
    direction: str | None = None


class Question(BaseModel):
    text: str
    about: str
    options: list[Option]
    ambiguity: Ambiguity | None = None
    page: int = 1
    pages: int = 1


class CompletedRequest(BaseModel):
    text: str
    filled: str
    mentions: list[Mention]
    commands: list[Command]
    unread: list[Unlinked] = Field([], description="The parts of a statement about a catalog that were not checked.")


class AnnotatedTurn(_Open):
    mentions: list[Mention]
    unlinked: list[Unlinked]
    commands: list[Command]
    pending_question: Question | None = None
    completed_request: CompletedRequest | None = None
    warnings: list[str] = []


class AnnotatedTurnWithState(AnnotatedTurn):
    state: DialogueState


class AskRequest(_Closed):
    text: _Text
    beliefs: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(description="Confidences, by the ids of facts.")
    speaker: str | None = None
    context: TurnContext | None = None


class AskRequestWithState(AskRequest):
    state: DialogueState | None = None


class Belief(BaseModel):
    id: str
    subject: str
    object: str | None
    text: str | None
    confidence: float


class Answer(BaseModel):
    status: Literal["found", "not_found", "requires_disambiguation"]
    query: str
    entities: list[str]
    facts: list[Belief]
    question: str | None
    options: list[Option]


class AnswerWithState(Answer):
    state: DialogueState


class EntityRecord(_Open):
    """An entity's fields, as in a world file. `spacy-disambig schema` prints them all."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"display": "brass lamp", "location": "shed"}]})


class Entity(BaseModel):
    id: str
    record: EntityRecord


class EntityPage(BaseModel):
    entities: list[Entity]
    total: int


class Change(_Closed):
    op: Literal["put", "patch", "delete"]
    id: str
    record: EntityRecord | None = Field(None, description="For a patch, a JSON merge patch. A delete has none.")


class Batch(_Closed):
    changes: list[Change] = Field(max_length=MOST_CHANGES)


class BatchResult(BaseModel):
    applied: int


class SearchCandidate(Candidate):
    name: str


class SearchResults(BaseModel):
    candidates: list[SearchCandidate]


class NamesRequest(_Closed):
    value: Any = Field(description="A text, or any JSON.")
    markers: list[Marker] | None = None
    location: str | None = None
    placeholder: str | None = None
    keep: list[str] | None = None


class NamesResponse(BaseModel):
    value: Any
    unknown_ids: list[str]


class IdsRequest(_Closed):
    value: Any = Field(description="What the model wrote: a text, or any JSON.")
    prompt: Any = Field(None, description="The value that you sent to /v1/names for it.")
    keep: list[str] | None = None


class IdsResponse(BaseModel):
    value: Any
    ids: list[str]


class SavedFork(_Open):
    """All that a fork has changed. Store it and send it back whole."""

    version: int


class ForkPage(BaseModel):
    forks: list[str]


REQUESTS = (
    Turn,
    TurnWithState,
    AskRequest,
    AskRequestWithState,
    DialogueState,
    EntityRecord,
    Batch,
    NamesRequest,
    IdsRequest,
    SavedFork,
)


def body(model: type[BaseModel], is_required: bool = True) -> Json:
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    return {"requestBody": {"required": is_required, "content": {"application/json": {"schema": schema}}}}
