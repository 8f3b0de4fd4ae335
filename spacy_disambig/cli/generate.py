"""`spacy-disambig generate`."""

import json
from collections import Counter
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from spacy_disambig.batch.output import choose_file, encode_line, naming_errors, open_output
from spacy_disambig.cli.options import LangOption, PipelineOptions, WorldArgument
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.training.generator.dialogues import Generated, generate_dialogues

_STANDARD = Path("-")


def generate(
    world: WorldArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The log to write; - is standard output.")] = _STANDARD,
    dev: Annotated[Path | None, typer.Option(help="Set about a fifth of the dialogues aside in this log.")] = None,
    dialogues: Annotated[int, typer.Option("--dialogues", "-n", min=1, metavar="N", help="How many in all.")] = 500,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same world and seed give the same log.")] = 0,
    lang: LangOption = None,
) -> None:
    """Write labelled dialogues about a world, to test it and to train on.

    Example: spacy-disambig generate corpus/town/world.json -o train.jsonl --dev dev.jsonl
    """
    if dev is not None and dev.resolve() == output.resolve():
        raise DisambigError(f"{dev}: --dev and --output are the same file. Choose another name.")
    pipeline = PipelineOptions(lang=lang)
    for path in filter(None, (output, dev)):
        choose_file(path, *pipeline.inputs(world))
    loaded = find_kb(pipeline.load(world)).world
    if lacking := [name for name, text in loaded.language.generator["phrases"].items() if not text and name != "one"]:
        raise DisambigError(f"generator.phrases.{lacking[0]}: missing from the language file. Add all of [generator].")
    drawn = islice(generate_dialogues(loaded, seed), dialogues)
    made = list(tqdm(drawn, total=dialogues, unit=" dialogues", disable=None, leave=False))
    if not made:
        raise DisambigError(f"{world}: nothing in this world can be named for certain. Give its entities names.")
    logs = {output: made}
    if dev is not None:
        logs = {output: [one for one in made if not one.is_dev], dev: [one for one in made if one.is_dev]}
        if not all(logs.values()):
            raise DisambigError(f"{world}: too few different dialogues to fill two logs. Ask for more, or drop --dev.")
    _write_logs(logs)
    for path, log in logs.items():
        typer.echo(f"{'stdout' if path == _STANDARD else path}: {_summary(log)}", err=True)
    if len(made) < dialogues:
        typer.echo(f"This world gives only about {len(made):,} different dialogues.", err=True)


def _write_logs(logs: dict[Path, list[Generated]]) -> None:
    """Both or neither: a new log beside an old one would not be a pair."""
    with ExitStack() as stack:
        for path, log in logs.items():
            stack.enter_context(naming_errors(path, "written"))
            stream = stack.enter_context(open_output(None if path == _STANDARD else path))
            stream.writelines(encode_line(json.dumps(turn, ensure_ascii=False)) for one in log for turn in one.turns)
            stream.flush()


def _summary(log: list[Generated]) -> str:
    kinds = Counter(label["kind"] for one in log for turn in one.turns for label in turn["gold"])
    return f"{len(log):,} dialogues; labels: {', '.join(f'{kind} {count:,}' for kind, count in kinds.most_common())}"
