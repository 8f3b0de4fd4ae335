"""Read the entries of a language file. A list is one string, in which an underscore joins the words of a phrase."""


def word_list(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


def word_set(text: str) -> frozenset[str]:
    return frozenset(word_list(text))


def by_word(table: dict[str, str]) -> dict[str, str]:
    """Invert a table of lists: each word with the name of the list that has it."""
    return {word: name for name, words in table.items() for word in word_list(words)}
