"""Pick from what was just listed. After "we have a kettle and a teapot", "the second one" is read as a reply would be."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from spacy_disambig.dialogue.replies.question import OFFERED, OpenQuestion
from spacy_disambig.dialogue.replies.reader import read_reply
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.phrase import POINTING
from spacy_disambig.types import Mention, Option

_LASTS, _LASTS_IN_LOOSE_TALK = 10, 1  # sentences
_LONGEST = 12  # things
_LIST_GAP = (Role.AND, Role.COMMA)


class Picked(NamedTuple):
    """The `origin` of a thing that is picked from a list."""

    words: str


def note_choices(named: list[tuple[Span, Mention]], situation: Situation) -> None:
    """What this turn offers: the options of our question, a list, or several things of one type."""
    if not named:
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


def pick(span: Span, situation: Situation) -> Span | None:
    """None where the phrase has a noun of its own, or picks nothing."""
    choices = _choices(situation) if situation.history.choices or "recent" in situation.context else ()
    if not choices or not _lacks_noun(span, situation):
        return None
    world, phrase, scope = situation.world, span.phrase, situation.scope
    rows = [row for row in world.rows_of(choices) if scope is None or row in scope]
    words = [word for word in phrase.clause.words if span.start <= word.start < span.end]
    pool = Table.of(world, rows, OFFERED)
    is_plural = bool(phrase.quantifier) or span.is_plural
    if (count := _size_of_whole(span, words, situation)) is not None:  # "both", "those two", "all three"
        table, is_plural = pool, True
        if count != len(choices):
            return None
    elif phrase.other and not phrase.words:
        chosen = _chosen_since(choices, situation)
        table = pool.where(lambda row: not row.has_id_among(chosen))
    else:
        options = [Option(entity, (entity,)) for entity in choices]
        reply = read_reply(words, [], OpenQuestion(options, pool, "", "", situation, is_asked=False))
        if reply is None or not reply.by_record or any(w.start not in reply.explained for w in phrase.words):
            return None
        table, is_plural = reply.table, is_plural or reply.many
    if not table:
        return None
    head = phrase.proform or words[-1]
    plain = replace(
        phrase, pronoun="they" if is_plural else "any", other=False, comparison=None, count=None, words=[], proform=head
    )
    table = table.afresh(Match("pronoun", origin=Picked(situation.text[span.start : span.end])))
    is_set = is_plural and table.size > 1
    return span._replace(phrase=plain, table=table, head=head, open=False, many=is_set, uncertain_set=False)


def _choices(situation: Situation) -> tuple[str, ...]:
    history = situation.history
    given = tuple(dict.fromkeys(one for one in situation.context.get("recent", ()) if one in situation.world.rows))
    if len(given) > 1:
        return given
    lasts = _LASTS_IN_LOOSE_TALK if situation.is_loose_talk and not situation.is_scoped else _LASTS
    return history.choices if history.time - history.choices_time <= lasts else ()


def _lacks_noun(span: Span, situation: Situation) -> bool:
    phrase, language = span.phrase, situation.language
    if phrase.pronoun or phrase.owner or phrase.possessor or span.qualifiers or span.exceptions or phrase.details:
        return False
    if phrase.determiner not in POINTING and not (phrase.quantifier and not phrase.determiner):
        return False
    has_one = phrase.proform is not None and phrase.proform.lex.role == Role.PROFORM
    if not has_one and not all(
        _is_position(word, situation) or Pos.COMPARATIVE in word.lex.tags for word in phrase.words
    ):
        return False
    if span.table.any(lambda row: row.match.whole) or not (
        phrase.words or phrase.other or phrase.comparison or phrase.number
    ):
        return False
    after = [word for word in situation.around(span.start, span.end, 1)[1] if not is_mark(word)]
    if any(language.links.get(word.lex.form) == "of" or word.lex.role == Role.RELATIVE for word in after):
        return False  # "the first of May", "the last one who came"
    is_date = phrase.link in ("in", "near", "from") and any(word.lex.ordinal for word in phrase.words)
    return has_one or not (is_date or (phrase.stated and not phrase.quantifier))  # "on the second", "he was the first"


def _is_position(word: Word, situation: Situation) -> bool:
    lex, language = word.lex, situation.language
    is_number = lex.number is not None and not word.text[0].isdigit()
    return is_number or lex.form in language.reply_positions or lex.form in language.replies["middle"]


def _size_of_whole(span: Span, words: list[Word], situation: Situation) -> int | None:
    phrase = span.phrase
    numbers = [word.lex.number for word in phrase.words if not word.lex.ordinal and word.lex.number]
    if phrase.other or phrase.comparison or len(numbers) != len(phrase.words):
        return None
    return numbers[0] if numbers else phrase.number


def _chosen_since(choices: tuple[str, ...], situation: Situation) -> tuple[str, ...]:
    """The one that the talk has turned to since they were listed."""
    later = reversed(situation.history.since(situation.history.choices_time + 1))
    return next((one.entities for one in later if set(choices) > set(one.entities)), ())
