"""Find the verbs that something leads up to: "could you *light* lamp", "don't *open* it", "I *take* the rope".

This runs before the tagger, which could not otherwise tell such a verb from a noun.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy_disambig.lang.commands import HELPER, NARRATOR, NEGATOR, OPENER, PREFACE
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.mentions.readings import token_of
from spacy_disambig.mentions.tagging import BOUNDARIES, EDGE, OPENS_OBJECT
from spacy_disambig.mentions.tokens import NOUN, Lead, Token, TokenReader
from spacy_disambig.world.vocabulary import Vocabulary

_LONGEST = 16  # tokens


def base_form(word: Word) -> str:
    """ "Lay" and "saw" are verbs of their own, as well as forms of others."""
    lex = word.lex
    return lex.verb or (lex.root if Pos.GERUND in lex.tags and Pos.BASE_FORM not in lex.tags else lex.form)


def has_ending(word: Word, endings: Iterable[tuple[str, str]]) -> bool:
    """As it is written, since an accent may make it another tense."""
    text, verb = word.text.lower(), word.lex.verb
    return bool(verb) and any(text.endswith(own) and verb.endswith(infinitive) for own, infinitive in endings)


def opener_before(tokens: list[Token], i: int, language: Language) -> int | None:
    """Where a command could begin at this token: the place of the mark or conjunction before it, or else -1."""
    for j in range(i - 1, max(i - _LONGEST, -1), -1):
        token = tokens[j]
        if token.role in BOUNDARIES:
            return j if token.role != Role.BREAK or token.form in language.commands.sequencing else None
        if token.role != Role.FILLER and (j or token.form not in language.replies["objecting"]):
            return None
    return -1 if i < _LONGEST else None


def mark_leads(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    """The same tokens, with a `lead` on each such verb. One that began a name is cut off it: "don't push | button"."""
    openings, done = language.commands.lead_openings, 0
    starts = [i for i, token in enumerate(tokens) if token.form in openings]
    names = []
    for start in starts:
        if start < done or opener_before(tokens, start, language) is None:
            continue
        if (verb := _Reader(tokens, vocabulary, language).read(start)) is not None:
            done = verb + 1
            names += [verb] if tokens[verb].role == NOUN and len(tokens[verb].words) > 1 else []
    for i in reversed(names):
        first, *rest = tokens[i].words
        name = Token(rest, rest[0], NOUN, rest[0].lex.form, Pos.NOUN)
        tokens[i : i + 1] = replace(token_of(first), lead=tokens[i].lead), name if rest[1:] else token_of(rest[0])
    return tokens


class _Reader(TokenReader):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, language: Language) -> None:
        super().__init__(tokens, vocabulary, language)
        self.words = language.commands

    def read(self, start: int) -> int | None:
        """The longest lead that a verb follows counts: "I want to go", but "I *want* two". Returns the verb's place."""
        tokens, first = self.tokens, self.tokens[start]
        if first.role == NOUN and (len(first.words) > 1 or first.chosen or first.first.key in self.vocabulary.heads):
            return None
        if first.role == Role.NOT and not self.language.grammar.inflection:
            return None  # "not light bulbs" rejects a thing
        kinds: list[str] = []
        ends: list[int] = []
        while part := self.words.leads.longest(self.forms(ends[-1] if ends else start, start + _LONGEST)):
            kinds.append(part[0])
            ends.append(part[1])
        while kinds and kinds[0] != HELPER:
            clitics, i = self.skip_to_verb(ends[-1])
            if i < len(tokens) and self.is_verb(i, kinds, tokens[ends[-1] - 1]):
                wishes = any(base_form(token.first) in self.language.wanting_verbs for token in tokens[start : i + 1])
                is_request = OPENER in kinds or (wishes and kinds != [NARRATOR])
                tokens[i].lead = Lead(first.first.start, kinds.count(NEGATOR) == 1, is_request)
                for j in clitics:
                    tokens[j] = self.as_pronoun(tokens[j])
                return i
            del kinds[-1], ends[-1]
        return None

    def forms(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        for i in range(start, min(end, len(self.tokens))):
            token = self.tokens[i]
            if not self.is_idle(token):
                yield i, token.form

    def is_idle(self, token: Token) -> bool:
        if token.role == NOUN:
            return token.tags == Pos.ADVERB and token.form not in self.words.lead_openings
        return token.role == Role.FILLER and token.form not in self.words.negators

    def skip_to_verb(self, i: int) -> tuple[list[int], int]:
        """Past fillers, and the pronouns that stand before a verb: "no *la* abras"."""
        clitics, tokens = [], self.tokens
        for j in range(i, min(i + _LONGEST, len(tokens))):
            if tokens[j].form.lstrip("-") in self.language.grammar.attached:
                clitics.append(j)
            elif not self.is_idle(tokens[j]):
                return clitics, j
        return clitics, len(tokens)

    def as_pronoun(self, token: Token) -> Token:
        form = f"-{token.form}"
        return token_of(replace(token.first, lex=lexeme(form, self.language))) if form in self.language.roles else token

    def is_verb(self, i: int, kinds: list[str], last: Token) -> bool:
        """`last` is the lead's last token."""
        token, words = self.tokens[i], self.words
        word, tags, verb = token.first, token.first.lex.tags, base_form(token.first)
        after = self.tokens[i + 1] if i + 1 < len(self.tokens) else EDGE
        takes_object = after.role in OPENS_OBJECT
        is_narrated = kinds[0] == NARRATOR and {NARRATOR, NEGATOR}.issuperset(kinds)
        if token.chosen or word.possessive or word.marked_as_name or after.first.joined:
            return False
        if verb in words.stative or (is_narrated and verb in words.perceiving):
            return False
        if kinds == [NARRATOR] and Pos.PAST in tags and verb not in words.verbs:
            return False  # "I found the key" founds nothing
        if token.role not in (NOUN, Role.VERB):
            is_wish = token.form in words.wishes and kinds[-1] in (OPENER, HELPER)
            return is_wish and (
                takes_object or verb in self.language.wanting_verbs or after.first.lex.number is not None
            )
        is_noun = word.key in self.vocabulary.heads
        if self.language.grammar.inflection:
            return not (is_noun and not takes_object) and self.is_inflected_verb(word, kinds)
        if not (word.lex.real or last.form in words.before_gerund):  # a game's own verb
            names_object = after.first.key in self.vocabulary.words and kinds[-1] != PREFACE
            return (
                (takes_object or names_object)
                and word.key not in self.vocabulary.words
                and token.role == NOUN
                and len(token.words) == 1
            )
        if last.form in words.before_gerund:
            is_plain = token.role == Role.VERB or len(token.words) == 1
            return Pos.GERUND in tags and is_plain and verb not in words.perceiving and verb in words.verbs
        if Pos.BASE_FORM not in tags:
            return False
        is_likely = verb in words.verbs or tags[0] == Pos.VERB
        if kinds[-1] == PREFACE and last.form in words.moving:  # "go get it", but "go forge" and "go dive bar"
            is_name = token.role == NOUN and len(token.words) > 1
            return is_likely and not is_name and (takes_object or word.key not in self.vocabulary.words)
        if token.role == NOUN and len(token.words) > 1:
            return is_likely and (last.form != self.language.infinitive or tags[0] == Pos.VERB)
        has_object = takes_object or after.role == NOUN
        return takes_object or (is_likely and (has_object or not is_noun or last.form != self.language.infinitive))

    def is_inflected_verb(self, word: Word, kinds: list[str]) -> bool:
        """Its ending tells "no abras" from "no abre"."""
        if not word.lex.verb or kinds == [NARRATOR]:
            return has_ending(word, self.words.narrating)
        return word.lex.form == word.lex.verb or has_ending(word, self.words.forbidding)
