"""Gather a world from a file, a folder or Python data into one shape: a map of entities by id, with cues and facts."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from spacy_disambig.errors import DisambigError, WorldError, describe_value
from spacy_disambig.files.streams import files_in, naming_faults, place, suffix_of
from spacy_disambig.files.trees import RepeatedKeys, Steps
from spacy_disambig.lang.language import LANGUAGE_CODE, merged
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import FIRST_FIELDS
from spacy_disambig.world.reading.formats import FORMATS, SECTIONS, WorldFile
from spacy_disambig.world.reading.sections import is_sound, is_surely_section
from spacy_disambig.world.reading.translation_names import bare_name, translations_among, translations_beside

WorldSource = str | Path | Mapping[str, Any] | Sequence[Mapping[str, Any]]

_EXAMPLE = 'A world looks like {"lamp": {"display": "brass lamp"}}.'
_MOST_PROBLEMS = 50
_WORKBOOKS = ("xlsx", "xls", "ods", "numbers")
_OF_ENTITIES_ONLY = {*FIRST_FIELDS, "subject"} - {"id", "location"}


class Origin(NamedTuple):
    file: WorldFile
    steps: Steps

    @property
    def line(self) -> int | None:
        lines = self.file.lines or {}
        return next(filter(None, (lines.get(self.steps[:end]) for end in range(len(self.steps), 0, -1))), None)

    def __str__(self) -> str:
        if not self.file.format:  # Python data
            return str(self.file.path) + "".join(f"[{step!r}]" for step in self.steps[1:])
        return place(self.file.path, self.line)


def gather(source: WorldSource) -> "Gathering":
    """Its `data` is plain, and yet to be validated. Python data is left as it was."""
    if source == "":  # as a path, it would be the current folder
        raise WorldError(["No world was given: its path is empty."])
    is_pipe = _is_path(source) and not can_be_read_again(source)
    gathering = Gathering(source, keeps_origins=is_pipe)
    if gathering.problems:  # this time with their lines
        raise WorldError(gathering.problems if is_pipe else Gathering(source).problems)
    return gathering


@contextmanager
def naming_lines(source: WorldSource) -> Iterator[str]:
    """Gives the name for a validator to use, and puts the file and line in its place in any fault."""
    name = str(source) if _is_path(source) else "world"
    try:
        yield name
    except WorldError as error:
        places = Places(source)
        faults = (problem.removeprefix(f"{name}: ") for problem in error.problems)
        raise WorldError(f"{places.of(fault) or name}: {fault}" for fault in faults) from None


class Places:
    """Where things were written. The files are read again for it, so that a sound world never pays for it."""

    def __init__(self, source: WorldSource) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they were given the first time
            gathering = Gathering(source if can_be_read_again(source) else {})
        self.gathering, self.files, self._origins = gathering, gathering.files, gathering.origins

    def of(self, text: str) -> Origin | None:
        """For text that starts with a place in the world, as "lamp.location: ..." does. An id may hold a dot."""
        ends = [found.start() for found in re.finditer(r"\.|: |$", text[:1000])]
        return next((self._origins[text[:end]] for end in reversed(ends) if text[:end] in self._origins), None)


def _is_path(source: WorldSource) -> bool:
    return isinstance(source, str | Path)


def can_be_read_again(source: WorldSource) -> bool:
    return isinstance(source, str | Path) and (Path(source).is_file() or Path(source).is_dir())


class Gathering:
    def __init__(self, source: WorldSource, keeps_origins: bool = True) -> None:
        self.keeps_origins = keeps_origins
        self.files: list[WorldFile] = []
        self.translation_files: dict[Path, str] = {}  # with their languages; they are not read here
        self.problems: list[str] = []
        self.origins: dict[str, Origin] = {}  # by id, "facts[N]" and "cues.KEY"
        self._entities: Json = {}
        self._rest: Json = {}
        self._is_folder = isinstance(source, str | Path) and Path(source).is_dir()
        if not isinstance(source, str | Path):
            self.files.append(WorldFile(Path("world"), values=[source]))
        else:
            self._read_files(Path(source))
        is_whole = not self._is_folder and bool(self.files) and _is_in_shape(self.files[0].values)
        for file in self.files if keeps_origins or not is_whole else ():
            for position, value in enumerate(file.values):
                self._add(value, Origin(file, (position,)), is_whole)
        if is_whole:  # the validator reports its faults, all at once
            self.problems = []
        self.data = self.files[0].values[0] if is_whole else {"entities": self._entities, **self._rest}

    def _read_files(self, source: Path) -> None:
        paths = list(_world_files(source)) if self._is_folder else [source]
        self.translation_files = translations_among(paths, source) if self._is_folder else translations_beside(source)
        for path in (path for path in paths if path not in self.translation_files):
            file = WorldFile(path, {} if self.keeps_origins else None)
            try:
                with naming_faults(path):
                    file.read()
            except DisambigError as error:
                self.problems.append(str(error))
                continue
            if is_log(file.values) and self._is_folder:
                warnings.warn(f"{path}: left out of the world, since it looks like a log.", stacklevel=1)
            elif is_log(file.values):
                self.problems.append(f"{path}: this looks like a log, not a world. The world comes first.")
            elif file.problems:
                self.problems += [f"{place(path, fault.line)}: {fault}" for fault in file.problems[:_MOST_PROBLEMS]]
            elif any(value is not None for value in file.values):
                self.files.append(file)
            elif not self._is_folder:
                self.problems.append(f"{path}: the file is empty, or has only headings. {_EXAMPLE}")
        if not self.files and not self.problems:
            endings = ", ".join(f".{suffix}" for suffix in FORMATS)
            self.problems.append(f"{source}: not a saved pipeline, and it has no world files ({endings}).")

    def _report(self, origin: Origin, problem: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(f"{origin}: {problem}")
        elif len(self.problems) == _MOST_PROBLEMS:
            self.problems.append(f"{origin}: there are more problems from here on. Mend those above first.")

    def _members(self, value: Any, origin: Origin) -> Iterator[tuple[Any, Any, Origin]]:
        for key in value.repeated if isinstance(value, RepeatedKeys) else ():
            where = Origin(origin.file, (*origin.steps, key))
            self._report(where, f"{key}: duplicate key: only the last would count. Merge them or rename one.")
        for step, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield step, item, Origin(origin.file, (*origin.steps, step))

    def _add(self, value: Any, origin: Origin, is_whole: bool = False) -> None:
        """A document, a line or a row."""
        is_map = isinstance(value, Mapping)
        if is_map and ("entities" in value or _holds_sections(value, is_whole)):
            for key, item, where in self._members(value, origin):
                self._add_section(key, item, where)
        elif self._is_folder and (origin.file.stem in ("cues", "facts") or is_surely_section(origin.file.stem, value)):
            self._add_section(origin.file.stem, value, origin)
        elif is_map and not is_whole and _is_fact(value):
            self._add_section("facts", value, origin)
        elif is_map and not is_whole and not all(isinstance(item, Mapping) for item in value.values()):
            self._add_record(value, origin)
        elif value is not None or not origin.file.format:
            self._add_section("entities", value, origin)

    def _add_section(self, name: str, value: Any, origin: Origin) -> None:
        is_map, is_list = isinstance(value, Mapping), isinstance(value, list | tuple)
        if name == "entities" and (is_map or is_list):
            for key, item, where in self._members(value, origin):
                self._add_entity(key, item, where) if is_map else self._add_record(item, where)
        elif name == "cues" and is_map:
            for key, words, where in self._members(value, origin):
                cues = self._rest.setdefault("cues", {})
                cues[key] = [*_as_list(cues[key]), *_as_list(words)] if key in cues else words
                self.origins[f"cues.{key}"] = where
        elif name == "facts" and (is_list or (is_map and _is_fact(value))):
            for _, fact, where in self._members(value, origin) if is_list else [(0, value, origin)]:
                facts = self._rest.setdefault("facts", [])
                if self.keeps_origins:
                    self.origins[f"facts[{len(facts)}]"] = where
                facts.append(fact)
        elif name not in SECTIONS:
            adds_to_it = is_sound(name, value) and is_sound(name, self._rest.get(name))
            self._rest[name] = merged(self._rest[name], value) if adds_to_it else value
            self.origins.setdefault(name, origin)
        elif value or name == "entities":
            expected = "a list" if name == "facts" else "an object"
            self._report(origin, f"{name}: expected {expected}, found {describe_value(value)}. {_EXAMPLE}")

    def _add_record(self, record: Any, origin: Origin) -> None:
        key = record.get("id") if isinstance(record, Mapping) else None
        if not isinstance(record, Mapping):
            example = '{"id": "lamp", "display": "brass lamp"}'
            self._report(origin, f"expected an entity, found {describe_value(record)}. Write it as {example}.")
        elif key is None or key == "":
            first = next((f' ("{value[:40]}")' for value in record.values() if isinstance(value, str)), "")
            self._report(origin, f'this entity{first} has no "id". Give it one, or remove it.')
        elif isinstance(key, bool) or not isinstance(key, str | int):
            self._report(origin, f"id: expected text, found {describe_value(key)}. Put it in double quotes.")
        else:
            self._add_entity(str(key), record, origin)

    def _add_entity(self, key: str, fields: Any, origin: Origin) -> None:
        if key in self._entities:
            may_translate = self._is_folder and LANGUAGE_CODE.fullmatch(bare_name(origin.file.path).rpartition(".")[2])
            advice = " If this file is a translation, move it into a folder translations/." if may_translate else ""
            first = self.origins.get(key)
            self._report(origin, f"{key}: duplicate id, first used at {first}. Merge them or rename one.{advice}")
            return
        self._entities[key] = fields
        if self.keeps_origins:
            self.origins[key] = origin


def _world_files(folder: Path) -> Iterator[Path]:
    paths = files_in(folder)
    pipelines = {path.parent for path in paths if path.name == "config.cfg" and (path.parent / "vocab").is_dir()}
    for path in paths:
        if suffix_of(path) in _WORKBOOKS and not any(other.stem == path.stem for other in paths if other != path):
            warnings.warn(f"{path}: left out of the world. Save each of its sheets as CSV.", stacklevel=1)
        elif (
            suffix_of(path) in FORMATS and not path.name.endswith(".schema.json") and pipelines.isdisjoint(path.parents)
        ):
            yield path


def _is_in_shape(values: list[Any]) -> bool:
    if len(values) != 1 or not isinstance(value := values[0], Mapping):
        return False
    if "entities" in value:
        return not isinstance(value["entities"], list | tuple)
    return isinstance(value.get("id", {}), Mapping)


def _holds_sections(value: Mapping[str, Any], is_whole: bool) -> bool:
    """In a file that is just the entities, "facts" may be an entity's id."""
    if is_whole:
        return False
    others = [key for key in value if key not in (*SECTIONS, "translations")]
    if others and not all(is_surely_section(key, value[key]) for key in others):
        return False
    return bool(others) or isinstance(value.get("cues"), Mapping) or "facts" in value or "translations" in value


def _is_fact(value: Mapping[str, Any]) -> bool:
    return isinstance(value.get("subject"), str | int) and _OF_ENTITIES_ONLY.intersection(value) == {"subject"}


def is_log(values: list[Any]) -> bool:
    first = values[0] if values else None
    first = first[0] if isinstance(first, list) and first else first
    if not isinstance(first, dict) or "entities" in first:
        return False
    is_turn = isinstance(first.get("text"), str) and _OF_ENTITIES_ONLY.isdisjoint(first)
    return is_turn or isinstance(first.get("messages"), list)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
