"""What a statement's reader did not understand is never passed over in silence."""

from collections.abc import Sequence

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.words import lexeme
from spacy_disambig.linking.span import Span
from spacy_disambig.sql.dialects import dialect_of
from spacy_disambig.sql.layout import Block, Place
from spacy_disambig.sql.lookup import Lookup
from spacy_disambig.sql.qualifiers import kind_at
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Part
from spacy_disambig.types import Unlinked
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level, identifier_words
from spacy_disambig.world.world import World

_JOINERS = ("", " ", "/", "-", "&", " & ", ". ")  # between the words of one name


def hold_to_sql_rules(statement: Statement, world: World) -> None:
    """For SQL that the parser could not follow. Its names are still asked about, but none is taken loosely."""
    lookup, catalog = Lookup(world, dialect_of(world)), world.catalog
    statement.left = [(statement.tokens[0].start, statement.tokens[-1].end)]
    is_script = any(token.word == ";" for token in statement.tokens[:-1])
    statement.is_kept, statement.is_spelt_exactly = bool(lookup.dialect.name) or is_script, True
    for naming in statement.namings:
        rows = _spelt_exactly(naming)
        if tables := catalog.of_kind(rows, *RELATIONS) if naming.place.expects == "table" else []:
            rows = [row for row in tables if lookup.ends_in(naming.parts, row)]
            if lookup.dialect.search_path is not None and not naming.is_qualified:
                rows = (lookup.on_path(rows) or [])[:1]
        _keep_or_suggest(naming, rows)
    if lookup.dialect.name:  # any other word may be a keyword that the reader lacks
        namings = statement.namings
        statement.namings = [n for n in namings if n.matches or n.suggestions or n.place.expects == "table"]


def require_exact_spelling(statement: Statement) -> None:
    """A plural or a part of a name becomes a suggestion."""
    for naming in statement.namings:
        _keep_or_suggest(naming, _spelt_exactly(naming))


def _spelt_exactly(naming: Naming) -> list[int]:
    return [row for row, level in naming.matches.items() if level <= Level.SPELLING]


def _keep_or_suggest(naming: Naming, rows: list[int]) -> None:
    if naming.matches and not rows:
        naming.suggestions = naming.rows
    naming.matches = {row: naming.matches[row] for row in rows}


def report_unknown_names(statement: Statement, kept: Sequence[Span], world: World) -> None:
    """Under strict, a name that fits nothing is an unknown mention, and any other such noun is reported."""
    text, tokens, language = statement.text, statement.tokens, world.language
    taken = bytearray(len(text))
    for start, end in (
        *((one.start, one.end) for one in statement.namings),
        *((one.start, one.end) for one in kept if one.table or one.phrase.pronoun),
    ):
        taken[start:end] = b"\1" * (end - start)
    has_lexicon = any(lexeme(word, language).real for word in language.catalog_words["commands"])
    runs: list[list[int]] = []
    for i in statement.unmatched:
        token = tokens[i]
        if taken[token.start] or kind_at(tokens, i, language):
            continue
        is_new_word = not token.lex.real and has_lexicon
        if not token.word or (tokens.is_capital(i) and not text.isupper()) or is_new_word:
            if runs and text[tokens[runs[-1][-1]].end : token.start] in _JOINERS:
                runs[-1].append(i)
            else:
                runs.append([i])
        elif token.lex.tags[:1] == Pos.NOUN:
            statement.left.append((token.start, token.end))
    place = statement.namings[0].place if statement.namings else Place(Block())
    for run in runs:
        start, end = tokens[run[0]].start, tokens[run[-1]].end
        words = identifier_words(text[start:end], language, start)
        statement.namings.append(Naming(run[0], run[-1], start, end, (Part(text[start:end]),), words, place))
    statement.namings.sort(key=lambda naming: naming.start)


def write_unread(statement: Statement) -> tuple[Unlinked, ...]:
    text = statement.text
    return tuple(Unlinked(start, end, text[start:end], text[start:end], ()) for start, end in sorted({*statement.left}))
