"""Find what a pronoun can stand for: the people in the conversation, or something mentioned that agrees with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_disambig.dialogue.agreement import gender_disagreement, numbers_of, suits_group
from spacy_disambig.dialogue.participants import Participants
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word, lexeme, up_to_mark
from spacy_disambig.linking.comparison.gender import may_be
from spacy_disambig.linking.history import Trace
from spacy_disambig.linking.match import Fit, Reference, Role, Term
from spacy_disambig.linking.reading.turn import Setting
from spacy_disambig.linking.retrieval.lookup import look_up
from spacy_disambig.linking.situation import Situation
from spacy_disambig.mentions.tagging import HELPERS
from spacy_disambig.world.world import World

# How many sentences back a pronoun reaches, unless it is the object of a command or the caller has set a scope.
_REACH_IN_PROSE, _REACH_IN_REQUESTS = 1, 4
_REACH_AMONG_PEOPLE = 30  # for "he" and "she", where those who talk are in the world, and so is who they talk about
_PERSONAL = ("he", "she")
_NEIGHBOURS = 6  # words on each side that can show a pronoun to be empty


@dataclass(slots=True)
class Pronouns:
    situation: Situation
    setting: Setting
    participants: Participants

    @property
    def world(self) -> World:
        return self.situation.world

    def fill(self, reference: Reference, in_clause: set[str]) -> None:
        """Give the reference its fits. `in_clause` holds what its clause has named, which "it" and "him" can't be."""
        kind, head = reference.phrase.pronoun, reference.head
        assert head is not None
        language = self.world.language
        if head.lex.form in language.owning_pronouns:
            return
        if kind in ("speaker", "addressee"):
            reference.fits = self.participants.fits(reference)
            return
        may_be_bound = head.lex.form in language.reflexives or head.lex.role in ("their", "subject")
        may_be_bound = may_be_bound or (kind in ("it", "there") and not reference.phrase.clause.imperative)
        excluded = self.first_and_second_persons(kind) | (set() if may_be_bound else in_clause)
        traces = self.within_reach(reference)
        if traces and not self.rows(traces[-1], set()):
            return  # what it would stand for has left the world or the scope
        if kind == "they" and (group := self.last_group(traces, excluded, reference)):
            if not suits_group(head, list(group), self.world):
                return
            reference.many, reference.uncertain_set = True, reference.phrase.count not in (None, len(group))
            reference.fits = [self.fit(row, trace, reference, 0) for row, trace in group.items()]
            return
        if reference.phrase.quantifier:
            return
        latest = {row: trace for trace in traces for row in self.rows(trace, excluded)}
        doubts = {row: self.disagreement(reference, row, trace.noun) for row, trace in latest.items()}
        reference.fits = [
            self.fit(row, latest[row], reference, doubt) for row, doubt in doubts.items() if doubt is not None
        ]
        if kind in _PERSONAL and self.situation.history.voices:
            reference.fits += self.bystanders(kind, excluded.union(self.world.entities[row].id for row in latest))

    def disagreement(self, reference: Reference, row: int, noun: str = "") -> float | None:
        kind, head, world = reference.phrase.pronoun, reference.head, self.world
        doubt = disagreement(kind, row, world, self.situation.is_scoped)
        if world.language.grammar.gender is None or head is None or not head.lex.role or kind == "there":
            return doubt
        if (kind == "they") not in numbers_of(row, noun, world) and (head.lex.gender or head.lex.role == "unsaid"):
            return None
        is_personal = kind in _PERSONAL and reference.phrase.link in ("", "and", "to")  # "en él" is "in it" too
        return None if is_personal and doubt is None else gender_disagreement(head, row, noun, world)

    def first_and_second_persons(self, kind: str) -> set[str | None]:
        """Among three or more, the last to speak is only probably the one spoken to."""
        if not self.situation.history.voices:
            return {self.setting.speaker, self.setting.addressee}
        others = self.situation.history.present - {self.setting.speaker}
        is_sure = "addressee" in self.situation.context or len(others) < 2 or kind not in _PERSONAL
        called = (entity for entity, _ in self.participants.vocatives)
        return {self.setting.speaker, self.setting.addressee if is_sure else None, *called}

    def bystanders(self, kind: str, excluded: set[str | None]) -> list[Fit]:
        """Among three or more, "she" may be someone who has spoken, though nobody has named her."""
        fits = []
        for entity in sorted(self.situation.history.present - excluded - {self.setting.addressee}):
            row, scope = self.world.rows.get(entity), self.setting.scope
            if row is not None and (scope is None or row in scope):
                doubt = disagreement(kind, row, self.world, self.situation.is_scoped)
                if doubt is not None:
                    terms = (Term("only_present", 1, "is present, but has not been mentioned"), *_disagreeing(doubt))
                    fits.append(Fit(row, "pronoun", terms=terms))
        return fits

    def rows(self, trace: Trace, excluded: set[str | None]) -> list[int]:
        rows, scope = self.world.rows, self.setting.scope
        found = (rows[entity] for entity in trace.entities if entity in rows and entity not in excluded)
        return [row for row in found if scope is None or row in scope]

    def reaches_all(self, reference: Reference) -> bool:
        return self.situation.is_scoped or (reference.phrase.clause.imperative and self.situation.is_terse)

    def has_candidates(self, reference: Reference) -> bool:
        return bool(
            self.within_reach(reference) or (reference.phrase.pronoun in _PERSONAL and self.situation.history.voices)
        )

    def within_reach(self, reference: Reference) -> list[Trace]:
        history, phrase = self.situation.history, reference.phrase
        reach = _REACH_IN_PROSE if phrase.clause.prose else _REACH_IN_REQUESTS
        if phrase.pronoun in _PERSONAL and history.voices:
            reach = _REACH_AMONG_PEOPLE
        return history.traces if self.reaches_all(reference) else history.since(history.time - reach)

    def last_group(self, traces: list[Trace], excluded: set[str | None], reference: Reference) -> dict[int, Trace]:
        """What "them" gathers: the last plural or list, or the last two things, if "both" asks for them."""
        group: dict[int, Trace] = {}
        for trace in reversed(traces):
            rows = self.rows(trace, excluded)
            group = dict.fromkeys(rows, trace) | group
            if trace.listed or (reference.phrase.quantifier == "both" and len(group) < 2):
                continue
            if len(group) > 1:
                return group
            if any(self.disagreement(reference, row) is not None for row in rows):
                return {}
            group = {}
        return {}

    def fit(self, row: int, trace: Trace, reference: Reference, doubt: float) -> Fit:
        terms = (*self.support(row, trace, reference), *_disagreeing(doubt), *self.doubts(trace, reference, doubt))
        return Fit(row, "pronoun", terms=terms)

    def support(self, row: int, trace: Trace, reference: Reference) -> Iterator[Term]:
        history, kind = self.situation.history, reference.phrase.pronoun
        if trace.focus and trace.time == history.traces[-1].time:
            yield Term("focus", 1, "what the talk was last about")
        if self.situation.is_scoped:
            yield Term("scoped", 1, "is in the scope")
        if kind in _PERSONAL:
            yield Term("person", 1, "is a person")
            if trace.way in _PERSONAL:
                yield Term("same_pronoun", 1 if trace.way == kind else -1, f'was last called "{trace.way}"')
            if self.world.entities[row].id == self.setting.addressee:
                yield Term("listening", 1, "is probably the one spoken to")

    def doubts(self, trace: Trace, reference: Reference, doubt: float) -> Iterator[Term]:
        situation, phrase = self.situation, reference.phrase
        history, is_personal = situation.history, phrase.pronoun in _PERSONAL
        gap = history.time - trace.time
        if is_personal and gap > _REACH_IN_PROSE and not self.reaches_all(reference):
            yield Term("distance", math.log(gap), f"was mentioned {gap} sentences ago")
        stranger = history.strangers.get(phrase.pronoun, -1)
        is_overtaken = stranger > trace.time or (stranger == trace.time and not trace.focus)
        # "He" and "she" keep to the few people about. The others could be anything.
        is_overtaken = is_overtaken or (situation.is_open_ended and not is_personal and not reference.many)
        # With a scope, the caller has said what can be meant; other nouns are mostly its address or its price.
        is_object = phrase.clause.imperative and reference.head is not None and reference.head.lex.role != "their"
        if is_overtaken and (is_object or not situation.is_scoped):
            # Among people who talk to each other, another noun is often another word for the same person.
            feature = "moved_on" if is_personal and history.voices else "overtaken"
            yield Term(feature, 1, "something that is not in the world came up since")
        elif doubt and phrase.clause.prose and not (situation.is_scoped or history.voices):
            strength = 0.8 if situation.is_open_ended and gap else 0.55
            yield Term("overtaken", strength, "a story may have moved on to someone else")
        elif doubt and situation.is_open_ended and gap and not history.voices:
            yield Term("overtaken", 0.8, "the talk may have moved on to someone else")

    def fill_other(self, reference: Reference) -> None:
        """ "The other one": the rest of what goes by a noun that was used lately."""
        gender = reference.head.lex.gender if reference.head else ""
        for noun in self.situation.history.nouns():
            word = Word(noun, reference.start, reference.end, lexeme(noun, self.world.language))
            fits = [fit for fit in look_up([word], word, self.world, self.setting.scope).fits if fit.role <= Role.HEAD]
            if len(fits) > 1 and (not gender or any(may_be(gender, fit.row, self.world) for fit in fits)):
                reference.fits = [Fit(fit.row, group=fit.group) for fit in fits]
                return


def _disagreeing(doubt: float) -> list[Term]:
    return [Term("disagrees", doubt, "its own pronoun is not on record")] if doubt else []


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
    shown = {
        world.language.gendered.get(word) or world.language.kin.get(word)
        for word in profile.label_words - profile.landmarks
    }
    if profile.person and len(shown - {None}) == 1:  # "Mrs. Pike", "Elena's brother"
        return 0 if kind in shown else None
    nouns = profile.kinds - world.language.generic_types or profile.heads
    is_someone = profile.person or any("P" in lexeme(noun, world.language).tags for noun in nouns)
    return 0.5 if is_someone else 1 if entity.type is None and profile.proper else None


def stands_for_nothing(reference: Reference, situation: Situation) -> bool:
    """ "It's raining", "it is hard to say", "there is a lamp"."""
    if reference.phrase.pronoun not in ("it", "there") or reference.head is None or reference.head.lex.role == "their":
        return False
    language = situation.world.language
    before, after = map(up_to_mark, situation.around(reference.head.start, reference.head.end, _NEIGHBOURS))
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


def pronouns_for_stranger(reference: Reference, language: Language) -> tuple[str, ...]:
    """The pronouns that a phrase which links to nothing could draw to itself."""
    phrase = reference.phrase
    if not phrase.words:
        return ()
    noun = reference.head if reference.head in phrase.words else noun_of(phrase.words, language)
    if noun.marked_as_name and not reference.names_something:
        return "he", "she", "it", "they", "there"
    tags = noun.lex.tags
    if "n" not in tags or not (phrase.determiner or noun.lex.plural or reference.names_something):
        return ()
    if not (phrase.clause.prose or reference.names_something or "T" in tags or "L" in tags):
        return ()
    return ("they",) if noun.lex.plural else ("he", "she", "it", "any") if "P" in tags else ("it", "any", "there")
