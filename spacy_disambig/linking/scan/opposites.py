"""Find the words that a turn and a name share, but that only one of them denies: "sugar-free" and "sugar"."""

from copy import copy
from dataclasses import replace

from spacy_disambig.lang.pieces import Piece
from spacy_disambig.linking.scan.alignment import Alignment
from spacy_disambig.linking.scan.stretches import Stretch


def find_opposites(alignment: Alignment, stretch: Stretch, own: list[int]) -> dict[int, Piece]:
    """By position, each as a reason quotes it. `own` are the positions of the pieces that the entity explains.

    The last of those describes nothing that follows, and may be a predicate: "is the cider alcoholic?"
    """
    affixes, denied = stretch.affixes, alignment.spelt.denied
    if not (affixes or denied):
        return {}
    opposites = {}
    for i in own[:-1]:
        if i in affixes:
            # "Dairy-free" is "non-dairy", and "non-stick" is "nonstick".
            if not (alignment.bits[i] & denied or alignment.ways[affixes[i]]):
                opposites[i] = _with_affix(stretch, i)
        elif not alignment.bits[i] & ~denied and not _says_a_lack(stretch, i):
            opposites[i] = stretch.pieces[i]
    return opposites


def _says_a_lack(stretch: Stretch, i: int) -> bool:
    """In other words: "no dairy", "dairy free"."""
    language, phrase = stretch.world.language, stretch.phrases[i]
    keys = [word.key for word in phrase.clause.words] if phrase else stretch.keys
    return not (language.denying_affixes.isdisjoint(keys) and language.replies["lacking"].isdisjoint(keys))


def _with_affix(stretch: Stretch, i: int) -> Piece:
    first, second = (stretch.pieces[at].word for at in sorted((i, stretch.affixes[i])))
    piece = copy(stretch.pieces[i])
    piece.words = first, replace(second, joined=True)
    return piece
