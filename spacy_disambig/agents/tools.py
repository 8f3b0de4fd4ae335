"""What the tools answer, whatever protocol carries them. A model reads every byte, so each list has a limit."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disambig.dialogue.state import PAGE_SIZE
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.prompts.plain import plain_text
from spacy_disambig.service.cache import LruCache
from spacy_disambig.types import Command, Json, Mention, Option
from spacy_disambig.world.world import World

LONGEST_TEXT = 2000  # characters of a request
MOST_RESULTS = 25
_MOST_CONVERSATIONS = 1000
_MOST_REQUESTS = 10  # of one conversation, that a reply or a correction may yet complete
_MOST_LISTED = 10
_LONGEST_NAME = 120
_LONGEST_FIELD, _LONGEST_RECORD = 1000, 6000  # characters of JSON


@dataclass(slots=True)
class _Conversation:
    """`unlinked` has the phrases that fitted nothing, by their turn's text. A completed request does not list them."""

    dialogue: Dialogue
    unlinked: LruCache[str, list[str]] = field(default_factory=lambda: LruCache(_MOST_REQUESTS))

    def take_turn(self, text: str, speaker: str | None, context: Json) -> tuple[Doc, list[str]]:
        """Returns the Doc, and the phrases that fit nothing in it or in the request that it completes."""
        doc = self.dialogue(text, speaker, **context)
        own, request = [phrase.text for phrase in doc._.unlinked], doc._.completed_request
        earlier = self.unlinked.get(request.text) if request and request.text != doc.text else None
        if own and doc._.mentions:
            self.unlinked.keep(doc.text, own)
        return doc, [*(earlier or ()), *own]


class Tools:
    """None of them changes the world."""

    def __init__(self, nlp: Language) -> None:
        self._nlp, self._kb = nlp, find_kb(nlp)
        self._conversations = LruCache[str, _Conversation](_MOST_CONVERSATIONS)
        self._lock = Lock()

    def resolve(self, text: str, conversation: str | None, speaker: str | None, context: Json) -> Json:
        with self._lock, self._kb.locked() as world:
            chat = self._find(conversation) if conversation else _Conversation(Dialogue(self._nlp))
            doc, unlinked = chat.take_turn(text, speaker, context)
            conversation = conversation or secrets.token_hex(4)
            self._conversations.keep(conversation, chat)
            return _describe_turn(doc, unlinked, world) | {"conversation": conversation}

    def _find(self, conversation: str) -> _Conversation:
        if (found := self._conversations.get(conversation)) is None:
            raise DisambigError(
                "conversation: there is none with this id, or it has expired. Send the whole request again without one."
            )
        return found

    def search(self, query: str, limit: int, kind: str | None) -> Json:
        with self._kb.locked() as world:
            found = self._kb.search(query, k=limit, type=kind)
            return {"results": [_summary(one.id, world) | {"probability": round(one.probability, 2)} for one in found]}

    def get_entity(self, entity_id: str) -> Json:
        with self._kb.locked() as world:
            fields, inside = self._kb.get(entity_id), self._kb.contents(entity_id)
            kept, left_out, size = {}, [], 0
            for name, value in fields.items():
                if isinstance(value, str):
                    value = _cut(value, _LONGEST_FIELD)
                length = len(name) + len(json.dumps(value, ensure_ascii=False))
                if size + length <= _LONGEST_RECORD and (isinstance(value, str) or length <= 2 * _LONGEST_FIELD):
                    kept[name], size = value, size + length
                else:
                    left_out.append(_cut(name, _LONGEST_NAME))
            answer = _named(entity_id, world) | {"fields": kept} | _listed("fields_left_out", left_out)
            return answer | _listed("contains", inside)


def _describe_turn(doc: Doc, unlinked: list[str], world: World) -> Json:
    """After a reply, the references are those of the request that it completes."""
    question, request = doc._.pending_question, doc._.completed_request
    mentions: Sequence[Mention] = (request or doc._).mentions
    commands: Sequence[Command] = (request or doc._).commands
    negated = {argument.mention for command in commands if command.negated for argument in command.arguments}
    linked = [
        _describe_mention(mention, world) | ({"negated": True} if index in negated else {})
        for index, mention in enumerate(mentions)
        if mention.status == "resolved"
    ]
    unclear = [mention.text for mention in mentions if mention.status == "ambiguous"]
    missing = [mention.text for mention in mentions if mention.status == "unknown"] + unlinked
    if question or unclear:
        status = "ambiguous"
    else:
        status = "not_found" if missing else "resolved" if linked else "no_references"
    answer: Json = {"status": status}
    answer |= _listed("references", linked, MOST_RESULTS)
    answer |= _listed("unclear", unclear) | _listed("not_found", missing)
    if question:
        options = question.options[(question.page - 1) * PAGE_SIZE :]  # from the page that its text shows
        answer |= {"question": question.text} | _listed("options", list(map(_describe_option, options)))
    if request:
        answer |= {"request": request.filled} | _listed("not_checked", [part.text for part in request.unread])
    return answer


def _describe_mention(mention: Mention, world: World) -> Json:
    ids = mention.entities
    described = {"text": mention.text} | (_named(ids[0], world) if len(ids) == 1 else _listed("ids", ids, MOST_RESULTS))
    command = {"verb": mention.verb, "role": mention.role, "quantity": mention.quantity}
    return described | {key: value for key, value in command.items() if value is not None}


def _describe_option(option: Option) -> Json:
    return {"label": option.label} | ({"id": option.id} if option.id else {"count": len(option.entities)})


def _named(entity_id: str, world: World) -> Json:
    return {"id": entity_id, "name": _cut(plain_text(world.label_of(entity_id)), _LONGEST_NAME)}


def _summary(entity_id: str, world: World) -> Json:
    """With enough to tell namesakes apart."""
    entity = world.entities[world.rows[entity_id]]
    more = {"type": entity.subtype or entity.type, "location": entity.location, "part_of": entity.part_of}
    return _named(entity_id, world) | {key: value for key, value in more.items() if value}


def _listed(key: str, items: Sequence[object], most: int = _MOST_LISTED) -> Json:
    """Nothing for an empty list, and a count for what is cut off."""
    listed: Json = {key: list(items[:most])} if items else {}
    return listed | ({f"more_{key}": len(items) - most} if len(items) > most else {})


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
