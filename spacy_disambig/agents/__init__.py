"""The world as tools for a language model."""
