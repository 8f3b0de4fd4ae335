"""Replay a log, and find the phrases that most often end unknown or ambiguous."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from spacy_disambig.authoring.findings import Edit, Finding, Mend, listing, quote
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.batch.log import Line, Turn, read_turn
from spacy_disambig.discourse.state import State
from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.words import split_words
from spacy_disambig.matching.fit import OUT_OF_SCOPE
from spacy_disambig.pipeline.dialogue import run_turn
from spacy_disambig.types import Mention

_MOST_PHRASES = 20  # of each status


class _Example(NamedTuple):
    """Enough to say it again."""

    place: str
    turn: Turn
    state: State
    mention: Mention
    name: str  # its words, from the first that carries meaning


class Usage:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.turns = 0
        self.scopes: set[tuple[str, ...] | None] = set()  # None stands for turns that had none
        self._bad_lines: list[Finding] = []
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)  # by status, then by the phrase's key
        self._examples: dict[tuple[str, str], _Example] = {}
        self._linked: Counter[str] = Counter()

    def read(self, lines: Iterable[Line], source: str) -> None:
        states: dict[str | None, State] = {}
        for line in lines:
            place = f"{source}:{line.number}"
            try:
                turn = read_turn(line)
                before = states.get(turn.dialogue) or State.start()
                doc, after = run_turn(self.probe.nlp, turn.text, turn.speaker, turn.context, before)
            except DisambigError as error:
                self._bad_lines.append(
                    Finding("bad_line", "error", place, str(error), Mend("Mend or remove the line."))
                )
                continue
            if turn.dialogue is not None:
                states[turn.dialogue] = after
            self.turns += 1
            self.scopes.add(tuple(after.context["scope"]) if "scope" in after.context else None)
            for mention in doc._.mentions:
                self._count(_Example(place, turn, before, mention, self._name_in(mention)))

    def _name_in(self, mention: Mention) -> str:
        """Nothing, for "it" or "that one": no name in the world would help those."""
        words = split_words(mention.text, self.probe.world.language)
        first = next((word for word in words if word.lex.role in ("", "modal")), None)
        return "" if first is None or any(word.lex.role == "proform" for word in words) else mention.text[first.start :]

    def _count(self, example: _Example) -> None:
        status = example.mention.status
        if status == "resolved":
            self._linked.update(example.mention.entities)
        elif example.name:
            key = self.probe.world.key_of(example.name)
            self._counts[status][key] += 1
            self._examples.setdefault((status, key), example)

    def findings(self) -> Iterator[Finding]:
        yield from self._bad_lines
        for status, explain in (("unknown", self._unknown), ("ambiguous", self._ambiguous)):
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
        if misses and OUT_OF_SCOPE in misses[0].reasons[0]:
            return ids, detail, Mend(f"If {ids[0]} should have been at hand, add it to the turn's scope.")
        new_id = self.probe.world.key_of(example.name).replace(" ", "_")
        mends = [self._alias(example, key, "If it is something else, add an entity.") for key in ids[:1]]
        if new_id not in self.probe.kb:
            advice = "If it should exist, add an entity. If it is another name for one, add the alias."
            added = Mend(advice, (Edit.of(new_id, "display", new=example.name),))
            is_contradicted = misses and not misses[0].probability  # a blue lever is hardly the red one
            mends.insert(0 if is_contradicted else len(mends), added)
        advice = "If it should exist, add an entity or an alias for it."
        return ids, detail, self.probe.first_cure(mends, partial(self._is_resolved, example), advice)

    def _ambiguous(self, example: _Example) -> tuple[tuple[str, ...], str, Mend]:
        ids = tuple(sorted(example.mention.entities, key=lambda key: -self._linked[key]))
        detail = f"It could be {listing(ids)}." if len(ids) > 1 else f"It is not surely {ids[0]}."
        mends = [self._alias(example, key, "If not, the question is right.") for key in ids[:1]]
        advice = "Give such turns a location or a scope, or give the entities cues."
        return ids, detail, self.probe.first_cure(mends, partial(self._is_resolved, example), advice)

    def _alias(self, example: _Example, entity_id: str, otherwise: str) -> Mend:
        advice = f"If it always means {entity_id}, add it to that entity's primary_aliases. {otherwise}"
        return Mend(advice, (Edit.of(entity_id, "primary_aliases", new=example.name),))

    def _is_resolved(self, example: _Example) -> bool:
        _, turn, state, was, _ = example
        doc, _ = run_turn(self.probe.nlp, turn.text, turn.speaker, turn.context, state)
        statuses = {now.status for now in doc._.mentions if now.start < was.end and was.start < now.end}
        return statuses == {"resolved"}
