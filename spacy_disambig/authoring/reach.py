"""Entities that can't be singled out: because all their words are a rival's too, or because they are identical."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from spacy_disambig.authoring.findings import Finding, Level, Mend, listing, quote
from spacy_disambig.authoring.naming import new_aliases, renamings
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.authoring.scopes import Thing
from spacy_disambig.authoring.wording import own_phrase, phrases_for


class _Attempt(NamedTuple):
    """The phrase that comes nearest to singling a thing out."""

    phrase: str
    things: Sequence[Thing]  # that it may mean, which may include that thing
    is_offered: bool


def check_reach(probe: Probe, things: Iterable[Thing]) -> Iterator[Finding]:
    """Namesakes that fare alike make one finding."""
    namesakes: dict[Hashable, dict[Thing, _Attempt]] = defaultdict(dict)
    for thing in probe.progress(things, "Singling out", "entities"):
        if own_phrase(probe, thing) is None:
            best = _best_attempt(probe, thing)
            meets_a_rival = probe.scopes.meets(thing, best.things)
            namesakes[probe.world.key_of(probe.entity(thing[0]).label), best.is_offered, meets_a_rival][thing] = best
    return (_unreachable(probe, lost) for lost in probe.progress(namesakes.values(), "Trying mends", "findings"))


def _best_attempt(probe: Probe, thing: Thing) -> _Attempt:
    """One whose rivals it never meets, if there is one; or else the one with the fewest, and those close at hand."""
    attempts: dict[frozenset[str], _Attempt] = {}  # the first for each set of candidates
    for phrase in phrases_for(probe, thing):
        mention = probe.hear(phrase, thing)
        is_offered = (
            mention is not None and mention.status == "ambiguous" and not set(thing).isdisjoint(mention.entities)
        )
        if mention is not None and is_offered and (ids := frozenset(mention.entities)) not in attempts:
            attempts[ids] = _Attempt(phrase, probe.things_among(mention.entities), True)
    if len(attempts) < 2:
        return next(iter(attempts.values()), _Attempt(probe.entity(thing[0]).label, probe.taken_for(thing), False))

    def distance(attempt: _Attempt) -> tuple[bool, bool, int]:
        are_apart = thing not in probe.scopes.neighbours(attempt.things)
        return probe.scopes.meets(thing, attempt.things), are_apart, len(attempt.things)

    return min(attempts.values(), key=distance)


def _unreachable(probe: Probe, lost: dict[Thing, _Attempt]) -> Finding:
    ids, first = tuple(chain(*lost)), next(iter(lost.values()))
    lists = {id(attempt.things): attempt.things for attempt in lost.values()}.values()  # many share one
    others = tuple(chain(*(thing for thing in dict.fromkeys(chain(*lists)) if thing not in lost)))
    rivals = probe.scopes.met(ids, others) or others
    apart = f"from {listing(rivals)}" if rivals else "apart" if len(lost) > 1 else "from ordinary talk"
    outcome = "needs a question" if first.is_offered else "never offers it"
    message = f"No words tell {listing(ids)} {apart}: {quote(first.phrase)} {outcome}."
    level: Level = "warning" if first.is_offered else "error"
    mend = next(new_aliases(probe, list(lost)), Mend("Give it an adjective, a place or a primary alias of its own."))
    if rivals and any(probe.world.profiles[probe.world.rows[key]].person for key in (*ids, *rivals)):
        mend = _unless("If they are one, merge them", mend)
    return Finding("unreachable", level, ids[0], message, mend, ids, rivals, first.phrase)


def check_twins(probe: Probe, thing: Thing) -> Finding:
    label = probe.entity(thing[0]).label
    mend = next(renamings(probe, [(entity_id,) for entity_id in thing]), Mend("Give each a name of its own."))
    message = f"{listing(thing)} are {quote(label)}, alike in every word, so any of them may be taken."
    if _are_individuals(probe, thing):
        mend = _unless("If they are one, merge them", mend)
        return Finding("duplicate", "warning", thing[0], message, mend, thing, phrase=label)
    mend = _unless("If any will do, leave them", mend)
    return Finding("identical", "note", thing[0], message, mend, thing, phrase=label)


def _unless(alternative: str, mend: Mend) -> Mend:
    return Mend(f"{alternative}. If not, {mend.text[0].lower()}{mend.text[1:]}", mend.edits)


def _are_individuals(probe: Probe, thing: Thing) -> bool:
    """Any of ten gold coins will do, but not either of two rooms, nor of two people with one name."""
    world = probe.world
    rows = [world.rows[entity_id] for entity_id in thing]
    if any(world.holds_things(entity_id) for entity_id in thing) or len({world.entities[r].prior for r in rows}) > 1:
        return True
    is_series = len({re.sub(r"[\W\d_]", "", entity_id) for entity_id in thing}) == 1  # guard_1, guard_2
    return world.profiles[rows[0]].proper and not is_series
