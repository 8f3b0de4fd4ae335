"""Evidence that a phrase is ordinary language and no reference at all.

In a world with a Moon Tree and a dagger called Murmur, "we sit under a tree" and "he murmurs" name neither. There is a
rule for each thing that an everyday word can be to an entity, and each gives one of the strengths below.
"""

from collections.abc import Callable

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.evidence.use import Use, find_use
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.mentions.phrase import POINTING

REFERS = 0.0
DOUBTFUL = 1.0  # a part of a name falls below "none of these", unless the context lifts it
UNCERTAIN = 1.3  # a whole name becomes a question
UNLIKELY = 2.3  # a whole name falls below "none of these"
ORDINARY = 4.0  # no context can lift it


@feature('"{}" is an ordinary word, and not its whole name', Kind.PHRASE, doubts=True)
def ordinary_part(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    return _doubts(table, span, lambda row: not row.match.name and _as_word(row, span, situation))


@feature('"{}" is used as an ordinary word', Kind.PHRASE, doubts=True)
def ordinary_name(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    return _doubts(table, span, lambda row: bool(row.match.name) and _as_word(row, span, situation))


@feature('"{}" is a word, where the acronym would have capitals', Kind.PHRASE, doubts=True)
def acronym_as_word(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    head = span.head
    if head is None or head.capital or head.text.upper() not in situation.world.vocabulary.acronyms:
        return None

    def is_acronym(row: Row) -> bool:
        name = row.match.name
        return name is not None and name.text == head.text.upper() and len(row.profile.label_words) > 2

    is_command = span.phrase.clause.imperative and not situation.uses_capitals
    return (
        None
        if is_command
        else _doubts(table, span, lambda row: is_acronym(row) and head.key not in row.profile.label_words)
    )


@feature('"{}" is introduced as something new', Kind.PHRASE, doubts=True)
def indefinite(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    if span.phrase.determiner != Role.INDEFINITE:
        return None
    return _doubts(table, span, lambda row: _as_new(row, span, situation))


def may_be_ordinary(span: Span) -> bool:
    """Its head is an everyday word, and no source has vouched for it."""
    head = span.head
    return head is not None and bool(head.lex.tags) and not span.phrase.chosen and head in span.words


def is_surely_ordinary(row: Row, span: Span, situation: Situation) -> bool:
    return _as_word(row, span, situation) >= ORDINARY


def is_ordinary_miss(span: Span, situation: Situation) -> bool:
    """Whether a phrase that fits nothing was never about the world either: "the first thing", "both hands"."""
    misses = span.table.misses
    return (
        bool(misses)
        and may_be_ordinary(span)
        and misses.all(lambda row: _as_word(row, span, situation) or _as_new(row, span, situation))
    )


def _doubts(table: Table, span: Span, doubt: Callable[[Row], float]) -> Column[tuple[float, str]] | None:
    head = span.head
    if head is None or not may_be_ordinary(span):
        return None
    return table.column(lambda row: (strength, head.text) if (strength := doubt(row)) else None)


def _as_new(row: Row, span: Span, situation: Situation) -> float:
    use = find_use(row, span, situation)
    return DOUBTFUL if use is not None and use.determiner == Role.INDEFINITE and use.in_prose else REFERS


def _as_word(row: Row, span: Span, situation: Situation) -> float:
    match = row.match
    if (match.name is not None and not row.profile.proper) or (use := find_use(row, span, situation)) is None:
        return REFERS
    if match.name is not None:
        return _as_proper_name(use)
    return REFERS if match.tier == "exact_id" and use.is_commanded and not use.introduces else _as_part(use)


def _as_part(use: Use) -> float:
    head, match, profile, span, *_ = use
    is_its_noun = head.key in profile.heads or head.key in profile.second_heads
    is_personal_name = profile.person and profile.proper and is_its_noun and Pos.PERSON not in head.lex.tags
    if is_personal_name and use.determiner and not head.marked_as_name:
        return ORDINARY  # "the price" is not Mark Price
    if profile.proper and use.introduces and not head.marked_as_name:
        if use.in_prose or span.many or match.head == HeadMatch.MODIFIER:  # "some salt" is not The Salt Road
            return ORDINARY
        return ORDINARY if is_its_noun and not use.is_commanded else REFERS
    if match.head <= HeadMatch.NOUN and not is_its_noun:
        return _as_kind(use)
    if is_its_noun and not profile.proper:  # "the gate" is the iron gate, even in prose
        return REFERS if use.determiner or not use.in_prose else ORDINARY
    return _as_short_name(use) if match.head <= HeadMatch.NOUN else _as_modifier(use)


def _as_kind(use: Use) -> float:
    """Its type or subtype: "the inn"."""
    if use.head.key in use.situation.world.language.generic_types:
        if use.span.phrase.quantifier and use.is_commanded:
            return REFERS  # "take all the items"
        return DOUBTFUL if use.points and not (use.head.lex.plural or use.situation.is_open_ended) else ORDINARY
    is_quality = (
        Pos.QUALITY in use.head.lex.tags and Pos.THING not in use.head.lex.tags
    )  # "the date" is no sensor of that subtype
    if not is_quality and (use.is_at_hand or not use.in_prose):
        return REFERS
    return DOUBTFUL if use.points else ORDINARY


def _as_short_name(use: Use) -> float:
    """The head of a proper name: "the kiln" for the Great Kiln, but not "my hand" for the Hand of Fate."""
    head, _, profile, span, situation, row = use
    world, is_as_written = situation.world, head.lex.form in profile.written
    if head.key in world.language.place_types and not row.is_place:
        return ORDINARY  # "the area" is not the Harbour Area Inn
    is_plain_thing = Pos.THING in head.lex.tags and not (profile.person or profile.has_second_head or span.of_another)
    is_object = use.is_commanded and (
        use.determiner in (*POINTING, Role.MY) or not (use.determiner or span.phrase.link)
    )
    if not use.in_prose and (
        use.is_at_hand or (is_plain_thing and (is_object or (is_as_written and use.determiner in POINTING)))
    ):
        return REFERS
    if not (use.points and is_as_written):
        return ORDINARY
    # "I was at the market" is about the West Market if the world has a map and that is on it.
    is_on_the_map = row.is_place or row.is_placed
    return REFERS if is_on_the_map and not situation.is_story else DOUBTFUL


def _as_modifier(use: Use) -> float:
    """Any other word of its name, or an adjective: "throw red at black" names two spheres; "go back" names no door."""
    head, match, profile, span, situation, _ = use
    if profile.proper and head.marked_as_name:
        return REFERS if situation.is_scoped else DOUBTFUL  # "a table at Saffron"
    if (
        not use.is_commanded
        or match.unrecorded
        or (use.is_about_another and not use.is_noun)
        or (profile.proper and not use.is_at_hand)
    ):
        return ORDINARY
    language, tags = situation.world.language, head.lex.tags
    is_direction = not language.positions.isdisjoint(language.contrasts.get(head.key, ()))
    is_adverb = is_direction or (Pos.ADVERB in tags and tags.removeprefix(Pos.ADJECTIVE)[0] in (Pos.ADVERB, Pos.VERB))
    if is_direction and span.phrase.link == "to" and language.grammar.head_first:
        return ORDINARY  # "ve al norte" needs its article
    return ORDINARY if is_adverb and not (use.determiner or span.phrase.link) else REFERS


def _as_proper_name(use: Use) -> float:
    """A whole name without its capital: "a murmur" and Murmur, "no hope" and Hope."""
    head, match, profile, span, situation, _ = use
    assert match.name is not None
    if profile.person and match.name.text[0].isupper() and not match.name.has_article:
        lacks_capital = use.in_prose and situation.uses_capitals
        return ORDINARY if use.determiner or match.unrecorded or head.lex.plural or lacks_capital else REFERS
    if use.is_at_hand:
        return REFERS
    if head.capital and use.is_subject and situation.is_scoped:
        return REFERS  # "Frozen is showing at six"
    if not (use.determiner or use.is_noun):
        return UNLIKELY if head.capital else ORDINARY  # "Perfect."
    is_unique = len(situation.world.named(head.key)) == 1
    if head.lex.plural and not match.name.plural and is_unique and not span.phrase.clause.imperative:
        return ORDINARY  # there is only one of it
    if head.key not in profile.label_words:
        return _as_nickname(use)
    is_noun_phrase = not use.is_about_another and (use.determiner in POINTING or head.lex.plural)
    return REFERS if is_noun_phrase or not use.in_prose else ORDINARY


def _as_nickname(use: Use) -> float:
    """An alias that is no part of its label: "the smith" for Gregor, "the blade" for a famous sword."""
    if use.is_about_another or (use.in_prose and use.determiner not in POINTING):
        return ORDINARY
    if not use.in_prose:
        return REFERS if use.determiner or use.is_commanded or use.span.many else UNCERTAIN
    # A long tale is full of blades. Unless its author said that the word is a name, the context must show it.
    is_unsorted = use.match.name is not None and use.match.name.tier is None and use.match.tier == "primary_alias"
    return UNCERTAIN if is_unsorted and use.situation.is_story else REFERS
