"""A file can be a valid world and yet of little use: its entities have no names, or most of it is ignored."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from spacy_disambig.files.tables import plain_name
from spacy_disambig.world.reading.columns import TITLES
from spacy_disambig.world.reading.fields import ENTITY_FIELDS, NAME_FIELDS, suggest_field

Sample = list[tuple[Any, Mapping[Any, Any]]]  # some of a file's entities, each with its id

_MOST_LISTED = 5
_LETTERS = re.compile(r"[^\W\d_]+")
_HEXADECIMAL = re.compile(r"[0-9a-fA-F-]{16,}")
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def doubts(sample: Sample, settled: Collection[str] | None, is_file: bool) -> Iterator[str]:
    """`settled` has the user's own fields that are read all the same. None stands for all of them."""
    nameless = [(key, fields) for key, fields in sample if _is_nameless(str(key), fields)]
    if len(nameless) * 2 > len(sample):
        key, fields = nameless[0]
        whose = "its entities have" if len(nameless) == len(sample) else "most of its entities have"
        advice = 'Give each a "display" or "aliases"'
        if likely := _likely_name(fields):
            advice = f'If "{likely}" holds the names, call it "display"'
            advice += f", or pass --column {_quoted(f'display={likely}')}" if is_file else ""
        yield f'{whose} no name that anyone would say, only an id such as "{str(key)[:40]}". {advice}.'
    if settled is not None and (ignored := _mostly_ignored(sample, settled)):
        more = f" and {len(ignored) - _MOST_LISTED:,} more" if len(ignored) > _MOST_LISTED else ""
        names = ", ".join(f'"{name[:40]}"' for name in ignored[:_MOST_LISTED]) + more
        option = f", or pass --column {_quoted(f'attributes={ignored[0][:40]}')} (* takes all)" if is_file else ""
        yield (
            f"most of it is ignored: no phrase is matched against {names}. If people may say such words, "
            f'put them under "attributes"{option}. If not, start those names with _.'
        )


def _quoted(option: str) -> str:
    return option if option.replace("=", "").isidentifier() else f'"{option}"'


def _is_nameless(key: str, fields: Mapping[Any, Any]) -> bool:
    """A type, or an id in words, will do: "the goblin". But not where the real name is in a field that is ignored."""
    if any(fields.get(name) for name in NAME_FIELDS):
        return False
    words = [] if _HEXADECIMAL.fullmatch(key) else _LETTERS.findall(key)
    is_word = any((len(word) > 2 and not word.isupper()) or not word.isascii() for word in words)
    if not any(map(str.isdigit, key)) and words:
        return False
    has_kind = (fields.get("type") or fields.get("subtype")) and not _likely_name(fields)
    return any(map(_is_title, fields)) or not (is_word or has_kind)


def _is_title(key: Any) -> bool:
    name = plain_name(str(key)[:40])
    return not name.startswith("_") and (name in TITLES or name.rpartition("_")[2] in ("name", "title"))


def _likely_name(fields: Mapping[Any, Any]) -> str | None:
    texts = [str(key) for key, value in fields.items() if key not in ENTITY_FIELDS and isinstance(value, str)]
    texts = [key for key in texts if not key.startswith("_")]
    return next((key[:40] for key in (*filter(_is_title, texts), *texts)), None)


def _mostly_ignored(sample: Sample, settled: Collection[str]) -> list[str]:
    """The fields that are ignored, if they hold more values than the rest."""
    used, ignored = 0, Counter[str]()
    for _, fields in sample:
        for key, value in fields.items():
            if key == "id" or key in settled or value in _EMPTY:
                continue
            if key in ENTITY_FIELDS:
                used += len(value) if isinstance(value, Mapping) else 1
            elif not str(key).startswith("_"):
                ignored[str(key)] += 1
    if ignored.total() <= used:
        return []
    names = [key for key, _ in ignored.most_common()]
    is_broken = any(suggest_field(name, tuple(ENTITY_FIELDS)) for name in names[:_MOST_LISTED])  # the validator tells
    return [] if is_broken else names
