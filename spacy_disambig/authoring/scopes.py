"""Which entities can be confused at all. Namesakes in two houses, two tables or two scopes seldom are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence, Set

from spacy_disambig.world.world import World

Thing = tuple[str, ...]  # an entity's id, with those of all that are identical to it
ScopeIds = Collection[tuple[str, ...]]


class Scopes:
    """`scopes` are those of a log that gives one to every turn. Without them, everything is in one scope."""

    def __init__(self, world: World, scopes: ScopeIds = ()) -> None:
        self.world = world
        self._scopes: dict[str, set[int]] = defaultdict(set)
        for number, rows in enumerate([world.scope(scope) for scope in scopes] or [frozenset(world.rows.values())]):
            for row in rows:
                self._scopes[world.entities[row].id].add(number)
        # The outermost places and owners that have others within them: each house of a street, each database.
        self._roots = {holders[-1] for holders in map(world.holders, world.rows.values()) if len(holders) > 1}

    def _scopes_of(self, ids: Iterable[str]) -> Set[int]:
        return set().union(*(self._scopes[entity_id] for entity_id in ids))

    def met(self, ids: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
        """Those of the others that are ever in a scope with one of these."""
        scopes = self._scopes_of(ids)
        return tuple(other for other in others if not scopes.isdisjoint(self._scopes[other]))

    def meets(self, thing: Thing, things: Iterable[Thing]) -> bool:
        """Whether it is ever in a scope with another of these."""
        scopes = self._scopes_of(thing)
        return any(not scopes.isdisjoint(self._scopes[key]) for other in things if other != thing for key in other)

    def in_one_scope(self, things: Sequence[Thing]) -> list[Thing]:
        """Those that are ever in a scope with another of them."""
        sizes = Counter(scope for thing in things for scope in self._scopes_of(thing))
        return [thing for thing in things if any(sizes[scope] > 1 for scope in self._scopes_of(thing))]

    def neighbours(self, things: Sequence[Thing]) -> list[Thing]:
        """Those that share both their outermost holder and a scope with another of them, and are not namespaced."""
        by_root: dict[Hashable, list[Thing]] = defaultdict(list)
        for thing in things:
            outermost = (self.world.holders(self.world.rows[thing[0]]) or thing[:1])[-1]
            by_root[outermost if outermost in self._roots else None].append(thing)
        groups = (group for group in by_root.values() if not self.are_namespaced(group))
        return [thing for group in groups for thing in self.in_one_scope(group)]

    def are_namespaced(self, things: Sequence[Thing]) -> bool:
        """Each is a part of something different, like the `id` of every table. Such names are shared by design."""
        world = self.world
        owners = {world.entities[world.rows[thing[0]]].part_of for thing in things}
        return len(owners) == len(things) and all(o and not world.profiles[world.rows[o]].person for o in owners)
