"""Read statements about a data catalog, in SQL or in plain words."""
