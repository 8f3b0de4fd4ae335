"""A language that spaCy has and that no file describes. All that is known of it is spaCy's list of stop words."""

import re
import warnings
from functools import cache

from spacy.util import get_lang_class

from spacy_disambig.lang.language import LANGUAGE_CODE, bundled_languages
from spacy_disambig.lang.spelling import fold
from spacy_disambig.types import Json

_MULTILINGUAL = "xx"  # it stands in for the language of a user's file
_VOWELS = "aeiouy" + "аеиоуыэюяіє" + "αεηιουω"  # Latin, Cyrillic and Greek, as `fold` leaves them
_ABOUT = '"{about}"?'
# No wording has a word in it, nor says on which side of its noun an adjective goes.
_WORDING = {
    "questions": {"adjective": "{name} ({adjective})"},
    "catalog": {
        "questions": dict.fromkeys(("type", "path", "column", "alias", "function", "name", "unknown", "unsure"), _ABOUT)
        | {"choose": "", "suggest": "", "suggest_one": "1. {label}", "how": "", "paging": "({page}/{pages})"}
    },
}


def describe_bare(code: str) -> Json | None:
    """What a language file would say of it. None if spaCy lacks it too, or if it is a region of a bundled one."""
    base = re.split("[-_]", code)[0]
    if not LANGUAGE_CODE.fullmatch(code) or base in (_MULTILINGUAL, *bundled_languages()):
        return None
    try:
        found = get_lang_class(base)
    except ImportError:
        return None
    if found.lang != base:
        return None
    stop_words = sorted({fold(word) for word in found.Defaults.stop_words if " " not in word})
    letters = "".join(sorted(set(filter(str.isalpha, "".join(stop_words)))))
    has_alphabet = letters and found.Defaults.writing_system.get("has_letters", True)
    alphabet = {"letters": letters, "vowels": "".join(filter(letters.__contains__, _VOWELS))} if has_alphabet else {}
    return {"code": code, "bare": {"stop_words": stop_words}, **alphabet, **_WORDING}


@cache
def warn_once(code: str) -> None:
    warnings.warn(
        f'There is no grammar for "{code}", so only names, aliases and places are read. '
        "For plurals, pronouns, negation and worded questions, give a language file: see docs/languages.md.",
        stacklevel=1,
    )
