"""Show annotated turns to a person."""

import re
from collections.abc import Iterator, Sequence

from spacy_disambig.batch.annotate import Result
from spacy_disambig.types import Command, Mention

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MOST_SHOWN = 6


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROLS.sub(" ", text)


def format_readable(result: Result) -> str:
    fields = result.line.fields or {}
    if result.error:
        return printable(f"! {result.line.raw}")
    speaker = f"{fields['speaker']}: " if fields.get("speaker") else ""
    lines = [speaker + fields["text"]]
    mentions = list(map(Mention.from_dict, result.mentions))
    for mention in mentions:
        lines += describe_mention(mention, "    ")
    lines += (describe_unlinked(record["text"], "    ") for record in result.unlinked)
    lines += (describe_command(Command.from_dict(one), fields["text"], mentions, "    ") for one in result.commands)
    if result.completed_request:
        lines.append(f"    understood: {result.completed_request['filled']}")
        lines += (f'    not checked: "{part["text"]}"' for part in result.completed_request.get("unread", ()))
    if result.pending_question:
        first, *rest = result.pending_question["text"].split("\n")
        lines += [f"    asks: {first}", *(f"          {line}" for line in rest)]
    return "\n".join(map(printable, lines))


def describe_mention(mention: Mention, indent: str, with_reasons: bool = False) -> Iterator[str]:
    replaced = f', in place of "{mention.replaces.text}"' if mention.replaces else ""
    yield f"{indent}[{mention.text}] {_outcome(mention)}{replaced}"
    shown = mention.candidates[:_MOST_SHOWN] if with_reasons else ()
    width = max((len(candidate.id) for candidate in shown), default=0)
    for candidate in shown:
        yield f"{indent}  {candidate.probability:4.0%}  {candidate.id:{width}}  {'; '.join(candidate.reasons)}"
    for qualifier in mention.qualifiers:
        yield from describe_mention(qualifier, indent + "  ", with_reasons)


def describe_unlinked(text: str, indent: str) -> str:
    return f"{indent}[{text}] unlinked: fits nothing"


def describe_command(command: Command, text: str, mentions: Sequence[Mention], indent: str) -> str:
    """As a call: `give(to: ada, object: 10 x coin)`. An argument that is not linked is quoted."""
    arguments = []
    for argument in command.arguments:
        mention = None if argument.mention is None else mentions[argument.mention]
        if mention is None or mention.status != "resolved":
            shown = f'"{text[argument.start : argument.end]}"'
        else:
            shown = " + ".join(mention.entities[:_MOST_SHOWN]) + (" + ..." if mention.entities[_MOST_SHOWN:] else "")
            shown = shown if mention.quantity is None or mention.entities[1:] else f"{mention.quantity} x {shown}"
        arguments.append(f"{argument.role}: {shown}")
    return f"{indent}command: {'not ' if command.negated else ''}{command.verb}({', '.join(arguments)})"


def _outcome(mention: Mention) -> str:
    shown = ", ".join(mention.entities[:_MOST_SHOWN]) + (", ..." if len(mention.entities) > _MOST_SHOWN else "")
    if mention.status != "resolved":
        return f"ambiguous: {shown}" if mention.entities else "unknown: nothing in the world fits"
    if mention.basis == "any":
        return f"-> {shown} (any would do)"
    return f"-> {shown}" + (
        f" ({mention.candidates[0].probability:.0%}, by {mention.basis})" if len(mention.entities) == 1 else ""
    )
