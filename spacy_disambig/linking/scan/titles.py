"""A turn that is only a shop's title for a product: "Tern KX-2106 Rapid Kettle, 2 L, Red".

It has no grammar to read, and its parts would each fit other products. So where the scan is sure of it, or sure that
the catalog lacks it, the chunker is not asked.
"""

from spacy_disambig.lang.pieces import Sort
from spacy_disambig.lang.words import Word, is_mark, name_key
from spacy_disambig.linking.scan.scanner import MARGIN, Name, scan
from spacy_disambig.linking.scan.stretches import find_stretches
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.weights import preset
from spacy_disambig.mentions.chunker import Chunked

_SHORTEST, _LONGEST = 4, 60  # words
_CAPITALS = 0.7  # their share, with figures
_SEVERAL = 3  # pieces


def read_title(chunked: Chunked, setting: Setting) -> Name | None:
    world, words = setting.world, chunked.words
    if not _is_in_capitals(words) or world.language.is_bare or world.catalog.is_within(setting.scope):
        return None
    if world.named(name_key(words)):
        return None  # the chunker knows which of its names that is
    stretches = list(find_stretches(chunked, world, setting.scope, {word.start for word in words}))
    if len(stretches) != 1:
        return None
    stretch = stretches[0]
    if not (stretch.is_title or any(piece.sort == Sort.CODE for piece in stretch.pieces)):
        return None
    name = next(scan(stretch, setting.scope, preset()), None)
    if name is None or any(is_firm and i not in name.window for i, is_firm in enumerate(stretch.is_firm)):
        return None
    if name.is_contradicted and len(name.own) >= _SEVERAL:
        return name
    is_telling = name.has("own_code") or (len(name.own) > _SEVERAL and not name.has("extra_code"))
    return name if is_telling and name.score >= MARGIN else None


def _is_in_capitals(words: list[Word]) -> bool:
    if not _SHORTEST <= len(words) <= _LONGEST or (words[1].text.islower() and words[2].text.islower()):
        return False
    said = [word.text for word in words if not is_mark(word)]
    return len(said) >= _SHORTEST and sum([not text.islower() for text in said]) >= _CAPITALS * len(said)
