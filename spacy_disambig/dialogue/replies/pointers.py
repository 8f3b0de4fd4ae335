"""Replies that point instead of naming: "mine", "yours", "the one here", "her", "the bigger one"."""

from spacy_disambig.dialogue.replies.question import OpenQuestion
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import Fit
from spacy_disambig.linking.reading.sets import at_the_extreme


def follow_pointers(words: list[Word], strays: list[Word], fits: list[Fit], question: OpenQuestion) -> list[Fit]:
    """The fits that the reply points at, if it points at any."""
    language = question.world.language
    for word in words:
        if pointed := [fit for fit in fits if _points_at(word, fit.row, question, alone=not strays)]:
            return pointed
    lowers = any(word.lex.form in language.lowering_degrees for word in words)
    for word in strays:
        if 0 < len(pointed := at_the_extreme(fits, word.lex.root, lowers, question.world)) < len(fits):
            return pointed
    return []


def _points_at(word: Word, row: int, question: OpenQuestion, alone: bool) -> bool:
    world, setting = question.world, question.setting
    kind, holders = world.language.pronouns.get(word.lex.form), world.holders(row)
    if word.lex.role == Role.HERE:
        return setting.location in holders
    if kind in ("he", "she"):
        owner = world.entities[row].part_of
        return alone and kind in (world.entities[row].pronoun, owner and world.entities[world.rows[owner]].pronoun)
    if word.lex.form not in world.language.owning_pronouns and word.lex.role not in (Role.MY, Role.YOUR):
        return False
    if kind == "addressee":
        return setting.addressee in holders
    # A game calls the player's things "your ...".
    is_called_yours = any(world.language.roles.get(key) == Role.YOUR for key in world.profiles[row].name_words)
    return kind == "speaker" and (setting.speaker in holders or is_called_yours)
