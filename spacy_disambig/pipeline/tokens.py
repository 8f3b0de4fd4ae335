"""Keep spaCy's tokenizer linear. It searches a run of text afresh for each mark that it takes off: "key!!!!..."."""

import re
from copy import copy
from itertools import pairwise
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import get_lang_class, registry

_LONGEST_RUN = 200  # characters with no space among them
_PIECE = 40
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_LONGEST_RUN + 1},}}")
_STOCK_TOKENIZER = "spacy.Tokenizer.v1"
_OWN_TOKENIZER = "spacy_disambig.internal_tokenizer"  # no saved config names it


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


def blank_pipeline(code: str) -> Language:
    """As `spacy.blank`, but a very long run is one token, since `nlp(text)` does not go through `make_doc`.

    Setting `token_match` afterwards would load all the tokenizer's special cases a second time.
    """
    if get_lang_class(code).default_config["nlp"]["tokenizer"] != {"@tokenizers": _STOCK_TOKENIZER}:
        return spacy.blank(code)
    nlp = spacy.blank(code, config={"nlp": {"tokenizer": {"@tokenizers": _OWN_TOKENIZER}}})
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": _STOCK_TOKENIZER}  # it saves and loads `token_match` itself
    return nlp


def _create_tokenizer(nlp: Language) -> Tokenizer:
    """The stock tokenizer, made for a copy of the pipeline so that the language's shared defaults stay as they are."""
    changed: Any = copy(nlp)
    changed.Defaults = type("Defaults", (nlp.Defaults,), {"token_match": nlp.Defaults.token_match or _LONG_RUN.match})
    tokenizer: Tokenizer = registry.tokenizers.get(_STOCK_TOKENIZER)()(changed)
    return tokenizer


registry.tokenizers.register(_OWN_TOKENIZER, func=lambda: _create_tokenizer)
