"""What `chat` answers to a line: a turn of the dialogue, or a command such as /location."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from spacy.language import Language

from spacy_disambig.authoring.why import explain
from spacy_disambig.batch.display import describe_command, describe_mention, describe_unlinked
from spacy_disambig.dialogue.context import read_context
from spacy_disambig.dialogue.preferences import Preferences
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.pipeline.turns import play_turn
from spacy_disambig.types import Json

_HELP = """\
Type what a player or user would say, or a command:
  /location PLACE    where the conversation is     /known A, B    entities or facts that the listener knows
  /speaker WHO       who is talking                /scope A, B    all that can be meant
  /addressee WHO     who "you" is                  /recent A, B   subjects just discussed, for the next turn
  /policy P          guess, balanced or strict     /context       show these settings
  /entities [WORD]   list the world                /reasons       show or hide candidates and reasons
  /forget [PHRASE]   drop one answer, or all       /answers       list the remembered answers
  /remember on|off   whether answers are kept      /quotes STYLE  double, backticks or brackets
  /why ENTITY        its fate in the last turn     /reset         forget the conversation
  /help, /quit
Give an entity by its id or its name. A setting with nothing after it is cleared."""
_MOST_LISTED = 100


class _LastTurn(NamedTuple):
    """Enough to take a turn again."""

    text: str
    speaker: str | None
    context: Json
    state: Json


class Session:
    def __init__(self, nlp: Language, preferences: Preferences | None) -> None:
        self.dialogue = Dialogue(nlp, preferences=preferences)
        self.world = self.dialogue.kb.world
        self.context: Json = {}
        self.speaker: str | None = None
        self.shows_reasons = True
        self.last: _LastTurn | None = None

    def respond(self, line: str) -> list[str]:
        try:
            return list(self.command(*line[1:].partition(" ")[::2]) if line.startswith("/") else self.say(line))
        except DisambigError as error:
            return [str(error)]

    def say(self, text: str) -> Iterator[str]:
        said = _LastTurn(text, self.speaker, dict(self.context), self.dialogue.to_dict())
        doc = self.dialogue(text, self.speaker, **self.context)
        self.last = said
        self.context.pop("recent", None)
        for mention in doc._.mentions:
            yield from describe_mention(mention, "  ", self.shows_reasons)
        yield from (describe_unlinked(phrase.text, "  ") for phrase in doc._.unlinked)
        yield from (describe_command(command, text, doc._.mentions, "  ") for command in doc._.commands)
        if not (doc._.mentions or doc._.unlinked or doc._.pending_question):
            yield "  (nothing in the world was mentioned)"
        if request := doc._.completed_request:
            yield f"Understood: {request.filled}"
            yield from (f'  not checked: "{part.text}"' for part in request.unread)
            yield from (describe_command(command, request.text, request.mentions, "  ") for command in request.commands)
        if doc._.pending_question:
            yield from doc._.pending_question.text.split("\n")

    def command(self, name: str, argument: str) -> list[str]:
        actions: dict[str, Callable[[], list[str]]] = {
            "help": _HELP.splitlines,
            "context": self.show_context,
            "entities": lambda: self.list_entities(argument.strip()),
            "reasons": self.toggle_reasons,
            "why": lambda: self.why(argument.strip()),
            "reset": self.reset,
            "answers": self.list_answers,
            "forget": lambda: self.forget(argument.strip()),
            "remember": lambda: self.remember(argument.strip()),
        }
        settings = ("location", "speaker", "addressee", "policy", "quotes", "known", "scope", "recent")
        if name in actions:
            return actions[name]()
        if name not in settings:
            advice = did_you_mean(name, [*actions, *settings, "quit"]) or "/help lists the commands."
            raise DisambigError(f"There is no command /{name}. {advice}")
        return [*self.set(name, argument.strip()), *self.show_context()]

    def set(self, name: str, argument: str) -> list[str]:
        """Returns a note on each value that is no entity, since that is usually a slip."""
        is_list = name in ("known", "scope", "recent")
        given = [part.strip() for part in (argument.split(",") if is_list else [argument]) if part.strip()]
        values = given if name in ("policy", "quotes") else list(map(self.find_id, given))
        strange = [value for value in values if not self.is_id(value) and name not in ("policy", "quotes", "recent")]
        notes = [f'"{value}" is not in the world. {did_you_mean(value, self.world.rows)}'.strip() for value in strange]
        if notes and is_list:
            raise DisambigError(notes[0])
        if name == "speaker":
            self.speaker = values[0] if values else None
        else:
            self.context |= read_context({name: (values if is_list else values[0]) if values else None})
        return notes

    def is_id(self, value: str) -> bool:
        return value in self.world.rows or value in self.world.facts or self.world.holds_things(value)

    def find_id(self, value: str) -> str:
        mentions = [] if self.is_id(value) else list(self.dialogue.nlp(value)._.mentions)
        is_clear = len(mentions) == 1 and mentions[0].status == "resolved" and len(mentions[0].entities) == 1
        return str(mentions[0].entities[0]) if is_clear else value

    def show_context(self) -> list[str]:
        settings = {key: value for key, value in ({"speaker": self.speaker} | self.context).items() if value}
        settings.pop("remember", None)
        shown = (f"{key}: {value if isinstance(value, str) else ', '.join(value)}" for key, value in settings.items())
        return ["  " + ("; ".join(shown) or "no context is set")]

    def list_entities(self, word: str) -> list[str]:
        entities = (self.world.entities[row] for row in self.world.rows.values())
        lines = (f"  {e.id}: {e.label}" + (f", in {e.location}" if e.location else "") for e in entities)
        found = [line for line in lines if word.lower() in line.lower()] or ["  none"]
        more = [f"  and {len(found) - _MOST_LISTED:,} more; add a word to narrow the list"]
        return found if len(found) <= _MOST_LISTED else found[:_MOST_LISTED] + more

    def why(self, name: str) -> list[str]:
        if not name:
            raise DisambigError("Type /why and an entity's id or name. /entities lists them.")
        if (entity := self.find_id(name)) not in self.world.rows:
            advice = did_you_mean(name, self.world.rows) or "/entities lists the ids."
            raise DisambigError(f'"{name}" is not one entity of the world. {advice}')
        if self.last is None:
            raise DisambigError("Say something first: /why is about the last turn.")
        nlp, (text, speaker, context, state) = self.dialogue.nlp, self.last
        _, outcome = play_turn(nlp, text, speaker, context, State.from_dict(state))
        return [f"  {line}" for line in explain(entity, text, outcome, self.world, find_ranker(nlp).tuning)]

    def list_answers(self) -> list[str]:
        lines = [f"  {phrase}: {', '.join(entities)}" for phrase, entities in self.dialogue.answers.items()]
        return lines or ["  no answers are remembered"]

    def forget(self, phrase: str) -> list[str]:
        self.dialogue.forget(phrase or None)
        return self.list_answers()

    def remember(self, switch: str) -> list[str]:
        if switch not in ("on", "off"):
            raise DisambigError("Type /remember on or /remember off.")
        self.context["remember"] = switch == "on"
        return [f"  answers are {'remembered' if switch == 'on' else 'neither kept nor used'}"]

    def toggle_reasons(self) -> list[str]:
        self.shows_reasons = not self.shows_reasons
        return [f"  reasons are {'shown' if self.shows_reasons else 'hidden'}"]

    def reset(self) -> list[str]:
        self.dialogue = Dialogue(self.dialogue.nlp, preferences=self.dialogue.preferences)
        self.last = None
        return ["  the conversation is forgotten; the context stays"]
