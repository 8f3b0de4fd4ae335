"""Put the words that many entities share into a language: `color:yellow` is "amarillo", and a `boat` is a "barco".

A translation's own terms come first, and the language's serve for the rest. A word that neither has stays as written.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from spacy_disambig.lang.language import Language
from spacy_disambig.world.entity import Entity, Value


def term_key(text: str) -> str:
    """ "Hair_Color: Red" and "hair color:red" are one term."""
    return ":".join(" ".join(part.split()) for part in text.lower().replace("_", " ").split(":"))


class Terms:
    def __init__(self, own: Mapping[str, str], language: Language) -> None:
        own = {term_key(term): word for term, word in own.items()}
        common = {
            group: {term_key(term): word for term, word in table.items()} for group, table in language.terms.items()
        }
        self._own, self._common_values = own, common.get("values", {})
        self._types, self._attributes = (common.get(group, {}) | own for group in ("types", "attributes"))
        self._is_empty = not (self._types or self._attributes or self._common_values)

    def own(self, word: str) -> str | None:
        return self._own.get(term_key(word))

    def of_type(self, kind: str) -> str | None:
        return self._types.get(term_key(kind))

    def of_attribute(self, name: str) -> str | None:
        return self._attributes.get(term_key(name))

    def of_flag(self, name: str) -> str | None:
        """As in a profile, "has_beard" is "beard"."""
        return self.of_attribute(name) or self.of_attribute(term_key(name).rpartition(" ")[2])

    def of_value(self, value: str, attribute: str = "") -> str | None:
        """Under an unknown attribute, the value may be in the language already: "conexión: red" is no colour."""
        keys = term_key(f"{attribute}:{value}"), term_key(value)
        tables = (self._own, self._common_values) if not attribute or self.of_attribute(attribute) else (self._own,)
        return next((table[key] for table in tables for key in keys if key in table), None)

    def put_into(self, entity: Entity) -> Entity:
        """Its `type` and `subtype` stay, since cues and the resolver know it by them."""
        if self._is_empty:
            return entity
        attributes: dict[str, tuple[Value, ...]] = {}
        for name, values in entity.attributes.items():
            word, said = self.attribute(name, values)
            attributes[word] = (*attributes.get(word, ()), *said)
        return replace(
            entity,
            type_word=entity.type and self.of_type(entity.type),
            subtype_word=entity.subtype and self.of_type(entity.subtype),
            adjectives=tuple(map(self._adjective, entity.adjectives)),
            attributes=attributes,
            # A noun stays beside its term, since the language may know only the first.
            relations=(*entity.relations, *((term, ids) for noun, ids in entity.relations if (term := self.own(noun)))),
        )

    def attribute(self, name: str, values: tuple[Value, ...]) -> tuple[str, tuple[Value, ...]]:
        word = (self.of_flag(name) if _is_flag(values) else self.of_attribute(name)) or name
        return word, tuple([(self.of_value(item, name) or item) if isinstance(item, str) else item for item in values])

    def _adjective(self, text: str) -> str:
        name, colon, value = text.partition(":")
        if not colon:
            return self.of_value(text) or text
        return f"{self.of_attribute(name) or name}:{self.of_value(value, name) or value}"

    def lacking(self, entity: Entity) -> Iterator[str]:
        """The words of an entity, as it was written, for which there is no term."""
        yield from (kind for kind in (entity.type, entity.subtype) if kind and not self.of_type(kind))
        stated: list[tuple[str, tuple[Value, ...]]] = list(entity.attributes.items())
        stated += ((name, (value,)) for name, _, value in (text.rpartition(":") for text in entity.adjectives))
        for name, values in stated:
            if name and not (self.of_flag(name) if _is_flag(values) else self.of_attribute(name)):
                yield name
            texts = (value for value in values if isinstance(value, str) and any(map(str.isalpha, value)))
            yield from (text.strip() for text in texts if not self.of_value(text, name))


def _is_flag(values: tuple[Value, ...]) -> bool:
    return all(isinstance(value, bool) for value in values)
