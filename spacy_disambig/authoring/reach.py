"""Entities that can't be singled out: because all their words are a rival's too, or because they are identical."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from spacy_disambig.authoring.findings import Finding, Level, Mend, listing, quote
from spacy_disambig.authoring.naming import new_aliases, renamings
from spacy_disambig.authoring.probe import Probe, Thing
from spacy_disambig.authoring.wording import names_of, own_phrase, rivals_of

_MOST_RENAMED = 50  # more identical things than this are surely meant, and trying a name for each is slow


def check_reach(probe: Probe, things: Iterable[Thing]) -> Iterator[Finding]:
    namesakes: dict[tuple[str, bool], list[Thing]] = defaultdict(list)
    for thing in things:
        if own_phrase(probe, thing) is None:
            namesakes[probe.world.key_of(probe.entity(thing[0]).label), _is_offered(probe, thing)].append(thing)
    for (_, is_offered), lost in namesakes.items():
        yield _unreachable(probe, lost, is_offered)


def _is_offered(probe: Probe, thing: Thing) -> bool:
    mentions = (probe.hear(name, thing) for name in names_of(probe.entity(thing[0])))
    return any(mention is not None and not set(thing).isdisjoint(mention.entities) for mention in mentions)


def _unreachable(probe: Probe, lost: list[Thing], is_offered: bool) -> Finding:
    label, ids = probe.entity(lost[0][0]).label, tuple(entity_id for thing in lost for entity_id in thing)
    rivals = tuple(entity_id for thing in rivals_of(probe, lost[0]) if thing not in lost for entity_id in thing)
    apart = f" from {listing(rivals)}" if rivals else " apart" if len(lost) > 1 else " from the rest"
    message = f"No words tell {listing(ids)} ({quote(label)}){apart}"
    level: Level = "warning" if is_offered else "error"
    message += ", so it takes a question." if is_offered else ", and no question offers it."
    mend = next(new_aliases(probe, lost), Mend("Give it an adjective, a place or a primary alias of its own."))
    if rivals and probe.world.profiles[probe.world.rows[ids[0]]].person:
        mend = _unless("If they are one, merge them", mend)
    return Finding("unreachable", level, ids[0], message, mend, ids, rivals, label)


def check_twins(probe: Probe, thing: Thing) -> Iterator[Finding]:
    if len(thing) == 1:
        return
    label = probe.entity(thing[0]).label
    mend = Mend("Give each a name of its own.")
    if len(thing) <= _MOST_RENAMED:
        mend = next(renamings(probe, [(entity_id,) for entity_id in thing]), mend)
    message = f"{listing(thing)} are {quote(label)}, alike in every word, so any of them may be taken."
    if _are_individuals(probe, thing):
        mend = _unless("If they are one, merge them", mend)
        yield Finding("duplicate", "warning", thing[0], message, mend, thing, phrase=label)
    else:
        mend = _unless("If any will do, leave them", mend)
        yield Finding("identical", "note", thing[0], message, mend, thing, phrase=label)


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
