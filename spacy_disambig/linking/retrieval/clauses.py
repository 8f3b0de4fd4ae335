"""Hold a relative clause against descriptions: "the smith *who fits hooves*", "the fellow *who shoes horses*".

After a real noun, the clause only ranks that noun's entities. After a vague one, it is all there is to find them by.
"""

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.meaning import cosines_with, nearness
from spacy_disambig.linking.match import Fit, Span, Term
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.retrieval.nounless import suits
from spacy_disambig.linking.table.groups import headcount, spread
from spacy_disambig.world.world import World

_RELATED = 0.3  # the cosine below which a clause is about none of them
_MOST_SEARCHED = 2000  # entities in scope; descriptions have no index


def read_clause(span: Span, text: str, world: World, scope: Scope) -> None:
    details = span.phrase.details
    if is_denied(span, world):
        return
    said = text[details[0].start : details[-1].end]
    if _has_only_its_clause(span, world) and (found := _find_described(span, said, world, scope)):
        span.fits, span.open = found, False
    if world.meanings is not None and 1 < headcount(span.fits) <= _MOST_SEARCHED:
        span.fits = spread(span.fits)
        cosines = cosines_with(said, [fit.row for fit in span.fits], world)
        for fit, units in zip(span.fits, nearness(cosines), strict=True):
            if units and max(cosines) >= _RELATED:
                fit.terms += (Term("meaning", units, f'further in meaning from "{said}"'),)


def is_denied(span: Span, world: World) -> bool:
    """ "Who doesn't shoe horses"."""
    negating = world.language.replies["negating"]
    return any(word.lex.role == Role.NOT or word.lex.form in negating for word in _clause_words(span))


def _clause_words(span: Span) -> list[Word]:
    phrase = span.phrase
    return [word for word in phrase.clause.words if phrase.end <= word.start <= phrase.details[-1].start]


def _has_only_its_clause(span: Span, world: World) -> bool:
    phrase = span.phrase
    if phrase.proform is None:
        is_vague = len(phrase.words) == 1 and phrase.words[0].lex.form in world.language.vague_nouns
    else:
        is_vague = span.open and phrase.proform.lex.role == Role.PROFORM and phrase.proform.lex.number is not None
    is_a_name = any(fit.name for fit in span.fits)  # as a mere type, "person" says no more than "fellow"
    is_bare = not (is_a_name or span.misses or span.qualifiers or span.attributes or phrase.other)
    return is_vague and is_bare and phrase.determiner == Role.DEFINITE and not phrase.clause.prose


def _find_described(span: Span, said: str, world: World, scope: Scope) -> list[Fit]:
    """A description with every word may be linked. Half of them, or a near meaning, is only worth asking about."""
    in_play = world.rows.values() if scope is None else scope
    if len(in_play) > _MOST_SEARCHED:
        return []
    phrase = span.phrase
    roots = {word.lex.root for word in phrase.details}
    fits = [Fit(row) for row in sorted(in_play) if world.entities[row].description]
    fits = [fit for fit in fits if all(suits(noun, fit, world) for noun in phrase.words)]
    if any(word.lex.form in world.language.personal_relatives for word in _clause_words(span)[:1]):
        fits = [fit for fit in fits if world.profiles[fit.row].person]
    shares = [len(roots & world.description(fit.row)) / len(roots) for fit in fits]
    if len(roots) > 1 and 1 in shares:
        return [fit for fit, share in zip(fits, shares, strict=True) if share == 1]
    cosines = cosines_with(said, [fit.row for fit in fits], world)
    for fit in fits:
        fit.needs_asking = True
    return [fit for fit, share, cosine in zip(fits, shares, cosines, strict=True) if share >= 0.5 or cosine >= _RELATED]
