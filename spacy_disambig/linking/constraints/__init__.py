"""The constraints: what rules a candidate out. Importing this package registers them."""

from spacy_disambig.linking.constraints import context, phrase, sets, states, words

__all__ = ["context", "phrase", "sets", "states", "words"]
