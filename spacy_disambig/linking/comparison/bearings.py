"""How one word could bear on the entities of a world. What no entity has need not be asked of each."""

from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.attributes import stems
from spacy_disambig.world.keys import DETAIL, WORD
from spacy_disambig.world.world import World

_MOST_CHECKED = 5000  # entities


class Bearing:
    def __init__(self, word: Word, world: World) -> None:
        language, vocabulary, postings = world.language, world.vocabulary, world.index.postings
        key, nouns = word.lex.key, stems(word, language)
        self.is_known = key in vocabulary.words
        self.in_holders = self.is_known and may_be_of_holder(WORD + key, world)
        self.in_associates = "associations" in vocabulary.fields
        self.attribute_nouns = [noun for noun in nouns if postings.count(DETAIL + noun)]  # may be in attributes' names
        self.flags = nouns & vocabulary.flags.keys()
        similar = language.synonyms.get(key, (word.lex.root,))
        self.similar = [other for other in similar if other != key and other in vocabulary.words]
        self.hues = [hue for hue in language.colours.finer.get(key, ()) if hue in vocabulary.words]
        self.contrasts = sorted(language.contrasts.get(key, ()))
        self.gender = language.gendered.get(key)


def bearing_of(word: Word, world: World) -> Bearing:
    lex = word.lex
    key = (Bearing, lex.form, lex.key, lex.root)
    bearing: Bearing = world.memo.get(key) or world.memo.keep(key, Bearing(word, world))
    return bearing


def may_be_of_holder(key: str, world: World) -> bool:
    """False only if no entity with this key of the index holds things or has parts."""
    known: bool | None = world.memo.get(("of a holder", key))
    if known is None:
        index = world.index
        known = index.postings.count(key) > _MOST_CHECKED
        if not known:
            rows = index.postings.rows(key)
            known = bool((index.columns["things"][rows] | index.columns["parts"][rows]).any())
        world.memo.keep(("of a holder", key), known)
    return known
