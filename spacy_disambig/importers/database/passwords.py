"""Keep passwords out of messages, which end up in logs and bug reports."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_plus

_MASK = "***"
# A URL that was taken for a path has lost a slash. The last "@" ends the password, which may hold others.
_IN_USER_INFO = re.compile(r"\w\w:/+(?:[^\s:/]+)?:")
_IN_PARAMETER = re.compile(r"((?:password|passwd|pwd|secret|token)(?:=|%3D))(.*)", re.IGNORECASE)
_SHORTEST_INSIDE_WORDS = 4  # masking every "a" of a message would spell the password out


def mask_urls(message: str) -> str:
    """Mask the password of any URL or connection string that the message quotes."""
    lines = ((line, _in_user_info(line)) for line in message.split("\n"))
    message = "\n".join(line[: span.start] + _MASK + line[span.stop :] if span else line for line, span in lines)
    return _IN_PARAMETER.sub(rf"\1{_MASK}", message)


def _in_user_info(line: str) -> slice | None:
    end = line.rfind("@")
    before = _IN_USER_INFO.search(line, 0, max(end, 0))
    return slice(before.end(), end) if before else None


def mask_passwords(message: str, url: str) -> str:
    """Mask this URL's passwords too, wherever they stand: a driver may quote one by itself."""
    spellings = {spelling for password in _find_passwords(url) for spelling in _spellings(password) if spelling}
    for spelling in sorted(spellings, key=lambda text: (-len(text), text)):
        pattern = re.escape(spelling)
        if len(spelling) < _SHORTEST_INSIDE_WORDS:
            pattern = rf"(?<!\w){pattern}(?!\w)"
        message = re.sub(pattern, _MASK, message)
    return mask_urls(message)


def _find_passwords(url: str) -> Iterable[str]:
    yield from (line[span] for line in url.split("\n") if (span := _in_user_info(line)))
    for text in (url, unquote_plus(url)):  # a parameter can hold a whole connection string
        if match := _IN_PARAMETER.search(text):
            password, *later = re.split("[&;]", match[2])
            yield password
            for parameter in later:
                # After an "&" that was not escaped, the rest of a password is read as a parameter's name.
                yield parameter.partition("=")[0]
                yield from _find_passwords(parameter)


def _spellings(password: str) -> set[str]:
    decoded = {password, unquote(password), unquote_plus(password)}
    return decoded | {repr(text)[1:-1] for text in decoded}
