"""Run the matching rules over a turn's phrases, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from spacy_disambig.linking.comparison.gender import fill_bare_plurals, keep_agreeing
from spacy_disambig.linking.evidence.hints import add_hints
from spacy_disambig.linking.match import Fit, Reference, Role, closest
from spacy_disambig.linking.reading.details import gather_details
from spacy_disambig.linking.reading.lists import share_heads, share_leading_nouns
from spacy_disambig.linking.reading.ordinals import read_counts, settle_count
from spacy_disambig.linking.reading.qualifiers import Attacher
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.reading.sets import exclude, fill_everything, narrow_set, settle_number
from spacy_disambig.linking.reading.tags import keep_tagged, require_tags
from spacy_disambig.linking.retrieval.clauses import read_clause
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.retrieval.nounless import read_bare_details, read_vague_nouns, settle_vague_noun
from spacy_disambig.linking.retrieval.synonyms import guess_nouns, settle_guess
from spacy_disambig.linking.table.groups import divide_by_holders, gather, has_lost_a_stand_in, row_set
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.mentions.tagging import LONGEST_REQUEST
from spacy_disambig.world.keys import CHILD
from spacy_disambig.world.postings import CROWD
from spacy_disambig.world.tags import SIGN
from spacy_disambig.world.world import World


@dataclass(slots=True)
class Setting:
    """The part of the context that words can point at: "here", "my", "your"; and what they can't get past."""

    scope: Scope = None
    location: str | None = None
    speaker: str | None = None
    addressee: str | None = None


def match_phrases(chunked: Chunked, world: World, setting: Setting) -> list[Reference]:
    """The references that stand on their own, in the order of the text, with those that name nothing."""
    scope, is_story = setting.scope, len(chunked.words) > LONGEST_REQUEST
    references = [found for phrase in chunked.phrases for found in read_phrase(phrase, world, scope)]
    share = share_leading_nouns if world.language.grammar.head_first else share_heads
    references = read_vague_nouns(share(references, world, scope), world, scope, is_story)
    read_bare_details(references, world, scope)
    if not is_story and (world.meanings is not None or scope is not None):
        references = guess_nouns(references, world, scope)
    # The other rules work within a sentence, and most sentences of a conversation name nothing.
    busy = {r.phrase.clause.sentence for r in references if r.fits or r.unknown or r.open or r.phrase.owner}
    idle = [reference for reference in references if reference.phrase.clause.sentence not in busy]
    for reference in idle:
        if reference.phrase.possessor is not None:
            _read_pointers(reference, world, setting)
    _mark_rejected(idle)
    if not busy:
        return idle
    references = [reference for reference in references if reference.phrase.clause.sentence in busy]
    return sorted(idle + _combine(references, chunked.text, world, setting), key=attrgetter("start"))


def _combine(references: list[Reference], text: str, world: World, setting: Setting) -> list[Reference]:
    """Let the phrases narrow each other. Returns those that are left standing."""
    counts = read_counts(references, world, setting.scope)
    if has_gender := world.language.grammar.gender is not None:
        keep_agreeing(references, world)
    attacher = Attacher(world, setting.scope, text, setting.location)
    owners = [owner for outer in references if outer.phrase.owner for owner in attacher.attach_owner(outer)]
    has_tags = SIGN in text
    for reference in references:
        _read_pointers(reference, world, setting)
        if has_tags:
            keep_tagged(reference, text, world)
    attacher.attach_all(references)
    gather_details(references, text, world, setting.scope)
    for reference in references:
        if reference.phrase.details:
            read_clause(reference, text, world, setting.scope)
        settle_vague_noun(reference, world)
        if world.meanings is not None or setting.scope is not None:
            settle_guess(reference, world)
    if has_gender:  # again, for what only its qualifiers have filled
        keep_agreeing(references, world)
        fill_bare_plurals(references, world, setting.scope)
    for count in counts:
        settle_count(count, world)
    standing = [reference for reference in references + owners if not reference.absorbed]
    standing.sort(key=attrgetter("start"))
    for reference in standing if has_tags else ():
        require_tags(reference, text, world)
    _drop_properties(standing, world)
    _mark_rejected(standing)
    _settle(standing, world, setting)
    return standing


def _read_pointers(reference: Reference, world: World, setting: Setting) -> None:
    phrase, head = reference.phrase, reference.head
    if head is not None and head.lex.role == "here":
        reference.open = False
        # "Here you go" points at nothing.
        if setting.location in world.rows and setting.location and phrase.clause.first is not head:
            reference.fits = [Fit(world.rows[setting.location], "exact_id", Role.NAME, whole=True)]
    if phrase.possessor is not None:
        word = phrase.possessor
        pronoun = Phrase(
            phrase.clause, word.start, word.end, stand_in=word, pronoun=world.language.pronouns[word.lex.form]
        )
        reference.possessor = Reference(pronoun, word.start, word.end, [], word)
        owner = {"speaker": setting.speaker, "addressee": setting.addressee}.get(pronoun.pronoun)
        if owner is not None and owner in world.rows:
            keep_owned(reference, [owner], world)


def keep_owned(reference: Reference, owners: Sequence[str], world: World) -> None:
    """ "Her hat" is one that she owns or holds, or else one that nobody owns."""
    fits, named = divide_by_holders(reference.fits, owners), set(owners)
    theirs = [
        fit for fit in fits if not named.isdisjoint((*world.entities[fit.row].associations, *world.holders(fit.row)))
    ]
    unowned = [fit for fit in reference.fits if world.entities[fit.row].part_of is None]
    reference.narrow(theirs or unowned, "belongs to someone else")


def _drop_properties(references: list[Reference], world: World) -> None:
    """In "volume up on the TV", the volume is the TV's, whatever else has "volume" in its name."""
    if not [reference for reference in references if reference.head and "Q" in reference.head.lex.tags]:
        return
    things = (reference for reference in references if not reference.is_property)
    about_a_thing = {
        id(thing.phrase.clause)
        for thing in things
        for fit in thing.fits
        if fit.role <= Role.HEAD and not world.is_place(fit.row)
    }
    named = {world.entities[fit.row].id for reference in references for fit in reference.fits}
    for reference in references:
        if (
            reference.is_property
            and id(reference.phrase.clause) in about_a_thing
            and reference.phrase.link in ("", "apart")
        ):
            fits = divide_by_holders(reference.fits, named)
            reference.fits = [fit for fit in fits if world.entities[fit.row].part_of in named]
            reference.unknown = False


def _mark_rejected(references: list[Reference]) -> None:
    """ "Not Gregor", and the rest of such a list: "except the lamp and the key"."""
    link = ""
    for reference in references:
        phrase = reference.phrase
        link = link if phrase.link == "and" and phrase.attaches else phrase.link
        reference.rejected = link in ("except", "not")


def _settle(references: list[Reference], world: World, setting: Setting) -> None:
    named = _holders_named(references, world) if any(map(_may_be_a_set, references)) else set()
    last_set: Reference | None = None
    for reference in references:
        phrase = reference.phrase
        if reference.rejected:
            if last_set is not None and last_set.phrase.clause is phrase.clause:
                exclude(last_set, _covering(reference, last_set, world))
            continue
        if phrase.pronoun:
            continue
        if reference.head is None and not (phrase.quantifier or phrase.comparison or reference.qualifiers):
            last_set = reference if phrase.determiner == "indefinite" else last_set
            continue
        if phrase.quantifier and not reference.words and not phrase.comparison:
            if not _commands_all(reference):
                reference.fits, reference.unknown = [], False
                continue
            fill_everything(reference, world, setting.scope, setting.location)
        _settle_one(reference, world)
        if reference.many:
            holders = {holder for holder, start, is_owner in named if is_owner or start < reference.start}
            narrow_set(reference, holders, world, setting.location)
            reference.uncertain_set |= has_lost_a_stand_in(reference.fits)
            last_set = reference
        else:
            last_set = reference if phrase.determiner == "indefinite" else last_set  # "any potion but the red one"
            _add_children(reference, world, setting.scope)


def _may_be_a_set(reference: Reference) -> bool:
    head = reference.head
    return head is not None and bool(
        head.lex.plural or head.lex.role or reference.phrase.quantifier or "G" in head.lex.tags
    )


def _commands_all(reference: Reference) -> bool:
    """ "Drop all" refers; "that's all" and "we lost everything" don't."""
    clause = reference.phrase.clause
    return (clause.imperative and not clause.prose and reference.phrase.link != "to") or bool(reference.qualifiers)


def _settle_one(reference: Reference, world: World) -> None:
    for qualifier in reference.qualifiers:
        _settle_one(qualifier, world)
    settle_number(reference, world)
    if not reference.many:
        add_hints(reference, world)


def _holders_named(references: list[Reference], world: World) -> set[tuple[str, int, bool]]:
    """The places and owners that the turn names beyond doubt: id, where it is first named, and whether it has parts."""
    found: dict[str, tuple[str, int, bool]] = {}
    for reference in references:
        fits = closest(reference.fits)
        if len(fits) == 1 and fits[0].role <= Role.HEAD and reference.phrase.link not in ("except", "not", "to"):
            holder, is_owner = world.entities[fits[0].row].id, world.is_owner(fits[0].row)
            if reference.phrase.link == "in" and reference.phrase.clause.asks_which:
                found[holder] = (holder, -1, is_owner)  # "which lights are on in the hall?"
            found.setdefault(holder, (holder, reference.start, is_owner))
        if reference.phrase.link == "and":  # "the lights and fans in the kitchen"
            for row in (row for qualifier in reference.qualifiers for row in qualifier.holds):
                found[world.entities[row].id] = (world.entities[row].id, -1, False)
    return set(found.values())


def _covering(exception: Reference, whole: Reference, world: World) -> Reference:
    """ "All the lights except in the kitchen" leaves out what is in the place, not the place."""
    places = {world.ids[row] for row in row_set([fit for fit in closest(exception.fits) if fit.role <= Role.HEAD])}
    inside = [
        Fit(fit.row, role=Role.HEAD, group=fit.group)
        for fit in divide_by_holders(whole.fits, places)
        if not places.isdisjoint(world.holders(fit.row))
    ]
    return replace(exception, fits=inside) if inside else exception


def _add_children(reference: Reference, world: World, scope: Scope) -> None:
    """A concept's name may stand for its specific cases. The ranker keeps those that the context supports."""
    concepts = [fit for fit in reference.fits if fit.whole and world.children(fit.row)]
    present = row_set(reference.fits) if concepts else set()
    for fit in concepts:
        children = world.children(fit.row)
        if len(children) > CROWD:
            group = world.crowds.having({CHILD + world.ids[fit.row]})
            bits = group.bits if scope is None else group.crowd.within(scope)
            cases = gather(group.part(bits & ~group.crowd.among(present)))
        else:
            cases = [Fit(child) for child in children if child not in present and (scope is None or child in scope)]
        reference.fits += (replace(fit, row=case.row, concept=fit.row, group=case.group) for case in cases)
