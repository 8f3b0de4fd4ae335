"""Find the idiom that a word is part of. "In order to" is about no order, and "that rings a bell" about no bell."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.types import Json

if TYPE_CHECKING:
    from spacy_disambig.lang.words import Word

_OWNING = (Role.MY, Role.YOUR, Role.THEIR)
_SLOTS = {"anyones": _OWNING, "anyone": (Role.PRONOUN, Role.THEIR)}
_DETERMINERS = (Role.DEFINITE, Role.INDEFINITE, *_OWNING)


class Idiom(NamedTuple):
    words: tuple[str, ...]
    is_fixed: bool  # it is never meant literally, as "take a seat" may be

    def __str__(self) -> str:
        return " ".join(self.words)


class Idioms:
    def __init__(self, data: Json) -> None:
        self._lists: Json = data.get("idioms", {})
        # The words that stand for others, each with the roles of those.
        self._roles = {word: roles for slot, roles in _SLOTS.items() for word in self._lists.get(slot, "").split()}

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[Idiom, int]]]:
        """For each word, the idioms that have it, with its place there. Fixed ones come first."""
        found = defaultdict(list)
        for name in ("fixed", "figurative"):
            for text in self._lists.get(name, "").split():
                idiom = Idiom(tuple(text.split("_")), name == "fixed")
                for position, word in enumerate(idiom.words):
                    found[word].append((idiom, position))
        return dict(found)

    def around(self, word: "Word", words: Sequence["Word"]) -> Idiom | None:
        """The idiom that this word is in, among the words of its clause. With a capital, it is a name."""
        idioms = self._by_word.get(word.lex.form)
        if idioms is None or word.marked_as_name or word.lex.role:
            return None
        at = bisect_left(words, word.start, key=attrgetter("start"))
        if at == len(words) or words[at].start != word.start:
            return None
        # "Take a *quick* look".
        has_adjective = at > 1 and Pos.ADJECTIVE in words[at - 1].lex.tags and words[at - 2].lex.role in _DETERMINERS
        for idiom, position in idioms:
            if self._fits(idiom.words[position + 1 :], words[at + 1 : at + len(idiom.words) - position]):
                for end in (at, at - 1) if has_adjective and position > 1 else (at,):
                    if self._fits(idiom.words[:position], words[max(end - position, 0) : end]):
                        return idiom
        return None

    def _fits(self, wanted: Sequence[str], words: Sequence["Word"]) -> bool:
        return len(wanted) == len(words) and all(map(self._is, wanted, words))

    def _is(self, wanted: str, word: "Word") -> bool:
        """A verb may be in any form."""
        lex = word.lex
        is_verb = wanted == lex.verb or (wanted == lex.root and Pos.VERB in lex.tags)
        return wanted == lex.form or is_verb or lex.role in self._roles.get(wanted, ())
