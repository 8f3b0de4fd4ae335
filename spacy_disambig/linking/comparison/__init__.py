"""Hold words against one entity. Each is true of it, contradicts it, or is not on record."""
