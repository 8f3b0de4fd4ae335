"""Check a world by saying each of its names to the resolver, and gather the findings, gravest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tqdm import tqdm

from spacy_disambig.authoring.collisions import check_sharing
from spacy_disambig.authoring.findings import LEVELS, TITLES, Finding, Mend
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.authoring.reach import check_reach, check_twins
from spacy_disambig.authoring.references import check_references
from spacy_disambig.authoring.usage import Usage
from spacy_disambig.authoring.words import check_words
from spacy_disambig.errors import WorldError

_CONFUSIONS = ("shared_primary", "duplicate", "same_options", "unreachable", "shadowed", "collision", "identical")


def check_world(probe: Probe, usage: Usage | None = None, shows_progress: bool = False) -> list[Finding]:
    findings = list(check_references(probe))
    for names in tqdm(probe.names.values(), unit=" names", disable=not shows_progress, leave=False):
        findings += [*check_words(probe, names), *check_sharing(probe, names)]
    explained = {key for found in findings if _explains_reach(found) for key in found.entities}
    things = [thing for thing in probe.things if explained.isdisjoint(thing)]
    findings += check_reach(probe, tqdm(things, unit=" entities", disable=not shows_progress, leave=False))
    findings += [finding for thing in probe.things for finding in check_twins(probe, thing)]
    findings = list(_without_repeats(findings))
    if usage is not None:
        findings = [*_within_scopes(findings, probe, usage), *usage.findings()]
    return sorted(findings, key=_importance)


def _explains_reach(finding: Finding) -> bool:
    """Whether it says already why its entities can't be singled out."""
    return finding.kind == "same_options" or (finding.level == "error" and finding.kind in ("common_word", "unheard"))


def _without_repeats(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Say once that some entities are confused, though they have three names in common or trip two rules."""
    told: set[frozenset[str]] = set()
    for finding in sorted(findings, key=_importance):
        ids = frozenset((*finding.entities, *finding.rivals))
        if finding.kind not in ("same_options", "collision") or ids not in told:
            yield finding
        if finding.kind in _CONFUSIONS and finding.kind != "collision":
            told.add(ids)


def _within_scopes(findings: Iterable[Finding], probe: Probe, usage: Usage) -> Iterator[Finding]:
    """A program that gives every turn a scope can't confuse two entities that it never offers together."""
    if not usage.scopes or None in usage.scopes:
        yield from findings
        return
    scopes_of: dict[str, set[int]] = defaultdict(set)
    for number, scope in enumerate(filter(None, usage.scopes)):
        for row in probe.world.scope(scope):
            scopes_of[probe.world.entities[row].id].add(number)
    for finding in findings:
        if finding.kind not in _CONFUSIONS or _meet(finding, scopes_of):
            yield finding
        elif finding.level != "note":
            yield replace(finding, level="note", message=f"{finding.message} No scope in the log holds them together.")


def _meet(finding: Finding, scopes_of: dict[str, set[int]]) -> bool:
    ids = (*finding.entities, *finding.rivals)
    pairs = ((one, other) for one in finding.entities if scopes_of[one] for other in ids if other != one)
    return len(ids) < 2 or any(not scopes_of[one].isdisjoint(scopes_of[other]) for one, other in pairs)


def _importance(finding: Finding) -> tuple[int, int, int]:
    return LEVELS.index(finding.level), list(TITLES).index(finding.kind), -(finding.count or len(finding.entities))


def faults_of(error: WorldError, source: str) -> list[Finding]:
    """A world that can't be loaded. Its problems read "source: place: what is wrong. What to do."."""
    findings = []
    for problem in error.problems:
        place, colon, rest = problem.removeprefix(f"{source}: ").partition(": ")
        place, rest = (place, rest) if colon and "can't be read" not in place else (source, place + colon + rest)
        message, stop, advice = rest.rpartition(". ")
        message, advice = (f"{message}.", advice) if stop else (rest, "Correct it, and check again.")
        findings.append(Finding("invalid", "error", place, message, Mend(advice)))
    return findings
