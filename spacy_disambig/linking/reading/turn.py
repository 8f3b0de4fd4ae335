"""Run the matching rules over a turn's phrases, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.comparison.gender import fill_bare_plurals, keep_agreeing
from spacy_disambig.linking.evidence.hints import add_hints
from spacy_disambig.linking.match import Fit, HeadMatch, Span, closest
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
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.tags import SIGN
from spacy_disambig.world.world import World


@dataclass(slots=True)
class Setting:
    """The part of the context that words can point at: "here", "my", "your"; and what they can't get past."""

    scope: Scope = None
    location: str | None = None
    speaker: str | None = None
    addressee: str | None = None


def match_phrases(chunked: Chunked, world: World, setting: Setting) -> list[Span]:
    """The spans that stand on their own, in the order of the text, with those that name nothing."""
    scope, is_story = setting.scope, len(chunked.words) > LONGEST_REQUEST
    spans = [found for phrase in chunked.phrases for found in read_phrase(phrase, world, scope)]
    share = share_leading_nouns if world.language.grammar.head_first else share_heads
    spans = read_vague_nouns(share(spans, world, scope), world, scope, is_story)
    read_bare_details(spans, world, scope)
    if not is_story and (world.meanings is not None or scope is not None):
        spans = guess_nouns(spans, world, scope)
    # The other rules work within a sentence, and most sentences of a conversation name nothing.
    busy = {r.phrase.clause.sentence for r in spans if r.fits or r.unknown or r.open or r.phrase.owner}
    idle = [span for span in spans if span.phrase.clause.sentence not in busy]
    for span in idle:
        if span.phrase.possessor is not None:
            _read_pointers(span, world, setting)
    _mark_rejected(idle)
    if not busy:
        return idle
    spans = [span for span in spans if span.phrase.clause.sentence in busy]
    return sorted(idle + _combine(spans, chunked.text, world, setting), key=attrgetter("start"))


def _combine(spans: list[Span], text: str, world: World, setting: Setting) -> list[Span]:
    """Let the phrases narrow each other. Returns those that are left standing."""
    counts = read_counts(spans, world, setting.scope)
    if has_gender := world.language.grammar.gender is not None:
        keep_agreeing(spans, world)
    attacher = Attacher(world, setting.scope, text, setting.location)
    owners = [owner for outer in spans if outer.phrase.owner for owner in attacher.attach_owner(outer)]
    has_tags = SIGN in text
    for span in spans:
        _read_pointers(span, world, setting)
        if has_tags:
            keep_tagged(span, text, world)
    attacher.attach_all(spans)
    gather_details(spans, text, world, setting.scope)
    for span in spans:
        if span.phrase.details:
            read_clause(span, text, world, setting.scope)
        settle_vague_noun(span, world)
        if world.meanings is not None or setting.scope is not None:
            settle_guess(span, world)
    if has_gender:  # again, for what only its qualifiers have filled
        keep_agreeing(spans, world)
        fill_bare_plurals(spans, world, setting.scope)
    for count in counts:
        settle_count(count, world)
    standing = [span for span in spans + owners if not span.absorbed]
    standing.sort(key=attrgetter("start"))
    for span in standing if has_tags else ():
        require_tags(span, text, world)
    _drop_properties(standing, world)
    _mark_rejected(standing)
    _settle(standing, world, setting)
    return standing


def _read_pointers(span: Span, world: World, setting: Setting) -> None:
    phrase, head = span.phrase, span.head
    if head is not None and head.lex.role == Role.HERE:
        span.open = False
        # "Here you go" points at nothing.
        if setting.location in world.rows and setting.location and phrase.clause.first is not head:
            span.fits = [Fit(world.rows[setting.location], "exact_id", HeadMatch.NAME, whole=True)]
    if phrase.possessor is not None:
        word = phrase.possessor
        pronoun = Phrase(
            phrase.clause, word.start, word.end, proform=word, pronoun=world.language.pronouns[word.lex.form]
        )
        span.possessor = Span(pronoun, word.start, word.end, [], word)
        owner = {"speaker": setting.speaker, "addressee": setting.addressee}.get(pronoun.pronoun)
        if owner is not None and owner in world.rows:
            keep_owned(span, [owner], world)


def keep_owned(span: Span, owners: Sequence[str], world: World) -> None:
    """ "Her hat" is one that she owns or holds, or else one that nobody owns."""
    fits, named = divide_by_holders(span.fits, owners), set(owners)
    theirs = [
        fit for fit in fits if not named.isdisjoint((*world.entities[fit.row].associations, *world.holders(fit.row)))
    ]
    unowned = [fit for fit in span.fits if world.entities[fit.row].part_of is None]
    span.narrow(theirs or unowned, "belongs to someone else")


def _drop_properties(spans: list[Span], world: World) -> None:
    """In "volume up on the TV", the volume is the TV's, whatever else has "volume" in its name."""
    if not [span for span in spans if span.head and Pos.QUALITY in span.head.lex.tags]:
        return
    things = (span for span in spans if not span.is_property)
    about_a_thing = {
        id(thing.phrase.clause)
        for thing in things
        for fit in thing.fits
        if fit.head <= HeadMatch.NOUN and not world.is_place(fit.row)
    }
    named = {world.entities[fit.row].id for span in spans for fit in span.fits}
    for span in spans:
        if span.is_property and id(span.phrase.clause) in about_a_thing and span.phrase.link in ("", "apart"):
            fits = divide_by_holders(span.fits, named)
            span.fits = [fit for fit in fits if world.entities[fit.row].part_of in named]
            span.unknown = False


def _mark_rejected(spans: list[Span]) -> None:
    """ "Not Gregor", and the rest of such a list: "except the lamp and the key"."""
    link = ""
    for span in spans:
        phrase = span.phrase
        link = link if phrase.link == "and" and phrase.attaches else phrase.link
        span.rejected = link in ("except", "not")


def _settle(spans: list[Span], world: World, setting: Setting) -> None:
    named = _holders_named(spans, world) if any(map(_may_be_a_set, spans)) else set()
    last_set: Span | None = None
    for span in spans:
        phrase = span.phrase
        if span.rejected:
            if last_set is not None and last_set.phrase.clause is phrase.clause:
                exclude(last_set, _covering(span, last_set, world))
            continue
        if phrase.pronoun:
            continue
        if span.head is None and not (phrase.quantifier or phrase.comparison or span.qualifiers):
            last_set = span if phrase.determiner == Role.INDEFINITE else last_set
            continue
        if phrase.quantifier and not span.words and not phrase.comparison:
            if not _commands_all(span):
                span.fits, span.unknown = [], False
                continue
            fill_everything(span, world, setting.scope, setting.location)
        _settle_one(span, world)
        if span.many:
            holders = {holder for holder, start, is_owner in named if is_owner or start < span.start}
            narrow_set(span, holders, world, setting.location)
            span.uncertain_set |= has_lost_a_stand_in(span.fits)
            last_set = span
        else:
            last_set = span if phrase.determiner == Role.INDEFINITE else last_set  # "any potion but the red one"
            _add_children(span, world, setting.scope)


def _may_be_a_set(span: Span) -> bool:
    head = span.head
    return head is not None and bool(
        head.lex.plural or head.lex.role or span.phrase.quantifier or Pos.GERUND in head.lex.tags
    )


def _commands_all(span: Span) -> bool:
    """ "Drop all" refers; "that's all" and "we lost everything" don't."""
    clause = span.phrase.clause
    return (clause.imperative and not clause.prose and span.phrase.link != "to") or bool(span.qualifiers)


def _settle_one(span: Span, world: World) -> None:
    for qualifier in span.qualifiers:
        _settle_one(qualifier, world)
    settle_number(span, world)
    if not span.many:
        add_hints(span, world)


def _holders_named(spans: list[Span], world: World) -> set[tuple[str, int, bool]]:
    """The places and owners that the turn names beyond doubt: id, where it is first named, and whether it has parts."""
    found: dict[str, tuple[str, int, bool]] = {}
    for span in spans:
        fits = closest(span.fits)
        if len(fits) == 1 and fits[0].head <= HeadMatch.NOUN and span.phrase.link not in ("except", "not", "to"):
            holder, is_owner = world.entities[fits[0].row].id, world.is_owner(fits[0].row)
            if span.phrase.link == "in" and span.phrase.clause.asks_which:
                found[holder] = (holder, -1, is_owner)  # "which lights are on in the hall?"
            found.setdefault(holder, (holder, span.start, is_owner))
        if span.phrase.link == "and":  # "the lights and fans in the kitchen"
            for row in (row for qualifier in span.qualifiers for row in qualifier.holds):
                found[world.entities[row].id] = (world.entities[row].id, -1, False)
    return set(found.values())


def _covering(exception: Span, whole: Span, world: World) -> Span:
    """ "All the lights except in the kitchen" leaves out what is in the place, not the place."""
    places = {world.ids[row] for row in row_set([fit for fit in closest(exception.fits) if fit.head <= HeadMatch.NOUN])}
    inside = [
        Fit(fit.row, head=HeadMatch.NOUN, group=fit.group)
        for fit in divide_by_holders(whole.fits, places)
        if not places.isdisjoint(world.holders(fit.row))
    ]
    return replace(exception, fits=inside) if inside else exception


def _add_children(span: Span, world: World, scope: Scope) -> None:
    """A concept's name may stand for its specific cases. The ranker keeps those that the context supports."""
    concepts = [fit for fit in span.fits if fit.whole and world.children(fit.row)]
    present = row_set(span.fits) if concepts else set()
    for fit in concepts:
        children = world.children(fit.row)
        if len(children) > MANY:
            group = world.blocks.having({CHILD + world.ids[fit.row]})
            bits = group.bits if scope is None else group.block.within(scope)
            cases = gather(group.part(bits & ~group.block.among(present)))
        else:
            cases = [Fit(child) for child in children if child not in present and (scope is None or child in scope)]
        span.fits += (replace(fit, row=case.row, concept=fit.row, group=case.group) for case in cases)
