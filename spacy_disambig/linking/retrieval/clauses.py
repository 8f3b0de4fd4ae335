"""Find entities by a relative clause alone: "the fellow *who shoes horses*".

After a real noun, as in "the smith who fits hooves", the clause only ranks that noun's entities.
"""

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.meaning import MOST_COMPARED, RELATED, cosines_with
from spacy_disambig.linking.comparison.nouns import suits
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import EMPTY, Table


def read_clause(span: Span, text: str, setting: Setting) -> Span:
    if is_denied(span, setting.language) or not _has_only_its_clause(span, setting.language):
        return span
    found = _find_described(span, clause_text(span, text), setting)
    return span._replace(table=found, open=False) if found else span


def clause_text(span: Span, text: str) -> str:
    return text[span.phrase.details[0].start : span.phrase.details[-1].end]


def is_denied(span: Span, language: Language) -> bool:
    """ "Who doesn't shoe horses"."""
    negating = language.replies["negating"]
    return any(word.lex.role == Role.NOT or word.lex.form in negating for word in _clause_words(span))


def _clause_words(span: Span) -> list[Word]:
    phrase = span.phrase
    return phrase.clause.words_between(phrase.end, phrase.details[-1].start + 1)


def _has_only_its_clause(span: Span, language: Language) -> bool:
    phrase = span.phrase
    if phrase.proform is None:
        is_vague = len(phrase.words) == 1 and phrase.words[0].lex.form in language.vague_nouns
    else:
        is_vague = span.open and phrase.proform.lex.role == Role.PROFORM and phrase.proform.lex.number is not None
    is_a_name = any(match.name for match in span.table.matches)  # as a mere type, "person" says no more than "fellow"
    is_bare = not (is_a_name or span.table.misses or span.qualifiers or span.attributes or phrase.other)
    return is_vague and is_bare and phrase.determiner == Role.DEFINITE and not phrase.clause.prose


def _find_described(span: Span, said: str, setting: Setting) -> Table:
    """A description with every word may be linked. Half of them, or a near meaning, is only worth asking about."""
    world, phrase = setting.world, span.phrase
    in_play = world.rows.values() if setting.scope is None else setting.scope
    if len(in_play) > MOST_COMPARED:
        return EMPTY
    roots = {word.lex.root for word in phrase.details}
    is_someone = any(word.lex.form in world.language.personal_relatives for word in _clause_words(span)[:1])
    described = Table.of(world, [index for index in in_play if world.entities[index].description]).where(
        lambda row: all(suits(noun, row) for noun in phrase.words) and (row.profile.person or not is_someone)
    )
    shares = {index: len(roots & world.description(index)) / len(roots) for index in sorted(described.indexes())}
    if len(roots) > 1 and 1 in shares.values():
        return Table.of(world, [index for index, share in shares.items() if share == 1])
    cosines = zip(shares, cosines_with(said, list(shares), world), strict=True)
    near = [index for index, cosine in cosines if shares[index] >= 0.5 or cosine >= RELATED]
    return Table.of(world, near, Match(needs_asking=True))
