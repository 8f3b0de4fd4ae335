"""Pronouns that show grammatical gender. "La" may be a woman or a key, and "él" a man or a chest."""

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.grammar import FEMININE
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.gender import may_be
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.world import World

_OTHER_NOUN = 1.5  # "el televisor", and then "apágala", for "la tele"


def gender_disagreement(pronoun: Word, row: int, noun: str, world: World) -> float | None:
    """0 where it suits the entity, more where it only may, and None where it can't. `noun` was last used for it."""
    profile, lex = world.profiles[row], pronoun.lex
    if not lex.gender:
        return 0 if profile.person or lex.role in (Role.UNSAID, Role.THEIR) else 0.5
    if not may_be(lex.gender, Row(world, row)):
        return None
    if profile.person:
        return 0 if world.entities[row].pronoun else 0.5
    return _OTHER_NOUN * (profile.genders.get(noun, lex.gender) != lex.gender)


def numbers_of(row: int, noun: str, world: World) -> set[bool]:
    """Whether it is plural: by the noun that was last used for it, or else by its label."""
    names = [name for names in world.profiles[row].names.values() for name in names]
    used = {name.plural for name in names if name.head == noun}
    is_one = world.profiles[row].person  # "Marcos"
    return (
        {False}
        if is_one
        else used or {name.plural for name in names if name.text == world.entities[row].label} or {False}
    )


def suits_group(pronoun: Word, rows: list[int], world: World) -> bool:
    """The masculine plural takes one masculine member; the feminine takes them all."""
    gender = pronoun.lex.gender
    suited = [may_be(gender, Row(world, row)) for row in rows]
    return not gender or (all(suited) if gender == FEMININE else any(suited))
