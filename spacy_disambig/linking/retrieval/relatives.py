"""Find the candidates for "the mayor's *daughter*" from the owner's relations, since no word of hers says so."""

from collections.abc import Iterator, Set
from enum import IntEnum
from typing import NamedTuple

from spacy_disambig.lang.likeness import pronoun_for
from spacy_disambig.lang.relation_nouns import RelationSense, nouns_of, words_of
from spacy_disambig.lang.spelling import fold
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.table.joins import Holds
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.world import World

_PRONOUNS = ("he", "she")
_BELONGING, _OWNER = "belonging", "owner"  # kinds of relation in the language's tables


class Fit(IntEnum):
    """How well the noun fits, best first."""

    SURE = 0
    NEAR = 1  # "boss" for an employer
    PRESUMED = 2  # "mother" for a father's wife


class Related(NamedTuple):
    """The `origin` of a match that a relation gives."""

    noun: str
    fit: Fit
    doubt: float = 0.0  # in log-odds, how far its owner is behind the likeliest owner


class Relatives(NamedTuple):
    table: Table
    holds: Holds  # by owner


def find_relatives(world: World, owners: Set[int], sense: RelationSense, noun: str) -> Relatives:
    """Those that the noun fits best, of whichever owners have such."""
    found = {owner: best for owner in owners if (best := next(_by_fit(world, owner, sense), None))}
    fit, is_unsure = min((best[:2] for best in found.values()), default=(Fit.SURE, False))
    holds = {owner: set(best[2]) for owner, best in found.items() if best[:2] == (fit, is_unsure)}
    match = Match(
        head=HeadMatch.NOUN,
        unrecorded=(noun,) if is_unsure or fit == Fit.PRESUMED else (),
        needs_asking=fit == Fit.PRESUMED,
        origin=Related(noun, fit),
    )
    return Relatives(Table.of(world, set[int]().union(*holds.values()), match), holds)


def sure_relatives(world: World, owner: int, noun: str) -> frozenset[int]:
    """Without those that would be asked about."""
    sense = nouns_of(world.language).sense_of(words_of(noun, world.language))
    table = find_relatives(world, {owner}, sense, noun).table
    return table.where(lambda row: not row.match.needs_asking).indexes()


def is_relative(match: Match) -> bool:
    return type(match.origin) is Related


def kinds_behind(world: World, kind: str) -> list[str]:
    """The relations of which an owner needs one, for a noun of this kind to find anybody."""
    rules = world.language.relations
    return [kind, *(path[0] for paths in (rules.near, rules.presumed) for path in paths.get(kind, ()))]


def is_living(row: Row) -> bool:
    return row.profile.person or _is_a_body(row)


def _is_a_body(row: Row) -> bool:
    return any(kind in row.profile.kinds for kind in row.world.language.relations.bodies)


def _by_fit(world: World, owner: int, sense: RelationSense) -> Iterator[tuple[Fit, bool, Set[int]]]:
    """Each with whether it is unsure that they are of the noun's gender."""
    for fit, rows in _whatever_gender(world, owner, sense.kind):
        if not rows or not sense.pronoun:
            yield from [(fit, False, rows)] if rows else ()
            continue
        as_written = {other for its, other in world.relations.written(owner) if its == sense}
        suiting, unsure = _by_gender(world, rows, sense.pronoun)
        if suiting := suiting | (as_written & rows):
            yield fit, False, suiting
        elif unsure:
            yield fit, True, unsure


def _whatever_gender(world: World, owner: int, kind: str) -> Iterator[tuple[Fit, Set[int]]]:
    relations, rules = world.relations, world.language.relations
    yield Fit.SURE, relations.of(owner, kind)
    paths = rules.near.get(kind, ())
    direct = relations.along(owner, (path for path in paths if len(path) == 1))
    if kind in rules.sorts["animals"]:
        direct = Table.of(world, direct).where(_is_a_body).indexes()
    yield Fit.NEAR, Table.of(world, direct).where(is_living).indexes() if kind in rules.sorts["people"] else direct
    yield Fit.NEAR, relations.along(owner, (path for path in paths if len(path) > 1))
    yield Fit.NEAR, direct
    yield Fit.PRESUMED, relations.along(owner, rules.presumed.get(kind, ()))


def _by_gender(world: World, rows: Set[int], pronoun: str) -> tuple[frozenset[int], frozenset[int]]:
    """Those that are known to be of it, and those that may be."""
    table = Table.of(world, rows)
    suiting = table.where(lambda row: row.pronoun == pronoun).indexes()
    unstated = table.where(lambda row: row.pronoun not in _PRONOUNS).indexes()
    shown = {row: pronouns_shown(world, row) for row in unstated} if len(unstated) <= MANY else {}
    suiting |= {row for row, pronouns in shown.items() if pronoun in pronouns}
    return suiting, unstated - {row for row, pronouns in shown.items() if pronouns}


def pronouns_shown(world: World, row: int) -> set[str]:
    """Where its `pronoun` shows no gender: by the nouns that others have for it, or else by its name."""
    shown, entity, profile = world.relations.pronouns_shown(row), world.entities[row], world.profiles[row]
    if shown or entity.pronoun:
        return shown
    language, words = world.language, profile.label_words - profile.landmarks
    shown = {pronoun for word in words if (pronoun := language.gendered.get(word) or language.kin.get(word))}
    by_name = pronoun_for(fold(entity.label.partition(" ")[0])) if profile.proper else None
    return shown or ({by_name} if by_name else set())


def belongings(world: World, owner: int) -> frozenset[int]:
    """What an everyday noun may be, by a relation: "my *dog*", "Vex's *guild*"."""
    relations = world.relations
    own = (other for sense, other in relations.written(owner) if not sense.is_listed)
    return relations.of(owner, _BELONGING).union(own)


def join_belongings(world: World, table: Table, owners: Table) -> Holds:
    """As `join`. Of thousands of owners, only those that have some relation are looked at."""
    relations = world.relations
    if owners.size > MANY and table.size > MANY:
        table = table.where(lambda row: row.is_among(relations.everyone()))
    if owners.size > MANY and table.size <= MANY:
        around = frozenset[int]().union(*map(relations.neighbours, table.indexes()))
        owners = owners.where(lambda row: row.is_among(around))
    elif owners.size > MANY:
        owners = owners.where(lambda row: row.is_among(relations.having(["", _BELONGING])))
    owned = {holder: belongings(world, holder) for holder in owners.indexes()}
    anyones = frozenset[int]().union(*owned.values())
    rows = table.where(lambda row: row.is_among(anyones)).indexes() if anyones else anyones
    return {holder: set(own & rows) for holder, own in owned.items() if not rows.isdisjoint(own)}


def is_owned(row: Row) -> bool:
    """By a relation. Among thousands, this is answered for all at once."""
    relations = row.world.relations
    if not (relations.exist and relations.is_in_use(_OWNER)):
        return False
    return bool(relations.of(row.index, _OWNER)) if row._group is None else row.is_among(relations.having([_OWNER]))
