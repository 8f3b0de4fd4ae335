"""Weights as a TOML file of named numbers, which an author can read and edit.

A file needs only what it changes. The rest comes from the preset that it is `based_on`, so a file that was written
before some piece of evidence existed goes on working.
"""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from spacy_disambig.encoding import decode
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.registry import FEATURES, registered
from spacy_disambig.resources import TomlError, parse_toml, read_toml

WeightsSource = str | Path | Mapping[str, Any]

_VERSION = 1
_PRESETS = {"default": "weights.toml", "points": "points.toml"}
_SETTINGS = ("version", "based_on", "temperature", "lead", "graded")
_TYPOGRAPHY = str.maketrans("\xa0−–“”", ' --""')  # what a word processor makes of spaces, signs and quotes
# Any part of a file of weights is a valid one, so a saved file says at its start how it ends. Both are comments.
_OPENING, _CLOSING = '# This file is whole if it has the line "# end".', "# end"
_FIRST_RELEASE = "# The weights of spacy_disambig's ranker.", "crowd"  # how its files began, and their last weight
_LARGEST = 1e6  # far above any use, and far below where a sum would overflow


@dataclass(frozen=True, slots=True)
class Weights:
    by_feature: dict[str, float]
    temperature: float = 1.0  # the lead in score that makes a candidate e times as likely as a rival
    lead: float | None = None  # ask when the best leads by less than this, whatever its probability
    graded: bool = True  # otherwise evidence counts a whole number of times, and does not fade
    based_on: str = "default"

    def __getitem__(self, feature: str) -> float:
        try:
            return self.by_feature[feature]
        except KeyError:  # it was registered after these were read
            return FEATURES[feature].weight * self.temperature

    def weigh(self, terms: Iterable[Term]) -> list[float]:
        """What each adds to a score."""
        known = self.by_feature
        return [(known[name] if name in known else self[name]) * strength for name, strength, _ in terms]

    def to_toml(self) -> str:
        return "".join(f"{line}\n" for line in self._lines())

    def _lines(self) -> Iterator[str]:
        yield _OPENING
        yield "# The weights of spacy_disambig's ranker. Edit them here, or give this file as --weights."
        yield f"version = {_VERSION}"
        yield f'based_on = "{self.based_on}"'
        yield f"temperature = {self.temperature}"
        yield f"graded = {str(self.graded).lower()}"
        yield f"lead = {'false' if self.lead is None else self.lead}\n"
        yield from (f"{feature} = {weight}" for feature, weight in self.by_feature.items())
        yield _CLOSING


def preset(name: str = "default") -> Weights:
    """A preset takes what it doesn't list from the default weights, in its own unit."""
    return _preset(name, registered())


@cache
def _preset(name: str, features: frozenset[str]) -> Weights:
    """`features` is only a key, so that a preset is read again once another is registered."""
    given = read_toml(__package__, _PRESETS[name])
    inherited = {feature: FEATURES[feature].weight for feature in FEATURES if feature not in given}
    if name != "default":
        unit = given["temperature"] / preset().temperature
        inherited = {feature: round(weight * unit) for feature, weight in preset().by_feature.items()}
    listed = {feature: weight for feature, weight in given.items() if feature not in _SETTINGS}
    by_feature = {feature: float(weight) for feature, weight in (inherited | listed).items()}
    return Weights(by_feature, given.get("temperature", 1.0), given.get("lead"), given.get("graded", True), name)


def load_weights(source: WeightsSource) -> Weights:
    """From a preset's name, the path of a file, or the same names and numbers as a dict."""
    if isinstance(source, Mapping):
        return _read(source, "weights")
    if not isinstance(source, str | Path):
        raise DisambigError(f"weights: expected a preset's name, a path or a dict, found {describe_value(source)}.")
    if source in _PRESETS:
        return preset(str(source))
    try:
        return parse_weights(Path(source).read_bytes(), str(source))
    except OSError as error:
        advice = did_you_mean(str(source), _PRESETS) or f"Give a file of weights, or one of: {', '.join(_PRESETS)}."
        raise DisambigError(f"{source}: can't be read: {error.strerror}. {advice}") from None


def parse_weights(data: bytes, source: str) -> Weights:
    try:
        lines = decode(data).translate(_TYPOGRAPHY).rstrip("\x1a").splitlines()
        _check_whole([line.strip() for line in lines], source)
        given = parse_toml("".join(f"{line}\n" for line in lines))
    except UnicodeDecodeError:
        raise DisambigError(f"{source}: not text in a known encoding. Save it as UTF-8.") from None
    except TomlError as error:
        raise DisambigError(f"{source}: not valid TOML: {error}. Write one weight a line, as: known = 2.5") from None
    if not given:
        raise DisambigError(f"{source}: holds no weights. Write one a line, as: known = 2.5")
    return _read(given, source)


def _check_whole(lines: list[str], source: str) -> None:
    if _OPENING in lines and _CLOSING not in lines:
        raise DisambigError(
            f"{source}: this file is damaged: its end is missing. Restore it, or build the pipeline again. "
            f'If you shortened it yourself, add the line "{_CLOSING}".'
        )
    opening, last = _FIRST_RELEASE
    if lines and lines[0].startswith(opening) and not any(line.startswith((last, _CLOSING)) for line in lines):
        # That release let its users delete lines, so such a file must still load.
        warnings.warn(
            f"{source}: its end is missing, so the defaults stand in for some weights. "
            f'If you shortened it yourself, add the line "{_CLOSING}".',
            stacklevel=1,
        )


def _read(given: Mapping[str, Any], source: str) -> Weights:
    version, based_on = given.get("version", _VERSION), given.get("based_on", "default")
    if _is_number(version) and version > _VERSION:
        raise DisambigError(f"{source}: written by a later version of spacy_disambig. Upgrade to load it.")
    problems = [f"{source}: {key}: {problem}" for key, value in given.items() if (problem := _check(str(key), value))]
    if problems:
        raise DisambigError("\n".join(problems))
    base = preset(based_on)
    lead = given.get("lead", base.lead)
    return Weights(
        {feature: float(given.get(feature, weight)) for feature, weight in base.by_feature.items()},
        float(given.get("temperature", base.temperature)),
        None if lead is None or lead is False else float(lead),
        given.get("graded", base.graded),
        based_on,
    )


def _check(key: str, value: Any) -> str:
    """What is wrong with one line, if anything."""
    names = (*preset().by_feature, *_SETTINGS)
    if key not in names:
        return f"no such weight. {did_you_mean(key, names) or 'docs/evidence.md lists them.'}"
    expected, is_sound = {
        "based_on": (" or ".join(f'"{name}"' for name in _PRESETS), isinstance(value, str) and value in _PRESETS),
        "graded": ("true or false", isinstance(value, bool)),
        "temperature": ("a number above 0", _is_number(value) and value >= 1 / _LARGEST),
        "lead": ("a number from 0 up, or false", value is None or value is False or (_is_number(value) and value >= 0)),
    }.get(key, (f"a number within ±{_LARGEST:,.0f}", _is_number(value)))
    return "" if is_sound else f"expected {expected}, found {describe_value(value)}."


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= _LARGEST
