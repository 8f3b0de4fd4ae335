"""`spacy-disambig annotate`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from spacy_disambig.batch.annotate import annotate_lines
from spacy_disambig.batch.display import format_readable, printable
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.output import encode_line, format_json, open_output, refuse_to_overwrite
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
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

_STANDARD = Path("-")


def annotate(
    world: WorldArgument,
    logs: LogArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Where to write JSON Lines; - is standard output. Without it, just show."),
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
    format_result = format_readable if output is None else format_json
    counts: Counter[str] = Counter()
    nlp = load_pipeline(world, policy, threshold, model, lang, semantic, semantic_model, weights)
    with naming_errors(file or "stdout", "written"), open_output(file) as out:
        shows_results = file is None and sys.stdout.isatty()
        lines = _with_progress(log, sys.stderr.isatty() and not shows_results)
        for result in annotate_lines(nlp, lines, log.name):
            out.write(encode_line(format_result(result)))
            if file is None:
                out.flush()  # a program may be waiting for this answer before it sends the next line
            if result.error:
                tqdm.write(printable(result.error), file=sys.stderr)
            counts.update(["bad" if result.error else "turns", *(mention["status"] for mention in result.mentions)])
    typer.echo(_summary(counts), err=True)
    raise typer.Exit(1 if counts["bad"] else 0)


def _with_progress(log: Log, visible: bool) -> Iterator[Line]:
    if not visible or log.size is None:
        yield from tqdm(log, unit=" turns", disable=not visible, leave=False)
        return
    with tqdm(total=log.size, unit="B", unit_scale=True, leave=False) as bar:
        for line in log:
            yield line
            bar.update(log.position - bar.n)


def _summary(counts: Counter[str]) -> str:
    def counted(key: str, noun: str) -> str:
        return f"{counts[key]:,} {noun}{'' if counts[key] == 1 else 's'}"

    outcomes = ", ".join(f"{counts[status]:,} {status}" for status in ("resolved", "ambiguous", "unknown"))
    return f"{counted('turns', 'turn')}: {outcomes}" + (f"; {counted('bad', 'bad line')}" if counts["bad"] else "")
