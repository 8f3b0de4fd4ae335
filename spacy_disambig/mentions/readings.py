"""Read a word by its neighbours, under the language file's rules: "la" is an article in "la llave", not in "la quiero".

Attached pronouns are cut off their verbs first: "cóge|la".
"""

from dataclasses import replace

from spacy_disambig.lang.agreement import may_be_noun_after
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.grammar import Reading
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import MARKS, Word, is_article, lexeme
from spacy_disambig.mentions.tokens import NOUN, Token, TokenReader
from spacy_disambig.world.vocabulary import Vocabulary

_REACH = 12  # tokens, for "earlier", "later" and "verbs"
_CLAUSE_ENDS = (Role.STOP, Role.BREAK, Role.RELATIVE)
# What a phrase is made of.
_DENIED = (NOUN, Role.DEFINITE, Role.DEMONSTRATIVE, Role.OTHER, Role.DEGREE, Role.LINK, Role.PROFORM)


def apply_readings(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    tokens = [part for token in tokens for part in _cut_pronouns(token, vocabulary, language)]
    return _Reader(tokens, vocabulary, language).run()


def token_of(word: Word) -> Token:
    return Token([word], word, word.lex.role, word.lex.form, word.lex.tags)


def _is_one_word(token: Token) -> bool:
    """The article of a contraction takes up no text, and is nothing else. Nor is a label: "sala A"."""
    word = token.first
    is_fixed = token.chosen or (len(token.form) == 1 and token.role == NOUN)
    return len(token.words) == 1 and word.start < word.end and not is_fixed


def _cut_pronouns(token: Token, vocabulary: Vocabulary, language: Language) -> list[Token]:
    word = token.first
    is_name = token.chosen or len(token.words) > 1 or word.key in vocabulary.words or word.marked_as_name
    if not word.lex.attached or is_name:
        return [token]
    end, pronouns = word.end, list[Token]()
    for pronoun in reversed(word.lex.attached):
        lex = lexeme(f"-{pronoun}" if f"-{pronoun}" in language.roles else pronoun, language)
        pronouns.insert(
            0,
            token_of(Word(word.text[end - len(pronoun) - word.start :][: len(pronoun)], end - len(pronoun), end, lex)),
        )
        end -= len(pronoun)
    form = word.lex.form.removesuffix("".join(word.lex.attached))
    lex = replace(word.lex, form=form, key=word.lex.verb, attached=(), role=Role.VERB)
    return [token_of(replace(word, text=word.text[: end - word.start], end=end, lex=lex)), *pronouns]


class _Reader(TokenReader):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, language: Language) -> None:
        super().__init__(tokens, vocabulary, language)
        self.read: list[Token] = []
        self.asking = [False] * len(tokens)  # whether each is in a question
        for i in range(len(tokens) - 1, -1, -1):
            is_stop = tokens[i].role == Role.STOP
            self.asking[i] = tokens[i].form == "?" if is_stop else i + 1 < len(tokens) and self.asking[i + 1]

    def run(self) -> list[Token]:
        for i, token in enumerate(self.tokens):
            rules = self.language.grammar.readings.get(token.form, ()) if _is_one_word(token) else ()
            rule = next((rule for rule in rules if self.fits(rule, i)), None)
            if token.role == NOUN and len(token.words) > 1:
                for word in token.words:  # "este" is no demonstrative in "puerta este"
                    word.lex = replace(word.lex, role="") if word.key in self.language.contrasts else word.lex
            if rule is None:
                self.read.append(token)
            elif rule.role != "none":
                self.read += self.reread(token.first, rule)
        return self.read

    def reread(self, word: Word, rule: Reading) -> list[Token]:
        if rule.role == "not_before":  # "el rojo no" is "no el rojo"
            start = len(self.read)
            while start > max(len(self.read) - _REACH, 0) and self.read[start - 1].role in _DENIED:
                start -= 1
            if start < len(self.read) and (
                not start or self.read[start - 1].role in (*MARKS, Role.BUT, Role.AND, Role.FILLER)
            ):
                offset = self.read[start].first.start
                self.read.insert(start, token_of(replace(word, text="", start=offset, end=offset)))
            role = Role.FILLER
        else:
            role = NOUN if rule.role == "content" else rule.role
        lex = lexeme(rule.word.format(word.lex.form), self.language) if rule.word else replace(word.lex, role=role)
        return [token_of(replace(word, lex=lex))]

    def fits(self, rule: Reading, i: int) -> bool:
        if rule.asking not in (None, self.asking[i]) or (rule.unless_known and self.is_known(self.tokens[i])):
            return False
        return all(wanted.isdisjoint(self.found(place, i)) != is_wanted for place, wanted, is_wanted in rule.needs)

    def found(self, place: str, i: int) -> set[str]:
        if place == "after":
            return self.classes(self.read[-1]) if self.read else {"edge", "start"}
        if place == "before":
            return self.classes_of_next(i)
        side = self.tokens[i + 1 : i + 1 + _REACH] if place == "later" else self.read[: -_REACH - 1 : -1]
        end = next((n for n, token in enumerate(side) if token.role in _CLAUSE_ENDS), len(side))
        if place != "verbs":
            return {name for token in side[:end] for name in self.classes(token)}
        verbs = (token for token in side[:end] if token.first.lex.verb and not self.is_known(token))
        return set(next(([token.first.lex.verb] for token in verbs if token.role in (NOUN, Role.VERB)), []))

    def classes_of_next(self, i: int) -> set[str]:
        following = self.tokens[i + 1 : i + 3]
        if not following:
            return {"edge"}
        word, classes = following[0].first, self.classes(following[0])
        if "maybe_verb" in classes and "known" not in classes:
            classes |= (
                set()
                if may_be_noun_after(self.tokens[i].first, word, self.language) or Pos.ADJECTIVE in word.lex.tags
                else {"verb"}
            )
        place = following[-1] if is_article(word) else following[0]
        return classes | {"position"} if self.language.is_position(place.first.key) else classes

    def classes(self, token: Token) -> set[str]:
        word, tags = token.first, token.tags
        if token.role in MARKS:
            return {"edge", token.role, *(["start"] if token.role != Role.COMMA else [])}
        literal = {f"'{token.form}'", f"'{word.lex.verb}'"}
        if token.role != NOUN:
            return {token.role, *literal, *(["maybe_verb"] if token.role == Role.VERB else [])}
        is_known = self.is_known(token)
        tests = {
            "content": True,
            "known": is_known,
            "known_noun": len(token.words) > 1 or word.key in self.vocabulary.heads,
            "name": word.marked_as_name or (is_known and not tags),
            "proper": word.marked_as_name and not word.lex.tags,
            "noun": Pos.NOUN in tags or not tags,
            "adjective": Pos.ADJECTIVE in tags,
            "ordinal": word.lex.ordinal,
            "participle": Pos.PAST in tags,
            "contrast": word.key in self.language.contrasts,
            "maybe_verb": Pos.VERB in tags and not word.marked_as_name,
            "verb": tags[:1] == Pos.VERB and not (is_known or word.marked_as_name),
        }
        return {name for name, is_so in tests.items() if is_so} | literal
