"""Measure the score against the number of labels, on dialogues that training never sees. See docs/training.md.

python scripts/learning_curve.py labelled/hardware labelled/plant
python scripts/learning_curve.py labelled/hardware --generated 500
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.language import Language
from spacy.training.loop import create_train_batches
from thinc.api import fix_random_seed

from spacy_disambig import build
from spacy_disambig.linking.weights import preset
from spacy_disambig.pipeline.labels import pair_labels
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.training.generator.dialogues import generate_dialogues
from spacy_disambig.training.reader import labelled_log, replay
from spacy_disambig.types import Json

CONFIG = spacy.util.load_config(Path(__file__).parents[1] / "configs/train.cfg", interpolate=True)["training"]
Dialogues = list[list[Json]]


def write(dialogues: Iterable[list[Json]], path: Path) -> Path:
    path.write_text("".join(json.dumps(turn) + "\n" for dialogue in dialogues for turn in dialogue))
    return path


def train(nlp: Language, log: Path, partial: bool) -> None:
    """As `spacy train` does with configs/train.cfg, but keeping the last step, so that no dev labels are used."""
    settings = spacy.util.registry.resolve({key: CONFIG[key] for key in ("optimizer", "batcher")})
    corpus, ranker = labelled_log(log, partial), find_ranker(nlp)
    fix_random_seed(0)
    ranker.initialize(lambda: corpus(nlp), nlp=nlp, weights="default")
    for _, batch in islice(create_train_batches(nlp, corpus, settings["batcher"], 0), CONFIG["max_steps"]):
        ranker.update(batch, sgd=settings["optimizer"])


def judge(nlp: Language, log: Path, partial: bool) -> Counter[str]:
    """Logs seldom label "I" and "you", so a link of those counts only where they do."""
    counts: Counter[str] = Counter()
    pronouns = find_kb(nlp).world.language.pronouns
    for _, _, outcome, labels in replay(nlp, log):
        for label, mention in pair_labels(labels, outcome.mentions, partial):
            if not label and mention and pronouns.get(mention.text.lower()) in ("speaker", "addressee"):
                continue
            is_right = bool(label and mention and label.is_met_by(mention))
            is_link = mention is not None and mention.status == "resolved"
            counts.update(
                cases=1, gold=label is not None, right=is_right, links=is_link, wrong=is_link and not is_right
            )
    return counts


def first_labels(dialogues: Dialogues, wanted: int) -> Dialogues:
    """Whole dialogues, until they have so many labels."""
    taken, count = [], 0
    for dialogue in dialogues:
        if count < wanted:
            taken.append(dialogue)
            count += sum(len(turn.get("gold") or ()) for turn in dialogue)
    return taken


def without_names(data: Json, dialogues: Dialogues, count: int) -> Json:
    """The entities with the most labels get codes for names, so that what people call them is jargon."""
    labels = (label for dialogue in dialogues for turn in dialogue for label in turn.get("gold") or ())
    commonest = Counter(entity for label in labels for entity in label.get("entities", ())).most_common(count)
    entities = data.get("entities", data)
    for number, (key, _) in enumerate(commonest):
        kept = {name: value for name, value in entities[key].items() if name != "name" and "aliases" not in name}
        entities[key] = kept | {"display": f"ZQ{number + 100}"}
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each with a world and a labelled log")
    parser.add_argument("--labels", nargs="*", type=int, default=[30, 100, 200])
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--partial", action="store_true")
    parser.add_argument("--generated", type=int, default=0, help="also train on so many generated dialogues")
    parser.add_argument("--unnamed", type=int, default=0, help="take the names from so many of the entities")
    options = parser.parse_args()
    for folder in options.folders:
        with TemporaryDirectory() as scratch:
            for name, counts in measure(folder, Path(scratch), options).items():
                shares = {"accuracy": ("right", "cases"), "found": ("right", "gold"), "wrong": ("wrong", "links")}
                figures = [f"{key} {counts[part] / counts[whole]:.3f}" for key, (part, whole) in shares.items()]
                figures += (
                    f"{key} {counts[key] / options.folds:.0f}" for key in ("labels", "aliases") if key in counts
                )
                print(f"{folder.name:12} {name:>15} ", *figures, sep="  ")


def measure(folder: Path, scratch: Path, options: argparse.Namespace) -> dict[str, Counter[str]]:
    grouped = defaultdict(list)
    for number, line in enumerate(next(folder.glob("*.jsonl")).read_bytes().splitlines()):
        turn = json.loads(line)
        grouped[turn.get("dialogue", number)].append(turn)
    dialogues = list(grouped.values())
    nlp = build(without_names(json.loads(next(folder.glob("*world.json")).read_bytes()), dialogues, options.unnamed))
    world = find_kb(nlp).world
    random.Random(0).shuffle(dialogues)
    whole = write(dialogues, scratch / "whole.jsonl")
    results = {"untrained": judge(nlp, whole, options.partial)}
    if options.generated:
        made = (one.turns for one in islice(generate_dialogues(world), options.generated))
        train(nlp, write(made, scratch / "train.jsonl"), partial=False)
        results["generated"] = judge(nlp, whole, options.partial)
    for wanted in options.labels:
        counts = results[str(wanted)] = Counter()
        for fold in range(options.folds):
            taken = first_labels([one for i, one in enumerate(dialogues) if i % options.folds != fold], wanted)
            world.learned.keep(lambda alias: False)
            train(nlp, write(taken, scratch / "train.jsonl"), options.partial)
            counts += judge(nlp, write(dialogues[fold :: options.folds], scratch / "held.jsonl"), options.partial)
            labels = sum(len(turn.get("gold") or ()) for dialogue in taken for turn in dialogue)
            counts.update(labels=labels, aliases=len(list(world.learned)))
            if wanted == max(options.labels):
                find_ranker(nlp).start_from(preset())
                alone = results.setdefault(f"{wanted}, words only", Counter())
                alone.update(judge(nlp, scratch / "held.jsonl", options.partial))
    return results


if __name__ == "__main__":
    main()
