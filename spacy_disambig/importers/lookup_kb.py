"""spaCy's `InMemoryLookupKB`."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import median

from spacy.kb import InMemoryLookupKB

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.importers.draft import Draft
from spacy_disambig.types import Json


def convert_kb(
    kb: InMemoryLookupKB, *, names: Mapping[str, str] | None = None, descriptions: Mapping[str, str] | None = None
) -> Json:
    """A world with the entities and aliases of an `InMemoryLookupKB`, for `build`.

    Such a KB holds no names or descriptions, so give them by id if you have them. An entity with no name is called by
    the alias that most surely means it. Its `prior` is its frequency over the median. Vectors are not kept.
    """
    if not isinstance(kb, InMemoryLookupKB):
        raise DisambigError(f"kb: expected an InMemoryLookupKB, found {describe_value(kb)}.")
    for argument, given in (("names", names), ("descriptions", descriptions)):
        if not isinstance(given, Mapping | None) or not all(isinstance(text, str) for text in (given or {}).values()):
            raise DisambigError(f'{argument}: expected a text for each id, as in {{"Q42": "Douglas Adams"}}.')
    aliases, frequencies = defaultdict(list), dict[str, float]()
    for alias in kb.get_alias_strings():
        for candidate in kb.get_alias_candidates(alias):
            aliases[candidate.entity_].append((-round(candidate.prior_prob, 6), -len(alias), alias))
            frequencies[candidate.entity_] = candidate.entity_freq
    counted = [frequency for frequency in frequencies.values() if frequency > 0] or [1.0]
    usual, least, draft = median(counted), min(counted), Draft()
    for key in sorted(kb.get_entity_strings()):
        prior = float(f"{max(frequencies.get(key, usual), least) / usual:.3g}")
        fields = {"description": (descriptions or {}).get(key), "prior": None if prior == 1 else prior}
        draft.add(key, [(names or {}).get(key, ""), *(alias for *_, alias in sorted(aliases[key]))], fields)
    return {"entities": draft.entities}
