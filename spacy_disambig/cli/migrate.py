"""`spacy-disambig migrate`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.findings import counted, listing, quote
from spacy_disambig.authoring.migrate import TIER_FIELDS, Migration, migrate_world
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import encode_line, open_output, refuse_to_overwrite
from spacy_disambig.cli.options import LangOption, naming_errors
from spacy_disambig.lang.language import load_language
from spacy_disambig.world.reading import read_world_file
from spacy_disambig.world.world import World

_MOST_PROPOSALS = 20


def migrate(
    world: Annotated[Path, typer.Argument(metavar="WORLD", help="A world file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write the new world; - is standard output.")],
    adjectives: Annotated[
        bool, typer.Option("--adjectives", help="Write the proposed adjectives too. This can change decisions.")
    ] = False,
    lang: LangOption = None,
) -> None:
    """Sort plain aliases into primary, qualified and ambiguous ones, and propose adjectives.

    Example: spacy-disambig migrate corpus/town/world.json -o sorted.json
    """
    file = None if output == Path("-") else output
    if file is not None:
        refuse_to_overwrite(file, world)
    data = read_world_file(world)
    migration = migrate_world(data, World(data, load_language(lang or "en"), str(world)), adjectives)
    with naming_errors(file or "stdout", "written"), open_output(file) as out:
        out.write(encode_line(json.dumps(migration.data, ensure_ascii=False, indent=2)))
        out.flush()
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
