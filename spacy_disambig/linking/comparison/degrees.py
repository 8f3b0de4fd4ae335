"""Measure candidates along a scale, for "the biggest" and "the cheaper one"."""

from spacy_disambig.lang.language import Language, Scale
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table, Test


def extreme_test(table: Table, adjective: str, lowers: bool, language: Language) -> Test | None:
    """True of those that are the most so, or with `lowers` the least. None, if the world can't measure them."""
    for scale in language.scales:
        if adjective in scale.ranks and (test := _on_scale(table, scale, (scale.ranks[adjective] > 0) != lowers)):
            return test
    return None


def _on_scale(table: Table, scale: Scale, is_highest: bool) -> Test | None:
    """By a numeric attribute where there is one, else by adjectives; a thing with none is of the middle size."""
    for attribute in scale.attributes:
        if limits := table.range_of(attribute):
            return _measuring(attribute, limits[is_highest])

    def rank(row: Row) -> int | None:
        profile = row.profile
        ranks = (rank for key, rank in scale.ranks.items() if key in profile.name_words or profile.has_trait(key))
        return max(ranks, key=abs, default=None)

    ranks = table.distinct(rank)
    if not ranks - {None}:
        return None
    extreme = (max if is_highest else min)(found or 0 for found in ranks)
    return lambda row: (rank(row) or 0) == extreme


def _measuring(attribute: str, number: float) -> Test:
    return lambda row: row.profile.measure_is(attribute, number)
