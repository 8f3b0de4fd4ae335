"""Read spaCy's own Examples, whose ents or spans have a `kb_id`. Each is a turn that stands alone."""

import warnings
import weakref
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import did_you_mean
from spacy_disambig.pipeline.aliases import read_wording
from spacy_disambig.pipeline.labels import Gold
from spacy_disambig.pipeline.lessons import CALIBRATING, LESSON_KEY, Lesson, find_choices
from spacy_disambig.pipeline.record import read_record
from spacy_disambig.world.world import World

NIL = "NIL"  # spaCy's `kb_id` for "none of these"
_QUOTED = 40  # characters


def linked_spans(doc: Doc) -> Iterator[Span]:
    return (span for group in (doc.ents, *doc.spans.values()) for span in group if span.kb_id_ and len(span))


def read_links(doc: Doc, world: World) -> tuple[tuple[Gold, ...], list[str]]:
    """Its labels, and what is wrong with those that can't be used. Several ids on one span are a set."""
    ids: dict[tuple[int, int], dict[str, None]] = {}
    problems = []
    for span in linked_spans(doc):
        if span.kb_id_ in world.rows:
            ids.setdefault((span.start_char, span.end_char), {})[span.kb_id_] = None
        elif span.kb_id_ == NIL:
            ids.setdefault((span.start_char, span.end_char), {})
        else:
            advice = did_you_mean(span.kb_id_, world.rows) or f'Use an id of the world, or "{NIL}" for none.'
            problems.append(f'"{span.text}" in "{doc.text[:_QUOTED]}": no entity "{span.kb_id_}". {advice}')
    labels = (Gold("resolved" if found else "unknown", tuple(found), *place) for place, found in sorted(ids.items()))
    return tuple(labels), problems


class ExampleReader:
    """Gives Examples their lessons, by putting their texts through the pipeline that is being trained."""

    def __init__(self, nlp: Language | None = None) -> None:
        self._nlp = None if nlp is None else weakref.ref(nlp)  # a component must not keep its pipeline alive
        self._has_warned = False

    def __reduce__(self) -> tuple[Any, ...]:
        return ExampleReader, ()

    def teach(self, examples: Iterable[Example], ranker: object) -> list[Example]:
        """Examples from a labelled log have their lessons already. Those with no links are for other components."""
        examples = list(examples)
        bare = [one for one in examples if LESSON_KEY not in one.reference.user_data]
        if not (linked := [one for one in bare if any(linked_spans(one.reference))]):
            return examples
        nlp = self._nlp() if self._nlp else None
        if nlp is None or not any(component is ranker for _, component in nlp.components):
            self._warn(
                "The ranker came from another pipeline, so it can't read these Examples' kb_ids. "
                "Call nlp.initialize, or read them with spacy_disambig.LabelledLog.v1."
            )
            return examples
        taught, problems = with_lessons(nlp, [example.reference for example in linked])
        if problems:
            self._warn(describe_problems(problems))
        return [one for one in examples if LESSON_KEY in one.reference.user_data] + taught

    def _warn(self, message: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(message, stacklevel=2)


def describe_problems(problems: list[str]) -> str:
    more = f" {len(problems) - 1:,} more are left out too." if len(problems) > 1 else ""
    return f"A kb_id can't be learned from. {problems[0]}{more}"


def with_lessons(nlp: Language, docs: Iterable[Doc], partial: bool = True) -> tuple[list[Example], list[str]]:
    """New Examples for the Docs that have labels, and what is wrong with the links that were left out."""
    # These modules need the ranker, which needs this one.
    from spacy_disambig.pipeline.matcher import find_kb
    from spacy_disambig.pipeline.replay import replaying
    from spacy_disambig.pipeline.turns import play_turn

    world, examples, problems = find_kb(nlp).world, [], []
    for doc in docs:
        with world.lock:
            labels, faults = read_links(doc, world)
        problems += faults
        if not labels and (partial or faults):
            continue
        with replaying(nlp):
            _, outcome = play_turn(nlp, doc.text, None, read_record(doc).get("context", {}), State.start())
        is_partial = partial or bool(faults)
        wording = read_wording(doc.text, doc.text, labels, outcome, world, is_partial, frozenset())
        # By the text, so that a Doc is on the same side in every batch.
        calibrates = zlib.crc32(doc.text.encode(errors="replace")) % CALIBRATING == 0
        lesson = Lesson(find_choices(labels, outcome, world, is_partial), calibrates, wording)
        examples.append(example_with(nlp, doc.text, lesson))
    return examples, problems


def example_with(nlp: Language, text: str, lesson: Lesson) -> Example:
    reference = nlp.make_doc(text)
    reference.user_data[LESSON_KEY] = lesson
    return Example(nlp.make_doc(text), reference)
