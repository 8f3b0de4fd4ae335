"""`spacy-disambig migrate`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.findings import counted, listing, quote
from spacy_disambig.authoring.migrate import TIER_FIELDS, Migration, migrate_translation, migrate_world
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import choose_file
from spacy_disambig.cli.options import LangOption, PipelineOptions, is_saved_pipeline
from spacy_disambig.cli.world_files import WorldFiles
from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.own import choose_language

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
    if is_saved_pipeline(world):
        raise DisambigError(f"{world}: a saved pipeline. Migrate the world that it was built from.")
    files = WorldFiles(world, choose_language(lang or "en"), "migrate")
    if files.is_translated:
        migration = migrate_translation(files.translations.as_written(files.code), files.world, adjectives)
    else:
        migration = migrate_world(files.gathering.data, files.world, adjectives)
    files.write(migration.changed, file)
    for line in _summary(migration, adjectives):
        typer.echo(printable(line), err=True)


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
