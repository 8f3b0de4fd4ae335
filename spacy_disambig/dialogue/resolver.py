"""Resolve a turn's spans in order, each in the light of those before it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from spacy_disambig.dialogue import outsiders, teaching
from spacy_disambig.dialogue.adapter import Adapter
from spacy_disambig.dialogue.mentions import Writer
from spacy_disambig.dialogue.observations import is_empty, role_of
from spacy_disambig.dialogue.participants import Discourse, Given
from spacy_disambig.dialogue.picking import note_choices, pick
from spacy_disambig.dialogue.pronouns import Pronouns
from spacy_disambig.dialogue.relations import finish_reading, with_owners_weighed
from spacy_disambig.dialogue.state import Slot
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.constraints.reach import would_give_away
from spacy_disambig.linking.evidence.ordinary import is_ordinary_miss
from spacy_disambig.linking.history import Outsider, Use
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.model import Ranking, may_be_no_reference, rank
from spacy_disambig.linking.policy import Decision, Tuning, decide
from spacy_disambig.linking.reading.holders import keep_holding
from spacy_disambig.linking.registry import Kind, Stage, constrain
from spacy_disambig.linking.retrieval.nounless import fill_gendered
from spacy_disambig.linking.retrieval.synonyms import guess_among
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import Scored, indexes_in_order, is_one_by_one
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import POINTING
from spacy_disambig.types import Mention, Unlinked

_MOST_RIVALS = 100
_PARTICIPANTS = ("speaker", "addressee")
_THIRD_PERSONS = ("he", "she", "it", "they")
_LIKELY = 0.5


class Resolver:
    def __init__(self, situation: Discourse, adapter: Adapter, tuning: Tuning, preferred: Mapping[str, int]) -> None:
        self.situation = situation
        self.adapter = adapter
        self.world = situation.world
        self.history = situation.history
        self.tuning = tuning
        self.pronouns = Pronouns(situation)
        self.writer = Writer(situation.text, adapter, tuning, preferred)
        self.in_clause: dict[int, set[str]] = defaultdict(set)  # by the clause's `id`
        self.has_focus: set[int] = set()
        self.has_subject: set[int] = set()
        self.named: list[tuple[Span, Mention]] = []  # the turn's mentions that have words of their own
        self.last: tuple[Span, Mention] | None = None  # the last that was resolved
        self.rankings: list[Ranking] = []
        self.emptied: list[Span] = []  # those that the context left with no candidate to rank
        self.is_formal = False  # the adapter has read the turn as a statement, whose other words are syntax
        self.unread: tuple[Unlinked, ...] = ()  # what the adapter did not understand of such a statement
        self.unsettled: Mention | None = None  # the last mention, if it is ambiguous: "take the key and drop *it*"

    def resolve_all(self, spans: list[Span], resolve: Callable[[Span], Iterable[Slot]] | None = None) -> list[Slot]:
        slots: list[Slot] = []
        sentence = -1
        for span in self.read_single_words(spans):
            if span.phrase.clause.sentence != sentence:
                self.history.tick(span.phrase.clause.sentence - sentence)
                sentence = span.phrase.clause.sentence
            if not span.rejected:
                slots += (resolve or self.resolve)(span)
        self.history.tick(1 if sentence < 0 else 0)
        return slots

    def read_single_words(self, spans: list[Span]) -> list[Span]:
        """Nicknames and forms of address. They come first, since they show who "you" is."""
        read, changed = self.situation, {}
        for span in spans:
            is_single = len(span.phrase.words) == 1 and not span.phrase.determiner
            if is_single and (new := read.read_form_of_address(read.read_nickname(span))) is not span:
                changed[id(span)] = new
        if not changed:
            return spans
        self.situation.spans = [changed.get(id(span), span) for span in self.situation.spans]
        return [changed.get(id(span), span) for span in spans]

    def end_turn(self) -> None:
        note_choices(self.named, self.situation)
        situation, speaker = self.situation, self.situation.speaker
        if speaker is not None and speaker in self.world.rows:
            self.history.hear(speaker, situation.vocatives[-1][0] if situation.vocatives else situation.addressed)

    def resolve(self, span: Span) -> list[Slot]:
        if span.waiting:
            spans = finish_reading(span.waiting, self)
            return [slot for read in spans if not read.rejected for slot in self.resolve(read)]
        owners = self.resolve(span.possessor) if span.possessor else []
        if owners and owners[0].mention.status != "unknown":
            span = span._replace(owners=frozenset(owners[0].mention.entities))
        span = self.find_in_history(span)
        if self.world.relations.exist:
            span = with_owners_weighed(span, self)
        if not (span.table or span.table.is_missing or span.qualifiers or self.world.meanings is not None):
            self.note_unlinked(span)
            return owners
        found = span
        span, ranked, decision = self.judge(span)
        if (decision is None or decision.status == "unknown") and (recalled := self.recall_by_meaning(span)):
            span, ranked, decision = self.judge(recalled)
        qualifiers = self.narrow_qualifiers(span, decision.chosen if decision else []) if span.qualifiers else ()
        inner = owners + [slot for qualifier in qualifiers for slot in self.resolve(qualifier)]
        if decision is None:
            self.note_unlinked(found)
            return inner
        noun = "" if span.phrase.proform or span.head is None else span.head.key
        mention = self.writer.write(span, ranked, decision, noun)
        inside = tuple([slot.mention for slot in inner if mention.start <= slot.mention.start < mention.end])
        mention = replace(mention, qualifiers=inside) if inside else mention
        self.note_mention(span, mention, ranked, noun)
        is_idle = self.is_idle_doubt(span, ranked)
        rivals = () if is_idle else tuple([self.world.ids[item.index] for item in ranked[:_MOST_RIVALS]])
        return [Slot(mention, span.key, rivals, span.many, span.phrase.number if span.many else None)]

    def is_idle_doubt(self, span: Span, ranked: list[Scored]) -> bool:
        """Not worth holding the talk up for: it may be no reference at all, or those present know who is meant."""
        phrase = span.phrase
        if phrase.pronoun in ("he", "she", "addressee") and self.history.present - {self.situation.speaker}:
            return len(self.history.present | {self.situation.speaker}) > 2 or phrase.clause.prose
        if ranked and ranked[0].match.needs_asking and phrase.clause.prose:
            return True
        is_vague = phrase.determiner == Role.INDEFINITE or (bool(ranked) and may_be_no_reference(ranked[0]))
        return is_vague and (phrase.clause.prose or self.situation.is_open_ended)

    def judge(self, span: Span, kind: int | None = None) -> tuple[Span, list[Scored], Decision | None]:
        """The span as the context constrains it, its ranking, and the decision; which is None for no mention."""
        span = constrain(span, self.situation, Stage.CONTEXT, Stage.SALIENCE)
        if not span.table:
            self.emptied.append(span)
            is_unknown = span.is_missing and not is_ordinary_miss(span, self.situation)
            return span, [], Decision("unknown") if is_unknown else None
        ranked = self.rank(span, kind or self.kind_of(span), teaches=not self.situation.is_strict)
        decision = decide(span, ranked, self.world, self.tuning)
        if decision and decision.status == "ambiguous" and would_give_away(span, self.situation):
            return span, ranked, None
        return span, ranked, None if decision and decision.status == "unknown" and span.phrase.pronoun else decision

    def rank(self, span: Span, kind: int, teaches: bool = True) -> list[Scored]:
        ranked = rank(span, self.situation, kind, self.tuning.weights, self.tuning.network)
        self.rankings.append(Ranking(span, ranked, teaches and is_one_by_one(ranked)))
        return ranked

    def kind_of(self, span: Span) -> int:
        if span.phrase.pronoun in _PARTICIPANTS:
            return Kind.PARTICIPANT if self.situation.is_participant_given(span) else Kind.LISTENER
        if span.phrase.is_scanned:
            return Kind.SCANNED
        return Kind.PRONOUN if span.phrase.pronoun else Kind.PHRASE

    def find_in_history(self, span: Span) -> Span:
        """Complete a phrase that leans on what came before."""
        phrase, head = span.phrase, span.head
        if picked := pick(span, self.situation):
            return picked
        if span.open and head is not None and head.lex.role == Role.PROFORM:
            if phrase.other:
                return self.pronouns.fill_other(span)
            if phrase.determiner == Role.DEMONSTRATIVE:
                span = span._replace(phrase=replace(phrase, pronoun="they" if span.many else "any"))
            elif not (phrase.determiner or phrase.quantifier or phrase.comparison or span.many or span.qualifiers):
                filled = self.fill_pronoun(span._replace(phrase=replace(phrase, pronoun="any")))  # "I'll take one"
                return filled if filled.table else span
        elif phrase.words and phrase.determiner in POINTING:
            span = teaching.recall(span, self.situation) or self.read_as_pronoun(span)
            if span.table:
                return span
            if not span.phrase.pronoun:
                return self.refer_back(span)
        if not span.phrase.pronoun or (span.absorbed and span.table):  # an owner may be known already
            return span
        if span.phrase.pronoun in _PARTICIPANTS:
            return self.pronouns.fill_participant(span)
        span = self.follow_unsettled(span) or self.fill_pronoun(span)
        return fill_gendered(span, self.situation)

    def fill_pronoun(self, span: Span) -> Span:
        if not self.pronouns.has_candidates(span.phrase.pronoun):
            return span
        span = self.pronouns.fill(span, self.use_of(span), self.in_clause[id(span.phrase.clause)])
        if not (span.many and self.situation.is_strict):
            return span
        # The last group is only the likeliest.
        group, groups = (
            span.table.ids(),
            (one for one in self.history.antecedents if one.listed or len(one.entities) > 1),
        )
        return span if all(group.issuperset(other.entities) for other in groups) else span._replace(uncertain_set=True)

    def recall_by_meaning(self, span: Span) -> Span | None:
        """ "The vessel", for the ship that was mentioned. Without a scope, a story is too full of other things."""
        situation, words = self.situation, span.phrase.words
        if self.world.meanings is None or len(words) != 1 or any(match.guess for match in span.table.matches):
            return None
        if not situation.is_scoped and (span.phrase.clause.prose or situation.is_story):
            return None
        mentioned = [set(self.pronouns.rows(antecedent, set())) for antecedent in self.history.antecedents]
        table = guess_among(span, mentioned, self.world).where(
            lambda row: situation.is_scoped or not row.match.needs_asking
        )
        return span._replace(table=table, words=words, head=words[0]) if table else None

    def read_as_pronoun(self, span: Span) -> Span:
        """ "That woman" is as good as "she", and "this place" as "there"."""
        language, word = self.world.language, span.phrase.words[0]
        is_place = word.key in language.place_types and word.key in language.generic_types
        kind = "there" if is_place else language.gendered.get(word.key)
        if (
            not kind
            or len(span.phrase.words) > 1
            or word.lex.plural
            or span.qualifiers
            or span.attributes
            or span.phrase.owner
        ):
            return span
        if span.table and (not is_place or any(match.head == HeadMatch.NAME for match in span.table.matches)):
            return span
        return span._replace(head=word, phrase=replace(span.phrase, pronoun=kind), table=EMPTY)

    def refer_back(self, span: Span) -> Span:
        """ "The old man", "the village": a noun that the world lacks, for someone or somewhere in it."""
        phrase, language = span.phrase, self.world.language
        if span.names_something or span.qualifiers or span.attributes or phrase.owner or phrase.details:
            return span
        if not self.pronouns.has_candidates("any"):
            return span
        noun = outsiders.noun_in(span, language)
        if noun.lex.plural or outsiders.sort_of_noun(noun, language) not in (outsiders.PERSON, outsiders.PLACE):
            return span
        kind = outsiders.pronoun_shown(span, noun, language) or "any"
        filled = self.fill_pronoun(span._replace(head=noun, words=phrase.words, phrase=replace(phrase, pronoun=kind)))
        return filled if filled.table and not self.situation.is_strict else span

    def use_of(self, span: Span) -> Use:
        clause, situation = span.phrase.clause, self.situation
        role = role_of(span, id(clause) not in self.has_subject, situation)
        return Use(
            self.history.count + 1,
            role,
            clause.words[0].start,
            situation.speaker or "",
            situation.is_quoted(span.start),
        )

    def take_use(self, span: Span) -> Use:
        use = self.use_of(span)
        if use.role in ("subject", "first"):
            self.has_subject.add(id(span.phrase.clause))
        return use

    def follow_unsettled(self, span: Span) -> Span | None:
        """A pronoun that may stand for the phrase that is in doubt is in doubt with it."""
        if self.unsettled is None or (span.phrase.pronoun in ("it", "there") and is_empty(span, self.situation)):
            return None
        match = Match("pronoun", origin=Given(words=self.unsettled.text))
        table = Table.of(self.world, self.world.rows_of(self.unsettled.entities), match)
        doubts = [self.pronouns.disagreement(span, row.index) for row in table.first(_MOST_RIVALS)]
        if all(doubt is None for doubt in doubts) or (span.phrase.pronoun == "they" and None in doubts):
            return None
        return span.with_table(table)

    def narrow_qualifiers(self, span: Span, chosen: list[Scored]) -> list[Span]:
        """Once the key is known, so is the box that it is in."""
        indexes = set(indexes_in_order(chosen))

        def narrow(inner: Span) -> Span:
            holders = frozenset(holder for holder, held in inner.holds.items() if not indexes.isdisjoint(held))
            return keep_holding(inner, holders, self.situation)

        return list(map(narrow, span.qualifiers))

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
        phrase, language, history = span.phrase, self.world.language, self.history
        if phrase.words and phrase.pronoun not in _PARTICIPANTS:
            noun = outsiders.noun_in(span, language)
            if outsiders.counts_for_coverage(span, noun):
                self.take_focus(span)
                history.count_noun(is_in_world=is_in_world)
            sort = (
                "" if self.learn_noun(span, noun) or self.pronouns.is_idle() else outsiders.sort_of_noun(noun, language)
            )
            if sort:
                history.add_outsider(
                    Outsider(*outsiders.describe(span, noun, sort, language), history.time, self.take_use(span))
                )
        elif phrase.pronoun and not self.pronouns.is_idle():
            use, kind = self.take_use(span), phrase.pronoun
            if kind in _THIRD_PERSONS and not (kind == "it" and is_empty(span, self.situation)):
                history.add_outsider(Outsider("", outsiders.PRONOUN, kind == "they", kind, "", "", history.time, use))

    def learn_noun(self, span: Span, noun: Word) -> bool:
        """Whether it only says what the last mention is. If it brings in another, the noun is free again."""
        entity = teaching.described(span, noun, self.last, self.situation) if self.last else None
        if entity or noun.key in self.history.taught:
            self.history.teach(noun.key, entity)
        return entity is not None

    def note_mention(self, span: Span, mention: Mention, ranked: list[Scored], noun: str) -> None:
        phrase = span.phrase
        if phrase.pronoun == "addressee" and mention.entities:
            self.situation.addressed = mention.entities[0]
        if phrase.pronoun in _PARTICIPANTS or (span.head and span.head.lex.role == Role.HERE):
            self.take_use(span)
            return  # "I" and "here" are never later called "he" or "there"
        if not (span.absorbed or phrase.pronoun):
            is_between = mention.status == "ambiguous" and len(mention.entities) > 1  # one alone would be linked
            self.unsettled = mention if is_between and not may_be_no_reference(ranked[0]) else None
            self.named.append((span, mention))
        # A story goes on from its likeliest reading, since nobody will be asked.
        is_guess = (
            mention.status == "ambiguous"
            and bool(phrase.pronoun)
            and (phrase.clause.prose or self.is_idle_doubt(span, ranked))
        )
        is_guess = is_guess and ranked[0].probability > _LIKELY
        if mention.status != "resolved" and not is_guess:
            if mention.status == "unknown" or phrase.words:
                self.note_unlinked(span, is_in_world=mention.status == "ambiguous")
        else:
            entities = [self.world.ids[ranked[0].index]] if is_guess else mention.entities
            self.last = self.last if is_guess or span.absorbed else (span, mention)
            antecedents, named = self.history.antecedents, self.in_clause[id(phrase.clause)]
            is_afterthought = span.start == self.situation.spans[0].start and not phrase.clause.verb  # "And the lamp."
            listed = (
                phrase.link == "and"
                and not phrase.pronoun
                and bool(antecedents)
                and (is_afterthought or (phrase.attaches and bool(named)))
            )
            focus = antecedents[-1].focus if listed else self.take_focus(span)
            way = phrase.pronoun or ("name" if ranked[0].match.name and mention.basis == "words" else "")
            use = antecedents[-1].use._replace(order=self.history.count + 1) if listed else self.take_use(span)
            self.history.add(entities, noun, focus, listed, way, use, is_guess)
            named.update(entities)
            if not phrase.pronoun:
                self.history.count_noun(is_in_world=True)
