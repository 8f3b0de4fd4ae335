"""Phrases whose meaning is beyond doubt among the entities in view.

A phrase is made from what the world says of one entity, and kept only if no other could fit it even loosely. Where the
answer would be a matter of taste, there is no phrase.
"""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from typing import NamedTuple

from spacy_disambig.lang.agreement import gender_of_name, gender_of_noun
from spacy_disambig.lang.wording import fill, inflect, with_adjective
from spacy_disambig.lang.words import Word, content_words, lexeme, split_words
from spacy_disambig.training.generator import wording
from spacy_disambig.types import TIERS, Status
from spacy_disambig.world.concealment import is_concealed, may_conceal
from spacy_disambig.world.world import World

MOST_OPTIONS = 5
_MOST_RIVALS = 200


class LabelledPhrase(NamedTuple):
    """A phrase with its label."""

    text: str
    kind: str
    rows: tuple[int, ...]
    status: Status = "resolved"
    table: "LabelledPhrase | None" = None  # in "the name of the author", which is a mention of its own


@dataclass(frozen=True, slots=True)
class Noun:
    text: str
    key: str
    sure: tuple[int, ...]  # the entities that are called this
    near: tuple[int, ...]  # those, and any other that has the word at all


class Scene:
    def __init__(self, world: World, scope: tuple[str, ...], nouns_of: Callable[[int], dict[str, str]]) -> None:
        self.world = world
        self._nouns_of = nouns_of
        self.scope = scope
        self._visible = world.scope(scope) if scope else None
        self._templates: dict[str, str] = world.language.generator["phrases"]

    def in_scope(self, rows: Set[int]) -> Set[int]:
        return rows if self._visible is None else self._visible & rows

    def seen(self, rows: Set[int]) -> tuple[int, ...]:
        rows = self.in_scope(rows)
        if may_conceal(self.world):
            rows = {row for row in rows if not is_concealed(self.world, row, frozenset())}
        return tuple(sorted(rows))

    def names(self, row: int) -> list[LabelledPhrase]:
        """The whole names that mean it in any context. A concept has none, since its name may mean its child."""
        return [] if self.world.children(row) else self.own_names(row)

    def own_names(self, row: int) -> list[LabelledPhrase]:
        own = (name for name in wording.names(row, self.world) if self._is_own(name, row))
        return [LabelledPhrase(wording.as_phrase(name, row, self.world), "name", (row,)) for name in own]

    def _is_own(self, name: str, row: int) -> bool:
        world = self.world
        key = world.key_of(name)
        if self.seen(world.named(key)) != (row,):
            return False
        # "The red ball" is also a way to say any "ball" that is red.
        last_word = key.rpartition(" ")[2]
        if last_word != key and self._could_fit(name, self.seen(world.named(last_word) - {row})):
            return False
        others = [world.profiles[other] for other in self.seen(world.having(key)) if other != row]
        is_said_to_be_shared = name in world.entities[row].ambiguous_aliases
        return not any(key in other.kinds or (is_said_to_be_shared and key in other.heads) for other in others)

    def nouns(self, row: int) -> Iterator[Noun]:
        if may_conceal(self.world) and is_concealed(self.world, row, frozenset()):
            return  # whether it is linked depends on the verb
        for key, text in self._nouns_of(row).items():
            near = self.seen(self.world.having(key))
            if self.world.language.grammar.gender and self._has_both_genders(key, near[:_MOST_RIVALS]):
                continue
            if len(near) <= _MOST_RIVALS and not any(map(self.world.children, near)):
                yield Noun(text, key, tuple(other for other in near if key in self._nouns_of(other)), near)

    def _has_both_genders(self, key: str, rows: tuple[int, ...]) -> bool:
        """Whether "el mago" takes in "la maga" is a matter of taste."""
        return len({self.world.profiles[row].genders.get(key) for row in rows} - {None}) > 1

    def _is_clear(self, noun: Noun) -> bool:
        """Each entity either is called this, or has the word only as a modifier."""
        profiles = (self.world.profiles[row] for row in noun.near if row not in noun.sure)
        return not any(noun.key in p.heads | p.second_heads | p.kinds or noun.key in p.names for p in profiles)

    def bare(self, noun: Noun) -> LabelledPhrase | None:
        """The noun alone, with no context: its one bearer, or a few that nothing in the world sets apart in rank."""
        world = self.world
        rows = self.seen(world.named(noun.key)) or noun.sure
        if not rows or len(rows) > MOST_OPTIONS or not self._is_clear(noun):
            return None
        text = wording.as_phrase(noun.text, rows[0], world)
        if len(rows) == 1:
            return (
                LabelledPhrase(text, "part of a name", rows)
                if noun.near == rows and not world.named(noun.key)
                else None
            )
        ranks = {(world.entities[row].prior, self._best_tier(row, noun.key)) for row in rows}
        are_distinct = len(set(map(world.appearance, rows))) == len(rows)
        return LabelledPhrase(text, "shared name", rows, "ambiguous") if len(ranks) == 1 and are_distinct else None

    def _best_tier(self, row: int, key: str) -> int | None:
        names = self.world.profiles[row].names.get(key, ())
        return min((TIERS.index(self.world.tier(row, key, name)) for name in names), default=None)

    def every(self, noun: Noun) -> list[LabelledPhrase]:
        """All that are called this. In a catalog, "all the dates" are a column's values, and no set of columns."""
        if any(row in self.world.catalog.kinds for row in noun.near):
            return []
        plural = wording.plural(noun.text, self.world.language) if noun.text.islower() else None
        bearers = self.seen(self.world.named(noun.key))
        is_a_name = any(name.plural for row in bearers for name in self.world.profiles[row].names[noun.key])
        if not plural or is_a_name or bearers not in ((), noun.sure) or len(noun.sure) < 2 or not self._is_clear(noun):
            return []
        templates = ("all", "both") if len(noun.sure) == 2 else ("all",)
        return [LabelledPhrase(self.word(template, noun=plural), "set", noun.sure) for template in templates]

    def narrowed(self, row: int, noun: Noun, said_as: str | None = None) -> Iterator[LabelledPhrase]:
        """The noun, or "one" in its place, with a trait, place or owner that only this entity has."""
        rivals = [other for other in noun.near if other != row]
        nouns = {"noun": noun.text, "said_as": noun.text if said_as is None else said_as}
        for trait in wording.traits(row, self.world):
            if not self._could_fit(trait.words, rivals) and noun.key not in self.world.key_of(trait.words).split():
                phrase = self.word(trait.template, words=trait.words, attribute=trait.attribute, **nouns)
                yield LabelledPhrase(phrase, "modifier", (row,))
        is_column = bool(self.world.catalog.of_kind([row], "column")) and said_as is None
        for template, holder in self._holders(row):
            if not self._could_fit(holder.text, rivals) and not (said_as and template == "owner"):
                phrase = self.word(template, words=holder.text, **nouns)
                yield LabelledPhrase(
                    phrase, "qualifier", (row,), table=holder if is_column and template == "part" else None
                )

    def _holders(self, row: int) -> Iterator[tuple[str, LabelledPhrase]]:
        world, entity = self.world, self.world.entities[row]
        if entity.location is not None:
            yield from (("place", LabelledPhrase(name, "name", ())) for name in self._place_names(entity.location))
        if entity.part_of is not None:
            owner = world.rows[entity.part_of]
            yield from (("owner" if world.profiles[owner].person else "part", s) for s in self.names(owner))

    def _place_names(self, place: str) -> list[str]:
        world = self.world
        if place in world.rows:
            return [] if world.profiles[world.rows[place]].person else [s.text for s in self.names(world.rows[place])]
        label = place.replace("_", " ")
        is_sayable = wording.is_plain(label, world.language) and not world.named(world.key_of(label))
        return [fill(world.language.questions["definite"], world.language, name=label)] if is_sayable else []

    def contradicted(self, noun: Noun) -> Iterator[LabelledPhrase]:
        """The noun with another colour or material than all its bearers have."""
        world, language = self.world, self.world.language
        for contrast in language.generator["contradicting"] if noun.text.islower() else ():
            words = [word for word, classes in language.contrasts.items() if contrast in classes]
            if all(wording.adjectives(row, world).intersection(words) for row in noun.near):
                for word in words:
                    if not (self.seen(world.named(word)) or self._could_fit(word, noun.near)):
                        yield LabelledPhrase(
                            self.word("adjective", noun=noun.text, words=word), "absent", (), "unknown"
                        )

    def misplaced(self, noun: Noun, place: int) -> list[LabelledPhrase]:
        """The noun in a place where none of its bearers is."""
        world, place_id = self.world, self.world.entities[place].id
        around = {place_id, *world.holders(place)}
        is_elsewhere = all(world.place_of(row) not in (None, *around) for row in noun.near)
        if not (is_elsewhere and noun.text.islower() and world.is_place(place)) or place in noun.near:
            return []
        names = [name for name in self._place_names(place_id) if not self._could_fit(name, noun.near)]
        return [
            LabelledPhrase(self.word("place", noun=noun.text, words=name), "absent", (), "unknown") for name in names
        ]

    def out_of_view(self, row: int) -> list[LabelledPhrase]:
        """The names of an entity outside the scope, where nothing inside has any of their words."""
        world, language = self.world, self.world.language

        def may_be_in_view(word: Word) -> bool:
            is_broad = word.key in language.gendered or word.key in language.generic_types  # "the man", "the thing"
            return is_broad or bool(self.in_scope(world.having(word.key)))

        names = (
            name for name in wording.names(row, world) if not any(map(may_be_in_view, content_words(name, language)))
        )
        return [LabelledPhrase(wording.as_phrase(name, row, world), "absent", (), "unknown") for name in names]

    def _could_fit(self, text: str, rows: Iterable[int]) -> bool:
        """Whether each word, or one that means the same, is anywhere on the record of one of these or its holders."""
        world, language = self.world, self.world.language
        words = content_words(text, language)
        meanings = [{word.key, word.lex.root, *language.synonyms.get(word.key, ())} for word in words]
        for row in rows:
            around = map(world.words_for, (*world.holders(row), *world.entities[row].associations))
            record = world.profiles[row].words().union(world.description(row), *around)
            if all(meaning & record for meaning in meanings):
                return True
        return False

    def word(self, template: str, **parts: str) -> str:
        """`noun` is what the other words agree with, and `said_as` is said in its place."""
        language, noun = self.world.language, parts.get("noun", "")
        parts["noun"] = parts.pop("said_as", noun)
        gender = gender_of_name(split_words(noun, language), language)
        if template == "adjective" and language.grammar.head_first:
            parts["noun"], parts["words"] = with_adjective(parts["noun"], parts["words"], language, gender), ""
        elif template == "attribute":
            parts["words"] = inflect(
                parts["words"], gender_of_noun(lexeme(parts["attribute"], language), language), False, language
            )
        return fill(self._templates[template], language, noun if parts["noun"] == noun else " ", gender, **parts)
