"""Find the candidates for a phrase whose noun says next to nothing, or that has none: "the red thing", "cap, scar"."""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.linking.comparison.attributes import stems
from spacy_disambig.linking.comparison.nouns import suits
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.retrieval.lookup import in_scope, look_up
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.phrase import POINTING


def read_vague_nouns(spans: list[Span], setting: Setting, is_story: bool) -> list[Span]:
    language = setting.language
    return [
        _read_vague_noun(span, setting, is_story)
        if (words := span.phrase.words) and noun_of(words, language).lex.key in language.vague_nouns
        else span
        for span in spans
    ]


def _read_vague_noun(span: Span, setting: Setting, is_story: bool) -> Span:
    """Such a noun does the work of "one", unless the world has a use for it. A story is too full of them."""
    phrase = span.phrase
    if phrase.proform or phrase.owner or phrase.possessor or phrase.quantifier or phrase.entity:
        return span
    noun = noun_of(phrase.words, setting.language)
    words = [word for word in phrase.words if word is not noun]
    if noun.lex.plural or noun.marked_as_name or setting.world.having(noun.key):
        return span
    if setting.scope is None and (is_story or phrase.clause.prose or phrase.determiner not in POINTING):
        return span
    vague = Span(phrase, phrase.start, phrase.end, phrase.words, noun, open=not words, vague_noun=noun)
    if not words:
        return vague
    table = look_up(words, None, setting).where(
        lambda row: len(row.match.matched) >= len(row.match.unrecorded) and suits(noun, row)
    )
    return vague.with_table(table) if table else span


def fill_gendered(span: Span, setting: Setting) -> Span:
    """With nobody mentioned yet, "the woman" is one of the women in scope."""
    noun = span.vague_noun
    if setting.scope is None or noun is None or noun.key not in setting.language.gendered or span.table:
        return span
    table = Table.of(setting.world, setting.scope).where(lambda row: suits(noun, row))
    return span._replace(table=table, phrase=replace(span.phrase, pronoun="")) if table else span


def everything_inside(holders: Table, labels: list[str], setting: Setting) -> Table:
    return in_scope(Table.inside(setting.world, holders, labels), setting)


def read_bare_details(spans: list[Span], setting: Setting) -> list[Span]:
    """A turn that only lists what is true of something in scope describes it: "cap, grey cloak", "facing left"."""
    if setting.scope is None or not spans or not _is_bare(spans[0]) or any(span.is_named_outright for span in spans):
        return spans
    phrase, language = spans[0].phrase, setting.language
    noun, first = noun_of(phrase.words, language), phrase.words[0]
    nouns = set().union(*(stems(word, language) for word in phrase.words))
    adjectives = {word.text for word in phrase.words if word is not noun and word.lex.tags[:1] == Pos.ADJECTIVE}

    def is_described(row: Row) -> bool:
        """Any value but a feature's may well be an answer about something else: "in Ambury"."""
        has_feature = any(name in row.profile.flags or name in row.profile.attributes for name in nouns)
        return adjectives.issuperset(row.match.unrecorded) and (has_feature or phrase.link == "facing")

    if phrase.determiner_denies:  # "no cap"
        table = Table.of(setting.world, setting.scope if len(phrase.words) == 1 else (), Match(matched=(first.text,)))
        table = table.where(lambda row: row.profile.flags.get(first.key) is False)
    else:
        table = look_up(phrase.words, None, setting).where(is_described)
    plain = replace(phrase, link="", determiner="", negated=False, one_of=True)  # "freckles" is no set
    return [Span(plain, spans[0].link_start, phrase.end, phrase.words, noun, table), *spans[1:]] if table else spans


def _is_bare(span: Span) -> bool:
    phrase, clause = span.phrase, span.phrase.clause
    if phrase.proform or not phrase.words or span.names_a_thing or (phrase.negated and not phrase.determiner_denies):
        return False
    is_fragment = not (clause.verb or clause.prose or clause.asks_which or clause.asks_whether)
    return is_fragment and phrase.link in ("", "with", "in", "facing")
