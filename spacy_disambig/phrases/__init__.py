"""The chunker: text to noun phrases, guided by the world's words but knowing none of its entities."""
