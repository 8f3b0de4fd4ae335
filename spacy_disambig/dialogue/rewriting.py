"""Put a name in the place of a mention, where grammar ties the mention to its neighbours: "cóge|la", "al |herrero"."""

import re

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.spelling import fold_except
from spacy_disambig.lang.wording import contract
from spacy_disambig.lang.words import lexeme

_LAST_WORD = re.compile(r"(\w+)(\s*)$")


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
