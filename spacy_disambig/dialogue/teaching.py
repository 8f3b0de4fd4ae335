"""Learn a noun from the talk. After "Osric, the ferryman" or "Osric is a ferryman", "the ferryman" is Osric."""

from dataclasses import replace
from typing import NamedTuple

from spacy_disambig.dialogue.outsiders import PERSON, noun_in, sort_of_noun
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.types import Mention

_WIDEST_GAP = 12  # characters between the two phrases


class Taught(NamedTuple):
    """The `origin` of an entity that was said to be this."""

    noun: str


def described(span: Span, noun: Word, last: tuple[Span, Mention], situation: Situation) -> str | None:
    """The entity of the last mention, if this phrase says what it is."""
    (subject, mention), phrase, language = last, span.phrase, situation.language
    if span.start <= subject.start or span.start - subject.end > _WIDEST_GAP or len(mention.entities) != 1:
        return None
    if phrase.determiner not in (Role.DEFINITE, Role.INDEFINITE) or phrase.determiner_denies or noun.lex.plural:
        return None
    (before, after), row = situation.around(span.start, span.end, 2), situation.world.rows[mention.entities[0]]
    if len(before) < 2 or before[1].end > mention.end or before[1].start < mention.start or phrase.clause.asks_whether:
        return None
    is_someone = sort_of_noun(noun, language) == PERSON
    if before[0].lex.role == Role.BE:
        is_said = before[0].lex.form not in language.negating_helpers and not subject.phrase.link
        is_said = is_said and (is_someone or Pos.THING in noun.lex.tags or Pos.PLACE in noun.lex.tags)
    else:  # set off by commas, and no item of a list
        is_closed = not after or is_mark(after[0]) or after[0].lex.role in (Role.LINK, Role.RELATIVE)
        is_alike = is_someone or (Pos.PLACE in noun.lex.tags and situation.world.is_place(row))
        is_said = before[0].lex.role == Role.COMMA and is_closed and is_alike and not subject.phrase.pronoun
    return mention.entities[0] if is_said and is_someone == situation.world.profiles[row].person else None


def recall(span: Span, situation: Situation) -> Span | None:
    """The entity that the dialogue has given this noun, for a definite phrase that the world has nothing for."""
    phrase, taught = span.phrase, situation.history.taught
    if not taught or span.names_something or span.qualifiers or phrase.other or phrase.owner:
        return None
    noun = noun_in(span, situation.language)
    row = None if noun.lex.plural else situation.world.rows.get(taught.get(noun.key, ""))
    if row is None or (situation.scope is not None and row not in situation.scope):
        return None
    links = (word for word in situation.around(span.start, span.end, 1)[1] if word.lex.role == Role.LINK)
    if len(phrase.words) > 1 or any(situation.language.links.get(word.lex.form) == "of" for word in links):
        return None  # "the other ferryman" and "the ferryman of Ambury" may be anyone
    table = Table.of(situation.world, [row], Match("pronoun", origin=Taught(noun.key)))
    return span._replace(table=table, head=noun, words=phrase.words, phrase=replace(phrase, pronoun="any"))
