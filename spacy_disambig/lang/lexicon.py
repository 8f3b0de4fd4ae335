"""A language's real words: which are ordinary, how they are used, and what they are inflected from.

A line holds a word and, if it is ordinary, its tags, its singular and its root, separated by tabs. A word alone on
its line is real but rare, or a personal or place name. `Pos` in flags.py has the tags' letters.

A language with `grammar.inflection` lists only the forms that its endings don't give. There VERB marks an infinitive,
BASE_FORM any form that can give a command and THIRD_PERSON any that makes a statement. The singular is masculine too.
"""

import gzip
from importlib.resources import files
from operator import methodcaller
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos


class Entry(NamedTuple):
    tags: str = ""
    singular: str = ""
    root: str = ""


def _read(name: str) -> dict[str, str]:
    text = gzip.decompress(files(__package__).joinpath(name).read_bytes()).decode()
    return {word: entry for word, _, entry in map(methodcaller("partition", "\t"), text.split("\n"))}


class Lexicon:
    def __init__(self, name: str, classes: str = "") -> None:
        self._entries = _read(name)
        for word, more in _read(classes).items() if classes else ():
            tags, tab, rest = self._entries.get(word, "").partition("\t")
            self._entries[word] = tags + ("" if Pos.NOUN in tags else Pos.NOUN) + more + tab + rest

    @classmethod
    def of_lines(cls, text: str, base: "Lexicon | None" = None) -> "Lexicon":
        """On top of `base`. A later line replaces an earlier one, unless it says nothing of its word."""
        lexicon = cls.__new__(cls)
        lexicon._entries = dict(base._entries) if base else {}
        for word, _, entry in (line.partition("\t") for line in text.splitlines()):
            if word not in lexicon._entries or entry.partition("\t")[0] not in ("", Pos.UNKNOWN):
                lexicon._entries[word] = entry
        return lexicon

    def __contains__(self, word: str) -> bool:
        return word in self._entries

    def get(self, word: str) -> Entry | None:
        entry = self._entries.get(word)
        return None if entry is None else Entry(*entry.split("\t"))
