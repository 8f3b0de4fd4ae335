"""Change lists of texts in YAML where they stand, so that comments, quotes and layout survive."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from spacy_disambig.files.trees import Steps
from spacy_disambig.files.yaml_cursor import LOADER
from spacy_disambig.types import Json

_Edit = tuple[int, int, str]  # start, end and the new text


def edit_yaml(text: str, changes: Mapping[Steps, tuple[Json, Json]]) -> str:
    """Raises LookupError where a field to change is not written in its entity itself."""
    documents = list(yaml.compose_all(text, LOADER))
    members: dict[int, dict[str, Any]] = {}
    edits: list[_Edit] = []
    for steps, (old, new) in changes.items():
        node = documents[int(steps[0])]
        for step in steps[1:]:
            if isinstance(step, str) and id(node) not in members:
                members[id(node)] = {key.value: value for key, value in node.value}
            node = members[id(node)][step] if isinstance(step, str) else node.value[step]
        edits += _edit_entity(text, node, old, new)
    pieces, done = [], 0
    for start, end, written in sorted(edits):
        pieces += [text[done:start], written]
        done = end
    return "".join(pieces) + text[done:]


def _edit_entity(text: str, node: Any, old: Json, new: Json) -> Iterator[_Edit]:
    pairs = {key.value: (key, value) for key, value in node.value}
    changed = [name for name in new | old if new.get(name) != old.get(name)]
    added = [name for name in changed if name not in pairs and name in new]
    first = next(iter(pairs.values()), None)
    if first is None:
        yield node.start_mark.index, node.end_mark.index, "{" + ", ".join(_field(name, new) for name in added) + "}"
        return
    gap = ", " if node.flow_style else "\n" + " " * first[0].start_mark.column
    for name in changed:
        if name in pairs:
            key, value = pairs[name]
            start, end = key.start_mark.index, _end_of(value)
            names = [*(added if name == "aliases" else ()), *([name] if name in new else ())]
            comments = "".join(f"  {comment}" for comment in _comments(text, key, value))
            if names:
                yield start, end, gap.join(_field(each, new) for each in names) + comments
            else:
                yield _removal(text, start, end, node.flow_style, is_last=name == list(pairs)[-1])
    if added and not ("aliases" in changed and "aliases" in pairs):
        start = list(pairs.values())[-1][0].start_mark.index
        yield start, start, "".join(_field(name, new) + gap for name in added)


def _removal(text: str, start: int, end: int, is_flow: bool, is_last: bool) -> _Edit:
    """A field goes with what parts it from the next one, or else from the one before."""
    parting = ", \n" if is_flow else " \n"
    while is_last and text[start - 1] in parting:
        start -= 1
    while not is_last and text[end] in parting:
        end += 1
    return start, end, ""


def _end_of(value: Any) -> int:
    """A list with dashes would claim the comments below it."""
    is_dashed = isinstance(value, yaml.SequenceNode) and not value.flow_style
    return int((value.value[-1] if is_dashed else value).end_mark.index)


def _comments(text: str, key: Any, value: Any) -> Iterator[str]:
    start = key.end_mark.index
    for item in value.value if isinstance(value, yaml.SequenceNode) else [value]:
        yield from re.findall("#.*", text[start : item.start_mark.index])
        start = item.end_mark.index


def _field(name: str, fields: Json) -> str:
    return f"{name}: [{', '.join(map(_scalar, fields[name]))}]"


def _scalar(value: Any) -> str:
    """Without quotes, where any reader of YAML takes it for the same text."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w '-]*", value) and yaml.safe_load(value) == value
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)
