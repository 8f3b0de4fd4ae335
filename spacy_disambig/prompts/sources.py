"""Where names come from. A world knows every namesake; a mapping or a function answers for one id at a time."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from spacy.language import Language as Pipeline

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.prompts.ids import UUID_SHAPE, Id, spellings
from spacy_disambig.prompts.plain import plain_text
from spacy_disambig.world.world import World

Source = Pipeline | WorldKB | Dialogue | Mapping[Any, str | None] | Callable[[Any], str | None] | None

_USE_A_WORLD = "To use a world file or dict, pass the pipeline that build() makes of it."


class Named(NamedTuple):
    id: Id  # as the source spells it
    name: str


def kb_of(source: Source) -> WorldKB | None:
    """Looked up for each call, since a pipeline may be given another world."""
    if isinstance(source, Pipeline):
        return find_kb(source)
    if isinstance(source, Dialogue):
        return source.kb
    if isinstance(source, WorldKB):
        return source
    if source is None or isinstance(source, Mapping) or callable(source):
        return None
    raise DisambigError(
        f"source: expected a pipeline, a mapping or a function, found {describe_value(source)}. {_USE_A_WORLD}"
    )


def look_up(candidate: Id, source: Source, world: World | None) -> Named | None:
    for spelling in spellings(candidate):
        name = _ask(source, spelling) if world is None else _name_in(world, spelling)
        if name is not None:
            return Named(spelling, plain_text(name))
    return None


def _name_in(world: World, spelling: Id) -> str | None:
    if not isinstance(spelling, str) or spelling not in world.rows:
        return None
    name = world.entities[world.rows[spelling]].label
    return None if name == spelling and UUID_SHAPE.fullmatch(name) else name


def _ask(source: Any, spelling: Id) -> str | None:
    if source is None:
        return None
    name = source.get(spelling) if isinstance(source, Mapping) else _call(source, spelling)
    if not isinstance(name, str | None):
        advice = _USE_A_WORLD if isinstance(name, Mapping) else "Give text, or None for an unknown id."
        raise DisambigError(f'source: the name of "{spelling}" is {describe_value(name)}. {advice}')
    return name if name and name.strip() else None


def _call(function: Callable[[Id], Any], spelling: Id) -> Any:
    if isinstance(spelling, str) and len(spelling.split()) != 1:
        return None  # running text
    try:
        return function(spelling)
    except (LookupError, ValueError):  # as from `people[id]` or `UUID(id)`
        return None
    except (TypeError, AttributeError):
        if isinstance(spelling, str):
            raise
        return None  # it takes only text
