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
_OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{4}")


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
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # Valid multi-byte characters beside the fault mean damaged UTF-8, which Windows-1252 would garble.
        if not data.decode("utf-8", "ignore").isascii() or _OTHER_SCRIPT.search(data):
            raise
        return data.decode("cp1252")
