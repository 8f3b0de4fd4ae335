"""Attach qualifiers. "Take the key in the box" names one thing; "put the key in the box" names two."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.linking.match import OUT_OF_SCOPE, Fit, HeadMatch, Span, closest
from spacy_disambig.linking.reading.descriptions import describe, is_named
from spacy_disambig.linking.reading.details import only_qualifies, says_whereabouts
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.reading.sets import at_the_extreme
from spacy_disambig.linking.reading.tags import keep_tagged
from spacy_disambig.linking.retrieval.lookup import Scope, look_up
from spacy_disambig.linking.table.groups import divide_by_degree, drop_rows, is_crowd, keep_rows
from spacy_disambig.linking.table.joins import Holders, everything_inside, join, without_self
from spacy_disambig.linking.table.relations import RELATIONS, Relation, is_in, is_recorded, owns
from spacy_disambig.mentions.chunker import DEEPEST_NESTING
from spacy_disambig.world.world import World

_MOST_PAIRS = 400  # of an entity and a holder, that are tried one by one


@dataclass(slots=True)
class Attacher:
    world: World
    scope: Scope
    text: str
    location: str | None

    def attach_all(self, spans: list[Span]) -> None:
        """From the right, so that "the box on the table" is settled before it qualifies the key."""
        for i in range(len(spans) - 1, -1, -1):
            inner = spans[i]
            if inner.phrase.link not in RELATIONS or not inner.phrase.attaches or _depth(inner) >= DEEPEST_NESTING:
                continue
            outers, following = (
                list(_possible_outers(spans, i, self.world)),
                spans[i + 1 : i + DEEPEST_NESTING],
            )
            if outers and not self.is_apart(outers[0], inner, following):
                places = [inner, *self.listed_places(inner, following)]
                if not any(self.qualify(outer, places) for outer in outers):
                    self.fail(outers[0], inner)

    def is_apart(self, outer: Span, inner: Span, following: list[Span]) -> bool:
        """Whether the phrase says where the thing goes, or asks where it is."""
        phrase = inner.phrase
        if phrase.link == "facing":
            return phrase.predicate
        if phrase.link not in ("in", "near") or phrase.negated or not inner.names_something:
            return False
        if phrase.clause.verb in self.world.language.placing_verbs:
            return not any(
                later.phrase.link in ("in", "near", "to") and later.phrase.attaches and not later.absorbed
                for later in following[:1]
            )
        ends_question = phrase.predicate and inner.end >= phrase.end
        return ends_question and self.text[outer.end : phrase.link_start].isspace() and not outer.phrase.link

    def listed_places(self, inner: Span, following: list[Span]) -> Iterator[Span]:
        """The hall, in "the lights in the kitchen and the hall"."""
        is_where = inner.phrase.link == "in" or (inner.phrase.link == "of" and self.world.language.grammar.head_first)
        for later in following if is_where and self.is_place(inner) else ():
            if not (later.phrase.link == "and" and later.phrase.attaches and self.is_place(later)):
                break
            yield later

    def is_place(self, span: Span) -> bool:
        return bool(span.fits) and all(self.world.is_place(fit.row) for fit in closest(span.fits))

    def qualify(self, outer: Span, inners: list[Span]) -> bool:
        """Narrow the outer phrase, if the inner one is true of any of its entities."""
        inner, before = inners[0], len(outer.fits)
        link, relation = inner.phrase.link, RELATIONS[inner.phrase.link]
        if not (outer.head and (outer.head.lex.plural or outer.phrase.quantifier)):
            inners = inners[:1]
        if self.relate_not(outer, inners, relation) if inner.phrase.negated else self.relate(outer, inners, relation):
            # "Take the key from the box" is two mentions, though the box tells which key.
            if inner.phrase.negated or (link != "from" and (link != "with" or len(outer.fits) != before)):
                for qualifier in inners:
                    _absorb(outer, qualifier)
            return True
        names_another = link in ("in", "near", "with") and inner.is_named_outright
        return link != "from" and describe(outer, inner, self.text, self.world, self.scope, names_another)

    def holders_named(self, inner: Span) -> Holders:
        """Each place or owner that the phrase may mean: its fit, if it is an entity, and its id or label."""
        if inner.head is not None and inner.head.lex.role == Role.HERE:
            return [(inner.fits[0] if inner.fits else None, self.location)] if self.location else []
        fits = [fit for fit in inner.fits if not fit.guess]  # a guess only hints
        if not fits and inner.head is not None and inner.words and self.scope is not None:
            head = None if inner.phrase.proform else inner.head
            fits = look_up(inner.words, head, self.world, None).fits  # a scope need not list the rooms
        plural = inner.head is not None and inner.head.lex.plural
        if inner.phrase.comparison is not None:
            word, lowers = inner.phrase.comparison
            fits = divide_by_degree(fits, word.lex.root, self.world)
            fits = at_the_extreme(fits, word.lex.root, lowers, self.world) or fits
        weakest = (
            HeadMatch.NONE if inner.phrase.proform or inner.vague_noun else HeadMatch.SECOND_NOUN
        )  # "on the green one"
        return [(fit, self.world.entities[fit.row].id) for fit in closest(fits, plural) if fit.head <= weakest]

    def relate(self, outer: Span, inners: list[Span], relation: Relation) -> bool:
        named = [self.holders_named(inner) for inner in inners]
        fits = outer.fits
        if outer.open:
            fits = everything_inside([holder for holders in named for holder in holders], self.world, self.scope)
        holds = [self.related(fits, holders, relation) for holders in named]
        if not holds[0]:
            return False
        apart = without_self(holds[0])
        if apart:  # "the box on the red box" is not the red box
            holds[0] = apart
        kept = set().union(*(rows for by_holder in holds for rows in by_holder.values()))
        outer.fits, outer.open = keep_rows(fits, kept), False
        for fit in outer.fits:
            fit.matched += (inners[0].quote(self.text),)
        for inner, holders, by_holder in zip(inners, named, holds, strict=True):
            inner.fits = [fit for fit, _ in holders if fit]
            holding = keep_rows(inner.fits, by_holder.keys())
            inner.holds = {row: rows for row, rows in by_holder.items() if row >= 0} if holding else {}
            inner.fits = holding or inner.fits
            inner.open = False
        return True

    def related(self, fits: list[Fit], holders: Holders, relation: Relation) -> dict[int, set[int]]:
        """For each holder that the relation is true of, by its node: the rows of the entities that it is true of."""
        world = self.world
        if is_crowd(fits) or is_crowd([fit for fit, _ in holders if fit]) or len(fits) * len(holders) > _MOST_PAIRS:
            return join(fits, holders, relation, world)
        holds = ((holder, {fit.row for fit in fits if relation(world, fit.row, holder)}) for _, holder in holders)
        return {world.index.node(holder): rows for holder, rows in holds if rows}

    def relate_not(self, outer: Span, inners: list[Span], relation: Relation) -> bool:
        """ "The lights that are not in the kitchen"."""
        holders = [holder for inner in inners for holder in self.holders_named(inner)]
        holds = self.related(outer.fits, holders, relation)
        if not holders or not (holds or self.is_place(inners[0])):
            return False
        kept = drop_rows(outer.fits, set().union(*holds.values()))
        for fit in kept:
            fit.matched += (inners[0].quote(self.text),)
        outer.narrow(kept, f'"{inners[0].quote(self.text)}" is not true of it')
        return True

    def fail(self, outer: Span, inner: Span) -> None:
        """The inner phrase is true of none of the outer's entities."""
        phrase, world = inner.phrase, self.world
        link = phrase.link
        outer.of_another = link == "of"
        if link == "of" and world.language.grammar.head_first and not (phrase.negated or outer.open):
            self.fail_as_modifier(outer, inner)
            return
        if link in ("in", "near", "with") and not self.holders_named(inner) and not says_whereabouts(inner, world):
            outer.remarks.append(inner)
        if phrase.negated:
            _note_unrecorded(outer, inner.quote(self.text))
        may_be_apart = (
            link in ("from", "with", "is", "named", "facing") or phrase.clause.verb in world.language.shifting_verbs
        )
        if may_be_apart or phrase.negated or outer.open:
            outer.open = outer.open and link not in ("in", "of", "from", "near")
            return
        holders = [holder for _, holder in self.holders_named(inner)]
        if not holders:
            self.fail_unheard_of(outer, inner)
            return
        is_landmark_placed = all(
            holder in world.rows and is_recorded(world, world.rows[holder], link) for holder in holders
        )
        if (
            (outer.is_property and not self.is_place(inner))  # "the volume on the TV"
            or (link == "near" and not is_landmark_placed)
            or (phrase.clause.prose and is_named(outer, world))  # a story may move people about
        ):
            return
        self.keep_unrecorded(outer, inner, link)

    def fail_as_modifier(self, outer: Span, inner: Span) -> None:
        """Where nouns don't stack, "of" does the work of "the garage light" and "the king's sword" too."""
        world, words = self.world, inner.phrase.words
        if outer.is_property or (outer.fits and all(fit.head > HeadMatch.NOUN for fit in outer.fits)):
            outer.fits, outer.unknown = [], False
            return
        noun = noun_of(words, world.language) if words else None
        is_room = (
            noun is not None
            and Pos.ROOM in noun.lex.tags
            and (len(words) > 1 or noun.key not in world.language.place_types)
        )
        is_place = self.is_place(inner) or (is_room and not inner.fits)
        if noun is not None and noun.key in world.language.whole_places and not inner.fits:
            outer.of_another = False
        elif not (is_place or inner.names_something or self.is_pointed_at(outer)):
            outer.fits, outer.unknown = [], False  # "la fuente de esa noticia"
        elif not is_named(outer, world) or (is_place and not outer.phrase.clause.prose):
            outer.of_another = not is_place
            self.keep_unrecorded(outer, inner, "in" if is_place else "of")
            _note_unrecorded(outer, inner.quote(self.text))

    def is_pointed_at(self, outer: Span) -> bool:
        """Something other than its noun says that it is of this world."""
        is_someone = any(self.world.profiles[fit.row].proper for fit in outer.fits)
        is_described = any(fit.matched or (fit.name and fit.name.length > 1) for fit in outer.fits)
        return outer.phrase.clause.imperative or self.scope is not None or is_someone or is_described

    def fail_unheard_of(self, outer: Span, inner: Span) -> None:
        """ "The fans in the garage", with no garage on record, are not all the fans, nor is one of them the nearest."""
        if inner.phrase.link != "in" or not inner.words or is_named(outer, self.world):
            return
        noun = noun_of(inner.words, self.world.language).lex
        if noun.key in self.world.language.whole_places:
            return  # "all the lights in the house"
        if Pos.ROOM in noun.tags and (len(inner.words) > 1 or noun.key not in self.world.language.place_types):
            self.keep_unrecorded(outer, inner, "in")
        if inner.phrase.determiner and {Pos.THING, Pos.PLACE} & set(noun.tags):
            _note_unrecorded(outer, inner.quote(self.text))

    def keep_unrecorded(self, outer: Span, inner: Span, link: str) -> None:
        """Only an entity with no recorded place or owner can still be meant."""
        kept = [fit for fit in outer.fits if not is_recorded(self.world, fit.row, link)]
        outer.narrow(kept, f'"{inner.quote(self.text)}" is not true of it')
        if not outer.fits and inner.names_something:
            _absorb(outer, inner)

    def attach_owner(self, outer: Span) -> list[Span]:
        """Returns what is left standing on its own: the owner, where the thing owned is not in the world."""
        if outer.phrase.owner is None:
            return []
        *apart, owner = read_phrase(outer.phrase.owner, self.world, self.scope)
        owner.fits = [fit for fit in owner.fits if fit.head <= HeadMatch.SECOND_NOUN or not outer.names_something]
        keep_tagged(owner, self.text, self.world)
        apart += self.attach_owner(owner)
        outer.start = owner.start
        if not outer.names_something:
            return [*apart, owner]
        if not self.relate(outer, [owner], owns) and not self.relate(outer, [owner], is_in):
            if describe(outer, owner, self.text, self.world, self.scope, names_another=bool(owner.fits)):
                return apart
            if outer.is_property or (outer.fits and all(fit.head > HeadMatch.NOUN for fit in outer.fits)):
                outer.fits, outer.unknown = [], False
                return [*apart, owner]
            self.keep_unrecorded(outer, owner, "in" if self.is_place(owner) else "of")
            _note_unrecorded(outer, owner.quote(self.text))
        if not owner.absorbed:
            _absorb(outer, owner)
        return apart


def _possible_outers(spans: list[Span], i: int, world: World) -> Iterator[Span]:
    """The phrases that this one may qualify, nearest first: in "the man with a hat on the left", hat and then man."""
    for span in reversed(spans[max(i - DEEPEST_NESTING, 0) : i]):
        # A word that is only part of some name outside the scope must not swallow what follows it.
        is_faint = span.unknown and all(fit.conflict == OUT_OF_SCOPE and not fit.name for fit in span.misses)
        is_here = span.head is not None and span.head.lex.role == Role.HERE
        if span.names_something and not (is_faint or is_here or only_qualifies(span, world)):
            yield span
        link = span.phrase.link
        if not span.phrase.attaches or link in ("and", "except", "not") or (link not in RELATIONS and span.fits):
            return


def _depth(span: Span) -> int:
    return 1 + max(map(_depth, span.qualifiers), default=0)


def _absorb(outer: Span, inner: Span) -> None:
    inner.absorbed = True
    outer.qualifiers.insert(0, inner)
    outer.start, outer.end = min(outer.start, inner.start), max(outer.end, inner.end)


def _note_unrecorded(span: Span, words: str) -> None:
    for fit in span.fits:
        fit.unrecorded += (words,)
