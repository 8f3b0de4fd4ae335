"""Put a name in the place of a mention, where grammar ties the mention to its neighbours: "cóge|la", "al |herrero"."""

import re

from spacy_disambig.dialogue.labels import label_entities
from spacy_disambig.dialogue.questions import MOST_OPTIONS, join_labels
from spacy_disambig.dialogue.state import Slot
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.spelling import fold_except
from spacy_disambig.lang.wording import contract
from spacy_disambig.lang.words import lexeme, split_words
from spacy_disambig.linking.table.table import Table
from spacy_disambig.types import Mention
from spacy_disambig.world.keys import NAME
from spacy_disambig.world.world import World

_LAST_WORD = re.compile(r"(\w+)(\s*)$")
_MOST_NAMED = 100  # a larger set keeps the words that it was called by


def entities_to_name(mention: Mention, world: World) -> list[str]:
    """The entities whose names should replace a mention. Empty where its own words should stay."""
    language, words = world.language, split_words(mention.text, world.language)
    entities = [entity for entity in mention.entities if entity in world.rows]
    if mention.status != "resolved" or len(entities) > _MOST_NAMED or not words:
        return []
    first = words[0].lex
    points = language.pronouns.get(first.form) in ("speaker", "addressee", "there") or first.role == Role.HERE
    return [] if points and len(words) == 1 else entities


def owns_next_word(mention: Mention, language: Language) -> bool:
    last = split_words(mention.text, language)[-1]
    return last.possessive or (last.lex.role == Role.THEIR and last.lex.form not in language.object_pronouns)


def name_in_place(slot: Slot, world: World) -> str:
    """What to write for a mention: enough to tell it from its rivals. Empty where its own words should stay."""
    language = world.language
    if not (entities := entities_to_name(slot.mention, world)):
        return ""
    owns_next = owns_next_word(slot.mention, language)
    if owns_next and language.grammar.head_first:
        return ""  # an owner that follows its noun can't replace "su"
    key = world.key_of(world.entities[world.rows[entities[0]]].label)
    namesakes = [row.id for row in Table.having(world, [NAME + key]).first(MOST_OPTIONS)]
    rivals = (*slot.rivals[:MOST_OPTIONS], *namesakes)
    # A label may be numbered by its place in the list, so keep to the order of the question.
    places = {option.entities[0]: i for i, option in enumerate(slot.offered)}
    compared = sorted((*entities, *rivals), key=lambda entity: places.get(entity, len(places)))
    distinct = {world.appearance(row): row for row in world.rows_of(compared)}
    labels = dict(zip(distinct, label_entities(list(distinct.values()), world), strict=True))
    listed = [labels[world.appearance(world.rows[entity])] for entity in entities]
    name = join_labels(listed, language.questions["separator"], language.questions["and"])
    return language.questions["possessive"].format(name=name) if owns_next else name


def splice(before: str, said: str, name: str, language: Language) -> str:
    """The text up to the mention's end. A pronoun before its verb stays, as does a verb that stands for its subject."""
    grammar, last = language.grammar, _LAST_WORD.search(before[-40:])
    if not (grammar.attached or grammar.contractions):
        return before + name
    lex = lexeme(said, language)
    if last and not last[2] and lex.form in grammar.attached:
        verb = last[1]
        if lexeme(verb, language).attached:  # "dáse|lo"
            return before + said
        stem = fold_except(verb, grammar.own_letters)  # its accent was for the longer word
        return f"{before.removesuffix(verb)}{stem.capitalize() if verb[0].isupper() else stem} {name}"
    if lex.form in grammar.attached:
        return before + said
    if " " not in said and (lex.role in (Role.BE, Role.AUXILIARY) or lex.tags[:1] == Pos.VERB):
        return f"{before}{said} {name}"
    if last and (parts := grammar.contractions.get(last[1].lower())):
        before = before.removesuffix(last[0]) + last[1][: len(parts[0])] + last[2]
    head = before[-10:]
    return before.removesuffix(head) + contract(head + name, language)
