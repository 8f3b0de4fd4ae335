"""Give a language model names instead of ids, and turn its reply back into ids."""
