"""All that a dialogue does differently for another kind of world goes through one object."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING

from spacy_disambig.dialogue.labels import label_entities
from spacy_disambig.dialogue.questions import MOST_OPTIONS, with_question, word_question
from spacy_disambig.dialogue.replies.indirect import read_indirectly
from spacy_disambig.dialogue.replies.intent import find_reply
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.dialogue.replies.spellings import with_spellings
from spacy_disambig.dialogue.rewriting import name_in_place
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.types import Mention, Option
from spacy_disambig.world.world import World

if TYPE_CHECKING:
    from spacy_disambig.dialogue.resolver import Resolver


class Adapter:
    """For people, places and things. sql/adapter.py has the one for a database."""

    glue: Set[str] = frozenset()  # nouns that stand for no entity, and so are never reported as unlinked

    def __init__(self, world: World) -> None:
        self.world = world
        self.speaker: str | None = None  # of the turn; a question calls them "you"

    def resolve_request(self, chunked: Chunked, resolver: "Resolver") -> list[Slot]:
        """A turn as a request of its own."""
        return resolver.resolve_all(resolver.situation.spans)

    def ask(self, mention: Mention, indexes: Sequence[int], noun: str = "", by_group: bool = False) -> Mention:
        """The mention with a question about these entities. `noun` and `by_group` are as for `questions.ask`."""
        return with_question(mention, indexes, self.world, noun, by_group, self.speaker)

    def offer(self, mention: Mention, entities: Sequence[str]) -> Mention:
        """The same with an option for each of these, in this order, as the caller has put them."""
        world = self.world
        known = [entity for entity in entities if entity in world.rows]
        labels = dict(zip(known, label_entities(world.rows_of(known), world, "", self.speaker), strict=True))
        options = tuple(Option(labels.get(entity, entity), (entity,)) for entity in entities)
        question = word_question([option.label for option in options[:MOST_OPTIONS]], len(options), world)
        return replace(mention, question=question, options=options)

    def count_pages(self, mention: Mention) -> int:
        """Of its question."""
        return 1

    def word_page(self, mention: Mention, page: int) -> str:
        return mention.question or ""

    def page_asked_for(self, chunked: Chunked, mention: Mention, page: int) -> int | None:
        """Where the turn only asks for another page of the question."""
        return None

    def with_spellings(self, question: OpenQuestion, text: str) -> OpenQuestion:
        """The question, able to take an amount or a model number in any spelling."""
        return with_spellings(question, text)

    def read_reply(self, chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
        """None where the turn picks nothing outright."""
        return find_reply(chunked, spans, question)

    def read_description(
        self, direct: Reply | None, chunked: Chunked, spans: list[Span], question: OpenQuestion
    ) -> Reply | None:
        """The turn as a reply that describes an option, or else `direct`."""
        return read_indirectly(direct, chunked, spans, question)

    def may_be_restated(self, slot: Slot) -> bool:
        """Whether the request, said again with a better phrase, answers the question about this."""
        return True

    def after_answer(
        self, exchange: Exchange, asked: Slot, picked: tuple[Option, ...], resolver: "Resolver"
    ) -> Exchange:
        """What an answer about the exchange's latest slot, which was `asked` before it, does to the rest."""
        return exchange

    def name_for(self, slot: Slot, quotes: str) -> str:
        """What to write for a mention in the finished request. Nothing where its own words should stay."""
        return name_in_place(slot, self.world)
