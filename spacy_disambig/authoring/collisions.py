"""Names that several entities answer to. Most lead to a good question; these rules find those that don't."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from spacy_disambig.authoring.findings import Edit, Finding, Level, Mend, listing, quote
from spacy_disambig.authoring.naming import renamings
from spacy_disambig.authoring.probe import Listed, Probe
from spacy_disambig.authoring.scopes import Thing
from spacy_disambig.authoring.wording import is_numbered, narrowed, own_phrase
from spacy_disambig.types import Mention

_MOST_EXPLAINED = 3  # of the entities that share a name, those whose own phrase is looked for


def check_sharing(probe: Probe, names: list[Listed]) -> Iterator[Finding]:
    """`names` are the places where one name is listed."""
    mention = probe.hear(names[0].text, {name.entity for name in names})
    if mention is None or len(probe.things_among([*(name.entity for name in names), *mention.entities])) < 2:
        return
    yield from _same_options(probe, names, mention)
    faults = [
        *_shared_primary(probe, names),
        *_shadowed(probe, names, mention),
        *_takes_shared_noun(probe, names, mention),
    ]
    yield from faults or _collision(probe, names, mention)


def _ids(names: Iterable[Listed]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.entity for name in names))


def _declare_shared(names: Iterable[Listed]) -> tuple[Edit, ...]:
    edits = []
    for name in names:
        if name.field != "ambiguous_aliases":
            edits += [name.replaced(None)] if name.is_alias else []
            edits.append(Edit.of(name.entity, "ambiguous_aliases", new=name.text))
    return tuple(dict.fromkeys(edits))


def _shared_primary(probe: Probe, names: list[Listed]) -> Iterator[Finding]:
    primary = [name for name in names if name.field == "primary_aliases"]
    things = probe.things_among(_ids(primary))
    if len(things) > 1 and not probe.scopes.are_namespaced(things):
        text = primary[0].text
        message = f"{quote(text)} should identify one entity, but is a primary alias of {listing(_ids(primary))}."
        advice = "Move it to ambiguous_aliases in each, or in all but the one that it should always mean."
        mend = Mend(advice, _declare_shared(primary))
        yield Finding("shared_primary", "error", primary[0].place, message, mend, _ids(primary), phrase=text)


def _numbered(probe: Probe, mention: Mention | None) -> list[str]:
    options = enumerate(mention.options if mention else ())
    return [key for i, option in options if is_numbered(option.label, i, probe.world) for key in option.entities]


def _same_options(probe: Probe, names: list[Listed], mention: Mention) -> Iterator[Finding]:
    text, ids = names[0].text, tuple(_numbered(probe, mention))
    if not ids:
        return

    def is_cured() -> bool:
        return set(ids).isdisjoint(_numbered(probe, probe.hear(text, ids)))

    mends = chain(_respelling(probe, ids), renamings(probe, probe.things_among(ids)))
    mend = probe.first_cure(mends, is_cured, "Give each a display name of its own, or give its place one.")
    message = f"{quote(text)} asks {quote(mention.question or '')} Only a number tells {listing(ids)} apart."
    level: Level = "warning" if probe.scopes.neighbours(probe.things_among(ids)) else "note"
    yield Finding("same_options", level, ids[0], message, mend, ids, phrase=text)


def _respelling(probe: Probe, ids: Iterable[str]) -> Iterator[Mend]:
    """A question may offer "the Map Room" and "the Map room", as names or as places."""
    entities = [probe.entity(entity_id) for entity_id in ids]
    places = [probe.entity(entity.location) for entity in entities if entity.location and entity.location in probe.kb]
    for group in (entities, places):
        labels = Counter(entity.label for entity in group)
        if len(labels) > 1 and len(set(map(str.lower, labels))) == 1:
            usual = labels.most_common(1)[0][0]
            odd = {entity.id: entity.display for entity in group if entity.label != usual}
            edits = tuple(Edit.of(entity_id, "display", display, usual) for entity_id, display in odd.items())
            yield Mend(f"Write {quote(usual)} in {listing(odd)} too.", edits)


def _shadowed(probe: Probe, names: list[Listed], mention: Mention) -> Iterator[Finding]:
    """Its display name is what a user reads and says back, and that links to something else with no question."""
    winners = probe.things_among(mention.entities)
    if mention.status != "resolved" or len(winners) > 1:
        return
    text, won = names[0].text, set(winners[0])
    lost = [name for name in names if not name.is_alias and name.entity not in won]
    lost = [
        name for name in lost if name.text.lower() == text.lower() and own_phrase(probe, probe.thing_of[name.entity])
    ]
    if not lost:
        return  # what no phrase singles out has a finding of its own
    winning = [name for name in names if name.entity in won and name.is_alias]
    weakened = Mend(f"Move it to the ambiguous_aliases of {winners[0][0]}.", _declare_shared(winning))
    things = probe.things_among(_ids(lost))
    mend = probe.first_cure([weakened], partial(_are_offered, probe, text, things), "Give it a name of its own.")
    mend = mend if mend.edits else next(renamings(probe, things), mend)
    message = f"{quote(text)} is the name of {listing(_ids(lost))}, but links to {winners[0][0]} with no question."
    yield Finding("shadowed", "warning", lost[0].place, message, mend, _ids(lost), winners[0], text)


def _are_offered(probe: Probe, text: str, things: list[Thing]) -> bool:
    mention = probe.hear(text, things[0])
    return mention is not None and all(not set(thing).isdisjoint(mention.entities) for thing in things)


def _takes_shared_noun(probe: Probe, names: list[Listed], mention: Mention) -> Iterator[Finding]:
    """A noun that the author declared shared is all of one entity's name: a sensor called "Light" takes "the light"."""
    winners = probe.things_among(mention.entities)
    if mention.status != "resolved" or len(winners) > 1:
        return
    won = set(winners[0])
    own = [name for name in names if name.entity in won]
    shown = [name for name in own if not name.is_alias]
    if not shown or any(name.field == "primary_aliases" for name in own):
        return
    sharing = [name for name in names if name.field == "ambiguous_aliases" and name.entity not in won]
    ids = _ids(name for name in sharing if probe.entity(name.entity).parent_concept not in won)
    if ids:
        text = shown[0].text
        message = f"{quote(text)} is a shared noun of {listing(ids)}, but links to {winners[0][0]} with no question."
        mend = next(renamings(probe, winners), Mend("Give it a longer name."))
        mend = Mend(f"{mend.text} If it should win, make {quote(text)} its primary alias.", mend.edits)
        yield Finding("shadowed", "warning", shown[0].place, message, mend, winners[0], ids, text)


def _collision(probe: Probe, names: list[Listed], mention: Mention) -> Iterator[Finding]:
    declared = {name.entity for name in names if name.field == "ambiguous_aliases"}
    things = probe.scopes.neighbours(probe.things_among(_ids(names)))
    ids = dict.fromkeys(entity_id for thing in things for entity_id in thing)
    undeclared = [name for name in names if name.entity in ids and name.entity not in declared]
    winners = probe.things_among(mention.entities) if mention.status == "resolved" else []
    if len(winners) == 1:  # that it wins is no news if its author made this its primary alias
        won = set(winners[0])
        undeclared = [name for name in undeclared if name.field != "primary_aliases" or name.entity not in won]
    if not undeclared:
        return
    text = undeclared[0].text
    winners = winners if ids.keys() >= set(mention.entities) else []  # another entity won
    outcome = (
        f", and links to {winners[0][0]}" if len(winners) == 1 else ", and needs a question" if mention.question else ""
    )
    message = f"{quote(text)} is a name of {listing(ids)}{outcome}."
    phrases = (narrowed(probe, thing, text) for thing in things[:_MOST_EXPLAINED] if [thing] != winners)
    if separating := [quote(phrase) for phrase in phrases if phrase]:
        message += f" To single one out, say {' or '.join(separating)}."
    advice = "If that is meant, list it in the ambiguous_aliases of each. If not, leave it to one of them."
    mend = Mend(advice, _declare_shared(undeclared))
    yield Finding("collision", "note", undeclared[0].place, message, mend, tuple(ids), phrase=text)
