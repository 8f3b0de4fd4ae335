"""The corpus reader for `spacy train`. It replays a labelled log through the pipeline itself.

spaCy shuffles examples, so each carries the evidence as it stood at that point of its dialogue. That evidence comes
from the same code as at run time, with a history of the pipeline's own links, right and wrong.
"""

import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.dialogue.context import read_context
from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.aliases import read_wording
from spacy_disambig.pipeline.examples import describe_problems, example_with, linked_spans, with_lessons
from spacy_disambig.pipeline.labels import Gold
from spacy_disambig.pipeline.learner import LinearLearner, to_vector
from spacy_disambig.pipeline.lessons import CALIBRATING, Lesson, find_choices, lessons_on
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.pipeline.replay import replaying
from spacy_disambig.pipeline.turns import play_turn
from spacy_disambig.training.gold import GENERATED, LabelledTurn, read_labelled_log

_DOCBIN = ".spacy"


__all__ = ["find_choices", "labelled_log", "replay"]


class Played(NamedTuple):
    dialogue: str  # or, for a turn that stands alone, its place
    turn: LabelledTurn
    doc: Doc
    outcome: Outcome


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
    docbins = [file for path in paths for file in _docbins_at(path)]
    logs = [path for path in paths if not _docbins_at(path)]

    def read(nlp: Language) -> Iterator[Example]:
        if logs:
            yield from _read_log(nlp, Log(logs, layout), partial)
        for file in docbins:
            yield from _read_docbin(nlp, file, partial)

    return read


def _docbins_at(path: Path) -> list[Path]:
    """A folder counts only if it has nothing else, since `annotate` may have left one beside the logs."""
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    return files if all(file.suffix == _DOCBIN for file in files) else []


def _read_docbin(nlp: Language, path: Path, partial: bool) -> list[Example]:
    try:
        docs = list(DocBin().from_disk(path).get_docs(nlp.vocab))
    except OSError as error:
        raise DisambigError(f"{path}: can't be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, zlib.error):
        raise DisambigError(f"{path}: not a DocBin, or a damaged one. Save it with DocBin.to_disk.") from None
    if not any(any(linked_spans(doc)) for doc in docs):
        raise DisambigError(f"{path}: nothing to learn from. No span in doc.ents or doc.spans has a kb_id.")
    try:
        examples, problems = with_lessons(nlp, docs, partial)
    except DisambigError as error:
        raise DisambigError(f"{path}: {error}") from None
    if problems and not any(lesson.wording and lesson.wording.labels for lesson in lessons_on(examples)):
        raise DisambigError(f"{path}: nothing to learn from. {describe_problems(problems)}")
    if problems:
        warnings.warn(f"{path}: {describe_problems(problems)}", stacklevel=2)
    return examples


def _read_log(nlp: Language, log: Log, partial: bool) -> Iterator[Example]:
    world, learner = find_kb(nlp).world, find_ranker(nlp).learner
    weights = to_vector(learner.start if isinstance(learner, LinearLearner) else learner.weights)
    numbers: dict[str, int] = {}
    in_play: dict[str, set[str]] = defaultdict(set)
    has_words = False
    for dialogue, labelled, doc, outcome in _play(nlp, log):
        (line, turn, labels), is_partial = labelled, partial or labelled.is_partial
        in_play[dialogue].update(_brought_up(turn.context))
        if labels is not None:
            choices = find_choices(labels, outcome, world, is_partial)
            number = numbers.setdefault(dialogue, len(numbers) + 1) if choices else 0
            if (line.fields or {}).get(GENERATED) is True:
                lesson = Lesson([choice.no_surer_than(weights) for choice in choices], calibrates=False)
            else:
                wording = read_wording(dialogue, doc.text, labels, outcome, world, is_partial, in_play[dialogue])
                lesson = Lesson(choices, number % CALIBRATING == 0, wording)
                has_words = has_words or bool(wording.uses)
            if lesson.choices or lesson.wording:
                yield example_with(nlp, doc.text, lesson)
        in_play[dialogue].update(entity for one in labels or outcome.mentions for entity in one.entities)
    if not (numbers or has_words):
        raise DisambigError(
            f'{log.name}: nothing to learn from. No turn has "gold" labels and a phrase that they could be about.'
        )


def _brought_up(context: Any) -> list[str]:
    given = read_context(context)
    return [*(given.get("recent") or ()), *((given.get("pending") or {}).get("options") or ())]


def replay(nlp: Language, log: Log | Path) -> Iterator[tuple[str, Doc, Outcome, tuple[Gold, ...]]]:
    """The wholly labelled turns, each with its dialogue or, if it stands alone, its place."""
    for dialogue, turn, doc, outcome in _play(nlp, log):
        if turn.gold is not None and not turn.is_partial:
            yield dialogue, doc, outcome, turn.gold


def _play(nlp: Language, log: Log | Path) -> Iterator[Played]:
    states: dict[str | None, State] = {}
    for labelled in read_labelled_log(log, find_kb(nlp).world):
        line, turn, _ = labelled
        try:
            state = states.get(turn.dialogue) or State.start()
            with replaying(nlp):
                doc, outcome = play_turn(nlp, turn.text, turn.speaker, turn.context, state)
        except DisambigError as error:
            raise DisambigError(f"{line.place}: {error}") from None
        if turn.dialogue is not None:
            states[turn.dialogue] = outcome.state
        yield Played(turn.dialogue or line.place, labelled, doc, outcome)
