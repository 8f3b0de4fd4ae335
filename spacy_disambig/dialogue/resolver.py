"""Resolve a turn's spans in order, each in the light of those before it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from spacy_disambig.dialogue.mentions import Writer
from spacy_disambig.dialogue.participants import Participants
from spacy_disambig.dialogue.pronouns import Pronouns, pronouns_for_unlinked, stands_for_nothing
from spacy_disambig.dialogue.state import Slot
from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.evidence.ordinary import is_ordinary_miss
from spacy_disambig.linking.match import Fit, HeadMatch, Span, Term
from spacy_disambig.linking.model import Ranking, Scored, rank
from spacy_disambig.linking.policy import Decision, Tuning, decide
from spacy_disambig.linking.reading.turn import Setting, keep_owned
from spacy_disambig.linking.retrieval.nounless import fill_gendered
from spacy_disambig.linking.retrieval.synonyms import guess_among
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.table.context import divide_by_context
from spacy_disambig.linking.table.groups import blank_fits, is_crowd, keep_rows, row_set
from spacy_disambig.mentions.head_first import UNSAID
from spacy_disambig.types import Mention

_MOST_RIVALS = 100


class Resolver:
    def __init__(
        self, text: str, situation: Situation, setting: Setting, tuning: Tuning, preferred: Mapping[str, int]
    ) -> None:
        self.setting = setting
        self.situation = situation
        self.world = situation.world
        self.history = situation.history
        self.tuning = tuning
        self.participants = Participants(situation, setting)
        self.pronouns = Pronouns(situation, setting, self.participants)
        self.writer = Writer(text, self.world, tuning.weights, preferred)
        self.in_clause: dict[int, set[str]] = defaultdict(set)  # by the clause's `id`
        self.has_focus: set[int] = set()
        self.rankings: list[Ranking] = []
        self.unsettled: Mention | None = None  # the last mention, if it is ambiguous: "take the key and drop *it*"

    def resolve_all(self, spans: list[Span], resolve: Callable[[Span], Iterable[Slot]] | None = None) -> list[Slot]:
        slots: list[Slot] = []
        sentence = -1
        for span in spans:
            if len(span.phrase.words) == 1 and not span.phrase.determiner:
                self.participants.read_nickname(span)
                self.participants.read_form_of_address(span)
        for span in spans:
            if span.phrase.clause.sentence != sentence:
                self.history.tick(span.phrase.clause.sentence - sentence)
                sentence = span.phrase.clause.sentence
            if not span.rejected:
                slots += (resolve or self.resolve)(span)
        self.history.tick(1 if sentence < 0 else 0)
        return slots

    def end_turn(self) -> None:
        speaker, participants = self.situation.speaker, self.participants
        if speaker is not None and speaker in self.world.rows:
            self.history.hear(
                speaker, participants.vocatives[-1][0] if participants.vocatives else participants.addressed
            )

    def resolve(self, span: Span) -> list[Slot]:
        owners = self.resolve(span.possessor) if span.possessor else []
        if span.phrase.determiner == Role.THEIR:  # "their street" is not a short name for Fleet Street
            span.fits = [
                fit
                for fit in span.fits
                if fit.name or not self.world.profiles[fit.row].proper or self.world.entities[fit.row].part_of
            ]
        if owners and owners[0].mention.status != "unknown":
            keep_owned(span, owners[0].mention.entities, self.world)
        self.find_in_history(span)
        if not (span.fits or span.unknown or span.qualifiers or self.recall_by_meaning(span)):
            if span.phrase.words:
                self.note_unlinked(span)
            return owners
        ranked, decision = self.judge(span)
        if (decision is None or decision.status == "unknown") and self.recall_by_meaning(span):
            ranked, decision = self.judge(span)
        if span.qualifiers and decision is not None and decision.status != "unknown":
            self.narrow_qualifiers(span, row_set([item.fit for item in decision.chosen]))
        inner = owners + [slot for qualifier in span.qualifiers for slot in self.resolve(qualifier)]
        if decision is None:
            self.note_unlinked(span)
            return inner
        noun = "" if span.phrase.proform or span.head is None else span.head.key
        mention = self.writer.write(span, ranked, decision, noun)
        inside = tuple([slot.mention for slot in inner if mention.start <= slot.mention.start < mention.end])
        mention = replace(mention, qualifiers=inside) if inside else mention
        self.note_mention(span, mention, ranked, noun)
        rivals = tuple([self.world.ids[item.fit.row] for item in ranked[:_MOST_RIVALS]])
        is_doubtful = self.is_idle_doubt(span, ranked)
        return [Slot(mention, span.key, () if is_doubtful else rivals, span.many, span.phrase.number)]

    def is_idle_doubt(self, span: Span, ranked: list[Scored]) -> bool:
        """Not worth holding the talk up for: it may be no reference at all, or those present know who is meant."""
        phrase = span.phrase
        if phrase.pronoun in ("he", "she", "addressee") and self.history.present - {self.situation.speaker}:
            return len(self.history.present | {self.situation.speaker}) > 2 or phrase.clause.prose
        if ranked and ranked[0].fit.needs_asking and phrase.clause.prose:
            return True
        is_vague = phrase.determiner == Role.INDEFINITE or (bool(ranked) and ranked[0].may_be_ordinary)
        return is_vague and (phrase.clause.prose or self.situation.is_open_ended)

    def is_loose_talk(self) -> bool:
        """Most nouns are about other things, or people talk among themselves and any "yes" would confirm a guess."""
        return self.situation.is_open_ended or (len(self.history.present) > 2 and not self.situation.is_scoped)

    def judge(self, span: Span) -> tuple[list[Scored], Decision | None]:
        if self.world.meanings is not None and self.is_loose_talk():
            span.fits = [fit for fit in span.fits if not fit.needs_asking]
        if not span.fits:
            is_missing = span.unknown and not is_ordinary_miss(span, self.situation)
            return [], Decision("unknown") if is_missing else None
        ranked = rank(span, self.situation, self.tuning.weights)
        if ranked:
            self.rankings.append(Ranking(span, ranked, not (self.situation.is_strict or is_crowd(span.fits))))
        decision = decide(span, ranked, self.world, self.tuning)
        return ranked, None if decision and decision.status == "unknown" and span.phrase.pronoun else decision

    def find_in_history(self, span: Span) -> None:
        """Complete a phrase that leans on what came before."""
        phrase, head = span.phrase, span.head
        if span.open and head is not None and head.lex.role == Role.PROFORM:
            if phrase.other:
                self.pronouns.fill_other(span)
            elif phrase.determiner == Role.DEMONSTRATIVE:
                phrase.pronoun = "they" if span.many else "any"
        elif len(phrase.words) == 1 and phrase.determiner in (Role.DEFINITE, Role.DEMONSTRATIVE):
            self.read_as_pronoun(span)
        if phrase.clause.prose and head is not None and head.lex.form == UNSAID:
            self.keep_nouns_in_play(span)
        if phrase.pronoun in ("speaker", "addressee"):
            self.pronouns.fill(span, set())
        elif (
            phrase.pronoun
            and (self.unsettled or self.pronouns.has_candidates(span))
            and not stands_for_nothing(span, self.situation)
            and not self.follow_unsettled(span)
        ):
            self.pronouns.fill(span, self.in_clause[id(phrase.clause)])
            if span.many and self.situation.is_strict:  # the last group is only the likeliest
                group = {self.world.entities[fit.row].id for fit in span.fits}
                others = (
                    antecedent
                    for antecedent in self.history.antecedents
                    if antecedent.listed or len(antecedent.entities) > 1
                )
                span.uncertain_set |= not all(group.issuperset(antecedent.entities) for antecedent in others)
        if phrase.pronoun and span.vague_noun:
            fill_gendered(span, self.world, self.setting.scope)
        if phrase.other:
            self.leave_out_last_mentioned(span)

    def keep_nouns_in_play(self, span: Span) -> None:
        """In prose, "los grandes" are just the great, unless a noun that it could leave unsaid has come up."""
        if not (self.situation.is_scoped or span.qualifiers or span.attributes):
            nouns = set(self.history.nouns())
            span.fits = [fit for fit in span.fits if not nouns.isdisjoint(self.world.profiles[fit.row].heads)]

    def recall_by_meaning(self, span: Span) -> bool:
        """ "The film", for the movie that was mentioned. Without a scope, a story is too full of other things."""
        scope, world = self.setting.scope, self.world
        if world.meanings is None or (scope is None and (span.phrase.clause.prose or self.situation.is_story)):
            return False
        if any(fit.guess for fit in span.fits):
            return False
        mentioned = [set(self.pronouns.rows(antecedent, set())) for antecedent in self.history.antecedents]
        fits = [fit for fit in guess_among(span, mentioned, world) if scope is not None or not fit.needs_asking]
        if fits:
            span.fits, span.words, span.head = fits, span.phrase.words, span.phrase.words[0]
        return bool(fits)

    def read_as_pronoun(self, span: Span) -> None:
        """ "That woman" is as good as "she", and "this place" as "there"."""
        language, word = self.world.language, span.phrase.words[0]
        is_place = word.key in language.place_types and word.key in language.generic_types
        if span.fits and (not is_place or HeadMatch.NAME in [fit.head for fit in span.fits]):
            return
        kind = "there" if is_place else language.gendered.get(word.key)
        if kind and not (word.lex.plural or span.qualifiers or span.attributes or span.phrase.owner):
            span.head, span.phrase.pronoun, span.fits, span.unknown = word, kind, [], False

    def follow_unsettled(self, span: Span) -> bool:
        kind = span.phrase.pronoun
        if self.unsettled is None:
            return False
        fits = blank_fits(self.world.rows_of(self.unsettled.entities), self.world)
        doubts = [self.pronouns.disagreement(span, fit.row) for fit in fits]
        if all(doubt is None for doubt in doubts) or (kind == "they" and None in doubts):
            return False
        term = Term("participant", 1, f'stands for "{self.unsettled.text}"')
        span.fits = [Fit(fit.row, "pronoun", terms=(term,), group=fit.group) for fit in fits]
        return True

    def leave_out_last_mentioned(self, span: Span) -> None:
        span.fits = divide_by_context(span, self.situation)
        saliences = [self.history.salience(self.world.entities[fit.row].id) for fit in span.fits]
        if latest := max(saliences, default=0):
            if span.phrase.determiner == Role.INDEFINITE and not all(saliences):
                latest = min(filter(None, saliences))  # "another" is none of those so far
            others = [fit for fit, salience in zip(span.fits, saliences, strict=True) if salience < latest]
            if others or len(saliences) == 1:
                span.narrow(others, "it is the one just mentioned")

    def narrow_qualifiers(self, span: Span, chosen: set[int]) -> None:
        """Once the key is known, so is the box that it is in."""
        for qualifier in span.qualifiers:
            holding = {row for row, held in qualifier.holds.items() if not chosen.isdisjoint(held)}
            qualifier.fits = keep_rows(qualifier.fits, holding) or qualifier.fits

    def take_focus(self, span: Span) -> bool:
        """A clause is about its first noun that no preposition governs, and any that are listed with it."""
        phrase, clause = span.phrase, id(span.phrase.clause)
        if span.absorbed or phrase.link not in ("", "and") or (clause in self.has_focus and not phrase.link):
            return False
        if phrase.pronoun == "any" and phrase.proform and phrase.proform.lex.role == Role.PRONOUN:
            return False  # "le" is "to her"
        self.has_focus.add(clause)
        return True

    def note_unlinked(self, span: Span, is_in_world: bool = False) -> None:
        if pronouns := pronouns_for_unlinked(span, self.world.language):
            self.take_focus(span)
            self.history.count_noun(is_in_world=is_in_world)
            self.history.unlinked.update(dict.fromkeys(pronouns, self.history.time))

    def note_mention(self, span: Span, mention: Mention, ranked: list[Scored], noun: str) -> None:
        phrase = span.phrase
        if phrase.pronoun == "addressee" and mention.entities:
            self.participants.addressed = mention.entities[0]
        if phrase.pronoun in ("speaker", "addressee") or (span.head and span.head.lex.role == Role.HERE):
            return  # "I" and "here" are never later called "he" or "there"
        if not (span.absorbed or phrase.pronoun):
            self.unsettled = mention if mention.status == "ambiguous" and not ranked[0].may_be_ordinary else None
        if mention.status != "resolved":
            self.note_unlinked(span, is_in_world=mention.status == "ambiguous")
        # A link that only recency made must not keep itself recent for ever.
        elif self.situation.is_scoped or not ranked[0].may_be_ordinary:
            antecedents, named = self.history.antecedents, self.in_clause[id(phrase.clause)]
            is_afterthought = span is self.situation.spans[0] and not phrase.clause.verb  # "And the lamp."
            listed = (
                phrase.link == "and"
                and not phrase.pronoun
                and bool(antecedents)
                and (is_afterthought or (phrase.attaches and bool(named)))
            )
            focus = antecedents[-1].focus if listed else self.take_focus(span)
            way = phrase.pronoun or ("name" if ranked[0].fit.name and mention.basis == "words" else "")
            self.history.add(mention.entities, noun, focus, listed, way)
            named.update(mention.entities)
            if not phrase.pronoun:
                self.history.count_noun(is_in_world=True)
