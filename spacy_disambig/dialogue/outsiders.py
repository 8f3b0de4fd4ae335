"""Remember the noun phrases that name nothing in the world, since a pronoun may stand for those too."""

from spacy_disambig.dialogue.nouns import may_be_name
from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.likeness import pronoun_for
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.history import Outsider
from spacy_disambig.linking.span import Span

PERSONAL = ("he", "she")
NAME, PERSON, PLACE, THING, ABSTRACT, PRONOUN = "name", "person", "place", "thing", "abstract", "pronoun"


def noun_in(span: Span, language: Language) -> Word:
    words = span.phrase.words
    return words[0] if len(words) == 1 else span.head if span.head in words else noun_of(words, language)


def sort_of_noun(noun: Word, language: Language) -> str:
    """Nothing for a word that is no noun."""
    tags = noun.lex.tags
    if noun.marked_as_name or may_be_name(noun):
        return NAME
    if tags and Pos.NOUN not in tags:
        return ""
    if Pos.PERSON in tags or noun.key in language.gendered:
        return PERSON
    return PLACE if Pos.PLACE in tags else THING if Pos.THING in tags or not tags else ABSTRACT


def pronoun_shown(span: Span, noun: Word, language: Language) -> str:
    """By the noun, a title or a first name: "the girl", "Mrs. Pike", "Ada"."""
    first = span.phrase.words[0]
    shown = language.gendered.get(noun.key) or language.kin.get(noun.key)
    return shown or (first.capital and (language.gendered.get(first.key) or pronoun_for(first.lex.form))) or ""


def agrees(outsider: Outsider, kind: str, word: Word, language: Language) -> bool:
    """Whether a pronoun of this kind, or the noun that is read as one, may stand for it."""
    sort = outsider.sort
    if sort == PRONOUN:
        return kind == outsider.pronoun or (kind == "any" and outsider.pronoun != "they")
    if word.lex.gender and word.lex.role and outsider.gender not in ("", word.lex.gender):
        return False
    if kind == "they":
        return outsider.plural or sort == NAME
    if kind == "there":
        return sort in (PLACE, THING, NAME)
    if outsider.plural and sort != NAME:
        return False
    if kind in PERSONAL:
        return sort in (PERSON, NAME) and outsider.pronoun in ("", kind)
    return kind == "any" or not outsider.pronoun or language.grammar.gender is not None


def describe(span: Span, noun: Word, sort: str, language: Language) -> tuple[str, str, bool, str, str, str]:
    """The first fields of its `Outsider`."""
    pronoun = pronoun_shown(span, noun, language) if sort in (PERSON, NAME) else ""
    gender = gender_of_noun(noun.lex, language) if sort != NAME else ""
    determiner = span.phrase.determiner
    determiner = Role.THEIR if span.phrase.owner or determiner in (Role.MY, Role.YOUR) else determiner
    return noun.key, sort, noun.lex.plural, pronoun, gender, determiner


def counts_for_coverage(span: Span, noun: Word) -> bool:
    """Whether it is surely a noun phrase, and so shows how much of the talk is about the world."""
    phrase, tags = span.phrase, noun.lex.tags
    if noun.marked_as_name and not span.names_something:
        return True
    if Pos.NOUN not in tags or not (phrase.determiner or noun.lex.plural or span.names_something):
        return False
    return phrase.clause.prose or span.names_something or Pos.THING in tags or Pos.PLACE in tags
