"""Gather a world from a file, a folder or Python data into one shape: a map of entities by id, with cues and facts."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy_disambig.errors import DisambigError, WorldError, describe_value, did_you_mean
from spacy_disambig.files.streams import files_in, place, suffix_of
from spacy_disambig.files.trees import RepeatedKeys, Steps
from spacy_disambig.files.workbooks import WORKBOOK_SUFFIXES
from spacy_disambig.lang.language import LANGUAGE_CODE, merged
from spacy_disambig.types import Json
from spacy_disambig.world.reading.columns import Columns
from spacy_disambig.world.reading.doubts import Sample, doubts
from spacy_disambig.world.reading.fields import FIRST_FIELDS, suggest_field
from spacy_disambig.world.reading.formats import SECTIONS, SUFFIXES, WorldFile
from spacy_disambig.world.reading.other_tools import how_to_convert, loads_as_world
from spacy_disambig.world.reading.sections import is_sound, is_surely_section
from spacy_disambig.world.reading.translation_names import (
    bare_name,
    translations_among,
    translations_beside,
    without_sources,
)
from spacy_disambig.world.reading.validation import check_file_size


@dataclass(frozen=True, slots=True)
class WithColumns:
    """A world's file or folder, and which of its columns hold which fields."""

    path: Path
    columns: Columns


WorldSource = str | Path | WithColumns | Mapping[str, Any] | Sequence[Mapping[str, Any]]

_EXAMPLE = 'A world looks like {"lamp": {"display": "brass lamp"}}.'
_EMPTY = f"the file is empty, or has only headings. {_EXAMPLE}"
_MOST_PROBLEMS = 50
_OTHER_WORKBOOKS = ("xls", "ods", "numbers")
_SAMPLE = 500  # entities of each file
_FEWEST_JUDGED = 5  # smaller files are judged together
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
    if isinstance(source, WithColumns):
        check_file_size(source.path)
    is_pipe = _path_of(source) is not None and not can_be_read_again(source)
    gathering = Gathering(source, keeps_origins=is_pipe)
    if gathering.problems:  # this time with their lines
        raise WorldError(gathering.problems if is_pipe else _gather_again(source).problems)
    gathering.warn_of_doubts()
    return gathering


def _gather_again(source: WorldSource) -> "Gathering":
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they were given the first time
        return Gathering(source)


@contextmanager
def naming_lines(source: WorldSource) -> Iterator[str]:
    """Gives the name for a validator to use, and puts the file and line in its place in any fault."""
    name = str(source) if isinstance(source, str) else str(_path_of(source) or "world")
    try:
        yield name
    except WorldError as error:
        places = Places(source)
        faults = (problem.removeprefix(f"{name}: ") for problem in error.problems)
        raise WorldError(f"{places.of(fault) or name}: {fault}" for fault in faults) from None


class Places:
    """Where things were written. The files are read again for it, so that a sound world never pays for it."""

    def __init__(self, source: WorldSource) -> None:
        gathering = _gather_again(source if can_be_read_again(source) else {})
        self.gathering, self.files, self._origins = gathering, gathering.files, gathering.origins

    def of(self, text: str) -> Origin | None:
        """For text that starts with a place in the world, as "lamp.location: ..." does. An id may hold a dot."""
        ends = [found.start() for found in re.finditer(r"\.|: |$", text[:1000])]
        return next((self._origins[text[:end]] for end in reversed(ends) if text[:end] in self._origins), None)


def _path_of(source: WorldSource) -> Path | None:
    return source.path if isinstance(source, WithColumns) else Path(source) if isinstance(source, str | Path) else None


def can_be_read_again(source: WorldSource) -> bool:
    return (path := _path_of(source)) is not None and (path.is_file() or path.is_dir())


class Gathering:
    def __init__(self, source: WorldSource, keeps_origins: bool = True) -> None:
        self.keeps_origins = keeps_origins
        self.files: list[WorldFile] = []
        self.translation_files: dict[Path, str] = {}  # with their languages; they are not read here
        self.problems: list[str] = []
        self.origins: dict[str, Origin] = {}  # by id, "facts[N]" and "cues.KEY"
        self._entities: Json = {}
        self._rest: Json = {}
        self._sound: set[str] = set()  # the optional sections that have their right shape
        self._path = _path_of(source)
        self._is_folder = self._path is not None and self._path.is_dir()
        self._counts: list[int] = []  # of each file's entities
        self.columns = source.columns if isinstance(source, WithColumns) else ()
        if self._path is None:
            self.files.append(WorldFile(Path("world"), values=[source]))
        else:
            self._read_files(self._path)
        is_whole = not self._is_folder and len(self.files) == 1 and _is_in_shape(self.files[0].values)
        known = len(self.problems)
        for file in self.files if keeps_origins or not is_whole else ():
            before = len(self._entities)
            for position, value in enumerate(file.values):
                self._add(value, Origin(file, (position,)), is_whole)
            self._counts.append(len(self._entities) - before)
        if is_whole:  # the validator reports its faults, all at once
            del self.problems[known:]
        self.data = self.files[0].values[0] if is_whole else {"entities": self._entities, **self._rest}

    def warn_of_doubts(self) -> None:
        """From a sample, so that it costs a large world nothing."""
        entities = self.data.get("entities", self.data)
        if not isinstance(entities, Mapping):
            return
        items, pooled = iter(entities.items()), Sample()
        samples: list[tuple[object, Sample, list[WorldFile]]] = []
        for file, count in zip(self.files, self._counts if len(self.files) > 1 else [len(entities)], strict=True):
            every = islice(items, 0, count, count // _SAMPLE + 1)
            sample = [(key, fields) for key, fields in every if isinstance(fields, Mapping) and not file.tool]
            if count >= _FEWEST_JUDGED or len(self.files) == 1:
                samples.append((file.path, sample, [file]))
            else:
                pooled += sample
        has_chosen = any(field.startswith("attributes") for field, _ in self.columns)
        for name, sample, files in [*samples, (self._path, pooled, self.files)]:
            taken = {heading for file in files for plan in file.plans for heading in plan.taken}
            is_settled = has_chosen or all(file.is_shop for file in files)
            for doubt in doubts(sample, None if is_settled else taken, self._path is not None):
                warnings.warn(f"{name}: {doubt}", stacklevel=1)

    def _read_files(self, source: Path) -> None:
        paths = list(_world_files(source)) if self._is_folder else [source]
        self.translation_files = translations_among(paths, source) if self._is_folder else translations_beside(source)
        paths = [path for path in paths if path not in self.translation_files]
        texts = [path for path in paths if suffix_of(path) not in WORKBOOK_SUFFIXES]
        others = [file for path in texts or paths for file in self._read_file(path) if file.tool]
        for path in paths if texts else ():
            if suffix_of(path) in WORKBOOK_SUFFIXES:
                self._read_workbook_among_others(path)
        for tool, file in {file.tool: file for file in reversed(others) if file.tool}.items():
            if self.files:
                warnings.warn(f"{file.path}: {how_to_convert(tool, source)}", stacklevel=1)
            else:
                self.problems = [f"{file.path}: {how_to_convert(tool, source)}"]
        if not self.files and not self.problems:
            endings = ", ".join(f".{suffix}" for suffix in SUFFIXES)
            lack = f"not a saved pipeline, and it has no world files ({endings})." if self._is_folder else _EMPTY
            self.problems.append(f"{source}: {lack}")
        if not self.problems:
            self._check_columns(source)

    def _read_file(self, path: Path, takes_exports: bool = True) -> list[WorldFile]:
        try:
            files = WorldFile(path, {} if self.keeps_origins else None, columns=self.columns).read(takes_exports)
        except DisambigError as error:
            self.problems.append(str(error))
            return []
        for file in files:
            if file.tool and not loads_as_world(file.tool, file.values):
                continue
            if is_log(file.values) and (self._is_folder or len(files) > 1):
                warnings.warn(f"{file.path}: left out of the world, since it looks like a log.", stacklevel=1)
            elif is_log(file.values):
                self.problems.append(f"{file.path}: this looks like a log, not a world. The world comes first.")
            elif file.problems:
                faults = file.problems[:_MOST_PROBLEMS]
                self.problems += [f"{place(file.path, fault.line)}: {fault}" for fault in faults]
            elif any(value is not None for value in file.values):
                self.files.append(file)
        return files

    def _read_workbook_among_others(self, path: Path) -> None:
        """It may be what the other files were saved from, or have nothing to do with them. So its faults only warn."""
        files, problems = len(self.files), len(self.problems)
        sheets = self._read_file(path, takes_exports=False)
        reasons = [*self.problems[problems:], *_reasons_to_leave_out(sheets, self.files[:files])]
        if reasons:
            del self.files[files:], self.problems[problems:]
            warnings.warn(f"{path}: left out of the world. {reasons[0].removeprefix(f'{path}: ')}", stacklevel=1)

    def _check_columns(self, source: Path) -> None:
        plans = [plan for file in self.files for plan in file.plans]
        found = {column for plan in plans for column in plan.found}
        headings = list(dict.fromkeys(heading for plan in plans for heading in plan.headings if heading))
        for field, heading in (column for column in self.columns if column not in found):
            advice = did_you_mean(heading, headings) or f"It has {', '.join(headings[:_MOST_PROBLEMS]) or 'none'}."
            self.problems.append(f'{source}: no column "{heading}" for the {field}. {advice}')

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
                if key in cues:
                    cues[key] = cues[key] if isinstance(cues[key], list) else _as_list(cues[key])
                    cues[key] += _as_list(words)
                else:
                    cues[key] = list(words) if isinstance(words, list) else words
                self.origins[f"cues.{key}"] = where
        elif name == "facts" and (is_list or (is_map and _is_fact(value))):
            for _, fact, where in self._members(value, origin) if is_list else [(0, value, origin)]:
                facts = self._rest.setdefault("facts", [])
                if self.keeps_origins:
                    self.origins[f"facts[{len(facts)}]"] = where
                facts.append(fact)
        elif name not in SECTIONS:
            self._add_optional(name, value)
            self.origins.setdefault(name, origin)
        elif value or name == "entities":
            expected = "a list" if name == "facts" else "an object"
            self._report(origin, f"{name}: expected {expected}, found {describe_value(value)}. {_EXAMPLE}")

    def _add_optional(self, name: str, value: Any) -> None:
        """Sound parts are merged. A table gives one for each row, so the cost is that of the part."""
        if not is_sound(name, value):
            self._rest[name] = value
            self._sound.discard(name)
            return
        section = self._rest[name] = self._rest[name] if name in self._sound else {}
        section |= merged({key: section[key] for key in value if key in section}, dict(value))
        self._sound.add(name)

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
    for path in without_sources(paths):
        if suffix_of(path) in _OTHER_WORKBOOKS:
            warnings.warn(f"{path}: left out of the world. Save it as .xlsx.", stacklevel=1)
        elif (
            suffix_of(path) in SUFFIXES
            and not path.name.endswith(".schema.json")
            and pipelines.isdisjoint(path.parents)
        ):
            yield path


def _reasons_to_leave_out(sheets: list[WorldFile], others: list[WorldFile]) -> Iterator[str]:
    ids = {key for file in others for key in _ids_in(file.values)} if sheets else ()
    for sheet in sheets:
        if any(plan.is_export for plan in sheet.plans):
            yield 'It has no "id" and "display" columns. Convert it with spacy-disambig import.'
        yield from (f'Another file has its id "{key}" too.' for key in _ids_in(sheet.values) if key in ids)
        for name in sheet.own_columns:
            if suggestion := suggest_field(name, FIRST_FIELDS):
                yield f'Its column "{name}" is no field. {suggestion}'


def _ids_in(value: Any) -> Iterator[str]:
    """Of entities or facts, in any of the shapes that a file may have."""
    if isinstance(value, list):
        yield from (key for item in value if isinstance(item, list | dict) for key in _ids_in(item))
    elif isinstance(value, dict) and "entities" in value:
        yield from _ids_in(value["entities"])
    elif isinstance(value, dict):
        is_record = not isinstance(value.get("id", {}), dict)
        yield from [str(value["id"])] if is_record else value.keys() - {*SECTIONS, "verbs"}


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
