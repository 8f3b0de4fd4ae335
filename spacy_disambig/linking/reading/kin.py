"""Hold the noun of a relation against one owner: who has it, and what the words mean if nobody does."""

from dataclasses import dataclass, replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.further import compare_further, hold_against
from spacy_disambig.linking.comparison.relations import RELATIONS
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import NOT_TRUE, OUT_OF_SCOPE, HeadMatch, Match
from spacy_disambig.linking.reading.holders import holders_named, keep_holding
from spacy_disambig.linking.reading.relation_phrases import RelationPhrase
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.relatives import find_relatives, is_living, is_relative, kinds_behind
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.joins import join
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.world.postings import MANY

_PARTICIPANTS = ("speaker", "addressee")


@dataclass(slots=True)
class Kin:
    setting: Setting
    text: str

    def candidates(self, owner: Span) -> Table:
        if owner.phrase.pronoun == "speaker":
            return Table.of(self.setting.world, self.setting.world.rows_of([self.setting.speaker or ""]))
        return owner.table if owner.phrase.pronoun else holders_named(owner, self.setting).table

    def relate(self, span: Span, said: RelationPhrase, owner: Span, is_borrowed: bool) -> list[Span] | None:
        """The relative, and any thing that its phrase goes on to name. None where the words are no relation after all.

        `span` is the phrase as its words alone are read.
        """
        world, rules = self.setting.world, self.setting.language.relations
        owners, head = self.candidates(owner), said.head(self.text, world)
        if head.key in rules.bodily and not (owners := owners.where(lambda row: not is_living(row))):
            return None
        indexes = owners.indexes() if owners.size <= MANY else frozenset[int]()  # so many are left only if none has it
        table, holds = find_relatives(world, indexes, said.sense, head.text)
        if not table and owner.modifies_another and owner.table.size <= MANY:  # "the bandit leader" leads the Bandits
            owners = owner.table.where(lambda row: row.match.head <= HeadMatch.NOUN) or owners
            table, holds = find_relatives(world, owners.indexes(), said.sense, head.text)
        if (parted := self.part(span, said, table)) is None:
            return None
        read, rest = self.as_relative(span, said, head, parted[0]), parted[1]
        words = [word for word in read.words if word is not head]
        if table:
            read = self.compare(read.with_table(table), said, words, owner, owners)
        elif (unrelated := self.without_relative(span, said, owner, owners)) is None:
            return None
        elif unrelated:
            read = read._replace(table=unrelated, head=span.head)
        else:
            read = read.with_table(EMPTY.as_missing())
        if not is_borrowed and owner.start < owner.end:
            if owner.phrase.pronoun != "speaker":
                owner = keep_holding(owner.with_table(owners or owner.table), frozenset(holds), self.setting)
            owner = _as_a_name(owner) if holds else owner
            owner = owner._replace(holds=holds, absorbed=True, open=False, modifies_another=False)
            read = read._replace(qualifiers=(owner,), start=min(read.start, owner.start), end=max(read.end, owner.end))
        return [read, *rest]

    def part(self, span: Span, said: RelationPhrase, relatives: Table) -> tuple[list[Word], list[Span]] | None:
        """The other words that are about the relative, and the spans of those that are not."""
        language, clause = self.setting.language, span.phrase.clause
        if not (after := said.after):
            return said.before, []
        first, last = after[0], after[-1]
        is_apposed = relatives.any(lambda row: last.key in row.profile.heads or last.key in row.profile.kinds)
        if is_apposed:  # "her brother Corwin", "my pet dog"
            return said.before + after, []
        rest = read_phrase(Phrase(clause, first.start, last.end, after), self.setting)
        names_a_thing = any(other.names_a_thing for other in rest)
        if names_a_thing and clause.verb in language.giving_verbs and not span.phrase.link:
            return said.before, rest
        if names_a_thing or any(word.lex.role for word in after):
            return None
        if language.grammar.head_first or first.marked_as_name:
            return said.before + after, []
        tags = first.lex.tags
        is_no_noun = Pos.NOUN not in tags or Pos.ADJECTIVE in tags or Pos.ADVERB in tags
        may_be_verb = tags[:1] == Pos.VERB or (Pos.VERB in tags and not clause.verb)
        is_about_it = is_no_noun or (not clause.imperative and (may_be_verb or Pos.QUALITY in last.lex.tags))
        return (said.before, []) if is_about_it and not first.joined else None  # but not "accept my friend request"

    def as_relative(self, span: Span, said: RelationPhrase, head: Word, words: list[Word]) -> Span:
        """With no candidates yet."""
        phrase, roots = span.phrase, self.setting.language.relations.comparatives
        comparison = phrase.comparison if phrase.comparison and phrase.comparison[0] not in said.noun else None
        for word in [*words, *(comparison[:1] if comparison else ())]:
            if word.key in roots:
                comparison = replace(word, lex=replace(word.lex, root=roots[word.key])), False
        words = sorted([*(word for word in words if word.key not in roots), head], key=lambda word: word.start)
        end = max(words[-1].end, comparison[0].end if comparison else 0)
        determiner = Role.DEFINITE if phrase.possessor else phrase.determiner
        phrase = replace(phrase, words=words, end=end, determiner=determiner, comparison=comparison)
        if (owner := phrase.owner) is not None and owner.count and not (phrase.count or owner.words[-1].lex.plural):
            phrase.count = owner.count  # "one of the earl's daughters"
        phrase.owner = phrase.possessor = phrase.chosen = None
        start = span.start if phrase.determiner or said.before or phrase.count or comparison else head.start
        return Span(phrase, start, end, words, head)

    def compare(self, span: Span, said: RelationPhrase, words: list[Word], owner: Span, owners: Table) -> Span:
        """Hold the other words against the relatives. They are no surer than their owner is."""
        rules = self.setting.language.relations
        others = Said([word for word in words if word.key not in rules.idle], self.setting.world)
        altering = [word.text for word in words if word.key in rules.altering]
        is_typo = said.is_typo or all(match.tier == "typo" for match in owners.matches)
        needs_asking = all(match.needs_asking for match in owners.matches)
        quote = owner.quote(self.text) or said.noun[0].text

        def compare(row: Row) -> Match:
            match = compare_words(row, others, row.match.with_matched(quote))
            if other := next((text for text in altering if text not in match.matched), None):
                return match.with_conflict(NOT_TRUE.about(other))
            return match._replace(
                tier="typo" if is_typo else match.tier, needs_asking=needs_asking or match.needs_asking
            )

        return constrain(compare_further(span, self.setting, compare), self.setting, Stage.COVERAGE)

    def without_relative(self, span: Span, said: RelationPhrase, owner: Span, owners: Table) -> Table | None:
        """Nobody has the relation. None leaves the phrase to its words; else those that may be meant all the same."""
        world, rules = self.setting.world, self.setting.language.relations
        kind, is_a_calling = said.sense.kind, said.sense.kind in rules.sorts["callings"]
        called = span.table.where(lambda row: not row.match.guess) if span.end >= said.noun[-1].end else EMPTY
        if owner.start == owner.end or said.is_typo or not (owners or owner.is_missing or called):
            return None
        if owner.phrase.pronoun in _PARTICIPANTS and span.phrase.clause.prose:  # "my sister would love this"
            return None
        if not world.relations.exist:  # a table's parent and a bed's head are no kin
            is_of_a_person = bool(owners) and owners.all(lambda row: row.profile.person)
            return EMPTY if is_of_a_person else None
        if said.noun[0].key in rules.bodily and (called or not owners.any(lambda row: row.profile.proper)):
            return None
        if not called:
            return EMPTY
        if not said.sense.is_listed or self.is_theirs(called, owners):
            return None
        if not is_a_calling:
            return EMPTY if owners or owner.is_missing else None  # "the mayor's sister" is not Sister Agnes
        kinds = [kind, *(path[0] for path in rules.near.get(kind, ()) if len(path) == 1)]
        if not any(map(world.relations.is_in_use, kinds_behind(world, kind))):
            return None  # the world says of nobody whose captain they are
        if called.size > MANY:
            return EMPTY

        def is_anothers(row: Row) -> bool:
            """By a relation, or by its name: the "scout leader" leads no choir."""
            is_qualified = not (row.match.name or row.profile.proper or said.noun[-1].key in row.profile.kinds)
            return is_qualified or any(world.relations.is_someones(row.index, other) for other in kinds)

        free = called.where(lambda row: not is_anothers(row))
        if not owners and free.size == called.size:
            return None
        quote = owner.quote(self.text)
        return free.compared(lambda row: row.match.with_unrecorded(quote)._replace(needs_asking=True))

    def is_theirs(self, called: Table, owners: Table) -> bool:
        """By a name, as "Elena's sister" is, or by a link that is no relation."""
        if any(match.whole and match.name and match.name.length > 1 for match in called.matches):
            return True
        names = {word for row in owners.first(MANY) for word in row.profile.name_words}
        is_named = called.any(lambda row: row.profile.is_someones and not names.isdisjoint(row.profile.landmarks))
        return is_named or bool(owners and join(self.setting.world, called, RELATIONS["of"][1:], owners))

    def as_unknown(self, span: Span, owners: list[Span]) -> Span:
        head = span.head or span.phrase.words[-1]
        qualifiers = tuple([owner._replace(absorbed=True) for owner in owners])
        phrase = replace(span.phrase, owner=None)
        return span._replace(phrase=phrase, head=head, table=EMPTY.as_missing(), qualifiers=qualifiers)

    def within_scope(self, span: Span) -> Span:
        """Only the last of a chain need be in it."""
        scope = self.setting.scope
        if scope is None or not any(map(is_relative, span.table.matches)):
            return span
        return hold_against(span, self.setting, lambda row: row.is_among(scope), OUT_OF_SCOPE)


def _as_a_name(owner: Span) -> Span:
    """With no article, and with a mother on record, "basil's" is no herb's."""
    head = owner.head
    if head is None or head not in owner.words or owner.phrase.determiner or head.lex.plural:
        return owner
    if not owner.table.all(lambda row: row.profile.proper and row.match.head <= HeadMatch.NOUN):
        return owner
    name = replace(head, lex=replace(head.lex, tags=""))
    return owner._replace(head=name, words=[name if word is head else word for word in owner.words])
