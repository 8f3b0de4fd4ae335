"""Replies that point instead of naming: "mine", "yours", "the one here", "her", "the bigger one"."""

from functools import partial

from spacy_disambig.dialogue.replies.question import OpenQuestion
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.degrees import extreme_test
from spacy_disambig.linking.reading.holding import holder_called
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.world.reach import Link


def follow_pointers(words: list[Word], unexplained: list[Word], table: Table, question: OpenQuestion) -> Table:
    """The rows that the reply points at, if it points at any."""
    language = question.world.language
    for word in words:
        if pointed := table.where(partial(_points_at, word, question.setting, not unexplained)):
            return pointed
    lowers = any(word.lex.form in language.lowering_degrees for word in words)
    for word in unexplained:
        is_extreme = extreme_test(table, word.lex.root, lowers, language)
        if is_extreme and not table.all(is_extreme):
            return table.where(is_extreme)
    return EMPTY


def _points_at(word: Word, setting: Setting, is_alone: bool, row: Row) -> bool:
    language = setting.language
    kind = language.pronouns.get(word.lex.form)
    if word.lex.role == Role.HERE:
        return _is_held_by(setting.location, row)
    if kind in ("he", "she"):
        return is_alone and kind in (row.pronoun, row.owners_pronoun)
    if word.lex.form not in language.owning_pronouns and word.lex.role not in (Role.MY, Role.YOUR):
        return False
    if word.lex.role == Role.YOUR and language.roles.get(word.lex.form) != Role.YOUR:  # "the one you are carrying"
        return _is_held_by(holder_called(word, setting), row)
    if kind != "speaker":
        return kind == "addressee" and _is_held_by(setting.addressee, row)
    # A game calls the player's things "your ...".
    yours = [key for key, role in language.roles.items() if role == Role.YOUR]
    return _is_held_by(setting.speaker, row) or not row.profile.name_words.isdisjoint(yours)


def _is_held_by(holder: str | None, row: Row) -> bool:
    return holder is not None and row.leads_to(Link.HOLDERS, {holder})
