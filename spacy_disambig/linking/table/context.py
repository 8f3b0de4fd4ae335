"""Rank a crowd by its stand-ins (see matching/crowds.py), so that the outcome is that of ranking every member."""

from collections.abc import Iterator

from spacy_disambig.linking.match import Fit, Span
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.table.groups import divide
from spacy_disambig.world import keys
from spacy_disambig.world.block import Block


def divide_by_context(span: Span, situation: Situation) -> list[Fit]:
    """Into groups whose members no evidence tells apart, other than their priors."""

    def cuts(crowd: Block) -> Iterator[int]:
        for key in _telling_keys(span, situation):
            yield from crowd.by_key(key)
        for word in set().union(*situation.topics):
            yield from crowd.by_key_of_others(keys.WORD + word)
        for subject in _subjects(span, situation):
            yield from crowd.around([subject])
        for ids in _favoured(span, situation):
            yield crowd.within({rows[entity] for entity in ids if entity in rows})

    rows = situation.world.rows
    return divide(span.fits, cuts)


def _telling_keys(span: Span, situation: Situation) -> set[str]:
    world, history = situation.world, situation.history
    details = _words_of_turn(situation)
    words = set().union(*situation.topics)
    found = {keys.ASSOCIATED_WORD + word for word in words} | {keys.DETAIL + word for word in details}
    found.update(keys.KIND + kind for kind in _cued(situation))
    if span.phrase.proform is not None:
        words.update(history.nouns())
    if any(world.profiles[fit.row].person and world.profiles[fit.row].landmarks for fit in span.fits):
        about = {
            situation.speaker,
            *(entity for antecedent in history.antecedents[-3:] for entity in antecedent.entities),
        }
        words.update(*(world.words_for(entity) for entity in about if entity))
    return found | {keys.WORD + word for word in words}


def _words_of_turn(situation: Situation) -> set[str]:
    """With the empty word, under which a cue of nothing but function words is kept."""
    return {"", *(key for clause in situation.clauses for word in clause.words for key in (word.lex.root, word.key))}


def _cued(situation: Situation) -> list[str]:
    """The types, subtypes and ids that the world has a cue for which the turn may hold."""
    world = situation.world
    said = _words_of_turn(situation) if world.kind_cues else set()
    return [
        kind
        for kind, cues in world.kind_cues.items()
        if any(keys.roots_of(cue, world.language) <= said for cue in cues)
    ]


def _subjects(span: Span, situation: Situation) -> set[str]:
    """The places and the entities of the talk, which favour what is in them or goes with them."""
    recent = {entity for antecedent in situation.history.antecedents for entity in antecedent.entities}
    named = situation.named.get(span.phrase.clause.sentence, ())
    return {entity for entity in recent.union(named) if situation.world.is_pointed_to(entity)}.union(situation.places)


def _favoured(span: Span, situation: Situation) -> Iterator[tuple[str, ...] | set[str]]:
    """Sets of entities, each of which some evidence favours as a whole."""
    history = situation.history
    yield from (antecedent.entities for antecedent in history.antecedents)
    yield from (situation.known, history.present, history.answers.get(span.key, ()))
    yield from ((kind,) for kind in _cued(situation))
    if (row := situation.complement_of(span)) is not None:
        yield (situation.world.ids[row],)
