"""What is known when a span is ranked: the turn's context, the dialogue so far, and the words around it."""

from bisect import bisect_left
from collections import defaultdict
from operator import attrgetter

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import MARKS, Word, content_words, is_mark
from spacy_disambig.linking.comparison.closeness import closest, named_beyond_doubt
from spacy_disambig.linking.history import History, Saliences
from spacy_disambig.linking.registry import Needs
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.tagging import LONGEST_REQUEST
from spacy_disambig.types import Json
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.world import Cue

_START, _ROLE, _CAPITAL, _GUESS = map(attrgetter, ("start", "lex.role", "capital", "guess"))
_TERSE = 5  # words


class Wording(Setting):
    """With the words of the turn, but none of the history."""

    def __init__(self, setting: Setting, chunked: Chunked) -> None:
        vars(self).update(vars(setting))
        self.text = chunked.text
        self.words = chunked.words
        self.clauses = chunked.clauses

    @lazy
    def uses_capitals(self) -> bool:
        """Where the writer uses capitals at all, a word without one is hardly a name."""
        return any(map(_CAPITAL, self.words))

    @lazy
    def length(self) -> int:
        return len(self.words) - sum(map(MARKS.__contains__, map(_ROLE, self.words)))

    def around(self, start: int, end: int, count: int) -> tuple[list[Word], list[Word]]:
        """So many words and marks before a span, nearest first, and after it."""
        words = self.words
        first = bisect_left(words, start, key=_START)
        last = bisect_left(words, end, first, key=_START)
        return words[max(first - count, 0) : first][::-1], words[last : last + count]


class Situation(Wording):
    def __init__(self, setting: Setting, context: Json, history: History, chunked: Chunked, spans: list[Span]) -> None:
        super().__init__(setting, chunked)
        self.context = context
        self.history = history
        self.saliences = Saliences(history)
        self.spans = spans
        self.topics: list[set[str]] = []
        self._cue_places: dict[Cue, dict[int, list[int]]] = {}
        for subject in context.get("recent", ()):
            self._note_subject(subject)

    def _note_subject(self, subject: str) -> None:
        """A recent subject is an id, or plain words that may name an entity and may be a topic as well."""
        world = self.world
        named = {world.rows[subject]} if subject in world.rows else world.named(world.key_of(subject))
        self.history.tick()
        self.history.add([world.ids[row] for row in named] if len(named) <= MANY else [], focus=True)
        self.topics.append({word.key for word in content_words(subject, world.language)})

    def needs_met(self, table: Table) -> int:
        return (
            self._needs_met_all_turn
            | (Needs.RIVALS if table.only is None else 0)
            | (Needs.HISTORY | Needs.HISTORY_OR_TOPICS if self.history.antecedents else 0)
            | (Needs.GUESSES if any(map(_GUESS, table.matches)) else 0)
        )

    @lazy
    def _needs_met_all_turn(self) -> int:
        world, fields = self.world, self.world.vocabulary.fields
        return (
            Needs.LOCATION * (self.location is not None)
            | Needs.HISTORY_OR_TOPICS * bool(self.topics)
            | Needs.VECTORS * (world.meanings is not None)
            | Needs.CUES * ("cues" in fields or bool(world.kind_cues))
            | Needs.CONCEPTS * ("parent_concept" in fields)
            | Needs.RELATIONS * world.relations.exist
        )

    def salience(self, row: Row) -> float:
        return row.look_up(self.saliences) or 0.0

    @lazy
    def places(self) -> tuple[str, ...]:
        """The conversation's place, and then those around it."""
        location = self.location
        if location is None:
            return ()
        return location, *(self.world.holders(self.world.rows[location]) if location in self.world.rows else ())

    @property
    def is_terse(self) -> bool:
        return self.length <= _TERSE

    @property
    def coverage(self) -> float:
        return self.history.coverage

    @property
    def is_loose_talk(self) -> bool:
        """Most nouns are about other things, or people talk among themselves and any "yes" would confirm a guess."""
        return self.is_open_ended or (len(self.history.present) > 2 and not self.is_scoped)

    @property
    def is_story(self) -> bool:
        return self.length > LONGEST_REQUEST or self.is_open_ended

    @property
    def is_strict(self) -> bool:
        return self.context.get("policy") == "strict"

    @lazy
    def known(self) -> frozenset[str]:
        given = frozenset(self.context.get("known", ()))
        facts = [self.world.facts[key] for key in given if key in self.world.facts]
        return given.union(*((fact.subject, fact.object or fact.subject) for fact in facts))

    @lazy
    def named(self) -> dict[int, set[str]]:
        """By sentence, the entities that it names beyond doubt."""
        named: dict[int, set[str]] = defaultdict(set)
        for span in self.spans:
            if span.phrase.link == "and":  # "the lamp and the bench in the hall"
                holders = (holder for qualifier in span.qualifiers for holder in qualifier.holds)
                named[span.phrase.clause.sentence].update(self.world.ids[holder] for holder in holders)
            if not span.table:
                continue
            is_goal = span.phrase.link and span.phrase.clause.verb in self.language.placing_verbs
            if not (is_goal or span.rejected) and (row := named_beyond_doubt(span.table)):
                named[span.phrase.clause.sentence].add(row.id)
        return named

    def complement_of(self, span: Span) -> int | None:
        """The entity that is named straight after "is", later in the sentence of a subject."""
        start, row = self._complements.get(span.phrase.clause.sentence, (-1, None))
        return row if span.end <= start and not span.phrase.link else None

    @lazy
    def _complements(self) -> dict[int, tuple[int, int]]:
        found, negating = {}, self.world.language.negating_helpers
        for span in self.spans:
            row = closest(span.table).only
            if row is not None and row.match.name and not span.phrase.clause.asks_whether:
                before = self.around(span.start, span.end, 1)[0]
                if any(word.lex.role == Role.BE and word.lex.form not in negating for word in before):
                    found[span.phrase.clause.sentence] = span.start, row.index
        return found

    @lazy
    def roots(self) -> dict[int, set[str]]:
        """By sentence, the roots of its content words."""
        roots: dict[int, set[str]] = defaultdict(set)
        for clause in self.clauses:
            roots[clause.sentence].update(word.lex.root for word in clause.words if not word.lex.role)
        return roots

    @lazy
    def stems(self) -> set[str]:
        """The roots and keys of all its words."""
        return {*map(attrgetter("lex.root"), self.words), *map(attrgetter("lex.key"), self.words)}

    def cue_places(self, cue: Cue) -> dict[int, list[int]]:
        """Where the turn has this cue: by the `id` of each clause, the offsets."""
        if cue not in self._cue_places:
            found = self._cue_places[cue] = {}
            for clause in self.clauses:
                words = [word for word in clause.words if not is_mark(word)]
                for i in range(len(words) - len(cue) + 1 if cue else 0):
                    if all(
                        root in (word.lex.root, word.key)
                        for root, word in zip(cue, words[i : i + len(cue)], strict=True)
                    ):
                        found.setdefault(id(clause), []).append(words[i].start)
        return self._cue_places[cue]
