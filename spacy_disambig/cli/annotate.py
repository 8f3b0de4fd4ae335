"""`spacy-disambig annotate`."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from spacy_disambig.authoring.findings import counted
from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.formats import Format, choose_format
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.output import (
    choose_file,
    write_pieces,
)
from spacy_disambig.batch.processes import start_processes
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.run import Chunks, Pause, Rendered, Renderer, run_here
from spacy_disambig.batch.scheduler import run_on
from spacy_disambig.cli.options import (
    LogArgument,
    LogOptions,
    PipelineOptions,
    WorldArgument,
)
from spacy_disambig.errors import DisambigError
from spacy_disambig.world.records import collector_paused

_MOST_ERRORS = 100  # a log in the wrong format has one on every line
_Run = Callable[[Iterable[Line], Pause], Chunks]


def annotate(
    world: WorldArgument,
    logs: LogArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Where to write; - is standard output. Without it, just show."),
    ] = None,
    output_format: Annotated[
        str | None, typer.Option(metavar="F", help="jsonl, csv, tsv or spacy. By default, told from the output's name.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Share the dialogues among this many processes.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Share them among a Dask cluster. Needs the dask extra.")
    ] = None,
    *,
    log_options: LogOptions,
    pipeline: PipelineOptions,
) -> None:
    """Add the mentions to each turn of a log.

    Example: spacy-disambig annotate corpus/town/world.json corpus/town/log.jsonl -o annotated.jsonl
    """
    log = log_options.open(logs)
    file = choose_file(output, *pipeline.inputs(world), *log.inputs)
    form = choose_format(output_format, output)
    shows_results = file is None and sys.stdout.isatty()
    if form.needs_docs and shows_results:
        raise DisambigError("A DocBin is not text. Name a file for it with -o.")
    counts: Counter[str] = Counter()
    with (
        _start(partial(_load_renderer, pipeline, world, form), workers, scheduler) as run,
        closing(_with_progress(log, sys.stderr.isatty() and not shows_results)) as lines,
        closing(run(lines, log.is_paused)) as chunks,
    ):
        write_pieces(form.join(_tally(chunks, counts)), file)
    typer.echo(_summary(counts), err=True)
    raise typer.Exit(1 if counts["bad"] else 0)


def _load_renderer(pipeline: PipelineOptions, world: Path, form: Format) -> Renderer:
    return Renderer(pipeline.load(world), form)


@contextmanager
def _start(load: Callable[[], Renderer], workers: int | None, scheduler: str | None) -> Iterator[_Run]:
    if scheduler is not None:
        if workers is not None:
            raise DisambigError("With --scheduler, the cluster's own workers do the work. Leave out --workers.")
        from spacy_disambig.batch.cluster import join_cluster  # Dask is an extra

        with join_cluster(scheduler, load()) as cluster:
            yield partial(run_on, cluster)
    elif workers is not None and workers > 1:
        with start_processes(workers, load) as processes:
            yield partial(run_on, processes)
    else:
        with ExitStack() as stack:
            with collector_paused():
                renderer = load()
                stack.enter_context(collecting_seldom())
            yield partial(run_here, renderer)


def _tally(chunks: Iterable[list[Rendered]], counts: Counter[str]) -> Iterator[list[bytes]]:
    for chunk in chunks:
        errors = [error for _, error, _ in chunk if error]
        counts.update(status for _, _, statuses in chunk for status in statuses)
        named = errors[: max(_MOST_ERRORS - counts["bad"], 0)]
        counts.update(turns=len(chunk) - len(errors), bad=len(errors))
        yield [rendered for rendered, _, _ in chunk]
        for error in named:
            tqdm.write(printable(error), file=sys.stderr)


def _with_progress(log: Log, visible: bool) -> Generator[Line, None, None]:
    if not visible:
        yield from log
    elif log.size is None:
        yield from tqdm(log, unit=" turns", leave=False)
    else:
        with tqdm(total=log.size, unit="B", unit_scale=True, leave=False) as bar:
            for line in log:
                yield line
                bar.update(log.position - bar.n)


def _summary(counts: Counter[str]) -> str:
    outcomes = ", ".join(f"{counts[status]:,} {status}" for status in ("resolved", "ambiguous", "unknown"))
    bad = f"; {counted(counts['bad'], 'bad line')}" if counts["bad"] else ""
    unnamed = f", of which the first {_MOST_ERRORS} are named above" if counts["bad"] > _MOST_ERRORS else ""
    return f"{counted(counts['turns'], 'turn')}: {outcomes}{bad}{unnamed}"
