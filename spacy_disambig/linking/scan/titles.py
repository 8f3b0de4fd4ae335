"""A turn that is only a shop's title for a product: "Tern KX-2106 Rapid Kettle, 2 L, Red".

It has no grammar to read. The chunker would cut it at its commas and find other products for the parts, slowly. So the
scan alone reads it, and its ranking says whether the catalog has the product.
"""

from spacy_disambig.lang.pieces import Sort
from spacy_disambig.lang.words import MARKS, Word, name_key
from spacy_disambig.linking.scan.scanner import MARGIN, Name, scan
from spacy_disambig.linking.scan.stretches import find_stretches
from spacy_disambig.linking.setting import Setting
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.types import TIERS

_SHORTEST, _LONGEST = 4, 60  # words
_CAPITALS = 0.7  # their share, with figures
_SEVERAL = 4  # pieces


def read_title(chunked: Chunked, setting: Setting) -> Name | None:
    world, words = setting.world, chunked.words
    if not _is_in_capitals(words) or world.language.is_bare or world.catalog.is_within(setting.scope):
        return None
    stretches = list(find_stretches(chunked, world, setting.scope, {word.start for word in words}))
    if len(stretches) != 1 or stretches[0].pieces[0].start != words[0].start:
        return None
    stretch, key = stretches[0], name_key(words)
    is_bare_title = stretch.is_title and all(piece.word.capital and piece.sort != Sort.GLUE for piece in stretch.pieces)
    if not (stretch.has_figure or (is_bare_title and not world.named(key))):
        return None
    name = next(scan(stretch, setting.scope), None)
    if name is None or any(is_firm and i not in name.window for i, is_firm in enumerate(stretch.is_firm)):
        return None
    is_sure = name.has("own_code") and name.score >= MARGIN
    if not (is_sure or len(name.own) >= _SEVERAL or (stretch.is_title and stretch.has_figure and len(name.own) > 1)):
        return None
    if _may_be_two(name):
        return None
    return _as_listed(name, key) if world.named(key) else name


def _may_be_two(name: Name) -> bool:
    """A function word may stand between two things: "Tern KX-2106 With Osprey T4", "Put Kettle In Tool Box"."""
    stretch, ways, sorts = name.stretch, name.best.ways, {piece.sort for piece in name.pieces}
    others = [i for i in name.window if not ways[i] and stretch.seeds[i].keys] if Sort.GLUE in sorts else []
    if Sort.CODE in sorts:
        return name.has("own_code") and any(stretch.seeds[i].owners for i in others)
    return any(map(stretch.is_a_noun, others))


def _is_in_capitals(words: list[Word]) -> bool:
    if not _SHORTEST <= len(words) <= _LONGEST or (words[1].text.islower() and words[2].text.islower()):
        return False
    initials = [word.text[0] for word in words if word.text and word.lex.role not in MARKS]
    count = len(initials)
    return count >= _SHORTEST and count - sum(map(str.islower, initials)) >= _CAPITALS * count


def _as_listed(name: Name, key: str) -> Name | None:
    """The title is one of the world's own names. Those who have it get its tier, as they would from the chunker."""
    world, candidates = name.stretch.world, []
    for candidate in name.candidates:
        index = candidate.alignment.index
        tiers = [world.tier(index, key, listed) for listed in world.profiles[index].names.get(key, ())]
        candidates.append(candidate._replace(tier=min(tiers, key=TIERS.index, default=candidate.tier)))
    name.candidates = candidates
    return name if name.best.index in world.named(key) else None
