"""Find the candidates for some words: by name, by a corrected spelling, by meaning or by description."""
