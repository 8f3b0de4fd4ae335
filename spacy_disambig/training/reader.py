"""The corpus reader for `spacy train`. It replays a labelled log through the pipeline itself.

spaCy shuffles examples, so each carries the evidence as it stood at that point of its dialogue. That evidence comes
from the same code as at run time, with a history of the pipeline's own links, right and wrong.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.errors import DisambigError
from spacy_disambig.linking.learning import Choice
from spacy_disambig.linking.model import Ranking
from spacy_disambig.pipeline.lessons import LESSON_KEY, Lesson
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.rehearsal import rehearsing
from spacy_disambig.pipeline.turns import play_turn
from spacy_disambig.training.gold import Gold, flatten, pair_labels, read_labelled_log
from spacy_disambig.types import Candidate, Mention
from spacy_disambig.world.world import World

_CALIBRATING = 5  # one dialogue in this many


def labelled_log(
    path: str | Path | list[str] | None,
    partial: bool = False,
    log_format: str | None = None,
    columns: dict[str, str] | None = None,
    join_files: bool = False,
    one_dialogue: bool = False,
) -> Callable[[Language], Iterator[Example]]:
    """With `partial`, a phrase that has no label teaches nothing. Otherwise it teaches "none of these"."""
    if path is None:
        raise DisambigError("No labelled log was given. Pass --paths.train and --paths.dev.")
    layout = Layout.of(log_format, map("=".join, (columns or {}).items()), join_files, one_dialogue)
    paths = list(map(Path, path if isinstance(path, list) else [path]))
    return lambda nlp: _read_examples(nlp, Log(paths, layout), partial)


def _read_examples(nlp: Language, log: Log, partial: bool) -> Iterator[Example]:
    world = find_kb(nlp).world
    dialogues: dict[str, int] = {}
    for dialogue, doc, outcome, labels in replay(nlp, log):
        if choices := find_choices(labels, outcome, world, partial):
            number = dialogues.setdefault(dialogue, len(dialogues) + 1)
            reference = nlp.make_doc(doc.text)
            reference.user_data[LESSON_KEY] = Lesson(choices, calibrates=number % _CALIBRATING == 0)
            yield Example(nlp.make_doc(doc.text), reference)
    if not dialogues:
        raise DisambigError(
            f'{log.name}: nothing to learn from. No turn has both "gold" labels and a phrase that the world knows.'
        )


def replay(nlp: Language, log: Log | Path) -> Iterator[tuple[str, Doc, Outcome, tuple[Gold, ...]]]:
    """The labelled turns, each with its dialogue or, if it stands alone, its place."""
    states: dict[str | None, State] = {}
    for line, turn, labels in read_labelled_log(log, find_kb(nlp).world):
        try:
            state = states.get(turn.dialogue) or State.start()
            with rehearsing(nlp):
                doc, outcome = play_turn(nlp, turn.text, turn.speaker, turn.context, state)
        except DisambigError as error:
            raise DisambigError(f"{line.place}: {error}") from None
        if turn.dialogue is not None:
            states[turn.dialogue] = outcome.state
        if labels is not None:
            yield turn.dialogue or line.place, doc, outcome, labels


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
        elif not (partial and labels) and any(mention is outer for outer in mentions):
            choices.append(Choice.of(ranking.ranked, ()))
    return choices


def _as_mention(ranking: Ranking, world: World) -> Mention:
    candidates = tuple(
        Candidate(world.entities[item.index].id, item.probability, item.match.tier, ()) for item in ranking.ranked
    )
    return Mention(ranking.span.start, ranking.span.end, "", "", (), "unknown", (), candidates)
