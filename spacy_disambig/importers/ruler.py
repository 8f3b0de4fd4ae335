"""The patterns of spaCy's `entity_ruler` or `span_ruler`. Those with the same `id` are the names of one entity."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from spacy_disambig.importers.draft import Draft, name_of, objects, text, texts, type_words
from spacy_disambig.types import Json

_WORD_KEYS = ("ORTH", "TEXT", "LOWER", "NORM", "LEMMA")
_OPTIONAL = ("?", "*")
_TYPES = {"PER": "person", "GPE": "place", "LOC": "place", "FAC": "place", "ORG": "organization"}
_MOST_TOKENS = 32
_MOST_SPELLINGS = 256  # of one pattern, unless it lists more than that itself
_REPEATS = re.compile(r"\{(\d{0,2})(,\d*)?\}")
_CLOSED_UP = re.compile(r" ([-/]) | (['’]s?|[.,!])(?= |$)")


def read_patterns(documents: list[Any], draft: Draft) -> None:
    patterns = [item for document in documents for item in (document if isinstance(document, list) else [document])]
    unnamed: list[tuple[list[str], Json]] = []
    for place, item in objects(patterns, "patterns"):
        label, key = name_of(item, "label", place), text(item.get("id"), f"{place}.id")
        fields = {"type": _TYPES.get(label.upper()) or type_words(label), "_label": label}
        pattern = item.get("pattern")
        things = (
            list(_spell(pattern, f"{place}.pattern"))
            if isinstance(pattern, list)
            else [[name_of(item, "pattern", place)]]
        )
        if not things:
            draft.leave_out("patterns that match more than a list of words", f"{place} ({key or label})")
        for names in things:
            if key:
                draft.add(key, names, fields)
            else:
                unnamed.append((names, fields))
    ids: dict[tuple[str, str], str] = {}  # by label and name
    for names, fields in unnamed:  # last, so that they take no id that a later pattern has
        same = [(fields["_label"], name.casefold()) for name in names]
        key = next(filter(None, map(ids.get, same)), None) or draft.new_id(names[0])
        ids |= dict.fromkeys(same, key)
        draft.add(key, names, fields)


def _spell(pattern: list[Any], place: str) -> Iterator[list[str]]:
    """The names of each thing that a token pattern matches. Words of an IN list are different things."""
    tokens = [_read_token(token, where) for where, token in objects(pattern, place)]
    if any(not words and not is_optional for words, is_optional in tokens):
        return
    choices = [["", *words] if is_optional else words for words, is_optional in tokens]
    if len(choices) > _MOST_TOKENS or prod(map(len, choices)) > max(_MOST_SPELLINGS, 2 * sum(map(len, choices))):
        return
    things: dict[tuple[str, ...], list[str]] = {}
    for words in product(*choices):
        name = _CLOSED_UP.sub(lambda mark: mark[1] or mark[2], " ".join(" ".join(words).split()))
        if any(map(str.isalnum, name)):
            required = tuple(word for word, (_, is_optional) in zip(words, tokens, strict=True) if not is_optional)
            things.setdefault(required, []).append(name)
    yield from things.values()


def _read_token(token: Json, place: str) -> tuple[list[str], bool]:
    """The words that it stands for, and whether it may be missing."""
    token = {key.upper(): value for key, value in token.items()}
    operator = text(token.get("OP"), f"{place}.OP")
    least = int(repeats[1] or 0) if (repeats := _REPEATS.fullmatch(operator)) else int(operator not in _OPTIONAL)
    if operator == "!":
        return [], False
    value = next((token[key] for key in _WORD_KEYS if key in token), None)
    if value is None:  # marks between the words of a name are not compared anyway
        return [], not least or token.get("IS_PUNCT") is True or token.get("IS_SPACE") is True
    while isinstance(value, dict):
        value = next((item for key, item in value.items() if key.upper().startswith(("IN", "FUZZY"))), None)
    words = texts(value if isinstance(value, list | None) else [value], place)
    return [" ".join([word] * max(least, 1)) for word in words], not least
