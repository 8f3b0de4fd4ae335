"""The words with which a reply sets something aside: "not", "rather than", "anything but"."""

from spacy_disambig.discourse.replies.offer import Offer
from spacy_disambig.lang.words import Word

_EXCLUDING = ("not", "except")


def excludes(word: Word, before: list[Word], offer: Offer) -> bool:
    """Whether what follows this word is unwanted."""
    if word.lex.role == "but":
        return any(offer.says(kind, before[-2:]) for kind in ("all", "any", "anyone"))
    pair = " ".join(other.lex.form for other in (*before[-1:], word))
    return word.lex.role in _EXCLUDING or offer.world.language.roles.get(pair) in _EXCLUDING
