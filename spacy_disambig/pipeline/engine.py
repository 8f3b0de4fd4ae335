"""The work of one turn, with no spaCy in it. The components, `Dialogue` and `annotate` all get their results here.

All that one step leaves for the next is on the `Work`, the world included. So a component needs no pipeline of its
own, and serves whichever one it is put in.
"""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field

from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Matched, Outcome, match_turn, take_turn
from spacy_disambig.errors import DisambigError
from spacy_disambig.linking.policy import Tuning
from spacy_disambig.mentions.chunker import find_phrases
from spacy_disambig.mentions.phrase import ParseHints
from spacy_disambig.sql.adapter import adapter_for
from spacy_disambig.types import Json
from spacy_disambig.world.records import collector_paused
from spacy_disambig.world.world import World

# A long turn's many objects would set off full garbage collections, each of which walks the whole process.
_LONG = 5000  # characters


@dataclass(slots=True)
class Work:
    """A turn on its way. A dialogue supplies the first three fields, and takes its next state from the outcome."""

    state: State = field(default_factory=State.start)
    speaker: str | None = None
    preferred: Mapping[str, int] = field(default_factory=dict)
    hints: ParseHints | None = None
    world: World | None = None
    matched: Matched | None = None
    outcome: Outcome | None = None
    own_world: World | None = None  # the dialogue's, which takes the place of the matcher's
    # The text, the context and the world's revision.
    matched_from: tuple[str, Json, int] = field(default_factory=lambda: ("", {}, 0))


def match(work: Work, text: str, context: Json, world: World) -> None:
    """Find the phrases and their candidates. `context` is as `read_context` leaves it."""
    if work.hints is None:
        raise out_of_order()
    if len(text) > _LONG and gc.isenabled():
        with collector_paused():
            return match(work, text, context, world)
    with world.lock:
        chunked = find_phrases(text, world.vocabulary, world.language, work.hints)
        work.matched = match_turn(chunked, context, work.speaker, work.state, world, work.preferred)
        work.world, work.matched_from = world, (text, context, world.revision)


def decide(work: Work, tuning: Tuning) -> Outcome:
    """Rank the candidates, in the world that they came from, and link or ask."""
    if work.matched is None or work.world is None:
        raise out_of_order()
    if len(work.matched.chunked.text) > _LONG and gc.isenabled():
        with collector_paused():
            return decide(work, tuning)
    with work.world.lock:
        text, context, revision = work.matched_from
        if revision != work.world.revision:  # `nlp` and `nlp.pipe` hold no lock from one component to the next
            match(work, text, context, work.world)
        return take_turn(work.matched, work.state, adapter_for(work.world), tuning)


def out_of_order() -> DisambigError:
    return DisambigError(
        "disambig_phrases, disambig_matcher and disambig_ranker must run in that order, in one pipeline. "
        "spacy_disambig.build() sets them up."
    )
