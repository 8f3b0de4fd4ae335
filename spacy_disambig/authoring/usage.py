"""Replay a log, and find the phrases that most often end unknown, unlinked or ambiguous."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from spacy_disambig.authoring.findings import Edit, Finding, Mend, listing, quote
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.authoring.references import ids_meant
from spacy_disambig.batch.log import Line, Turn, dialogue_of, read_turn
from spacy_disambig.batch.store import Store
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import split_words
from spacy_disambig.pipeline.turns import play_turn
from spacy_disambig.types import Mention

_MOST_PHRASES = 20  # of each status
_ADD_IT = "If it should exist, add an entity. If it is another name for one, add the alias."


class _Example(NamedTuple):
    """Enough to say it again."""

    place: str
    turn: Turn
    state: State
    scope: tuple[str, ...] | None
    mention: Mention
    name: str  # its words, from the first that carries meaning


class Usage:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.turns = 0
        self.unlinked = 0
        self.scopes: set[tuple[str, ...] | None] = set()  # None stands for turns that had none
        self._bad_lines: list[Finding] = []
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)  # by status, then by the phrase's key
        self._examples: dict[tuple[str, str], _Example] = {}
        self._linked: Counter[str] = Counter()
        self._locations: dict[str, str] = {}  # each with the place of the first line that has it

    def read(self, lines: Iterable[Line]) -> None:
        with closing(Store[State]()) as states:
            for line in lines:
                dialogue = dialogue_of(line)
                after = self._replay(line, (states.get(dialogue) if dialogue else None) or State.start())
                if dialogue is not None:
                    states[dialogue] = after

    def _replay(self, line: Line, before: State) -> State:
        try:
            turn = read_turn(line)
            doc, outcome = play_turn(self.probe.nlp, turn.text, turn.speaker, turn.context, before)
        except DisambigError as error:
            mend = Mend("Mend or remove the line.")
            self._bad_lines.append(Finding("bad_line", "error", line.place, str(error), mend))
            return before
        self.turns += 1
        after = outcome.state
        scope = tuple(after.context["scope"]) if "scope" in after.context else None
        self.scopes.add(scope)
        if location := after.context.get("location"):
            self._locations.setdefault(location, line.place)
        for mention in doc._.mentions:
            self._count(mention.status, _Example(line.place, turn, before, scope, mention, self._name_in(mention)))
        self.unlinked += len(outcome.unlinked)
        for phrase in outcome.unlinked:
            mention = Mention(phrase.start, phrase.end, phrase.text, phrase.head, phrase.modifiers, "unknown", (), ())
            self._count("unlinked", _Example(line.place, turn, before, scope, mention, self._name_in(mention)))
        return after

    def _stray_locations(self) -> Iterator[Finding]:
        """A log may well give a room by its name, and then nothing is favoured for being there."""
        world = self.probe.world
        for label, place in self._locations.items():
            if label not in world.rows and not world.holds_things(label):
                meant = next(ids_meant(self.probe, label), None)
                advice = f"Write {quote(meant)}." if meant else "Write a place's id, or put entities there."
                message = f"The location {quote(label)} is no entity's id, and nothing is in it, so it has no effect."
                yield Finding("stray_location", "warning" if meant else "note", place, message, Mend(advice))

    def _name_in(self, mention: Mention) -> str:
        """Nothing, for "it", "that one" or "the man": no name in the world would help those."""
        world, language = self.probe.world, self.probe.world.language
        words = split_words(mention.text, language)
        content = [word for word in words if word.lex.role in ("", Role.MODAL)]
        if not content or any(word.lex.role == Role.PROFORM for word in words):
            return ""
        name = mention.text[content[0].start :]
        key = world.key_of(name)
        return "" if not world.named(key) and (key in language.generic_types or key in language.gendered) else name

    def _count(self, status: str, example: _Example) -> None:
        if status == "resolved":
            self._linked.update(example.mention.entities)
        elif example.name:
            key = self.probe.world.key_of(example.name)
            self._counts[status][key] += 1
            self._examples.setdefault((status, key), example)

    def findings(self) -> Iterator[Finding]:
        yield from self._bad_lines
        yield from self._stray_locations()
        explainers = {"unknown": self._unknown, "unlinked": self._unlinked, "ambiguous": self._ambiguous}
        for status, explain in explainers.items():
            commonest = self._counts[status].most_common(_MOST_PHRASES)
            for key, count in [item for item in commonest if item[1] > 1] or commonest:
                example = self._examples[status, key]
                ids, detail, mend = explain(example)
                times = "once" if count == 1 else f"{count:,} times"
                message = f"{quote(example.name)} was {status} {times}. {detail}".strip()
                yield Finding(f"often_{status}", "note", example.place, message, mend, ids, (), example.name, count)

    def _unknown(self, example: _Example) -> tuple[tuple[str, ...], str, Mend]:
        misses = sorted(example.mention.candidates, key=lambda miss: -self._linked[miss.id])
        ids = tuple(miss.id for miss in misses)
        detail = f"Nearest is {ids[0]} ({'; '.join(misses[0].reasons)})." if misses else ""
        world, scope = self.probe.world, example.scope
        if ids and scope is not None and world.rows[ids[0]] not in world.scope(scope):
            return ids, detail, Mend("If such a thing should have been at hand, add it to the turn's scope.")
        # A blue lever is hardly the red one, so an alias is proposed only where no word contradicts.
        mends = [_as_alias(example, miss.id, "If not, add an entity.") for miss in misses[:1] if miss.probability]
        if edits := self._new_entity(example):
            mends.append(Mend(_ADD_IT, edits))
        return ids, detail, self.probe.first_cure(mends, partial(self._is_settled, example), _ADD_IT)

    def _unlinked(self, example: _Example) -> tuple[tuple[str, ...], str, Mend]:
        mends = [Mend(_ADD_IT, edits)] if (edits := self._new_entity(example)) else []
        return (), "", self.probe.first_cure(mends, partial(self._is_linked, example), _ADD_IT)

    def _new_entity(self, example: _Example) -> tuple[Edit, ...]:
        """It is put where the phrase says that it is, or else within the turn's scope."""
        world, mention = self.probe.world, example.mention
        new_id = world.key_of(example.name).replace(" ", "_")
        name = " ".join((*mention.modifiers, mention.head)) if mention.qualifiers else example.name
        places = [key for qualifier in mention.qualifiers for key in qualifier.entities]
        places += filter(world.holds_things, example.scope or ())
        edits = (Edit.of(new_id, "display", new=name), *(Edit.of(new_id, "location", new=key) for key in places[:1]))
        return () if new_id in self.probe.kb else edits

    def _ambiguous(self, example: _Example) -> tuple[tuple[str, ...], str, Mend]:
        ids = tuple(sorted(example.mention.entities, key=lambda key: -self._linked[key]))
        detail = f"It fits {listing(ids)}." if len(ids) > 1 else f"It is not surely {ids[0]}."
        mends = [_as_alias(example, ids[0], "If not, the question is right.")]
        aliases = [name for name in self.probe.names.get(self.probe.world.key_of(example.name), ()) if name.is_alias]
        if len(ids) == 1 and aliases:  # the doubt is whether it refers at all
            advice = "If it mostly means something else, remove that alias. If not, move it to primary_aliases."
            mends.insert(0, Mend(advice, tuple(name.replaced(None) for name in aliases if name.entity in ids)))
        advice = "Give such turns a location or a scope, or give the entities cues."
        return ids, detail, self.probe.first_cure(mends, partial(self._is_settled, example), advice)

    def _is_settled(self, example: _Example) -> bool:
        return self._statuses_now(example) <= {"resolved"}

    def _is_linked(self, example: _Example) -> bool:
        return self._statuses_now(example) == {"resolved"}

    def _statuses_now(self, example: _Example) -> set[str]:
        turn, was = example.turn, example.mention
        doc, _ = play_turn(self.probe.nlp, turn.text, turn.speaker, turn.context, example.state)
        return {now.status for now in doc._.mentions if now.start < was.end and was.start < now.end}


def _as_alias(example: _Example, entity_id: str, otherwise: str) -> Mend:
    advice = f"If it always means one entity, such as {entity_id}, make it a primary alias of that one. {otherwise}"
    return Mend(advice, (Edit.of(entity_id, "primary_aliases", new=example.name),))
