"""Keep spaCy's tokenizer linear. It searches a run of text afresh for each mark that it takes off: "key!!!!..."."""

import re
from itertools import pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_LONGEST_RUN = 200  # characters with no space among them
_PIECE = 40
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_LONGEST_RUN + 1},}}")


def make_doc(nlp: Language, text: str) -> Doc:
    """As `nlp.make_doc`, but a very long run is tokenized in pieces. The text and its offsets stay the same."""
    if len(text) <= _LONGEST_RUN or not isinstance(nlp.tokenizer, Tokenizer):
        return nlp.make_doc(text)
    cuts = [cut for run in _LONG_RUN.finditer(text) for cut in range(run.start() + _PIECE, run.end(), _PIECE)]
    if not cuts:
        return nlp.make_doc(text)
    pieces = (nlp.make_doc(text[start:end]) for start, end in pairwise([0, *cuts, len(text)]))
    tokens = [(token.text, bool(token.whitespace_)) for piece in pieces for token in piece]
    return Doc(nlp.vocab, words=[word for word, _ in tokens], spaces=[space for _, space in tokens])


def keep_long_runs_whole(nlp: Language) -> Language:
    """For `nlp(text)`, which no code of ours precedes: such a run is one token. A saved pipeline keeps this."""
    if isinstance(nlp.tokenizer, Tokenizer) and nlp.tokenizer.token_match is None:
        nlp.tokenizer.token_match = _LONG_RUN.match
    return nlp
