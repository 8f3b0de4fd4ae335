"""Hold a size against an entity that comes in sizes: "large" is L, and is not XL."""

import re

from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.world import World

_PART = re.compile(r"(?:\s[-–—/|]\s|,\s|\s\()([\w -]+?)(?=\)|$|\s[-–—/|]\s|,)")


def sizes_said(row: Row, said: Said, left: list[int]) -> list[tuple[list[int], bool]]:
    """The positions of each size among the words, and whether it is the entity's."""
    quantities, words = said.language.quantities, said.words
    found, done = [], 0
    for i in left:
        if i - 1 in left and words[i - 1].key in quantities.size_attributes and _is_other_number(row, said, i):
            found.append(([i - 1, i], False))
        if i < done or words[i].lex.form not in quantities.size_words or _is_unit(said, i):
            continue
        sizes = ((end, quantities.size(" ".join(word.text for word in words[i:end]))) for end in range(i + 3, i, -1))
        end, size = next(((min(end, len(words)), size) for end, size in sizes if size), (i, ""))
        own, written = _size_of(row) if size else ("", "")
        # Between plain words, such as "large" and "small", the contrasts decide.
        is_plain = end == i + 1 and words[i].key in said.language.contrasts and written in said.language.contrasts
        is_its_name = own != size and all(word.key in row.profile.name_words for word in words[i:end])
        if own and not is_plain and not (is_its_name and words[i].lex.form not in written.split()):
            found.append((list(range(i, end)), own == size))
        done = end
    return found


def _is_other_number(row: Row, said: Said, i: int) -> bool:
    """ "Size 11" is not size 9. It may be an M, and with a unit it may be on another scale."""
    name, said_size, profile = said.words[i - 1].key, said.words[i].key, row.profile
    quantities, after = said.language.quantities, said.words[i + 1 : i + 2]
    number = quantities.number(said_size) if said_size.replace(".", "").isdigit() else None
    if number is None or any(word.joined or word.lex.form in quantities.units for word in after):
        return False
    if name in profile.measures:
        return not profile.measure_is(name, number)
    words = profile.attributes.get(name, ())
    return said_size not in words and any(other in words for other in _numbers_of(name, row.world))


def _numbers_of(attribute: str, world: World) -> list[str]:
    """Its values that are bare numbers, written as text."""
    known: list[str] | None = world.memo.get(("numbers of", attribute))
    if known is None:
        words = _figures(world) if attribute in world.vocabulary.attributes else ()
        known = [word for word in words if attribute in world.attributes_with(word)]
        world.memo.keep(("numbers of", attribute), known)
    return known


def _is_unit(said: Said, i: int) -> bool:
    """The "L" of "2 L"."""
    return i > 0 and said.words[i - 1].text[:1].isdigit() and said.words[i].lex.form in said.language.quantities.units


def _numbers_before(unit: str, world: World) -> list[str]:
    """Those of the world's values such as "2 L"."""
    known: list[str] | None = world.memo.get(("numbers before", unit))
    if known is None:
        words = _figures(world) if unit in world.language.quantities.units else ()
        known = [word for word in words if world.attributes_with(f"{word} {unit}")]
        world.memo.keep(("numbers before", unit), known)
    return known


def _figures(world: World) -> list[str]:
    """The world's words that begin with a digit."""
    known: list[str] | None = world.memo.get(_figures)
    if known is None:
        known = world.memo.keep(_figures, [word for word in world.vocabulary.words if word[0].isdigit()])
    return known


def _size_of(row: Row) -> tuple[str, str]:
    """Its code, and how it is written: in an attribute, or as a part of the title, "Parka - Red / XL"."""
    quantities, profile = row.world.language.quantities, row.profile
    for name in quantities.size_attributes:
        if name in profile.attributes:
            words = profile.attributes[name]
            own = [word for word in quantities.size_words if word in words]
            if len(own) == 1:  # this way is quick for a group
                is_amount = any(number in words for number in _numbers_before(own[0], row.world))
                return ("", "") if is_amount else (quantities.size(own[0]), own[0])
            values = profile.values[name] if own else ()
            return (quantities.size(min(values)), min(values)) if len(values) == 1 else ("", "")
    if any(code in profile.label_words for code in quantities.size_order):
        for part in _PART.findall(row.entity.label):
            if size := quantities.size(part):
                return size, part.lower()
    return "", ""
