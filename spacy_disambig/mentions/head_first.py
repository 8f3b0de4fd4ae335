"""Bring tagged tokens into the shape that the chunker knows, for a language whose noun comes before its modifiers.

"Lámpara de latón" is one run of words, as "brass lamp" is. "El rojo" and "la de la cocina" get the "one" that they
leave unsaid, and "¿cuánto cuesta?" gets its "it".
"""

from dataclasses import replace

from spacy_disambig.lang.agreement import is_plural, may_be_noun_after
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.spelling import fold
from spacy_disambig.lang.words import Lexeme, Word
from spacy_disambig.mentions.phrase import Clause
from spacy_disambig.mentions.readings import token_of
from spacy_disambig.mentions.tagging import HELPERS
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.world.vocabulary import Vocabulary

UNSAID = "_"  # the form of a "one" that is left unsaid
_MAY_STAND_ALONE = (Role.DEFINITE, Role.DEMONSTRATIVE, Role.OTHER)
_REFERRING = (
    NOUN,
    Role.CODE,
    Role.SUBJECT,
    Role.PRONOUN,
    Role.PROFORM,
    Role.DEMONSTRATIVE,
    Role.DEFINITE,
    Role.EVERYTHING,
    Role.ALL,
    Role.BOTH,
    Role.RELATIVE,
)


def reshape(clause: Clause, tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    shaper = _Shaper(vocabulary, language)
    tokens = shaper.join_compounds(shaper.merge_lists(tokens))
    tokens = shaper.add_proforms(tokens)
    for token in tokens:
        for word in token.words if token.role == Role.FILLER else ():  # a reply is read word by word: "por favor"
            word.lex = word.lex if word.lex.role == Role.FILLER else replace(word.lex, role=Role.FILLER, number=None)
    clause.words = [word for token in tokens for word in token.words]
    return tokens


class _Shaper:
    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        self.vocabulary = vocabulary
        self.language = language

    def merge_lists(self, tokens: list[Token]) -> list[Token]:
        """ "En la sala y en el patio" needs its preposition only once."""
        kept: list[Token] = []
        links = set(self.language.grammar.compounding)
        for token in tokens:
            if not (token.role == Role.LINK and token.form in links and len(kept) > 1 and kept[-1].role == Role.AND):
                kept.append(token)
            links.update([token.form] if token.role == Role.LINK else ())
        return kept

    def join_compounds(self, tokens: list[Token]) -> list[Token]:
        for before, link, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if link.form in self.language.grammar.compounding and before.role == NOUN and after.role == NOUN:
                word = after.first
                is_name = word.marked_as_name or (not word.lex.tags and word.key in self.vocabulary.heads)
                is_named = before.words[-1].marked_as_name and len(before.words) == 1
                if not (is_name or is_named or word.lex.number is not None or self.is_property_of(before, after)):
                    link.role = NOUN
        return tokens

    def is_property_of(self, before: Token, after: Token) -> bool:
        """A terse command leaves out the article: "sube volumen de tele"."""
        is_thing = len(after.words) > 1 or after.first.key in self.vocabulary.heads
        return is_thing and Pos.QUALITY in before.tags and after.first.key not in self.language.contrasts

    def add_proforms(self, tokens: list[Token]) -> list[Token]:
        shaped: list[Token] = []
        opener: Token | None = None  # a determiner that has had no noun yet
        for token, after in zip(tokens, [*tokens[1:], None], strict=False):
            shaped.append(token)
            if token.role == Role.DEFINITE and self.opens_position(shaped[-2:-1], after):
                opener = None
            elif token.role in _MAY_STAND_ALONE or (
                token.role == Role.INDEFINITE and after and after.role == Role.OTHER
            ):
                opener = token if opener is None or token.role != Role.OTHER else opener
            elif opener is not None and not (token.role == Role.DEGREE or self.describes(token, opener, shaped[-2])):
                opener = None
            goes_on = after is not None and after.role in (NOUN, Role.CODE, Role.DEGREE, Role.OTHER, Role.PROFORM)
            if opener is not None and not goes_on:
                if token.role != Role.DEFINITE or (after is not None and after.role in (Role.LINK, Role.RELATIVE)):
                    shaped.append(self.proform(opener.first, token.words[-1].end))
                opener = None
        return shaped

    def opens_position(self, before: list[Token], after: Token | None) -> bool:
        """ "De la izquierda" says where, and is not "of the left one"."""
        is_governed = any(token.first.lex.role == Role.LINK for token in before)
        return is_governed and after is not None and self.language.is_position(after.first.key)

    def describes(self, token: Token, opener: Token, before: Token) -> bool:
        """Whether it leaves the determiner still without a noun."""
        word, language = token.first, self.language
        if token.role != NOUN or token.chosen or len(token.words) > 1:
            return False
        if before.role == Role.DEGREE or word.lex.ordinal or (word.lex.role == Role.LINK and before.role == NOUN):
            return True
        if before.role == NOUN and before.first.lex.role == Role.LINK:  # "la grande de hierro"
            return True
        is_noun = may_be_noun_after(opener.first, word, language)
        if word.lex.number is not None or word.marked_as_name or (word.key in self.vocabulary.heads and is_noun):
            return False
        is_adjective = word.lex.tags[:1] == Pos.ADJECTIVE and (
            Pos.NOUN not in word.lex.tags or word.key in self.vocabulary.words
        )
        is_listed = (
            word.key in language.contrasts
            or Pos.COMPARATIVE in word.lex.tags
            or word.lex.form in language.reply_positions
        )
        return is_adjective or (is_listed and (word.lex.tags[:1] == Pos.ADJECTIVE or not is_noun))

    def proform(self, determiner: Word, offset: int) -> Token:
        """It takes up no text, and shows as its determiner."""
        number = None if is_plural(determiner.lex, self.language) else 1
        lex = Lexeme(UNSAID, UNSAID, UNSAID, Role.PROFORM, number=number, gender=determiner.lex.gender)
        return token_of(Word(determiner.text, offset, offset, lex))


def unsaid_subject(clause: Clause, tokens: list[Token], language: Language) -> Word | None:
    """The verb of a question about something that it doesn't name: "¿dónde está?", "¿cuánto cuestan?"."""
    inflection = language.grammar.inflection
    verbs = [token for token in tokens if token.role == Role.VERB or token.role in HELPERS]
    if inflection is None or len(verbs) != 1 or not (clause.asks_which or clause.asks_whether):
        return None
    word = verbs[0].first
    said = (
        token
        for token in tokens
        if token.role in _REFERRING and not (clause.asks_whether and token.tags[:1] == Pos.ADJECTIVE)
    )
    if any(said) or word.lex.verb in language.grammar.impersonal or word.lex.form in language.grammar.impersonal:
        return None
    for number, endings in inflection.third_person.items():
        if word.lex.form == word.lex.verb or not fold(word.lex.form).endswith(endings):
            continue
        if number == "plural" and any(token.form in language.pronouns or token.role == Role.HERE for token in tokens):
            return None  # "¿qué venden allí?" is about whoever does
        return replace(word, lex=replace(word.lex, role=Role.UNSAID, plural=number == "plural", gender=""))
    return None
