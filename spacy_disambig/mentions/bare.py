"""Find phrases with no grammar: each is one of the world's names, with any of the world's other words beside it."""

from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark, lexeme
from spacy_disambig.mentions.endings import bases_alone, bases_in_name
from spacy_disambig.mentions.phrase import Clause, Phrase, Proposal
from spacy_disambig.mentions.tokens import Token
from spacy_disambig.world.vocabulary import Vocabulary

_MOST_WORDS = 16  # that are gathered around a name


def scan_names(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> tuple[list[Phrase], list[Clause]]:
    """A clause is a whole sentence. An inflected word gets the lexeme of the world's word."""
    scanner = _Scanner(vocabulary, language)
    run: list[Word] = []
    for token in tokens:
        if token.chosen is None and token.role not in (Role.CODE, Role.STOP):
            run += token.words
            continue
        scanner.read(run)
        scanner.read_whole(token)
        run = []
    scanner.read(run)
    return scanner.phrases, [clause for clause in scanner.clauses if clause.words]


class _Scanner:
    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        self.vocabulary = vocabulary
        self.language = language
        self.phrases: list[Phrase] = []
        self.clauses = [Clause(0)]

    def read_whole(self, token: Token) -> None:
        """A full stop, an id, or a span from another source."""
        self.clauses[-1].words += token.words
        if token.role == Role.STOP:
            self.clauses.append(Clause(len(self.clauses)))
        elif words := [word for word in token.words if not is_mark(word)]:
            phrase = self.add(words)
            phrase.chosen = token.chosen or Proposal(words[0].start, words[-1].end)

    def read(self, words: list[Word]) -> None:
        alone = [[] if word.lex.role else bases_alone(word, self.vocabulary, self.language) for word in words]
        bases = [
            bases_in_name(word, self.vocabulary, self.language) if any(alone[max(i - 1, 0) : i + 2]) else [word.key]
            for i, word in enumerate(words)
        ]
        gathered: list[Word] = []
        has_name, i = False, 0
        while i < len(words):
            keys = self.longest_name(words, bases, i) or alone[i][:1]
            is_name = " ".join(keys) in self.vocabulary.names
            if not is_name and (words[i].key in self.language.stop_words or words[i].lex.number is not None):
                keys = []
            elif not keys and self.has_noun_beside(alone, i):  # an adjective may agree with its noun
                keys = [base for base in bases[i][1:] if base not in self.vocabulary.heads][:1]
            is_gap = not keys and words[i].text != "("  # a label may be "button (red)"
            if is_gap or (is_name and has_name) or len(gathered) >= _MOST_WORDS:
                self.add_gathered(gathered)
                gathered, has_name = [], False
            said = [self.respelt(word, key) for word, key in zip(words[i : i + len(keys)], keys, strict=True)]
            self.clauses[-1].words += said or [self.left_over(words[i])]
            gathered += [word for word in said if not is_mark(word)]
            has_name, i = has_name or is_name, i + max(len(keys), 1)
        self.add_gathered(gathered)

    def longest_name(self, words: list[Word], bases: list[list[str]], start: int) -> list[str]:
        """The keys of the longest name of several words that begins here, one for each word or mark."""
        names, prefixes = self.vocabulary.names, self.vocabulary.prefixes
        paths = [(base, [base]) for base in bases[start] if base in prefixes and not is_mark(words[start])]
        longest: list[str] = []
        is_punctuated = False
        for i in range(start + 1, len(words)):
            if not paths:
                break
            if is_mark(words[i]):
                paths = [(name, [*keys, words[i].key]) for name, keys in paths]
                is_punctuated = is_punctuated or words[i].lex.role == Role.COMMA
                continue
            paths = [(f"{name} {base}", [*keys, base]) for name, keys in paths for base in bases[i]]
            if not self.is_false_label(words, i):
                whole = self.vocabulary.punctuated if is_punctuated else names
                longest = next((keys for name, keys in paths if name in whole), longest)
            paths = [path for path in paths if path[0] in prefixes]
        return longest

    def is_false_label(self, words: list[Word], i: int) -> bool:
        """A one-letter word that more words follow is likelier a preposition than the "A" of "Hall A"."""
        word = words[i]
        is_letter = len(word.text) == 1 and word.text.islower() and word.key in self.language.stop_words
        return is_letter and not word.joined and i + 1 < len(words) and not is_mark(words[i + 1])

    def has_noun_beside(self, alone: list[list[str]], i: int) -> bool:
        neighbours = alone[max(i - 1, 0) : i + 2]
        return any(base in self.vocabulary.names for bases in neighbours for base in bases)

    def respelt(self, word: Word, key: str) -> Word:
        return word if key == word.key else replace(word, lex=lexeme(key, self.language))

    def left_over(self, word: Word) -> Word:
        is_filler = word.key in self.language.stop_words and not word.lex.role and word.lex.number is None
        return replace(word, lex=replace(word.lex, role=Role.FILLER)) if is_filler else word

    def add_gathered(self, words: list[Word]) -> None:
        if words:
            self.add(words)

    def add(self, words: list[Word]) -> Phrase:
        self.phrases.append(Phrase(self.clauses[-1], words[0].start, words[-1].end, words))
        return self.phrases[-1]
