"""Attach qualifiers. "Take the key in the box" names one thing; "put the key in the box" names two."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from spacy_disambig.matching.fit import OUT_OF_SCOPE, Fit, Reference, Role, closest, least_unexplained
from spacy_disambig.matching.lookup import Scope, look_up
from spacy_disambig.matching.modifiers import Said, apply_modifiers
from spacy_disambig.matching.relations import RELATIONS, Relation, is_in, is_recorded, owns
from spacy_disambig.matching.runs import read_phrase
from spacy_disambig.phrases.chunker import DEEPEST_NESTING
from spacy_disambig.world.world import World


class Attacher:
    def __init__(self, world: World, scope: Scope, text: str, location: str | None) -> None:
        self.world = world
        self.scope = scope
        self.text = text
        self.location = location

    def attach_all(self, references: list[Reference]) -> None:
        """From the right, so that "the box on the table" is settled before it qualifies the key."""
        for i in range(len(references) - 1, -1, -1):
            inner = references[i]
            if inner.phrase.link not in RELATIONS or not inner.phrase.attaches or _depth(inner) >= DEEPEST_NESTING:
                continue
            outers = list(_possible_outers(references, i))
            following = references[i + 1] if i + 1 < len(references) else None
            if outers and not self.is_apart(outers[0], inner, following):
                places = [inner, *self.listed_places(references, i)]
                if not any(self.qualify(outer, places) for outer in outers):
                    self.fail(outers[0], inner)

    def is_apart(self, outer: Reference, inner: Reference, following: Reference | None) -> bool:
        """Whether the phrase says where the thing goes, or asks where it is."""
        phrase = inner.phrase
        if phrase.link not in ("in", "near") or not inner.names_something:
            return False
        goes_further = (
            following is not None and following.phrase.link in ("in", "near", "to") and following.phrase.attaches
        )
        if phrase.clause.verb in self.world.language.placing_verbs:
            return not (goes_further and following is not None and not following.absorbed)
        ends_question = phrase.predicate and inner.end >= phrase.end
        return ends_question and self.text[outer.end : phrase.link_start].isspace() and not outer.phrase.link

    def listed_places(self, references: list[Reference], i: int) -> Iterator[Reference]:
        """The hall, in "the lights in the kitchen and the hall"."""
        if references[i].phrase.link == "in" and self.is_place(references[i]):
            for reference in references[i + 1 : i + DEEPEST_NESTING]:
                if not (reference.phrase.link == "and" and reference.phrase.attaches and self.is_place(reference)):
                    break
                yield reference

    def is_place(self, reference: Reference) -> bool:
        return bool(reference.fits) and all(self.world.is_place(fit.row) for fit in closest(reference.fits))

    def qualify(self, outer: Reference, inners: list[Reference]) -> bool:
        """Narrow the outer phrase, if the inner one is true of any of its entities."""
        inner = inners[0]
        link = inner.phrase.link
        if not (outer.head and (outer.head.lex.plural or outer.phrase.quantifier)):
            inners = inners[:1]
        before = len(outer.fits)
        if self.relate(outer, inners, RELATIONS[link]):
            # "Take the key from the box" is two mentions, though the box tells which key.
            if link != "from" and (link != "with" or len(outer.fits) != before):
                for qualifier in inners:
                    _absorb(outer, qualifier)
            return True
        names_another = any(fit.role <= Role.HEAD and not fit.unexplained for fit in inner.fits)
        return link != "from" and self.describe(
            outer, inner, only_landmarks=names_another and link in ("in", "near", "with")
        )

    def holders_named(self, inner: Reference) -> list[tuple[Fit | None, str]]:
        if inner.head is not None and inner.head.lex.role == "here":
            return [(inner.fits[0] if inner.fits else None, self.location)] if self.location else []
        fits = inner.fits
        if not fits and inner.head is not None and inner.words and self.scope is not None:
            head = None if inner.phrase.stand_in else inner.head
            fits = look_up(inner.words, head, self.world, None).fits  # a scope need not list the rooms
        plural = inner.head is not None and inner.head.lex.plural
        return [(fit, self.world.entities[fit.row].id) for fit in closest(fits, plural) if fit.role <= Role.SECOND_HEAD]

    def relate(self, outer: Reference, inners: list[Reference], relation: Relation) -> bool:
        named = [self.holders_named(inner) for inner in inners]
        fits = outer.fits
        if outer.open:
            rows = self.world.inside(holder for holders in named for _, holder in holders)
            fits = [Fit(row) for row in rows if self.scope is None or row in self.scope]
        holds = [
            {holder: {f.row for f in fits if relation(self.world, f.row, holder)} for _, holder in holders}
            for holders in named
        ]
        if not any(holds[0].values()):
            return False
        kept = set().union(*(rows for by_holder in holds for rows in by_holder.values()))
        outer.fits, outer.open = [fit for fit in fits if fit.row in kept], False
        for fit in outer.fits:
            fit.matched += (self.quote(inners[0]),)
        for inner, holders, by_holder in zip(inners, named, holds, strict=True):
            inner.holds = {fit.row: by_holder[holder] for fit, holder in holders if fit and by_holder[holder]}
            inner.fits = [fit for fit, _ in holders if fit and (fit.row in inner.holds or not inner.holds)]
            inner.open = False
        return True

    def describe(self, outer: Reference, inner: Reference, only_landmarks: bool = False) -> bool:
        """Read the inner phrase as words about the outer: "with a beard", "on the left", "of many colours"."""
        is_apposition = inner.phrase.link == "is" and any(fit.whole for fit in inner.fits)
        if not inner.words or inner.phrase.stand_in or inner.qualifiers or is_apposition:
            return False
        fits = look_up(inner.words, None, self.world, self.scope).fits if outer.open else outer.fits
        said = Said(inner.phrase.words, self.world, is_name=False)
        trials = [apply_modifiers(Fit(fit.row), said) for fit in fits]
        if only_landmarks:
            trials = [trial if self.has_landmark(trial.row, said) else Fit(trial.row) for trial in trials]
        if inner.phrase.link == "without":
            trials = [_negated(trial, trials) for trial in trials]
        fits_some = any((trial.matched or trial.described) and not trial.conflict for trial in trials)
        contradicts_all = bool(trials) and all(trial.conflict for trial in trials)
        is_named = bool(fits) and all(self.world.profiles[fit.row].proper and fit.whole for fit in closest(fits))
        if is_named and inner.phrase.link == "in" and len(closest(fits)) == 1:
            return False  # "see Hamlet in Leeds": a name needs no telling apart
        if not fits_some and (not contradicts_all or outer.open or inner.names_something):
            return False
        kept = [
            _combine(Fit(fit.row) if outer.open else fit, trial)
            for fit, trial in zip(fits, trials, strict=True)
            if not trial.conflict
        ]
        outer.narrow(least_unexplained(kept), f'"{self.quote(inner)}" is not true of it')
        outer.open, inner.absorbed = False, True
        outer.start, outer.end = min(outer.start, inner.start), max(outer.end, inner.phrase.end)
        outer.attributes.append((_link_start(inner), inner.phrase.end))
        return True

    def has_landmark(self, row: int, said: Said) -> bool:
        profile = self.world.profiles[row]
        return not said.keys.isdisjoint(profile.landmarks.union(profile.flags, *profile.attributes.values()))

    def fail(self, outer: Reference, inner: Reference) -> None:
        """The inner phrase is true of none of the outer's entities."""
        link, clause, world = inner.phrase.link, inner.phrase.clause, self.world
        outer.of_another = link == "of"
        if link in ("from", "with", "without", "is") or clause.verb in world.language.shifting_verbs or outer.open:
            outer.open = outer.open and link not in ("in", "of", "from", "near")
            return
        holders = [holder for _, holder in self.holders_named(inner)]
        if outer.is_property and holders and not self.is_place(inner):
            return  # "the volume on the TV"
        if not holders:
            # "The fans in the garage", with no garage on record, are not all the fans.
            if link == "in" and inner.phrase.determiner and inner.words and {"T", "L"} & set(inner.words[-1].lex.tags):
                for fit in outer.fits:
                    fit.unrecorded += (self.quote(inner),)
            return
        if link == "near" and not all(
            holder in world.rows and is_recorded(world, world.rows[holder], link) for holder in holders
        ):
            return
        if clause.prose and all(fit.whole and world.profiles[fit.row].proper for fit in closest(outer.fits)):
            return  # "I saw Gregor in the market": a story may move people about
        self.keep_unrecorded(outer, inner, lambda row: is_recorded(world, row, link))

    def keep_unrecorded(self, outer: Reference, inner: Reference, is_on_record: Callable[[int], bool]) -> None:
        """Only an entity with no recorded place or owner can still be meant."""
        outer.narrow(
            [fit for fit in outer.fits if not is_on_record(fit.row)], f'"{self.quote(inner)}" is not true of it'
        )
        if not outer.fits and inner.names_something:
            _absorb(outer, inner)

    def attach_owner(self, outer: Reference) -> list[Reference]:
        """Returns what is left standing on its own: the owner, where the thing owned is not in the world."""
        if outer.phrase.owner is None:
            return []
        *apart, owner = read_phrase(outer.phrase.owner, self.world, self.scope)
        owner.fits = [fit for fit in owner.fits if fit.role <= Role.SECOND_HEAD or not outer.names_something]
        apart += self.attach_owner(owner)
        outer.start = owner.start
        if not outer.names_something:
            return [*apart, owner]
        if not self.relate(outer, [owner], owns) and not self.relate(outer, [owner], is_in):
            if self.describe(outer, owner, only_landmarks=bool(owner.fits)):
                return apart
            if outer.is_property or (all(fit.role > Role.HEAD for fit in outer.fits) and outer.fits):
                outer.fits, outer.unknown = [], False
                return [*apart, owner]
            link = "in" if self.is_place(owner) else "of"
            self.keep_unrecorded(outer, owner, lambda row: is_recorded(self.world, row, link))
            for fit in outer.fits:
                fit.unrecorded += (self.quote(owner),)
        if not owner.absorbed:
            _absorb(outer, owner)
        return apart

    def quote(self, reference: Reference) -> str:
        return self.text[_link_start(reference) : reference.end]


def _link_start(reference: Reference) -> int:
    return reference.phrase.link_start if reference.phrase.link else reference.start


def _possible_outers(references: list[Reference], i: int) -> Iterator[Reference]:
    """The phrases that this one may qualify, nearest first: in "the man with a hat on the left", hat and then man."""
    for j in range(i - 1, max(i - 1 - DEEPEST_NESTING, -1), -1):
        reference = references[j]
        is_faint = not reference.fits and all(fit.conflict == OUT_OF_SCOPE and not fit.name for fit in reference.misses)
        if (
            reference.names_something
            and not (is_faint and reference.unknown)
            and not (reference.head and reference.head.lex.role == "here")
        ):
            yield reference
        link = reference.phrase.link
        if (
            not reference.phrase.attaches
            or link in ("and", "except", "not")
            or (link not in RELATIONS and reference.fits)
        ):
            return


def _depth(reference: Reference) -> int:
    return 1 + max(map(_depth, reference.qualifiers), default=0)


def _absorb(outer: Reference, inner: Reference) -> None:
    inner.absorbed = True
    outer.qualifiers.insert(0, inner)
    outer.start, outer.end = min(outer.start, inner.start), max(outer.end, inner.end)


def _negated(trial: Fit, trials: list[Fit]) -> Fit:
    if trial.matched and not (trial.unexplained or trial.conflict):
        return Fit(trial.row, conflict="has it")
    is_on_record = trial.conflict or any(other.matched for other in trials)
    return Fit(trial.row, matched=("without it",) if is_on_record else ())


def _combine(fit: Fit, trial: Fit) -> Fit:
    return replace(
        fit,
        loose=fit.loose + trial.loose,
        matched=fit.matched + trial.matched,
        described=fit.described + trial.described,
        unrecorded=fit.unrecorded + trial.unrecorded,
    )
