"""Split a reply that describes an option into what it says is true and what it says is not."""

from collections.abc import Iterator

from spacy_disambig.dialogue.replies.negation import split_denials
from spacy_disambig.dialogue.replies.question import OpenQuestion
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.span import Claim


def read_claims(words: list[Word], question: OpenQuestion) -> tuple[Claim, ...]:
    """ "The one from the 70s, not the 80s" makes two claims."""

    def is_telling(word: Word) -> bool:
        is_idle = word.key in question.kinds or question.is_framing(word)
        return not is_idle and bool(stem(word, question.world.language))

    claims = (Claim(is_denied, said, list(filter(is_telling, said))) for is_denied, said in _split(words, question))
    return tuple(claim for claim in claims if claim.telling)


def _split(words: list[Word], question: OpenQuestion) -> Iterator[tuple[bool, list[Word]]]:
    """An affix reverses its own word: "pork-free"."""
    language = question.world.language
    for said, is_denied, *_ in split_denials(words, question):
        tied = affixed(said, language)
        yield from ((not is_denied, [word]) for word in said if word.start in tied)
        rest = (word for word in said if word.start not in tied)
        yield is_denied, [word for word in rest if not (tied and word.lex.form in language.denying_affixes)]
