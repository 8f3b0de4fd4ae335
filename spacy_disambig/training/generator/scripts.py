"""The kinds of dialogue. Each is about one entity, and is short, so that all that context can bear on is known."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from spacy_disambig.lang.wording import fill
from spacy_disambig.lang.words import split_words
from spacy_disambig.training.generator import wording
from spacy_disambig.training.generator.scene import LabelledPhrase, Noun, Scene
from spacy_disambig.training.generator.sentences import Sentences
from spacy_disambig.types import Json

_T = TypeVar("_T")
_PRONOUN = re.compile(r"\{([^{}]+)\}")


class UnsuitableEntity(Exception):
    """This entity does not lend itself to this kind of dialogue."""


@dataclass(frozen=True, slots=True)
class Draft:
    """A turn: a sentence with a "{}" for each phrase."""

    template: str
    phrases: tuple[LabelledPhrase, ...]
    context: Json = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Writer:
    scene: Scene
    sentences: Sentences
    rows: list[int]  # of the whole world
    random: Random

    def pick(self, choices: Iterable[_T]) -> _T:
        if not (listed := list(choices)):
            raise UnsuitableEntity
        return self.random.choice(listed)

    def say(self, kind: str, *phrases: LabelledPhrase, **context: object) -> Draft:
        return Draft(self.pick(self.sentences[kind]), phrases, context)

    def request(self, phrase: LabelledPhrase, **context: object) -> Draft:
        """Now and then as a terse command, with no article or capitals."""
        if self.random.random() < 0.25:
            text = wording.without_article(phrase.text, self.scene.world.language).lower()
            return self.say("command", phrase._replace(text=text), **context)
        return self.say("request", phrase, **context)

    def name(self, row: int) -> LabelledPhrase:
        return self.pick(self.scene.names(row))

    def another(self, row: int) -> int:
        in_view = self.scene.world.scope(self.scene.scope) or set(self.random.choices(self.rows, k=5))
        return self.pick(sorted(in_view - {row}))

    def shared_noun(self, row: int) -> tuple[Noun, LabelledPhrase]:
        said = ((noun, self.scene.bare(noun)) for noun in self.scene.nouns(row))
        return self.pick((noun, bare) for noun, bare in said if bare and len(bare.rows) > 1 and row in bare.rows)

    def pronoun(self, row: int, name: LabelledPhrase) -> Draft:
        template = self.pick(self.sentences[self.pronoun_of(row, name)])
        world = self.scene.world
        word = fill(_PRONOUN.findall(template)[0], world.language, name.text)
        return Draft(_PRONOUN.sub("{}", template), (LabelledPhrase(word, "pronoun", (row,)),))

    def pronoun_of(self, row: int, name: LabelledPhrase) -> str:
        """What has a proper name and no type may be a person, and a plural is not "it"."""
        world = self.scene.world
        entity, profile = world.entities[row], world.profiles[row]
        is_thing = not profile.person and (entity.type or not profile.proper)
        if entity.pronoun:
            return entity.pronoun
        if is_thing and not any(word.lex.plural for word in split_words(name.text, world.language)):
            return "it"
        raise UnsuitableEntity

    def id_of(self, row: int) -> str:
        return self.scene.world.entities[row].id


def _meaning(row: int, said: LabelledPhrase, kind: str) -> LabelledPhrase:
    return LabelledPhrase(said.text, kind, (row,))


def by_name(writer: Writer, row: int) -> list[Draft]:
    return [writer.request(writer.name(row))]


def by_noun(writer: Writer, row: int) -> list[Draft]:
    return [writer.request(writer.pick(filter(None, map(writer.scene.bare, writer.scene.nouns(row)))))]


def two_names(writer: Writer, row: int) -> list[Draft]:
    """The second must have an article, or be one word: "the Chapel and Harbour Bell" may be two bells."""
    language = writer.scene.world.language
    names = writer.scene.names(writer.another(row))
    second = writer.pick(s for s in names if " " not in s.text or wording.without_article(s.text, language) != s.text)
    return [writer.say("pair", writer.name(row), second)]


def _narrowed(writer: Writer, row: int, kind: str) -> list[Draft]:
    noun = writer.pick(noun for noun in writer.scene.nouns(row) if len(noun.sure) > 1)
    return [writer.request(writer.pick(said for said in writer.scene.narrowed(row, noun) if said.kind == kind))]


def by_modifier(writer: Writer, row: int) -> list[Draft]:
    return _narrowed(writer, row, "modifier")


def by_qualifier(writer: Writer, row: int) -> list[Draft]:
    return _narrowed(writer, row, "qualifier")


def whole_set(writer: Writer, row: int) -> list[Draft]:
    return [writer.say("request", writer.pick(writer.scene.every(writer.pick(writer.scene.nouns(row)))))]


def by_pronoun(writer: Writer, row: int) -> list[Draft]:
    name = writer.name(row)
    return [writer.request(name), writer.pronoun(row, name)]


def by_pronoun_past_another(writer: Writer, row: int) -> list[Draft]:
    """The one in between takes another pronoun. "They" could be both, so it has no part in this."""
    other = writer.another(row)
    name, between = writer.name(row), writer.name(other)
    if len({writer.pronoun_of(row, name), writer.pronoun_of(other, between)} - {"they"}) < 2:
        raise UnsuitableEntity
    profiles = writer.scene.world.profiles
    if not set(profiles[row].genders.values()).isdisjoint(profiles[other].genders.values()):
        raise UnsuitableEntity
    return [writer.request(name), writer.request(between), writer.pronoun(row, name)]


def question_and_reply(writer: Writer, row: int) -> list[Draft]:
    """Afterwards, the same noun means what was answered."""
    scene, (noun, shared) = writer.scene, writer.shared_noun(row)
    reply = writer.pick([*scene.names(row), *scene.narrowed(row, noun, scene.word("one"))])
    again = [writer.request(_meaning(row, shared, "memory"))] if writer.random.random() < 0.4 else []
    return [writer.request(shared), writer.say("reply", _meaning(row, reply, "reply")), *again]


def reply_by_position(writer: Writer, row: int) -> list[Draft]:
    """The log gives the order of the options. Where they have numbers of their own, "the second" has two readings."""
    world, (_, shared) = writer.scene.world, writer.shared_noun(row)
    if any(word[0].isdigit() for option in shared.rows for word in world.profiles[option].words()):
        raise UnsuitableEntity
    options = writer.random.sample(shared.rows, len(shared.rows))
    ordinal = writer.pick(word for word, place in world.language.ordinals.items() if place == options.index(row) + 1)
    reply = LabelledPhrase(writer.scene.word("position", words=ordinal), "reply", (row,))
    return [writer.request(shared), writer.say("reply", reply, pending={"options": list(map(writer.id_of, options))})]


def by_location(writer: Writer, row: int) -> list[Draft]:
    """It is in the very place, and its rivals are known to be neither in that place nor around it."""
    world, (_, shared) = writer.scene.world, writer.shared_noun(row)
    place = writer.pick(filter(None, [world.place_of(row)]))
    for rival in set(shared.rows) - {row}:
        if world.place_of(rival) in (None, *world.holders(row)) or place in (
            writer.id_of(rival),
            *world.holders(rival),
        ):
            raise UnsuitableEntity
    return [writer.request(_meaning(row, shared, "location"), location=place)]


def by_recency(writer: Writer, row: int) -> list[Draft]:
    noun, shared = writer.shared_noun(row)
    again = _meaning(row, shared, "recency")
    if writer.random.random() < 0.3:
        return [writer.request(again, recent=[writer.id_of(row)])]
    first = writer.pick([*writer.scene.names(row), *writer.scene.narrowed(row, noun)])
    return [writer.request(first), writer.request(again)]


def by_concept(writer: Writer, row: int) -> list[Draft]:
    """A concept's name means the concept; after something that goes with just one of its children, that child."""
    scene, world = writer.scene, writer.scene.world
    concept = world.rows[writer.pick(filter(None, [world.entities[row].parent_concept]))]
    name = writer.pick(scene.own_names(concept))
    if not scene.scope and writer.random.random() < 0.5:
        return [writer.request(_meaning(concept, name, "concept"))]
    shared = {
        link for other in {concept, *world.children(concept)} - {row} for link in world.entities[other].associations
    }
    subject = writer.pick(
        link for link in world.entities[row].associations if link in world.rows and link not in shared
    )
    return [writer.request(writer.name(world.rows[subject])), writer.request(_meaning(row, name, "concept"))]


def contradicted(writer: Writer, row: int) -> list[Draft]:
    return [writer.request(writer.pick(writer.scene.contradicted(writer.pick(writer.scene.nouns(row)))))]


def misplaced(writer: Writer, row: int) -> list[Draft]:
    noun = writer.pick(writer.scene.nouns(row))
    return [writer.request(writer.pick(writer.scene.misplaced(noun, writer.another(row))))]


def out_of_scope(writer: Writer, _: int) -> list[Draft]:
    return [writer.request(writer.pick(writer.scene.out_of_view(writer.pick(writer.rows))))]


def after_small_talk(writer: Writer, row: int) -> list[Draft]:
    return [writer.say("small_talk"), *by_name(writer, row)]


Script = Callable[[Writer, int], list[Draft]]

# Each with its share of the dialogues, in a world that can fill them all.
SCRIPTS: dict[Script, int] = {
    **{by_name: 3, by_noun: 2, two_names: 1, by_modifier: 3, by_qualifier: 3, whole_set: 1},
    **{by_pronoun: 2, by_pronoun_past_another: 1, question_and_reply: 3, reply_by_position: 1},
    **{by_location: 2, by_recency: 2, by_concept: 1, contradicted: 1},
    **{misplaced: 1, out_of_scope: 1, after_small_talk: 1},
}
