"""Evidence from how the phrase's own words fit each candidate."""

from itertools import pairwise

from spacy_disambig.lang.flags import Pos
from spacy_disambig.linking.explanations import Quoted
from spacy_disambig.linking.match import HeadMatch, Match, Term
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.retrieval.clauses import is_denied
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.types import TIERS
from spacy_disambig.world.learned import LearnedAlias

Words = Column[tuple[float, Quoted]]

_MOST_DESCRIBED = 3  # words


def _how_found(strength: float, match: Match) -> str:
    tier = match.tier.replace("_", " ")
    if match.tier == "reply":
        return "was offered"
    if match.name is None or match.tier == "exact_id":
        return tier
    whose = " of its concept" if match.is_inherited else ""
    return f'typo for "{match.name.text}"' if match.tier == "typo" else f'{tier} "{match.name.text}"{whose}'


@feature(_how_found, Kind.ANY, levels=TIERS)
def tier(table: Table, span: Span, situation: Situation) -> Column[Term]:
    if span.phrase.chosen and span.phrase.chosen.learned:  # it has evidence of its own
        table = table.where(lambda row: not isinstance(row.match.origin, LearnedAlias))
    return table.column(lambda row: Term(row.match.tier, 1, (row.match,)))


@feature("fits {}", Kind.NAMED)
def modifiers(table: Table, span: Span, situation: Situation) -> Words:
    return table.column(lambda row: (len(words), Quoted(words)) if (words := row.match.matched) else None)


@feature("fits every word of that name", Kind.PHRASE)
def long_name(table: Table, span: Span, situation: Situation) -> Column[bool]:
    return table.column(lambda row: (name := row.match.name) is not None and name.length > 1 and not row.match.matched)


@feature("{} is not on record", Kind.NAMED)
def unrecorded(table: Table, span: Span, situation: Situation) -> Words:
    return table.column(lambda row: (len(words), Quoted(words)) if (words := row.match.unrecorded) else None)


@feature("its description has {}", Kind.THIRD_PERSON | Kind.REPLY, singles_out=True)
def described(table: Table, span: Span, situation: Situation) -> Words:
    """Words of the phrase, or of a clause about it ("who shoes horses"), that the description has."""
    details = [] if span.phrase.details and is_denied(span, situation.language) else span.phrase.details

    def measure(row: Row) -> tuple[float, Quoted] | None:
        match = row.match
        if not (details or match.described) or (match.tier == "reply" and match.origin):
            return None  # a reply may pick it outright
        words = [*match.described, *(word.text for word in details if word.lex.root in row.description)]
        unit = 1 / _MOST_DESCRIBED if match.tier == "reply" else 1
        return (min(len(words), _MOST_DESCRIBED) * unit, Quoted(words)) if words else None

    return table.column(measure)


@feature("the sentence and its description share {}", needs=Needs.RIVALS)
def description(table: Table, span: Span, situation: Situation) -> Words | None:
    """Other words of the sentence that one description has and a rival's lacks."""
    if not table.any(lambda row: row.is_described):
        return None
    own = {word.lex.root for word in (*span.words, *span.phrase.details)}
    others = situation.roots[span.phrase.clause.sentence] - own
    common = frozenset.intersection(*table.distinct(lambda row: frozenset(row.description & others)))
    telling = others - common
    return table.column(
        lambda row: (min(len(words), 2), Quoted(words)) if (words := sorted(row.description & telling)) else None
    )


@feature("{} names another sort of it", Kind.PHRASE, weight=-3.0)
def other_sort_of(table: Table, span: Span, situation: Situation) -> Words | None:
    """A noun stands where its name has another: "the *bread* knife" is no fruit knife, as "the *old* knife" may be."""
    before = next((first for first, second in pairwise(span.words) if second is span.head), None)
    if before is None or before.lex.tags[:1] != Pos.NOUN or Pos.THING not in before.lex.tags:
        return None
    if Pos.ADJECTIVE in before.lex.tags or Pos.PERSON in before.lex.tags:
        return None

    def is_displaced(row: Row) -> bool:
        match = row.match
        return (
            before.text in match.unrecorded
            and not (match.name or match.matched)
            and len(row.profile.label_words) > 1
            and not row.profile.proper
        )

    return table.column(lambda row: (1, Quoted([before.text])) if is_displaced(row) else None)


@feature('"{}" could be said of nearly anything', Kind.PHRASE, doubts=True, weight=-4.0)
def generic_noun(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    """ "The person" and "the item", where nothing else that is said fits."""
    head = span.head
    if head is None or head.key not in situation.language.generic_types or span.phrase.quantifier:
        return None

    def is_all_that_fits(row: Row) -> bool:
        return head.key in row.profile.kinds and not (row.match.name or row.match.matched or row.match.needs_asking)

    return table.column(lambda row: (1, head.text) if is_all_that_fits(row) else None)


@feature('"{}" only describes it, and is a bare noun here', Kind.PHRASE, doubts=True, weight=-5.0)
def modifier_as_noun(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    """ "We had *fog* in the harbour" is not about the Harbour Fog Horn."""
    head, phrase = span.head, span.phrase
    if head is None or head.capital or head.lex.tags[:1] != Pos.NOUN or phrase.determiner or not phrase.clause.prose:
        return None
    return table.column(lambda row: (1, head.text) if row.match.head == HeadMatch.MODIFIER else None)


@feature("nothing says that it is {}", Kind.PHRASE, doubts=True, weight=-4.0)
def unknown_owner(table: Table, span: Span, situation: Situation) -> Words | None:
    """A list of contacts has a "wife", but "Tom's wife" is another."""
    owner = span.phrase.owner
    if owner is None:
        return None
    said = situation.text[owner.start : owner.end]
    return table.column(
        lambda row: (1, Quoted([said])) if row.profile.person and said in row.match.unrecorded else None
    )


@feature('"{}" is a word, where the acronym would have capitals', Kind.PHRASE, doubts=True, weight=-8.0)
def acronym_as_word(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    head = span.head
    if (
        head is None
        or head.capital
        or not head.lex.tags
        or head.text.upper() not in situation.world.vocabulary.acronyms
    ):
        return None
    if span.phrase.clause.imperative and not situation.uses_capitals:
        return None

    def is_acronym(row: Row) -> bool:
        name, words = row.match.name, row.profile.label_words
        return name is not None and name.text == head.text.upper() and len(words) > 2 and head.key not in words

    return table.column(lambda row: (1, head.text) if is_acronym(row) else None)


@feature("the phrase has no noun", Kind.PHRASE, doubts=True, weight=-6.0)
def no_noun(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    """In prose, "the big one" needs an earlier noun to lean on."""
    phrase = span.phrase
    if phrase.proform is None or not (situation.is_open_ended or (phrase.clause.prose and not span.qualifiers)):
        return None
    return table.column(lambda row: row.match.head == HeadMatch.NONE)
