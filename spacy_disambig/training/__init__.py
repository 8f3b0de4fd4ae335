"""Labelled logs: reading, generating, scoring and learning from them."""
