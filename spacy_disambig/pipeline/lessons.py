"""What labelled turns teach, as it travels on spaCy's Examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy.training import Example

from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.linking.evidence.aliases import LEARNED
from spacy_disambig.linking.learning import Choice, Choices
from spacy_disambig.linking.model import Ranking, feature_names
from spacy_disambig.pipeline.aliases import Wording
from spacy_disambig.pipeline.labels import Gold, flatten, pair_labels
from spacy_disambig.types import Candidate, Mention
from spacy_disambig.world.world import World

LESSON_KEY = "spacy_disambig.lesson"  # in the `user_data` of an Example's reference
CALIBRATING = 5  # one dialogue in this many
_PARTICIPANTS = ("speaker", "addressee")


@dataclass(frozen=True, slots=True)
class Lesson:
    """What one labelled turn teaches."""

    choices: list[Choice]
    calibrates: bool  # its dialogue is held out of the fit
    wording: Wording | None = None


def lessons_on(examples: Iterable[Example]) -> Iterator[Lesson]:
    return filter(None, (example.reference.user_data.get(LESSON_KEY) for example in examples))


def gather(examples: Iterable[Example], calibrating: bool | None = None) -> Choices | None:
    """The choices to fit to, those to calibrate on, or all of them."""
    lessons = lessons_on(examples)
    choices = [choice for lesson in lessons if calibrating in (None, lesson.calibrates) for choice in lesson.choices]
    if calibrating is not None:  # an alias is bound to fit the labels that it was learned from
        column = feature_names().index(LEARNED)
        choices = [choice for choice in choices if not choice.evidence[:, column].any()]
    return Choices(choices) if choices else None


def find_choices(labels: Sequence[Gold], outcome: Outcome, world: World, partial: bool) -> list[Choice]:
    """Set each label against the ranking of its phrase, even one that was passed over as an ordinary word."""
    rankings = {(found.span.start, found.span.end): found for found in outcome.rankings}
    written = {(mention.start, mention.end) for mention in flatten(outcome.mentions)}
    passed_over = [_as_mention(found, world) for span, found in rankings.items() if span not in written]
    mentions = [*outcome.mentions, *passed_over]
    truths = {id(mention): label for label, mention in pair_labels(labels, mentions, partial) if label}
    choices = []
    for mention in flatten(mentions):
        label, ranking = truths.get(id(mention)), rankings.get((mention.start, mention.end))
        if ranking is None or not ranking.teaches:
            continue
        if label is not None:
            choices.append(Choice.of(ranking.ranked, {world.rows[entity] for entity in label.entities}))
        elif ranking.span.phrase.pronoun in _PARTICIPANTS:
            continue  # few logs label "I" and "you". As "none", they would count against every pronoun
        elif not (partial and labels) and any(mention is outer for outer in mentions):
            choices.append(Choice.of(ranking.ranked, ()))
    return choices


def _as_mention(ranking: Ranking, world: World) -> Mention:
    candidates = tuple(
        Candidate(world.entities[item.index].id, item.probability, item.match.tier, ()) for item in ranking.ranked
    )
    return Mention(ranking.span.start, ranking.span.end, "", "", (), "unknown", (), candidates)
