"""`spacy-disambig migrate`."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.findings import counted, listing, quote
from spacy_disambig.authoring.migrate import TIER_FIELDS, Migration, migrate_translation, migrate_world
from spacy_disambig.authoring.rewriting import TABLES, convert, rewrite
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import choose_file, naming_errors, refuse_to_overwrite, scratch_beside, write_text
from spacy_disambig.cli.options import LangOption, PipelineOptions, is_saved_pipeline
from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.files.streams import files_in, suffix_of
from spacy_disambig.files.trees import Steps
from spacy_disambig.lang.own import choose_language
from spacy_disambig.types import Json
from spacy_disambig.world.reading.formats import FORMATS
from spacy_disambig.world.reading.gathering import Gathering, naming_lines
from spacy_disambig.world.reading.translation_files import Translations
from spacy_disambig.world.reading.translation_names import bare_name
from spacy_disambig.world.world import World

Changes = dict[Path, dict[Steps, Json]]  # new fields, by the file and the place in it

_MOST_PROPOSALS = 20


def migrate(
    world: Annotated[Path, typer.Argument(metavar="WORLD", help="A world file, or a folder of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write the new world; - is standard output.")],
    adjectives: Annotated[
        bool, typer.Option("--adjectives", help="Write the proposed adjectives too. This can change decisions.")
    ] = False,
    lang: LangOption = None,
) -> None:
    """Sort plain aliases into primary, qualified and ambiguous ones, and propose adjectives.

    With the --lang of a translation, it sorts that translation's aliases.

    Example: spacy-disambig migrate corpus/town/world.json -o sorted.json
    """
    file = choose_file(output, *PipelineOptions(lang=lang).inputs(world))
    if not (world.is_file() or world.is_dir()) and world.exists():
        raise DisambigError(f"{world}: migrate reads a world twice, so it needs a file. Save it as one.")
    if is_saved_pipeline(world):
        raise DisambigError(f"{world}: a saved pipeline. Migrate the world that it was built from.")
    gathering = Gathering(world)
    translations, language = Translations(gathering), choose_language(lang or "en")
    if gathering.problems or translations.problems:
        raise WorldError([*gathering.problems, *translations.problems])
    code, data = language.code, gathering.data
    with naming_lines(world) as name:
        loaded = World(translations.world_in(code), language, name)
    if code in translations.by_language:
        migration = migrate_translation(translations.as_written(code), loaded, adjectives)
        changed = [(translations.origins[code, "entities", key], fields) for key, fields in migration.changed.items()]
        translations.by_language[code].entities.update(migration.changed)
    else:
        migration = migrate_world(data, loaded, adjectives)
        changed, data = [(gathering.origins[key], fields) for key, fields in migration.changed.items()], migration.data
    changes: Changes = defaultdict(dict)
    for origin, fields in changed:
        changes[origin.file.path][origin.steps] = fields
    with naming_errors(file or "stdout", "written"):
        _write(world, gathering, translations, data, changes, file)
    for line in _summary(migration, adjectives):
        typer.echo(printable(line), err=True)


def _write(
    world: Path, gathering: Gathering, translations: Translations, data: Json, changes: Changes, output: Path | None
) -> None:
    """In the format that the output's name asks for, or else as it came."""
    asked = FORMATS.get(suffix_of(output)) if output else "json" if world.is_dir() else None
    first = gathering.files[0]
    if world.is_dir() and output is not None and asked is None:
        changed = (file for file in (*gathering.files, *translations.files) if file.path in changes)
        _write_folder(world, {file.path: rewrite(file, changes[file.path], file.format) for file in changed}, output)
    elif asked is None or (world.is_file() and (asked == first.format or {asked, first.format} <= {*TABLES})):
        beside = _translations_beside(world, translations, changes, output)
        write_text(rewrite(first, changes[first.path], asked or first.format), output)
        for path, text in beside.items():
            write_text(text, path)
    else:
        inline = {code: translation.to_dict() for code, translation in translations.by_language.items()}
        whole = (data if "entities" in data else {"entities": data}) | {"translations": inline}
        write_text(convert(whole if inline else data, asked), output)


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


def _summary(migration: Migration, wrote_adjectives: bool) -> Iterator[str]:
    tiers = ", ".join(f"{migration.moved[name]:,} {name.partition('_')[0]}" for name in TIER_FIELDS.values())
    yield f"Sorted {counted(migration.moved.total(), 'alias', 'aliases')}: {tiers}."
    left = defaultdict(list)
    for entity_id, alias, reason in migration.left:
        left[reason].append(f"{quote(alias)} ({entity_id})")
    for reason, aliases in left.items():
        yield f"Left {listing(aliases)} in aliases: {reason}."
    if proposals := list(migration.adjectives.items()):
        whom = counted(len(proposals), "entity", "entities")
        yield f"Added adjectives to {whom}:" if wrote_adjectives else f"--adjectives would add these to {whom}:"
        yield from (f"  {entity_id}: {', '.join(words)}" for entity_id, words in proposals[:_MOST_PROPOSALS])
        if len(proposals) > _MOST_PROPOSALS:
            yield f"  and {len(proposals) - _MOST_PROPOSALS:,} more"
