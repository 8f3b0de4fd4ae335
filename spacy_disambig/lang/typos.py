"""What counts as a slip of the fingers: "blaksmith" does; "robe" for "rope" and "sluice 22" for "sluice 2" do not."""

from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

_LONGEST = 64  # letters; the number of edits grows with the length
_ALIKE = 0.8  # the share of letters that two slips leave in a name of ordinary length


class TypoPolicy(NamedTuple):
    """Words are given in their plain form. Lengths are in letters: nearly everything is one slip from a short word."""

    shortest_said: int
    shortest_meant: int
    keeps_initial: bool = False
    any_word: bool = False  # even a real word, or one with digits, may be a slip

    def suspects(self, said: str, is_real: bool = False) -> bool:
        """Whether it may be a slip at all."""
        return self.shortest_said <= len(said) <= _LONGEST and (self.any_word or (not is_real and said.isalpha()))

    def allows(self, said: str, meant: str) -> bool:
        """Whether a suspect may be read as this word, which is spelt nearly the same. Another number is no slip."""
        if len(meant) < self.shortest_meant or (self.keeps_initial and meant[0] != said[0]):
            return False
        return _digits(said) == _digits(meant)

    def corrections(self, said: str, letters: str, is_known: Callable[[str], object]) -> list[str]:
        """The known words that are one slip from a suspect."""
        return sorted({meant for meant in filter(is_known, edits(said, letters)) if self.allows(said, meant)})

    def resembles(self, said: str, meant: str) -> bool:
        """Whether a few slips would explain a suspect."""
        pair = SequenceMatcher(None, said, meant)
        return pair.real_quick_ratio() >= _ALIKE and pair.ratio() >= _ALIKE and self.allows(said, meant)


USUAL = TypoPolicy(shortest_said=4, shortest_meant=3)
# Prose is full of names that the world doesn't have, so the bar is higher.
IN_PROSE = TypoPolicy(shortest_said=5, shortest_meant=5, keeps_initial=True)
# "Did you mean" links nothing, so the bar is lower.
FOR_SUGGESTIONS = TypoPolicy(shortest_said=3, shortest_meant=2, any_word=True)


def edits(form: str, letters: str) -> list[str]:
    """What one letter left out, swapped, added or changed makes of a word."""
    # There are hundreds, and splitting one string is several times quicker than building each.
    parts = []
    for i in range(len(form)):
        left, right, rest = form[:i], form[i:], form[i + 1 :]
        added, changed = f"{right}\0{left}".join(letters), f"{rest}\0{left}".join(letters)
        parts.append(f"{left}{rest}\0{left}{rest[:1]}{form[i]}{rest[1:]}\0{left}{added}{right}\0{left}{changed}{rest}")
    parts.append(form + f"\0{form}".join(letters))
    return "\0".join(parts).split("\0")


def _digits(text: str) -> list[str]:
    return [char for char in text if char.isdigit()]
