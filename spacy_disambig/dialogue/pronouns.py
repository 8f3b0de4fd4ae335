"""Find what a pronoun can stand for: the people in the conversation, or something mentioned that agrees with it."""

import math
import sys
from collections.abc import Iterator, Set
from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.dialogue import antecedents
from spacy_disambig.dialogue.agreement import gender_disagreement, numbers_of, suits_group
from spacy_disambig.dialogue.antecedents import Rival
from spacy_disambig.dialogue.observations import (
    observe_anaphor,
    observe_entity,
    observe_last_use,
    observe_mentions,
    observe_outsider,
)
from spacy_disambig.dialogue.outsiders import NAME, PERSON, PERSONAL, PRONOUN, agrees, sort_of_noun
from spacy_disambig.dialogue.participants import Discourse
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.gender import may_be
from spacy_disambig.linking.evidence.usage import steps
from spacy_disambig.linking.history import Antecedent, Use
from spacy_disambig.linking.learned import true_of
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.retrieval.wholes import rows_with_noun
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.world import World

_MOST_MENTIONS = 6  # whose entities compete: the latest that agree
_MOST_OUTSIDERS = 3
_LOOSE_REACH = 1  # sentences
_PAIR_REACH = 3  # sentences between the two
_WORTH_RANKING = 0.02  # an entity's odds, as a share of the best one's


class Agreeing(NamedTuple):
    """The `origin` of a pronoun's candidate."""

    antecedent: Antecedent | None  # None for someone who is only present
    doubt: float  # see `disagreement`
    score: float  # the network's log-odds against "nothing"
    elsewhere: float  # the same for "nothing" together with all that is not in the table
    outsider: str  # the noun of the likeliest phrase that is not in the world, if any


class Pronouns:
    def __init__(self, situation: Discourse) -> None:
        self.situation = situation
        self.world = situation.world

    def fill_participant(self, span: Span) -> Span:
        is_owning = span.head is not None and span.head.lex.form in self.world.language.owning_pronouns
        table = None if is_owning else self.situation.participants(span)
        return span.with_table(table) if table else span

    def earliest(self, kind: str) -> int:
        """The time from which mentions compete. Where talk is mostly of other things, older ones aren't worth it."""
        history = self.situation.history
        if not self.situation.is_open_ended or (kind in PERSONAL and history.voices):
            return -sys.maxsize
        return history.time - (_LOOSE_REACH if kind in PERSONAL else 0)

    def shortlist(self, kind: str) -> list[Antecedent]:
        return self.situation.history.since(self.earliest(kind))

    def has_candidates(self, kind: str) -> bool:
        history = self.situation.history
        if history.voices and (kind in PERSONAL or kind == "any"):
            return True
        return bool(history.antecedents) and history.antecedents[-1].time >= self.earliest(kind)

    def is_idle(self) -> bool:
        """Nothing in the world is in play, so nothing needs rivals."""
        return not (self.turn_names_something or self.has_candidates(PERSONAL[0]))

    @lazy
    def turn_names_something(self) -> bool:
        return any(map(attrgetter("table"), self.situation.spans))

    def fill(self, span: Span, use: Use, in_clause: Set[str]) -> Span:
        """Give the span its table. `in_clause` holds what its clause has named, which "it" and "him" can't be."""
        kind, head, language = span.phrase.pronoun, span.head, self.world.language
        assert head is not None
        mentions = self.shortlist(kind)
        if head.lex.form in language.owning_pronouns:
            return span
        if mentions and kind not in PERSONAL and not self.rows(mentions[-1], set()):
            return span  # what it would stand for has left the world or the scope
        is_object = span.phrase.clause.imperative or span.verb
        is_free = head.lex.form in language.reflexives or head.lex.role == Role.THEIR or not is_object
        excluded = self.first_and_second_persons().union(() if is_free else in_clause)
        rivals = list(self.groups(span, head, use, excluded)) if kind == "they" else []
        if kind == "they":
            rivals += [
                pair for pair in self.pairs(span, head, use, excluded) if all(pair.rows != one.rows for one in rivals)
            ]
        if not span.phrase.quantifier:
            rivals += self.entities(
                span,
                head,
                use,
                excluded,
                {row for group in rivals[:1] if "set" in group.observations for row in group.rows},
            )
        if not rivals:
            return span
        rivals = _with_ranks([*rivals, *self.outsiders(span, head, use)])
        scores = antecedents.score_rivals(span, observe_anaphor(span, head, use, self.situation), rivals)
        return self.with_likeliest(span, list(zip(scores, rivals, strict=True)))

    def with_likeliest(self, span: Span, scored: list[tuple[float, Rival]]) -> Span:
        """The span is left empty where it is likelier to mean no entity than any."""
        inside = [(score, rival) for score, rival in scored if rival.rows]
        outside = [(score, rival.last.noun) for score, rival in scored if not rival.rows and rival.last]
        odds_outside = 1 + sum(math.exp(score) for score, _ in outside)
        if sum(math.exp(score) for score, _ in inside) <= odds_outside:
            return span
        top, best = max(inside, key=lambda item: item[0])
        floor = -math.inf if self.situation.is_strict else top + math.log(_WORTH_RANKING)
        is_set = len(best.rows) > 1
        kept = [(top, best)] if is_set else [item for item in inside if item[0] >= floor and len(item[1].rows) == 1]
        elsewhere = math.log(odds_outside + sum(math.exp(item[0]) for item in inside if item not in kept))
        noun = max([(0.0, ""), *outside])[1]
        matches = {
            row: Match(
                "pronoun",
                origin=Agreeing(last if isinstance(last, Antecedent) else None, doubt, score, elsewhere, noun),
            )
            for score, (rows, last, doubt, _) in kept
            for row in rows
        }
        span = span.with_table(Table.of_matches(self.world, matches))
        if not is_set:
            return span
        if span.phrase.count is not None and any(self.world.entities[row].quantity is not None for row in best.rows):
            return span._replace(from_stack=True)  # "drop two of them"
        return span._replace(many=True, uncertain_set=span.phrase.count not in (None, len(best.rows)))

    def entities(
        self, span: Span, head: Word, use: Use, excluded: set[str | None], grouped: set[int]
    ) -> Iterator[Rival]:
        """Those that agree, among the mentioned and those who have spoken. A set stands in for its members."""
        situation, history = self.situation, self.situation.history
        by_entity: dict[str, list[Antecedent]] = {}
        end_of_list = None  # its items are equally near: "Gregor and Osric are cousins. Is he older?"
        for mention in reversed(self.shortlist(span.phrase.pronoun)):
            for entity in mention.entities:
                by_entity.setdefault(entity, []).append(end_of_list or mention)
            end_of_list = (end_of_list or mention) if mention.listed else None
        if history.voices and (span.phrase.pronoun in PERSONAL or span.phrase.words):
            by_entity |= {entity: [] for entity in sorted(history.present - by_entity.keys())}
        rows, scope, seen = self.world.rows, situation.scope, set[int]()
        said_again = {one.noun: one.use.order for one in history.outsiders if one.sort not in (NAME, PRONOUN)}
        # Where the author gives people pronouns, one who has none is a lesser figure.
        recorded = true_of(
            pronouns_recorded=span.phrase.pronoun in PERSONAL
            and any(self.world.entities[row].pronoun in PERSONAL for row in self.world.rows_of(by_entity))
        )
        for entity, mentions in by_entity.items():
            row = rows.get(entity)
            if row is None or entity in excluded or row in grouped or (scope is not None and row not in scope):
                continue
            last = mentions[0] if mentions else None
            if last and len(seen) >= _MOST_MENTIONS and id(last) not in seen and not situation.is_strict:
                continue
            if last and said_again.get(last.noun, -1) > last.use.order:
                continue  # the same noun has been used since, and not clearly of this one
            if (doubt := self.disagreement(span, row, last.noun if last else "")) is None:
                continue
            seen.add(id(last))
            observed = observe_entity(row, doubt, span, situation) + recorded
            if last:
                observed += observe_last_use(last, use, situation) + observe_mentions(
                    mentions, span, head, use, history.time
                )
            yield Rival((row,), last, doubt, observed if last else (*observed, "only_present"))

    def groups(self, span: Span, head: Word, use: Use, excluded: set[str | None]) -> Iterator[Rival]:
        """The last plural or list."""
        group: list[int] = []
        history, latest = self.situation.history, None
        for mention in reversed(self.shortlist("they")):
            group += [row for row in self.rows(mention, excluded) if row not in group]
            latest = latest or mention
            if mention.listed:
                continue
            if len(group) > 1 and suits_group(head, group, self.world):
                observed = (
                    "set",
                    *observe_last_use(latest, use, self.situation),
                    *observe_mentions([latest], span, head, use, history.time),
                    *true_of(person=all(self.world.profiles[row].person for row in group)),
                )
                yield Rival(tuple(sorted(group)), latest, 0, observed)
                return
            group, latest = [], None

    def pairs(self, span: Span, head: Word, use: Use, excluded: set[str | None]) -> Iterator[Rival]:
        """The last two that were mentioned apart: "Is Osric related to Elena? They look alike"."""
        world = self.world
        found: dict[int, Antecedent] = {}
        for mention in reversed(self.shortlist("they")):
            rows = self.rows(mention, excluded)
            if len(rows) > 1 or len(found) == 2:
                break
            found = dict.fromkeys(rows, mention) | found
        if len(found) < 2 or not suits_group(head, list(found), world):
            return
        (first, earlier), (second, latest) = sorted(found.items(), key=lambda item: item[1].use.order)
        people = world.profiles[first].person + world.profiles[second].person
        is_alike = people == 2 or world.entities[first].type == world.entities[second].type
        if span.phrase.quantifier == Role.BOTH or (is_alike and latest.time - earlier.time <= _PAIR_REACH):
            observed = observe_last_use(latest, use, self.situation) + steps(
                "apart", latest.time - earlier.time, (1, 2)
            )
            yield Rival(tuple(sorted(found)), latest, 0, ("pair", *observed, *true_of(person=people == 2)))

    def outsiders(self, span: Span, head: Word, use: Use) -> Iterator[Rival]:
        """The nearest that agree. A noun is nearest to an earlier use of itself."""
        situation, kind = self.situation, span.phrase.pronoun
        found = [one for one in reversed(situation.history.outsiders) if agrees(one, kind, head, situation.language)]
        if span.phrase.words:
            found.sort(key=lambda one: one.noun != head.key)
        for one in found[:_MOST_OUTSIDERS]:
            yield Rival((), one, 0, observe_outsider(one, span, head) + observe_last_use(one, use, situation))

    def disagreement(self, span: Span, row: int, noun: str = "") -> float | None:
        kind, head, world = span.phrase.pronoun, span.head, self.world
        # "The doctor" is someone, and "the village" is not.
        if kind == "any" and span.phrase.words and head is not None:
            is_person = sort_of_noun(head, world.language) == PERSON
            return 0 if (world.profiles[row].person if is_person else world.is_place(row)) else None
        doubt = disagreement(kind, row, world, self.situation.is_scoped)
        if world.language.grammar.gender is None or head is None or not head.lex.role or kind == "there":
            return doubt
        if (kind == "they") not in numbers_of(row, noun, world) and (head.lex.gender or head.lex.role == Role.UNSAID):
            return None
        is_personal = kind in PERSONAL and span.phrase.link in ("", "and", "to")  # "en él" is "in it" too
        return None if is_personal and doubt is None else gender_disagreement(head, row, noun, world)

    def first_and_second_persons(self) -> set[str | None]:
        """Unless the caller says so, the last to speak is only probably the one spoken to."""
        return {self.situation.speaker, self.situation.context.get("addressee")}

    def rows(self, antecedent: Antecedent, excluded: set[str | None]) -> list[int]:
        rows, scope = self.world.rows, self.situation.scope
        found = (rows[entity] for entity in antecedent.entities if entity in rows and entity not in excluded)
        return [row for row in found if scope is None or row in scope]

    def fill_other(self, span: Span) -> Span:
        """ "The other one": the rest of what goes by a noun that was used lately."""
        gender = span.head.lex.gender if span.head else ""
        for noun in self.situation.history.nouns():
            table = rows_with_noun(noun, span, self.situation)
            if table.size > 1 and (not gender or table.any(lambda row: may_be(gender, row))):
                return span.with_table(table.afresh())
        return span


def _with_ranks(rivals: list[Rival]) -> list[Rival]:
    """Each with how many have come up since it did: of all, and of the entities."""
    times = [(rival.last.time, rival.last.use.order) if rival.last else (-1, 0) for rival in rivals]
    inside = [time for time, rival in zip(times, rivals, strict=True) if rival.rows]
    subjects = [
        time
        for time, rival in zip(times, rivals, strict=True)
        if rival.last and rival.last.use.role in ("subject", "object")
    ]
    crowd = steps("entities", len(inside), (2, 3))
    return [
        Rival(
            *rival[:3],
            rival.observations
            + crowd
            + steps("rivals_since", sum([other > time for other in times]), (1, 2, 3, 5))
            + steps("entities_since", sum([other > time for other in inside]), (1, 2, 3))
            + steps("subjects_since", sum([other > time for other in subjects]), (1, 2)),
        )
        for time, rival in zip(times, rivals, strict=True)
    ]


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
    if is_someone or profile.is_bearer:
        return 0.5
    return 1 if entity.type is None and profile.proper else None
