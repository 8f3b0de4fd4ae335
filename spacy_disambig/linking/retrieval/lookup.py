"""Find the entities that a head and its modifiers allow, each once, at its best tier."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import islice

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.attributes import plain_traits, stems
from spacy_disambig.linking.comparison.words import NGram, Said, apply_modifiers
from spacy_disambig.linking.match import OUT_OF_SCOPE, Fit, HeadMatch, least_unexplained
from spacy_disambig.linking.table.groups import by_words, first_by_id, gather
from spacy_disambig.types import TIERS, Tier
from spacy_disambig.world.block import Group
from spacy_disambig.world.keys import NAME, WORD
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.profile import Name
from spacy_disambig.world.world import World

Scope = Set[int] | None  # None: the whole world
_MOST_REMEMBERED = 500  # entities in one result
_MOST_OUTSIDE = 10  # near misses from outside the scope


@dataclass(slots=True)
class Found:
    fits: list[Fit] = field(default_factory=list)
    misses: list[Fit] = field(default_factory=list)

    @property
    def explains_all(self) -> bool:
        return bool(self.fits) and not self.fits[0].unexplained

    @property
    def best_head(self) -> HeadMatch:
        return min([fit.head for fit in fits]) if (fits := self.fits or self.misses) else HeadMatch.NONE


def look_up(words: Sequence[Word], head: Word | None, world: World, scope: Scope) -> Found:
    """With no head ("the red one"), every word is a modifier."""
    if head is not None and head.lex.role == Role.CODE:
        return _look_up_id(head.text, world, scope)
    if head is not None and is_strange(head, world):
        return Found()
    if not isinstance(scope, frozenset | None):
        return _look_up_words(words, head, world, scope)
    key = (
        scope,
        *[
            (w.text, w.lex.form, w.lex.role, w.possessive, w.joined, w.capital, w.marked_as_name, w is head)
            for w in words
        ],
    )
    found: Found | None = world.memo.get(key)
    if found is None:
        found = _look_up_words(words, head, world, scope)
        if len(found.fits) + len(found.misses) > _MOST_REMEMBERED:
            return found
        world.memo.keep(key, found)
    return Found([fit.copy() for fit in found.fits], [fit.copy() for fit in found.misses])  # later rules change them


def is_strange(word: Word, world: World) -> bool:
    """A content word that no entity has, nor any synonym of it."""
    lex, vocabulary = word.lex, world.vocabulary
    return not (
        lex.role or lex.key in vocabulary.words or lex.key in world.language.synonyms or lex.key in vocabulary.names
    )


def _look_up_words(words: Sequence[Word], head: Word | None, world: World, scope: Scope) -> Found:
    said = Said(words, world)
    candidates = _candidates(said, head)
    if isinstance(candidates, Group):
        in_scope = candidates.bits if scope is None else candidates.block.within(scope)
        found = _sift(_fit_crowd(candidates.part(in_scope), said, head))
    else:
        found = _sift(_fit(row, said, head) for row in (candidates if scope is None else candidates & scope))
    if scope is not None and head is not None and not found.explains_all:
        # "The cue ball" is no name for the golden ball if there is a cue ball somewhere else.
        weakest = max(HeadMatch.NOUN, min(found.best_head, HeadMatch.SECOND_NOUN))
        if outside := _fitting_every_word(candidates, scope, said, head, weakest):
            for fit in found.fits:
                fit.conflict = "the words fit something outside the scope"
            return Found([], found.fits + found.misses or outside)
    return found


def _fit_crowd(group: Group, said: Said, head: Word | None) -> Iterator[Fit]:
    crowd, world = group.block, said.world
    cuts = [*by_words(crowd, said.words, world, head), crowd.among(world.rows_of([_as_an_id(said)]))]
    for blank in gather(group, cuts):
        if (fit := _fit(blank.row, said, head)) is not None:
            fit.group = blank.group
            yield fit


def _fitting_every_word(
    candidates: Set[int] | Group, scope: Set[int], said: Said, head: Word, weakest: HeadMatch
) -> list[Fit]:
    """The first few outside the scope."""
    world = said.world
    keys = (said.words[i].key for i in said.content)
    if not all(key in world.vocabulary.words or key in world.language.synonyms for key in keys):
        return []
    tried: Iterable[Fit | None]
    if isinstance(candidates, Group):
        tried = _fit_crowd(candidates.part(candidates.bits & ~candidates.block.within(scope)), said, head)
    else:
        tried = (_fit(row, said, head) for row in sorted(candidates - scope, key=world.ids.__getitem__))
    fitting = (fit for fit in tried if fit and fit.head <= weakest and not (fit.unexplained or fit.conflict))
    enough = fitting if isinstance(candidates, Group) else islice(fitting, _MOST_OUTSIDE)
    fits = first_by_id(list(enough), _MOST_OUTSIDE, world)
    for fit in fits:
        fit.conflict = OUT_OF_SCOPE
    return fits


def _look_up_id(entity_id: str, world: World, scope: Scope) -> Found:
    fit = Fit(world.rows[entity_id], "exact_id", HeadMatch.NAME, whole=True)
    if scope is None or fit.row in scope:
        return Found([fit])
    fit.conflict = OUT_OF_SCOPE
    return Found([], [fit])


def _candidates(said: Said, head: Word | None) -> Set[int] | Group:
    world, language = said.world, said.world.language
    words = [said.words[i] for i in said.content] if head is None else [head]
    forms = {form for word in words for form in language.synonyms.get(word.key, (word.key,))}
    for word in words if head is None else ():  # "the bearded one", "with black hair"
        forms.update(stems(word, language), language.shades.get(word.key, ()))
    names = [] if head is None else [span.key for span in said.names[:1]]
    having = [*map(world.having, forms), *map(world.named, names)]
    is_few = max(map(len, having), default=0) <= MANY
    if head is not None and is_few:
        return set().union(*having)
    keys = {WORD + form for form in forms if world.having(form)}
    if head is not None:
        # A name that adds nobody must not make another crowd, which would take time.
        keys.update(NAME + name for name in names if head.key not in name.split() or head.lex.role)
        return world.blocks.having(keys)
    if is_few:
        rows = set[int]().union(*having)
        holders = [world.ids[row] for row in rows if world.is_place(row) or world.is_owner(row)]  # "the yard one"
        if len(inside := list(islice(world.walk_inside(holders), MANY + 1))) <= MANY:
            return rows.union(inside)
    return world.blocks.having_or_inside(keys)


def _sift(fits: Iterable[Fit | None]) -> Found:
    found = Found()
    for fit in fits:
        if fit is not None:
            (found.misses if fit.conflict else found.fits).append(fit)
    found.fits = least_unexplained(found.fits)
    weakest = max(found.best_head, HeadMatch.NOUN)
    found.fits = [fit for fit in found.fits if fit.head <= weakest]
    return found


def _fit(row: int, said: Said, head: Word | None) -> Fit | None:
    if head is None:
        fit = apply_modifiers(Fit(row), said)
        return fit if fit.matched else None
    world, profile = said.world, said.world.profiles[row]
    position = next(i for i, word in enumerate(said.words) if word is head)
    fit, used = Fit(row, head=_role(head, row, world)), {position}
    spans = [span for span in said.names if span.key in profile.names]
    around_head = [span for span in spans if position in span.positions]
    # In "the Kingfisher tavern", the head only says what kind of thing the name belongs to.
    for span in (*around_head[:1], *(spans[:1] if fit.head == HeadMatch.NOUN or around_head else ())):
        name, tier = _best_name(row, span, said)
        if name is not None:
            if fit.name is None or (len(span.positions) > len(used) and position not in span.positions):
                fit.name, fit.tier = name, tier
            if fit.head != HeadMatch.NAME or not used.issuperset(span.positions):
                fit.whole = len(span.positions) == len(said.words)
            fit.head = HeadMatch.NAME
            used.update(span.positions)
        elif position in span.positions:
            fit.head = min(fit.head, HeadMatch.NOUN)
    if fit.head == HeadMatch.NONE:
        return None
    if fit.head != HeadMatch.NAME and profile.proper and head.key not in profile.kinds and _is_a_value(said):
        return None  # "Leeds" is a city on record, not a short name for Hotel Leeds
    if _is_its_id(row, said):
        fit.tier, fit.head, fit.whole = "exact_id", HeadMatch.NAME, True
    apply_modifiers(fit, said, used)
    if fit.head == HeadMatch.MODIFIER and (
        fit.conflict or fit.unexplained or not (head.lex.tags[:1] == Pos.NOUN or _are_its_own_words(row, said))
    ):
        return None  # "piano" can stand for the piano stool, but "the old piano" is something else
    return fit


def _is_a_value(said: Said) -> bool:
    return said.words[0].capital and bool(said.world.attributes_with(said.spans[0].key))


def _are_its_own_words(row: int, said: Said) -> bool:
    profile, synonyms = said.world.profiles[row], said.world.language.synonyms
    own = profile.name_words | profile.traits()
    return all(not own.isdisjoint(synonyms.get(said.words[i].key, [said.words[i].key])) for i in said.content)


def _role(head: Word, row: int, world: World) -> HeadMatch:
    profile = world.profiles[row]
    if is_label(head):
        return HeadMatch.NONE
    if head.key in profile.heads or head.key in profile.kinds:
        return HeadMatch.NOUN
    if head.key in profile.second_heads:
        return HeadMatch.SECOND_NOUN
    is_shop_name = head.possessive and profile.proper  # "Tanner's", for Tanner's Grill
    if (head.key in profile.landmarks and not is_shop_name) or head.lex.number is not None:
        return HeadMatch.NONE
    words = world.language.synonyms.get(head.key, {head.key})
    is_trait = not words.isdisjoint(profile.adjectives) or (
        head.key in world.language.contrasts and not words.isdisjoint(plain_traits(profile, world.language))
    )
    return HeadMatch.MODIFIER if is_trait or not words.isdisjoint(profile.name_words) else HeadMatch.NONE


def _best_name(row: int, span: NGram, said: Said) -> tuple[Name | None, Tier]:
    """The best of the entity's names with this key. A singular is only part of a plural name: "button", "buttons"."""
    world = said.world
    plural = any(said.words[i].lex.plural for i in span.positions)
    names = [name for name in world.profiles[row].names[span.key] if plural or not name.plural]
    if not names:
        return None, "partial_name"
    best = min(names, key=lambda name: (name.plural != plural, TIERS.index(world.tier(row, span.key, name))))
    return best, world.tier(row, span.key, best)


def _as_an_id(said: Said) -> str:
    return "".join(("-" if word.joined else " ") + word.text for word in said.words)[1:]


def _is_its_id(row: int, said: Said) -> bool:
    """An id that is also a shared word ("guests") competes like any alias."""
    world = said.world
    if _as_an_id(said) != world.ids[row]:
        return False
    key = said.spans[0].key
    return all(other == row for other in world.named(key)) and not world.is_shared_word(row, key)
