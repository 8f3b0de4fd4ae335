"""`spacy-disambig annotate`."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from spacy_disambig.authoring.findings import counted
from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.fingerprint import Fingerprint, fingerprint_code, fingerprint_files, fingerprint_model
from spacy_disambig.batch.formats import FORMATS, Format, choose_format
from spacy_disambig.batch.journal import open_journal
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.output import choose_file, write_pieces
from spacy_disambig.batch.processes import start_processes
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.run import Chunks, Pause, Rendered, Renderer, Run, run_here
from spacy_disambig.batch.scheduler import run_on
from spacy_disambig.cli.options import LogArgument, LogOptions, PipelineOptions, WorldArgument
from spacy_disambig.cli.pipe import takes_operations
from spacy_disambig.errors import DisambigError
from spacy_disambig.service.pipe import Pipe
from spacy_disambig.world.records import collector_paused

_MOST_ERRORS = 100  # a log in the wrong format has one on every line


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
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on an unfinished run with the same inputs, settings and output.")
    ] = False,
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
    is_pipe = takes_operations(logs, output, form, workers, scheduler)
    shows_results = file is None and sys.stdout.isatty()
    if form.needs_docs and shows_results:
        raise DisambigError("A DocBin is not text. Name a file for it with -o.")
    can_resume = file is not None and (file.is_file() or not file.exists()) and log.size is not None
    fingerprint = _fingerprint(world, log, form, log_options, pipeline) if can_resume else None
    counts: Counter[str] = Counter()
    with _start(partial(_load_renderer, pipeline, world, form, is_pipe), workers, scheduler) as run:
        log.check()
        with (
            _keeping_progress(run, file, fingerprint, resume) as whole_run,
            closing(_with_progress(log, sys.stderr.isatty() and not shows_results)) as lines,
            closing(whole_run(lines, log.is_paused)) as chunks,
        ):
            write_pieces(form.join(_tally(chunks, counts)), file)
    typer.echo(_summary(counts, log.skipped), err=True)
    raise typer.Exit(1 if counts["bad"] else 0)


def _fingerprint(
    world: Path, log: Log, form: Format, log_options: LogOptions, pipeline: PipelineOptions
) -> Fingerprint | None:
    """The workers are not in it, since they change nothing in the output."""
    parts = fingerprint_files([*pipeline.inputs(world), *log.paths])
    if parts is None:
        return None
    for name, value in (*asdict(log_options).items(), *asdict(pipeline).items()):
        option = f"--{name.replace('_', '-')}"
        parts[option] = parts.get(option, "") + repr(value)  # both groups may have a share of one option
    for model in filter(None, (pipeline.model, pipeline.semantic_model)):
        parts[f"the model {model}"] = fingerprint_model(model)
    return parts | {
        "the list of logs": repr(list(map(str, log.paths))),
        "--output-format": next(name for name, other in FORMATS.items() if other is form),
        "the installed spacy_disambig or spaCy": fingerprint_code(),
    }


@contextmanager
def _keeping_progress(
    run: Run, file: Path | None, fingerprint: Fingerprint | None, resume: bool
) -> Iterator[Callable[[Iterable[Line], Pause], Chunks]]:
    if resume and (file is None or fingerprint is None):
        raise DisambigError("--resume needs files for the world, the logs and -o. A pipe can't be gone through again.")
    with open_journal(file, fingerprint, resume) if file and fingerprint else nullcontext() as journal:
        if resume and journal:
            done = journal.done_before
            news = f"carrying on after {counted(done, 'turn')}" if done else "nothing to resume, so it starts afresh"
            typer.echo(printable(f"{file}: {news}."), err=True)
        yield partial(journal.carry_on, run) if journal else lambda lines, is_paused: run(lines, is_paused, None)


def _load_renderer(pipeline: PipelineOptions, world: Path, form: Format, is_pipe: bool) -> Renderer:
    return (Pipe if is_pipe else Renderer)(pipeline.load(world), form)


@contextmanager
def _start(load: Callable[[], Renderer], workers: int | None, scheduler: str | None) -> Iterator[Run]:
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


def _summary(counts: Counter[str], skipped: int) -> str:
    outcomes = ", ".join(f"{counts[status]:,} {status}" for status in ("resolved", "ambiguous", "unknown"))
    bad = f"; {counted(counts['bad'], 'bad line')}" if counts["bad"] else ""
    unnamed = f", of which the first {_MOST_ERRORS} are named above" if counts["bad"] > _MOST_ERRORS else ""
    left_out = f"; {counted(skipped, 'service line')} left out" if skipped else ""
    return f"{counted(counts['turns'], 'turn')}: {outcomes}{left_out}{bad}{unnamed}"
