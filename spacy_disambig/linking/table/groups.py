"""One row for many entities, so that "the sword" among fifty thousand costs little more than among fifty.

A `GroupRow` has all the attributes of a `Row`. It answers as its first member does, but first checks with the index
that every member would answer alike. If they would not, it raises `MembersDiffer`; the table then splits the group by
the masks in that exception and asks again. The tables below give the masks for each question. A question that they
don't list is put to each member, which is slower and just as right.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, count, takewhile
from typing import Any, NoReturn, TypeVar, cast

from spacy_disambig.linking.match import Match, Term
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world import keys
from spacy_disambig.world.block import EACH_ALONE, Block, Group
from spacy_disambig.world.concealment import concealed_in
from spacy_disambig.world.index import NOWHERE
from spacy_disambig.world.reach import Link
from spacy_disambig.world.world import World

Value = TypeVar("Value")
Masker = Callable[..., Iterable[int]]  # from a block, the world and a question's arguments


class MembersDiffer(BaseException):
    """It is no `Exception`, so that a feature's own `except` can't swallow it."""

    def __init__(self, group: Group, masks: Sequence[int]) -> None:
        super().__init__("A row was kept, and read outside the function that the table gave it to.")
        self.group = group
        self.masks = masks


def _by_keys(block: Block, *wanted: str) -> Iterator[int]:
    return chain.from_iterable(map(block.by_key, wanted))


def _by_shape(block: Block, *_: object) -> Iterable[int]:
    return block.by_column("shape")


def _by_word(*prefixes: str) -> Masker:
    return lambda block, world, word, *_: _by_keys(block, *(prefix + word for prefix in prefixes))


def _by_values(block: Block, world: World, by_id: Mapping[str, object]) -> Iterator[int]:
    having = defaultdict(list)
    for entity_id, value in by_id.items():
        if entity_id in world.rows:
            having[value].append(world.rows[entity_id])
    return chain.from_iterable(map(block.within, having.values()))


def _by_each_end(block: Block, world: World, link: str, ends: Collection[str]) -> Iterator[int]:
    reached = (end for end in ends if link == Link.ITSELF or world.is_pointed_to(end))
    return chain.from_iterable(block.by_link(link, [end]) for end in reached)


def _by_associations(block: Block, world: World) -> Iterator[int]:
    masks = (block.by_key(f"{keys.NTH_ASSOCIATION}{number}") for number in count())
    return chain.from_iterable(takewhile(bool, masks))


def _by_cues(block: Block, world: World, stems: Set[str]) -> Iterator[int]:
    """A cue of nothing but function words is kept under the empty word."""
    yield from _by_keys(block, *(keys.DETAIL + stem for stem in ("", *stems)))
    for kind, cues in world.kind_cues.items():
        if any(keys.roots_of(cue, world.language) <= stems for cue in cues):
            yield from chain(block.by_key(keys.KIND + kind), block.within(world.rows_of([kind])))


def _by_sort(block: Block, world: World, sort: str) -> Iterable[int]:
    def work_out() -> Iterator[int]:
        types, nouns = world.language.actions.sorts[sort]
        yield from _by_keys(block, *sorted([keys.KIND + kind for kind in types] + [keys.WORD + noun for noun in nouns]))
        yield from _by_shape(block)

    return block.remembered(("sort", sort), work_out)


def _by_range(block: Block, world: World, name: str, low: float, high: float) -> Iterable[int]:
    def work_out() -> Iterator[int]:
        positions, payloads = block.payloads(keys.MEASURE + name)
        yield block.bits(positions[(payloads >= keys.ordered(low)) & (payloads <= keys.ordered(high))])

    return block.remembered(("range", name, low, high), work_out)


_ROW: dict[str, Masker] = {
    "is_priced": lambda block, world: chain.from_iterable(
        block.by_having(keys.MEASURE + name) for name in world.language.quantities.attributes.get("price", ())
    ),
    "is_described": lambda block, world: block.by_key(keys.DESCRIBED),
    "is_in_catalog": lambda block, world: block.by_key(keys.IN_CATALOG),
    "pronoun": _by_shape,
    "owners_pronoun": lambda block, world: block.by_shape_at(Link.OWNER),
    "has_place_type": _by_shape,
    "parent_concept": lambda block, world: block.by_column("parent_concept"),
    "is_concept": lambda block, world: block.by_column_is("children", 0),
    "holds_things": lambda block, world: block.by_column_is("things", 0),
    "is_place": lambda block, world: chain(_by_shape(block), block.by_column_is("things", 0)),
    "is_owner": lambda block, world: chain(_by_shape(block), block.by_column_is("parts", 0)),
    "is_part": lambda block, world: block.by_column_is("part_of", NOWHERE),
    "is_placed": lambda block, world: block.by_link(Link.PLACE),
    "is_fitted": lambda block, world: chain(block.by_column_is("location", NOWHERE), block.by_shape_at(Link.OWNER)),
    "has_type": lambda block, world, kind: block.by_key(keys.KIND + kind),
    "is_of_sort": _by_sort,
    "is_concealed": concealed_in,
    "is_carried": lambda block, world: block.by_shape_at(Link.LOCATION),
    "is_borne": lambda block, world: block.by_shape_at(Link.AROUND),
    "associations": _by_associations,
    "has_numbered_holder": lambda block, world: block.by_shape_at(Link.HOLDERS),
    "has_landmark": lambda block, world: chain(*map(block.by_shape_at, (Link.LOCATION, Link.ASSOCIATES))),
    "is_among": lambda block, world, indexes: block.within(indexes),
    "has_id_among": lambda block, world, ids: block.by_link(Link.ITSELF, ids),
    "look_up": _by_values,
    "leads_to": lambda block, world, link, ends: block.by_link(link, ends),
    "ends_among": _by_each_end,
    "first_around": lambda block, world, places: chain(
        _by_each_end(block, world, Link.ITSELF, places), _by_each_end(block, world, Link.HOLDERS, places)
    ),
    "is_held_by_one_named": lambda block, world, key: block.by_key_at(Link.HOLDERS, keys.NAME + key),
    "word_of_holder": lambda block, world, word: block.by_key_at(Link.HOLDERS, keys.WORD + word),
    "has_associate_called": lambda block, world, word: chain(
        block.by_key_at(Link.ASSOCIATES, keys.WORD + word), block.by_key(keys.ASSOCIATED_WORD + word)
    ),
    "tier_of": lambda block, world, key, name: block.by_key(keys.WORD + name.head),
    "cues_within": _by_cues,
}
_PROFILE: dict[str, Masker] = {
    **dict.fromkeys(("proper", "person", "is_bearer", "is_numbered", "is_someones", "has_second_head"), _by_shape),
    **dict.fromkeys(("title_length", "compounds", "has_gender"), _by_shape),
    "has_trait": _by_word(keys.WORD, keys.DETAIL),
    "state": lambda block, world, name: _by_keys(block, keys.state_key(name, True), keys.state_key(name, False)),
    "attributes_having": _by_word(keys.WORD),
    "names_attribute": _by_word(keys.DETAIL),
    "contrast_sources": _by_word(keys.CONTRAST),
    "count_initials": _by_word(keys.INITIAL),
    "has_number": lambda block, world, number: block.by_key(keys.number_key(number)),
    "measure_is": lambda block, world, name, number: block.by_payload(keys.MEASURE + name, keys.ordered(number)),
    "measure_within": _by_range,
    "is_named_in_full_by": lambda block, world, words: chain(
        _by_shape(block), _by_keys(block, *(keys.WORD + word for word in words))
    ),
}
# The sets and dicts of a profile, each with the prefixes of the keys that settle what it has under a word.
_WORD_SETS = {
    **dict.fromkeys(("name_words", "heads", "second_heads", "landmarks"), keys.WORD),
    **dict.fromkeys(("kinds", "adjectives", "label_words"), keys.WORD),
    "written": keys.WORD + keys.DETAIL,
}
_DICTS = {"names": keys.NAME, "flags": keys.DETAIL, "measures": keys.MEASURE, "attributes": keys.ATTRIBUTE}


class GroupRow:
    __slots__ = ("_first", "_group", "match", "terms", "world")

    def __init__(self, world: World, group: Group, match: Match, terms: tuple[Term, ...]) -> None:
        self.world = world
        self.match = match
        self.terms = terms
        self._group = group
        self._first: Row | None = None

    def _with(self, match: Match, terms: tuple[Term, ...] = ()) -> Row:
        return cast(Row, GroupRow(self.world, self._group, match, terms))

    @property
    def _member(self) -> Row:
        if self._first is None:
            self._first = Row(self.world, self._group.first, self.match, self.terms)
        return self._first

    def _check(self, masks: Iterable[int]) -> None:
        bits = self._group.bits
        if dividing := [mask for mask in masks if mask == EACH_ALONE or (mask & bits) not in (0, bits)]:
            raise MembersDiffer(self._group, dividing)

    def _check_word(self, prefixes: str, word: str) -> None:
        for prefix in prefixes:
            if masks := self._group.block.by_key(prefix + word):
                self._check(masks)

    def _check_form(self) -> None:
        """Entities of one form have the same profile and description."""
        self._check(self._group.block.by_column("form"))

    def _answer(self, of: object, name: str, masker: Masker) -> Any:
        value, block = getattr(of, name), self._group.block
        if not callable(value):
            self._check(masker(block, self.world))
            return value

        def call(*arguments: object, **keywords: object) -> object:
            self._check([EACH_ALONE] if keywords else masker(block, self.world, *arguments))
            return value(*arguments, **keywords)

        return call

    def __getattr__(self, name: str) -> Any:
        if name in _ROW:
            return self._answer(self._member, name, _ROW[name])
        raise MembersDiffer(self._group, [EACH_ALONE]) if hasattr(Row, name) else AttributeError(name)

    def __eq__(self, other: object) -> NoReturn:
        raise MembersDiffer(self._group, [EACH_ALONE])

    __hash__ = None  # type: ignore[assignment]

    @property
    def profile(self) -> "_GroupProfile":
        return _GroupProfile(self)

    @property
    def description(self) -> Set[str]:
        return _GroupWords(self, self._member.description, keys.DETAIL)

    @property
    def prior(self) -> float:
        bands = self._group.block.by_prior()
        self._check(bits for _, bits in bands)
        return next(prior for prior, bits in bands if bits & self._group.bits)


class _GroupProfile:
    __slots__ = ("_row",)

    def __init__(self, row: GroupRow) -> None:
        self._row = row

    def __getattr__(self, name: str) -> Any:
        row = self._row
        profile = row._member.profile
        if name in _WORD_SETS:
            return _GroupWords(row, getattr(profile, name), _WORD_SETS[name])
        if name in _DICTS:
            return _GroupDict(row, getattr(profile, name), _DICTS[name])
        if name in _PROFILE:
            return row._answer(profile, name, _PROFILE[name])
        row._check_form()
        return getattr(profile, name)


class _GroupWords(Set[str]):
    def __init__(self, row: GroupRow, words: Set[str], prefixes: str) -> None:
        self._row, self._words, self._prefixes = row, words, prefixes

    @classmethod
    def _from_iterable(cls, words: Iterable[Any]) -> set[Any]:
        return set(words)

    def __contains__(self, word: object) -> bool:
        self._row._check_word(self._prefixes, str(word))
        return word in self._words

    def _whole(self) -> Set[str]:
        self._row._check_form()
        return self._words

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole(), name)


class _GroupDict(Mapping[str, Any]):
    def __init__(self, row: GroupRow, items: Mapping[str, Any], prefix: str) -> None:
        self._row, self._items, self._prefix = row, items, prefix

    def __contains__(self, key: object) -> bool:
        if self._prefix == keys.MEASURE:  # its many values make no difference here
            self._row._check(self._row._group.block.by_having(f"{keys.MEASURE}{key}"))
        else:
            self._row._check_word(self._prefix, str(key))
        return key in self._items

    def __getitem__(self, key: str) -> Any:
        self._row._check_word(self._prefix, key)
        value = self._items[key]
        return _GroupWords(self._row, value, keys.WORD) if self._prefix == keys.ATTRIBUTE else value

    def __iter__(self) -> Iterator[str]:
        self._row._check_form()
        return iter(self._items)

    def __len__(self) -> int:
        self._row._check_form()
        return len(self._items)


def row_for(world: World, group: Group, match: Match, terms: tuple[Term, ...] = ()) -> Row:
    """For a group that is not empty."""
    return Row(world, group.first, match, terms) if group.size == 1 else cast(Row, GroupRow(world, group, match, terms))


def size_of(row: Row) -> int:
    return 1 if row._group is None else row._group.size


def members(row: Row, most: int | None = None) -> list[Row]:
    """A row for each entity, in the order of their ids."""
    if row._group is None:
        return [row]
    return [Row(row.world, index, row.match, row.terms) for index in row._group.rows()[:most].tolist()]


def split(row: Row, masks: Sequence[int]) -> list[Row]:
    group = row._group
    if group is None or EACH_ALONE in masks:
        return members(row)
    parts = [group.bits]
    for mask in masks:
        parts = [half for part in parts for common in [part & mask] for half in (common, part ^ common) if half]
    return [row_for(row.world, group.part(bits), row.match, row.terms) for bits in parts]


def evaluate(rows: Iterable[Row], function: Callable[[Row], Value]) -> Iterator[tuple[Row, Value]]:
    """The function's value for each row, with groups split as far as it needs."""
    waiting = list(rows)
    while waiting:
        row = waiting.pop()
        try:
            value = function(row)
        except MembersDiffer as difference:
            if difference.group is not row._group:
                raise  # it is about the row of a function around this one
            waiting += split(row, difference.masks)
        else:
            yield row, value


def align(rows: Iterable[Row], cells: Iterable[tuple[Row, Value]]) -> Iterator[tuple[Row, Sequence[Value]]]:
    """Each row with its values. The cells are of these rows or of parts of them, so groups are split to suit."""
    own: dict[int, list[Value]] = {}
    shared: list[tuple[Group, Value]] = []
    for row, value in cells:
        if row._group is None:
            own.setdefault(row.index, []).append(value)
        else:
            shared.append((row._group, value))
    alone: dict[Block, int] = {}
    for row in rows:
        if (group := row._group) is None:
            yield row, own.get(row.index, ())
            continue
        if group.block not in alone:
            alone[group.block] = group.block.among(own.keys())
        for bits, values in _parts_of(group, shared):
            if singles := bits & alone[group.block]:
                for member in members(row_for(row.world, group.part(singles), row.match, row.terms)):
                    yield member, (*values, *own[member.index])
            if rest := bits ^ singles:
                yield row if rest == group.bits else row_for(row.world, group.part(rest), row.match, row.terms), values


def _parts_of(group: Group, shared: list[tuple[Group, Value]]) -> list[tuple[int, tuple[Value, ...]]]:
    parts: list[tuple[int, tuple[Value, ...]]] = [(group.bits, ())]
    for other, value in shared:
        if other.block is group.block and other.bits & group.bits:
            halves = (
                half
                for bits, values in parts
                for common in [bits & other.bits]
                for half in ((common, (*values, value)), (bits ^ common, values))
            )
            parts = [half for half in halves if half[0]]
    return parts
