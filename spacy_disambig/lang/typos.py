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
        return sorted({meant for meant in edits(said, letters) if is_known(meant) and self.allows(said, meant)})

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
    cuts = [(form[:i], form[i:], form[i + 1 :]) for i in range(len(form) + 1)]
    return [
        *[left + rest for left, _, rest in cuts],
        *[left + rest[:1] + right[:1] + rest[1:] for left, right, rest in cuts],
        *[f"{left}{letter}{end}" for left, *ends in cuts for end in ends for letter in letters],
    ]


def _digits(text: str) -> list[str]:
    return [char for char in text if char.isdigit()]
