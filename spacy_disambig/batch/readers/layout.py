"""What the user says about a log's files, where the files can't say it themselves."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from spacy_disambig.batch.log import Line
from spacy_disambig.dialogue.context import CONTEXT_KEYS
from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.resources import read_toml
from spacy_disambig.types import Json

FORMATS = ("jsonl", "json", "csv", "tsv", "transcript", "whatsapp", "discord", "irc", "srt", "vtt")
TURN_FIELDS = ("text", "speaker", "dialogue", "context", "gold")
# In a table, these count where no column has the field's own name.
OTHER_NAMES = {
    "text": ("utterance", "message", "content"),
    "speaker": ("role", "character", "author", "sender"),
    "dialogue": tuple(name + end for name in ("dialogue", "dialog", "conversation", "session") for end in ("", "_id")),
}
BARE_CONTEXT = ("location", "known", "recent", "scope", "addressee")
EXPORTS = read_toml("spacy_disambig.batch.readers", "exports.toml")

Lines = Iterator[Line | None]  # None for each line that is no turn, such as "Ann joined", so that they can be counted

_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, slots=True)
class Layout:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # a turn's field or context key: the user's name for it
    joins_files: bool = False  # a dialogue may go on in a later file
    one_dialogue: bool = False  # a file's turns that name no dialogue are one
    is_annotated: bool = False  # so its lines stay as they are, and it is too late for hints about its keys

    @classmethod
    def of(cls, format: str | None, columns: Iterable[str] | None, joins_files: bool, one_dialogue: bool) -> "Layout":
        """Check the options that describe a log."""
        if format is not None and format.lower() not in FORMATS:
            raise DisambigError(f'--log-format: "{format}" is no format. Use one of {", ".join(FORMATS)}.')
        named, known = dict[str, str](), (*TURN_FIELDS, *CONTEXT_KEYS)
        for option in columns or ():
            ours, _, theirs = (part.strip() for part in option.partition("="))
            if ours not in known or not theirs:
                advice = did_you_mean(ours, known) if theirs else ""
                problem = f"write FIELD=NAME, as in text=Utterance. The fields are {', '.join(known)}. {advice}"
                raise DisambigError(f"--column {option}: {problem}".strip())
            if named.setdefault(ours, theirs) != theirs:
                raise DisambigError(f'--column {option}: the {ours} is "{named[ours]}" already. Give one name.')
        return cls(format and format.lower(), named, joins_files, one_dialogue)


def line_of(number: int, fields: Json, source: str) -> Line:
    """Make the line that this turn would be in JSON Lines."""
    return Line(number, _encode(fields), fields, source=source)
