"""Check a user's language file, key by key, and bring it into the form of the bundled ones.

Those are the schema: a key is known if one of them has it, and holds what it holds there. So a new key needs no entry
here, unless its own keys are the user's words.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from string import Formatter
from typing import Any

from spacy_disambig.errors import describe_value, did_you_mean
from spacy_disambig.lang.grammar import CONDITIONS
from spacy_disambig.lang.language import bundled, bundled_languages
from spacy_disambig.lang.spelling import fold
from spacy_disambig.types import Json

Keys = tuple[str, ...]

# Tables whose keys are the user's own.
_OPEN = (
    *("clitics/verbs", "plurals/irregular", "numbers/tens", "replies/positions", "variants/names"),
    *("contrasts", "hues", "shades", "covers", "scales", "quantities"),
    *("actions/*", "commands/*", "states/*", "relations/*", "nouns/*"),
    *("positions/low", "positions/high", "facing/directions", "terms/*", "grammar/contractions", "grammar/sandhi"),
    *(f"grammar/inflection/{table}" for table in ("shortened", "comparatives", "conjugations", "verbs")),
)
# Templates for text that is shown to users.
_WORDING = ("questions/*", "probes/*", "prompts/*", "catalog/questions/*", "generator/phrases/*")
# Text that is not a list of words, so it is not folded.
_VERBATIM = (
    *("ampersand", "generator/*", "terms/*", "ranges/*", "quantities/*/units", "variants/names/*"),
    *("states/true/*", "states/false/*"),
    *(f"grammar/{key}" for key in ("sandhi/*", "readings/*", "own_letters", "opening_marks", "distinct")),
    "grammar/inflection/past_endings",
)
_EVERY_CONDITION = {prefix + condition: "" for condition in CONDITIONS for prefix in ("", "not_")}
# Keys that the bundled files no longer have, and that a user's may: both are read as `stems.endings`.
_FORMER = {"replies": {"endings": ""}, "catalog": {"words": {"endings": ""}}}
_OF_THE_PACKAGE = {"noun_classes"}  # it names a bundled file
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "a table"}


def _is_at(keys: Keys, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase("/".join(keys), pattern) for pattern in patterns)


def is_open(keys: Keys) -> bool:
    return _is_at(keys, _OPEN)


class Checker:
    """`read` gives the table with its words folded as input is: "Één" becomes "een"."""

    def __init__(self, source: str, grammar: Json) -> None:
        self.source = source
        self.problems: list[str] = []
        self._distinct = str(grammar.get("distinct", "")).split()
        self._own_letters = str(grammar.get("own_letters", ""))

    def report(self, keys: Keys, problem: str) -> None:
        self.problems.append(f"{self.source}: {'.'.join(keys)}: {problem}")

    def read(self, table: Json) -> Json:
        samples = [*map(bundled, bundled_languages()), {"grammar": {"readings": [_EVERY_CONDITION]}}, _FORMER]
        return self._table(table, [{key: one[key] for key in one if key not in _OF_THE_PACKAGE} for one in samples], ())

    def _value(self, value: Any, samples: list[Any], keys: Keys) -> Any:
        is_verbatim = _is_at(keys, _WORDING) or _is_at(keys, _VERBATIM)
        is_word_list = not is_verbatim and all(isinstance(sample, str) for sample in samples)
        if is_word_list and isinstance(value, list) and all(isinstance(word, str) for word in value):
            value = " ".join("_".join(word.split()) for word in value)
        alike = [sample for sample in samples if type(sample) is type(value)]
        if not alike:
            found = "a table" if isinstance(value, dict) else describe_value(value)
            self.report(keys, f"expected {_KINDS[type(samples[0])]}, found {found}.{_example(samples)}")
            return samples[0]
        if isinstance(value, dict):
            return self._table(value, alike, keys)
        if isinstance(value, list):
            return self._list(value, [item for sample in alike for item in sample], keys)
        if isinstance(value, str) and _is_at(keys, _WORDING) and value not in alike:
            self._check_template(value, alike, keys)
        return self._folded(value) if isinstance(value, str) and not is_verbatim else value

    def _table(self, table: Json, samples: list[Json], keys: Keys) -> Json:
        known = dict.fromkeys(key for sample in samples for key in sample)
        read = {}
        for key, value in table.items():
            if is_open(keys):
                values = [value for sample in samples for value in sample.values()]
                word = key if _is_at((*keys, key), _VERBATIM) else self._folded(key)
                read[word] = self._value(value, values or [""], (*keys, key))
            elif key in known:
                read[key] = self._value(value, [sample[key] for sample in samples if key in sample], (*keys, key))
            else:
                self.report((*keys, key), f"unknown key. {_advice(key, list(known), keys)}")
        return read

    def _list(self, items: list[Any], samples: list[Any], keys: Keys) -> list[Any]:
        if samples and isinstance(samples[0], list):
            pairs = [item for item in items if isinstance(item, list) and list(map(type, item)) == [str, str]]
            if len(pairs) < len(items):
                example = '[["ies", "y"], ["s", ""]]'
                self.report(keys, f"expected pairs of an ending and what replaces it, such as {example}.")
            return [list(map(self._folded, pair)) for pair in pairs]
        return [self._value(item, samples or [""], keys) for item in items]

    def _check_template(self, template: str, samples: list[str], keys: Keys) -> None:
        allowed = dict.fromkeys(field for sample in samples for field in _fields(sample))
        advice = f"Use {', '.join(allowed)}." if allowed else "It takes none."
        try:
            used = list(_fields(template))
        except ValueError:
            self.report(keys, f"a brace is not closed, or not opened. {advice}")
            return
        for field in used:
            if field not in allowed:
                self.report(keys, f"unknown placeholder {field}. {advice}")
        for field in ("{name}", "{options}"):
            if field in allowed and field not in used and set(used) <= allowed.keys():
                self.report(keys, f"{field} is missing.{_example(samples)}")

    def _folded(self, text: str) -> str:
        return " ".join(word if word in self._distinct else self.folded_word(word) for word in text.split())

    def folded_word(self, word: str) -> str:
        if len(word) == 1 and word in "BSDG":  # a verb's tag
            return word
        letters = (
            char if char in self._own_letters or char in "_-." else fold(f"a{char}")[1:] for char in word.lower()
        )
        return "".join(letters)


def _fields(template: str) -> Iterator[str]:
    for _, name, spec, conversion in Formatter().parse(template):
        if name is not None:
            yield "{" + name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "") + "}"


def _example(samples: list[Any]) -> str:
    text = next((sample for sample in samples if sample and isinstance(sample, str | list)), None)
    shown = repr(text[:2] if isinstance(text, list) else " ".join(str(text).split()[:8])).replace("'", '"')
    return f" For example: {shown}" if text else ""


def _advice(key: str, known: list[str], keys: Keys) -> str:
    """A key under the wrong heading is the commonest slip in TOML."""
    english = bundled("en")
    homes = [name for name, table in english.items() if isinstance(table, dict) and key in table and (name,) != keys]
    if (keys and not isinstance(english.get(key, {}), dict)) or key in ("version", "code", "extends"):
        return "It belongs at the top, above the first [table]."
    if suggestion := did_you_mean(key, known):
        return suggestion
    return f"It belongs under [{homes[0]}]." if homes else f"Use one of: {', '.join(known)}."
