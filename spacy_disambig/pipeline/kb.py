"""The world as a spaCy KnowledgeBase, which the stock `entity_linker` can use too."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.kb import Candidate, KnowledgeBase
from spacy.tokens import Span
from spacy.vocab import Vocab

from spacy_disambig import types
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.own import LanguageSource, choose_language, placeholder_language
from spacy_disambig.linking.history import History
from spacy_disambig.linking.model import rank
from spacy_disambig.linking.reading.turn import read_turn
from spacy_disambig.linking.registry import Kind, Stage, constrain
from spacy_disambig.linking.retrieval.relatives import sure_relatives
from spacy_disambig.linking.scan.search import search
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.weights import preset
from spacy_disambig.mentions.chunker import check_length, find_phrases
from spacy_disambig.pipeline.saved_world import world_from_bytes, world_from_disk, world_to_bytes, world_to_disk
from spacy_disambig.semantic.encoders import Semantic, choose_encoder
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.types import Json
from spacy_disambig.world import batches, editing
from spacy_disambig.world.changes import Changes
from spacy_disambig.world.forks import Copies
from spacy_disambig.world.journal import Edit
from spacy_disambig.world.keys import KIND
from spacy_disambig.world.learned import LearnedAlias
from spacy_disambig.world.reading.gathering import WorldSource
from spacy_disambig.world.world import World


class WorldKB(KnowledgeBase):  # type: ignore[misc]
    """A world, given as the path of a file or as a dict. It can be changed between turns, without a rebuild.

    `lang` is the code of a language or the path of a language file; by default, the language of `vocab`.
    It offers the stock `entity_linker` no entity vectors: give that the setting `incl_context=False`.
    """

    def __init__(
        self,
        vocab: Vocab,
        world: WorldSource | None = None,
        lang: LanguageSource | Language | None = None,
        entity_vector_length: int = 1,
    ) -> None:
        super().__init__(vocab, entity_vector_length)
        self._copies = Copies(World.load({} if world is None else world, choose_language(lang or vocab.lang or "en")))

    @property
    def world(self) -> World:
        """The indexed world. It is not a public interface. Where there are threads or forks, get it from `locked`."""
        return self._copies.base

    @contextmanager
    def locked(self) -> Iterator[World]:
        """Keep other threads from this world, its base and its forks. What it yields is not a public interface."""
        world = self._copies.base
        with world.lock:
            yield world

    @contextmanager
    def _editing(self) -> Iterator[World]:
        with editing_base(self) as (world, _):
            yield world

    def fork(self, changes: Mapping[str, Any] | None = None) -> "WorldKB":
        """A world that shares this one, and holds only its own changes. `changes` is what `fork.changes()` gave.

        It sees later changes to this world, except in the entities that it has changed or removed itself.
        """
        from spacy_disambig.pipeline.fork import Fork  # a subclass

        return Fork(self, Changes() if changes is None else Changes.from_dict(changes))

    @property
    def base(self) -> "WorldKB | None":
        """The world that it is a fork of, if it is one."""
        return None

    def changes(self) -> Json:
        """All that a fork has changed, as plain, versioned JSON. `base.fork(changes)` restores it."""
        raise DisambigError("Only a fork keeps its changes apart. Make one with kb.fork(), or save this world whole.")

    def apply(self, changes: Sequence[Mapping[str, Any]]) -> None:
        """Make these changes in order: all of them, or none if one raises WorldError.

        Each is {"op": "put", "id": ID, "record": FIELDS}; the same with "patch", for a JSON merge patch; or
        {"op": "delete", "id": ID}.
        """
        with self._editing() as world:
            batches.apply(world, changes)

    def __len__(self) -> int:
        with self.locked() as world:
            return len(world.rows)

    def __contains__(self, entity_id: object) -> bool:
        with self.locked() as world:
            return entity_id in world.rows

    def get(self, entity_id: str) -> Json:
        """A copy of an entity's fields."""
        with self.locked() as world:
            return editing.fields_of(world, entity_id)

    def contents(self, entity_id: str, *, nested: bool = False) -> list[str]:
        """The ids of what is in it or held by it, in the world's order. With `nested`, of what is in those too.

        A part with no location of its own is in its owner. A free label for a place will do for the id.
        """
        with self.locked() as world:
            if not (isinstance(entity_id, str) and world.holds_things(entity_id)):
                editing.fields_of(world, entity_id)
            rows = list(world.right_inside(entity_id))
            for row in rows if nested else ():
                rows += world.right_inside(world.ids[row])
            return [world.ids[row] for row in sorted(rows)]

    def relatives(self, entity_id: str, noun: str) -> list[str]:
        """The ids of those that "its NOUN" would link to, in the world's order: `relatives("lyra", "father")`."""
        if not isinstance(noun, str):
            raise DisambigError(f"noun: expected text, found {describe_value(noun)}.")
        with self.locked() as world:
            editing.fields_of(world, entity_id)
            return [world.ids[row] for row in sorted(sure_relatives(world, world.rows[entity_id], noun))]

    def add(self, entity_id: str, /, **fields: Any) -> None:
        """Add an entity, with the fields of a world file. Every change takes effect whole, or raises WorldError."""
        with self._editing() as world:
            editing.add(world, entity_id, fields)

    def update(self, entity_id: str, /, **fields: Any) -> None:
        """Replace these fields and keep the rest. None removes a field."""
        with self._editing() as world:
            editing.update(world, entity_id, fields)

    def move(self, entity_id: str, location: str | None) -> None:
        """Put it in another place, given as an id or a free label; or in none."""
        self.update(entity_id, location=location)

    def set_attribute(self, entity_id: str, name: str, value: Any) -> None:
        """Set one of its `attributes` and keep the rest. None removes it."""
        with self._editing() as world:
            editing.set_attribute(world, entity_id, name, value)

    def set_quantity(self, entity_id: str, quantity: float | None) -> None:
        """Make it a stack of so many; with None, a single thing. A stack of 0 stays until it is removed."""
        with self._editing() as world:
            editing.set_quantity(world, entity_id, quantity)

    def add_relation(self, entity_id: str, noun: str, other: str) -> None:
        """Record that its NOUN is the other, and keep the rest: `add_relation("mayor", "daughter", "lyra")`."""
        with self._editing() as world:
            editing.add_relation(world, entity_id, noun, other)

    def remove_relation(self, entity_id: str, noun: str, other: str) -> None:
        """The other is no longer its NOUN, on whichever side that was written."""
        with self._editing() as world:
            editing.remove_relation(world, entity_id, noun, other)

    def rename(self, entity_id: str, display: str) -> None:
        """Give it a new display name, and drop the old one from its aliases. Its id stays."""
        with self._editing() as world:
            editing.rename(world, entity_id, display)

    def remove(self, entity_id: str) -> None:
        """Remove it with the facts whose subject it is. What it held or owned is left in its place."""
        with self._editing() as world:
            editing.remove(world, entity_id)

    def add_fact(self, fact_id: str, subject: str, text: str, object: str | None = None) -> None:
        """Add a fact about an entity, which characters may then know or believe."""
        fields = {"id": fact_id, "subject": subject, "text": text} | ({} if object is None else {"object": object})
        with self._editing() as world:
            editing.add_fact(world, fields)

    @property
    def learned_aliases(self) -> list[LearnedAlias]:
        """The words that training has learned from labels, in alphabetical order. `get` does not include them."""
        with self.locked() as world:
            return list(world.learned)

    def forget_alias(self, text: str, *, entity_id: str | None = None) -> None:
        """Drop a learned alias: for this entity, or for all that have it."""
        if not isinstance(text, str):
            raise DisambigError(f"forget_alias: expected text, found {describe_value(text)}.")
        with self.locked() as world:
            learned = world.learned
            gone = [one for one in learned.by_key.get(learned.key_of(text), ()) if entity_id in (None, one.entity)]
            if not gone:
                whose = "" if entity_id is None else f' of "{entity_id}"'
                advice = did_you_mean(text, {alias.text for alias in learned} - {text})
                raise DisambigError(f'"{text}" is not a learned alias{whose}. {advice}'.strip())
            learned.keep(lambda alias: alias not in gone)

    def search(self, text: str, *, k: int = 10, type: str | None = None) -> list[types.Candidate]:
        """Up to `k` entities whose names are most like the text, the best first. `type` may be a subtype too."""
        if not isinstance(text, str) or not isinstance(type, str | None):
            wrong = type if isinstance(text, str) else text
            raise DisambigError(f"search: expected text, found {describe_value(wrong)}.")
        if isinstance(k, bool) or not isinstance(k, int) or k < 1:
            raise DisambigError(f"k: expected a whole number from 1 up, found {describe_value(k)}.")
        check_length(text)
        with self.locked() as world:
            among = None if type is None else world.index.postings.table(KIND)[type]
            if type is not None and not among:
                raise DisambigError(f'type: no entity has the type or subtype "{type}".')
            return search(text, world, k, among)

    def is_empty(self) -> bool:
        """Whether it has no entities."""
        return not len(self)

    def get_entity_strings(self) -> list[str]:
        """The ids, in the world's order."""
        with self.locked() as world:
            return list(world.in_order())

    def get_candidates(self, mention: Span) -> list[Candidate]:
        """The entities that the span's words allow, each with its probability out of context as `prior_prob`.

        Of very many, only the likeliest hundred or so.
        """
        with self.locked() as world:
            return self._candidates(mention, world)

    def _candidates(self, mention: Span, world: World) -> list[Candidate]:
        setting = Setting(world)
        chunked, spans = read_turn(find_phrases(mention.text, world.vocabulary, world.language), setting)
        spans = [span for span in spans if span.names_something][:1]
        if not spans:
            return []
        situation = Situation(setting, {}, History.start(), chunked, spans)
        kind = Kind.SCANNED if spans[0].phrase.is_scanned else Kind.PHRASE
        ranked = rank(constrain(spans[0], situation, Stage.CONTEXT, Stage.SALIENCE), situation, kind, preset())
        strings = self.vocab.strings
        entities = [(world.entities[item.index], item.probability) for item in ranked if item.size == 1]
        return [
            Candidate(
                self, strings.add(entity.id), entity.prior, self.get_vector(entity.id), strings.add(mention.text), share
            )
            for entity, share in entities
        ]

    def get_vector(self, entity: str) -> list[float]:
        """Zeros, which the stock linker needs for its shape alone."""
        return [0.0] * int(self.entity_vector_length)

    def to_bytes(self, **kwargs: Any) -> bytes:
        """The world as it now stands, with its vectors, its learned aliases and any language of its own."""
        with self.locked() as world:
            return world_to_bytes(world)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "WorldKB":
        """Replace the world with what `to_bytes` gave."""
        self._copies = Copies(world_from_bytes(bytes_data, self.vocab))
        return self

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """Save the same as `to_bytes` in a folder. If that fails, what was saved there before stays whole."""
        with self.locked() as world:
            world_to_disk(world, Path(path))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "WorldKB":
        """Replace the world with what `to_disk` saved."""
        self._copies = Copies(world_from_disk(Path(path), self.vocab))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return WorldKB, (self.vocab, None, self.world.language, self.entity_vector_length), self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)


@contextmanager
def editing_base(kb: WorldKB) -> Iterator[tuple[World, list[Edit]]]:
    """Open a transaction on a base world, and yield it with its edits so far. Its forks see them once it ends."""
    copies = kb._copies
    with copies.base.lock:
        with copies.base.transaction() as edits:
            yield copies.base, edits
        copies.note(edits)


def set_semantic(kb: WorldKB, semantic: Semantic, vocab: Vocab) -> None:
    """Compute the vectors that `semantic` asks for, unless the world has them. None keeps any that it has."""
    world = kb.world
    if semantic is None and world.meanings is not None:
        return
    encoder = choose_encoder(semantic, vocab)
    if encoder is None or world.meanings is None or encoder.model != world.meanings.encoder.model:
        with world.lock:
            world.use_meanings(None if encoder is None else Meanings(encoder))


def check_is_no_fork(kb: WorldKB) -> None:
    if kb.base is not None:
        raise DisambigError("A pipeline's own world can't be a fork. Give it the base, and use Dialogue(nlp, kb=fork).")


def world_from_file(path: str | Path | None, lang: str | Path | None = None) -> Callable[[Vocab], WorldKB]:
    """A `kb_loader` for the stock linker's `[initialize]` block."""
    if path is None:
        raise DisambigError("No world was given. Pass --paths.world with the path of a world file.")
    return lambda vocab: WorldKB(vocab, path, lang)


def empty_world() -> Callable[[Vocab, int], WorldKB]:
    """The stock linker's `generate_empty_kb`, which lets it load a saved world."""
    return _make_empty


def _make_empty(vocab: Vocab, entity_vector_length: int) -> WorldKB:
    return WorldKB(vocab, None, placeholder_language(vocab.lang or "en"), entity_vector_length)
