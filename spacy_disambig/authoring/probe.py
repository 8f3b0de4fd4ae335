"""Ask the resolver what it makes of a phrase: in the world as it is, or with a mend on trial."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from spacy.language import Language

from spacy_disambig.authoring.findings import Edit, Mend
from spacy_disambig.authoring.scopes import Scopes, Thing
from spacy_disambig.errors import WorldError
from spacy_disambig.lang.wording import fill
from spacy_disambig.lang.words import is_article, split_words
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.types import Json, Mention
from spacy_disambig.world.concealment import revealed
from spacy_disambig.world.entity import Entity


class Listed(NamedTuple):
    """A name, where its author wrote it."""

    entity: str
    field: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.entity}.{self.field}"

    @property
    def is_alias(self) -> bool:
        return self.field.endswith("aliases")

    def replaced(self, new: str | None) -> Edit:
        return Edit.of(self.entity, self.field, self.text, new)


def listed_names(entity: Entity) -> Iterator[Listed]:
    for field in ("display", "name"):
        if text := getattr(entity, field):
            yield Listed(entity.id, field, text)
    for field in ("primary_aliases", "qualified_aliases", "aliases", "ambiguous_aliases"):
        yield from (Listed(entity.id, field, text) for text in getattr(entity, field))


def considered(mention: Mention) -> set[str]:
    return {*mention.entities, *(candidate.id for candidate in mention.candidates if candidate.probability)}


class Probe:
    """`names` and `things` describe the world as it was given, even while a mend is on trial."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self.kb = find_kb(nlp)
        self.world = self.kb.world
        # A guess would hide the very doubts that are being looked for.
        self._context: Json = {"policy": "balanced"} if find_ranker(nlp).cfg["policy"] == "guess" else {}
        self._heard: dict[str, tuple[Mention, ...]] = {}
        self.names: dict[str, list[Listed]] = defaultdict(list)  # by their key
        alike: dict[Hashable, list[str]] = defaultdict(list)
        for entity_id, row in self.world.rows.items():
            alike[self.world.appearance(row)].append(entity_id)
            for name in listed_names(self.world.entities[row]):
                self.names[self.world.key_of(name.text)].append(name)
        self.things: list[Thing] = list(map(tuple, alike.values()))
        self.thing_of = {entity_id: thing for thing in self.things for entity_id in thing}
        self.scopes = Scopes(self.world)

    def entity(self, entity_id: str) -> Entity:
        return self.world.entities[self.world.rows[entity_id]]

    def things_among(self, ids: Iterable[str]) -> list[Thing]:
        return list({self.thing_of[entity_id][0]: self.thing_of[entity_id] for entity_id in ids}.values())

    def say(self, frame: str, phrase: str) -> tuple[Mention, ...]:
        """The mentions in a phrase, said in one of the language's sentences with no context."""
        before, _, after = frame.partition("{name}")
        text = before + phrase + after
        if text not in self._heard:
            with revealed(self.world):
                mentions = Dialogue(self.nlp, **self._context)(text)._.mentions
            self._heard[text] = tuple(m for m in mentions if m.end > len(before) and m.start < len(before + phrase))
        return self._heard[text]

    def hear(self, phrase: str, meant: Collection[str]) -> Mention | None:
        """The mention in which a phrase may mean one of these entities, with or without an article before it."""
        language = self.world.language
        words = split_words(phrase, language)
        ways = [fill(language.questions["definite"], language, name=phrase), phrase]
        if words and (words[0].capital or is_article(words[0])):
            ways.reverse()
        mentions = (mention for way in ways for mention in self.say(language.probes["naming"], way))
        return next((mention for mention in mentions if not considered(mention).isdisjoint(meant)), None)

    def singles_out(self, phrase: str, thing: Thing) -> bool:
        mention = self.hear(phrase, thing)
        if mention is None or not mention.entities or not set(mention.entities).issubset(thing):
            return False
        return mention.status == "resolved" or len(mention.entities) > 1  # strict asks even about identical things

    def first_cure(self, mends: Iterable[Mend], is_cured: Callable[[], bool], advice: str) -> Mend:
        """The first mend that is seen to work; or else the advice, which has no edits."""
        return next((mend for mend in mends if self.works(mend.edits, is_cured)), Mend(advice))

    def works(self, edits: Iterable[Edit], is_cured: Callable[[], bool]) -> bool:
        try:
            with self._trial(edits):
                return is_cured()
        except WorldError:
            return False

    @contextmanager
    def _trial(self, edits: Iterable[Edit]) -> Iterator[None]:
        heard, self._heard = self._heard, {}
        undo: list[tuple[str, Json | None]] = []
        try:
            for edit in edits:
                _, entity_id, field = map(str, edit.path)
                if entity_id not in self.kb:
                    self.kb.add(entity_id)
                    undo.append((entity_id, None))
                old = self.kb.get(entity_id).get(field)
                self.kb.update(entity_id, **{field: edit.applied_to(old)})
                undo.append((entity_id, {field: old}))
            yield
        finally:
            for entity_id, fields in reversed(undo):
                if fields is None:
                    self.kb.remove(entity_id)
                else:
                    self.kb.update(entity_id, **fields)
            self._heard = heard
