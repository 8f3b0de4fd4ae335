"""Look up other shops' titles in a catalog, beside TF-IDF and rapidfuzz in the same run. Times are CPU times.

A title is right if it is linked to its product and to no other, or to none where the catalog lacks it. A question is
no link. A rival links its best match if that is similar enough, by the threshold that serves it best on these very
titles, which no user could know. Each title is asked once, so nothing is gained by remembering it.
"""

import json
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import NamedTuple

import spacy_disambig
from benchmarks import searchers
from benchmarks.products import catalog_of, make_products, make_titles
from benchmarks.size import Row
from benchmarks.worlds import Json, write_entities, write_log
from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.batch.formats import FORMATS
from spacy_disambig.batch.log import read_lines
from spacy_disambig.batch.run import Renderer, run_here

SMALL = 3000
_TITLES = 600
_SEED = 1
_MOST_GROWTH = 5
_MOST_LOSS = 0.02  # of accuracy
_FUZZY_COMPARISONS, _FEWEST_FUZZY = 30_000_000, 50  # rapidfuzz reads the whole catalog for each title


class Result(NamedTuple):
    links: list[set[str]]  # for each title that was asked
    gold: Sequence[Set[str]]
    build: float  # seconds
    query: float

    @property
    def accuracy(self) -> float:
        return sum(map(_is_right, self.links, self.gold)) / len(self.links)

    @property
    def wrong(self) -> float:
        """The share of the titles with a link that have a wrong one."""
        linked = [_is_right(links, gold) for links, gold in zip(self.links, self.gold, strict=False) if links]
        return linked.count(False) / max(len(linked), 1)


def _is_right(links: Set[str], gold: Set[str]) -> bool:
    return links <= gold and bool(links) == bool(gold)


def measure(size: int = 1_000_000, small: int = SMALL, titles: int = _TITLES) -> list[Row]:
    """The same titles, in a small generated catalog and in a large one that holds it."""
    turns = make_titles(small, titles, _SEED)
    gold = _gold_of(turns)
    with TemporaryDirectory() as name:
        folder = Path(name)
        _warm_up(folder)
        log = write_log(folder / "titles.jsonl", turns)
        lesser = write_entities(folder / "small.json", catalog_of(make_products(small, _SEED)))
        greater = write_entities(folder / "large.json", catalog_of(make_products(size, _SEED)))
        many, few = _link(greater, log, gold), _link(lesser, log, gold)  # so that no long build lies between them
        rows = _with_rivals(few, lesser, turns) + _with_rivals(many, greater, turns)
    growth, loss, against = many.query / few.query, few.accuracy - many.accuracy, f"{size:,} against {small:,}"
    return [
        *rows,
        Row(f"a title among {against}: time", f"{growth:.1f} x", f"<= {_MOST_GROWTH} x", growth <= _MOST_GROWTH),
        Row(f"a title among {against}: accuracy lost", f"{loss:.3f}", f"<= {_MOST_LOSS}", loss <= _MOST_LOSS),
    ]


def measure_log(world: Path, log: Path) -> list[Row]:
    """Each turn is a title, with its product or nothing as its `gold`, and perhaps a `scope` in its `context`."""
    turns = _read_titles(log)
    with TemporaryDirectory() as folder:
        _warm_up(Path(folder))
    return _with_rivals(_link(world, log, _gold_of(turns)), world, turns)


def _warm_up(folder: Path) -> None:
    """On another catalog. What a process loads on first use would be charged to whichever came first."""
    world = write_entities(folder / "other.json", catalog_of(make_products(200, _SEED + 1)))
    _link(world, write_log(folder / "other.jsonl", make_titles(200, 200, _SEED + 1)), [])


def _gold_of(turns: Sequence[Json]) -> list[set[str]]:
    return [{key for label in turn["gold"] for key in label.get("entities", ())} for turn in turns]


def _with_rivals(ours: Result, world: Path, turns: Sequence[Json]) -> list[Row]:
    entities = json.loads(world.read_text(encoding="utf-8-sig"))
    entities = entities.get("entities", entities)
    sample = turns[: max(_FUZZY_COMPARISONS // len(entities), _FEWEST_FUZZY)]
    results = {
        "spacy_disambig": ours,
        "character TF-IDF": _search(searchers.tfidf, entities, turns, ours.gold),
        "rapidfuzz": _search(searchers.fuzzy, entities, sample, ours.gold),
    }
    return [
        Row(
            f"{len(result.links):,} titles among {len(entities):,}: {name}, built in {result.build:.1f} s",
            f"{result.accuracy:.3f} right, {result.wrong:.1%} of links wrong, {result.query * 1000:.2f} ms",
        )
        for name, result in results.items()
    ]


def _read_titles(log: Path) -> list[Json]:
    turns = []
    for number, line in enumerate(log.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            turns.append(turn := json.loads(line))
        except ValueError as error:
            raise SystemExit(f"{log}:{number}: not JSON: {error}. Write one title a line.") from None
        if not (isinstance(turn, dict) and turn.keys() >= {"text", "gold"}):
            raise SystemExit(f'{log}:{number}: a title needs "text", and "gold": [{{"entities": [ID]}}] or [].')
    if not turns:
        raise SystemExit(f"{log}: it has no titles.")
    return turns


def _link(world: Path, log: Path, gold: Sequence[Set[str]]) -> Result:
    """As `annotate` does, from the log's lines to JSON."""
    start = process_time()
    renderer = Renderer(spacy_disambig.build(world), FORMATS["jsonl"])
    build = process_time() - start
    with log.open("rb") as stream, collecting_seldom():
        start = process_time()
        lines = [line for chunk in run_here(renderer, read_lines(stream), lambda: False) for line, *_ in chunk]
        seconds = process_time() - start
    links = [
        {key for mention in turn["mentions"] if mention["status"] == "resolved" for key in mention["entities"]}
        for turn in (json.loads(line) for line in lines if line.strip())
    ]
    return Result(links, gold, build, seconds / len(links))


def _search(
    make: Callable[[Sequence[str]], searchers.Searcher], entities: Json, turns: Sequence[Json], gold: Sequence[Set[str]]
) -> Result:
    @cache
    def within(scope: tuple[str, ...]) -> list[int] | None:
        return [i for i, key in enumerate(ids) if not set(scope).isdisjoint(_around(key, entities))] if scope else None

    ids, texts = list(entities), [_text_of(key, fields) for key, fields in entities.items()]
    scopes = [within(tuple(turn.get("context", {}).get("scope") or ())) for turn in turns]
    start = process_time()
    find = make(texts)
    built = process_time()
    found = [find(turn["text"], among or None) for turn, among in zip(turns, scopes, strict=True)]
    query = (process_time() - built) / len(turns)
    best = [(ids[position], similarity) for position, similarity in found]
    least = best_threshold(best, gold)
    return Result([{key} if similarity >= least else set() for key, similarity in best], gold, built - start, query)


def best_threshold(found: Sequence[tuple[str, float]], gold: Sequence[Set[str]]) -> float:
    """The least similarity to link at that gets the most titles right. Of several, the one that links fewest."""
    # To link a title gains one if that is its product, and loses one if it has none.
    gains = [(similarity, (key in right) - (not right)) for (key, similarity), right in zip(found, gold, strict=False)]
    best, total = (0, float("inf")), 0
    for similarity, equals in groupby(sorted(gains, reverse=True), lambda pair: pair[0]):
        total += sum(gain for _, gain in equals)
        best = max(best, (total, similarity))
    return best[1]


def _text_of(key: str, fields: Json) -> str:
    """Its title, with what its attributes add: a brand, a model number."""
    title = fields.get("display") or fields.get("name") or key
    values = (value for value in fields.get("attributes", {}).values() if isinstance(value, str))
    return " ".join([title, *(value for value in values if value.lower() not in title.lower())])


def _around(key: str, entities: Json) -> Iterator[str]:
    """Itself, and all that it is in or part of."""
    yield key
    for link in ("location", "part_of"):
        if holder := entities.get(key, {}).get(link):
            yield from _around(holder, entities)
