"""`spacy-disambig annotate`."""

import io
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, cast

import typer
from tqdm import tqdm

from spacy_disambig.batch.annotate import annotate_lines
from spacy_disambig.batch.display import format_readable, printable
from spacy_disambig.batch.log import Line, read_lines
from spacy_disambig.batch.output import encode_line, format_json, open_output, refuse_to_overwrite
from spacy_disambig.cli.options import (
    LangOption,
    ModelOption,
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
    log: Annotated[Path, typer.Argument(metavar="LOG", help="JSON Lines, one turn a line; - is standard input.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Where to write JSON Lines; - is standard output. Without it, just show."),
    ] = None,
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
    file = None if output == _STANDARD else output
    if file is not None:
        refuse_to_overwrite(file, world, Path("/dev/stdin") if log == _STANDARD else log)
    source = "stdin" if log == _STANDARD else str(log)
    format_result = format_readable if output is None else format_json
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        with naming_errors(log, "read"):
            stream = (
                cast(io.BufferedReader, sys.stdin.buffer) if log == _STANDARD else stack.enter_context(log.open("rb"))
            )
        nlp = load_pipeline(world, policy, threshold, model, lang, semantic, semantic_model, weights)
        with naming_errors(file or "stdout", "written"), open_output(file) as out:
            shows_results = file is None and sys.stdout.isatty()
            lines = _with_progress(stream, source, sys.stderr.isatty() and not shows_results)
            for result in annotate_lines(nlp, lines, source):
                out.write(encode_line(format_result(result)))
                if file is None:
                    out.flush()  # a program may be waiting for this answer before it sends the next line
                if result.error:
                    tqdm.write(printable(result.error), file=sys.stderr)
                counts.update(["bad" if result.error else "turns", *(mention["status"] for mention in result.mentions)])
    typer.echo(_summary(counts), err=True)
    raise typer.Exit(1 if counts["bad"] else 0)


def _with_progress(stream: io.BufferedReader, source: str, visible: bool) -> Iterator[Line]:
    with naming_errors(source, "read"):
        if not (visible and stream.seekable()):
            yield from tqdm(read_lines(stream), unit=" turns", disable=not visible, leave=False)
            return
        start, size = stream.tell(), stream.seek(0, io.SEEK_END)
        stream.seek(start)
        with tqdm(total=size, unit="B", unit_scale=True, leave=False) as bar:
            for line in read_lines(stream):
                yield line
                bar.update(stream.tell() - bar.n)


def _summary(counts: Counter[str]) -> str:
    def counted(key: str, noun: str) -> str:
        return f"{counts[key]:,} {noun}{'' if counts[key] == 1 else 's'}"

    outcomes = ", ".join(f"{counts[status]:,} {status}" for status in ("resolved", "ambiguous", "unknown"))
    return f"{counted('turns', 'turn')}: {outcomes}" + (f"; {counted('bad', 'bad line')}" if counts["bad"] else "")
