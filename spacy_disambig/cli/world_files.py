"""Read a world as its files have it, and write it back with some entities changed."""

import shutil
from collections import defaultdict
from pathlib import Path

from spacy_disambig.authoring.rewriting import TABLES, convert, rewrite
from spacy_disambig.batch.output import naming_errors, refuse_to_overwrite, scratch_beside, write_text
from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.files.streams import files_in, suffix_of
from spacy_disambig.files.trees import Steps
from spacy_disambig.lang.language import Language
from spacy_disambig.types import Json
from spacy_disambig.world.reading.formats import FORMATS
from spacy_disambig.world.reading.gathering import Gathering, naming_lines
from spacy_disambig.world.reading.translation_files import Translations
from spacy_disambig.world.reading.translation_names import bare_name
from spacy_disambig.world.world import World

Changes = dict[Path, dict[Steps, Json]]  # new fields, by the file and the place in it


class WorldFiles:
    def __init__(self, path: Path, language: Language, command: str) -> None:
        if not (path.is_file() or path.is_dir()) and path.exists():
            raise DisambigError(f"{path}: {command} reads a world twice, so it needs a file. Save it as one.")
        self.path, self.code = path, language.code
        self.gathering = Gathering(path)
        self.translations = Translations(self.gathering)
        if self.gathering.problems or self.translations.problems:
            raise WorldError([*self.gathering.problems, *self.translations.problems])
        self.gathering.warn_of_doubts()
        self.is_translated = self.code in self.translations.by_language
        with naming_lines(path) as name:
            self.world = World(self.translations.world_in(self.code), language, name)

    def written(self, entity_id: str) -> Json | None:
        """Its fields: in the translation, where the language has one."""
        if self.is_translated:
            return self.translations.by_language[self.code].entities.get(entity_id)
        data = self.gathering.data
        return data.get("entities", data).get(entity_id)  # type: ignore[no-any-return]

    def write(self, changed: dict[str, Json], output: Path | None) -> None:
        """`changed` has the new fields of some entities, in place of what `written` gives."""
        gathering, translations, data = self.gathering, self.translations, self.gathering.data
        if self.is_translated:
            origins = {key: translations.origins[self.code, "entities", key] for key in changed}
            translations.by_language[self.code].entities.update(changed)
        else:
            origins = {key: gathering.origins[key] for key in changed}
            data = data | {"entities": data["entities"] | changed} if "entities" in data else data | changed
        changes: Changes = defaultdict(dict)
        for key, origin in origins.items():
            changes[origin.file.path][origin.steps] = changed[key]
        with naming_errors(output or "stdout", "written"):
            _write(self.path, gathering, translations, data, changes, output)


def _write(
    world: Path, gathering: Gathering, translations: Translations, data: Json, changes: Changes, output: Path | None
) -> None:
    """In the format that the output's name asks for, or else as it came."""
    asked = FORMATS.get(suffix_of(output)) if output else "json" if world.is_dir() else None
    first, files = gathering.files[0], (*gathering.files, *translations.files)
    fixed = [file for file in files if not file.can_be_rewritten and (file.path in changes or world.is_file())]
    if fixed and output is not None and asked in (None, *TABLES):
        raise DisambigError(f"{fixed[0].path}: can't be written back in its own form. End -o in .json or .yaml.")
    if fixed:
        write_text(convert(translations.inlined(data), asked or "json"), output)
    elif world.is_dir() and output is not None and asked is None:
        changed = (file for file in files if file.path in changes)
        _write_folder(world, {file.path: rewrite(file, changes[file.path], file.format) for file in changed}, output)
    elif asked is None or (world.is_file() and (asked == first.format or {asked, first.format} <= {*TABLES})):
        beside = _translations_beside(world, translations, changes, output)
        write_text(rewrite(first, changes[first.path], asked or first.format), output)
        for path, text in beside.items():
            write_text(text, path)
    else:
        write_text(convert(translations.inlined(data), asked), output)


def _translations_beside(
    world: Path, translations: Translations, changes: Changes, output: Path | None
) -> dict[Path, str]:
    """They follow their world: sorted.json gets a sorted.es.json."""
    if output is None:
        if any(file.path in changes for file in translations.files):
            raise DisambigError("The translation has a file of its own, so it can't be printed. Give -o a file.")
        return {}
    texts = {}
    for file in translations.files:
        path = output.with_name(bare_name(output) + file.path.name.removeprefix(bare_name(world)))
        refuse_to_overwrite(path, file.path)
        texts[path] = rewrite(file, changes[file.path], file.format)
    return texts


def _write_folder(world: Path, texts: dict[Path, str], output: Path) -> None:
    """A copy of the folder, which appears whole or not at all."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DisambigError(f"{output}: exists already. Choose a new or empty folder.")
    scratch = scratch_beside(output.resolve())
    try:
        for path in files_in(world):
            copy = scratch / path.relative_to(world)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path in texts:
                write_text(texts[path], copy)
            else:
                shutil.copyfile(path, copy)
        scratch.replace(output.resolve())
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
