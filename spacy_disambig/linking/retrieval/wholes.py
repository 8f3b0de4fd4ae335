"""Find the candidates that no word names: those of "all" and "todos", of "here", and the cases of a concept."""

from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.gender import may_be
from spacy_disambig.linking.comparison.preferences import wants_held
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.lookup import in_scope, look_up
from spacy_disambig.linking.retrieval.nounless import everything_inside
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.world.keys import CHILD


def fill_here(span: Span, setting: Setting) -> Span:
    """ "Here you go" points at nothing."""
    places = setting.world.rows_of([setting.location or ""]) if span.phrase.clause.first is not span.head else []
    return span._replace(
        table=Table.of(setting.world, places, Match("exact_id", HeadMatch.NAME, whole=True)), open=False
    )


def fill_everything(span: Span, setting: Setting) -> Span:
    """ "All" is the inventory, if the verb is for that; or what is here, or in scope. Never the whole world."""
    if not span.open:
        return span
    if wants_held(span, setting):
        table = everything_inside(EMPTY, [setting.speaker or ""], setting)
    else:
        here = EMPTY if setting.location is None else everything_inside(EMPTY, [setting.location], setting)
        table = here or Table.of(setting.world, setting.scope or ())
    span = span._replace(table=table, open=False)
    return span.with_table(constrain(span, setting, Stage.QUALIFIED).table.as_missing())


def with_cases(span: Span, setting: Setting) -> Span:
    """A concept's name may stand for its specific cases. Those that the context supports will stay."""
    table = span.table
    if span.phrase.entity or not table.any(_is_named_concept):
        return span
    for concept in table.where(_is_named_concept).first():
        cases = in_scope(Table.having(setting.world, [CHILD + concept.id]), setting)
        table = table.plus(cases.afresh(concept.match._replace(is_inherited=True)))
    return span.with_table(table)


def _is_named_concept(row: Row) -> bool:
    return row.match.whole and row.is_concept


def rows_with_noun(noun: str, at: Word | Span, setting: Setting) -> Table:
    """For a noun that is left unsaid."""
    word = Word(noun, at.start, at.end, lexeme(noun, setting.language))
    return look_up([word], word, setting).where(lambda row: row.match.head <= HeadMatch.NOUN)


def fill_bare_plural(span: Span, following: Span | None, setting: Setting) -> Span:
    """ "Todos" leaves a noun unsaid: that of its exception, "todos menos el rojo", or else that of the last plural."""
    head = span.head
    if not (span.open and head is not None and head.lex.role == Role.ALL and head.lex.gender):
        return span
    if following is None or following.phrase.link != "except":
        return span._replace(open=False, phrase=replace(span.phrase, pronoun="they"))
    nouns, table = _nouns_of(following, head.lex.gender, setting), EMPTY
    for noun in sorted(nouns):
        table = table.plus(rows_with_noun(noun, head, setting).afresh(Match(head=HeadMatch.NOUN)))
    return constrain(span._replace(table=table, open=False, uncertain_set=len(nouns) > 1), setting, Stage.QUALIFIED)


def _nouns_of(exception: Span, gender: str, setting: Setting) -> set[str]:
    proform = exception.head if exception.phrase.proform else None
    if exception.head is not None and proform is None and exception.head.key in setting.world.vocabulary.heads:
        return {exception.head.key}
    table = exception.table.where(lambda row: proform is None or may_be(proform.lex.gender, row))
    return table.distinct(lambda row: next((n for n, its in row.profile.genders.items() if its == gender), "")) - {""}
