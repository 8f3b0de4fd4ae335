"""Tell a function's signatures apart by what follows its name: `round(numeric, integer)`, or `round(total, 2)`."""

from collections.abc import Iterable

from spacy_disambig.linking.match import Code
from spacy_disambig.sql.names import find_near, find_path
from spacy_disambig.sql.statement import Naming
from spacy_disambig.sql.tokens import Token, Tokens
from spacy_disambig.world.catalog import Catalog
from spacy_disambig.world.identifiers import Level, spell

OTHER_ARITY = Code("other_arity", "takes another number of arguments")


def read_call(naming: Naming, tokens: Tokens, closing: int, catalog: Catalog) -> Naming | None:
    """None for a function that the catalog lacks, since it lists none of those that are built in."""
    functions = [row for row in catalog.of_kind(naming.matches, "function") if naming.matches[row] <= Level.WORDS]
    naming.matches, naming.is_called = {row: naming.matches[row] for row in functions}, True
    if not functions:
        is_word = len(naming.words) == 1 and naming.words[0].lex.real
        near = [] if is_word else find_near(spell(naming.parts[-1].text, catalog.language), catalog, loosely=False)
        naming.suggestions = catalog.of_kind(near, "function")
        return naming if naming.suggestions else None
    inside = tokens[naming.last + 2 : closing]
    are_columns = all(catalog.of_kind(find_path(t.parts, catalog), "column") for t in inside if t.parts)
    if not are_columns and (typed := with_signature(functions, "".join(token.text for token in inside), catalog)):
        naming.narrow(typed)
        naming.last, naming.end, naming.is_called = closing, tokens[closing].end, False
    else:
        count = _count_arguments(inside)
        naming.narrow([row for row in functions if catalog.takes(row, count)], OTHER_ARITY)
        naming.suggestions = []
    return naming


def with_signature(rows: Iterable[int], types: str, catalog: Catalog) -> list[int]:
    def squeezed(text: str) -> str:
        return "".join(text.split()).casefold()

    signatures = ((row, catalog.signature(row)) for row in rows)
    return [row for row, own in signatures if own is not None and squeezed(",".join(own)) == squeezed(types)]


def _count_arguments(inside: list[Token]) -> int:
    depth = commas = 0
    for token in inside:
        depth += (token.word in ("(", "[")) - (token.word in (")", "]"))
        commas += token.word == "," and not depth
    return commas + bool(inside)
