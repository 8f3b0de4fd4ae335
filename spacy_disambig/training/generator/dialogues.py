"""Draw dialogues at random, write them as a log's turns, and set some aside."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from random import Random

from spacy_disambig.lang.wording import contract
from spacy_disambig.pipeline.labels import Gold
from spacy_disambig.training.generator import wording
from spacy_disambig.training.generator.scene import MOST_OPTIONS, LabelledPhrase, Scene
from spacy_disambig.training.generator.scripts import SCRIPTS, Draft, Script, UnsuitableEntity, Writer
from spacy_disambig.training.generator.sentences import neutral_sentences
from spacy_disambig.training.generator.wording import without_article
from spacy_disambig.training.gold import GENERATED
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

_PATIENCE = 300  # tries in a row that give nothing new, after which a script is used up
_DEV_ONE_IN = 5
_BYSTANDERS = 4


@dataclass(frozen=True, slots=True)
class Generated:
    turns: list[Json]
    is_dev: bool


def generate_dialogues(world: World, seed: int = 0) -> Iterator[Generated]:
    """Dialogues that all differ, until the world has no more to give."""
    random, rows, sentences = Random(seed), sorted(world.rows.values()), neutral_sentences(world)
    scripts = dict(SCRIPTS) if rows else {}
    nouns_of = cache(partial(wording.nouns, world=world))
    written: set[str] = set()

    def write_new(script: Script) -> Generated | None:
        for _ in range(_PATIENCE):
            row = random.choice(rows)
            scene = Scene(world, _choose_scope(row, nouns_of(row), rows, world, random), nouns_of)
            with suppress(UnsuitableEntity):
                drafts = script(Writer(scene, sentences, rows, random), row)
                if (content := json.dumps([_write_turn(draft, world) for draft in drafts])) not in written:
                    written.add(content)
                    return _finish(drafts, scene, f"{seed}-{len(written)}")
        return None

    while scripts:
        (script,) = random.choices(list(scripts), list(scripts.values()))
        if dialogue := write_new(script):
            yield dialogue
        else:
            del scripts[script]


def _choose_scope(row: int, nouns: Iterable[str], rows: list[int], world: World, random: Random) -> tuple[str, ...]:
    """None, or what the entity is in, or a handful of things. Only a scope leaves few enough to ask about."""
    holders = [holder for holder in world.holders(row) if holder in world.rows]
    way = random.random()
    if way < 0.6:
        return ()
    if way < 0.8 and holders:
        return (random.choice(holders),)
    rivals = sorted(set[int]().union(*map(world.having, nouns)))
    few = random.sample(rivals, min(len(rivals), random.randrange(MOST_OPTIONS)))
    return tuple(world.entities[other].id for other in sorted({row, *few, *random.choices(rows, k=_BYSTANDERS)}))


def _finish(drafts: list[Draft], scene: Scene, name: str) -> Generated:
    world = scene.world
    turns: list[Json] = [{"dialogue": name, GENERATED: True} | _write_turn(draft, world) for draft in drafts]
    if scene.scope:
        turns[0]["context"] = turns[0].get("context", {}) | {"scope": list(scene.scope)}
    # By the phrases alone, so that rewording a dialogue, or changing the seed, never moves it to the other side.
    phrases = "|".join(world.key_of(said.text) for draft in drafts for said in draft.phrases)
    return Generated(turns, zlib.crc32(phrases.encode()) % _DEV_ONE_IN == 0)


def _write_turn(draft: Draft, world: World) -> Json:
    text, *rests = draft.template.split("{}")
    gold: list[Json] = []
    for said, rest in zip(draft.phrases, rests, strict=True):
        joined, phrase = contract(text + said.text, world.language), said.text
        if not joined.endswith(phrase):  # "de el molino" is "del molino", where the mention starts at the noun
            phrase = without_article(phrase, world.language)
        gold += (label.to_dict() for label in _labels(said._replace(text=phrase), len(joined), world))
        text = joined + rest
    return {"text": text, "gold": gold} | ({"context": draft.context} if draft.context else {})


def _labels(said: LabelledPhrase, end: int, world: World) -> Iterator[Gold]:
    table = said.table and said.table._replace(text=without_article(said.table.text, world.language))
    table = table if table and said.text.lower().endswith(table.text.lower()) else None
    own = said.text[: -len(table.text)].rstrip() if table else said.text
    entities, start = tuple(world.entities[row].id for row in said.rows), end - len(said.text)
    yield Gold(said.status, entities, start, start + len(own), kind=said.kind)
    if table:
        yield from _labels(table, end, world)
