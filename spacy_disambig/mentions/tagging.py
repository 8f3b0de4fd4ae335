"""Tell verbs from nouns without a model. "Light lamp" and "ask will about the flour" each name less than they seem to.

The lexicon says what a word can be, the world which words are worth keeping, and its place in the clause the rest.
"""

from itertools import pairwise

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import is_position
from spacy_disambig.lang.words import Lexeme, Word, is_article
from spacy_disambig.mentions.phrase import Clause, ParseHints
from spacy_disambig.mentions.tokens import NOUN, Lead, Token, TokenReader
from spacy_disambig.world.vocabulary import Vocabulary

DETERMINERS = frozenset({Role.DEFINITE, Role.DEMONSTRATIVE, Role.INDEFINITE, Role.MY, Role.YOUR, Role.THEIR})
OPENS_OBJECT = DETERMINERS | {Role.ALL, Role.BOTH, Role.EVERYTHING, Role.PRONOUN, Role.CODE}
HELPERS = frozenset({Role.BE, Role.AUXILIARY, Role.MODAL})
_TRANSPARENT = frozenset({Role.FILLER, Role.NOT})
BOUNDARIES = frozenset({Role.STOP, Role.PAUSE, Role.COMMA, Role.AND, Role.BUT, Role.BREAK})
# All that can change a clause that has its verb.
_SHAPING = HELPERS | {Role.STOP, Role.BREAK, Role.QUESTION, Role.RELATIVE, Role.SUBJECT, Role.VERB}
_SUBJECTS = frozenset({NOUN, Role.CODE, Role.SUBJECT, Role.PRONOUN, Role.DEMONSTRATIVE, Role.PROFORM})
_NEVER_RETAGGED = BOUNDARIES | {NOUN, Role.CODE, Role.MEASURE}
LONGEST_REQUEST = 30  # words; past that, a turn that tells anything is prose throughout
EDGE = Token([], Word("", 0, 0, Lexeme("", "", "", Role.STOP)), Role.STOP, "", Pos.NOUN)


class Tagger(TokenReader):
    """Gives each token its final role and its clause, from left to right."""

    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, language: Language, hints: ParseHints) -> None:
        super().__init__(tokens, vocabulary, language)
        self.hints = hints
        self.clauses: list[tuple[Clause, list[Token]]] = []
        self.has_subject = self.has_verb = self.inverted = self.in_relative = False
        self.start_clause(0)
        self.before = EDGE  # the last token that counts
        self.statements: set[int] = set()
        self.requests: set[int] = set()

    def run(self) -> list[tuple[Clause, list[Token]]]:
        """Returns each clause with its tokens."""
        tokens, known = self.tokens, self.vocabulary.words
        selecting, adverbs = self.language.selecting, self.language.place_adverbs
        self.mark_relatives()
        for token, after in pairwise([*tokens, EDGE]):
            role, word = token.role, token.first
            if token.chosen is not None:
                pass
            elif token.lead is not None:
                role = token.role = self.follow_lead(token, token.lead)
            elif (
                role not in _NEVER_RETAGGED
                and (
                    word.lex.key in known
                    or word.joined
                    or after.first.joined
                    or word.lex.key in adverbs
                    or role == Role.PROFORM
                    or (word.capital and role == Role.MODAL)
                )
                and self.is_used_as_noun(token, after)
            ):
                role = token.role = NOUN
            elif token.form in selecting and not self.has_subject and not self.has_verb:
                role = token.role = Role.QUESTION
            elif role == NOUN:
                role = token.role = self.content_role(token, after)
            if role in _SHAPING or (token.maybe_verb and not self.has_verb):
                self.follow_clause(token)
            elif role in _SUBJECTS and not (self.has_verb or self.has_subject):
                self.has_subject = self.before.role != Role.LINK
            self.tagged.append(token)
            self.clause.words += token.words
            if role not in _TRANSPARENT:
                self.before = token
        told = self.statements - self.requests
        all_prose = bool(told) and len(tokens) > LONGEST_REQUEST
        for clause, _ in self.clauses:
            clause.prose = all_prose or clause.sentence in told
        return [(clause, tagged) for clause, tagged in self.clauses if tagged]

    def follow_lead(self, token: Token, lead: Lead) -> str:
        """The role of a verb that something leads up to."""
        self.clause.is_led = True
        if lead.is_request and len(self.tokens) <= LONGEST_REQUEST:
            self.requests.add(self.clause.sentence)
        return self.as_verb(token) if token.role == NOUN else token.role

    def as_verb(self, token: Token) -> str:
        return Role.VERB

    def mark_relatives(self) -> None:
        """In "drum that stands in a cart", "that" is no object for a verb "drum"."""
        for i in [i for i, token in enumerate(self.tokens[1:-1]) if token.role == Role.DEMONSTRATIVE]:
            noun, token, verb = self.tokens[i : i + 3]
            is_noun = Pos.THING in noun.tags and (noun.tags[0] == Pos.NOUN or noun.first.key in self.vocabulary.heads)
            if noun.role == NOUN and is_noun:
                is_verb = verb.role in (Role.BE, Role.AUXILIARY, Role.FACING) or (
                    Pos.THIRD_PERSON in verb.tags and self.is_finite(verb)
                )
                token.role = Role.RELATIVE if is_verb else token.role

    def is_used_as_noun(self, token: Token, after: Token) -> bool:
        """A function word can be a name too: "the milk can", "speak to Will", "the Outside"."""
        word, before = token.first, self.before
        if len(token.words) > 1:
            return False
        if word.joined or after.first.joined:
            return True
        if token.role == Role.PROFORM and self.continues_name(word):
            return True  # "sluice one"
        if word.key in self.language.place_adverbs and before.role == NOUN and after.role in (*BOUNDARIES, Role.FILLER):
            return True  # "the lights outside"
        if token.role == Role.MODAL and word.marked_as_name and after.role == NOUN and after.first.capital:
            return True  # "Will Lane", though the world has only May Lane
        if word.key not in self.vocabulary.words or token.role in (Role.PROFORM, Role.DEGREE, Role.OTHER):
            return False
        if word.capital and word.text in self.vocabulary.acronyms:
            return True  # "the IT cupboard"
        is_name = word.key in self.vocabulary.names
        after_article = bool(before.words) and is_article(before.first)
        if token.role == Role.FILLER and is_name and before.role == Role.LINK and after.role in BOUNDARIES:
            return Pos.THING in word.lex.tags  # "drop bucket in well"
        if token.role != Role.MODAL:
            is_capitalised = len(word.text) > 1 and is_name and word.marked_as_name
            return token.role != Role.ALL and (after_article or is_capitalised)
        if word.marked_as_name or after_article or before.role in (Role.LINK, Role.MY, Role.YOUR, Role.THEIR):
            return True
        if before.role in (Role.SUBJECT, Role.PRONOUN, Role.QUESTION, Role.RELATIVE, Role.DEMONSTRATIVE):
            return False
        if before.role == Role.VERB or self.is_finite(after):
            return after.form != self.language.infinitive or not self.has_subject
        return after.role in BOUNDARIES or after.role == Role.LINK

    def is_finite(self, token: Token) -> bool:
        """Whether this looks like the verb that follows a subject."""
        if token.role in HELPERS:
            return token.role != Role.MODAL or token.first.key not in self.vocabulary.heads
        inflected = Pos.THIRD_PERSON in token.tags or Pos.PAST in token.tags if token.words else False
        return token.role == NOUN and inflected and token.tags[0] == Pos.VERB and not self.is_known(token)

    def content_role(self, token: Token, after: Token) -> str:
        word, tags = token.first, token.tags
        if len(token.words) > 1 or word.possessive or word.joined or after.first.joined:
            return NOUN
        if word.start in self.hints.subjects or (
            word.capital and not word.opening and self.before.role not in BOUNDARIES
        ):
            return NOUN
        before = self.before.role
        if word.lex.ordinal and before in BOUNDARIES and self.is_new_verb(after):
            return Role.FILLER  # "first find Gregor"
        is_adverb = tags[:1] == Pos.ADVERB and word.key not in self.language.place_adverbs
        if is_adverb and not self.is_known(token) and before not in DETERMINERS:
            return Role.FILLER
        if before == NOUN and after.role in (Role.STOP, Role.COMMA) and self.is_last_adverb(token):
            return Role.FILLER
        if token.form in self.language.posed_participles and after.role == Role.LINK and self.follows_common_noun():
            return Role.FILLER
        if before in BOUNDARIES:
            return Role.VERB if self.opens_with_verb(token, after) else NOUN
        if word.start in self.hints.verbs and not self.continues_name(word):
            return Role.VERB
        return Role.VERB if Pos.VERB in tags and self.is_inner_verb(token, after) else NOUN

    def is_new_verb(self, token: Token) -> bool:
        return token.tags[:1] == Pos.VERB and Pos.BASE_FORM in token.tags and not self.is_known(token)

    def is_last_adverb(self, token: Token) -> bool:
        """ "Send the kettle *back*", "open the box *first*"."""
        word, tags, language = token.first, token.tags, self.language
        is_adverb = 0 <= tags.find(Pos.ADVERB) < tags.find(Pos.NOUN) or (word.lex.ordinal and word.lex.number == 1)
        is_where = word.key in language.place_adverbs or language.is_position(word.key)
        is_object = self.has_verb and word.text.isalpha() and not self.continues_name(word)
        return is_adverb and is_object and not (is_where or word.key in self.vocabulary.heads)

    def follows_common_noun(self) -> bool:
        before = self.before
        if before.role == NOUN:
            return not before.first.capital or before.first.text.isupper()
        return before.role in (Role.PROFORM, Role.COMMA) or (before.role == Role.BE and self.in_relative)

    def continues_relative(self, token: Token) -> bool:
        """ "Who has a cap and *is* old", but not "that is lit and *do* not drop it"."""
        if not (self.in_relative and self.before.role in (Role.AND, Role.BUT)):
            return False
        return token.role == Role.BE or token.form in self.language.continuing_verbs or Pos.THIRD_PERSON in token.tags

    def continues_name(self, word: Word) -> bool:
        return self.before.role == NOUN and (self.before.words[-1].key, word.key) in self.vocabulary.pairs

    def opens_with_verb(self, token: Token, after: Token) -> bool:
        """The first word of a clause, or an item of a list: "take lamp and *light* it", "take lamp and *ring*"."""
        tags, lex, known = token.tags, token.first.lex, self.is_known(token)
        fresh = not (self.has_verb or self.has_subject) and self.before.role != Role.AND
        mainly_verb = tags[:1] == Pos.VERB
        is_call = token.form in self.language.forms_of_address and after.role in BOUNDARIES and not mainly_verb
        if is_call or self.is_plain_adjective(token, after):
            return False
        if Pos.BASE_FORM not in tags:
            if Pos.VERB in tags:  # "... and walked to the gate"
                return after.role in OPENS_OBJECT or (mainly_verb and not known and after.role != NOUN)
            if not fresh or lex.number is not None or (lex.real and len(lex.form) > 1):
                return False
            # A game's own verb, perhaps: "x rope".
            token.maybe_verb = after.role in (NOUN, Role.MODAL) and not (
                token.first.capital and lex.key in self.vocabulary.heads
            )
            return not known and after.role in OPENS_OBJECT
        if after.role in OPENS_OBJECT or (after.role == Role.SUBJECT and mainly_verb):
            return True
        if self.is_finite(after):
            return False
        if after.role in (NOUN, Role.MODAL):
            is_usual = not (fresh or mainly_verb) and token.form in self.language.commands.verbs  # "... and head north"
            token.maybe_verb = known or tags[0] == Pos.ADJECTIVE or is_usual
            return not token.maybe_verb and (fresh or mainly_verb)
        if mainly_verb:
            return fresh and (after.role == Role.LINK or lex.key not in self.vocabulary.names)
        return not known and tags[0] != Pos.ADJECTIVE

    def is_plain_adjective(self, token: Token, after: Token) -> bool:
        """ "White" and "top" can be verbs, but not in "white lever" or "top drawer"."""
        language, key = self.language, token.first.key
        if key not in language.contrasts or after.role not in (NOUN, Role.COMMA):
            return False
        return token.tags[1:2] == Pos.ADJECTIVE or is_position([token.first, after.first], language)

    def is_inner_verb(self, token: Token, after: Token) -> bool:
        tags, before, known = token.tags, self.before, self.is_known(token)
        takes_object = after.role in OPENS_OBJECT
        if before.role in (Role.SUBJECT, Role.RELATIVE) or (before.role == Role.PRONOUN and not self.has_verb):
            return True
        if before.role in (Role.MODAL, Role.AUXILIARY) and not self.inverted:
            return (
                takes_object
                or not known
                or (Pos.BASE_FORM in tags and (before.role == Role.MODAL or tags[0] == Pos.VERB))
            )
        if before.role == Role.BE:
            return (Pos.GERUND in tags or Pos.PAST in tags) and (not known or takes_object)
        if before.form == self.language.infinitive:
            return Pos.BASE_FORM in tags and (
                takes_object or (tags[0] == Pos.VERB and (not known or after.role == NOUN))
            )
        if before.role in (Role.LINK, Role.VERB, Role.QUESTION, Role.PRONOUN):
            return (
                takes_object
                and (tags[0] == Pos.VERB or Pos.GERUND in tags)
                and token.first.key not in self.vocabulary.heads
            )
        if before.role == Role.PROFORM and not self.has_verb:  # "that one looks sharp"
            return Pos.THIRD_PERSON in tags or Pos.PAST in tags
        if before.role == Role.DEMONSTRATIVE:  # "the drum that stands in it"
            return tags[0] == Pos.VERB and Pos.BASE_FORM not in tags and not known
        if before.role not in (NOUN, Role.CODE) or before.words[-1].possessive or self.continues_name(token.first):
            return False
        if self.follows_adjective() and not (
            self.follows_label() and tags[0] == Pos.VERB and Pos.BASE_FORM not in tags
        ):
            return False
        if takes_object:
            return not self.has_verb or Pos.GERUND in tags or (tags[0] == Pos.VERB and not known)
        has_own_subject = not (self.has_verb or self.inverted) and self.clause.first.lex.role in DETERMINERS
        if Pos.THIRD_PERSON in tags and after.role == NOUN and has_own_subject:
            return True  # a plural seldom modifies: "the smith *hammers* nails"
        # After a noun, a word that is mostly a verb ends the phrase: "the guard *waits*", "the man *standing* there".
        return (
            not known
            and (tags[0] == Pos.VERB or Pos.PAST in tags)
            and not (self.has_verb and Pos.BASE_FORM in tags and Pos.THING in tags)
        )

    def follows_adjective(self) -> bool:
        return self.before.tags[:1] == Pos.ADJECTIVE and self.before.first.key not in self.vocabulary.heads

    def follows_label(self) -> bool:
        """A number or a colour may end a name: "the Tern *40* keeps stopping"."""
        earlier = self.tagged[-2] if len(self.tagged) > 1 else EDGE
        return earlier.role == NOUN and earlier.tags[:1] != Pos.ADJECTIVE

    def follow_clause(self, token: Token) -> None:
        role, sentence = token.role, self.clause.sentence
        if role == Role.STOP:
            if token.form == "?":
                self.requests.add(sentence)
            self.start_clause(sentence + 1)
            return
        is_verb = role == Role.VERB or (token.maybe_verb and not self.has_verb)
        has_begun = self.has_verb or self.has_subject
        if role == Role.BREAK or (has_begun and role in _SHAPING and self.begins_clause(token, is_verb)):
            self.start_clause(sentence)
        self.in_relative = self.in_relative or role == Role.RELATIVE
        if role == Role.QUESTION and not self.has_subject:
            self.clause.asks_which = True
            self.requests.add(sentence)
        elif role in HELPERS and not self.has_subject and not self.has_verb:
            self.inverted = True
            self.clause.asks_whether = role == Role.BE and self.before.role in BOUNDARIES
        elif is_verb or role in HELPERS:
            self.note_verb(token, is_verb)
        elif not self.has_verb and role in _SUBJECTS:
            self.has_subject = self.has_subject or self.before.role != Role.LINK

    def begins_clause(self, token: Token, is_verb: bool) -> bool:
        if not self.has_verb:  # "the brass one, and open the chest"
            return (
                self.has_subject
                and token.role == Role.VERB
                and self.before.role in (Role.AND, Role.COMMA)
                and Pos.BASE_FORM in token.first.lex.tags
            )
        if token.role == Role.SUBJECT:
            return True
        return (
            (is_verb or token.role in HELPERS) and self.before.role in BOUNDARIES and not self.continues_relative(token)
        )

    def note_verb(self, token: Token, is_main: bool) -> None:
        root = token.first.lex.root if len(token.words) == 1 else token.form
        # "Crane lift the next crate" is still a command.
        commands = (
            Pos.BASE_FORM in token.tags
            and is_main
            and self.before.role == NOUN
            and not self.before.words[-1].lex.plural
        )
        if self.has_subject and not (self.inverted or commands):
            self.statements.add(self.clause.sentence)
        if is_main:
            is_wish = root in self.language.wanting_verbs and Pos.THIRD_PERSON not in token.tags
            if is_wish and any(word.lex.role == Role.SUBJECT for word in self.clause.words[:3]):
                self.requests.add(self.clause.sentence)
            self.clause.verb = root
            self.clause.imperative = self.clause.imperative or (
                not (self.has_subject or self.has_verb) and Pos.GERUND not in token.tags
            )
            self.clause.asks_whether = False
        self.has_verb = self.has_verb or is_main or token.role == Role.BE

    def start_clause(self, sentence: int) -> None:
        self.clause = Clause(sentence)
        self.tagged: list[Token] = []
        self.clauses.append((self.clause, self.tagged))
        self.has_subject = self.has_verb = self.inverted = self.in_relative = False
