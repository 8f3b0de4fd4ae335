"""What carries over from mention to mention and from turn to turn, and the questions that doubt leads to."""

from spacy_disambig.dialogue import evidence

__all__ = ["evidence"]
