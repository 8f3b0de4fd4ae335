"""Read statements about a data catalog, in SQL or in plain words."""

from spacy_disambig.sql import evidence

__all__ = ["evidence"]
