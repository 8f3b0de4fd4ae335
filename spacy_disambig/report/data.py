"""Pack annotated turns for the page. Texts and explanations repeat, so each is stored once and pointed to."""

import json
import math
import re
from collections.abc import Hashable
from hashlib import sha256
from typing import Any

from spacy_disambig.batch.jsonl import is_ours
from spacy_disambig.batch.log import Line, dialogue_of, read_turn
from spacy_disambig.batch.paths import look_up
from spacy_disambig.errors import DisambigError
from spacy_disambig.report.entities import pack_entities
from spacy_disambig.report.given import as_members, pack_given
from spacy_disambig.types import Json, Mention, Unlinked
from spacy_disambig.world.world import World

_STATUSES = ("resolved", "ambiguous", "unknown")
_MOST_RAW = 500
_KEPT = ("context", "generated")  # what training reads of a turn, besides its dialogue, speaker, text and labels
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class _Pool(dict[Hashable, int]):
    def __missing__(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


class ReportData:
    """model.js reads the same positions in these tuples."""

    def __init__(self) -> None:
        self.turns: list[tuple[Any, ...]] = []
        self.problems: list[str] = []  # of lines that annotate did not write; those that it marked as bad are no news
        self.ids: dict[str, None] = {}  # of all the entities in the log
        self._texts, self._readings = _Pool(), _Pool()

    def add(self, line: Line) -> None:
        fields = line.fields or {}
        has_failed = is_ours("error", fields)
        try:
            turn = read_turn(line)
            found, mentions = self._read_mentions(fields, turn.text)
            unlinked = self._read_unlinked(fields, turn.text)
            notes = self._notes(fields) | ({"error": fields["error"]} if has_failed else {})
            dialogue, speaker, text = turn.dialogue, turn.speaker, turn.text
            kept, given = as_members({key: fields[key] for key in _KEPT if key in fields}), pack_given(fields, found)
        except DisambigError as error:
            if not has_failed:
                self.problems.append(f"{line.place}: {error}")
            notes, mentions, unlinked = {"error": fields["error"] if has_failed else self.problems[-1]}, [], []
            dialogue, speaker, text = dialogue_of(line), None, _as_written(line, has_failed)[:_MOST_RAW]
            kept, given = "", None
        labels = self._texts[dialogue or ""], self._texts[speaker or ""]
        pooled = self._texts[kept], self._texts[_encode(given)]
        self.turns.append((*labels, text, mentions, notes or 0, unlinked or 0, *pooled))

    def to_json(self, title: str, is_cut: bool, world: World | None = None) -> str:
        """Safe inside a script element, which nothing but "<" can end."""
        log = _encode(
            {"title": title, "texts": list(self._texts), "readings": list(self._readings), "turns": self.turns}
        )
        entities = [] if world is None else pack_entities(world, self.ids)
        # The browser keeps labels under this id, so no other report finds them. They outlast an edit of the world,
        # unless the log has no ids by which to tell that it is the same world.
        digest = sha256((log if self.ids else log + _encode(entities)).encode("utf-8", "surrogatepass")).hexdigest()
        has_whole_world = world is not None and len(entities) == len(world.rows)
        rest = _encode({"id": digest[:32], "isCut": is_cut, "entities": entities, "hasWholeWorld": has_whole_world})
        return f"{log[:-1]},{rest[1:]}".replace("<", "\\u003c")

    def _read_mentions(self, fields: Json, text: str) -> tuple[list[Mention], list[tuple[int, int, int]]]:
        if "mentions" not in fields:
            raise DisambigError('no "mentions". Run spacy-disambig annotate on the log first, with -o NAME.jsonl.')
        try:
            mentions = sorted(map(Mention.from_dict, fields["mentions"]), key=lambda mention: mention.start)
            if any(text[mention.start : mention.end] != mention.text for mention in mentions):
                raise DisambigError("the text has changed since it was annotated. Annotate it again.")
            return mentions, list(map(self._placed, mentions))
        except DisambigError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
            raise DisambigError('"mentions" is not as annotate writes it. Annotate the log again.') from None

    def _read_unlinked(self, fields: Json, text: str) -> list[tuple[int, int, int]]:
        """A log from the first release has none."""
        try:
            phrases = list(map(Unlinked.from_dict, fields["unlinked"])) if is_ours("unlinked", fields) else []
            if any(text[phrase.start : phrase.end] != phrase.text for phrase in phrases):
                raise DisambigError("the text has changed since it was annotated. Annotate it again.")
            return [(phrase.start, phrase.end, self._texts[_counted_as(phrase)]) for phrase in phrases]
        except (KeyError, TypeError):
            raise DisambigError('"unlinked" is not as annotate writes it. Annotate the log again.') from None

    def _placed(self, mention: Mention, origin: int = 0) -> tuple[int, int, int]:
        return mention.start - origin, mention.end - origin, self._readings[self._reading(mention)]

    def _reading(self, mention: Mention) -> tuple[Any, ...]:
        def pooled(*texts: object) -> tuple[int, ...]:
            return tuple(self._texts[str(text or "")] for text in texts)

        if mention.status not in _STATUSES or not all(math.isfinite(one.probability) for one in mention.candidates):
            raise ValueError
        candidates = tuple(
            (round(one.probability, 3), *pooled(one.id, one.match, *one.reasons)) for one in mention.candidates
        )
        replaced = mention.replaces and mention.replaces.text
        about = pooled(mention.text, mention.status, mention.basis, mention.question, replaced)
        qualifiers = tuple(self._placed(inner, mention.start) for inner in mention.qualifiers)
        self.ids |= dict.fromkeys(map(str, (*mention.entities, *(one.id for one in mention.candidates))))
        return about, pooled(*mention.entities), candidates, qualifiers

    @staticmethod
    def _notes(fields: Json) -> Json:
        notes = {}
        for name, key, part in (("understood", "completed_request", "filled"), ("asks", "pending_question", "text")):
            if isinstance(fields.get(key), dict) and fields[key].get(part):
                notes[name] = str(fields[key][part])
        if isinstance(unread := look_up(fields, "completed_request.unread"), list) and unread:
            notes["unchecked"] = "; ".join(str(part.get("text")) for part in unread if isinstance(part, dict))
        if isinstance(context := fields.get("context"), dict) and context:
            notes["context"] = "; ".join(f"{key}: {_short(value)}" for key, value in context.items())
        return notes


def _counted_as(phrase: Unlinked) -> str:
    """ "The coffin", "a Coffin" and "coffin" are counted together."""
    words = "|".join(map(re.escape, (phrase.head, *phrase.modifiers)))
    first = re.search(rf"(?<!\w)(?:{words})", phrase.text)
    return " ".join(phrase.text[first.start() if first else 0 :].lower().split())


def _as_written(line: Line, has_failed: bool) -> str:
    if not has_failed:
        return line.raw
    own = {key: value for key, value in (line.fields or {}).items() if key not in ("mentions", "error")}
    return str(own["raw"]) if own.keys() == {"raw"} else json.dumps(own, ensure_ascii=False)


def _short(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else "cleared" if value is None else str(value)
    return text if len(text) <= 120 else text[:119] + "…"
