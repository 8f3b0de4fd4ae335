"""Take a text through the steps that make it tokens, clauses and phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word
from spacy_disambig.mentions.bare import scan_names
from spacy_disambig.mentions.counts import group_counts
from spacy_disambig.mentions.gathering import Gatherer
from spacy_disambig.mentions.head_first import reshape, unsaid_subject
from spacy_disambig.mentions.inflected import InflectedTagger
from spacy_disambig.mentions.leads import mark_leads
from spacy_disambig.mentions.phrase import NO_PARSE, Clause, Frame, ParseHints, Phrase, Proposal
from spacy_disambig.mentions.questions import mark_predicates
from spacy_disambig.mentions.readings import apply_readings
from spacy_disambig.mentions.states import mark_states
from spacy_disambig.mentions.tagging import EDGE, Tagger
from spacy_disambig.mentions.times import group_times
from spacy_disambig.mentions.tokens import DIGIT, Token, read_tokens
from spacy_disambig.world.vocabulary import Vocabulary

LONGEST_TURN = 1_000_000  # characters, which is spaCy's own limit too


@dataclass(slots=True)
class Chunked:
    text: str
    phrases: list[Phrase]
    clauses: list[Clause]
    hints: ParseHints
    tokens: Sequence[list[Token]] = ()  # of each clause
    frames: Sequence[Frame] = ()  # its commands, once the turn has been read
    words: list[Word] = field(init=False)

    def __post_init__(self) -> None:
        self.words = []
        for clause in self.clauses:
            self.words += clause.words

    def with_frames(self, frames: Sequence[Frame]) -> "Chunked":
        return Chunked(self.text, self.phrases, self.clauses, self.hints, self.tokens, frames)

    def phrases_and_owners(self) -> Iterator[Phrase]:
        for outer in self.phrases:
            phrase: Phrase | None = outer
            while phrase is not None:
                yield phrase
                phrase = phrase.owner

    @property
    def verb(self) -> str:
        return next((clause.verb for clause in self.clauses if clause.verb), "")


def check_length(text: str, longest: int = LONGEST_TURN) -> None:
    if len(text) > (longest := min(longest, LONGEST_TURN)):
        raise DisambigError(f"text: longer than {longest:,} characters. Split it into several turns.")


def find_phrases(
    text: str, vocabulary: Vocabulary, language: Language, hints: ParseHints = NO_PARSE, chosen: Sequence[Proposal] = ()
) -> Chunked:
    """Each of the `chosen` spans ends a phrase, whatever its words are."""
    check_length(text)
    tokens = read_tokens(text, vocabulary, language, chosen)
    if language.is_bare:
        return Chunked(text, *scan_names(tokens, vocabulary, language), hints)
    grammar = language.grammar
    if grammar.readings or grammar.attached:
        tokens = apply_readings(tokens, vocabulary, language)
    tokens = mark_states(tokens, vocabulary, language)
    if DIGIT.search(text):
        tokens = group_times(tokens, vocabulary, language)
    tokens = group_counts(tokens, vocabulary, language)
    tokens = mark_leads(tokens, vocabulary, language)
    if not (grammar.inflection or grammar.head_first):
        mark_predicates(tokens, vocabulary, language)
    clauses = (InflectedTagger if grammar.inflection else Tagger)(tokens, vocabulary, language, hints).run()
    if grammar.head_first:
        clauses = [(clause, reshape(clause, tagged, vocabulary, language)) for clause, tagged in clauses]
        tokens = [token for _, tagged in clauses for token in tagged]
    gatherer, following = Gatherer(vocabulary, language, hints), iter([*tokens[1:], EDGE])
    for clause, tagged in clauses:
        gatherer.read_clause(clause, tagged, following)
        if grammar.inflection and (verb := unsaid_subject(clause, tagged, language)):
            gatherer.add_subject(verb)
    return Chunked(text, gatherer.phrases, [clause for clause, _ in clauses], hints, [tagged for _, tagged in clauses])
