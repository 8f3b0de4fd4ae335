"""What a character can say about the thing that it was asked about."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import is_article, split_words
from spacy_disambig.types import Json, Mention, Option, Question
from spacy_disambig.world.world import World


@dataclass(frozen=True, slots=True)
class Belief:
    """A fact of the world, and how sure the character is of it."""

    id: str
    subject: str
    object: str | None
    text: str | None
    confidence: float


@dataclass(frozen=True, slots=True)
class Answer:
    """A character's answer. `query` is the question that it answers, which after a reply is the earlier one.

    `entities` holds what the question is about or, for "requires_disambiguation", what it may be about.
    """

    status: Literal["found", "not_found", "requires_disambiguation"]
    query: str
    entities: tuple[str, ...] = ()
    facts: tuple[Belief, ...] = ()
    question: str | None = None
    options: tuple[Option, ...] = ()

    def to_dict(self) -> Json:
        """As plain JSON."""
        return {
            "status": self.status,
            "query": self.query,
            "entities": list(self.entities),
            "facts": [asdict(fact) for fact in self.facts],
            "question": self.question,
            "options": [option.to_dict() for option in self.options],
        }


def read_beliefs(beliefs: object, world: World) -> dict[str, float]:
    """The facts that the character believes at all."""
    if not isinstance(beliefs, Mapping):
        raise DisambigError(f'beliefs: expected {{"fact id": confidence}}, found {describe_value(beliefs)}.')
    for fact, confidence in beliefs.items():
        if fact not in world.facts and fact not in world.removed:
            raise DisambigError(f'beliefs: no fact "{fact}". {did_you_mean(str(fact), world.facts)}'.strip())
        if not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
            raise DisambigError(
                f"beliefs.{fact}: expected a confidence from 0 to 1, found {describe_value(confidence)}."
            )
    return {fact: float(confidence) for fact, confidence in beliefs.items() if confidence and fact in world.facts}


def ask_back(query: str, question: Question, entities: tuple[str, ...]) -> Answer:
    return Answer("requires_disambiguation", query, entities, question=question.text, options=question.options)


def recall(query: str, mentions: Sequence[Mention], beliefs: Mapping[str, float], world: World) -> Answer:
    """Facts about more of the things asked about come first, then those that the character is surer of."""
    pronouns, roles = world.language.pronouns, world.language.roles
    # "What do *you* know about the smith *here*?" is about the smith.
    asked = [
        m
        for m in mentions
        if pronouns.get(m.text.lower()) not in ("speaker", "addressee") and roles.get(m.text.lower()) != Role.HERE
    ]
    # But "have you seen the dragon?" is not about you, though the world has no dragon.
    words = split_words(query, world.language)
    names_another = any(is_article(word) or (word.marked_as_name and not word.lex.role) for word in words)
    asked = asked or ([] if names_another else list(mentions))
    entities = tuple(dict.fromkeys(e for mention in asked if mention.status == "resolved" for e in mention.entities))
    facts = [Belief(**asdict(world.facts[fact]), confidence=confidence) for fact, confidence in beliefs.items()]
    relevance = {fact.id: len({fact.subject, fact.object}.intersection(entities)) for fact in facts}
    found = sorted(
        (fact for fact in facts if relevance[fact.id]), key=lambda f: (-relevance[f.id], -f.confidence, f.id)
    )
    return Answer("found" if found else "not_found", query, entities, tuple(found))
