"""From spans to entities: a table of candidates for each, its constraints and features, the model and the policy."""

from spacy_disambig.linking import constraints, evidence

__all__ = ["constraints", "evidence"]
