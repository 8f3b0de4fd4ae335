"""What "in", "near", "of" and "with" claim about two entities, or about an entity and a free label for a place."""

from spacy_disambig.linking.retrieval.relatives import is_owned
from spacy_disambig.linking.table.joins import Relation
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.reach import Link

_IS: Relation = ((Link.ITSELF, Link.ITSELF),)
_HAS: Relation = ((Link.ITSELF, Link.HOLDERS),)
_IS_ASSOCIATED: Relation = ((Link.ASSOCIATES, Link.ITSELF), (Link.ITSELF, Link.ASSOCIATES))

# An entity counts as in itself: "the fire in the forge", where "fire" is one of the forge's names.
IS_IN: Relation = (*_IS, (Link.HOLDERS, Link.ITSELF))
IS_OWNED_BY: Relation = ((Link.ASSOCIATES, Link.ITSELF), (Link.HOLDERS_OF_PARTS, Link.ITSELF))
IS_RIGHT_BY: Relation = ((Link.LOCATION, Link.ITSELF), (Link.ITSELF, Link.LOCATION), *_IS_ASSOCIATED)
IS_NEAR: Relation = ((Link.HOLDERS, Link.ITSELF), *_IS_ASSOCIATED, *_HAS, (Link.PLACE, Link.PLACE))

# By the kind of preposition.
RELATIONS: dict[str, Relation] = {
    "in": (*IS_IN, (Link.EVENTS, Link.ITSELF)),
    "from": (*IS_IN, *_IS_ASSOCIATED),
    "of": (*IS_IN, *_IS_ASSOCIATED),
    "near": IS_NEAR,
    "with": _HAS,
    "is": _IS,
    "named": _IS,
    "facing": _IS,
}


def is_recorded(row: Row, link: str) -> bool:
    """Whether the world says enough about the entity for this kind of preposition to contradict it."""
    return row.is_part or is_owned(row) if link == "of" else row.is_placed
