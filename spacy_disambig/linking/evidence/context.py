"""The evidence for and against each candidate.

Each piece is one small function that measures all of a reference's candidates at once and holds no weight. It is about
how phrase, entity and situation relate, never about particular words or ids, so one set of weights serves every world.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.match import HeadMatch, Span, Term
from spacy_disambig.linking.retrieval.clauses import is_denied
from spacy_disambig.linking.situation import Situation

# For each candidate that the evidence bears on: its position among the fits, a strength, and the reason in words.
Findings = Iterator[tuple[int, float, str]]
Measure = Callable[[Span, Situation], Findings]
Need = Literal["rivals", "location", "history"]

_RUNNER_UP = 0.35  # what is left of a piece of evidence where a rival has a better claim to it


class Evidence(NamedTuple):
    name: str
    measure: Measure
    singles_out: bool  # it picks a few from a crowd, so it grows with the crowd
    needs: Need | None  # without which it is not asked


EVIDENCE: list[Evidence] = []


def evidence(singles_out: bool = False, needs: Need | None = None) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        EVIDENCE.append(Evidence(measure.__name__, measure, singles_out, needs))
        return measure

    return register


@cache
def applicable_evidence(rivals: bool, location: bool, history: bool) -> list[Evidence]:
    at_hand = {None: True, "rivals": rivals, "location": location, "history": history}
    return [piece for piece in EVIDENCE if at_hand[piece.needs]]


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f'"{word}"' for word in words)


def _label(entity_id: str, situation: Situation) -> str:
    world = situation.world
    return world.entities[world.rows[entity_id]].label if entity_id in world.rows else entity_id


@evidence()
def modifiers(span: Span, situation: Situation) -> Findings:
    for i, fit in enumerate(span.fits):
        if fit.matched:
            yield i, len(fit.matched), f"fits {_quoted(fit.matched)}"


@evidence()
def long_name(span: Span, situation: Situation) -> Findings:
    for i, fit in enumerate(span.fits):
        if fit.name is not None and fit.name.length > 1 and not fit.matched:
            yield i, 1, "fits every word of that name"


@evidence()
def unrecorded(span: Span, situation: Situation) -> Findings:
    for i, fit in enumerate(span.fits):
        if fit.unrecorded:
            yield i, len(fit.unrecorded), f"{_quoted(fit.unrecorded)} is not on record"


@evidence(singles_out=True)
def described(span: Span, situation: Situation) -> Findings:
    """Words of the phrase, or of a clause about it ("who shoes horses"), that the description has."""
    details = span.phrase.details
    details = [] if details and is_denied(span, situation.world) else details
    for i, fit in enumerate(span.fits):
        if not (details or fit.described):
            continue
        known = situation.world.description(fit.row)
        if words := [*fit.described, *(word.text for word in details if word.lex.root in known)]:
            yield i, min(len(words), 3), f"its description has {_quoted(words)}"


@evidence(needs="rivals")
def description(span: Span, situation: Situation) -> Findings:
    """Other words of the sentence that one description has and a rival's lacks."""
    descriptions = [situation.world.description(fit.row) for fit in span.fits]
    if any(descriptions):
        own = {word.lex.root for word in (*span.words, *span.phrase.details)}
        sentence = situation.roots[span.phrase.clause.sentence]
        overlaps = [(words & sentence) - own for words in descriptions]
        common = frozenset.intersection(*overlaps)
        for i, overlap in enumerate(overlaps):
            if words := sorted(overlap - common):
                yield i, min(len(words), 2), f"the sentence and its description share {_quoted(words)}"


@evidence()
def no_noun(span: Span, situation: Situation) -> Findings:
    """In prose, "the big one" needs an earlier noun to lean on."""
    phrase = span.phrase
    is_nounless = phrase.proform is not None and not phrase.pronoun
    if is_nounless and (situation.is_open_ended or (phrase.clause.prose and not span.qualifiers)):
        for i, fit in enumerate(span.fits):
            if fit.head == HeadMatch.NONE:
                yield i, 1, "the phrase has no noun"


def _steps_out(row: int, situation: Situation) -> int | None:
    """How far out from the conversation's place one must go to be around the entity."""
    world, places = situation.world, situation.places
    return min(
        (places[place] for place in (world.entities[row].id, *world.holders(row)) if place in places), default=None
    )


@evidence(singles_out=True, needs="location")
def same_place(span: Span, situation: Situation) -> Findings:
    for i, fit in enumerate(span.fits):
        if _steps_out(fit.row, situation) == 0:
            yield i, 1, f"in the same place, {_label(situation.context['location'], situation)}"


@evidence(singles_out=True, needs="location")
def near(span: Span, situation: Situation) -> Findings:
    steps = [_steps_out(fit.row, situation) for fit in span.fits]
    nearest = min((count for count in steps if count is not None), default=0)
    # A thing with no recorded place may well be nearer than one that is merely in the same town.
    unplaced = any(situation.world.place_of(fit.row) is None for fit in span.fits)
    places = list(situation.places)
    for i, count in enumerate(steps):
        if count:
            strength = (_RUNNER_UP if unplaced else 1) * (1 if count == nearest else _RUNNER_UP)
            yield i, strength, f"nearby, in {_label(places[count], situation)}"


@evidence(singles_out=True, needs="location")
def here(span: Span, situation: Situation) -> Findings:
    """In the very place, not in one within it."""
    for i, fit in enumerate(span.fits):
        if situation.world.place_of(fit.row) == situation.context["location"]:
            yield i, 1, "right here"


@evidence(singles_out=True)
def known(span: Span, situation: Situation) -> Findings:
    if situation.known:
        for i, fit in enumerate(span.fits):
            if situation.world.entities[fit.row].id in situation.known:
                yield i, 1, "the listener knows of it"


def _saliences(span: Span, situation: Situation) -> list[float]:
    if span.phrase.determiner == Role.INDEFINITE and all(
        situation.world.profiles[fit.row].proper and not fit.name for fit in span.fits
    ):
        return [0.0] * len(span.fits)  # "a hotel" is not the one that was just named
    saliences = [situation.history.salience(situation.world.entities[fit.row].id) for fit in span.fits]
    if span.phrase.determiner == Role.INDEFINITE and span.phrase.clause.imperative:
        return [salience * _RUNNER_UP for salience in saliences]  # "buy a pie" may well want a different one
    return saliences


@evidence(singles_out=True, needs="history")
def recent(span: Span, situation: Situation) -> Findings:
    for i, salience in enumerate(_saliences(span, situation)):
        if salience:
            yield i, salience, "mentioned recently"


@evidence(singles_out=True, needs="history")
def latest(span: Span, situation: Situation) -> Findings:
    saliences = _saliences(span, situation)
    highest = max(saliences)
    for i, salience in enumerate(saliences):
        if salience and salience == highest:
            yield i, salience, "no rival has come up since"


@evidence(singles_out=True, needs="rivals")
def named_last(span: Span, situation: Situation) -> Findings:
    """A name is firmer ground than a guess that followed it."""
    positions = {situation.world.entities[fit.row].id: i for i, fit in enumerate(span.fits)}
    if span.phrase.determiner != Role.INDEFINITE:
        names = (antecedent for antecedent in situation.history.antecedents if antecedent.way == "name")
        times = {
            entity: antecedent.time for antecedent in names for entity in antecedent.entities if entity in positions
        }
        last = max(times.values(), default=0)
        for entity, time in times.items():
            if time == last:
                yield positions[entity], situation.history.salience(entity), "is among the last to be named"


@evidence(singles_out=True, needs="rivals")
def equated(span: Span, situation: Situation) -> Findings:
    """ "The inn that I like is the Heron"."""
    if (row := situation.complement_of(span)) is not None:
        yield from ((i, 1, "the sentence says which it is") for i, fit in enumerate(span.fits) if fit.row == row)


@evidence(singles_out=True)
def present(span: Span, situation: Situation) -> Findings:
    if situation.history.voices and not span.phrase.pronoun:
        speakers = situation.history.present
        for i, fit in enumerate(span.fits):
            if fit.name is not None and situation.world.entities[fit.row].id in speakers:
                yield i, 1, "takes part in the conversation"


@evidence()
def owner_absent(span: Span, situation: Situation) -> Findings:
    """Everyone has a sister, so "my sister" is not "Elena's sister" unless Elena speaks or has come up."""
    world, history = situation.world, situation.history
    for i, fit in enumerate(span.fits):
        profile = world.profiles[fit.row]
        is_bare = fit.name is None and not fit.matched and fit.tier != "pronoun"
        if is_bare and profile.person and profile.landmarks and not history.salience(world.entities[fit.row].id):
            about = {
                situation.speaker,
                *(entity for antecedent in history.antecedents[-3:] for entity in antecedent.entities),
            }
            if all(profile.landmarks.isdisjoint(world.words_for(entity)) for entity in about if entity):
                yield i, 1, "its name ties it to someone who has not come up"


@evidence(singles_out=True)
def remembered(span: Span, situation: Situation) -> Findings:
    """The same words were asked about before, and this was the answer."""
    answers = situation.history.answers if len(span.fits) > 1 or span.fits[0].needs_asking else None
    answer = answers.get(span.key, ()) if answers and span.phrase.determiner != Role.INDEFINITE else ()
    ids = [situation.world.entities[fit.row].id for fit in span.fits] if len(answer) == 1 else []
    for i, entity_id in enumerate(ids):
        # The talk may since have turned to a rival. Strict lets no such context choose.
        salience = situation.history.salience
        if entity_id in answer and (situation.is_strict or salience(entity_id) == max(map(salience, ids))):
            yield i, 1, "the answer when this was asked before"


@evidence(singles_out=True, needs="history")
def same_kind(span: Span, situation: Situation) -> Findings:
    """ "The steel one" is a valve if a valve was the last thing named."""
    proform = span.phrase.proform
    if proform is not None and proform.lex.role == Role.PROFORM and not span.phrase.pronoun:
        profiles = [situation.world.profiles[fit.row] for fit in span.fits]
        for noun in situation.history.nouns():
            if sharing := [i for i, profile in enumerate(profiles) if noun in profile.heads or noun in profile.kinds]:
                yield from ((i, 1, f'another "{noun}"') for i in sharing)
                return


@evidence(singles_out=True)
def topic(span: Span, situation: Situation) -> Findings:
    """A recent subject is its type, its subtype, its place, its owner, or something that it is related to."""
    world = situation.world
    for i, fit in enumerate(span.fits):
        entity = world.entities[fit.row]
        if not (
            situation.topics
            or (situation.history.antecedents and (entity.associations or entity.location or entity.part_of))
        ):
            continue
        subjects = {other: situation.history.salience(other) for other in entity.associations}
        if len(span.fits) > 1 and not span.phrase.pronoun:
            subjects |= {
                holder: situation.history.salience(holder) * 0.8
                for holder in (entity.location, entity.part_of)
                if holder
            }
        for words in filter(None, situation.topics):
            subjects |= {other: 1 for other in entity.associations if words <= world.words_for(other)}
            if words <= world.profiles[fit.row].kinds:
                subjects[" ".join(sorted(words))] = 1
        subject = max(sorted(subjects), key=subjects.__getitem__, default=None)
        if subject is not None and subjects[subject]:
            yield i, subjects[subject], f"goes with a recent subject, {_label(subject, situation)}"


@evidence(singles_out=True, needs="rivals")
def linked(span: Span, situation: Situation) -> Findings:
    """The sentence names its owner, its place or something that it is related to."""
    world = situation.world
    for i, fit in enumerate(span.fits):
        for other in (*world.holders(fit.row), *world.entities[fit.row].associations):
            if other in situation.named.get(span.phrase.clause.sentence, ()):
                yield i, 1, f"goes with {_label(other, situation)}, in the same sentence"
                break


@evidence(singles_out=True)
def cue(span: Span, situation: Situation) -> Findings:
    """A cue counts in full in the phrase's own clause, and for less elsewhere in the turn."""
    for i, fit in enumerate(span.fits):
        strengths = {}
        for roots, text in situation.world.cues(fit.row).items():
            if roots and roots[0] not in situation.stems:
                continue
            own = {word.start for word in span.words if word is span.head}
            places = situation.cue_places(roots)
            beside = places.get(id(span.phrase.clause), [])
            if not own.issuperset(beside):
                strengths[text] = 1.0
            elif len(places) > bool(beside):
                strengths[text] = 0.6
        if strengths:
            yield i, max(strengths.values()), f"cue {_quoted(sorted(strengths))}"


@evidence(needs="rivals")
def prior(span: Span, situation: Situation) -> Findings:
    if span.phrase.pronoun:
        return  # what is named most often is no likelier to be the "it" of this sentence
    priors = [situation.world.entities[fit.row].prior for fit in span.fits]
    highest = max(priors)
    for i, value in enumerate(priors):
        if value < highest:
            _, strength, reason = lower_prior(value, highest)
            yield i, strength, reason


def lower_prior(value: float, highest: float) -> Term:
    return Term("prior", math.log(value) - math.log(highest), "meant less often than a rival")
