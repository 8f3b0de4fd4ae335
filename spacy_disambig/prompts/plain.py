"""Players choose names, so a name must not be able to start a line or a template tag in a prompt."""

import re
import unicodedata

_BRACES = str.maketrans("{}", "()")
_CHAT_TOKEN_BARS = re.compile(r"(?<=<)\|+|(?<!\|)\|+(?=>)")  # "<|im_end|>"
_JOINERS = "\u200c\u200d"  # invisible, but Persian words and emoji are spelt with them


def plain_text(name: str) -> str:
    """One line with no invisible characters, in which Jinja and `str.format` find nothing to do."""
    shown = name if name.isprintable() else "".join(map(_visible, name))
    return " ".join(_CHAT_TOKEN_BARS.sub("", shown.translate(_BRACES)).split())


def _visible(char: str) -> str:
    category = unicodedata.category(char)
    if category == "Cc":
        return " "
    return "" if category in ("Cf", "Cs") and char not in _JOINERS else char
