"""Say what a command does, whatever its words: "grab" is `take`, "look at" is `examine`, and "n" is `go`, north."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy_disambig.lang.actions import EXAMINE, GO, LOOK
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_article, is_mark
from spacy_disambig.mentions.phrase import Frame
from spacy_disambig.types import OBJECT


class Said(NamedTuple):
    """One argument of a verb."""

    role: str
    words: Sequence[Word]


def read_action(frame: Frame, arguments: Sequence[Said], language: Language) -> None:
    """Complete the frame, from its arguments in the order of the text."""
    actions, verb = language.actions, frame.verb
    own = [said for said in arguments if not _is_clitic(said, language)]
    first = own[0] if own else None
    paired = actions.by_verb.get(f"{verb} {first.role}") if first else None
    frame.action = paired or actions.of(verb)
    has_object = any(said.role == OBJECT for said in own)
    if first and not has_object and (paired or language.links.get(first.role) == "to"):
        frame.target = first.role
    if verb in actions.reflexive and [said.role for said in own] == [OBJECT] and _is_reflexive(arguments, language):
        frame.action = actions.reflexive[verb]
    elif frame.action == LOOK and has_object and first and not direction_of(first.words, language):
        frame.action = EXAMINE
    elif first is None and (direction := _direction_in(verb, language)):
        frame.action, frame.direction = GO, direction
    elif first and (frame.action == GO or verb in language.commands.moving) and frame.action not in (LOOK, EXAMINE):
        is_way = first.role == OBJECT or language.links.get(first.role) == "to"
        if is_way and (direction := direction_of(first.words, language)):
            frame.action, frame.direction = GO, direction


def direction_of(words: Sequence[Word], language: Language) -> str:
    """The direction that these words are, if they are nothing else."""
    said = " ".join([word.lex.form for word in words if not (is_article(word) or is_mark(word))])
    return language.actions.directions.get(said, "")


def _direction_in(verb: str, language: Language) -> str:
    """Of a verb with no argument: "north", "descend", "come back"."""
    actions, (base, _, particle) = language.actions, verb.partition(" ")
    return actions.directions.get(particle if particle and actions.of(base) == GO else verb, "")


def _is_clitic(said: Said, language: Language) -> bool:
    return len(said.words) == 1 and said.words[0].lex.form.lstrip("-") in language.commands.recipients


def _is_reflexive(arguments: Sequence[Said], language: Language) -> bool:
    clitics = (said.words[0].lex.form for said in arguments if _is_clitic(said, language))
    return any(language.pronouns.get(form) in ("speaker", "addressee") for form in clitics)
