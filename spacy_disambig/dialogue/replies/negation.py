"""The words with which a reply sets something aside: "not", "rather than", "anything but"."""

from itertools import dropwhile

from spacy_disambig.dialogue.replies.question import OpenQuestion, says
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark

_EXCLUDING = (Role.NOT, Role.EXCEPT)


def excludes(word: Word, before: list[Word], question: OpenQuestion) -> bool:
    """Whether what follows this word is unwanted."""
    if word.lex.role == Role.BUT:
        return any(question.says(kind, before[-2:]) for kind in ("all", "any", "anyone"))
    pair = " ".join(other.lex.form for other in (*before[-1:], word))
    return word.lex.role in _EXCLUDING or question.world.language.roles.get(pair) in _EXCLUDING


def refuses(words: list[Word], language: Language) -> bool:
    """ "Don't", "can't", "never"; but not the "no" of "no, take the red one"."""
    words = [word for word in words if word.lex.form not in language.replies["objecting"]]
    is_negated = any(word.lex.role == Role.NOT for word in words) or says("negating", words, language)
    return is_negated or says("refusing", words, language)


def ends_in_no(words: list[Word], language: Language) -> bool:
    """ "The red one? No." takes itself back."""
    said = list(dropwhile(is_mark, reversed(words)))
    return len(said) > 2 and is_mark(said[1]) and says("declining", said[:1], language)


def is_doubt(denied: list[Word], language: Language) -> bool:
    """ "Not sure about the red one" rules nothing out; "I don't think it's red" and "not second" do."""
    if not says("hesitating", denied[:1], language):
        return False
    return denied[0].lex.number is None and denied[0].lex.root not in language.replies["framing"]
