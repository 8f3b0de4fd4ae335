"""Share a turn out between the statement reader and the ordinary rules.

Those keep pronouns, whatever is not in the catalog, and phrases that name only a kind: "all the tables in CRM".
"""

from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.reading.choice import Reading, best_readings
from spacy_disambig.linking.setting import Scope
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.sql.prose import read_prose
from spacy_disambig.sql.reader import read_statement
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.world.catalog import RELATIONS, kind_of_word
from spacy_disambig.world.identifiers import Level
from spacy_disambig.world.world import World


def read_request(
    chunked: Chunked, spans: list[Span], world: World, scope: Scope, is_strict: bool
) -> tuple[Statement, list[Span]] | None:
    """The statement, and the spans that stay beside it. None where no catalog is in reach."""
    if not world.catalog.is_within(scope):
        return None
    statement = read_statement(chunked.text, world, scope)
    if statement.is_sql:
        # "Select the key from the box" only looks like SQL.
        outside = [found for found in spans if found.table.any(lambda row: not row.is_in_catalog)]
        return statement, [] if statement.namings else outside
    if not (is_strict or any(_is_formal(naming, statement, world) for naming in statement.namings)):
        loose = read_prose(chunked.text, statement.tokens, world, scope)
        is_slip = bool(statement.namings) and not any(naming.matches for naming in statement.namings)
        statement = statement if is_slip and not loose.namings else loose
    kept = [span for span in spans if _stays(span, statement, world)]
    if not any(world.catalog.of_kind(naming.rows, *RELATIONS) for naming in statement.namings):
        # In "show its region", the pronoun stays and names the table.
        kept += [found.possessor for found in spans if found.possessor and all(found is not k for k in kept)]
    # A span that stays beats all the names under it.
    readings: list[Reading[Naming | None]] = [
        Reading(span.start, span.end, span.end - span.start + 1, None) for span in kept
    ]
    readings += (Reading(naming.start, naming.end, 1, naming) for naming in statement.namings)
    statement.namings = list(filter(None, best_readings(readings)))
    return statement, kept


def _is_formal(naming: Naming, statement: Statement, world: World) -> bool:
    """Whoever writes a path, a kind, a call or a schema's name knows the catalog, and is taken at their word."""
    rows = [*naming.rows, *(naming.qualifier.rows if naming.qualifier else ())]
    is_placed = bool(world.catalog.of_kind(rows, "database", "schema", "function")) and all(
        naming.matches.get(row, Level.SPELLING) <= Level.SPELLING for row in rows
    )
    is_alias = any(other.alias and other.alias.text == naming.parts[0].text for other in statement.namings)
    return is_placed or is_alias or len(naming.parts) > 1 or bool(naming.kind and naming.matches)


def _overlap(naming: Naming, span: Span) -> bool:
    return naming.start < span.end and span.start < naming.end


def _stays(span: Span, statement: Statement, world: World) -> bool:
    head = span.head
    beneath = [naming for naming in statement.namings if _overlap(naming, span)]
    if span.phrase.pronoun:
        return not beneath
    if head is None or not (found := span.table.nearest):
        return not beneath and not span.is_missing
    if span.phrase.entity:
        return True
    if found.any(lambda row: row.match.head <= HeadMatch.NOUN and not row.is_in_catalog):
        is_identifier = any(len(naming.parts) > 1 or naming.parts[0].is_quoted or naming.kind for naming in beneath)
        return not is_identifier and (bool(span.table) or not beneath)
    is_unread = any(token.start == head.start for token in statement.unread)
    if not is_unread or any(naming.start <= head.start < naming.end for naming in beneath):
        return False
    return bool(kind_of_word(head.text, world.language) or head.lex.role) or not found.any(
        lambda row: row.is_in_catalog
    )
