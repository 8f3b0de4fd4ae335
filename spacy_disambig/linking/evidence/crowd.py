"""Fixed bonuses drown among many rivals, so each kind of lead is also worth the log of the number that it is over."""

import math
from collections import Counter, defaultdict
from itertools import accumulate

from spacy_disambig.linking.registry import FEATURES, Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.types import TIERS

Leads = tuple[tuple[str, float], ...]  # the features that single a row out, with their strengths


def _leads(row: Row) -> Leads:
    strengths = {"tier": -float(TIERS.index(row.match.tier))}
    for name, strength, _ in row.terms:
        if FEATURES[name].singles_out:
            strengths[name] = strengths.get(name, 0.0) + strength
    return tuple(strengths.items())


@feature("stands out from {:,} others", Kind.ANY, Needs.RIVALS, reads_terms=True)
def crowd(table: Table, span: Span, situation: Situation) -> Column[tuple[float, int]] | None:
    size = table.size
    if size < 3 or len(alike := table.tally(_leads)) < 2:
        return None
    counts: dict[str, Counter[float]] = defaultdict(Counter)
    for leads, count in alike.items():
        for name, strength in leads:
            counts[name][strength] += count
    behind = {}
    for name, having in counts.items():
        having[0.0] += size - having.total()
        values = sorted(having)
        behind[name] = dict(zip(values, accumulate((having[value] for value in values), initial=0), strict=False))

    def lead(strengths: dict[str, float]) -> tuple[float, int] | None:
        most = max(fewer[strengths.get(name, 0.0)] for name, fewer in behind.items())
        return (math.log(most), most) if most > 1 else None

    values_for = {leads: lead(dict(leads)) for leads in alike}
    return table.column(lambda row: values_for[_leads(row)])
