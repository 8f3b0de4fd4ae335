"""The spans of a turn that may refer. They are found with the world's words, but without its entities."""
