"""Find the labels in a model's reply: from the left, and the longest first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import lexeme
from spacy_disambig.prompts.ids import Id
from spacy_disambig.prompts.label_index import LabelIndex
from spacy_disambig.prompts.tokens import Key, Token, tokenise
from spacy_disambig.world.tags import TAG

_DETERMINERS = (Role.DEFINITE, Role.INDEFINITE, Role.DEMONSTRATIVE, Role.MY, Role.YOUR, Role.THEIR)
_AFTER_ADDRESS_PART = re.compile(r"@\w|\.[a-z]")
_BEFORE_DOMAIN = re.compile(r"(?<=\w@)")


class Found(NamedTuple):
    start: int
    end: int
    id: Id


def find_labels(text: str, written: LabelIndex, unwritten: Sequence[LabelIndex], language: Language) -> Iterator[Found]:
    """Where two indexes have the same label, the earlier one holds."""
    reply = _Reply(text, tokenise(text), language)
    i = 0
    while i < len(reply.tokens):
        matches = ((index, key) for index in (written, *unwritten) for key in reply.labels_at(i, index))
        index, key = max(matches, key=lambda match: len(match[1]), default=(written, ()))
        if key:
            label, entity_id = index.labels[key]
            is_meant = len(key) > 1 or reply.is_used_as_name(i, label, was_written=index is written)
            start, end = reply.tokens[i].start, reply.tokens[i + len(key) - 1].end
            is_part = reply.is_tag_at(i + len(key)) or reply.is_in_address(start, end)
            if entity_id is not None and is_meant and not is_part:
                yield Found(start, end, entity_id)
        i += len(key) or 1


@dataclass(frozen=True, slots=True)
class _Reply:
    text: str
    tokens: list[Token]
    language: Language

    def labels_at(self, start: int, index: LabelIndex) -> Iterator[Key]:
        key: Key = ()
        for i in range(start, len(self.tokens)):
            if key in index.labels and self.is_next_item(i, index):
                return
            key += (self.tokens[i].key,)
            if key not in index.beginnings:
                return
            if key in index.labels:
                yield key

    def is_next_item(self, i: int, index: LabelIndex) -> bool:
        """In a list, "Mary" on one line and "Jane" on the next are not Mary Jane."""
        opens_line = "\n" in self.text[self.tokens[i - 1].end : self.tokens[i].start]
        return opens_line and (self.tokens[i].key,) in index.beginnings

    def is_in_address(self, start: int, end: int) -> bool:
        """ "alice@inn.example" and "alice.png" name nobody."""
        return bool(_AFTER_ADDRESS_PART.match(self.text, end) or _BEFORE_DOMAIN.match(self.text, start))

    def is_tag_at(self, i: int) -> bool:
        """With a tag that nothing has, "apple #b1b1" is not the apple."""
        return i < len(self.tokens) and TAG.match(self.text, self.tokens[i].start) is not None

    def is_used_as_name(self, i: int, label: str, was_written: bool) -> bool:
        """A label of one word may be an everyday word too: "Will you guard the door?" names no Will and no guard."""
        token = self.tokens[i]
        word = lexeme(token.key, self.language)
        if len(self.tokens) == 1 or not (word.tags or word.role):
            return True
        if label[0].isupper():
            asks = word.role == Role.MODAL and self._role_at(i + 1) in (Role.SUBJECT, Role.PRONOUN)
            return self.text[token.start].isupper() and not asks and (was_written or word.role in ("", Role.MODAL))
        is_only_a_noun = Pos.VERB not in word.tags and not word.role and word.number is None
        return was_written or is_only_a_noun or self._role_at(i - 1) in _DETERMINERS

    def _role_at(self, i: int) -> str:
        return lexeme(self.tokens[i].key, self.language).role if 0 <= i < len(self.tokens) else ""
