"""Ask the resolver what it makes of a phrase: in the world as it is, or with a mend on trial."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from spacy.language import Language
from tqdm import tqdm

from spacy_disambig.authoring.findings import Edit, Mend
from spacy_disambig.authoring.near_ids import NearIds
from spacy_disambig.authoring.scopes import Scopes, Thing
from spacy_disambig.caching import lazy
from spacy_disambig.errors import WorldError
from spacy_disambig.lang.wording import fill
from spacy_disambig.lang.words import content_words, is_article, split_words
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.types import Json, Mention
from spacy_disambig.world.concealment import revealed
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.postings import MANY

Item = TypeVar("Item")

_LONG = 5  # content words
_FREQUENT = 20  # entities that have a word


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
    """`names`, `things` and `taken_for` describe the world as it was given, even while a mend is on trial."""

    def __init__(self, nlp: Language, shows_progress: bool = False) -> None:
        self.nlp = nlp
        self._shows_progress = shows_progress
        self._runner = Runner(nlp)
        self.kb = find_kb(nlp)
        self.world = self.kb.world
        # A guess would hide the very doubts that are being looked for.
        self._context: Json = {"policy": "balanced"} if find_ranker(nlp).cfg["policy"] == "guess" else {}
        self._heard: dict[str, tuple[Mention, ...]] = {}
        self._taken_for: dict[tuple[str, str], Sequence[Thing]] = {}
        self.names: dict[str, list[Listed]] = defaultdict(list)  # by their key
        alike: dict[Hashable, list[str]] = defaultdict(list)
        for entity_id, row in self.world.rows.items():
            alike[self.world.appearance(row)].append(entity_id)
            for name in listed_names(self.world.entities[row]):
                self.names[self.world.key_of(name.text)].append(name)
        self.things: list[Thing] = list(map(tuple, alike.values()))
        self.thing_of = {entity_id: thing for thing in self.things for entity_id in thing}
        self.scopes = Scopes(self.world)

    @lazy
    def near_ids(self) -> NearIds:
        return NearIds(self.thing_of)

    def progress(self, items: Iterable[Item], step: str, unit: str) -> Iterable[Item]:
        """With a bar on standard error, which is wiped at the end."""
        return tqdm(items, step, unit=f" {unit}", leave=False) if self._shows_progress else items

    def entity(self, entity_id: str) -> Entity:
        return self.world.entities[self.world.rows[entity_id]]

    def things_among(self, ids: Iterable[str]) -> list[Thing]:
        return list({self.thing_of[entity_id][0]: self.thing_of[entity_id] for entity_id in ids}.values())

    def taken_for(self, thing: Thing) -> Sequence[Thing]:
        """What a thing's label is taken for, or asked about with; and what has that name. Namesakes share the list."""
        world, label = self.world, self.entity(thing[0]).label
        named = world.named(world.key_of(label))
        key = label, "" if world.rows[thing[0]] in named else thing[0]
        if key not in self._taken_for:
            namesakes = [world.ids[row] for row in sorted(named)]
            mention = self.hear(label, {*thing, *namesakes})
            self._taken_for[key] = self.things_among([*(mention.entities if mention else ()), *namesakes])
        return self._taken_for[key]

    def say(self, frame: str, phrase: str) -> tuple[Mention, ...]:
        """The mentions in a phrase, said in one of the language's sentences with no context."""
        before, _, after = frame.partition("{name}")
        text = before + phrase + after
        if text not in self._heard:
            mentions = self._say_title(text, phrase) or self._resolve(text)
            self._heard[text] = tuple(m for m in mentions if m.end > len(before) and m.start < len(before + phrase))
        return self._heard[text]

    def _resolve(self, text: str, **context: object) -> Sequence[Mention]:
        work, context = Work(), self._context | context
        with revealed(self.world):
            if self._runner.is_bare:
                return self._runner.resolve(text, context, work).mentions
            mentions: Sequence[Mention] = self._runner.play(text, context, work)[0]._.mentions
            return mentions

    def _say_title(self, text: str, phrase: str) -> Sequence[Mention]:
        """One entity's long name, if it links among the few that have all its words. The rest would only be ruled out.

        That spares a catalog the comparison of each title with every other of its kind.
        """
        world = self.world
        words = content_words(phrase, world.language)
        if len(words) < _LONG or len(named := world.named(world.key_of(phrase))) != 1:
            return ()
        having = sorted(filter(None, (world.having(word.key) for word in words)), key=len)
        if not having or len(having[-1]) <= _FREQUENT or len(having[0]) > MANY:
            return ()
        rivals = (row for row in having[0] if all(row in rows for rows in having))
        ids = tuple(world.ids[row] for row in named)
        mentions = self._resolve(text, scope=[*ids, *(world.ids[row] for row in rivals)])
        return mentions if [(one.status, one.entities) for one in mentions] == [("resolved", ids)] else ()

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
