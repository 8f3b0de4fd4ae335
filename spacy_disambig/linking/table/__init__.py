"""The table of candidates. Only this package knows that the rows of a large table stand for groups of entities."""
