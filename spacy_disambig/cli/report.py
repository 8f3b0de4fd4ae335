"""`spacy-disambig report`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.findings import counted
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import choose_file, write_text
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.cli.options import JoinFilesOption, LangOption, PipelineOptions
from spacy_disambig.errors import DisambigError
from spacy_disambig.files.streams import suffix_of
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.report.data import ReportData
from spacy_disambig.report.page import render_page
from spacy_disambig.world.world import World

_MOST_PROBLEMS = 10


def report(
    annotated: Annotated[
        list[Path], typer.Argument(metavar="ANNOTATED", help="JSON Lines from annotate; - is standard input.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write; - is standard output.")],
    title: Annotated[str | None, typer.Option(help="The page's heading. By default, the log's name.")] = None,
    max_turns: Annotated[
        int, typer.Option(metavar="N", min=1, help="Leave out later turns, so that a browser can open the page.")
    ] = 200_000,
    join_files: JoinFilesOption = False,
    world_path: Annotated[
        Path | None,
        typer.Option("--world", metavar="WORLD", help="The log's world, to show names and to pick from all entities."),
    ] = None,
    lang: LangOption = None,
) -> None:
    """Show an annotated log as one HTML page, in which it can be reviewed and labelled.

    Example: spacy-disambig report annotated.jsonl -o report.html --world corpus/town/world.json
    """
    log = Log(annotated, Layout(joins_files=join_files, is_annotated=True))
    pipeline = PipelineOptions(lang=lang)
    if lang and not world_path:
        raise DisambigError("--lang chooses the language of the world's names. Give --world too.")
    file = choose_file(output, *log.inputs, *(pipeline.inputs(world_path) if world_path else ()))
    for path in log.paths:
        if suffix_of(path) in ("csv", "tsv", "spacy"):
            raise DisambigError(f"{path}: a report is made from JSON Lines. Run annotate with -o NAME.jsonl.")
    world = find_kb(pipeline.load(world_path)).world if world_path else None
    data, lines = ReportData(), iter(log)
    for line in islice(lines, max_turns):
        data.add(line)
    if len(data.problems) == len(data.turns):
        raise DisambigError(data.problems[0] if data.problems else f"{log.name}: there are no turns to show.")
    is_cut = next(lines, None) is not None
    heading = title or ", ".join(path.name for path in annotated if path.name != "-") or "Annotated log"
    notes = _check_ids(data, world, world_path)
    write_text(render_page(data.to_json(heading, is_cut, world)), file)
    summary = f"{file or 'stdout'}: {counted(len(data.turns), 'turn')}"
    summary += f", of which {len(data.problems):,} can't be read" if data.problems else ""
    summary += ". The log has more: raise --max-turns to show them." if is_cut else ""
    for message in (*data.problems[:_MOST_PROBLEMS], *notes, summary):
        typer.echo(printable(message), err=True)
    raise typer.Exit(1 if data.problems else 0)


def _check_ids(data: ReportData, world: World | None, path: Path | None) -> list[str]:
    """A world may have lost a few entities since the log was annotated. One that has none of them is another."""
    lacking = [] if world is None else [one for one in data.ids if one not in world.rows]
    if not lacking:
        return []
    problem = f'{path}: it lacks {len(lacking):,} of the log\'s {counted(len(data.ids), "id")}, such as "{lacking[0]}".'
    if len(lacking) == len(data.ids):
        raise DisambigError(f"{problem} Give the world that the log was annotated with.")
    return [f"{problem} Training with this world will refuse a label that has one."]
