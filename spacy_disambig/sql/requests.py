"""Share a turn out between the statement reader and the ordinary rules.

Those keep pronouns, whatever is not in the catalog, and phrases that name only a kind: "all the tables in CRM".
"""

from bisect import bisect_right
from collections.abc import Set
from itertools import takewhile

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.reading.choice import Reading, best_readings
from spacy_disambig.linking.setting import Scope
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.sql.exact import read_exactly
from spacy_disambig.sql.formality import read_formal_or_prose
from spacy_disambig.sql.layout import is_terse_sql
from spacy_disambig.sql.leftovers import hold_to_sql_rules, report_unknown_names, require_exact_spelling
from spacy_disambig.sql.parsing.tree import Change
from spacy_disambig.sql.reader import read_statement
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.values import add_values
from spacy_disambig.world.catalog import RELATIONS, kind_of_word
from spacy_disambig.world.world import World


def read_request(
    chunked: Chunked, spans: list[Span], world: World, scope: Scope, is_strict: bool, changes: Set[tuple[str, Change]]
) -> tuple[Statement, list[Span]] | None:
    """The statement, and the spans that stay beside it. None where no catalog is in reach."""
    if not world.catalog.is_within(scope):
        return None
    read = read_statement if is_strict else read_formal_or_prose
    statement = read_exactly(chunked.text, world, scope, changes) or read(chunked.text, world, scope)
    if statement.is_sql:
        if statement.script is None and not any(token.lex.role == Role.DEFINITE for token in statement.unread):
            hold_to_sql_rules(statement, world)
        # "Select the key from the box" only looks like SQL.
        outside = [found for found in spans if found.table.any(lambda row: not row.is_in_catalog)]
        return statement, [] if statement.namings else outside
    if is_strict and is_terse_sql(statement.tokens):
        require_exact_spelling(statement)
    add_values(statement, world, scope)
    unread, ends = {token.start for token in statement.unread}, [naming.end for naming in statement.namings]
    kept = [span for span in spans if _stays(span, _beneath(span, statement.namings, ends), unread, world)]
    tables = [naming for naming in statement.namings if world.catalog.of_kind(naming.rows, *RELATIONS)]
    if tables and statement.is_soft:  # in "the nurses and the wards that they run", "they" are rows, and no table
        kept = [span for span in kept if span.phrase.pronoun != "they" or span.start < tables[0].start]
    if not tables:
        # In "show its region", the pronoun stays and names the table.
        staying = set(map(id, kept))
        kept += [found.possessor for found in spans if found.possessor and id(found) not in staying]
    # A span that stays beats all the names under it.
    readings: list[Reading[Naming | None]] = [
        Reading(span.start, span.end, span.end - span.start + 1, None) for span in kept
    ]
    readings += (Reading(naming.start, naming.end, 1, naming) for naming in statement.namings)
    statement.namings = list(filter(None, best_readings(readings)))
    if is_strict and (statement.namings or statement.verb in world.language.catalog_words["commands"]):
        report_unknown_names(statement, kept, world)
    return statement, kept


def _beneath(span: Span, namings: list[Naming], ends: list[int]) -> list[Naming]:
    later = (namings[i] for i in range(bisect_right(ends, span.start), len(namings)))
    return list(takewhile(lambda naming: naming.start < span.end, later))


def _stays(span: Span, beneath: list[Naming], unread: Set[int], world: World) -> bool:
    head = span.head
    if span.phrase.pronoun:
        return not beneath
    if head is None or not (found := span.table.nearest):
        return not beneath and not span.is_missing
    if span.phrase.entity:
        return True
    if found.any(lambda row: row.match.head <= HeadMatch.NOUN and not row.is_in_catalog):
        is_identifier = any(len(naming.parts) > 1 or naming.parts[0].is_quoted or naming.kind for naming in beneath)
        return not is_identifier and (bool(span.table) or not beneath)
    if head.start not in unread or any(naming.start <= head.start < naming.end for naming in beneath):
        return False
    return bool(kind_of_word(head.text, world.language) or head.lex.role) or not found.any(
        lambda row: row.is_in_catalog
    )
