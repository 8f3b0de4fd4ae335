"""A world's files and dicts: their formats, validation and translation."""
