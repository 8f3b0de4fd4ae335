"""Relations that load, but won't do what their author meant."""

from collections.abc import Callable, Iterator, Set
from functools import cache

from spacy_disambig.authoring.findings import Finding, Level, Mend, quote
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.authoring.references import ids_meant
from spacy_disambig.errors import did_you_mean
from spacy_disambig.lang.relation_nouns import RelationSense, nouns_of, senses_written, words_of
from spacy_disambig.linking.retrieval.relatives import pronouns_shown
from spacy_disambig.world.reading.fields import read_relations
from spacy_disambig.world.world import World

_NEAR = 0.85
_PRONOUNS = ("he", "she")


def check_relations(probe: Probe) -> Iterator[Finding]:
    world, nouns = probe.world, set()

    @cache
    def written(row: int) -> Set[tuple[str, int]]:
        return {(sense.kind, other) for sense, other in world.relations.written(row)}

    for entity_id, row in world.rows.items():
        if not world.entities[row].relations:
            continue
        for noun, ids in read_relations(world.records.fields(row).get("relations")):
            place = f"{entity_id}.relations.{noun}"
            for other in ids:
                if other not in world.rows:
                    yield _dangling(probe, place, entity_id, noun, other)
                elif problem := _contradiction(world, row, noun, world.rows[other], written):
                    yield Finding(
                        "odd_relation", "warning", place, problem[0], Mend(problem[1]), (entity_id,), (other,)
                    )
            if noun not in nouns and world.rows_of(ids):
                nouns.add(noun)
                if problem := _odd_noun(world, noun):
                    yield Finding("odd_relation", "warning", place, problem[0], Mend(problem[1]), (entity_id,))
    yield from _without_gender(world)


def _dangling(probe: Probe, place: str, entity_id: str, noun: str, other: str) -> Finding:
    """Where no relation names an entity, the field may well be the author's own."""
    world, meant = probe.world, next(ids_meant(probe, other), None)
    level: Level = "warning" if meant or world.relations.exist else "note"
    if meant:
        advice = f"Write {quote(meant)}."
    elif noun in world.rows:
        advice = f"The noun comes first. If it is no field of your own, write {{{quote(other)}: {quote(noun)}}}."
    else:
        advice = "Add an entity with this id, unless your program does so later."
    message = f"{quote(other)} is no entity's id, so this relation is not used."
    return Finding("dangling", level, place, message, Mend(advice), (entity_id,))


def _contradiction(
    world: World, row: int, noun: str, other: int, written: Callable[[int], Set[tuple[str, int]]]
) -> tuple[str, str] | None:
    """What is wrong, and what to do."""
    if other == row:
        return f"It is its own {quote(noun)}, which is ignored.", "Remove it, or name the other entity."
    name, pronoun = world.ids[other], world.entities[other].pronoun
    for sense in senses_written(noun, world.language):
        if sense.pronoun and pronoun in _PRONOUNS and pronoun != sense.pronoun:
            problem = f"{name} has the pronoun {quote(pronoun or '')}, which does not suit {quote(noun)}."
            return problem, f"It reads as: its {noun} is {name}. Change the noun or the pronoun."
        if row < other and (sense.kind, row) in written(other) and _is_one_way(world, sense):
            problem = f"It and {name} are each other's {quote(noun)}."
            return problem, f"It reads as: its {noun} is {name}. Write a relation once, and remove the other."
    return None


def _is_one_way(world: World, sense: RelationSense) -> bool:
    inverses = world.language.relations.inverses
    return sense.kind in inverses and not any(
        inverse == sense.kind or inverses.get(inverse) == [inverse] for inverse in inverses[sense.kind]
    )


def _odd_noun(world: World, noun: str) -> tuple[str, str] | None:
    words = words_of(noun, world.language)
    if any(sense.is_listed for sense in senses_written(noun, world.language)):
        return None
    if not words or words[0].lex.role or words[-1].lex.role:
        problem = f"{quote(noun)} is no noun, so no phrase finds this relation."
        return problem, 'Write what the other is to this entity, such as "employer" or "father".'
    if not words[0].lex.real and (near := did_you_mean(words[0].lex.form, nouns_of(world.language).forms, _NEAR)):
        return f"{quote(noun)} works only as written, with no inverse.", near
    return None


def _without_gender(world: World) -> Iterator[Finding]:
    """Such a parent is taken for a father and for a mother alike."""
    rules = world.language.relations
    gendered = {pronoun: {kind for _, kind, its in rules.nouns if its == pronoun} for pronoun in _PRONOUNS}
    kinds = gendered["he"] & gendered["she"] - set(rules.sorts["callings"])
    for row in sorted(world.relations.having(kinds)) if world.relations.exist else ():
        entity = world.entities[row]
        is_called_so = any(world.relations.is_someones(row, kind) for kind in kinds)
        if is_called_so and not entity.pronoun and not pronouns_shown(world, row):
            message = f"Nothing shows the gender of {entity.id}, so a noun for a man and one for a woman both link."
            yield Finding("no_gender", "note", entity.id, message, Mend("Give it a pronoun."), (entity.id,))
