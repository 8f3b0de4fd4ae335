"""What a world says that its verbs prefer: `{"pry": {"object": {"open": false}, "with": {"type": "tool"}}}`.

A section of another shape is its author's own, and is ignored.
"""

from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

from spacy_disambig.world.entity import Value
from spacy_disambig.world.reading.sections import HELD, TYPE, is_sound
from spacy_disambig.world.reading.terms import Terms, term_key

Preferences = dict[str, Value | tuple[Value, ...]]  # by attribute, "type" or "held"; of several values, any will do
Verbs = dict[str, dict[str, Preferences]]  # by verb, and then by role


def read_verbs(section: Any, terms: Terms) -> Verbs:
    """Verbs and roles are in lower case, with spaces: "pick up". Attributes are worded as the entities' are."""
    verbs: Verbs = {}
    for verb, roles in section.items() if is_sound("verbs", section) else ():
        for said in dict.fromkeys(map(_plain, filter(None, (verb, terms.own(verb))))):
            for role, wanted in roles.items():
                own = verbs.setdefault(said, {}).setdefault(_plain(terms.own(role) or role), {})
                own.update(_in_terms(wanted, terms))
            verbs.setdefault(said, {})
    return verbs


def _plain(word: str) -> str:
    return term_key(normalize("NFKC", word)).rstrip(".")


def _in_terms(wanted: Mapping[str, Any], terms: Terms) -> Preferences:
    found: Preferences = {}
    for name, given in wanted.items():
        values = tuple(given) if isinstance(given, list | tuple) else (given,)
        word, values = (name, values) if name in (TYPE, HELD) else terms.attribute(name, values)
        found[word] = values if isinstance(given, list | tuple) else values[0]
    return found
