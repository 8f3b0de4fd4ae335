"""Constraints from the grammar of a phrase and its qualifiers."""

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.grammar import FEMININE
from spacy_disambig.lang.likeness import pronoun_for
from spacy_disambig.lang.shape import is_position
from spacy_disambig.lang.spelling import fold
from spacy_disambig.linking.comparison.gender import is_of_other_gender, may_be
from spacy_disambig.linking.comparison.meaning import FAR, FAR_GUESSES_ASKED, NEAR
from spacy_disambig.linking.comparison.nouns import suits
from spacy_disambig.linking.comparison.relations import is_recorded
from spacy_disambig.linking.match import NOT_TRUE, Code
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.retrieval.relatives import belongings
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Mask, Table
from spacy_disambig.world.reach import Link

_OTHER_GENDER = Code("other_gender", "is of the other gender")
_DISAGREES = _OTHER_GENDER._replace(is_near_miss=False)
_OTHER_OWNER = Code("other_owner", "belongs to someone else")
_TOO_GENERAL = Code("too_general", "none of its cases is like that")
_OTHER_SORT = Code("other_sort", "is not that sort of thing", is_near_miss=False)
_BARE_GUESS = Code("bare_guess", "nothing bears the guess out", is_near_miss=False)
_NOT_IN_LINE = Code("not_in_line", "has no place in that line", is_near_miss=False)
_FIXED = Code("fixed", "is no loose thing", is_near_miss=False)
_OTHERS_PROPERTY = Code("others_property", "is no part of what the turn names", is_near_miss=False)


@constraint(Stage.PHRASE)
def about_a_case(table: Table, span: Span, setting: Setting) -> Mask | None:
    """A colour or the like that none of a concept's cases has: "the yellow hoodie" is not just any hoodie."""
    if len(span.words) < 2 or not table.any(lambda row: row.is_concept):
        return None
    concepts = table.ruled_out().distinct(lambda row: row.parent_concept)
    said = {word.text for word in span.words if word.key in setting.language.contrasts}
    return table.mask(
        lambda row: row.is_concept and row.id in concepts and not said.isdisjoint(row.match.unrecorded), _TOO_GENERAL
    )


@constraint(Stage.PHRASE, Stage.QUALIFIED)
def other_gender(table: Table, span: Span, setting: Setting) -> Mask | None:
    """At the second stage, for what only its qualifiers have filled."""
    head, genders, phrase = span.head, setting.language.grammar.gender, span.phrase
    if genders is None or head is None or phrase.pronoun:
        return None
    if head.lex.role:
        shows_gender = head.lex.role == Role.PROFORM and (head.lex.number or head.lex.gender == FEMININE)
        is_held = head.lex.gender and shows_gender
        return table.mask(lambda row: not may_be(head.lex.gender, row), _DISAGREES) if is_held else None
    opening = (word.lex for word in phrase.clause.words_between(phrase.start, phrase.start + 1))
    article = next((lex for lex in opening if lex.gender and lex.role), None)
    is_a_woman = article is not None and article.gender == FEMININE and genders.is_common(head.key)  # "la guardia"
    return table.mask(lambda row: is_of_other_gender(head, row) or (is_a_woman and row.pronoun == "he"), _OTHER_GENDER)


@constraint(Stage.PHRASE)
def other_title(table: Table, span: Span, setting: Setting) -> Mask | None:
    """ "Mrs. Lane" is not Thomas Lane. With no `pronoun` on record, the first name must do. Nor is she for sale."""
    language, words = setting.language, span.phrase.words
    title = words[0] if len(words) == 2 and words[0].lex.form in language.titles else None
    if title is None or not (meant := language.gendered.get(title.lex.form)):
        return None

    def is_other(row: Row) -> bool:
        if title.key in row.profile.name_words:
            return False
        if not row.profile.person:
            return row.is_priced and words[1].capital
        return (row.pronoun or pronoun_for(fold(row.entity.label.partition(" ")[0]))) in {"he", "she"} - {meant}

    return table.mask(is_other, NOT_TRUE.about(title.text))


@constraint(Stage.PHRASE, Stage.CONTEXT)
def other_owner(table: Table, span: Span, setting: Setting) -> Mask | None:
    """ "Her hat" is one that she owns, holds or has a relation to, or else one that nobody owns."""
    if not span.owners:
        return None
    world = setting.world
    owners = world.rows_of(span.owners) if world.relations.exist else ()
    related = frozenset[int]().union(*(belongings(world, owner) for owner in owners))

    def is_theirs(row: Row) -> bool:
        is_held = row.leads_to(Link.HOLDERS, span.owners) or row.leads_to(Link.ASSOCIATES, span.owners)
        return is_held or (bool(related) and row.is_among(related))

    has_any = table.any(is_theirs)
    return table.mask(lambda row: not is_theirs(row) if has_any else is_recorded(row, "of"), _OTHER_OWNER)


@constraint(Stage.PHRASE)
def not_in_line(table: Table, span: Span, setting: Setting) -> Mask | None:
    ordinal = span.ordinal
    return ordinal and table.mask(lambda row: row.index not in ordinal.distances, _NOT_IN_LINE)


@constraint(Stage.QUALIFIED)
def not_the_nth(table: Table, span: Span, setting: Setting) -> Mask | None:
    """In "the second from the left with a cap", the count may be of them all, or of those with caps."""
    if span.ordinal is None:
        return None
    word, distances = span.ordinal
    n, left = int(word.lex.number or 0), table.distinct(lambda row: distances[row.index])
    is_one_line = all(is_position(remark.phrase.words, setting.language) for remark in span.remarks)
    lines = [left] if is_one_line else [left, set(distances.values())]
    meant = [distance for line in lines for distance in sorted(line)[n - 1 : n]]
    return table.mask(lambda row: distances[row.index] not in meant, NOT_TRUE.about(word.text))


@constraint(Stage.QUALIFIED)
def other_sort(table: Table, span: Span, setting: Setting) -> Mask | None:
    """ "The guy in the market" is no stall."""
    noun = span.vague_noun
    return None if noun is None else table.mask(lambda row: not suits(noun, row), _OTHER_SORT)


@constraint(Stage.QUALIFIED)
def bare_guess(table: Table, span: Span, setting: Setting) -> Mask | None:
    """A noun that is far in meaning needs the rest of the description to bear it out."""
    if not [match for match in table.matches if 0 < match.guess < NEAR]:
        return None
    is_blind = all(match.guess == FAR for match in table.matches)
    # All sorts of things are in the mill. Without vectors, all sorts may be on the drum too.
    idle = sum(
        is_blind or not inner.table or inner.table.any(lambda row: row.has_place_type) for inner in span.qualifiers
    )

    def is_bare(row: Row) -> bool:
        return row.match.guess < NEAR and len(row.match.matched) <= idle

    is_too_vague = is_blind and table.tally(is_bare)[False] > FAR_GUESSES_ASKED
    return table.mask(lambda row: is_too_vague or is_bare(row), _BARE_GUESS)


@constraint(Stage.QUALIFIED)
def fixed(table: Table, span: Span, setting: Setting) -> Mask | None:
    """ "Everything" is neither people nor places; nor parts, unless it says of what."""
    if not span.is_everything:
        return None

    def is_fixed(row: Row) -> bool:
        is_root = row.holds_things and not (row.is_part or row.is_placed)
        return row.profile.person or row.has_place_type or is_root or (row.is_part and not span.qualifiers)

    return table.mask(is_fixed, _FIXED)


@constraint(Stage.QUALIFIED)
def others_property(table: Table, span: Span, setting: Setting) -> Mask | None:
    """In "heat up on the kiln", the heat is the kiln's, whatever else has "heat" in its name."""
    named = span.property_of
    return None if named is None else table.mask(lambda row: not row.leads_to(Link.OWNER, named), _OTHERS_PROPERTY)
