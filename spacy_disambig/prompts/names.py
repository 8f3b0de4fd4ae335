"""Turn the ids in a prompt into names, and the names in the reply into ids."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from threading import RLock
from typing import Any, Literal, get_args

from spacy.language import Language as Pipeline

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.lang.language import Language, load_language
from spacy_disambig.pipeline.dialogue import Dialogue, state_with
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.prompts.calls import CallReader, ToolCall
from spacy_disambig.prompts.data import Rewriter
from spacy_disambig.prompts.ids import Id
from spacy_disambig.prompts.label_index import LabelIndex
from spacy_disambig.prompts.labelling import label_by_name, label_in_world, present_labels
from spacy_disambig.prompts.markers import Marker, read_markers
from spacy_disambig.prompts.reading import Found, find_labels
from spacy_disambig.prompts.sources import Source, kb_of, look_up
from spacy_disambig.prompts.writing import Writer
from spacy_disambig.world.world import World

OnUnknown = Literal["warn", "ignore", "error"]
Markers = Marker | Iterable[Marker]

_MOST_REPORTED = 5


def to_names(
    value: Any,
    source: Source = None,
    *,
    markers: Markers = (),
    location: Id | None = None,
    on_unknown: OnUnknown = "warn",
    placeholder: str | None = None,
    pattern: str | re.Pattern[str] | None = None,
    keep: str | Iterable[str] = (),
) -> Any:
    """A copy of a text or of nested data, with names for its ids. `Names` has the options, and the way back."""
    names = Names(source, markers=markers, on_unknown=on_unknown, placeholder=placeholder, pattern=pattern, keep=keep)
    return names._write(value, None, location)


class Names:
    """Writes names for ids, and remembers which id each label came from. Keep one for each conversation with a model.

    source: a pipeline, WorldKB or Dialogue; a mapping or a function from id to name; or None.
    markers: any of "kind", "status" and "nearby", to add in brackets. They need a world.
    on_unknown: "warn", "ignore" or "error", for an id that has no name. `unknown_ids` lists them in any case.
    placeholder: what to write for such an id. By default it stays.
    pattern: a regular expression that all ids match. Nothing else is looked up, and whatever matches is an id.
    keep: keys in data that are left as they are, with their values.
    """

    def __init__(
        self,
        source: Source = None,
        *,
        markers: Markers = (),
        on_unknown: OnUnknown = "warn",
        placeholder: str | None = None,
        pattern: str | re.Pattern[str] | None = None,
        keep: str | Iterable[str] = (),
    ) -> None:
        if on_unknown not in get_args(OnUnknown):
            raise DisambigError(
                f'on_unknown: expected "warn", "ignore" or "error", found {describe_value(on_unknown)}. '
                "Text to write instead of an unknown id goes in placeholder."
            )
        if not isinstance(placeholder, str | None):
            raise DisambigError(f"placeholder: expected text, found {describe_value(placeholder)}.")
        self._source = source
        self._markers = _check_markers(markers, kb_of(source) is not None)
        self._on_unknown = on_unknown
        self._placeholder = placeholder
        self._pattern = _compile(pattern)
        self._keep = _read_keys(keep, "keep")
        self._unknown: dict[str, None] = {}
        self._labels = LabelIndex()
        self._lock = RLock()

    @property
    def unknown_ids(self) -> tuple[str, ...]:
        """The ids for which there was no name, in all calls so far."""
        return tuple(self._unknown)

    def to_names(self, value: Any, *, markers: Markers | None = None, location: Id | None = None) -> Any:
        """A copy of a text or of nested data, with names for its ids.

        `location` is the place or person that "nearby" is measured from. A Dialogue's own location is the default.
        """
        return self._write(value, markers, location)

    @property
    def jinja_filter(self) -> Callable[..., Any]:
        """`to_names` as a filter: `environment.filters["names"] = names.jinja_filter`."""
        try:
            from jinja2 import pass_context
        except ImportError:
            raise DisambigError("The filter needs Jinja. Install it with: pip install jinja2") from None

        @pass_context  # or Jinja would name a literal id once, as it compiles, and miss a later rename
        def names(context: Any, value: Any, markers: Markers | None = None, location: Id | None = None) -> Any:
            return self._write(value, markers, location or None)  # an undefined variable is falsy

        return names

    def to_ids(self, reply: Any) -> Any:
        """A copy of a text or of nested data, such as the arguments of a tool call, with ids for its labels."""
        with self._locked() as (world, language):

            def replace(value: Id, place: str) -> Id:
                return _put_ids(value, self._find(value, world, language)) if isinstance(value, str) else value

            return self._rewriter(replace, language)(reply)

    def resolve_call(
        self, arguments: Any, references: str | Iterable[str], *, speaker: str | None = None, **context: Any
    ) -> ToolCall:
        """Put ids for the values of the keys in `references`, at any depth of a tool call, and leave all else alone.

        A value may be an id, a label or the model's own words. What is invented or ambiguous is listed in `doubts`.
        The source must be a pipeline or a Dialogue, whose context and history count, and which is not changed.
        """
        source = self._source
        if not isinstance(source, Pipeline | Dialogue):
            raise DisambigError("resolve_call: the source must be a pipeline, or a Dialogue(nlp, kb=...).")
        if not (keys := _read_keys(references, "references")):
            raise DisambigError("references: name the keys that hold references, as a list.")
        if not isinstance(speaker, str | None):
            raise DisambigError(f"speaker: expected text, found {describe_value(speaker)}.")
        chat = source if isinstance(source, Dialogue) else Dialogue(source)
        with chat.kb.locked() as world, self._lock:

            def id_of_label(text: str) -> Id | None:
                found = self._find(text, world, world.language)
                return found[0].id if found and (found[0].start, found[0].end) == (0, len(text)) else None

            reader = CallReader(Runner(chat.nlp, chat.kb), world, state_with(chat, context), speaker, id_of_label)
            return reader.read(arguments, keys)

    def ids_in(self, reply: Any) -> list[Id]:
        """The ids whose labels are in a text or in nested data, in order and each once."""
        ids: dict[Id, None] = {}
        with self._locked() as (world, language):

            def note(value: Id, place: str) -> Id:
                if isinstance(value, str):
                    ids.update((found.id, None) for found in self._find(value, world, language))
                return value

            self._rewriter(note, language)(reply)
        return list(ids)

    @contextmanager
    def _locked(self) -> Iterator[tuple[World | None, Language]]:
        kb = kb_of(self._source)
        with nullcontext() if kb is None else kb.locked() as world, self._lock:
            yield world, world.language if world else load_language("en")

    def _rewriter(self, rewrite: Callable[[Id, str], Any], language: Language) -> Rewriter:
        return Rewriter(rewrite, self._keep, language.questions["kind"])

    def _write(self, value: Any, markers: Markers | None, location: Id | None) -> Any:
        with self._locked() as (world, language):
            chosen = self._markers if markers is None else _check_markers(markers, world is not None)
            writer = Writer(self._source, world, language, self._pattern, self._placeholder)
            copy = self._rewriter(writer.note, language)(value)
            self._report(writer.unknown)
            if world is None:
                writer.labels = label_by_name(writer.found, self._labels, language)
            else:
                here = self._place(location, world) if "nearby" in chosen else None
                writer.labels = label_in_world(writer.found, self._labels, world, chosen, here)
            return self._rewriter(writer.write, language)(copy)

    def _place(self, location: Id | None, world: World) -> str | None:
        if location is None and isinstance(self._source, Dialogue):
            location = self._source.to_dict()["context"].get("location")
        if location is None:
            return None
        if not isinstance(location, Id):
            raise DisambigError(f"location: expected the id of a place or person, found {describe_value(location)}.")
        named = look_up(location, self._source, world)
        return str(location if named is None else named.id)

    def _report(self, unknown: dict[str, str]) -> None:
        self._unknown.update(dict.fromkeys(unknown))
        if not unknown or self._on_unknown == "ignore":
            return
        listed = [f'"{key}"' + ("" if place == "value" else f" in {place}") for key, place in unknown.items()]
        more = f" and {len(listed) - _MOST_REPORTED} more" if len(listed) > _MOST_REPORTED else ""
        message = f"No name for {', '.join(listed[:_MOST_REPORTED])}{more}."
        if self._on_unknown == "error":
            raise DisambigError(f'{message} Add the names to the source, or pass on_unknown="warn".')
        warnings.warn(message, stacklevel=4)

    def _find(self, text: str, world: World | None, language: Language) -> list[Found]:
        return list(find_labels(text, self._labels, present_labels(text, world) if world else (), language))


def _put_ids(text: str, labels: list[Found]) -> Id:
    if len(labels) == 1 and text[labels[0].start : labels[0].end] == text:
        return labels[0].id  # of the type that the source has
    pieces, end = [], 0
    for found in labels:
        pieces += [text[end : found.start], str(found.id)]
        end = found.end
    return "".join([*pieces, text[end:]])


def _check_markers(given: Markers, has_world: bool) -> frozenset[str]:
    markers = read_markers(given)
    if markers and not has_world:
        raise DisambigError("markers: only a world knows kinds, statuses and places. Pass a pipeline as the source.")
    return markers


def _compile(pattern: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
    try:
        compiled = None if pattern is None else re.compile(pattern)
    except (re.error, TypeError) as error:
        raise DisambigError(f"pattern: not a regular expression: {error}.") from None
    if compiled and not isinstance(compiled.pattern, str):
        raise DisambigError("pattern: expected text, found bytes.")
    return compiled


def _read_keys(keys: str | Iterable[str], option: str) -> frozenset[str]:
    try:
        return frozenset([keys] if isinstance(keys, str) else keys or ())
    except TypeError:
        raise DisambigError(f"{option}: expected a key or a list of keys, found {describe_value(keys)}.") from None
