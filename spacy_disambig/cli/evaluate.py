"""`spacy-disambig evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from spacy_disambig.batch.output import choose_file, write_text
from spacy_disambig.cli.options import LogArgument, LogOptions, PipelineOptions, WorldArgument
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.training.gold import read_labelled_log
from spacy_disambig.training.scorecard import Scorecard
from spacy_disambig.training.thresholds import (
    FINE_THRESHOLDS,
    USUAL_THRESHOLDS,
    Replay,
    labelled_dialogues,
    threshold_in_use,
)


def evaluate(
    world: WorldArgument,
    logs: LogArgument,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Also write the JSON to this file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Only some phrases of a turn are labelled, so ignore other links.")
    ] = False,
    max_wrong: Annotated[
        float | None, typer.Option(metavar="RATE", help="Find the threshold for this share of wrong links, as 0.02.")
    ] = None,
    trade: Annotated[bool, typer.Option(help="Run at other thresholds too, which takes a few times as long.")] = True,
    misses: Annotated[int, typer.Option(min=0, metavar="N", help="How many misses to show.")] = 10,
    *,
    log_options: LogOptions,
    pipeline: PipelineOptions,
) -> None:
    """Measure the links against a log that has `gold` on the turns to judge.

    Example: spacy-disambig evaluate corpus/town/world.json corpus/town/log.jsonl
    """
    log = log_options.open(logs)
    as_json, output = as_json or output == Path("-"), choose_file(output, *pipeline.inputs(world), *log.inputs)
    nlp = pipeline.load(world)
    policy, threshold = find_ranker(nlp).tuning.policy, threshold_in_use(nlp)
    thresholds = {threshold, *_other_thresholds(policy, trade, max_wrong)}
    dialogues = labelled_dialogues(read_labelled_log(log, find_kb(nlp).world))
    if not dialogues:
        raise DisambigError(
            f'{log.name}: no turn has labels. Add some, as "gold": [{{"entities": ["lamp"]}}], '
            "or make a labelled log with spacy-disambig generate."
        )
    with tqdm(dialogues, unit=" dialogues", disable=None, leave=False) as progress:
        runs = Replay(nlp, log.name, partial).cases(progress, thresholds)
    card = Scorecard(runs, policy, threshold, max_wrong)
    record = json.dumps(card.to_dict(), ensure_ascii=False, indent=2)
    write_text(record if as_json else card.to_text(misses), None)
    if output is not None:
        write_text(record, output)


def _other_thresholds(policy: str, trade: bool, max_wrong: float | None) -> tuple[float, ...]:
    if max_wrong is None:
        return USUAL_THRESHOLDS if trade and policy == "balanced" else ()
    if not 1e-9 < max_wrong < 1:
        raise DisambigError(f"--max-wrong is a share above 0 and below 1, not {max_wrong:g}. For 2%, write 0.02.")
    if policy != "balanced":
        raise DisambigError(
            f'--max-wrong finds a threshold, and the "{policy}" policy has none. Use --policy balanced.'
        )
    if not trade:
        raise DisambigError("--max-wrong has to run at other thresholds. Leave out --no-trade.")
    return FINE_THRESHOLDS
