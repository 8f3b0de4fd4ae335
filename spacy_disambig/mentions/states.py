"""Tell where a word says what state a thing is in: "the *open* door" and "the lamps that are *on*", but not
"*open* door", "leave the door *open*" or "the lamps that are *on* the shelf".

Such a word becomes an adjective, or else a verb or a filler, before the tagger sees it.
"""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.state_words import as_adjective, phrase_of, sense_of
from spacy_disambig.lang.words import MARKS, Lexeme, Word
from spacy_disambig.mentions.holding import mark_holders
from spacy_disambig.mentions.readings import token_of
from spacy_disambig.mentions.tagging import BOUNDARIES, DETERMINERS, HELPERS, OPENS_OBJECT
from spacy_disambig.mentions.tokens import NOUN, Token, TokenReader, form_of
from spacy_disambig.world.vocabulary import Vocabulary

_RELATIVES = (Role.RELATIVE, Role.DEMONSTRATIVE)
_NO_OBJECT = BOUNDARIES | HELPERS | {Role.LINK, Role.FILLER, Role.HERE, Role.EXCEPT}
_BEFORE_ADJECTIVES = DETERMINERS - {Role.DEMONSTRATIVE} | {Role.ALL, Role.BOTH, Role.OTHER}
_LONGEST_GLUE = 4  # tokens between a relative and the state: "that has not been left open"


def mark_states(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    has_states = vocabulary.states or vocabulary.flags
    if has_states and (starts := [i for i, token in enumerate(tokens) if _may_open_state(token.first.lex, language)]):
        tokens = _Reader(tokens, vocabulary, language).run(starts[0])
    if not language.states.holding_cues.isdisjoint(map(form_of, tokens)):
        tokens = mark_holders(tokens, vocabulary, language)
    return tokens


def _may_open_state(lex: Lexeme, language: Language) -> bool:
    is_listed = lex.form in language.states.openings or lex.key in language.states.openings
    return is_listed or _is_not(lex, language) or sense_of(lex.form, lex.key, language) is not None


def _is_not(lex: Lexeme, language: Language) -> bool:
    """Not "isn't"."""
    return lex.role == Role.NOT or (language.grammar.head_first and lex.form in language.negating_helpers)


class _Reader(TokenReader):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, language: Language) -> None:
        super().__init__(tokens, vocabulary, language)
        self.states = language.states
        self.read: list[Token] = []
        self.last_state: Token | None = None  # of a relative clause, which may go on: "that is open and empty"

    def run(self, i: int) -> list[Token]:
        """No state begins before the token at `i`."""
        self.read = self.tokens[:i]
        while i < len(self.tokens):
            end = self.end_of_state(i)
            if end is None or not self.read_state(self.tokens[i:end], end):
                self.read.append(self.tokens[i])
                end = i + 1
            i = end
        return self.read

    def role_before(self, count: int = 1) -> str:
        return self.read[-count].role if len(self.read) >= count else Role.STOP

    def follows_not(self) -> bool:
        """Within a noun phrase: "the *not* lit torch"."""
        leading = (Role.DEFINITE, NOUN) if self.language.grammar.head_first else (Role.DEFINITE,)
        return self.role_before(2) in leading and _is_not(self.read[-1].first.lex, self.language)

    def end_of_state(self, start: int) -> int | None:
        """Of the longest run of tokens that says a state which the world has on record."""
        token = self.tokens[start]
        if self.follows_not() and len(token.words) == 1 and token.first.key in self.vocabulary.flags:
            return start + 1
        if not _may_open_state(token.first.lex, self.language):
            return None
        for end in range(min(start + self.states.longest, len(self.tokens)), start, -1):
            run = self.tokens[start:end]
            words = [word for token in run for word in token.words]
            if any(token.chosen or (token.role == NOUN and len(token.words) > 1) for token in run):
                continue  # a name
            is_tied = any(token.first.joined for token in self.tokens[start : end + 1])
            if not (is_tied or words[-1].possessive):
                form = phrase_of(words, self.language) if len(words) > 1 else words[0].lex.form
                if self.is_on_record(form, form if len(words) > 1 else words[0].key):
                    return end
        return None

    def is_on_record(self, form: str, key: str) -> bool:
        sense, vocabulary = sense_of(form, key, self.language), self.vocabulary
        return sense is not None and (
            any(state.name in vocabulary.states for state in sense.states)
            or any(flag in vocabulary.flags for flag in sense.denied)
        )

    def read_state(self, run: list[Token], end: int) -> bool:
        """False where its words are left as they are."""
        words, after = [word for token in run for word in token.words], self.role(end)
        if words[0].marked_as_name or (len(words) == 1 and words[0].key in self.vocabulary.heads):
            return False
        is_content = len(words) == 1 and run[0].role == NOUN
        may_end_here = after in _NO_OBJECT or (is_content and after not in DETERMINERS and after != Role.PRONOUN)
        if may_end_here and self.take_relative():
            self.last_state = self.add(words)
        elif is_content and self.has_object(run[0], end):
            words[0].lex = replace(words[0].lex, tags=Pos.VERB + Pos.BASE_FORM)  # not even a reply takes it for a state
            self.read.append(replace(run[0], role=Role.VERB, tags=words[0].lex.tags))
        elif is_content and self.role(end) == NOUN and self.opens_command(run[0], end):
            run[0].role = Role.VERB
            self.read += run
        elif self.is_result(run[0], after):
            for token in run:
                token.role = Role.FILLER
            self.read += run
        elif self.is_modifier(run[0], after):
            self.add(words)
        else:
            return False
        return True

    def add(self, words: list[Word]) -> Token:
        """A "not" in a noun phrase becomes part of the word."""
        is_denied = self.follows_not()
        words = [*self.read.pop().words, *words] if is_denied else words
        self.read.append(token_of(as_adjective(words, self.language, is_denied)))
        return self.read[-1]

    def take_relative(self) -> bool:
        """Whether "that is" leads up to here. If so, the words between become fillers."""
        read, start = self.read, len(self.read)
        while start and len(read) - start < _LONGEST_GLUE and self.is_glue(read[start - 1]):
            start -= 1
        between = read[start:]
        if start > 1 and read[start - 1].role in (Role.AND, Role.BUT) and read[start - 2] is self.last_state:
            return True
        if between and start and between[0].form in self.states.run_together and self.ends_phrase(read[start - 1]):
            word = between[0].first  # "the one thats lit"
            read.insert(start, Token([], replace(word, end=word.start), Role.RELATIVE, word.lex.form, ""))
            start += 1
        if start < 2 or read[start - 1].role not in _RELATIVES or not any(token.role in HELPERS for token in between):
            return False
        if not self.ends_phrase(read[start - 2]):
            return False
        for token in between[1:] if between[0].role in HELPERS else between:
            if token.role != Role.NOT and token.form not in self.language.negating_helpers:
                token.role = Role.FILLER
        if between[0].form in self.language.having_verbs:  # "that has been left open"
            between[0].role = Role.BE
            between[0].form = between[0].form if between[0].form in self.language.negating_helpers else ""
        return True

    def is_glue(self, token: Token) -> bool:
        is_having = token.form in self.language.having_verbs or token.form in self.language.negating_helpers
        return token.role in (Role.BE, Role.NOT, Role.FILLER) or is_having or token.form in self.states.glue

    def ends_phrase(self, token: Token) -> bool:
        ends = (NOUN, Role.PROFORM, Role.EVERYTHING, Role.ALL, Role.CODE, Role.COMMA)
        return token.role in ends or (self.language.grammar.head_first and token.role in DETERMINERS)

    def has_object(self, token: Token, end: int) -> bool:
        """ "Open it", "open the closed one", "open closed door"."""
        if self.role(end) not in OPENS_OBJECT and (self.role(end + 1) != NOUN or not self.is_state(end)):
            return False
        return self.opens_command(token, end)

    def is_state(self, i: int) -> bool:
        word = self.tokens[i].first
        return self.role(i) == NOUN and self.is_on_record(word.lex.form, word.key)

    def opens_command(self, token: Token, end: int) -> bool:
        """ "Open door" and "can you open door", but not "open doors are a risk"."""
        if token.form not in self.states.verbs or (self.role(end) == NOUN and self.role(end + 1) in HELPERS):
            return False
        before = [earlier for earlier in self.read[-_LONGEST_GLUE:] if earlier.role not in (Role.FILLER, Role.NOT)]
        if not before:
            return True
        last, earlier = before[-1], before[-2] if len(before) > 1 else None
        if last.role in (Role.AND, Role.COMMA):  # "the big, open door"
            return earlier is None or earlier.tags[:1] != Pos.ADJECTIVE
        if last.form == self.language.infinitive:
            return earlier is not None and earlier.first.lex.root in self.language.wanting_verbs
        if last.role == Role.PRONOUN:
            return earlier is not None and earlier.role in (Role.MODAL, Role.AUXILIARY)
        is_helper = last.role in (Role.MODAL, Role.AUXILIARY) and last.form not in self.language.having_verbs
        return is_helper or last.role in BOUNDARIES or last.role == Role.SUBJECT

    def is_result(self, token: Token, after: str) -> bool:
        """It follows the noun, and says what is asked or wanted of it: "is the door *open*?", "leave it *open*"."""
        if self.role_before() != NOUN or token.role != NOUN:
            return False
        if not self.language.grammar.head_first:
            return after in MARKS and Pos.PAST not in token.tags and self.read[-1].first.key in self.vocabulary.heads
        sentence: list[Token] = []
        for earlier in reversed(self.read[-_LONGEST_GLUE * 3 :]):
            if earlier.role in (Role.STOP, Role.BREAK, Role.AND, Role.PAUSE):
                break
            sentence += [earlier] if earlier.role not in (Role.FILLER, Role.COMMA) else []
        opener = sentence[-1]
        is_asked = opener.role == Role.BE and opener.form in self.language.grammar.resulting
        is_left = any(earlier.first.lex.verb in self.states.leaving for earlier in sentence[-2:])
        return after in BOUNDARIES | {Role.FILLER} and (is_asked or is_left)

    def is_modifier(self, first: Token, after: str) -> bool:
        before = self.role_before(1 + self.follows_not())
        if after in MARKS and (before in MARKS or (before == Role.PROFORM and first.role == NOUN)):
            return True  # a reply: "off", "the one switched off"
        if self.language.grammar.head_first:
            return before in (NOUN, Role.DEFINITE, Role.DEMONSTRATIVE, Role.OTHER) and after not in DETERMINERS
        if after not in (NOUN, Role.PROFORM) or first.role == Role.VERB:  # "the left open door"
            return False
        # A word that the lexicon lacks would be taken for a typo or a name: "take uncursed ring".
        return before in _BEFORE_ADJECTIVES or not first.tags
