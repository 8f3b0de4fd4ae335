"""Rank what the words allow: evidence, weights, probabilities, and the policy that decides whether to ask."""
