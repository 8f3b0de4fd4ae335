"""The plain form of a word, in which "José" and "JOSE" are the same."""

import unicodedata

APOSTROPHES = "'’ʼ`´‘"
# In the scripts of India, a vowel is a mark on its consonant. It is a letter, and no accent.
_VOWEL_SIGNS = frozenset(char for char in map(chr, range(0x900, 0xE00)) if unicodedata.category(char)[0] == "M")
# The marks that stand within a word: those, accents, and the optional vowels of Hebrew and Arabic.
SIGNS = "".join(sorted(_VOWEL_SIGNS)) + "\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u065f"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "ð": "d", "þ": "th"})


def fold(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    if text.isascii() and text.isalnum():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold()).casefold().translate(_PLAIN_LETTERS)
    kept = (c for c in decomposed if (c.isalnum() and c not in APOSTROPHES) or c == "." or c in _VOWEL_SIGNS)
    return "".join(kept) or text


def fold_except(text: str, letters: str) -> str:
    """The same, but these letters keep their marks."""
    composed = unicodedata.normalize("NFC", text.casefold())
    return "".join(char if char in letters else fold(char) for char in composed if char.isalnum())
