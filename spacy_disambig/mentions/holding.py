"""Read a clause about who holds a thing as a preposition: "the key *that Mott is carrying*" is "carried by Mott".

It is then no clause of its own, and no statement. linking/reading/holding.py holds it against the candidates.
"""

from dataclasses import replace

from spacy_disambig.lang.actions import defaults
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import MARKS, Lexeme, Word, lexeme
from spacy_disambig.mentions.readings import token_of
from spacy_disambig.mentions.tagging import DETERMINERS, HELPERS
from spacy_disambig.mentions.tokens import NOUN, Token, TokenReader
from spacy_disambig.types import OBJECT
from spacy_disambig.world.vocabulary import Vocabulary

HELD = "held"  # the kind of link

_LONGEST_HOLDER = 4  # tokens
_REACH = 10  # tokens back to the verb of a command
_RELATIVES = (Role.RELATIVE, Role.DEMONSTRATIVE)
BEFORE_VERB = HELPERS | {Role.NOT, Role.FILLER}
_AFTER_VERB = MARKS | HELPERS | {Role.LINK, Role.FILLER, Role.AND, Role.BUT, Role.BREAK, Role.EXCEPT, Role.HERE}
_OWNING = {"speaker": Role.MY, "addressee": Role.YOUR}


def mark_holders(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    states = language.states
    cues = [i for i, token in enumerate(tokens) if token.form in states.holding_cues]
    reader = _Reader(tokens, vocabulary, language)
    for i in reversed(cues) if language.links.get(states.held_link) == HELD else ():
        token = tokens[i]  # perhaps another by now, if it was part of the clause of the next
        is_cue = token.form in states.holding_cues and token.role != Role.FILLER
        if (
            is_cue
            and len(token.words) == 1
            and not token.chosen
            and (vocabulary.bearers or token.form not in states.having)
        ):
            (reader.read_inventory if token.form in states.inventory else reader.read_clause)(i)
    return tokens


class _Reader(TokenReader):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, language: Language) -> None:
        super().__init__(tokens, vocabulary, language)
        self.states = language.states

    def read_inventory(self, i: int) -> None:
        """ "Drop the sword in my hand", but not "put the sword in my hand"."""
        if i < 3 or self.role(i - 1) != Role.MY or self.role(i + 1) not in _AFTER_VERB:
            return
        link, owner, noun = self.tokens[i - 2 : i + 1]
        kind = self.language.links[link.form] if link.role == Role.LINK else ""
        verbs = (token.first.lex.verb or token.first.lex.root for token in self.tokens[max(i - _REACH, 0) : i])
        is_where = kind in ("from", "of") or (kind == "in" and self.states.stowing.isdisjoint(verbs))
        if is_where and not noun.first.capital and self.is_held(i - 3, False):
            link.form, owner.role = self.states.held_link, Role.PRONOUN
            _set_aside(noun)

    def read_clause(self, verb: int) -> None:
        tokens, end = self.tokens, verb
        while self.role(end - 1) in BEFORE_VERB and verb - end < _LONGEST_HOLDER:
            end -= 1
        if self.language.grammar.head_first and self.read_what(end - 1):  # "lo que" holds its relative
            first, last = tokens[end - 1].words[0], tokens[end - 1].words[-1]
            tokens[end - 1 : end] = token_of(first), replace(token_of(last), role=Role.RELATIVE)
            end, verb = end + 1, verb + 1
        if self.role(end - 1) == Role.RELATIVE and self.language.grammar.head_first:
            self.read_without_subject(end - 1, verb)
            return
        if not self.has_no_object(verb) or (start := self.start_of_holder(end)) is None:
            return
        self.read_what(start - 1)
        is_loose, is_relative = tokens[verb].form in self.states.having, self.role(start - 1) in _RELATIVES
        kind = self.language.pronouns.get(tokens[start].form) if end - start == 1 else None
        if not self.is_held(start - 1 - is_relative, is_loose) or (is_loose and kind and kind not in _OWNING):
            return
        if kind:
            tokens[start].role = Role.PRONOUN
        for token in tokens[end:verb]:
            token.role = Role.FILLER
        _set_aside(tokens[verb])
        if kind in _OWNING:
            self.point_at(tokens[verb], kind)
        tokens[start - is_relative : start] = [self.link(tokens[start - is_relative : start], tokens[start])]

    def read_what(self, i: int) -> bool:
        """ "Drop *what* I am carrying" is all of it, unlike "tell me what I am carrying"."""
        if i < 1 or (token := self.tokens[i]).form not in self.language.actions.what:
            return False
        forms = [before.first.lex.verb or before.form for before in self.tokens[max(i - 2, 0) : i]]
        actions = (self.language.actions.of(verb) for verb in (forms[-1], " ".join(forms)))
        if not any("held" in defaults().prefers.get(action, {}).get(OBJECT, ()) for action in actions):
            return False
        token.role, token.first.lex = Role.EVERYTHING, replace(token.first.lex, role=Role.EVERYTHING)
        return True

    def read_without_subject(self, relative: int, verb: int) -> None:
        """ "La llave que llevo", "la llave que lleva Mott"."""
        tokens = self.tokens
        token, kind = tokens[verb], self.states.holders.get(tokens[verb].form)
        is_held = self.role(relative - 1) in DETERMINERS or self.is_held(relative - 1, token.form in self.states.having)
        if not is_held or not (self.has_no_object(verb) if kind else self.is_someone(verb + 1)):
            return
        if kind:
            self.point_at(token, kind)
            token.role, token.form = Role.PRONOUN, token.first.lex.form
        else:
            _set_aside(token)
        end = verb + (not kind)
        tokens[relative:end] = [self.link(tokens[relative:end], token)]

    def is_someone(self, i: int) -> bool:
        """Not what is carried, as in "el guardia que lleva la llave"."""
        i += self.role(i) == Role.DEFINITE
        word = self.tokens[i].first if self.role(i) == NOUN else None
        return word is not None and word.key in self.vocabulary.bearers

    def point_at(self, verb: Token, kind: str) -> None:
        """In a reply, which is read word by word, the verb of "the one I am holding" is then as good as "my"."""
        pronoun = next(form for form, its in self.language.pronouns.items() if its == kind)
        verb.first.lex = replace(lexeme(pronoun, self.language), key=verb.form, role=_OWNING[kind])

    def link(self, replaced: list[Token], following: Token) -> Token:
        form, words = self.states.held_link, [word for token in replaced for word in token.words]
        start = (words or following.words)[0].start
        return Token(words, Word("", start, start, Lexeme(form, form, form, Role.LINK)), Role.LINK, form, "")

    def has_no_object(self, verb: int) -> bool:
        """Unlike "tell the guard I have the key" and "the door I have to open"."""
        after = self.tokens[verb + 1 : verb + 3]
        if after and after[0].form == self.language.infinitive and self.tokens[verb].form in self.states.having:
            word = after[-1].first
            return Pos.BASE_FORM not in word.lex.tags or bool(word.lex.role) or word.key in self.vocabulary.bearers
        if after and after[0].role == NOUN and self.tokens[verb].form not in self.states.having:
            word = after[0].first  # "the flask I am holding *leaks*", "is the flask I am holding *empty*?"
            is_verb = word.lex.tags[:1] == Pos.VERB and Pos.THIRD_PERSON in word.lex.tags
            is_said_of_it = is_verb or (Pos.ADJECTIVE in word.lex.tags and self.role(verb + 2) == Role.STOP)
            return is_said_of_it and word.key not in self.vocabulary.heads
        is_perfect = bool(after) and self.tokens[verb].form in self.states.having and after[0].role in HELPERS
        return self.role(verb + 1) in _AFTER_VERB and not is_perfect

    def start_of_holder(self, end: int) -> int | None:
        """Of the subject that ends here: "I", "Mott", "the tall guard"."""
        if self.role(end - 1) in (Role.SUBJECT, Role.PRONOUN):
            return end - 1 if self.language.pronouns.get(self.tokens[end - 1].form) not in (None, "it") else None
        if self.role(end - 1) != NOUN or self.tokens[end - 1].words[-1].key not in self.vocabulary.bearers:
            return None
        start = end - 1
        while self.role(start - 1) == NOUN and end - start < _LONGEST_HOLDER:
            start -= 1
        if self.role(start - 1) in _RELATIVES and self.role(start - 2) in (NOUN, Role.PROFORM, Role.EVERYTHING):
            return start
        if self.role(start - 1) == Role.DEFINITE and self.role(start - 2) in _RELATIVES:
            return start - 1
        # Only a name can follow the thing with nothing between: "the key Mott has", but "the town guard has".
        word = self.tokens[end - 1].first
        if (word.marked_as_name or not word.lex.tags) and not self.is_someone(end - 2):
            return end - 1
        return start - 1 if self.role(start - 1) == Role.DEFINITE else None

    def is_held(self, i: int, must_be_known: bool) -> bool:
        """Whether this token ends a phrase for a thing."""
        if self.role(i) != NOUN:
            return self.role(i) in (Role.PROFORM, Role.EVERYTHING, Role.ALL)
        token = self.tokens[i]
        if token.words[-1].key in self.vocabulary.words or token.chosen:
            return not token.words[-1].possessive
        return not must_be_known and token.tags[:1] in ("", Pos.NOUN)


def _set_aside(token: Token) -> None:
    """The chunker passes over it, and a reply keeps it among its words."""
    token.role = Role.FILLER
    token.first.lex = replace(token.first.lex, role=Role.VERB)
