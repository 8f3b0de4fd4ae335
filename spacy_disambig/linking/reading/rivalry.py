"""Observe a name that the scan found, beside the chunker's reading of its words. A fitted network picks one."""

from bisect import bisect
from collections.abc import Sequence

from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.closeness import best_head, closest
from spacy_disambig.linking.evidence.usage import observe_place, observe_run, observe_talk, sort_of, steps
from spacy_disambig.linking.learned import Observations, true_of
from spacy_disambig.linking.scan.scanner import Name
from spacy_disambig.linking.situation import Wording
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.phrase import Phrase

_SCORES = (-6, -4, -2, -1, 0, 1, 2, 4)


def observe_name(name: Name, phrases: Sequence[Phrase], wording: Wording) -> Observations:
    """`phrases` are those that the chunker made of its words."""
    pieces, own, best = name.pieces, name.own, name.candidates[0]
    profile, last = best.alignment.spelt.profile, own[-1].word
    around = wording.around(name.start, name.end, 1)
    observed = (
        *observe_talk(wording),
        *(observe_place(phrases[0], name.start, name.end, wording) if phrases else ("no_phrase",)),
        *observe_run(name.start, name.end, wording),
        f"determiner_{phrases[0].determiner if phrases else ''}",
        f"mainly_{last.lex.tags[:1]}",
        *[f"tag_{tag}" for tag in last.lex.tags],
        *[f"term_{feature}" for feature in best.features],
        *[f"score_from_{step}" for step in _SCORES[: bisect(_SCORES, name.score)]],
        *steps("own", len(own), (2, 3, 5)),
        *steps("extra", len([piece for piece in pieces if piece.sort != Sort.GLUE]) - len(own), (1, 2, 4)),
        *steps("letters", sum(len(piece.closed) for piece in own), (3, 5, 8)),
        *steps("leaders", len(name.leaders), (2, 4, 12)),
        *steps("title", profile.title_length, (1, 2, 3, 5)),
        f"before_{sort_of(around[0])}",
        f"after_{sort_of(around[1])}",
    )
    return observed + true_of(
        marked=name.is_marked,
        coined=name.has_coined_word,
        capital=last.capital,
        plural=last.lex.plural,
        only_numbers=all(piece.sort == Sort.NUMBER for piece in own),
        has_verb=name.has_verb,
        unbroken=name.is_unbroken,
        within_one_name=name.is_within_one_name,
        only_traits=name.is_only_traits,
        person=profile.person,
        its_noun=last.key in profile.heads,
        its_kind=last.key in profile.kinds,
        says_its_noun=any(piece.word.key in profile.heads for piece in own),
        worlds_noun_follows=around[1] and around[1][0].key in wording.world.vocabulary.heads,
        worlds_noun_leads=around[0] and around[0][0].key in wording.world.vocabulary.heads,
    )


def observe_rivals(name: Name, spans: Sequence[Span]) -> Observations:
    """What the chunker made of the same words."""
    leaders, tables = name.leaders, [closest(span.table) for span in spans if span.table]
    shared = [(_count_among(leaders, table), table.size) for table in tables]
    understood = {word.start for span in spans for word in _understood(span)}
    matches = [match for table in tables for match in table.matches]
    codes = {
        match.conflict.name
        for span in spans
        if span.is_missing
        for match in span.table.misses.matches
        if match.conflict
    }
    return (
        *steps("spans", len(spans), (1, 2)),
        *steps("tables", len(tables), (1, 2)),
        *sorted({f"chunked_{best_head(span.table).name.lower()}" for span in spans if span.table.nearest}),
        *[f"missing_{code}" for code in sorted(codes)],
        *true_of(
            chunked_whole=any(match.whole for match in matches),
            chunked_long_name=any(match.name and match.name.length > 1 for match in matches),
            chunked_unexplained=any(match.unexplained for match in matches),
            chunked_typo=any(match.tier == "typo" for match in matches),
            chunked_more=any(span.words[0].start < name.start or span.words[-1].end > name.end for span in spans),
            chunked_proform=any(span.phrase.proform for span in spans),
            chunked_owner=any(span.phrase.owner or span.words[-1].possessive for span in spans),
            chunked_set=any(span.is_plural or span.phrase.quantifier for span in spans),
            all_understood=all(_is_among(piece, understood) for piece in name.own),
            same=any(common == len(leaders) == size for common, size in shared),
            narrower=any(common == len(leaders) < size for common, size in shared),
            wider=any(common == size < len(leaders) for common, size in shared),
            apart=any(not common for common, _ in shared),
        ),
    )


def _is_among(piece: Piece, offsets: set[int]) -> bool:
    return all(word.start in offsets for word in piece.words)


def _count_among(indexes: frozenset[int], table: Table) -> int:
    return table.where(lambda row: row.is_among(indexes)).size


def _understood(span: Span) -> list[Word]:
    """The words that are true of its best candidate, or of its nearest miss."""
    match = min(span.table.nearest.matches, key=lambda match: match.unexplained, default=None)
    if match is None:
        return []
    left = (*match.unrecorded, *match.described, *(match.conflict.words[:1] if match.conflict else ()))
    return [word for word in span.words if word.text not in left]
