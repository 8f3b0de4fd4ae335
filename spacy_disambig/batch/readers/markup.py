"""Take tools' markup out of a text, so that it reads as it was shown."""

import html
import re
from collections.abc import Callable, Mapping
from typing import Any

_ENTITY = re.compile(r"&#?\w{1,32};")
_SLACK_LINK = re.compile(r"<([@#!]|(?=\w{2,20}:))([^<>|]*)(?:\|([^<>]*))?>")
_CHATGPT_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")
_LONGEST_NAME = 100


def unescaped(text: str) -> str:
    """On a whole text, `html.unescape` finds an entity in "salt&notes", and fails on a very long number."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _from_slack(text: str, names: Mapping[Any, str]) -> str:
    """<@U12> is @Ann, and <https://example.org|the map> is its label."""

    def shown(link: re.Match[str]) -> str:
        return link[1].replace("!", "@") + (link[3] or names.get(link[2], "")[:_LONGEST_NAME] or link[2])

    return unescaped(_SLACK_LINK.sub(shown, text))


# Each is also given the names of the users who have spoken, by id.
MARKUP: dict[str, Callable[[str, Mapping[Any, str]], str]] = {
    "slack": _from_slack,
    "chatgpt": lambda text, _: _CHATGPT_CITATION.sub("", text),
}
