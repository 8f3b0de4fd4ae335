"""Find the messages of a chat that is written as JSON, in the order in which they were said."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

from spacy_disambig.batch.paths import MISSING, is_label, look_up
from spacy_disambig.batch.readers.layout import EXPORTS
from spacy_disambig.batch.readers.shapes import shape_of
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json

LISTS_OF_CHATS: list[str] = EXPORTS["chats"]["lists_of_chats"]
LISTS: list[str] = EXPORTS["chats"]["lists"] + LISTS_OF_CHATS
CHAT_IDS: list[str] = EXPORTS["chats"]["ids"]
_POSSIBLE_LISTS = EXPORTS["chats"]["possible_lists"]
_DIALOGUE_KEYS = [name + end for name in EXPORTS["chats"]["dialogue_ids"] for end in ("_id", "id")]
_DIALOGUE_KEYS += EXPORTS["chats"]["dialogue_keys"]
_MOST_TIES = 100
_plain_name = lru_cache(1000)(plain_name)

Item = tuple[int, Any]  # with its line


def lists_in(value: Json, text: str) -> dict[str, list[Any]]:
    """Its lists of messages or chats, by path. `text` is the path of a turn's words."""
    nodes = value.get("mapping")
    if isinstance(nodes, dict) and any(isinstance(node, dict) and "message" in node for node in nodes.values()):
        return {"mapping": _branch(nodes, value.get("current_node"))}
    if known := {path: found for path in LISTS if isinstance(found := look_up(value, path), list)}:
        return known
    # Where the user has named the words, any list that has them will do.
    lists = {key: value.get(key) for key in _POSSIBLE_LISTS} if text == "text" else _inner_lists(value)
    return {path: items for path, items in lists.items() if isinstance(items, list) and _starts_chat(items, text)}


def _inner_lists(value: Json) -> Json:
    inner = {f"{key}.{name}": item for key, one in value.items() if isinstance(one, dict) for name, item in one.items()}
    return value | inner


def _starts_chat(items: list[Any], text: str) -> bool:
    first = items[0] if items else None
    if not isinstance(first, dict):
        return False
    return bool(look_up(first, text) is not MISSING or shape_of(first) or lists_in(first, text))


def _branch(nodes: Json, last: Any) -> list[Any]:
    """ChatGPT keeps a tree, with a branch for each edit and retry. The chat is the branch that was shown last."""
    nodes = {key: node for key, node in nodes.items() if isinstance(node, dict)}
    parents = {key: node["parent"] for key, node in nodes.items() if isinstance(node.get("parent"), str)}
    keys = list(nodes)
    if parents:
        if not (isinstance(last, str) and last in nodes):
            inner = set(parents.values())
            last = next((key for key in reversed(keys) if key not in inner), keys[-1])
        branch: dict[str, None] = {}
        while last in nodes and last not in branch:
            branch[last], last = None, parents.get(last)
        keys = list(reversed(branch))
    return [nodes[key]["message"] for key in keys if nodes[key].get("message") is not None]


def oldest_first(items: Iterator[Item], within: str) -> Iterator[Item]:
    """APIs list the newest message first. Only such a list is held in memory, to be turned round."""

    def time_of(item: Item) -> Any:
        shape = shape_of(item[1], within)
        time = item[1].get(shape.time) if shape and shape.time else None
        return (isinstance(time, str), time) if is_label(time) else None

    start: list[Item] = []
    for item in items:
        start.append(item)
        time, first = time_of(item), time_of(start[0])
        if time is not None and time < first:
            start += items
            times = list(map(time_of, start))
            if None not in times and all(earlier >= later for earlier, later in pairwise(times)):
                start.reverse()
        if time is None or time != first or len(start) > _MOST_TIES:
            break
    return chain(start, items)


def dialogue_in(message: Json) -> Any:
    """The id of the conversation that a message says it belongs to, or None."""
    for holder in (message, message.get("metadata")):
        if isinstance(holder, dict):
            labels = {_plain_name(key): value for key, value in holder.items() if is_label(value)}
            if (key := next((key for key in _DIALOGUE_KEYS if key in labels), None)) is not None:
                return labels[key]
    return None
