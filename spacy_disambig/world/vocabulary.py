"""What the chunker may know of a world: its words, but not what they stand for."""

from itertools import accumulate, pairwise

from spacy_disambig.world.profile import Profile


def is_code(entity_id: str) -> bool:
    """An id that is not plain words ("royal_crown", "e3f4") can be nothing but an id."""
    return not entity_id.replace(" ", "").isalpha()


class Vocabulary:
    def __init__(self) -> None:
        self.words: set[str] = set()
        self.heads: set[str] = set()
        self.names: set[str] = set()
        self.prefixes: set[str] = set()  # the beginnings of names of several words
        self.pairs: set[tuple[str, str]] = set()  # words that are neighbours in a name
        self.codes: set[str] = set()
        self.punctuated: set[str] = set()  # names with a comma or a full stop inside
        self.acronyms: set[str] = set()
        self.longest_word = 0

    def add(self, entity_id: str, profile: Profile) -> None:
        words = profile.name_words | profile.kinds | profile.traits() | profile.flags.keys()
        self.words |= words
        self.longest_word = max((self.longest_word, *map(len, words)))
        self.heads |= profile.heads
        self.names.update(profile.names)
        for name in profile.names:
            if any(mark in listed.text[:-1] for listed in profile.names[name] for mark in ",.!?"):
                self.punctuated.add(name)
            texts = (listed.text for listed in profile.names[name] if not listed.text.isupper() or listed.length == 1)
            self.acronyms.update(word for text in texts for word in text.split() if len(word) > 1 and word.isupper())
            parts = name.split()
            self.prefixes.update(accumulate(parts[:-1], "{} {}".format))
            self.pairs.update(pairwise(parts))
        if is_code(entity_id):
            self.codes.add(entity_id)
