"""Who is talking to whom. With three people in a room, "you" need not be the one who spoke last."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, up_to_mark
from spacy_disambig.linking.history import History, Voice
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.types import Json

_QUOTATION_MARK = re.compile(r'[“”«»]|(?<!\d)"')  # not inches
_SHORTEST_NICKNAME = 3  # letters
_OTHER_SENTENCE = 0.6  # what is left of being called by name, outside that sentence
_CALL_REACH = 60  # characters
_LOOK_AROUND = 4  # words


class Given(NamedTuple):
    """The `origin` of a pronoun that needs no search: "I", or "it" after a phrase that is still in doubt."""

    role: str = ""  # speaker or addressee
    words: str = ""  # or the phrase that it stands for


class Nickname(NamedTuple):
    """The `origin` of a name that is clipped."""

    text: str


class Discourse(Situation):
    """The situation, with who is speaking and who is spoken to."""

    def __init__(self, setting: Setting, context: Json, history: History, chunked: Chunked, spans: list[Span]) -> None:
        self.time_at_start = history.time
        super().__init__(setting, context, history, chunked, spans)
        self.count_at_start = history.count
        self.addressed: str | None = None  # who this turn has so far been understood to speak to

    @lazy
    def quotation_marks(self) -> list[int]:
        return [mark.start() for mark in _QUOTATION_MARK.finditer(self.text)]

    def is_quoted(self, offset: int) -> bool:
        return bisect_left(self.quotation_marks, offset) % 2 == 1

    def is_participant_given(self, span: Span) -> bool:
        return span.phrase.pronoun == "speaker" or "addressee" in self.context

    def participants(self, span: Span) -> Table:
        """Who "I" or "you" may be."""
        kind, world = span.phrase.pronoun, self.world
        if self.is_participant_given(span):
            given = self.speaker if kind == "speaker" else self.addressee
            return (
                Table.of(world, [world.rows[given]], Match("pronoun", origin=Given(kind)))
                if given in world.rows
                else EMPTY
            )
        if not self.vocatives and self.addressee not in world.rows:
            return EMPTY
        listeners = {*self.called(span), *self.other_speakers, *self.last_addressed} - {self.speaker or ""}
        return Table.of(world, world.rows_of(listeners), Match("pronoun"))

    def called(self, span: Span) -> dict[str, float]:
        """The one who is called by name nearest to it, with how surely that is who it means."""
        if not self.vocatives or self.is_to_several(span):
            return {}
        after = bisect_left(self.vocatives, span.start, key=lambda call: call[1].start)
        beside = self.vocatives[max(after - 1, 0) : after + 1]
        entity, nearest = min(beside, key=lambda call: abs(call[1].start - span.start))
        is_beside = nearest.phrase.clause.sentence == span.phrase.clause.sentence
        gap = max(nearest.start - span.end, span.start - nearest.end)
        # Whoever has no id may be a narrator, who turns from one listener to the next without a word.
        is_within_reach = self.speaker in self.world.rows or gap <= _CALL_REACH // (1 if is_beside else 2)
        return {entity: 1 if is_beside else _OTHER_SENTENCE} if is_within_reach else {}

    def is_to_several(self, span: Span) -> bool:
        """ "You guys", "you two", "you all"."""
        for word in self.around(span.start, span.end, 1)[1]:
            lex = word.lex
            return lex.role in (Role.ALL, Role.BOTH) or (lex.plural and Pos.PERSON in lex.tags) or (lex.number or 0) > 1
        return False

    @lazy
    def voices(self) -> list[Voice]:
        """The last turns, latest first. None where whoever spoke last has no id, since that one is the likeliest."""
        return self.history.voices[::-1] if self.addressee in self.world.rows else []

    @lazy
    def other_speakers(self) -> list[str]:
        return list(dict.fromkeys(voice.speaker for voice in self.voices if voice.speaker != self.speaker))

    @lazy
    def last_addressed(self) -> list[str]:
        """Who the speaker last spoke to, if that is known."""
        return [voice.addressee for voice in self.voices if voice.speaker == self.speaker and voice.addressee][:1]

    @lazy
    def people_named(self) -> list[tuple[str, Span]]:
        """The people that the turn names, each taken at the likeliest of its namesakes."""
        found = ((self.likeliest_person(span), span) for span in self.spans if span.table)
        return [(entity, span) for entity, span in found if entity is not None]

    def likeliest_person(self, span: Span) -> str | None:
        people = span.table.where(lambda row: _is_personal_name(row, span))
        if not people or people.only:
            return min(people.ids(), default=None)
        present = self.history.present

        def likelihood(row: Row) -> tuple[bool, float]:
            return row.has_id_among(present), row.prior

        best = max(people.distinct(likelihood))
        return max(people.where(lambda row: likelihood(row) == best).ids())

    @lazy
    def vocatives(self) -> list[tuple[str, Span]]:
        return [(entity, span) for entity, span in self.people_named if self.is_vocative(span)]

    @lazy
    def hailed(self) -> set[str]:
        return {entity for entity, _ in self.vocatives}

    @lazy
    def last_named_at(self) -> dict[str, int]:
        return {entity: span.start for entity, span in self.people_named}

    @lazy
    def spoken_of(self) -> set[str]:
        return {entity for entity, _ in self.people_named} - self.hailed

    def is_vocative(self, span: Span) -> bool:
        """It stands apart from its sentence: "Elena, come here", "hi Elena", "how are you Elena?"."""
        if span.phrase.determiner or not span.words or span.words[-1].possessive:
            return False
        language = self.world.language
        before, after = self.around(span.start, span.end, _LOOK_AROUND)
        lead, tail = up_to_mark(before), up_to_mark(after)
        hails = 0 < len(lead) < _LOOK_AROUND and (
            lead[0].lex.role == Role.FILLER or lead[0].lex.form in language.hailing
        )
        follows_you = bool(lead) and language.pronouns.get(lead[0].lex.form) == "addressee" and not tail
        goes_on = not tail or language.pronouns.get(tail[0].lex.form) in ("speaker", "addressee")
        return (follows_you or ((hails or not lead) and goes_on)) and not (_is_listed(before) or _is_listed(after))

    def read_form_of_address(self, span: Span) -> Span:
        """In "thank you, sir" and "Dad, wait!", the noun is as good as "you"."""
        word = span.phrase.words[0]
        if word.lex.form not in self.world.language.forms_of_address:
            return span
        if any(match.head == HeadMatch.NAME for match in span.table.matches) or not self.is_vocative(span):
            return span
        return span._replace(head=word, phrase=replace(span.phrase, pronoun="addressee"), table=EMPTY)

    def read_nickname(self, span: Span) -> Span:
        """A capitalised word that the world lacks may be short for someone who is about: "Greg", "Els"."""
        word, world = span.phrase.words[0], self.world
        is_short = word.capital and not word.lex.tags and len(word.lex.form) >= _SHORTEST_NICKNAME
        if not is_short or (span.names_something and not span.phrase.is_scanned) or self.is_strict:
            return span
        about = self.history.present.union(self.saliences) - {self.speaker or ""}
        table = Table.of(world, world.rows_of(about), Match(head=HeadMatch.NOUN, origin=Nickname(word.text))).where(
            lambda row: (
                row.profile.person
                and any(_is_short_for(word.lex.form, name, world.language) for name in row.profile.heads)
            )
        )
        return span._replace(phrase=replace(span.phrase, chosen=None), head=word, table=table) if table else span


def _is_personal_name(row: Row, span: Span) -> bool:
    """Not just its type: "that was brave, people" calls nobody in particular."""
    if row.match.head > HeadMatch.NOUN or not row.profile.person:
        return False
    return row.match.name is not None or span.head is None or span.head.key not in row.profile.kinds


def _is_listed(side: list[Word]) -> bool:
    """Beyond a comma stands another name."""
    if len(side) < 2 or side[0].lex.role != Role.COMMA:
        return False
    word = side[1]
    return word.marked_as_name and not word.lex.role and not word.lex.tags


def _is_short_for(nickname: str, name: str, language: Language) -> bool:
    """It begins the name; or, with a pet ending, it has the same first consonants."""
    if name.startswith(nickname):
        return name != nickname
    stem = next((nickname.removesuffix(end) for end in language.pet_endings if nickname.endswith(end)), "")
    skeleton, full = (
        "".join(letter for letter, _ in groupby(text) if letter not in language.vowels) for text in (stem, name)
    )
    return len(stem) >= _SHORTEST_NICKNAME and (
        name.startswith(stem) or (len(skeleton) > 2 and full.startswith(skeleton))
    )
