"""Turn users' bytes into text, whichever way their editor saved them."""

import codecs
import re

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Western words have a few accents. A whole word of them is Cyrillic, Greek or the like, in a code page of its own.
_OTHER_SCRIPT = re.compile(rb"(?<![A-Za-z\xc0-\xff])(?!(.)\1{3})[\xc0-\xff]{4,}(?![A-Za-z\xc0-\xff])")
# In Windows-1252, an accented letter and the marks after it can be valid UTF-8 by chance.
_MARKS = "‘’“”…–—\xa0«»®™°"
_LETTER_AND_MARKS = re.compile(f"(?:(?<![a-z])[Ä-Þ]|[ß-ö])[{_MARKS}]+")
_BY_CHANCE = {(letter + mark).encode("cp1252").decode(): letter + mark for letter in "ÉÍÑÓÖØÚÜß" for mark in _MARKS}
_CAPITAL, _SMALL = ("".join(c for c, pair in _BY_CHANCE.items() if ("ß" in pair) == small) for small in (False, True))
_MEANT = re.compile(f"[^\\0-\\x7f](?<![A-Z][A-Z][{_CAPITAL}])(?<![a-z][{_SMALL}])")


def wide_encoding(start: bytes) -> str | None:
    """The UTF-16 or UTF-32 encoding that a file's first bytes show, if any."""
    for mark, encoding in _WIDE_MARKS:
        if start.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in start[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else None


def decode(data: bytes) -> str:
    """Raises UnicodeDecodeError where the bytes are neither Unicode nor Windows-1252."""
    if encoding := wide_encoding(data):
        return data.decode(encoding)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        if _OTHER_SCRIPT.search(data):
            raise
        western = data.decode("cp1252")
        # Any other multi-byte character beside the fault means damaged UTF-8, which Windows-1252 would garble.
        if not _LETTER_AND_MARKS.sub(" ", western).encode("cp1252").decode("utf-8", "ignore").isascii():
            raise
        return western
    return as_meant(text)


def as_meant(text: str) -> str:
    """Undo that chance, where each character beyond ASCII is from another script and ends a Latin word: JOSɒS."""
    if text.isascii() or _MEANT.search(text):
        return text
    return text.translate(str.maketrans(_BY_CHANCE))
