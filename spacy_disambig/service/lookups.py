"""What can be read from a world, as plain JSON."""

from itertools import islice

from spacy_disambig.errors import WorldError, did_you_mean
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.prompts.names import Names
from spacy_disambig.service.reading import check_keys, check_text, optional
from spacy_disambig.service.refusals import Refusal
from spacy_disambig.types import Json

FOUND = 10  # candidates of a search, by default

_LONGEST_PROMPT = 200_000  # characters, as JSON
_LONGEST_PLACEHOLDER = 200


def get_entity(kb: WorldKB, entity_id: str, field: str = "id") -> Json:
    try:
        return kb.get(entity_id)
    except WorldError as error:
        raise Refusal(field, str(error).removeprefix("world: "), "not_found") from None


def list_entities(kb: WorldKB, holder: str | None, nested: bool, offset: int, limit: int | None) -> Json:
    """All of them, or those in a place, in the world's order."""
    with kb.locked() as world:
        if holder is not None and holder not in world.rows and not world.holds_things(holder):
            problem = f'no entity or place "{holder}". {did_you_mean(holder, world.rows)}'
            raise Refusal("in", problem.strip(), "not_found")
        inside = None if holder is None else kb.contents(holder, nested=nested)
        total = len(world.rows if inside is None else inside)
        ids = islice(islice(world.in_order() if inside is None else inside, min(offset, total), None), limit)
        return {"entities": [{"id": key, "record": kb.get(key)} for key in ids], "total": total}


def search(kb: WorldKB, text: str, most: int, kind: str | None) -> Json:
    check_text(text, "q")
    with kb.locked() as world:
        found = kb.search(text, k=most, type=kind)
        return {"candidates": [one.to_dict() | {"name": world.label_of(one.id)} for one in found]}


def to_names(kb: WorldKB, fields: Json) -> Json:
    _check_prompt(fields, "markers", "location", "placeholder", "keep")
    markers, placeholder = _texts(fields, "markers"), optional(fields, "placeholder", str)
    names = Names(kb, markers=markers, on_unknown="ignore", placeholder=placeholder, keep=_texts(fields, "keep"))  # type: ignore[arg-type]
    value = names.to_names(fields["value"], location=optional(fields, "location", str))
    return {"value": value, "unknown_ids": list(names.unknown_ids)}


def to_ids(kb: WorldKB, fields: Json) -> Json:
    """Naming the `prompt` again gives back the labels that the model was shown, with nothing kept in between."""
    _check_prompt(fields, "prompt", "keep")
    names = Names(kb, on_unknown="ignore", keep=_texts(fields, "keep"))
    names.to_names(fields.get("prompt"))
    return {"value": names.to_ids(fields["value"]), "ids": names.ids_in(fields["value"])}


def _check_prompt(fields: Json, *options: str) -> None:
    check_keys(fields, ("value", *options))
    if "value" not in fields:
        raise Refusal("value", "missing. It is a text, or any JSON.")
    for key, value in fields.items():
        if len(str(value)) > (longest := _LONGEST_PROMPT if key != "placeholder" else _LONGEST_PLACEHOLDER):
            raise Refusal(key, f"longer than {longest:,} characters.", "too_large")


def _texts(fields: Json, key: str) -> list[str]:
    texts = optional(fields, key, list) or []
    if not all(isinstance(text, str) for text in texts):
        raise Refusal(key, "expected a list of texts.")
    return texts
