"""Read a world file into plain data, keeping what a JSON parser would silently drop: repeated keys."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from spacy_disambig.encoding import decode
from spacy_disambig.errors import WorldError


class RepeatedKeys(dict[str, Any]):
    """A JSON object in which some keys were written more than once."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]


def _read_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else RepeatedKeys(pairs)


def read_world_file(path: Path) -> Any:
    try:
        text = decode(path.read_bytes())
        if not text.strip():
            raise WorldError(
                [f'{path}: the file is empty. A world looks like {{"lamp": {{"display": "brass lamp"}}}}.']
            )
        return json.loads(text, object_pairs_hook=_read_object)
    except OSError as error:
        problem = f"can't be read: {error.strerror}."
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"line {line}: not text in a known encoding. Save the file as UTF-8."
    except json.JSONDecodeError as error:
        problem = (
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Look just before there for a missing or extra comma, quote or bracket."
        )
    except RecursionError:
        problem = "not a world: its brackets are nested too deeply."
    raise WorldError([f"{path}: {problem}"])
