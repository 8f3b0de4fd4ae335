"""Hold a noun that says next to nothing, or a plural, against entities."""

from functools import lru_cache

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table, Test
from spacy_disambig.world.profile import attribute_key


@lru_cache(maxsize=16)
def classifying_attributes(language: Language) -> frozenset[str]:
    """Those whose value says what an entity is, such as `race`, as a profile calls them."""
    return frozenset(attribute_key(name, language) for name in language.nouns.classifying)


def suits(noun: Word, row: Row) -> bool:
    """ "The guy" is no stall, and "the thing" no person."""
    language = row.world.language
    if noun.key in language.gendered:
        return row.pronoun == language.gendered[noun.key]
    return row.profile.person == (noun.key in language.person_types)


def as_written_test(table: Table, plural: Word) -> Test:
    """True of those that have this very plural as a name: "Customers", "gold crowns"; or as part of one: "Silas".

    A shop's "Wool Socks - M" is one product too, as is its "Trail Shoe", so "the socks" are not every size.
    """
    if (plural.lex.tags and not table.all(lambda row: row.is_priced)) or table.any(_has_plural_name):
        return _has_plural_name
    return lambda row: plural.lex.form in row.profile.written or _is_sold_in_pairs(row, plural)


def _is_sold_in_pairs(row: Row, plural: Word) -> bool:
    return plural.key in row.world.language.commands.paired and row.is_priced


def _has_plural_name(row: Row) -> bool:
    return row.match.name is not None and row.match.name.plural and not row.match.uses_part
