"""Hand a statement's names to the ranker, in the shape of any other reference."""

from bisect import bisect_right

from spacy_disambig.lang.words import Lexeme, Word, name_key
from spacy_disambig.linking.match import Fit, HeadMatch, Span
from spacy_disambig.mentions.phrase import Clause, Phrase
from spacy_disambig.sql.binding import Binding
from spacy_disambig.sql.statement import Naming
from spacy_disambig.types import Tier
from spacy_disambig.world.identifiers import Level, identifier_words
from spacy_disambig.world.profile import Name
from spacy_disambig.world.world import World


def make_reference(naming: Naming, binding: Binding, clauses: list[Clause], world: World) -> Span:
    """It has no head, since nothing is gained by asking whether an identifier is an ordinary word."""
    later = bisect_right(clauses, naming.start, key=lambda clause: clause.words[0].start)
    clause = clauses[max(later - 1, 0)] if clauses else Clause(0)
    words = _words(naming)
    phrase = Phrase(clause, naming.start, naming.end, words)
    fits = [_fit(naming, row, world) for row in dict.fromkeys(target.row for target in binding.targets)]
    misses = [Fit(row, conflict=binding.why) for row in binding.misses]
    misses += (
        Fit(row, "typo", conflict="is spelt otherwise") for row in binding.suggestions if row not in binding.misses
    )
    return Span(phrase, naming.start, naming.end, words, None, fits, misses, unknown=not fits)


def _words(naming: Naming) -> list[Word]:
    text = naming.parts[-1].text  # a name may be all punctuation
    return naming.words or [Word(text, naming.start, naming.end, Lexeme(text, text, text, ""))]


def _fit(naming: Naming, row: int, world: World) -> Fit:
    terms = tuple(naming.terms.get(row, ()))
    if (level := naming.matches.get(row, Level.SPELLING)) >= Level.PART:
        return Fit(row, "partial_name" if level == Level.PART else "typo", HeadMatch.NOUN, terms=terms)
    tier: Tier = "qualified_alias" if naming.is_qualified else "display_name"
    return Fit(
        row, tier, HeadMatch.NAME, Name(world.catalog.name(row), tier, "", False, False, 1), whole=True, terms=terms
    )


def name_key_of(naming: Naming) -> str:
    """Under what an answer about it is remembered."""
    return name_key(_words(naming))


def holder_key(naming: Naming, world: World) -> str:
    """The same for what qualifies it."""
    if naming.qualifier is not None:
        return name_key_of(naming.qualifier)
    return name_key(identifier_words(" ".join(part.text for part in naming.parts[:-1]), world.language))
