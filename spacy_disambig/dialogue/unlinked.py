"""Find the phrases that fit nothing, so that a caller can answer "open the coffin" with "you see no coffin".

They are the noun phrases of a command or question, and the names in any turn, that did not become mentions.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

from spacy_disambig.dialogue import nouns
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.situation import Situation
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.types import Mention, Unlinked

_MOST_COMPARED = 8  # mentions, in the quick test; a long turn has too many to compare each phrase with


class _Found(NamedTuple):
    start: int
    end: int
    head: Word
    words: list[Word]


def find_unlinked(
    chunked: Chunked, mentions: list[Mention], situation: Situation, is_reply: bool, glue: Set[str]
) -> list[Unlinked]:
    """In the order of the text. `glue` holds the words that this kind of world does not count as nouns."""
    finder, phrases, questions = None, chunked.phrases, _questions(chunked) if "?" in chunked.text else ()
    for i, phrase in enumerate(phrases):
        if not phrase.words:
            continue
        # A long turn is prose throughout, though it may hold a question or a command.
        clause = phrase.clause
        is_question = clause.sentence in questions
        is_asked = not clause.prose or is_question or (clause.imperative and clause.first.opening)
        # Most phrases of a conversation are in statements and have no capital, so they must cost little.
        if not (is_asked or phrase.owner):
            for word in phrase.words:
                if word.capital and not (word.opening and word.lex.tags):
                    break
            else:
                continue
        for mention in mentions[:_MOST_COMPARED]:
            if mention.start <= phrase.start and phrase.end <= mention.end:
                break
        else:
            finder = finder or _Finder(chunked, mentions, situation, is_reply, glue)
            found = finder.noun_phrase(i, is_question) if is_asked else None
            for one in [found] if found else finder.names(phrase):
                finder.add(one, phrase)
    return [_write(found, chunked.text) for found in finder.found] if finder else []


def _questions(chunked: Chunked) -> set[int]:
    """The sentences that end in a question mark, which is the first word of the next clause."""
    return {clause.sentence - 1 for clause in chunked.clauses if clause.words[0].text == "?"}


class _Finder:
    def __init__(
        self, chunked: Chunked, mentions: list[Mention], situation: Situation, is_reply: bool, glue: Set[str]
    ) -> None:
        self.situation = situation
        self.language = situation.language
        self.phrases = chunked.phrases
        self.glue = glue
        self.found: list[_Found] = []
        self.taken = bytearray(len(chunked.text))  # 1 for each character that is accounted for
        for mention in mentions:
            self.take(mention.start, mention.end)
        # These fit something, though they are no mentions: "not Gregor", "the smith who *shoes horses*".
        for span in situation.spans:
            if (is_reply or span.rejected or span.phrase.details) and span.table:
                details = span.phrase.details
                self.take(span.start, details[-1].end if details else span.end)

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.find(1, start, end) < 0

    def add(self, found: _Found, phrase: Phrase) -> None:
        """ "The cup" and "of tea" are one phrase."""
        if found.head.key in self.glue or found.head.lex.form in self.glue:
            return
        last = self.found[-1] if self.found else None
        if last and phrase.link == "of" and last.end + 1 == phrase.link_start and found.start == phrase.start:
            self.found[-1] = _Found(last.start, found.end, last.head, last.words + found.words)
        elif last is None or last.end <= found.start:
            self.found.append(found)

    def noun_phrase(self, i: int, is_question: bool) -> _Found | None:
        phrase = self.phrases[i]
        before, after = self.phrases[i - 1] if i else None, self.phrases[i + 1] if i + 1 < len(self.phrases) else None
        language, clause = self.language, phrase.clause
        words = self.free_words(phrase)
        if not words or not (words := nouns.without_verb(phrase, words, after)):
            return None
        is_fragment = not (clause.verb or clause.asks_which or clause.asks_whether or is_question)
        if phrase.proform is not None:  # "take the purple one"
            head, end = phrase.proform, phrase.end
            if is_fragment or not any(word.key in language.contrasts for word in words):
                return None
        else:
            words = words if language.grammar.head_first else nouns.without_predicate(words)
            head, end = nouns.head_of(words, language), words[-1].end
            if nouns.is_amount(phrase, head, after, language):
                return None
            is_wanted = nouns.is_name(head) or (
                nouns.is_noun_phrase(phrase, words, head, before, language)
                and (not is_fragment or self.is_request(phrase, words, head))
            )
            if not is_wanted:
                return None
        # Its determiner or owner may be a mention: "*my* coffin".
        is_whole = words[0] is phrase.words[0] and self.is_free(phrase.start, end)
        start = phrase.start if is_whole else words[0].start
        return _Found(start, end, head, words) if self.is_free(start, end) else None

    def is_request(self, phrase: Phrase, words: list[Word], head: Word) -> bool:
        """Where people talk among themselves, a fragment is a remark."""
        return nouns.is_request_alone(phrase, words, head, self.language) and not self.situation.is_loose_talk

    def free_words(self, phrase: Phrase) -> list[Word]:
        """Words beside a mention are about it, as in "kiln temperature"; but not in "give Gregor coffin"."""
        words = phrase.words
        last_taken = self.taken.rfind(1, words[0].start, words[-1].end)
        if last_taken < 0:
            return words
        is_gift = phrase.clause.verb in self.language.giving_verbs and Pos.THING in words[-1].lex.tags
        return [word for word in words if word.start > last_taken] if is_gift else []

    def names(self, phrase: Phrase) -> Iterator[_Found]:
        """Each run of capitalised words that touches no mention."""
        if phrase.owner is not None:
            yield from self.names(phrase.owner)
        run: list[Word] = []
        for word in (*phrase.words, None):
            if word is not None and (word.capital or (run and (word.joined or word.text.isdigit()))):
                run.append(word)
            elif run:
                if self.is_free(run[0].start, run[-1].end) and (name := self.name_in(run, phrase)):
                    yield name
                run = []

    def name_in(self, run: list[Word], phrase: Phrase) -> _Found | None:
        first = run[0]
        if first.opening and not self.opens_name(first, run, phrase):
            run = run[1:]
        if not any(word.capital and len(word.text) > 1 and not word.lex.role for word in run):
            return None
        last, head = run[-1], nouns.head_of(run, self.language)
        if not first.opening and len(run) == 1 and phrase.words[0].text.isdigit():  # "9 MW"
            return None
        end = last.start + len(last.text) if last.possessive else last.end
        return None if head.lex.number is not None else _Found(run[0].start, end, head, run)

    def opens_name(self, first: Word, run: list[Word], phrase: Phrase) -> bool:
        """A sentence's first word has a capital anyway. "Ada is late" begins with a name, but "Ooh, no" doesn't."""
        if len(run) > 1 and (run[1].capital or not first.lex.tags):
            return not first.lex.tags or not (phrase.maybe_verb or first.lex.tags[0] in (Pos.VERB, Pos.ADVERB))
        if first.lex.tags:
            return False
        if first.possessive or (nouns.may_be_name(first) and not self.situation.is_loose_talk):
            return True
        following = self.situation.around(first.start, first.end, 1)[1]
        return phrase.clause.prose and any(
            word.lex.role in (Role.BE, Role.AUXILIARY, Role.MODAL, Role.AND) or Pos.VERB in word.lex.tags
            for word in following
        )


def _write(found: _Found, text: str) -> Unlinked:
    """The head and the modifiers are as they were written. Joined words stay whole: "x-ray"."""
    start, end, head, words = found
    if len(words) == 1 and words[0] is head:
        return Unlinked(start, end, text[start:end], head.text, ())
    pieces: list[tuple[int, int]] = []
    for word in words:
        if word.joined and pieces:
            pieces[-1] = pieces[-1][0], min(word.end, end)
        elif word.lex.role not in (Role.LINK, Role.DEFINITE, Role.AND) or word is head:
            pieces.append((word.start, min(word.end, end)))
    noun = next((piece for piece in pieces if piece[0] <= head.start < piece[1]), None)
    modifiers = tuple([text[first:last] for first, last in pieces if (first, last) != noun])
    return Unlinked(start, end, text[start:end], text[noun[0] : noun[1]] if noun else head.text, modifiers)
