"""Turn learned aliases into an author's own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from spacy_disambig.linking.policy import DEFAULT_THRESHOLD
from spacy_disambig.types import Json
from spacy_disambig.world.learned import LearnedAlias, LearnedAliases
from spacy_disambig.world.reading.fields import read_texts
from spacy_disambig.world.world import World


@dataclass(slots=True)
class Export:
    changed: dict[str, Json] = field(default_factory=dict)  # all the fields of each entity that gains an alias
    added: int = 0
    left: dict[str, list[LearnedAlias]] = field(default_factory=dict)  # by the reason


def export_aliases(
    learned: LearnedAliases, world: World, written: Callable[[str], Json | None], unsure_too: bool = False
) -> Export:
    """`written` gives an entity's fields as its file has them. An author's alias is trusted outright."""
    export = Export()
    for alias in learned:
        fields = (export.changed.get(alias.entity) or written(alias.entity)) if alias.entity in world.rows else None
        if fields is None:
            reason = "the file has no such entity"
        elif world.named(world.key_of(alias.text)):
            reason = "it is a name in the world already"
        elif not unsure_too and learned.probability(alias) < DEFAULT_THRESHOLD:
            reason = "its labels leave it in doubt; --all adds it"
        else:
            export.changed[alias.entity] = fields | {"aliases": [*_as_list(fields.get("aliases")), alias.text]}
            export.added += 1
            continue
        export.left.setdefault(reason, []).append(alias)
    return export


def _as_list(aliases: object) -> Iterable[object]:
    return aliases if isinstance(aliases, list) else read_texts(aliases)
