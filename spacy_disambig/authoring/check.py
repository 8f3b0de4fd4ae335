"""Check a world by saying each of its names to the resolver, and gather the findings, gravest first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy_disambig.authoring.collisions import check_sharing
from spacy_disambig.authoring.findings import LEVELS, TITLES, Finding, Mend, listing, quote
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.authoring.reach import check_reach, check_twins
from spacy_disambig.authoring.references import check_references
from spacy_disambig.authoring.relations import check_relations
from spacy_disambig.authoring.scopes import Scopes
from spacy_disambig.authoring.shapes import check_shapes
from spacy_disambig.authoring.translations import check_translations, in_translation
from spacy_disambig.authoring.usage import Usage
from spacy_disambig.authoring.words import check_words
from spacy_disambig.errors import WorldError
from spacy_disambig.files.streams import place
from spacy_disambig.lang.language import Language
from spacy_disambig.world.reading.gathering import Places
from spacy_disambig.world.reading.translation_files import Translations

_CONFUSIONS = ("shared_primary", "duplicate", "same_options", "unreachable", "shadowed", "collision", "identical")
_OF_THE_LOG = ("bad_line", "stray_location", "often_unknown", "often_unlinked", "often_ambiguous")


def check_world(probe: Probe, usage: Usage | None = None) -> list[Finding]:
    if usage is not None and None not in usage.scopes:
        probe.scopes = Scopes(probe.world, list(filter(None, usage.scopes)))
    findings = [*check_references(probe), *check_relations(probe), *check_shapes(probe.world)]
    for names in probe.progress(probe.names.values(), "Saying names", "names"):
        findings += [*check_words(probe, names), *check_sharing(probe, names)]
    explained = {key for found in findings if _explains_reach(found) for key in found.entities}
    things = [thing for thing in probe.things if explained.isdisjoint(thing)]
    findings += check_reach(probe, things)
    twins = probe.progress([thing for thing in probe.things if len(thing) > 1], "Identical things", "groups")
    findings += [check_twins(probe, thing) for thing in twins]
    findings = [*_within_scopes(_without_repeats(findings), probe), *(usage.findings() if usage else ())]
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


def _within_scopes(findings: Iterable[Finding], probe: Probe) -> Iterator[Finding]:
    """A program that gives every turn a scope can't confuse two entities that it never offers together."""
    for finding in findings:
        if finding.kind not in _CONFUSIONS or _may_happen(finding, probe):
            yield finding
        elif finding.level != "note":
            message = f"{finding.message} No scope in the log holds them together."
            yield replace(finding, level="note", message=message, in_play=False)


def _may_happen(finding: Finding, probe: Probe) -> bool:
    is_about_twins = finding.kind in ("duplicate", "identical")
    things = [(key,) for key in finding.entities] if is_about_twins else probe.things_among(finding.entities)
    if len(things) == 1 and not finding.rivals:
        return True
    return bool(probe.scopes.met(finding.entities, finding.rivals) or probe.scopes.in_one_scope(things))


def _importance(finding: Finding) -> tuple[int, ...]:
    size = finding.count or len(finding.entities)
    return not finding.in_play, LEVELS.index(finding.level), list(TITLES).index(finding.kind), -size


def with_files(findings: Iterable[Finding], places: Places, language: Language) -> list[Finding]:
    """Give each its file and line, and add what only the files show."""
    translations = Translations(places.gathering)
    placed = (in_translation(finding, translations, language.code) for finding in _with_lines(findings, places))
    of_files = [*_ignored_columns(places), *check_translations(translations, places, language)]
    return sorted([*placed, *of_files], key=_importance)


def _ignored_columns(places: Places) -> Iterator[Finding]:
    """A spreadsheet's author may well expect a Colour column to count."""
    for file in places.files:
        if file.own_columns:
            names, first = listing(map(quote, file.own_columns)), file.own_columns[0]
            message = f"No phrase is matched against {names}."
            advice = f'If people may use such words, head the column like "attributes.{first.lower()}".'
            where = place(file.path, file.header_row)
            yield Finding(
                "ignored_column", "note", where, message, Mend(advice), file=str(file.path), line=file.header_row
            )


def _with_lines(findings: Iterable[Finding], places: Places) -> Iterator[Finding]:
    for finding in findings:
        if finding.kind in _OF_THE_LOG:
            file, _, line = finding.place.rpartition(":")
            yield replace(finding, file=file, line=int(line))
        elif origin := next(filter(None, map(places.of, (finding.place, *finding.entities))), None):
            yield replace(finding, file=str(origin.file.path), line=origin.line)
        else:
            yield finding


def faults_of(error: WorldError, source: str) -> list[Finding]:
    """A world that can't be loaded. Its problems read "file:line: place: what is wrong. What to do."."""
    file_and_line = rf"({re.escape(source)}.*?|.*?)(?::(\d+))?: "
    shape = re.compile(file_and_line + r"(?:(?!can't be|not valid)((?:(?!\. ).)*?): )?(.*)", re.DOTALL)
    findings = []
    for problem in error.problems:
        parts = shape.fullmatch(problem)
        file, number, inner, rest = parts.groups() if parts else (source, None, None, problem)
        message, stop, advice = rest.rpartition(". ")
        message, advice = (f"{message}.", advice) if stop else (rest, "Correct it, and check again.")
        line = int(number) if number else None
        findings.append(
            Finding("invalid", "error", inner or place(file, line), message, Mend(advice), file=file, line=line)
        )
    return findings
