"""Find what a pronoun can stand for: the people in the conversation, or something mentioned that agrees with it."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import takewhile

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark, lexeme
from spacy_disambig.matching.fit import Fit, Reference, Role, Term
from spacy_disambig.matching.lookup import look_up
from spacy_disambig.matching.matcher import Setting
from spacy_disambig.phrases.tagging import HELPERS
from spacy_disambig.ranking.history import Trace
from spacy_disambig.ranking.situation import Situation
from spacy_disambig.world.world import World

# How many sentences back a pronoun reaches, unless it is the object of a command or the caller has set a scope.
_REACH_IN_PROSE, _REACH_IN_REQUESTS = 1, 4
_NEIGHBOURS = 6  # words on each side that can show a pronoun to be empty


@dataclass(slots=True)
class Pronouns:
    situation: Situation
    setting: Setting

    @property
    def world(self) -> World:
        return self.situation.world

    def fill(self, reference: Reference, in_clause: set[str]) -> None:
        """Give the reference its fits. `in_clause` holds what its clause has named, which "it" and "him" can't be."""
        kind, head = reference.phrase.pronoun, reference.head
        assert head is not None
        language = self.world.language
        if head.lex.form in language.owning_pronouns or stands_for_nothing(reference, language):
            return
        if kind in ("speaker", "addressee"):
            reference.fits = self.participant(kind)
            return
        may_be_bound = head.lex.form in language.reflexives or head.lex.role in ("their", "subject")
        may_be_bound = may_be_bound or (kind in ("it", "there") and not reference.phrase.clause.imperative)
        excluded = {self.setting.speaker, self.setting.addressee} | (set() if may_be_bound else in_clause)
        traces = [trace for trace in self.situation.history.traces if self.is_within_reach(trace, reference)]
        if traces and not self.rows(traces[-1], set()):
            return  # what it would stand for has left the world or the scope
        if kind == "they" and (group := self.last_group(traces, excluded, reference.phrase.quantifier == "both")):
            reference.many, reference.uncertain_set = True, reference.phrase.count not in (None, len(group))
            reference.fits = [self.fit(row, trace, reference, 0) for row, trace in group.items()]
            return
        if reference.phrase.quantifier:
            return
        latest = {row: trace for trace in traces for row in self.rows(trace, excluded)}
        doubts = {row: disagreement(kind, row, self.world, self.situation.is_scoped) for row in latest}
        reference.fits = [
            self.fit(row, latest[row], reference, doubt) for row, doubt in doubts.items() if doubt is not None
        ]

    def participant(self, kind: str) -> list[Fit]:
        entity_id = self.setting.speaker if kind == "speaker" else self.setting.addressee
        if entity_id is None or entity_id not in self.world.rows:
            return []
        is_given = kind == "speaker" or "addressee" in self.situation.context
        term = Term("participant", 1, f"is the {kind}") if is_given else Term("participant", 0.3, "spoke last")
        return [Fit(self.world.rows[entity_id], "pronoun", terms=(term,))]

    def rows(self, trace: Trace, excluded: set[str | None]) -> list[int]:
        rows, scope = self.world.rows, self.setting.scope
        found = (rows[entity] for entity in trace.entities if entity in rows and entity not in excluded)
        return [row for row in found if scope is None or row in scope]

    def is_within_reach(self, trace: Trace, reference: Reference) -> bool:
        clause = reference.phrase.clause
        if self.situation.is_scoped or (clause.imperative and self.situation.is_terse):
            return True
        return self.situation.history.time - trace.time <= (_REACH_IN_PROSE if clause.prose else _REACH_IN_REQUESTS)

    def last_group(self, traces: list[Trace], excluded: set[str | None], both: bool) -> dict[int, Trace]:
        """What "them" gathers: the last plural or list, or the last two things, if "both" asks for them."""
        group: dict[int, Trace] = {}
        for trace in reversed(traces):
            rows = self.rows(trace, excluded)
            group = dict.fromkeys(rows, trace) | group
            if trace.listed or (both and len(group) < 2):
                continue
            if len(group) > 1:
                return group
            if any(disagreement("they", row, self.world, self.situation.is_scoped) is not None for row in rows):
                return {}
            group = {}
        return {}

    def fit(self, row: int, trace: Trace, reference: Reference, doubt: float) -> Fit:
        terms = []
        history, phrase = self.situation.history, reference.phrase
        if trace.focus and trace.time == history.traces[-1].time:
            terms.append(Term("focus", 1, "what the talk was last about"))
        if doubt:
            terms.append(Term("disagrees", doubt, "its own pronoun is not on record"))
        stranger = history.strangers.get(phrase.pronoun, -1)
        is_overtaken = stranger > trace.time or (stranger == trace.time and not trace.focus)
        # With a scope, the caller has said what can be meant; other nouns are mostly its address or its price.
        # "He" and "she" keep to the few people about. The others could be anything.
        is_overtaken = is_overtaken or (
            self.situation.is_open_ended and phrase.pronoun not in ("he", "she") and not reference.many
        )
        if is_overtaken and (phrase.clause.imperative or not self.situation.is_scoped):
            terms.append(Term("overtaken", 1.4, "something that is not in the world came up since"))
        elif doubt and self.situation.is_open_ended and trace.time < history.time:
            terms.append(Term("overtaken", 1.1, "the talk may have moved on to someone else"))
        elif doubt and phrase.clause.prose and not self.situation.is_scoped:
            terms.append(Term("overtaken", 0.75, "a story may have moved on to someone else"))
        return Fit(row, "pronoun", terms=tuple(terms))

    def fill_other(self, reference: Reference) -> None:
        """ "The other one": the rest of what goes by a noun that was used lately."""
        for noun in self.situation.history.nouns():
            word = Word(noun, reference.start, reference.end, lexeme(noun, self.world.language))
            fits = [fit for fit in look_up([word], word, self.world, self.setting.scope).fits if fit.role <= Role.HEAD]
            if len(fits) > 1:
                reference.fits = [Fit(fit.row) for fit in fits]
                return


def disagreement(kind: str, row: int, world: World, scoped: bool) -> float | None:
    """0 where the pronoun suits the entity, more where it only may, and None where it can't."""
    entity, profile = world.entities[row], world.profiles[row]
    if kind == "any":
        return 0
    if kind == "there":
        return 0 if world.is_place(row) and not profile.person else 0.5 if scoped and profile.proper else None
    if entity.pronoun is not None:
        is_business = kind == "they" and entity.pronoun == "it" and profile.proper
        return 0 if entity.pronoun == kind else 1 if is_business else None
    is_plural = any(name.plural for names in profile.names.values() for name in names if name.text == entity.label)
    if kind == "they":  # things in the plural; or one person, shop or guild
        may_be = profile.person or world.is_place(row) or (profile.proper and bool(profile.kinds))
        return 0 if is_plural else 0.5 if may_be else None
    if kind == "it":
        return None if profile.person or (is_plural and not profile.proper) else 0
    nouns = profile.kinds - world.language.generic_types or profile.heads
    is_someone = profile.person or any("P" in lexeme(noun, world.language).tags for noun in nouns)
    return 0.5 if is_someone else 1 if entity.type is None and profile.proper else None


def stands_for_nothing(reference: Reference, language: Language) -> bool:
    """ "It's raining", "it is hard to say", "there is a lamp"."""
    if reference.phrase.pronoun not in ("it", "there") or reference.head is None or reference.head.lex.role == "their":
        return False
    before, after = _neighbours(reference.head, reference.phrase.clause.words)
    if reference.phrase.pronoun == "there":
        opens = not before or before[0].lex.role in (*HELPERS, "and", "break", "but")
        return opens or any(word.lex.role in HELPERS for word in after[:1])
    content = [word for word in after if word.lex.role not in (*HELPERS, "filler", "not", "degree")]
    is_subject = not before or any(word.lex.role in HELPERS for word in (*before[:1], *after[:1]))
    if is_subject and not content:
        return bool(before) and all(
            word.lex.role in HELPERS or word.key in language.empty_it_after for word in before[:2]
        )
    topic = next((word for word in content if word.lex.root not in language.empty_it_leading), None)
    if is_subject and (
        (topic is not None and topic.lex.root in language.empty_it_before) or content[0].lex.number is not None
    ):
        return True
    if is_subject and content[0].lex.tags[:1] == "a" and len(content) > 2:
        return content[1].lex.form == language.infinitive or content[1].lex.role in ("demonstrative", "break")
    return not is_subject and not after and before[0].lex.form in language.empty_it_after


def _neighbours(word: Word, words: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words before it, nearest first, and after it, up to any punctuation."""
    i = bisect_left(words, word.start, key=lambda other: other.start)
    sides = (reversed(words[max(i - _NEIGHBOURS, 0) : i]), iter(words[i + 1 : i + 1 + _NEIGHBOURS]))
    before, after = (list(takewhile(lambda other: not is_mark(other), side)) for side in sides)
    return before, after


def pronouns_for_stranger(reference: Reference) -> tuple[str, ...]:
    """The pronouns that a phrase which links to nothing could draw to itself."""
    phrase = reference.phrase
    if not phrase.words:
        return ()
    noun = reference.head if reference.head in phrase.words else phrase.words[-1]
    if noun.marked_as_name and not reference.names_something:
        return "he", "she", "it", "they", "there"
    tags = noun.lex.tags
    if "n" not in tags or not (phrase.determiner or noun.lex.plural or reference.names_something):
        return ()
    if not (phrase.clause.prose or reference.names_something or "T" in tags or "L" in tags):
        return ()
    return ("they",) if noun.lex.plural else ("he", "she", "it", "any") if "P" in tags else ("it", "any", "there")
