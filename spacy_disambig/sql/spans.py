"""Give each of a statement's names a span and a table, like any other phrase."""

from bisect import bisect_right

from spacy_disambig.lang.words import Lexeme, Word, name_key
from spacy_disambig.linking.match import Code, HeadMatch, Match
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.phrase import Clause, Phrase
from spacy_disambig.sql.binding import NOT_NAMED, Binding
from spacy_disambig.sql.statement import Naming
from spacy_disambig.types import Tier
from spacy_disambig.world.identifiers import Level, identifier_words
from spacy_disambig.world.profile import Name
from spacy_disambig.world.world import World

_MISSPELT = Match("typo", conflict=Code("spelt_otherwise", "is spelt otherwise"))


def make_span(naming: Naming, binding: Binding, clauses: list[Clause], setting: Setting) -> Span:
    """It has no head, since nothing is gained by asking whether an identifier is an ordinary word."""
    later = bisect_right(clauses, naming.start, key=lambda clause: clause.words[0].start)
    clause = clauses[max(later - 1, 0)] if clauses else Clause(0)
    words, world = _words(naming), setting.world
    matches = dict.fromkeys(binding.suggestions, _MISSPELT)
    matches |= dict.fromkeys(binding.misses, Match(conflict=binding.why or NOT_NAMED))
    matches |= {target.row: _match(naming, target.row, world) for target in binding.targets}
    phrase, table = Phrase(clause, naming.start, naming.end, words), Table.of_matches(world, matches)
    span = constrain(Span(phrase, naming.start, naming.end, words, None, table), setting, Stage.WORDS)
    return span.with_table(span.table.as_missing())


def _words(naming: Naming) -> list[Word]:
    text = naming.parts[-1].text  # a name may be all punctuation
    return naming.words or [Word(text, naming.start, naming.end, Lexeme(text, text, text, ""))]


def _match(naming: Naming, row: int, world: World) -> Match:
    if (level := naming.matches.get(row, Level.SPELLING)) >= Level.PART:
        return Match("partial_name" if level == Level.PART else "typo", HeadMatch.NOUN)
    tier: Tier = "qualified_alias" if naming.is_qualified else "display_name"
    return Match(tier, HeadMatch.NAME, Name(world.catalog.name(row), tier, "", False, False, 1), whole=True)


def name_key_of(naming: Naming) -> str:
    """The key under which an answer about this name is remembered."""
    return name_key(_words(naming))


def holder_key(naming: Naming, world: World) -> str:
    """The key under which an answer about its qualifier is remembered."""
    if naming.qualifier is not None:
        return name_key_of(naming.qualifier)
    return name_key(identifier_words(" ".join(part.text for part in naming.parts[:-1]), world.language))
