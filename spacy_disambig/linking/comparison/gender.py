"""Hold grammatical gender against entities: "la roja" is no botón, and "la herrera" is not Gregor."""

from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.grammar import MASCULINE
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.profile import stated_gender


def may_be(gender: str, row: Row) -> bool:
    """A person whose gender is not on record may be of either, unless a noun's ending shows it."""
    profile, language = row.profile, row.world.language
    if profile.person and not (row.pronoun in ("he", "she") or stated_gender(row.entity)):
        shown = {lex.gender for form in profile.written if (lex := lexeme(form, language)).key in profile.heads}
        return gender in shown or not shown - {""}
    return profile.has_gender(gender)


def is_of_other_gender(word: Word, row: Row) -> bool:
    """The word is this entity's noun, but in the other gender. The masculine plural covers both."""
    lex, profile, language = word.lex, row.profile, row.world.language
    if lex.key not in profile.heads or lex.form in profile.written or lex.number is not None:
        return False
    gender = gender_of_noun(lex, language)
    if lex.plural and gender == MASCULINE and (Pos.PERSON in lex.tags or profile.person):
        return False
    if lex.key in profile.written and gender_of_noun(lexeme(lex.key, language), language) == gender:
        return False  # the usual case, which needs no look at its other words
    written = (other for form in profile.written if (other := lexeme(form, language)).key == lex.key)
    is_written = any(gender_of_noun(other, language) == gender for other in written)
    return not (is_written or (profile.person and stated_gender(row.entity) == gender))
