"""Read a whole SQL statement with the parser, and give the resolver a naming for each name that a catalog may have."""

from collections.abc import Set
from itertools import pairwise

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.match import OUT_OF_SCOPE
from spacy_disambig.linking.setting import Scope
from spacy_disambig.sql.dialects import dialect_of
from spacy_disambig.sql.layout import Block, Place
from spacy_disambig.sql.lookup import Found, Lookup
from spacy_disambig.sql.parsing.statements import parse
from spacy_disambig.sql.parsing.tree import Change, Reference, Script
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Tokens
from spacy_disambig.world.identifiers import Level, identifier_words
from spacy_disambig.world.world import World


def read_exactly(text: str, world: World, scope: Scope, changes: Set[tuple[str, Change]]) -> Statement | None:
    """None where it is no whole statement."""
    lookup = Lookup(world, dialect_of(world))
    script = parse(text, lookup.dialect, changes)
    if script is None or _is_plain_words(script, lookup):
        return None
    statement = Statement(text, Tokens(), is_sql=True, script=script, left=list(script.unread))
    made = {name for name, change in script.changes if change in ("made", "temporary")}
    place = Place(Block())
    for reference in sorted(script.references, key=lambda reference: reference.start):
        start, end = reference.start, reference.end
        words = identifier_words(text[start:end], world.language, start)
        naming = Naming(0, 0, start, end, lookup.parts(reference), words, place, reference=reference)
        naming.is_called = reference.arguments is not None or reference.types is not None
        if reference.job in ("column", "star"):
            statement.namings.append(naming)
        elif not (reference.queries and len(reference.names) == 1 and reference.queries.find(reference.keys[0])):
            found = lookup.find(reference)
            is_about_to_be_made = reference.kind and reference.keys[-1] in made  # DROP TABLE IF EXISTS, then CREATE
            if isinstance(found, Found) and (found.rows or not is_about_to_be_made):
                statement.namings.append(_with_rows(naming, found, scope))
            elif isinstance(found, Found) or found.is_reported:
                statement.left.append((start, end))
    for left, right in pairwise(statement.namings):
        if left.parts == right.parts and set(text[left.end : right.start].strip() or " ") <= set("<=>!"):
            left.is_compared_to_itself = right.is_compared_to_itself = True
    return statement


def _with_rows(naming: Naming, found: Found, scope: Scope) -> Naming:
    naming.matches = dict.fromkeys(found.rows, Level.SPELLING)
    naming.suggestions = list(found.suggestions)
    naming.misses, naming.why = list(found.suggestions) if found.why else [], found.why
    if scope is not None:
        naming.narrow([row for row in naming.matches if row in scope], OUT_OF_SCOPE)
        naming.suggestions = [row for row in naming.suggestions if row in scope]
    return naming


def _is_plain_words(script: Script, lookup: Lookup) -> bool:
    """ "Select Orders" and "select the key from the box" only look like SQL."""

    def is_article(reference: Reference) -> bool:
        role = lookup.world.language.roles.get(reference.names[0].word)
        is_alone = len(reference.names) == 1 and reference.job in ("table", "column")
        return (
            is_alone and role == Role.DEFINITE and not lookup.named(lookup.parts(reference), "table", "view", "column")
        )

    references = script.references
    if not references:  # "comment on the orders"
        return Role.DEFINITE in map(lookup.world.language.roles.get, script.opening)
    has_no_source = all(reference.job == "column" and not reference.scope.nodes for reference in references)
    return any(map(is_article, references)) or has_no_source
