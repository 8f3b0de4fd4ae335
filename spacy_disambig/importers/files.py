"""Make a world of a file or a folder: another tool's, or a world in any format."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacy_disambig.errors import DisambigError, WorldError, describe_value
from spacy_disambig.files.streams import files_in, naming_faults, suffix_of
from spacy_disambig.importers import alexa, dbt, lorebook, rasa, ruler
from spacy_disambig.importers.draft import Draft
from spacy_disambig.types import Json
from spacy_disambig.world.reading.columns import Columns, read_columns
from spacy_disambig.world.reading.fields import ENTITY_FIELDS
from spacy_disambig.world.reading.formats import FORMATS, WorldFile
from spacy_disambig.world.reading.gathering import WithColumns, gather, naming_lines
from spacy_disambig.world.reading.other_tools import DESCRIPTIONS, Tool
from spacy_disambig.world.reading.translation_files import Translations
from spacy_disambig.world.reading.validation import check_file_size, validate

_READERS: dict[Tool, Callable[[list[Any], Draft], None]] = {
    "ruler": ruler.read_patterns,
    "lorebook": lorebook.read_lorebook,
    "rasa": rasa.read_nlu,
    "alexa": alexa.read_slot_types,
    "dbt": dbt.read_schema,
}
_GENERATED = {"dbt_packages", "target", "node_modules", "site-packages"}  # folders in a project that are not its own


class Imported(NamedTuple):
    world: Json
    tool: Tool | None
    description: str
    taken: dict[str, str]  # the field that each column was read as, where that is not its own
    unused: Sequence[str] = ()  # an export's columns that no words are matched against


class _EveryField:
    def __contains__(self, field: object) -> bool:
        return True


def convert_file(path: str | Path, *, columns: Mapping[str, str | Sequence[str]] | None = None) -> Json:
    """A world for `build`, from a file or folder that `spacy-disambig import` takes.

    That is spaCy ruler patterns, a SillyTavern lorebook, Rasa's training data, an Alexa model, a dbt schema, or a world
    in any format. `columns` names a world's column or key for each field, as in {"id": "SKU", "attributes": "*"}.
    Warns of what it leaves out, and raises DisambigError for a file that can't be read.
    """
    if not isinstance(path, str | Path):
        raise DisambigError(f"path: expected the path of a file or folder, found {describe_value(path)}.")
    if path == "":
        raise DisambigError("No file was given: its path is empty.")
    if not isinstance(columns, Mapping | None):
        raise DisambigError(f'columns: expected a dict such as {{"id": "SKU"}}, found {describe_value(columns)}.')
    return read_source(Path(path), read_columns(columns)).world


def read_source(path: Path, columns: Columns) -> Imported:
    files = _files_of_tools(path)
    if not files:
        return _read_world(WithColumns(path, columns))
    tool = files[0].tool
    assert tool
    if other := next((file for file in files if file.tool != tool), None):
        assert other.tool
        both = f"{files[0].path} is {DESCRIPTIONS[tool]}, but {other.path} is {DESCRIPTIONS[other.tool]}"
        raise DisambigError(f"{both}. Import one kind at a time.")
    if columns:
        raise DisambigError(f"{path}: this is {DESCRIPTIONS[tool]}, which has no columns. Leave out --column.")
    world = {"entities": _convert(tool, files, path)}
    validate(world, str(path))
    return Imported(world, tool, DESCRIPTIONS[tool], {})


def _convert(tool: Tool, files: list[WorldFile], source: Path) -> Json:
    draft = Draft()
    for file in files:  # one by one, so that a fault names its file
        with naming_faults(file.path):
            _READERS[tool](file.values, Draft() if len(files) > 1 else draft)
    if len(files) > 1:  # and as one, since a synonym in one file may be in a lookup of another
        _READERS[tool]([value for file in files for value in file.values], draft)
    draft.warn(str(source))
    if not draft.entities:
        raise DisambigError(f"{source}: this is {DESCRIPTIONS[tool]}, but it lists nothing that could be an entity.")
    return draft.entities


def _files_of_tools(source: Path) -> list[WorldFile]:
    if source.is_dir():
        paths = [path for path in files_in(source) if _GENERATED.isdisjoint(path.relative_to(source).parts)]
        paths = [path for path in paths if FORMATS.get(suffix_of(path)) in ("json", "jsonl", "yaml")]
    else:  # a pipe can't be read twice
        is_table = FORMATS.get(suffix_of(source)) in ("csv", "tsv") or suffix_of(source).startswith("xls")
        paths = [source] if source.is_file() and not is_table else []
    files, faults = [], []
    for path in paths:
        check_file_size(path)
        try:
            files += [file for file in WorldFile(path, text_fields=_EveryField()).read() if file.tool]
        except DisambigError as error:
            faults.append(error)
    for fault in faults if files else ():
        warnings.warn(f"left out {fault}", stacklevel=1)
    return files


def _read_world(source: WithColumns) -> Imported:
    gathering = gather(source)
    translations = Translations(gathering)
    if translations.problems:
        raise WorldError(translations.problems)
    with naming_lines(source) as name:
        validate(translations.world_in(None), name)
    world = translations.inlined(gathering.data)
    world = world if "entities" in world else {"entities": world}
    plans = [plan for file in gathering.files for plan in file.plans]
    taken = {heading: field for plan in plans for heading, field in plan.taken.items()}
    is_export = bool(taken) or any(plan.is_export for plan in plans)
    entities = {key: _tidied(fields, taken, is_export) for key, fields in world["entities"].items()}
    unused = dict.fromkeys(heading for plan in plans if plan.is_export for heading in plan.unused)
    return Imported(world | {"entities": entities}, None, str(source.path), taken, list(unused))


def _tidied(fields: Json, taken: Mapping[str, str], is_export: bool) -> Json:
    """An export's other columns are marked as its author's own, or each load would warn that they are ignored."""
    return {
        f"_{name}" if is_export and name not in ENTITY_FIELDS and not name.startswith("_") else name: value
        for name, value in sorted(fields.items(), key=lambda field: field[0] not in ENTITY_FIELDS)
        if name != "id" and (name in ENTITY_FIELDS or name not in taken)
    }
