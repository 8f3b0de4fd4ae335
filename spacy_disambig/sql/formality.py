"""Choose how to read a turn that is no whole SQL statement.

Whoever writes a path, a kind, a call or a schema's name knows the catalog, and is taken at their word: "the table
Orders in CRM". Any other turn is prose. Most questions show no sign of those, and are spared the formal reader.
"""

from collections.abc import Set

from spacy_disambig.lang.flags import Pos
from spacy_disambig.linking.setting import Scope
from spacy_disambig.sql.layout import is_sql
from spacy_disambig.sql.names import find_path
from spacy_disambig.sql.prose import DETERMINERS, find_readings, read_prose
from spacy_disambig.sql.qualifiers import kind_at
from spacy_disambig.sql.reader import read_statement
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Tokens, read_tokens, split_quoted
from spacy_disambig.world.identifiers import Level
from spacy_disambig.world.world import World

_FORMAL_KINDS = ("database", "schema", "function")


def read_formal_or_prose(text: str, world: World, scope: Scope) -> Statement:
    tokens = read_tokens(text, world.catalog)
    formal = read_statement(text, world, scope) if _has_formal_sign(tokens, world) else None
    if formal and _is_formal(formal, world):
        return formal
    readings = find_readings(text, tokens, world, scope)
    if formal is None and (not readings or any(_may_be_formal(one.item, tokens, world) for one in readings)):
        formal = read_statement(text, world, scope)
        if _is_formal(formal, world):
            return formal
    if formal and formal.namings and not readings and not any(naming.matches for naming in formal.namings):
        return formal  # it has only slips, to ask about
    return read_prose(text, tokens, readings, world)


def _has_formal_sign(tokens: Tokens, world: World) -> bool:
    """It may have SQL, a path, an alias, a kind, an id, a name in single quotes, or a function as its verb."""
    catalog, language = world.catalog, world.language
    aliasing = language.catalog_words["aliasing"]
    for i, token in enumerate(tokens):
        if len(token.parts) > 1 or token.word in aliasing or kind_at(tokens, i, language):
            return True
        if not token.text.isalpha() and token.text in world.rows:
            return True
        if not token.word and token.is_in_single_quotes and find_path(split_quoted(token.text[1:-1], catalog), catalog):
            return True
        is_verb = Pos.BASE_FORM in token.lex.tags and tokens.at(i + 1).lex.role in DETERMINERS
        if is_verb and catalog.of_kind(find_path(token.parts, catalog), *_FORMAL_KINDS):
            return True
    return is_sql(tokens)


def _may_be_formal(naming: Naming, tokens: Tokens, world: World) -> bool:
    """Of a name in prose, which stops short of a number: "sales 2023"."""
    rows = naming.matches if tokens.at(naming.last + 1).text.isdigit() else naming.rows
    return bool(world.catalog.of_kind(rows, *_FORMAL_KINDS))


def _is_formal(statement: Statement, world: World) -> bool:
    aliases = {naming.alias.text for naming in statement.namings if naming.alias}
    return statement.is_sql or any(_is_formal_name(naming, aliases, world) for naming in statement.namings)


def _is_formal_name(naming: Naming, aliases: Set[str], world: World) -> bool:
    rows = [*naming.rows, *(naming.qualifier.rows if naming.qualifier else ())]
    is_placed = bool(world.catalog.of_kind(rows, *_FORMAL_KINDS)) and all(
        naming.matches.get(row, Level.SPELLING) <= Level.SPELLING for row in rows
    )
    is_alias = naming.parts[0].text in aliases
    return is_placed or is_alias or len(naming.parts) > 1 or bool(naming.kind and naming.matches)
