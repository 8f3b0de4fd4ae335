"""Show findings: to a person, grouped and cut short; to a program, whole."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from spacy_disambig.authoring.findings import LEVELS, TITLES, Finding, counted

FORMAT_VERSION = 1
_MOST_SHOWN = {"error": 10, "warning": 5, "note": 2}  # of each kind
_MOST_PHRASES = 10
_MANY_CONFUSIONS = 30


def as_text(findings: Sequence[Finding], shows_all: bool, has_log: bool) -> Iterator[str]:
    listed = [finding for finding in findings if finding.in_play or shows_all]
    yield from _groups(listed, shows_all)
    if apart := len(findings) - len(listed):
        yield f"note: {counted(apart, 'confusion')} that no scope in the log allows; --all lists them"
        yield ""
    if not has_log and sum(bool(finding.rivals) for finding in findings) > _MANY_CONFUSIONS:
        yield "If your program gives each turn a scope, add --log: entities that never meet are then left out."
        yield ""


def _groups(findings: Sequence[Finding], shows_all: bool) -> Iterator[str]:
    for (level, kind), members in groupby(findings, key=lambda finding: (finding.level, finding.kind)):
        group = list(members)
        most = len(group) if shows_all else _MOST_PHRASES if group[0].count else _MOST_SHOWN[level]
        yield f"{level}: {TITLES[kind]} ({len(group):,})"
        for finding in group[:most]:
            yield f"  {finding.whole_place}: {finding.message}"
            yield f"    mend: {finding.mend.text}"
        if len(group) > most:
            yield f"  and {len(group) - most:,} more; --all lists them"
        yield ""


def tally(findings: Sequence[Finding]) -> str:
    levels = Counter(finding.level for finding in findings)
    return ", ".join(counted(levels[level], level) for level in LEVELS)


def as_json(findings: Sequence[Finding], passed: bool) -> str:
    levels = Counter(finding.level for finding in findings)
    report = {
        "version": FORMAT_VERSION,
        "passed": passed,
        "counts": {level: levels[level] for level in LEVELS},
        "findings": [finding.to_dict() for finding in findings],
    }
    return json.dumps(report, ensure_ascii=False, indent=2)
