"""Pick from what was just listed. After "we have a kettle and a teapot", "the second one" is read as a reply."""

from bisect import bisect_right
from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.dialogue.replies.positions import read_positions
from spacy_disambig.dialogue.replies.question import OFFERED, OpenQuestion
from spacy_disambig.dialogue.replies.reader import read_reply
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.offsets import covering
from spacy_disambig.mentions.phrase import POINTING, Clause, Phrase
from spacy_disambig.types import Mention, Option

_LASTS, _LASTS_IN_LOOSE_TALK = 10, 1  # sentences for which a list can be picked from
_ONE_LASTS = 2  # sentences for which a bare "one" can refer back
_BARE = frozenset({Role.BOTH, Role.OTHER, Role.PROFORM})
_AFTER_BARE = (Role.FILLER, Role.LINK, Role.BREAK, Role.BUT)
_GOES_ON = (Role.RELATIVE, Role.SUBJECT)
_LONGEST = 12  # things
_LIST_GAP = (Role.AND, Role.COMMA)


class FromList(NamedTuple):
    """The `origin` of a thing that is picked from a list."""

    words: str


def note_choices(named: list[tuple[Span, Mention]], situation: Situation) -> None:
    """Remember what this turn offers: the options of our question, a list, or several things of one type."""
    if not named or (len(named) == 1 and not (named[0][0].many or named[0][1].options)):
        return
    history, world = situation.history, situation.world
    asked = next((mention.options for _, mention in named if len(mention.options) > 1), ())
    resolved = [(span, mention) for span, mention in named if mention.status == "resolved"]
    lists: list[list[str]] = []
    by_type: dict[str | None, list[str]] = defaultdict(list)
    for i, (span, mention) in enumerate(resolved if len(resolved) > 1 or (resolved and resolved[0][0].many) else ()):
        before = situation.around(span.start, span.start, 1)[0]
        is_near = i > 0 and span.phrase.clause.sentence == resolved[i - 1][0].phrase.clause.sentence
        if not (is_near and before and before[0].lex.role in _LIST_GAP):
            lists.append([])
        lists[-1] += mention.entities
        if not (span.role or span.many) and (kind := world.entities[world.rows[mention.entities[0]]].type):
            by_type[kind] += mention.entities
    found = max((tuple(dict.fromkeys(one)) for one in (*lists, *by_type.values())), key=len, default=())
    if len(found) < 2 and all(len(option.entities) == 1 for option in asked):
        found = tuple(option.entities[0] for option in asked)
    if 1 < len(found) <= _LONGEST:
        history.choices, history.choices_time = found, history.time


def with_bare_picks(chunked: Chunked, situation: Situation) -> list[Span]:
    """The turn's spans, and one for each word that is a phrase only in context: "take *both*"."""
    spans, history = situation.spans, situation.history
    if _BARE.isdisjoint(map(attrgetter("lex.role"), chunked.words)):
        return spans
    is_just_named = bool(history.antecedents) and history.time - history.antecedents[-1].time <= _ONE_LASTS
    is_just_named = is_just_named and (situation.is_scoped or not situation.is_open_ended)
    if not (is_just_named or _choices(situation)) or situation.language.is_bare:
        return spans
    is_taken = covering(spans)
    found = (
        _bare_pick(word, clause, chunked, situation)
        for clause in chunked.clauses
        for word in clause.words
        if word.lex.role in _BARE and not is_taken(word.start)
    )
    return sorted([*spans, *added], key=attrgetter("start")) if (added := list(filter(None, found))) else spans


def _bare_pick(word: Word, clause: Clause, chunked: Chunked, situation: Situation) -> Span | None:
    role, (before, after) = word.lex.role, situation.around(word.start, word.end, 1)
    if after and not is_mark(after[0]) and after[0].lex.role not in _AFTER_BARE:
        return None
    has_article = bool(before) and before[0].lex.role == Role.DEFINITE
    if role == Role.PROFORM:  # the object of a verb
        if not before or before[0].lex.role not in ("", Role.AUXILIARY, Role.PRONOUN) or word.lex.number != 1:
            return None
        is_partitive = after and situation.language.links.get(after[0].lex.form) == "of"
        if is_partitive or before[0].lex.tags[:1] == Pos.ADJECTIVE:
            return None
    elif not _choices(situation) or (role == Role.OTHER and not has_article):
        return None
    is_floating = role == Role.BOTH and before and before[0].lex.role in (Role.PRONOUN, Role.SUBJECT, Role.BE)
    if is_floating and situation.language.pronouns.get(before[0].lex.form) != "speaker":
        return None  # "them both", but "give me both"
    return _as_span(word, before[0].start if has_article else word.start, clause, chunked)


def _as_span(word: Word, start: int, clause: Clause, chunked: Chunked) -> Span:
    role = word.lex.role
    phrase = Phrase(clause, start, word.end, proform=word, other=role == Role.OTHER)
    phrase.quantifier = role if role == Role.BOTH else ""
    phrase.determiner = Role.DEFINITE if start < word.start else ""
    at = bisect_right(chunked.frames, start, key=attrgetter("start"))
    frame = chunked.frames[at - 1] if at and start <= chunked.frames[at - 1].end + 1 else None
    is_open = role == Role.PROFORM
    return Span(phrase, start, word.end, [], word, open=is_open, frame=frame, role="object" if frame else "")


def pick(span: Span, situation: Situation) -> Span | None:
    """None where the phrase has a noun of its own, or picks nothing."""
    phrase = span.phrase
    may_pick = phrase.determiner in POINTING or phrase.quantifier or phrase.pronoun == "they"
    if not (may_pick and (choices := _choices(situation))):
        return None
    # What the caller gives as recent is one list, though the history holds its items one by one.
    is_all = phrase.pronoun == "they" and not phrase.words and choices == tuple(situation.context.get("recent", ()))
    if not (is_all or _lacks_noun(span, situation)):
        return None
    world, scope = situation.world, situation.scope
    pool = Table.of(world, [row for row in world.rows_of(choices) if scope is None or row in scope], OFFERED)
    words = phrase.clause.words_between(span.start, span.end)
    count = len(choices) if is_all else _size_of_whole(span)
    if count is not None:  # "both", "those two", "all three"
        table, is_plural = pool if count == len(choices) else EMPTY, True
    elif phrase.other and not phrase.words:
        chosen = _chosen_since(choices, situation)
        table, is_plural = pool.where(lambda row: not row.has_id_among(chosen)), span.many
    else:
        table, is_plural = _read_as_reply(span, words, choices, pool, situation)
    if not table:
        return None
    head = phrase.proform or words[-1]
    plain = Phrase(phrase.clause, span.start, span.end, proform=head, pronoun="any", link=phrase.link)
    table = table.afresh(Match("pronoun", origin=FromList(situation.text[span.start : span.end])))
    is_set = is_plural and table.size > 1
    return span._replace(phrase=plain, table=table, head=head, open=False, many=is_set, uncertain_set=False)


def _read_as_reply(
    span: Span, words: list[Word], choices: tuple[str, ...], pool: Table, situation: Situation
) -> tuple[Table, bool]:
    """What the words pick, and whether they mean all of that."""
    said = span.phrase.words
    if said and all(_is_position(word, situation) for word in said):
        positions = read_positions(words, len(choices), situation.language) or ()
        ids = [choices[i] for i in positions] if all(0 <= i < len(choices) for i in positions) else []
        return pool.where(lambda row: row.has_id_among(ids)), len(ids) > 1
    options = [Option(entity, (entity,)) for entity in choices]
    reply = read_reply(words, [], OpenQuestion(options, pool, "", "", situation, is_asked=False))
    if reply is None or not reply.by_record:
        return EMPTY, False
    is_unexplained = any(word.start not in reply.explained and Pos.COMPARATIVE not in word.lex.tags for word in said)
    return EMPTY if is_unexplained else reply.table, reply.many


def _choices(situation: Situation) -> tuple[str, ...]:
    history = situation.history
    if recent := situation.context.get("recent"):
        given = tuple(dict.fromkeys(one for one in recent if one in situation.world.rows))
        if len(given) > 1:
            return given
    if history.time - history.choices_time > _LASTS:
        return ()
    lasts = _LASTS_IN_LOOSE_TALK if situation.is_loose_talk and not situation.is_scoped else _LASTS
    return history.choices if history.time - history.choices_time <= lasts else ()


def _lacks_noun(span: Span, situation: Situation) -> bool:
    phrase, language = span.phrase, situation.language
    if phrase.pronoun or phrase.owner or phrase.possessor or span.qualifiers or span.exceptions or phrase.details:
        return False
    if phrase.determiner not in POINTING and not (phrase.quantifier and not phrase.determiner):
        return False
    has_one = phrase.proform is not None and phrase.proform.lex.role == Role.PROFORM
    is_ranking = (_is_position(word, situation) or Pos.COMPARATIVE in word.lex.tags for word in phrase.words)
    if not has_one and not all(is_ranking):
        return False
    says_which = phrase.words or phrase.other or phrase.comparison or phrase.number
    if span.table.any(lambda row: row.match.whole) or not says_which:
        return False
    after = [word for word in situation.around(span.start, span.end, 1)[1] if not is_mark(word)]
    if any(language.links.get(word.lex.form) == "of" or word.lex.role in _GOES_ON for word in after):
        return False  # "the first of May", "the last one who came", "the second he left"
    is_date = phrase.link in ("in", "near", "from") and any(word.lex.ordinal for word in phrase.words)
    is_predicate = phrase.stated and not (phrase.quantifier or phrase.clause.asks_whether or phrase.clause.asks_which)
    return has_one or not (is_date or is_predicate)  # "on the second", "he was the first"


def _is_position(word: Word, situation: Situation) -> bool:
    lex, language = word.lex, situation.language
    is_number = lex.number is not None and not word.text[0].isdigit()
    return is_number or lex.form in language.reply_positions or lex.form in language.replies["middle"]


def _size_of_whole(span: Span) -> int | None:
    phrase = span.phrase
    numbers = [word.lex.number for word in phrase.words if not word.lex.ordinal and word.lex.number]
    if phrase.other or phrase.comparison or len(numbers) != len(phrase.words):
        return None
    return numbers[0] if numbers else phrase.number


def _chosen_since(choices: tuple[str, ...], situation: Situation) -> tuple[str, ...]:
    """The one that the talk has turned to since they were listed."""
    later = reversed(situation.history.since(situation.history.choices_time + 1))
    return next((one.entities for one in later if set(choices) > set(one.entities)), ())
