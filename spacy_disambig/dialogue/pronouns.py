"""Find what a pronoun can stand for: the people in the conversation, or something mentioned that agrees with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_disambig.dialogue.agreement import gender_disagreement, numbers_of, suits_group
from spacy_disambig.dialogue.participants import Participants
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word, lexeme, up_to_mark
from spacy_disambig.linking.comparison.gender import may_be
from spacy_disambig.linking.history import Antecedent
from spacy_disambig.linking.match import Fit, HeadMatch, Span, Term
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

    def fill(self, span: Span, in_clause: set[str]) -> None:
        """Give the span its fits. `in_clause` holds what its clause has named, which "it" and "him" can't be."""
        kind, head = span.phrase.pronoun, span.head
        assert head is not None
        language = self.world.language
        if head.lex.form in language.owning_pronouns:
            return
        if kind in ("speaker", "addressee"):
            span.fits = self.participants.fits(span)
            return
        may_be_bound = head.lex.form in language.reflexives or head.lex.role in (Role.THEIR, Role.SUBJECT)
        may_be_bound = may_be_bound or (kind in ("it", "there") and not span.phrase.clause.imperative)
        excluded = self.first_and_second_persons(kind) | (set() if may_be_bound else in_clause)
        antecedents = self.within_reach(span)
        if antecedents and not self.rows(antecedents[-1], set()):
            return  # what it would stand for has left the world or the scope
        if kind == "they" and (group := self.last_group(antecedents, excluded, span)):
            if not suits_group(head, list(group), self.world):
                return
            span.many, span.uncertain_set = True, span.phrase.count not in (None, len(group))
            span.fits = [self.fit(row, antecedent, span, 0) for row, antecedent in group.items()]
            return
        if span.phrase.quantifier:
            return
        latest = {row: antecedent for antecedent in antecedents for row in self.rows(antecedent, excluded)}
        doubts = {row: self.disagreement(span, row, antecedent.noun) for row, antecedent in latest.items()}
        span.fits = [self.fit(row, latest[row], span, doubt) for row, doubt in doubts.items() if doubt is not None]
        if kind in _PERSONAL and self.situation.history.voices:
            span.fits += self.bystanders(kind, excluded.union(self.world.entities[row].id for row in latest))

    def disagreement(self, span: Span, row: int, noun: str = "") -> float | None:
        kind, head, world = span.phrase.pronoun, span.head, self.world
        doubt = disagreement(kind, row, world, self.situation.is_scoped)
        if world.language.grammar.gender is None or head is None or not head.lex.role or kind == "there":
            return doubt
        if (kind == "they") not in numbers_of(row, noun, world) and (head.lex.gender or head.lex.role == Role.UNSAID):
            return None
        is_personal = kind in _PERSONAL and span.phrase.link in ("", "and", "to")  # "en él" is "in it" too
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

    def rows(self, antecedent: Antecedent, excluded: set[str | None]) -> list[int]:
        rows, scope = self.world.rows, self.setting.scope
        found = (rows[entity] for entity in antecedent.entities if entity in rows and entity not in excluded)
        return [row for row in found if scope is None or row in scope]

    def reaches_all(self, span: Span) -> bool:
        return self.situation.is_scoped or (span.phrase.clause.imperative and self.situation.is_terse)

    def has_candidates(self, span: Span) -> bool:
        return bool(self.within_reach(span) or (span.phrase.pronoun in _PERSONAL and self.situation.history.voices))

    def within_reach(self, span: Span) -> list[Antecedent]:
        history, phrase = self.situation.history, span.phrase
        reach = _REACH_IN_PROSE if phrase.clause.prose else _REACH_IN_REQUESTS
        if phrase.pronoun in _PERSONAL and history.voices:
            reach = _REACH_AMONG_PEOPLE
        return history.antecedents if self.reaches_all(span) else history.since(history.time - reach)

    def last_group(self, antecedents: list[Antecedent], excluded: set[str | None], span: Span) -> dict[int, Antecedent]:
        """What "them" gathers: the last plural or list, or the last two things, if "both" asks for them."""
        group: dict[int, Antecedent] = {}
        for antecedent in reversed(antecedents):
            rows = self.rows(antecedent, excluded)
            group = dict.fromkeys(rows, antecedent) | group
            if antecedent.listed or (span.phrase.quantifier == Role.BOTH and len(group) < 2):
                continue
            if len(group) > 1:
                return group
            if any(self.disagreement(span, row) is not None for row in rows):
                return {}
            group = {}
        return {}

    def fit(self, row: int, antecedent: Antecedent, span: Span, doubt: float) -> Fit:
        terms = (*self.support(row, antecedent, span), *_disagreeing(doubt), *self.doubts(antecedent, span, doubt))
        return Fit(row, "pronoun", terms=terms)

    def support(self, row: int, antecedent: Antecedent, span: Span) -> Iterator[Term]:
        history, kind = self.situation.history, span.phrase.pronoun
        if antecedent.focus and antecedent.time == history.antecedents[-1].time:
            yield Term("focus", 1, "what the talk was last about")
        if self.situation.is_scoped:
            yield Term("scoped", 1, "is in the scope")
        if kind in _PERSONAL:
            yield Term("person", 1, "is a person")
            if antecedent.way in _PERSONAL:
                yield Term("same_pronoun", 1 if antecedent.way == kind else -1, f'was last called "{antecedent.way}"')
            if self.world.entities[row].id == self.setting.addressee:
                yield Term("listening", 1, "is probably the one spoken to")

    def doubts(self, antecedent: Antecedent, span: Span, doubt: float) -> Iterator[Term]:
        situation, phrase = self.situation, span.phrase
        history, is_personal = situation.history, phrase.pronoun in _PERSONAL
        gap = history.time - antecedent.time
        if is_personal and gap > _REACH_IN_PROSE and not self.reaches_all(span):
            yield Term("distance", math.log(gap), f"was mentioned {gap} sentences ago")
        unlinked = history.unlinked.get(phrase.pronoun, -1)
        is_overtaken = unlinked > antecedent.time or (unlinked == antecedent.time and not antecedent.focus)
        # "He" and "she" keep to the few people about. The others could be anything.
        is_overtaken = is_overtaken or (situation.is_open_ended and not is_personal and not span.many)
        # With a scope, the caller has said what can be meant; other nouns are mostly its address or its price.
        is_object = phrase.clause.imperative and span.head is not None and span.head.lex.role != Role.THEIR
        if is_overtaken and (is_object or not situation.is_scoped):
            # Among people who talk to each other, another noun is often another word for the same person.
            feature = "moved_on" if is_personal and history.voices else "overtaken"
            yield Term(feature, 1, "something that is not in the world came up since")
        elif doubt and phrase.clause.prose and not (situation.is_scoped or history.voices):
            strength = 0.8 if situation.is_open_ended and gap else 0.55
            yield Term("overtaken", strength, "a story may have moved on to someone else")
        elif doubt and situation.is_open_ended and gap and not history.voices:
            yield Term("overtaken", 0.8, "the talk may have moved on to someone else")

    def fill_other(self, span: Span) -> None:
        """ "The other one": the rest of what goes by a noun that was used lately."""
        gender = span.head.lex.gender if span.head else ""
        for noun in self.situation.history.nouns():
            word = Word(noun, span.start, span.end, lexeme(noun, self.world.language))
            fits = [
                fit for fit in look_up([word], word, self.world, self.setting.scope).fits if fit.head <= HeadMatch.NOUN
            ]
            if len(fits) > 1 and (not gender or any(may_be(gender, fit.row, self.world) for fit in fits)):
                span.fits = [Fit(fit.row, group=fit.group) for fit in fits]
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
    is_someone = profile.person or any(Pos.PERSON in lexeme(noun, world.language).tags for noun in nouns)
    return 0.5 if is_someone else 1 if entity.type is None and profile.proper else None


def stands_for_nothing(span: Span, situation: Situation) -> bool:
    """ "It's raining", "it is hard to say", "there is a lamp"."""
    if span.phrase.pronoun not in ("it", "there") or span.head is None or span.head.lex.role == Role.THEIR:
        return False
    language = situation.world.language
    before, after = map(up_to_mark, situation.around(span.head.start, span.head.end, _NEIGHBOURS))
    if span.phrase.pronoun == "there":
        opens = not before or before[0].lex.role in (*HELPERS, Role.AND, Role.BREAK, Role.BUT)
        return opens or any(word.lex.role in HELPERS for word in after[:1])
    content = [word for word in after if word.lex.role not in (*HELPERS, Role.FILLER, Role.NOT, Role.DEGREE)]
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
    if is_subject and content[0].lex.tags[:1] == Pos.ADJECTIVE and len(content) > 2:
        return content[1].lex.form == language.infinitive or content[1].lex.role in (Role.DEMONSTRATIVE, Role.BREAK)
    return not is_subject and not after and before[0].lex.form in language.empty_it_after


def pronouns_for_unlinked(span: Span, language: Language) -> tuple[str, ...]:
    """The pronouns that a phrase which links to nothing could draw to itself."""
    phrase = span.phrase
    if not phrase.words:
        return ()
    noun = span.head if span.head in phrase.words else noun_of(phrase.words, language)
    if noun.marked_as_name and not span.names_something:
        return "he", "she", "it", "they", "there"
    tags = noun.lex.tags
    if Pos.NOUN not in tags or not (phrase.determiner or noun.lex.plural or span.names_something):
        return ()
    if not (phrase.clause.prose or span.names_something or Pos.THING in tags or Pos.PLACE in tags):
        return ()
    return (
        ("they",) if noun.lex.plural else ("he", "she", "it", "any") if Pos.PERSON in tags else ("it", "any", "there")
    )
