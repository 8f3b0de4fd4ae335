"""Evidence that a phrase is ordinary language and no reference at all.

In a world with a Moon Tree and a dagger called Murmur, "we sit under a tree" and "he murmurs" name neither. A fitted
network gives the odds that the words refer, from what usage.py observes. Where the other evidence promises more than
that, the difference is taken from every candidate alike, so their order stays.
"""

import math
from collections.abc import Iterable, Iterator

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.evidence.usage import observe_candidate, observe_phrase, steps
from spacy_disambig.linking.learned import Observations, bundled_network
from spacy_disambig.linking.match import Match, Term
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.scan.scanner import Scanned
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.linking.weights import preset

DOUBTS = {
    "ordinary_part": '"{}" may be an ordinary word, and is not its whole name',
    "ordinary_name": '"{}" may be used as an ordinary word',
    "indefinite": '"{}" may introduce something new',
}
REASONS = DOUBTS | {"used_as_name": '"{}" is used as a name', "not_this_one": "it may be one that the world lacks"}
# These count on top of the network's odds.
ON_TOP = frozenset(
    {"cue", "known", "remembered", "idiom", "acronym_as_word", "other_sort_of", "unknown_owner", "generic_noun"}
    | {"modifier_as_noun"}
)
_SURE = 2.3  # log-odds; a smaller doubt is dropped, so that a plain reference has a plain reason
_PLAIN = 1.0
_LONGEST_NUMBER = 5  # digits
_MOST_OBSERVED = 3  # of the candidates that are equally good


def may_be_ordinary(span: Span) -> bool:
    """The scan found it; or its head is an everyday word, and no source has vouched for it."""
    head, phrase = span.head, span.phrase
    if head is None or head not in span.words:
        return False
    is_serial = head.text.isdigit() and len(head.text) > _LONGEST_NUMBER
    is_everyday = (bool(head.lex.tags) and not is_serial) or (span.modifies_another and not head.capital)
    return phrase.is_scanned or (is_everyday and not phrase.chosen)


def leaders(table: Table) -> tuple[float, list[Row]]:
    """The best score, and the first few that have it. It is at the default weights, since the network knows those."""
    weights = preset()

    def score(row: Row) -> float:
        return round(sum(weights.weigh([term for term in row.terms if term.feature not in ON_TOP])), 6)

    if table.only:
        return score(table.only), [table.only]
    scores = table.column(lambda row: (score(row),))  # in a tuple, since a column leaves out zeros
    [best] = top = max(scores.values)
    equals = scores.rows_with(top)
    people = equals.where(lambda row: row.profile.person)
    return best, equals.first(_MOST_OBSERVED) + (people.first(1) if people.size < equals.size else [])


def observe(rows: Iterable[Row], span: Span, situation: Situation, promised: float | None) -> Iterator[Observations]:
    head = span.head
    assert head is not None
    usage = observe_phrase(span, head, situation)
    usage += () if promised is None else steps("promised", math.floor(promised), (-4, -2, -1, 0, 1, 2, 3, 4, 6, 9))
    return (usage + observe_candidate(row, head, span.words, situation) for row in rows)


def _log_odds(rows: Iterable[Row], span: Span, situation: Situation, promised: float | None = None) -> float:
    return max(map(bundled_network("reference").score, observe(rows, span, situation, promised)))


def _has_rare_word(span: Span, row: Row) -> bool:
    """Of its name, spelt as it is there, and beside another or with a figure in it."""
    if isinstance(origin := row.match.origin, Scanned):
        features = {term.feature for term in origin.terms}
        return "own_code" in features or features >= {"all_of_several", "all_explained"}
    rare = (word for word in span.words if not (word.lex.tags or word.lex.role))
    return (
        len(span.words) > 1 and not row.match.unexplained and any(word.key in row.profile.name_words for word in rare)
    )


def _is_asked_of(span: Span, match: Match, situation: Situation) -> bool:
    """In "find the guard's uncle", the noun that follows is no more of a longer name."""
    phrase = span.phrase
    is_owner = span.head is not None and span.head.possessive and match.whole and phrase.determiner == Role.DEFINITE
    return is_owner and not (phrase.clause.prose or situation.is_open_ended)


def _is_named_again(span: Span) -> bool:
    """ "A quiet inn called the Heron"."""
    return any(
        any(match.whole for match in inner.table.matches) and any(row in held for row, held in inner.holds.items())
        for inner in span.qualifiers
    )


@feature("", Kind.PHRASE | Kind.SCANNED, doubts=DOUBTS.keys(), levels=REASONS, reads_terms=True)
def ordinary(table: Table, span: Span, situation: Situation) -> Column[Term] | None:
    """The levels let an author weigh each sort of doubt. At the default weights, each is the network's own figure."""
    if span.head is None or not may_be_ordinary(span):
        return None
    promised, rows = leaders(table)
    match = rows[0].match
    if match.tier == "typo" and not (span.phrase.is_scanned or span.phrase.clause.prose or situation.is_open_ended):
        return None  # what was typed is no word at all
    if match.needs_asking and span.phrase.is_scanned and not span.phrase.clause.prose:
        return None  # it only sounds like a name, and will be asked about
    # What is plainly a name means the same in any sentence.
    is_plain = promised >= _PLAIN and (_is_named_again(span) or all(_has_rare_word(span, row) for row in rows))
    is_plain = is_plain or _is_asked_of(span, match, situation)
    odds = max(promised, _SURE + 1) if is_plain else _log_odds(rows, span, situation, promised)
    # Only the scan is ever too shy, and not of a name that has another name or number in the place of one said.
    is_lifted = odds > promised and isinstance(match.origin, Scanned) and not match.origin.differs
    if not (is_lifted or odds < min(promised, _SURE)):
        return None
    if is_lifted:
        level = "used_as_name"
    elif isinstance(match.origin, Scanned) and match.origin.is_near_miss:
        level = "not_this_one"  # the words do refer, so with no better candidate the mention is unknown
    elif span.phrase.determiner == Role.INDEFINITE:
        level = "indefinite"
    else:
        level = "ordinary_name" if match.name else "ordinary_part"
    term = Term(level, (odds - promised) / preset()[level], (span.head.text,))
    return table.column(lambda row: term)


def is_ordinary_miss(span: Span, situation: Situation) -> bool:
    """Whether a phrase that fits nothing was never about the world either: "the first thing", "both hands"."""
    misses = span.table.misses
    is_named = span.phrase.is_scanned or (span.head is not None and span.head.marked_as_name)
    if not misses or span.qualifiers or is_named or not may_be_ordinary(span):
        return False  # it has an owner, a place or a name that is in the world
    return _log_odds(misses.first(_MOST_OBSERVED), span, situation) < 0
