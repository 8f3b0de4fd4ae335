"""Observe how a phrase is used, and what its head is to a candidate. Nothing here judges: a fitted network does."""

from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.likeness import pronoun_for
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.learned import Observations, true_of
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.scan.scanner import Scanned
from spacy_disambig.linking.situation import Situation, Wording
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.types import OBJECT
from spacy_disambig.world.profile import Profile

_COVERAGES = (0.15, 0.3, 0.45, 0.6, 0.8)
_UNDER = tuple(f"coverage_under_{step}" for step in _COVERAGES)
_SMALL_SCOPE = 60  # entities
_LATELY = 0.9  # salience
_NEIGHBOURS = 4  # phrases on each side
_RUN = 3  # words on each side
_START = attrgetter("start")
_LACKED = frozenset({"unrecorded", "extra_word", "other_word", "extra_name", "other_name"})
_FINITE = frozenset(Pos.THIRD_PERSON + Pos.PAST)


@lru_cache(maxsize=1000)
def steps(name: str, value: int, scale: tuple[int, ...]) -> Observations:
    """Each step of the scale that it reaches, so that more says at least as much."""
    return tuple([f"{name}_from_{step}" for step in scale if value >= step])


def sort_of(words: Sequence[Word]) -> str:
    """The role of the first, or else what sort of content word it is."""
    if not words:
        return Role.STOP
    word = words[0]
    if word.lex.role or (word.text.isalpha() and word.lex.number is None):
        return word.lex.role or ("name" if word.marked_as_name else word.lex.tags[:1] or "rare")
    return "figure"


def observe_talk(wording: Wording) -> Observations:
    """What the turn and the dialogue are like."""
    scope = wording.scope
    return (
        *_UNDER[bisect(_COVERAGES, wording.coverage) :],
        *steps("entities", len(wording.world.rows), (400,)),
        *steps("turn_words", wording.length, (3, 6, 10, 18, 31)),
        *true_of(
            scoped=scope is not None,
            small_scope=scope is not None and len(scope) < _SMALL_SCOPE,
            uses_capitals=wording.uses_capitals,
            head_first=wording.language.grammar.head_first,
        ),
    )


def observe_run(start: int, end: int, wording: Wording) -> Observations:
    """How many more content words touch them on each side, which may be the rest of another name."""
    before, after = map(_count_content, wording.around(start, end, _RUN))
    return steps("content_before", before, (2, 3)) + steps("content_after", after, (2, 3))


def _count_content(words: list[Word]) -> int:
    """Up to the first function word or mark."""
    return next((i for i, word in enumerate(words) if word.lex.role), len(words))


def observe_place(phrase: Phrase, start: int, end: int, wording: Wording) -> Observations:
    """Where some words of a phrase stand in their clause."""
    clause, (before, after) = phrase.clause, wording.around(start, end, 1)
    following = after[0].lex.tags if after and not after[0].lex.role else ""
    return (
        f"link_{phrase.link}",
        f"before_{sort_of(before)}",
        f"after_{sort_of(after)}",
        *true_of(
            prose=clause.prose,
            command=clause.imperative,
            question=clause.asks_which or clause.asks_whether,
            no_verb=not clause.verb,
            wanted=clause.verb in wording.language.picking_verbs,
            stated=phrase.stated,
            negated=phrase.negated or phrase.determiner_denies,
            finite_verb_follows=not _FINITE.isdisjoint(following),
            noun_may_follow=Pos.NOUN in following,
            thing_may_follow=Pos.THING in following,
        ),
    )


def observe_neighbours(span: Span, situation: Situation) -> Observations:
    """Whether the phrases around it are about the world too."""
    spans = situation.spans
    at = bisect(spans, span.start, key=_START)
    others = [
        other
        for other in spans[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
        if other.words and other.start != span.start
    ]
    known = [other.table for other in others if other.table]
    named = sum(any(match.name or match.matched for match in table.matches) for table in known)
    return (
        *steps("others_named", named, (1, 2)),
        *steps("others_known", len(known), (1, 2)),
        *steps("others_strange", len(others) - len(known), (1, 2, 4)),
    )


def observe_phrase(span: Span, head: Word, situation: Situation) -> Observations:
    phrase, language, lex = span.phrase, situation.language, head.lex
    opening = situation.around(span.start, span.start, 1)[1][0]
    following = situation.around(span.start, head.end, _NEIGHBOURS)[1]
    modifier = next((first for first, second in pairwise(span.words) if second is head), None)
    is_described = modifier is not None and Pos.ADJECTIVE in modifier.lex.tags[:2] and modifier.text.isalpha()
    return (
        *observe_talk(situation),
        *observe_place(phrase, span.start, head.end, situation),
        *observe_run(span.start, head.end, situation),
        *observe_neighbours(span, situation),
        f"determiner_{phrase.determiner}",
        f"opens_with_{opening.lex.form if opening.lex.role else ''}",
        f"mainly_{lex.tags[:1]}",
        f"modifier_{Pos.ADJECTIVE if is_described else sort_of([modifier] if modifier else [])}",
        *[f"tag_{tag}" for tag in lex.tags],
        *steps("words", len(span.words), (2, 3)),
        *steps("candidates", span.table.nearest.size, (2, 4, 12)),
        *true_of(
            quantified=phrase.quantifier,
            counted=phrase.count is not None or (span.many and is_label(span.words[0])),
            labelled=any(map(is_label, span.words[1:])),
            other=phrase.other,
            plural=lex.plural,
            capital=head.capital,
            capital_inside=head.marked_as_name,
            capital_modifier=modifier and modifier.marked_as_name,
            argument=span.role,
            object=span.role == OBJECT,
            of_an_action=span.verb.partition(" ")[0] in language.commands.verbs,
            rare_modifier=modifier and not modifier.lex.tags,
            coined=not lex.real,
            first_name=pronoun_for(lex.form),
            generic=lex.key in language.generic_types,
            place_word=lex.key in language.place_types,
            contrasting=lex.key in language.contrasts,
            direction=language.is_position(lex.key),
            modifies_another=span.modifies_another,
            of_another=span.of_another,
            qualifies=span.absorbed,
            qualified=span.qualifiers or span.attributes or span.exceptions,
            has_clause=phrase.details,
            said_of_it=any(remark.phrase.stated for remark in span.remarks),
            owned=phrase.owner,
            several_speakers=len(situation.history.present) > 2,
            you_follows=any(language.pronouns.get(word.lex.form) == "addressee" for word in following),
        ),
    )


def observe_coverage(terms: Sequence[Term], profile: Profile, words: list[Word]) -> Observations:
    """How much is left over on each side: of what was said, and of its label."""
    said = {word.key for word in words if not word.lex.role}
    lacked = [word for term in terms if term.feature in _LACKED for word in term.details[0]]
    unsaid = len(profile.label_words - said)
    return (
        *steps("lacked", len(lacked), (1, 2, 3)),
        *steps("own_words", len(said) - len(lacked), (2, 3)),
        *steps("unsaid", unsaid, (1, 2, 4)),
        *true_of(
            both_differ=lacked and unsaid,
            noun_unsaid=said.isdisjoint(profile.heads) and said.isdisjoint(profile.kinds),
            last_lacked=words[-1].text in lacked,
        ),
    )


def observe_candidate(row: Row, head: Word, words: list[Word], situation: Situation) -> Observations:
    match, profile, name, key = row.match, row.profile, row.match.name, head.key
    language = situation.language
    kinds = [lexeme(kind, language).tags for kind in profile.kinds - language.generic_types]
    observed = true_of(
        whole=match.whole,
        fits_1=match.matched,
        fits_2=len(match.matched) > 1,
        unrecorded_1=match.unrecorded,
        unrecorded_2=len(match.unrecorded) > 1,
        described=match.described,
        guessed=match.guess,
        contradicted=match.conflict,
        proper=profile.proper,
        person=profile.person,
        place=row.has_place_type,
        holds_things=row.holds_things,
        placed=row.is_placed,
        part=row.is_part,
        numbered=profile.is_numbered,
        of_in_name=profile.has_second_head,
        its_noun=key in profile.heads,
        its_kind=key in profile.kinds,
        in_label=key in profile.label_words,
        as_written=head.lex.form in profile.written,
        mentioned=(salience := situation.salience(row)),
        just_mentioned=salience > _LATELY,
        priced=row.is_priced,
        kind_in_label=not profile.kinds.isdisjoint(profile.label_words),
        kind_of_thing=any(Pos.THING in tags and Pos.PERSON not in tags for tags in kinds),
        rare_word_in_label=not all(lexeme(word, language).tags for word in profile.label_words),
        is_here=situation.location and row.has_id_among([situation.location]),
    )
    if name is not None:
        observed += true_of(
            named=True,
            long_name=name.length > 1,
            name_has_article=name.has_article,
            name_has_capital=name.text[0].isupper(),
            acronym=name.text.isupper(),
            other_number=name.plural != head.lex.plural,
        )
    terms = match.origin.terms if isinstance(match.origin, Scanned) and not row.terms else row.terms
    observed += tuple([f"term_{term.feature}" for term in terms if term.feature not in (match.tier, "idiom")])
    observed += observe_coverage(terms, profile, words)
    observed += (f"conflict_{match.conflict.name}",) if match.conflict else ()
    sizes = steps("title", profile.title_length, (2, 3, 4, 5))
    return f"tier_{match.tier}", f"head_{match.head.name.lower()}", *sizes, *observed
