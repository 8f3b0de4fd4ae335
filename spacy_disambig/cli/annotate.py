"""`spacy-disambig annotate`."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from tqdm import tqdm

from spacy_disambig.batch.dealer import run_on
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.formats import Format, choose_format, compress_for
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.output import open_output, refuse_to_overwrite, write_now
from spacy_disambig.batch.processes import start_processes
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.batch.run import Chunks, Pause, Rendered, Renderer, run_here
from spacy_disambig.cli.options import (
    ColumnOption,
    JoinFilesOption,
    LangOption,
    LogArgument,
    LogFormatOption,
    ModelOption,
    OneDialogueOption,
    PolicyOption,
    SemanticModelOption,
    SemanticOption,
    ThresholdOption,
    WeightsOption,
    WorldArgument,
    load_pipeline,
    naming_errors,
)
from spacy_disambig.errors import DisambigError

_STANDARD = Path("-")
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
    log_format: LogFormatOption = None,
    column: ColumnOption = None,
    join_files: JoinFilesOption = False,
    one_dialogue: OneDialogueOption = False,
    policy: PolicyOption = None,
    threshold: ThresholdOption = None,
    weights: WeightsOption = None,
    model: ModelOption = None,
    lang: LangOption = None,
    semantic: SemanticOption = False,
    semantic_model: SemanticModelOption = None,
) -> None:
    """Add the mentions to each turn of a log.

    Example: spacy-disambig annotate corpus/town/world.json corpus/town/log.jsonl -o annotated.jsonl
    """
    log = Log(logs, Layout.of(log_format, column, join_files, one_dialogue))
    file = None if output == _STANDARD else output
    if file is not None:
        refuse_to_overwrite(file, world, *log.inputs)
    form = choose_format(output_format, output)
    shows_results = file is None and sys.stdout.isatty()
    if form.needs_docs and shows_results:
        raise DisambigError("A DocBin is not text. Name a file for it with -o.")
    load = partial(load_pipeline, world, policy, threshold, model, lang, semantic, semantic_model, weights)
    counts: Counter[str] = Counter()
    with (
        _start(partial(_load_renderer, load, form), workers, scheduler) as run,
        naming_errors(file or "stdout", "written"),
        open_output(file) as out,
        closing(_with_progress(log, sys.stderr.isatty() and not shows_results)) as lines,
        closing(run(lines, log.is_paused)) as chunks,
    ):
        for piece in compress_for(file, form.join(_tally(chunks, counts))):
            write_now(out, piece)
    typer.echo(_summary(counts), err=True)
    raise typer.Exit(1 if counts["bad"] else 0)


def _load_renderer(load: Callable[[], Language], form: Format) -> Renderer:
    return Renderer(load(), form)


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
        yield partial(run_here, load())


def _tally(chunks: Iterable[list[Rendered]], counts: Counter[str]) -> Iterator[list[bytes]]:
    for chunk in chunks:
        errors = [error for _, error, _ in chunk if error]
        counts.update(status for _, _, statuses in chunk for status in statuses)
        counts.update(turns=len(chunk) - len(errors), bad=len(errors))
        yield [rendered for rendered, _, _ in chunk]
        for error in errors:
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
    def counted(key: str, noun: str) -> str:
        return f"{counts[key]:,} {noun}{'' if counts[key] == 1 else 's'}"

    outcomes = ", ".join(f"{counts[status]:,} {status}" for status in ("resolved", "ambiguous", "unknown"))
    return f"{counted('turns', 'turn')}: {outcomes}" + (f"; {counted('bad', 'bad line')}" if counts["bad"] else "")
