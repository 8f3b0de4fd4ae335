"""The plain form of a word, in which "José" and "JOSE" are the same."""

import unicodedata

APOSTROPHES = "'’ʼ`´‘"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "ð": "d", "þ": "th"})


def fold(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    if text.isascii() and text.isalnum():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold()).casefold().translate(_PLAIN_LETTERS)
    return "".join(char for char in decomposed if (char.isalnum() and char not in APOSTROPHES) or char == ".") or text


def fold_except(text: str, letters: str) -> str:
    """The same, but these letters keep their marks."""
    composed = unicodedata.normalize("NFC", text.casefold())
    return "".join(char if char in letters else fold(char) for char in composed if char.isalnum())
