"""Find what a pronoun can stand for: the people in the conversation, or something mentioned that agrees with it."""

from collections.abc import Set
from typing import NamedTuple

from spacy_disambig.dialogue.agreement import gender_disagreement, numbers_of, suits_group
from spacy_disambig.dialogue.participants import Discourse
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import lexeme, up_to_mark
from spacy_disambig.linking.comparison.gender import may_be
from spacy_disambig.linking.history import Antecedent
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.retrieval.wholes import rows_with_noun
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.tagging import HELPERS
from spacy_disambig.world.world import World

# How many sentences back a pronoun reaches, unless it is the object of a command or the caller has set a scope.
REACH_IN_PROSE, _REACH_IN_REQUESTS = 1, 4
_REACH_AMONG_PEOPLE = 30  # for "he" and "she", where those who talk are in the world, and so is who they talk about
PERSONAL = ("he", "she")
_NEIGHBOURS = 6  # words on each side that can show a pronoun to be empty


class Agreeing(NamedTuple):
    """The `origin` of a pronoun's candidate."""

    antecedent: Antecedent | None  # None for someone who is only present
    doubt: float  # see `disagreement`


def reaches_all(span: Span, situation: Situation) -> bool:
    return situation.is_scoped or (span.phrase.clause.imperative and situation.is_terse)


class Pronouns:
    def __init__(self, situation: Discourse) -> None:
        self.situation = situation
        self.world = situation.world

    def fill(self, span: Span, in_clause: Set[str]) -> Span:
        """Give the span its table. `in_clause` holds what its clause has named, which "it" and "him" can't be."""
        kind, head, language = span.phrase.pronoun, span.head, self.world.language
        assert head is not None
        if head.lex.form in language.owning_pronouns:
            return span
        if kind in ("speaker", "addressee"):
            table = self.situation.participants.candidates(span)
            return span.with_table(table) if table else span
        may_be_bound = head.lex.form in language.reflexives or head.lex.role in (Role.THEIR, Role.SUBJECT)
        may_be_bound = may_be_bound or (kind in ("it", "there") and not (span.phrase.clause.imperative or span.verb))
        excluded = self.first_and_second_persons(kind).union(() if may_be_bound else in_clause)
        antecedents = self.within_reach(span)
        if antecedents and not self.rows(antecedents[-1], set()):
            return span  # what it would stand for has left the world or the scope
        if kind == "they" and (group := self.last_group(antecedents, excluded, span)):
            if span.phrase.count is not None and any(self.world.entities[row].quantity is not None for row in group):
                table = self.table({row: Agreeing(antecedent, 0) for row, antecedent in group.items()})
                return span._replace(table=table, from_stack=True)  # "drop two of them"
            if not suits_group(head, list(group), self.world):
                return span
            table = self.table({row: Agreeing(antecedent, 0) for row, antecedent in group.items()})
            return span._replace(table=table, many=True, uncertain_set=span.phrase.count not in (None, len(group)))
        if span.phrase.quantifier:
            return span
        latest = {row: antecedent for antecedent in antecedents for row in self.rows(antecedent, excluded)}
        doubts = {row: self.disagreement(span, row, antecedent.noun) for row, antecedent in latest.items()}
        found = {row: Agreeing(latest[row], doubt) for row, doubt in doubts.items() if doubt is not None}
        if kind in PERSONAL and self.situation.history.voices:
            found |= self.bystanders(kind, excluded.union(self.world.ids[row] for row in latest))
        return span.with_table(self.table(found))

    def table(self, found: dict[int, Agreeing]) -> Table:
        return Table.of_matches(self.world, {row: Match("pronoun", origin=origin) for row, origin in found.items()})

    def disagreement(self, span: Span, row: int, noun: str = "") -> float | None:
        kind, head, world = span.phrase.pronoun, span.head, self.world
        doubt = disagreement(kind, row, world, self.situation.is_scoped)
        if world.language.grammar.gender is None or head is None or not head.lex.role or kind == "there":
            return doubt
        if (kind == "they") not in numbers_of(row, noun, world) and (head.lex.gender or head.lex.role == Role.UNSAID):
            return None
        is_personal = kind in PERSONAL and span.phrase.link in ("", "and", "to")  # "en él" is "in it" too
        return None if is_personal and doubt is None else gender_disagreement(head, row, noun, world)

    def first_and_second_persons(self, kind: str) -> set[str | None]:
        """Among three or more, the last to speak is only probably the one spoken to."""
        if not self.situation.history.voices:
            return {self.situation.speaker, self.situation.addressee}
        others = self.situation.history.present - {self.situation.speaker}
        is_sure = "addressee" in self.situation.context or len(others) < 2 or kind not in PERSONAL
        called = (entity for entity, _ in self.situation.participants.vocatives)
        return {self.situation.speaker, self.situation.addressee if is_sure else None, *called}

    def bystanders(self, kind: str, excluded: set[str | None]) -> dict[int, Agreeing]:
        """Among three or more, "she" may be someone who has spoken, though nobody has named her."""
        situation, scope = self.situation, self.situation.scope
        rows = self.world.rows_of(situation.history.present - excluded - {situation.addressee or ""})
        doubts = {
            row: disagreement(kind, row, self.world, scope is not None) for row in rows if scope is None or row in scope
        }
        return {row: Agreeing(None, doubt) for row, doubt in doubts.items() if doubt is not None}

    def rows(self, antecedent: Antecedent, excluded: set[str | None]) -> list[int]:
        rows, scope = self.world.rows, self.situation.scope
        found = (rows[entity] for entity in antecedent.entities if entity in rows and entity not in excluded)
        return [row for row in found if scope is None or row in scope]

    def has_candidates(self, span: Span) -> bool:
        return bool(self.within_reach(span) or (span.phrase.pronoun in PERSONAL and self.situation.history.voices))

    def within_reach(self, span: Span) -> list[Antecedent]:
        history, phrase = self.situation.history, span.phrase
        reach = REACH_IN_PROSE if phrase.clause.prose else _REACH_IN_REQUESTS
        if phrase.pronoun in PERSONAL and history.voices:
            reach = _REACH_AMONG_PEOPLE
        return history.antecedents if reaches_all(span, self.situation) else history.since(history.time - reach)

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

    def fill_other(self, span: Span) -> Span:
        """ "The other one": the rest of what goes by a noun that was used lately."""
        gender = span.head.lex.gender if span.head else ""
        for noun in self.situation.history.nouns():
            table = rows_with_noun(noun, span, self.situation)
            if table.size > 1 and (not gender or table.any(lambda row: may_be(gender, row))):
                return span.with_table(table.afresh())
        return span


def disagreement(kind: str, row: int, world: World, scoped: bool) -> float | None:
    """0 where the pronoun suits the entity, more where it only may, and None where it can't."""
    entity, profile = world.entities[row], world.profiles[row]
    if kind == "any":
        return 0
    if kind == "there":
        return 0 if world.is_place(row) and not profile.person else 0.5 if scoped and profile.proper else None
    if entity.pronoun is None and kind in ("it", "they") and (entity.quantity or 0) > 1:
        return 0  # a stack is one thing, and many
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
