"""The features of pronouns and replies. Importing this package registers them."""

from spacy_disambig.dialogue.evidence import participants, pronouns, replies

__all__ = ["participants", "pronouns", "replies"]
