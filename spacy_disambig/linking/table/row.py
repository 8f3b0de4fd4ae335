"""A row of the table: one candidate, how the words fit it, and what can be asked about it."""

from collections.abc import Collection, Mapping, Sequence, Set
from typing import TYPE_CHECKING, TypeVar

from spacy_disambig.linking.match import BLANK, Match, Term
from spacy_disambig.types import Tier
from spacy_disambig.world import keys
from spacy_disambig.world.concealment import is_concealed
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.profile import Name, Profile
from spacy_disambig.world.reach import Link
from spacy_disambig.world.world import Cue, World

if TYPE_CHECKING:
    from spacy_disambig.world.block import Group

Value = TypeVar("Value")


class Row:
    """It is never changed. Any question about it gets the right answer in a world of any size.

    Among thousands of candidates, `index`, `id` and `entity` are slow, since each candidate has its own. The other
    questions, and those about one word of its `profile`, are answered from the index for many at once.
    """

    __slots__ = ("index", "match", "terms", "world")
    _group: "Group | None" = None

    def __init__(self, world: World, index: int, match: Match = BLANK, terms: tuple[Term, ...] = ()) -> None:
        self.world = world
        self.index = index  # its row in the world
        self.match = match
        self.terms = terms  # its evidence, once the features have been measured

    def _with(self, match: Match, terms: tuple[Term, ...] = ()) -> "Row":
        return Row(self.world, self.index, match, terms)

    @property
    def id(self) -> str:
        return self.world.ids[self.index]

    @property
    def entity(self) -> Entity:
        return self.world.entities[self.index]

    @property
    def profile(self) -> Profile:
        return self.world.profiles[self.index]

    @property
    def description(self) -> Set[str]:
        """The roots of its content words."""
        return self.world.description(self.index)

    @property
    def is_described(self) -> bool:
        return bool(self.entity.description)

    @property
    def pronoun(self) -> str | None:
        return self.entity.pronoun

    @property
    def owners_pronoun(self) -> str | None:
        owner = self.entity.part_of
        return owner and self.world.entities[self.world.rows[owner]].pronoun

    @property
    def prior(self) -> float:
        return self.entity.prior

    @property
    def parent_concept(self) -> str | None:
        return self.entity.parent_concept

    @property
    def is_concept(self) -> bool:
        return bool(self.world.children(self.index))

    @property
    def is_in_catalog(self) -> bool:
        return self.index in self.world.catalog.kinds

    @property
    def has_place_type(self) -> bool:
        return self.world.language.is_place_type(self.world.entities[self.index].type)

    @property
    def holds_things(self) -> bool:
        return self.world.holds_things(self.id)

    @property
    def is_place(self) -> bool:
        return self.world.is_place(self.index)

    @property
    def is_owner(self) -> bool:
        return self.world.is_owner(self.index)

    @property
    def is_part(self) -> bool:
        return self.entity.part_of is not None

    @property
    def is_placed(self) -> bool:
        return self.world.place_of(self.index) is not None

    @property
    def is_fitted(self) -> bool:
        """It is part of a thing, and has no place of its own."""
        return self.entity.location is None and any(not owner.is_bearer for owner in self._profiles_at(Link.OWNER))

    def has_type(self, kind: str) -> bool:
        """As its type or subtype is written."""
        return kind in (self.entity.type, self.entity.subtype)

    def is_of_sort(self, sort: str) -> bool:
        return self.world.is_of_sort(self.index, sort)

    def is_concealed(self, seen: frozenset[int]) -> bool:
        """Hidden or shut in, by anything but those that are `seen`."""
        return is_concealed(self.world, self.index, seen)

    @property
    def is_priced(self) -> bool:
        return not self.profile.measures.keys().isdisjoint(self.world.language.quantities.attributes.get("price", ()))

    @property
    def is_carried(self) -> bool:
        return any(profile.is_bearer for profile in self._profiles_at(Link.LOCATION))

    @property
    def is_borne(self) -> bool:
        """Somebody carries it, if only in a bag."""
        return any(profile.is_bearer for profile in self._profiles_at(Link.AROUND))

    @property
    def associations(self) -> list[str]:
        return sorted(set(self.entity.associations))

    @property
    def has_numbered_holder(self) -> bool:
        return any(profile.is_numbered for profile in self._profiles_at(Link.HOLDERS))

    @property
    def has_landmark(self) -> bool:
        """It is in, on or related to an entity that is no place."""
        world = self.world
        around = world.rows_of((*world.follow(self.index, Link.LOCATION), *self.entity.associations))
        return not all(Row(world, index).has_place_type for index in around)

    def is_among(self, indexes: Collection[int]) -> bool:
        return self.index in indexes

    def has_id_among(self, ids: Collection[str]) -> bool:
        return self.world.ids[self.index] in ids

    def look_up(self, by_id: Mapping[str, Value]) -> Value | None:
        return by_id.get(self.world.ids[self.index])

    def leads_to(self, link: str, ends: Set[str]) -> bool:
        """Whether a `Link` leads from it to any of these ids or labels."""
        return not ends.isdisjoint(self.world.follow(self.index, link))

    def ends_among(self, link: str, ends: Collection[str]) -> list[str]:
        """Which of a few ids or labels a `Link` leads to, in alphabetical order."""
        return sorted(filter(ends.__contains__, self.world.follow(self.index, link)))

    def first_around(self, places: Sequence[str]) -> str | None:
        """Of a few places, itself if it is one; or else the first that it is in."""
        if (own := self.world.ids[self.index]) in places:
            return own
        return next(filter(self.world.holders(self.index).__contains__, places), None)

    def is_held_by_one_named(self, key: str) -> bool:
        return any(key in profile.names for profile in self._profiles_at(Link.HOLDERS))

    def word_of_holder(self, word: str) -> tuple[bool, bool]:
        """Whether a place or an owner around it has this word in a name, and whether as its kind."""
        in_name = as_kind = False
        for profile in self._profiles_at(Link.HOLDERS):
            in_name, as_kind = in_name or word in profile.name_words, as_kind or word in profile.kinds
        return in_name, as_kind

    def has_associate_called(self, word: str) -> bool:
        return any(word in self.world.words_for(other) for other in self.entity.associations)

    def tier_of(self, key: str, name: Name) -> Tier:
        return self.world.tier(self.index, key, name)

    def cues_within(self, stems: Set[str]) -> list[tuple[Cue, str]]:
        """Its cues that these stems may hold, each with the form in which its author wrote it."""
        language = self.world.language
        return [
            (cue, text)
            for cue, text in self.world.cues(self.index).items()
            if (not cue or cue[0] in stems) and keys.roots_of(text, language) <= stems
        ]

    def _profiles_at(self, link: str) -> list[Profile]:
        world = self.world
        return [world.profiles[world.rows[end]] for end in world.follow(self.index, link) if end in world.rows]
