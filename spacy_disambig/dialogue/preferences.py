"""What a user has answered in earlier dialogues. It puts their usual choice first in a question, and never chooses."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from spacy_disambig.encoding import decode
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.types import Json

_VERSION = 1


class Preferences:
    """Give one to each `Dialogue` of a user. With a `path`, it is read from there and saved after every answer."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path)
        self._chosen = Counter(_read_file(self.path) if self.path else {})

    @property
    def chosen(self) -> dict[str, int]:
        """How often each entity was the answer."""
        return dict(self._chosen)

    def add(self, entities: Iterable[str]) -> None:
        """Count one more answer for each of these entities."""
        if self.path is not None:  # another process may have added to it
            self._chosen = Counter(_read_file(self.path))
        self._chosen.update(entities)
        self._save()

    def clear(self) -> None:
        """Forget every answer."""
        self._chosen.clear()
        self._save()

    def to_dict(self) -> Json:
        """As plain, versioned JSON, for a store of your own."""
        return {"version": _VERSION, "chosen": self.chosen}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Preferences":
        """Read what `to_dict` gave. The result has no path."""
        preferences = cls()
        preferences._chosen.update(_read_record(record, "preferences"))
        return preferences

    def _save(self) -> None:
        """Write a new file and rename it, so that a crash leaves the old one whole."""
        if self.path is None:
            return
        target = self.path.resolve()
        try:
            with ExitStack() as cleanup:
                with NamedTemporaryFile("w", encoding="utf-8", dir=target.parent, delete=False) as file:
                    cleanup.callback(Path(file.name).unlink, missing_ok=True)
                    json.dump(self.to_dict(), file, indent=2)
                if target.exists():
                    shutil.copymode(target, file.name)
                Path(file.name).replace(target)
        except OSError as error:
            raise DisambigError(f"{self.path}: the preferences can't be saved: {error.strerror}.") from None


def _read_file(path: Path) -> dict[str, int]:
    if not path.parent.is_dir():
        raise DisambigError(f'{path}: there is no folder "{path.parent}" to keep the preferences in.')
    try:
        text = decode(path.read_bytes())
        if not text.strip():
            return {}
        record = json.loads(text)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise DisambigError(f"{path}: the preferences can't be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise DisambigError(f"{path}: these preferences are not JSON ({error}). Fix the file or delete it.") from None
    return _read_record(record, str(path))


def _read_record(record: Any, source: str) -> dict[str, int]:
    version, chosen = (record.get(key) if isinstance(record, Mapping) else None for key in ("version", "chosen"))
    if isinstance(version, int) and version > _VERSION:
        raise DisambigError(f"{source}: saved by a later version of spacy_disambig. Upgrade to read it.")
    if version != _VERSION or not isinstance(chosen, Mapping):
        raise DisambigError(f'{source}: expected preferences, as {{"version": 1, "chosen": {{id: count}}}}.')
    for entity, count in chosen.items():
        if isinstance(count, bool) or not isinstance(count, int) or count < 0:
            raise DisambigError(f"{source}: chosen.{entity}: expected a count, found {describe_value(count)}.")
    return dict(chosen)
