"""A world for each player, at the cost of that player's changes.

A fork is only its `Changes`. To answer for one, a few working copies of the base are kept. The one used longest
ago undoes the edits of its last fork, repeats those that the base has taken since, and takes this fork's. So whatever
reads a world reads an ordinary `World`, at full speed, and the base is never touched.
"""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager

from spacy_disambig.semantic.copies import CopiedMeanings
from spacy_disambig.world.changes import Changes
from spacy_disambig.world.journal import Edit
from spacy_disambig.world.world import World

_MOST_COPIES = 8
_MOST_COPIED = 200_000  # entities in all the copies, though there is always one


class _Copy:
    def __init__(self, base: World) -> None:
        self.world = base.copy()
        self.changes: Changes | None = None  # of the fork that it shows
        self.edits: list[Edit] = []  # what was done to the copy to show them
        self.is_exact = False  # `changes` lists just what `edits` did, with nothing overruled by the base
        self.missed: list[Edit] = []  # the edits that the base has had since
        self.learned = base.learned.by_key
        self.most_edits = 0
        self.users = 0

    def shows(self, changes: Changes, base: World) -> bool:
        is_current = not self.missed and self.learned is base.learned.by_key
        # Edits pile up while one fork keeps the copy, and starting afresh drops those that were overwritten.
        return self.changes is changes and is_current and len(self.edits) <= self.most_edits + 2 * len(changes)

    def show(self, changes: Changes, base: World) -> None:
        world = self.world
        world.undo(self.edits)
        world.removed = {}  # or the base's removals would count as the last fork's
        world.redo(self.missed)
        world.learned.share(base.learned)
        world.removed = ChainMap(changes.gone, base.removed)
        with world.transaction() as edits:
            changes.put_into(world)
        self.changes, self.edits, self.missed, self.learned = changes, edits, [], base.learned.by_key
        self.is_exact, self.most_edits = False, 2 * len(edits) + 100


class Copies:
    """The working copies of one base. Its lock guards them."""

    def __init__(self, base: World) -> None:
        self.base = base
        self._copies: list[_Copy] = []  # the last one used is last

    def note(self, edits: list[Edit]) -> None:
        """Tell the copies of edits that were made to the base."""
        for copy in self._copies:
            copy.missed += edits
        self._copies = [copy for copy in self._copies if self._is_worth_keeping(copy.missed)]

    @contextmanager
    def reading(self, changes: Changes) -> Iterator[World]:
        if not changes and not changes.gone:
            yield self.base
            return
        with self._using(changes) as copy:
            yield copy.world

    @contextmanager
    def editing(self, changes: Changes) -> Iterator[World]:
        with self._using(changes) as copy:
            with copy.world.transaction() as edits:
                yield copy.world
            copy.edits += edits
            if copy.is_exact:
                changes.note(edits, self.base)
            elif edits:  # the player has acted on the world as it was shown, so that is what is kept
                changes.clear()
                changes.note(copy.edits, self.base)
                copy.is_exact = True

    @contextmanager
    def _using(self, changes: Changes) -> Iterator[_Copy]:
        copy = self._take(changes)
        if not copy.shows(changes, self.base):
            copy.show(changes, self.base)  # if this is interrupted, the copy is dropped
        self._copies.append(copy)
        copy.users += 1
        try:
            yield copy
        finally:
            copy.users -= 1

    def _take(self, changes: Changes) -> _Copy:
        """Take a copy out of the list: the fork's own, or else a new one, or if there is no room, the oldest."""
        base, copies = self.base, self._copies
        copy = next((copy for copy in copies if copy.changes is changes), None)
        if copy is None and len(copies) >= min(_MOST_COPIES, max(1, _MOST_COPIED // (len(base.ids) + 1))):
            copy = copies[0]
        if copy is None:
            return _Copy(base)
        copies.remove(copy)
        meanings = copy.world.meanings
        if (meanings.original if isinstance(meanings, CopiedMeanings) else None) is not base.meanings:
            return _Copy(base)
        # One that a caller further up is reading must stay as it is.
        is_free = not copy.users and self._is_worth_keeping(copy.edits)
        return copy if is_free or copy.shows(changes, base) else _Copy(base)

    def _is_worth_keeping(self, edits: list[Edit]) -> bool:
        """With more to undo or repeat than this, a new copy is quicker."""
        return len(edits) <= 50 + len(self.base.ids) // 500
