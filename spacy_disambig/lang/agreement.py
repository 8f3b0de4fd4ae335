"""Grammatical gender: what a noun's is, and whether another word agrees with it."""

from collections.abc import Sequence

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Lexeme, Word, is_article, is_mark


def gender_of_noun(lex: Lexeme, language: Language) -> str:
    """Empty where the language has no gender."""
    genders = language.grammar.gender
    if genders is None:
        return ""
    return genders.listed(lex.form) or lex.gender or genders.of_noun(lex.key)


def is_plural(lex: Lexeme, language: Language) -> bool:
    """Unlike `lex.plural`, this holds for function words too."""
    genders = language.grammar.gender
    return lex.plural or (genders is not None and lex.form in genders.plural_words)


def noun_of_name(words: Sequence[Word], language: Language) -> Word | None:
    said = [word for word in words if not is_mark(word)]
    return noun_of(said, language) if said else None


def gender_of_name(words: Sequence[Word], language: Language) -> str:
    """The name's own article decides: "la Hidra", "el cometa"; but "el agua" is feminine."""
    noun, genders = noun_of_name(words, language), language.grammar.gender
    if noun is None or genders is None:
        return ""
    is_shown = len(words) > 1 and is_article(words[0]) and noun.key not in genders.stressed
    return (words[0].lex.gender if is_shown else "") or gender_of_noun(noun.lex, language)


def may_be_noun_after(determiner: Word, word: Word, language: Language) -> bool:
    """ "Cambio" is no noun after "la", nor "naranja" after "el"."""
    genders, lex = language.grammar.gender, word.lex
    if genders is None or not determiner.lex.gender:
        return True
    if is_plural(determiner.lex, language) and not lex.plural:
        return False
    is_either = lex.key in genders.stressed or genders.is_common(lex.key)
    return is_either or determiner.lex.gender == gender_of_noun(lex, language)
