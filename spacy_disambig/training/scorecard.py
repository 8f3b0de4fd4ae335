"""An evaluation's findings, as tables for a person and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import get_args

from spacy_disambig.batch.display import describe_mention, printable
from spacy_disambig.training.scorer import (
    Case,
    Verdict,
    calibration_bins,
    calibration_error,
    is_read_as_labelled,
    score,
    score_kinds,
)
from spacy_disambig.training.thresholds import find_threshold, links_needed
from spacy_disambig.types import Json

_VERSION = 1
_SHARES = {
    "accuracy": "of cases came out as labelled",
    "top_1": "of labelled referents were its best guess",
    "top_3": "of labelled referents were among its best three",
    "asked": "of cases got a question",
    "wrong": "of links were wrong",
    "missed": "of cases were not found, or were wrongly unknown",
}
_TRADED = ("accuracy", "asked", "wrong")


class Scorecard:
    def __init__(
        self,
        runs: Mapping[float | None, Sequence[Case]],
        policy: str,
        threshold: float | None,
        max_wrong: float | None = None,
    ) -> None:
        """`runs` has the cases at each threshold that was tried. All but the trade is about the one at `threshold`."""
        cases = runs[threshold]
        self.policy, self.threshold = policy, threshold
        self.trade = {tried: score(found) for tried, found in runs.items() if tried is not None}
        self.scores = score(cases)
        self.kinds = score_kinds(cases)
        self.bins = calibration_bins(cases)
        self.advice = None if max_wrong is None else find_threshold(self.trade, max_wrong)
        self.misses = sorted((case for case in cases if case.verdict != "right"), key=_worst_first)

    def to_dict(self) -> Json:
        return {
            "version": _VERSION,
            "policy": self.policy,
            "threshold": self.threshold,
            **asdict(self.scores),
            "ece": calibration_error(self.bins),
            "calibration": list(map(asdict, self.bins)),
            "kinds": {kind: asdict(scores) for kind, scores in self.kinds.items()},
            "trade": [{"threshold": threshold} | asdict(scores) for threshold, scores in self.trade.items()],
            "advice": self.advice and asdict(self.advice),
            "misses": [case.to_dict() for case in self.misses],
        }

    def to_text(self, most_misses: int) -> str:
        sections = (self._summary(), self._kinds(), self._calibration(), self._trade(), self._advice())
        texts = ("\n".join(map(printable, lines)) for lines in (*sections, self._misses(most_misses)))
        return "\n\n".join(filter(None, texts))

    def _summary(self) -> Iterator[str]:
        rule = ", by the weights' lead" if self.threshold is None else f", threshold {self.threshold:g}"
        yield f"Cases: {self.scores.cases:,}. Policy: {self.policy}{rule if self.policy == 'balanced' else ''}."
        for name, meaning in _SHARES.items():
            yield f"{name:9}{_percent(getattr(self.scores, name)):>7}  {meaning}"
        if (error := calibration_error(self.bins)) is not None:
            yield f"{'ece':9}{error:7.3f}  is the mean gap between a probability and how often it came true"

    def _kinds(self) -> Iterator[str]:
        rows = [
            [kind, f"{scores.cases:,}", *(_percent(getattr(scores, name)) for name in _SHARES)]
            for kind, scores in self.kinds.items()
        ]
        return _table(["kind", "cases", *_SHARES], rows)

    def _calibration(self) -> Iterator[str]:
        rows = [
            [f"{b.low:.1f} to {b.high:.1f}", f"{b.guesses:,}", _percent(b.probability), _percent(b.right)]
            for b in self.bins
        ]
        return _table(["probability", "guesses", "mean", "right"], rows)

    def _trade(self) -> Iterator[str]:
        rows = [
            [
                f"{threshold:g}{' (in use)' if threshold == self.threshold else ''}",
                *(_percent(getattr(scores, name)) for name in _TRADED),
                f"{scores.wrong_links:,} of {scores.links:,}",
            ]
            for threshold, scores in self.trade.items()
        ]
        return _table(["threshold", *_TRADED, "wrong links"], rows if len(rows) > 1 else [])

    def _advice(self) -> Iterator[str]:
        if (advice := self.advice) is None:
            return
        wanted = f"{advice.max_wrong * 100:g}%"
        yield {
            "reached": f"To keep wrong links within {wanted}, use --threshold {advice.threshold}",
            "not reached": f"No threshold keeps wrong links within {wanted} on this log. Mend the misses first.",
            "too few links": f"Too few links to tell whether any threshold keeps wrong links within {wanted}. "
            f"It takes {links_needed(advice.max_wrong):,} if none is wrong, and more otherwise. Label more turns.",
        }[advice.finding]
        if advice.threshold is not None:
            scores = self.trade[advice.threshold]
            yield (
                f"{'There' if advice.finding == 'reached' else f'The nearest is {advice.threshold:g}, where'} it asks "
                f"in {_percent(scores.asked)} of cases, and {scores.wrong_links:,} of {scores.links:,} links are "
                f"wrong: at most {_percent(advice.wrong_at_most)}, with 95% confidence."
            )

    def _misses(self, most: int) -> Iterator[str]:
        counts = Counter(case.verdict for case in self.misses)
        yield f"Misses: {', '.join(f'{verdict} {count:,}' for verdict, count in counts.items()) or 'none'}."
        for case in self.misses[:most]:
            yield from ("", *_describe_miss(case))
        if 0 < most < len(self.misses):
            yield from ("", f"... and {len(self.misses) - most:,} more. Raise --misses to see them.")


def _worst_first(case: Case) -> tuple[int, int]:
    return get_args(Verdict).index(case.verdict), case.turn.line.number


def _describe_miss(case: Case) -> Iterator[str]:
    gold, text = case.gold, case.turn.turn.text
    yield f"{case.turn.line.place}, {case.verdict}: {text}"
    if gold is None:
        yield "    label: none. If the turns are only partly labelled, use --partial."
    else:
        phrase = "" if gold.start is None else f"[{text[gold.start : gold.end]}] "
        yield f"    label: {phrase}{gold.status} {', '.join(gold.entities)}".rstrip()
    if case.mention is None:
        yield "    no mention was found"
        return
    if gold and case.verdict == "misread":
        for key in gold.differences(case.mention):
            yield f"    {key} is {getattr(case.mention, key) or 'not given'}, and labelled as {getattr(gold, key)}"
    if gold and case.verdict == "misread" and not is_read_as_labelled(gold, case.mention):
        for source, read in (("labelled", gold), ("read", case.mention)):
            yield f'    {source} as head "{read.head or ""}", modifiers "{" ".join(read.modifiers or ())}"'
    yield from describe_mention(case.mention, "    ", with_reasons=True)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Nothing, if there are no rows."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for name, *cells in [header, *rows] if rows else ():
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
