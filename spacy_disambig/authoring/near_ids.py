"""Find the id that a label may be a slip from, without comparing it with every id."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import chain, islice

_NEAR = 0.85
_MOST_COMPARED = 12  # ids, letter by letter
_MOST_COUNTED = 1000  # ids that share a trigram with the label, the rarest trigrams first
_NUMBER = re.compile(r"\d+")


class NearIds:
    """Ids are grouped by their numbers, since "room_12" is no slip for "room_1"."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._groups: dict[str, list[str]] = defaultdict(list)
        self._by_trigram: dict[str, dict[str, list[str]]] = {}  # of the large groups, once one is needed
        for entity_id in ids:
            self._groups[_numbers_in(entity_id)].append(entity_id)

    def to(self, label: str) -> list[str]:
        """The nearest first."""
        text, numbers = label.lower(), _numbers_in(label)
        ids = self._groups.get(numbers, [])
        compared = self._shortlist(text, numbers) if len(ids) > _MOST_COMPARED else ids
        return get_close_matches(text, compared, cutoff=_NEAR)

    def _shortlist(self, text: str, numbers: str) -> list[str]:
        if numbers not in self._by_trigram:
            self._by_trigram[numbers] = defaultdict(list)
            for entity_id in self._groups[numbers]:
                for trigram in _trigrams(entity_id):
                    self._by_trigram[numbers][trigram].append(entity_id)
        having = sorted((self._by_trigram[numbers].get(trigram, []) for trigram in _trigrams(text)), key=len)
        shared = Counter(islice(chain.from_iterable(having), _MOST_COUNTED))
        return [entity_id for entity_id, _ in shared.most_common(_MOST_COMPARED)]


def _numbers_in(text: str) -> str:
    return " ".join(_NUMBER.findall(text))


def _trigrams(text: str) -> list[str]:
    padded = f"  {text}  "
    return list(dict.fromkeys(padded[i : i + 3] for i in range(len(text) + 2)))
