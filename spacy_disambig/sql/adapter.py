"""The one door between the dialogue and statements about a database. What is not in the catalog is left as it was."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from spacy_disambig.dialogue.adapter import Adapter
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.dialogue.replies.reader import read_label
from spacy_disambig.dialogue.resolver import Resolver
from spacy_disambig.dialogue.rewriting import entities_to_name, owns_next_word
from spacy_disambig.dialogue.state import Exchange, Slot, count_pages
from spacy_disambig.lang.language import Language
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.sql.binding import Target
from spacy_disambig.sql.questions import offer_targets, turn_page, word_page
from spacy_disambig.sql.replies import Identifiers
from spacy_disambig.sql.resolver import bind_again, resolve_request
from spacy_disambig.sql.writing import qualified_name
from spacy_disambig.types import Mention, Option
from spacy_disambig.world.world import World


def adapter_for(world: World) -> Adapter:
    return SqlAdapter(world) if world.catalog.kinds else Adapter(world)


@cache
def _words_about_data(language: Language) -> frozenset[str]:
    lists = (language.catalog_words[name] for name in ("commands", "glue", "counting", "aggregating", "directions"))
    return frozenset(language.catalog_kinds).union(*lists)


class SqlAdapter(Adapter):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.glue = _words_about_data(world.language)

    def resolve_request(self, chunked: Chunked, resolver: Resolver) -> list[Slot]:
        slots = resolve_request(chunked, resolver)
        return super().resolve_request(chunked, resolver) if slots is None else slots

    def ask(self, mention: Mention, indexes: Sequence[int], noun: str = "", by_group: bool = False) -> Mention:
        if by_group or not all(index in self.world.catalog.kinds for index in indexes):
            return super().ask(mention, indexes, noun, by_group)
        return offer_targets(mention, list(map(Target, indexes)), self.world)

    def offer(self, mention: Mention, entities: Sequence[str]) -> Mention:
        indexes = self.world.rows_of(entities)
        is_catalog = len(indexes) == len(entities) and self.world.catalog.has_all(entities)
        return self.ask(mention, indexes) if is_catalog else super().offer(mention, entities)

    def count_pages(self, mention: Mention) -> int:
        return count_pages(mention) if self._is_paged(mention) else 1

    def word_page(self, mention: Mention, page: int) -> str:
        return word_page(mention, page, self.world) if page > 1 else super().word_page(mention, page)

    def page_asked_for(self, chunked: Chunked, mention: Mention, page: int) -> int | None:
        if not self._is_paged(mention):
            return None
        return turn_page(chunked.words, page, count_pages(mention), self.world.language)

    def with_spellings(self, question: OpenQuestion, text: str) -> OpenQuestion:
        """An identifier must be spelt as it is."""
        return question

    def read_reply(self, chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
        if not self._is_about_catalog(question):
            return super().read_reply(chunked, spans, question)
        names = Identifiers(chunked, question)
        if names.is_new_statement():
            return read_label(names.chunked, question)
        reply = super().read_reply(names.chunked, spans, replace(question, is_numbered=True, identify=names.pick))
        if reply is not None:
            # "1 or 2" is no licence to choose, and a place in SQL has room for one name.
            reply.any, reply.many = False, reply.many and not names.request.is_sql
        return reply

    def read_description(
        self, direct: Reply | None, chunked: Chunked, spans: list[Span], question: OpenQuestion
    ) -> Reply | None:
        """A table is never picked by the likeliest description."""
        return (
            direct if self._is_about_catalog(question) else super().read_description(direct, chunked, spans, question)
        )

    def may_be_restated(self, slot: Slot) -> bool:
        """A statement that is said again is a new statement."""
        return not self.world.catalog.has_all(slot.pool)

    def after_answer(self, exchange: Exchange, asked: Slot, picked: tuple[Option, ...], resolver: Resolver) -> Exchange:
        return bind_again(exchange, asked, picked, resolver) if exchange.is_statement else exchange

    def name_for(self, slot: Slot, quotes: str) -> str:
        world = self.world
        entities = entities_to_name(slot.mention, world)
        if not world.catalog.has_all(entities):
            return super().name_for(slot, quotes)
        if owns_next_word(slot.mention, world.language):
            return ""  # in "its region", the column's own path says whose
        return ", ".join(qualified_name(Target(world.rows[entity]), world.catalog, quotes) for entity in entities)

    def _is_paged(self, mention: Mention) -> bool:
        return self.world.catalog.has_all(entity for option in mention.options for entity in option.entities)

    def _is_about_catalog(self, question: OpenQuestion) -> bool:
        return bool(question.pool) and question.pool.all(lambda row: row.is_in_catalog)
