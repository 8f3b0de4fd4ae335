"""Match a crowd without looking at each member.

Members that a phrase can't tell apart form a group, and two of them stand in for it: two, so that no rule takes a
group for a single entity. Before a rule looks at something new, such as a place, the groups are divided by that thing.
Whatever goes wrong, a group stays whole in the ranking, so it can't be taken for one entity there either.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set

import numpy as np

from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.attributes import stems, values_meant
from spacy_disambig.linking.match import Fit
from spacy_disambig.world import keys
from spacy_disambig.world.block import EACH_ALONE, Block, Group
from spacy_disambig.world.postings import MANY, Array
from spacy_disambig.world.world import World

_LONGEST_NAME = 8  # words of a remark that are tried as one name or value


def is_crowd(fits: Iterable[Fit]) -> bool:
    for fit in fits:  # noqa: SIM110 - this runs on every turn, and a loop is quicker than `any`
        if fit.group is not None:
            return True
    return False


def headcount(fits: Iterable[Fit]) -> int:
    return round(sum([fit.count for fit in fits]))


def rows_of(fits: Sequence[Fit]) -> Array:
    """Of all the entities that these are or stand for."""
    groups = dict.fromkeys(fit.group for fit in fits if fit.group is not None)
    single = np.array([fit.row for fit in fits if fit.group is None], np.int64)
    return np.concatenate([single, *(group.rows() for group in groups)])


def row_set(fits: Sequence[Fit]) -> set[int]:
    return set(rows_of(fits).tolist()) if is_crowd(fits) else {fit.row for fit in fits}


def like(fit: Fit, row: int, group: Group | None = None) -> Fit:
    other = fit.copy()
    other.row, other.group = row, group
    return other


def _alone(fit: Fit, group: Group) -> list[Fit]:
    return [like(fit, row) for row in group.rows().tolist()]


def _stand_ins(fit: Fit, group: Group) -> list[Fit]:
    if group.size <= 2:
        return [like(fit, row) for row in dict.fromkeys((group.first, group.last) if group.size else ())]
    return [like(fit, group.first, group), like(fit, group.last, group)]


def _divide(fit: Fit, group: Group, cuts: Iterable[int]) -> list[Fit]:
    parts = [group.bits]
    for cut in cuts:
        if cut == EACH_ALONE:
            return _alone(fit, group)
        if (inside := group.bits & cut) and inside != group.bits:
            parts = [half for part in parts for common in [part & cut] for half in (common, part ^ common) if half]
    return [found for part in parts for found in _stand_ins(fit, group.part(part))]


def _each_group(fits: list[Fit], change: Callable[[Fit, Group], list[Fit]]) -> list[Fit]:
    changed, seen = [], set()
    for fit in fits:
        if fit.group is None:
            changed.append(fit)
        elif fit.group not in seen:
            seen.add(fit.group)
            changed += change(fit, fit.group)
    return changed


def divide(fits: list[Fit], cutter: Callable[[Block], Iterable[int]]) -> list[Fit]:
    """The same entities, in groups that none of the cuts goes through."""
    if not is_crowd(fits):
        return fits
    blocks = {fit.group.block for fit in fits if fit.group is not None}
    cuts = {crowd: list(cutter(crowd)) for crowd in blocks}
    return _each_group(fits, lambda fit, group: _divide(fit, group, cuts[group.block])) if any(cuts.values()) else fits


def spread(fits: list[Fit]) -> list[Fit]:
    """One fit for each entity."""
    return _each_group(fits, _alone) if is_crowd(fits) else fits


def gather(group: Group, cuts: Iterable[int] = ()) -> list[Fit]:
    """Blank fits for the members of a group, as few as the cuts allow."""
    if group.size <= MANY:
        return _alone(Fit(0), group)
    return _divide(Fit(0), group, [*group.block.by_shape(), *cuts])


def blank_fits(rows: Collection[int], world: World) -> list[Fit]:
    return gather(world.blocks.of(rows)) if len(rows) > MANY else [Fit(row) for row in rows]


def keep_rows(fits: list[Fit], rows: Set[int]) -> list[Fit]:
    """Just these entities. If they are few, they get a fit each."""
    if not is_crowd(fits):
        return [fit for fit in fits if fit.row in rows]
    wanted = {crowd: crowd.among(rows) for crowd in {fit.group.block for fit in fits if fit.group is not None}}
    single = [fit for fit in fits if fit.group is not None or fit.row in rows]
    kept = _each_group(single, lambda fit, group: _stand_ins(fit, group.part(group.bits & wanted[group.block])))
    return spread(kept) if headcount(kept) <= MANY else kept


def drop_rows(fits: list[Fit], rows: Set[int]) -> list[Fit]:
    return keep_rows(fits, row_set(fits) - rows)


def first_by_id(fits: list[Fit], count: int, world: World) -> list[Fit]:
    """The first so many entities, each with a fit of its own."""
    if not is_crowd(fits):
        return sorted(fits, key=lambda fit: world.ids[fit.row])[:count]
    groups = {fit.group: fit for fit in fits if fit.group is not None}
    found = [(fit.row, fit) for fit in fits if fit.group is None]
    found += [(row, fit) for group, fit in groups.items() for row in group.leading(count)]
    return [like(fit, row) for row, fit in sorted(found, key=lambda pair: world.ids[pair[0]])[:count]]


def has_lost_a_stand_in(fits: list[Fit]) -> bool:
    """A rule told two of a group apart, so what is true of its other members is not known."""
    groups = [fit.group for fit in fits if fit.group is not None]
    return len(groups) != 2 * len(set(groups))


def examples(prefix: str, text: str, world: World) -> Iterable[int]:
    """Of the rows that have a key, enough to show every shape and every way of having it."""
    rows, key = world.index.postings.table(prefix)[text], prefix + text
    if len(rows) <= MANY:
        return rows
    group = world.blocks.having({key})
    return [fit.row for fit in gather(group, group.block.by_key(key))]


def by_words(crowd: Block, words: Sequence[Word], world: World, head: Word | None = None) -> Iterator[int]:
    """The cuts between members that these words may fit differently."""
    language = world.language
    for word in words:
        forms = stems(word, language) | values_meant(word.key, language) | {word.lex.form}
        for form in forms:
            yield from crowd.by_key(keys.WORD + form)
            yield from crowd.by_key(keys.DETAIL + form)
        if word is not head:
            yield from _by_modifier(crowd, word, forms, world)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1 if start else len(words) + 1):
            key = name_key(words[start:end])
            is_modifier = end - start > 1 or words[start] is not head
            if world.named(key):
                yield from crowd.by_key(keys.NAME + key)
                yield from crowd.by_key_of_others(keys.NAME + key) if is_modifier else ()
            for attribute in world.attributes_with(key) if is_modifier else ():
                yield from crowd.by_key(keys.ATTRIBUTE + attribute)


def _by_modifier(crowd: Block, word: Word, forms: set[str], world: World) -> Iterator[int]:
    own = [
        keys.ASSOCIATED_WORD + word.key,
        *(keys.CONTRAST + name for name in world.language.contrasts.get(word.key, ())),
    ]
    own += (keys.WORD + affix for affix in world.language.denying_affixes if world.having(affix))
    own += (keys.ATTRIBUTE + name for form in forms for name in (form, *world.attributes_with(form)))
    if word.lex.number is not None:
        own += keys.number_key(word.lex.number), f"{keys.WORD}{word.lex.number}"
    if len(word.key) == 1:
        own.append(keys.INITIAL + word.key)
    for key in own:
        yield from crowd.by_key(key)
    if world.having(word.key):
        yield from crowd.by_key_of_others(keys.WORD + word.key)
    if is_label(word) or word.text[:1].isdigit():
        yield from crowd.by_shape_of_holders()


def divide_by_words(fits: list[Fit], words: Sequence[Word], world: World) -> list[Fit]:
    return divide(fits, lambda crowd: by_words(crowd, words, world))


def divide_by_rows(fits: list[Fit], rows: Collection[int]) -> list[Fit]:
    return divide(fits, lambda crowd: [crowd.among(rows)])


def divide_by_holders(fits: list[Fit], holders: Iterable[str]) -> list[Fit]:
    return divide(fits, lambda crowd: crowd.around(holders))


def divide_by_degree(fits: list[Fit], adjective: str, world: World) -> list[Fit]:
    """Set apart those of each group that may be "the biggest" or "the least big"."""
    if not is_crowd(fits):
        return fits
    scales = [scale for scale in world.language.scales if adjective in scale.ranks]
    ranked = [keys.WORD + word for scale in scales for word in scale.ranks]
    fits = divide(fits, lambda crowd: (cut for key in ranked for cut in crowd.by_key(key)))
    measures = [name for scale in scales for name in scale.attributes]
    measures += (
        name for key in values_meant(adjective, world.language) for name, _ in world.language.axes.get(key, ())
    )
    return _each_group(fits, lambda fit, group: _divide(fit, group, _extremes(group, measures))) if measures else fits


def _extremes(group: Group, measures: Iterable[str]) -> Iterator[int]:
    for name in measures:
        measured = group.block.payloads(keys.MEASURE + name)
        positions, order = measured.where(group.block.flags(group.bits)[measured.positions])
        if len(positions):
            yield from map(
                group.block.bits, (positions, positions[order == order.min()], positions[order == order.max()])
            )
