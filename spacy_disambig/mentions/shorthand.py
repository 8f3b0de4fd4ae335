"""Words that a player's terseness hides: the north in "open n door", and the adverb in "is Ada home"."""

from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_article, is_mark, lexeme
from spacy_disambig.world.vocabulary import Vocabulary


def spell_out(words: list[Word], vocabulary: Vocabulary, language: Language) -> list[Word]:
    actions, words = language.actions, words[:]
    for i, word in enumerate(words):
        form = word.lex.form
        if form in actions.abbreviations and _is_compass_point(words, i, vocabulary, language):
            lex = replace(lexeme(actions.abbreviations[form], language), form=form)
        elif form in actions.whereabouts and _is_whereabouts(words, i, vocabulary):
            lex = replace(word.lex, role=Role.FILLER)
        else:
            continue
        words[i] = replace(word, lex=lex)
    return words


def _is_compass_point(words: list[Word], i: int, vocabulary: Vocabulary, language: Language) -> bool:
    """The world has the word in full and no such letter; and it stands by a noun, or alone as a reply may."""
    word = words[i]
    if word.key in vocabulary.words or language.actions.abbreviations[word.lex.form] not in vocabulary.words:
        return False
    before, after = words[i - 1] if i else None, words[i + 1] if i + 1 < len(words) else None
    if word.joined or (after is not None and after.joined):
        return False
    if before is None and (after is None or (is_mark(after) and len(words) == 2)):
        return True
    if language.grammar.head_first:
        return before is not None and before.key in vocabulary.heads
    opens_phrase = before is None or i == 1 or is_article(before) or before.lex.role == Role.LINK
    return opens_phrase and after is not None and (after.key in vocabulary.heads or after.lex.role == Role.PROFORM)


def _is_whereabouts(words: list[Word], i: int, vocabulary: Vocabulary) -> bool:
    before = words[i - 1] if i else None
    if before is None or before.possessive or before.key not in vocabulary.bearers or words[i].capital:
        return False
    is_last = i + 1 == len(words) or bool(words[i + 1].lex.role)
    return is_last and (before.key, words[i].key) not in vocabulary.pairs
