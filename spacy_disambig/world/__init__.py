"""The user's entities: reading and validating them, and the indexes that find them by their words."""
