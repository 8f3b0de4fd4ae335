"""Rebuild the small networks in spacy_disambig/linking.

    python scripts/split_suites.py SUITES HALVES
    python scripts/fit_networks.py HALVES --prose FOLDER [--only NAME] [--without WORLD ...]

`reading` picks the name scan's reading of some words or the chunker's. `reference` says how far to doubt that a phrase
refers at all. They learn from the worlds in labelled/, the suites' `study` and `train` splits, corrupted names, names
of entities that were taken out, and talk about another world. Each sees the dialogues as the networks before it leave
them, so run it twice.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from labelled_sets import (
    OWN,
    LabelledSet,
    corrupted_sets,
    labels_of,
    lacking_sets,
    own_sets,
    recast_sets,
    small_talk_sets,
    suite_sets,
    unrelated_sets,
)
from network_training import Example, losses, train

from spacy_disambig.lang.words import content_words
from spacy_disambig.linking import learned
from spacy_disambig.linking.comparison.closeness import closest
from spacy_disambig.linking.evidence import ordinary
from spacy_disambig.linking.learned import Observations
from spacy_disambig.linking.reading.names import Rival, find_rivals, head_start
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.scan.scanner import Name
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.mentions.chunker import find_phrases
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

SAY = 200  # every set counts as this many choices
SUITES_SAY = 2  # most of the suites are real people's words
MOST_STRESS = 6  # but none of its choices as more than this many
SAYS = {
    "hamlet": 3,
    "ermita": 2,
    "corrupted names": 6,
    "lacking names": 3,
    "unrelated talk": 2,
    "unrelated turns": 1.5,
    "recast talk": 6,
}  # the basic cases, and sets of many worlds
MOST_TURNS = 1500  # of a split
# Chosen by the scores of the suites and the cases. Real talk refers more often than the labelled worlds do.
SHARPNESS, LEAN = {"reference": 1.5}, {"reference": 0.6}
EITHER_WILL_DO = 0.1  # the weight of preferring the chunker where both readings are right
SEEN: dict[tuple[int, int], list[Observations]] = {}  # in the turn that is being replayed, by each span's offsets


def reading_examples(labelled: LabelledSet) -> Iterator[Example]:
    for turn, work, _ in labelled.replay():
        assert work.matched is not None
        setting = work.matched.setting
        world, read = setting.world, partial(read_phrase, setting=setting)
        for rival in find_rivals(find_phrases(turn["text"], world.vocabulary, world.language), setting, read):
            if (verdict := _is_better(rival, turn, labelled, world)) is not None:
                is_better, weight = verdict
                yield Example(
                    labelled.name, [rival.observations], [head_start(rival.name), 0], [is_better, not is_better], weight
                )


def _is_better(rival: Rival, turn: Json, labelled: LabelledSet, world: World) -> tuple[bool, float] | None:
    """Whether the scan's reading is, and how much that matters. None where the labels don't say."""
    name, leaders = rival.name, rival.name.leaders
    labels = [one for one in turn["gold"] if one.get("start", 0) < name.end and name.start < one.get("end", name.end)]
    meant = [set(world.rows_of(label.get("entities", ()))) for label in labels]
    is_placed = any("start" in label for label in labels)
    tables = [closest(span.table).indexes() for span in rival.spans if span.table]
    if labels and not any(meant):  # something that is absent: no part of it may be linked
        is_poor = name.score < 0 and not name.has("all_explained")
        is_refused = name.is_contradicted or (is_poor and (bool(tables) or not name.is_plain))
        is_better = is_refused and not name.has("words_dropped")
        return is_better, EITHER_WILL_DO if is_better and any(span.is_missing for span in rival.spans) else 1
    if not any(leaders & rows for rows in meant):
        is_ignored = any(world.entities[row].type in labelled.ignored_types for row in leaders)
        return (False, 1) if is_placed or not (is_ignored or (labels and not labelled.is_exhaustive)) else None
    if is_placed and len(labels) > 1:
        return False, 1  # it swallows a neighbour
    if is_placed and _share_said(name, labels[0], turn["text"], world) <= 0.5:
        return False, 1  # it is a fragment

    def likeness(found: frozenset[int]) -> float:
        return max(len(found & rows) / len(found | rows) for rows in meant)

    own = 0 if name.is_contradicted and not name.stretch.is_title else likeness(leaders)
    strays = sum(not likeness(table) for table in tables)
    theirs = max(map(likeness, tables), default=0) / (1 + strays)
    return None if own == theirs and not name.is_plain else (own > theirs, EITHER_WILL_DO if own == theirs else 1)


def _share_said(name: Name, label: Json, text: str, world: World) -> float:
    """Of the label's words that are the entity's."""
    known = set[str]().union(*(world.profiles[row].words() for row in world.rows_of(label["entities"])))
    words = (word for word in content_words(text, world.language) if label["start"] <= word.start < label["end"])
    inside = [name.start <= word.start < name.end for word in words if word.key in known]
    return sum(inside) / len(inside) if inside else 1


def reference_examples(labelled: LabelledSet) -> Iterator[Example]:
    """A phrase whose candidates are all ruled out refers if it has a label, even "unknown"."""
    world = labelled.load()
    for turn, _, outcome in labelled.replay():
        found = [(ranking.span, ranking.ranked) for ranking in outcome.rankings if ranking.teaches]
        for span, ranked in found + [(span, []) for span in outcome.spans if span.is_missing]:
            right = labelled.right_rows(span, {item.index for item in ranked}, turn, world)
            if right is not None and (rows := SEEN.pop((span.start, span.end), None)):
                refers = bool(right if ranked else labels_of(span, turn))
                weight = (1 if refers else labelled.weight_of_silence) / len(rows)
                yield from (Example(labelled.name, [row], [0, 0], [refers, not refers], weight) for row in rows)
        SEEN.clear()


def record_observations() -> None:
    """Keep what the `reference` network is shown."""
    observe = ordinary.observe

    def recording(
        rows: Iterable[Row], span: Span, situation: Situation, promised: float | None
    ) -> Iterator[Observations]:
        SEEN[span.start, span.end] = list(dict.fromkeys(observe(rows, span, situation, promised)))
        return iter(SEEN[span.start, span.end])

    ordinary.observe = recording


NETWORKS: dict[str, Callable[[LabelledSet], Iterator[Example]]] = {
    "reading": reading_examples,
    "reference": reference_examples,
}


def balanced(examples: list[Example]) -> list[Example]:
    sizes: dict[str, float] = defaultdict(float)
    for one in examples:
        sizes[one.source] += one.weight
    own = {path.name for path in OWN.iterdir()}
    shares = {
        source: min(MOST_STRESS, SAYS.get(source, 1 if source in own else SUITES_SAY) * SAY / size)
        for source, size in sizes.items()
    }
    return [one._replace(weight=one.weight * shares[one.source]) for one in examples]


def made_sets(own: list[LabelledSet], halves: Path, prose: Path, scratch: Path) -> list[LabelledSet]:
    """The suites, and the sets that are made from other data."""
    suites = [replace(one, turns=one.turns[:MOST_TURNS]) for one in suite_sets(halves)]
    talk = [*small_talk_sets(own, suites), *unrelated_sets(prose, own), *recast_sets(prose, own)]
    return [*suites, *corrupted_sets(own), *lacking_sets(own, scratch), *talk]


def fit(names: list[str], sets: list[LabelledSet], without: Collection[str]) -> None:
    record_observations()
    for name in names:
        examples = balanced([example for labelled in sets for example in NETWORKS[name](labelled)])
        fitted, held = ([one for one in examples if (one.source in without) == side] for side in (False, True))
        network = train(fitted, SHARPNESS.get(name, 1), LEAN.get(name, 0))
        Path(learned.__file__).with_name(f"{name}.network.json").write_text(network.to_json(), encoding="utf-8")
        learned.bundled_network.cache_clear()
        for what, part in (("fitted to", fitted), ("left out", held)):
            if part:
                print(f"{name}: {len(part):,} choices {what}, loss {losses(part, network).mean():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("halves", type=Path)
    parser.add_argument("--prose", type=Path, required=True, help="a folder with world.json and log.jsonl")
    parser.add_argument("--only", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--without", nargs="+", default=(), help="worlds or suites to leave out, and only measure")
    args = parser.parse_args()
    own = list(own_sets())
    english = [one for one in own if one.language == "en" and one.name not in args.without]
    with TemporaryDirectory() as scratch:  # some sets' worlds are in it
        fit(args.only, [*own, *made_sets(english, args.halves, args.prose, Path(scratch))], args.without)


if __name__ == "__main__":
    main()
