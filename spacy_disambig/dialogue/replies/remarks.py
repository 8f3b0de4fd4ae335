"""Tell a sentence that describes an option from one that has left the question behind.

Where little is written about the options, a reply must look like one. Where much is, people answer with whatever they
remember ("it came out in the eighties", "two sisters run a mill"), and any remark may share a word with an option.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile

from spacy_disambig.dialogue.replies.intent import LONGEST_REPLY, is_about_the_speakers, is_asked, parts_of
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.periods import read_periods
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Clause

_HELPERS = (Role.BE, Role.AUXILIARY, Role.MODAL)
# The roles of the words that can open an object.
_OBJECTS = (Role.DEFINITE, Role.INDEFINITE, Role.DEMONSTRATIVE, Role.PRONOUN, Role.MY, Role.YOUR)
_LEANING = (Role.PRONOUN, Role.SUBJECT, Role.THEIR, Role.DEMONSTRATIVE, Role.LINK, Role.NOT, Role.QUESTION, *_HELPERS)


class Relevance(IntEnum):
    """Whether words are about the options."""

    NONE = 0
    PERHAPS = 1  # "the ending takes place in a mine", where no description says so: enough to ask again, not to link
    SURELY = 2


def describing_parts(
    direct: Reply | None, chunked: Chunked, spans: list[Span], question: OpenQuestion
) -> Iterator[tuple[list[Word], Relevance]]:
    """The parts of the turn that may describe an option."""
    trusted = direct.words[0] if direct and (direct.by_record or not question.is_documented) else None
    for clauses in parts_of(chunked, question) if len(chunked.words) <= LONGEST_REPLY else ():
        words = [word for clause in clauses for word in clause.words]
        remark = _Remark(clauses, words, is_asked(words, chunked), spans, question)
        relevance = Relevance.SURELY if trusted in words else remark.relevance()
        if relevance:
            yield words, relevance


class _Remark:
    def __init__(
        self, clauses: list[Clause], words: list[Word], asks: bool, spans: list[Span], question: OpenQuestion
    ) -> None:
        self.clauses = clauses
        self.spans = spans
        self.question = question
        self.language = question.world.language
        self.asks = asks
        self.is_cancelled = question.says("cancelling", words)
        said = (word for word in words if not is_mark(word) and word.lex.role not in (Role.FILLER, Role.AND, Role.BUT))
        self.said = [word for word in said if not question.says("objecting", [word])]
        content = (word for word in self.said if not (word.lex.role or question.is_framing(word)))
        self.content = [word for word in content if not (word.joined and question.says("lacking_after", [word]))]

    def relevance(self) -> Relevance:
        if not self.content or self.is_cancelled or self.is_request():
            return Relevance.NONE
        if not self.question.is_documented:
            is_apt = self.gives_a_date() or (self.said[0].lex.role == Role.DEFINITE and self.has_role(Role.RELATIVE))
            is_reply = is_apt and self.leans_on_question() and not self.names_another(self.content[:1])
            return Relevance.SURELY if is_reply else Relevance.NONE
        if self.names_the_kind():
            return Relevance.PERHAPS if self.is_a_comment() else Relevance.SURELY
        if self.is_small_talk():
            return Relevance.NONE
        if any(map(self.has_role, (Role.MY, Role.YOUR, Role.HERE))):  # "he killed my dog"
            return Relevance.PERHAPS
        if self.gives_a_date() and len(self.content) <= 2:  # "released later"
            return Relevance.SURELY
        if self.is_mostly_written() or (self.leans_on_question() and not self.names_another(self.content[:1])):
            return Relevance.SURELY
        is_statement = len(self.said) > 2 and not self.asks
        return Relevance.PERHAPS if is_statement and not self.names_another(self.content) else Relevance.NONE

    def has_role(self, role: str) -> bool:
        return any(word.lex.role == role for word in self.said)

    def has_it(self) -> bool:
        return any(self.language.pronouns.get(word.lex.form) == "it" for word in self.said)

    def is_a_comment(self) -> bool:
        """ "I hate the one about the war" points an option out, but does not choose it."""
        if not is_about_the_speakers(self.said[0], self.language):
            return False
        choosing = self.language.replies["recalling"] | self.language.wanting_verbs
        lead = takewhile(lambda word: word.lex.role not in (*_OBJECTS, Role.LINK), self.said)
        return any(
            word in self.content and word.lex.root not in choosing and Pos.VERB in word.lex.tags for word in lead
        )

    def is_request(self) -> bool:
        opener, second = self.said[0], self.said[min(1, len(self.said) - 1)]
        if opener.lex.role in (Role.QUESTION, Role.RELATIVE):  # but not "what about the red one?"
            is_question = self.asks or second.lex.role in _HELPERS[1:] or len(self.content) < 2
            return is_question and second.lex.role != Role.LINK
        if opener.lex.role in _HELPERS and self.asks and second.lex.role in _OBJECTS[:2]:
            return not self.has_role(Role.PROFORM)  # "is the station far?"
        if opener.lex.role in _HELPERS and second.lex.role in (Role.SUBJECT, Role.PRONOUN):
            # But not "is it the red one?", nor "can I have the one with rice?".
            is_offering = self.has_role(Role.DEFINITE) and self.has_role(Role.PROFORM)
            return self.language.pronouns.get(second.lex.form) != "it" and not is_offering
        may_be_verb = opener.lex.tags[:1] == Pos.VERB or second.lex.role in _OBJECTS
        is_verb = may_be_verb and opener.lex.form == opener.lex.root
        if not (self.clauses[0].imperative and is_verb) or opener.lex.root in self.language.replies["recalling"]:
            return False
        return second.lex.role in _OBJECTS or not self.is_mostly_written()  # "set in London" is no command

    def gives_a_date(self) -> bool:
        is_compared = self.question.says("earlier", self.content) or self.question.says("later", self.content)
        is_dated = any(bag.year for bag in self.question.bags)
        return is_dated and (bool(read_periods(self.said, self.language)) or (is_compared and len(self.content) <= 2))

    def names_the_kind(self) -> bool:
        """ "The one that ...", and between books "the book that ..."."""
        is_definite = self.has_role(Role.DEFINITE) or self.has_role(Role.DEMONSTRATIVE)
        is_the_one = self.has_role(Role.PROFORM) and (is_definite or self.said[-1].lex.role == Role.PROFORM)
        return is_the_one or any(word.key in self.question.kinds for word in self.content)

    def is_small_talk(self) -> bool:
        """ "I have to go", "let me think", "it's a nice day"; but not "I believe it has rice in it"."""
        language, replies = self.language, self.language.replies
        if all(word.lex.root in replies["hesitating"] | replies["recalling"] for word in self.content):
            return True
        if is_about_the_speakers(self.said[0], language) or self.said[0].lex.role in (Role.MY, Role.YOUR):
            verb = next(word for word in self.said if not word.lex.role)
            is_framed = self.has_role(Role.DEFINITE) and (
                self.question.is_framing(verb) or self.question.says("narrating", self.said[:5])
            )
            return not (self.has_it() or is_framed or verb.lex.root in replies["recalling"])
        idle, last = language.empty_it_before | language.empty_it_after, self.content[-1]
        is_idle = last.lex.root in idle and Pos.COMPARATIVE not in last.lex.tags and not self.has_role(Role.LINK)
        return is_idle and len(self.content) <= 2

    def is_mostly_written(self) -> bool:
        """One description has most of its words, or a fair share that is more than one or includes a name."""
        for bag in self.question.bags:
            found = [word for word in self.content if stem(word, self.language) in bag.places]
            is_striking = len(found) > 1 or any(word.marked_as_name for word in found)
            if len(found) > len(self.content) / (4 if is_striking else 2):
                return True
        return False

    def leans_on_question(self) -> bool:
        """It has no subject of its own: "it has ...", "served with ...", "a ballad"; or one that all options have."""
        opener = self.said[0]
        if opener.lex.role in _LEANING:
            return True
        if opener.lex.role in _OBJECTS:
            subject = stem(self.content[0], self.language)
            is_shared = all(subject in bag.places for bag in self.question.bags)
            return not self.clauses[0].prose or self.has_role(Role.RELATIVE) or is_shared
        is_fragment = opener.lex.tags[:1] in (Pos.ADJECTIVE, Pos.ADVERB, Pos.VERB) and len(self.said) > 2
        return is_fragment or len(self.said) == 1

    def names_another(self, words: list[Word]) -> bool:
        """One of these words is in the name of something in the world that was not offered."""
        return any(
            found.table
            and all(match.head == HeadMatch.NAME for match in found.table.matches)
            and not self.question.has_any(found.table)
            for found in self.spans
            if not found.phrase.link and any(found.start <= word.start < found.end for word in words)
        )
