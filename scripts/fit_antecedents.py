"""Rebuild the `antecedent` network, which says what a pronoun or a noun refers back to.

    python scripts/split_suites.py SUITES HALVES
    python scripts/fit_antecedents.py HALVES [--without WORLD ...] [--cache FILE]

It learns from the worlds in labelled/, the drills beside them, and the suites' `study` and `train` splits. It sees the
dialogues as the bundled network leaves them, so run it twice after changing what is observed.
"""

import argparse
import json
import pickle
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from labelled_sets import OWN, LabelledSet, labels_of, own_sets, suite_sets
from network_training import Example, losses, train

from spacy_disambig.dialogue import antecedents
from spacy_disambig.dialogue.antecedents import Rival
from spacy_disambig.lang.grammar import FEMININE
from spacy_disambig.linking import learned
from spacy_disambig.linking.learned import Observations
from spacy_disambig.linking.span import Span
from spacy_disambig.resources import parse_toml
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

SAY, USUAL_SAY = {"fiction": 4000, "friends": 1200, "drills": 1200, "sgd": 600}, 300  # a set counts as so many,
MOST_WEIGHT = 2.0  # unless it has no say of its own, and that would give each choice more weight than this
# The weight of a word with no label. Outside `fiction`, some of those do refer, and were passed over.
SILENCE, USUAL_SILENCE = {"fiction": 1.0, "drills": 1.0, "friends": 0.25}, 0.4
SHARPNESS = 1.6
MOST_CHOICES = 6500  # of a set, to save time
MOST_TURNS = {"sgd": 2000}
SUITES = ("fiction", "friends", "sgd", "town", "reports", "if_commands", "rpg", "desk")  # the rest hardly refer back
STORIES = {"fiction": 0.15, "friends": 0.4}  # with the share of casts, or else of people, whose pronouns are left out
DRILLS = {"en": 54, "es": 40}  # dialogues for each world
_LACKING = {"x": "lacking", "y": "men", "z": "women"}
_SLOT = re.compile(r"\{(\w)\}|\[([^>]+)>(\w+)\]")


def antecedent_examples(labelled: LabelledSet) -> Iterator[Example]:
    """Labels don't say which phrase outside the world is meant, so any of those will do, as will "nothing"."""
    seen: list[tuple[Span, Observations, list[Rival]]] = []
    score_rivals, world = antecedents.score_rivals, labelled.load()

    def recording(span: Span, anaphor: Observations, rivals: list[Rival]) -> list[float]:
        seen.append((span, anaphor, rivals))
        return score_rivals(span, anaphor, rivals)

    antecedents.score_rivals = recording
    try:
        for turn, _, outcome in labelled.replay():
            clauses = {id(span.phrase.clause) for span in outcome.spans}  # turns without labels are replayed too
            for span, anaphor, rivals in seen:
                meant = _meant(span, turn, labelled, world) if id(span.phrase.clause) in clauses else None
                if meant is not None:
                    right = [bool(rival.rows) and meant.issuperset(rival.rows) for rival in rivals]
                    right = [*right, False] if any(right) else [*(not rival.rows for rival in rivals), True]
                    rows = [anaphor + rival.observations for rival in rivals]
                    weight = 1 if meant else SILENCE.get(labelled.name, USUAL_SILENCE)
                    yield Example(labelled.name, rows, [0.0] * len(right), right, weight)
            seen.clear()
    finally:
        antecedents.score_rivals = score_rivals


def _meant(span: Span, turn: Json, labelled: LabelledSet, world: World) -> set[int] | None:
    """None where the labels don't say."""
    labels = labels_of(span, turn)
    own = [
        one for one in labels if span.start - 1 <= one.get("start", span.start) and one.get("end", 0) <= span.end + 4
    ]
    if not own and (labels or not (labelled.is_exhaustive or labelled.name == "friends")):
        return None  # "his" in "his wife", where only the wife has a label
    return set(world.rows_of([entity for label in own for entity in label.get("entities", ())]))


def drill_sets(worlds: list[LabelledSet]) -> Iterator[LabelledSet]:
    drills, rng = parse_toml((OWN / "drills.toml").read_text(encoding="utf-8")), random.Random(0)
    for other in worlds:
        if other.language not in drills:
            continue
        world, words = other.load(), drills[other.language]
        rows = [row for row in range(len(world.ids)) if len(world.named(world.key_of(world.entities[row].label))) == 1]
        people = [row for row in rows if world.entities[row].pronoun in ("he", "she")]
        things = [row for row in rows if not (row in people or world.profiles[row].person or world.is_place(row))]
        things = [row for row in things if not world.entities[row].label.endswith("s")]
        places = [row for row in rows if world.is_place(row)]
        pools, turns = {"a": things[::3], "b": things[1::3], "c": things[2::3], "p": people, "l": places}, []
        for number, line in enumerate(rng.choices(words["dialogues"].strip().splitlines(), k=DRILLS[other.language])):
            if all(pool or f"{{{letter}}}" not in line for letter, pool in pools.items()):
                cast = {letter: rng.choice(pool) for letter, pool in pools.items() if pool}
                context = {"scope": [world.ids[row] for row in rows]} if rng.random() < 0.3 else {}
                lacking = {letter: rng.choice(words[name]) for letter, name in _LACKING.items() if name in words}
                for text in line.format_map({letter: f"{{{letter}}}" for letter in pools} | lacking).split(" / "):
                    turns.append({"dialogue": number, "context": context} | _filled(text, cast, world, words))
        yield LabelledSet("drills", other.world, turns, other.language)


def _filled(template: str, cast: dict[str, int], world: World, words: Json) -> Json:
    text, gold, position = "", [], 0
    for slot in _SLOT.finditer(template):
        text += template[position : slot.start()]
        rows = [cast[letter] for letter in slot[1] or slot[3]]
        entity, profile = world.entities[rows[0]], world.profiles[rows[0]]
        said = slot[2] or ("" if profile.proper else words["article"]) + entity.label
        if entity.pronoun == "she" or profile.gender == FEMININE:
            said = " ".join(words["feminine"].get(word, word) for word in said.split())
        gold.append({"start": len(text), "end": len(text) + len(said), "entities": [world.ids[row] for row in rows]})
        text, position = text + said, slot.end()
    return {"text": text + template[position:], "gold": gold}


def with_fewer_pronouns(labelled: LabelledSet, folder: Path) -> LabelledSet:
    """A story's world has a pronoun for just those that its text calls by one, which would give the answer away."""
    content = json.loads(labelled.world.read_bytes())
    for key, entity in content.get("entities", content).items():
        if random.Random(entity.get("part_of", key)).random() < STORIES[labelled.name]:
            entity.pop("pronoun", None)
    path = folder / f"{labelled.name}.json"
    path.write_text(json.dumps(content), encoding="utf-8")
    return replace(labelled, world=path)


def gather(halves: Path) -> list[Example]:
    own = list(own_sets())
    suites = [one for one in suite_sets(halves) if one.name in SUITES]
    # A story's `study` books are among those that it is measured on.
    suites = [one for one in suites if one.name not in STORIES or one.world.name.startswith("train")]
    sets = [*own, *drill_sets(own), *(replace(one, turns=one.turns[: MOST_TURNS.get(one.name)]) for one in suites)]
    with TemporaryDirectory() as folder:
        sets = [with_fewer_pronouns(one, Path(folder)) if one.name in STORIES else one for one in sets]
        return [example for labelled in sets for example in antecedent_examples(labelled)]


def balanced(examples: list[Example]) -> list[Example]:
    by_source = defaultdict(list)
    for one in examples:
        by_source[one.source].append(one)
    kept = []
    for source, found in by_source.items():
        found = random.Random(0).sample(found, min(len(found), MOST_CHOICES))
        share = SAY.get(source, USUAL_SAY) / sum(one.weight for one in found)
        share = share if source in SAY else min(share, MOST_WEIGHT)
        kept += [one._replace(weight=one.weight * share) for one in found]
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("halves", type=Path)
    parser.add_argument("--without", nargs="+", default=(), help="worlds or suites to leave out, and only measure")
    parser.add_argument("--cache", type=Path, help="keep the gathered choices in this file, or read them from it")
    args = parser.parse_args()
    if args.cache and args.cache.exists():
        examples = pickle.loads(args.cache.read_bytes())
    else:
        examples = gather(args.halves)
        if args.cache:
            args.cache.write_bytes(pickle.dumps(examples))
    examples = balanced(examples)
    fitted, held = ([one for one in examples if (one.source in args.without) == side] for side in (False, True))
    network = train(fitted, SHARPNESS)
    Path(learned.__file__).with_name("antecedent.network.json").write_text(network.to_json(), encoding="utf-8")
    for what, part in (("fitted to", fitted), ("left out", held)):
        if part:
            print(f"{len(part):,} choices {what}, loss {losses(part, network).mean():.3f}")


if __name__ == "__main__":
    main()
