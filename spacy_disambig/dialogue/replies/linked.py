"""A span that the caller has linked picks that option, or those that are in it or belong to it."""

from dataclasses import replace

from spacy_disambig.dialogue.replies.question import OpenQuestion, Picked, Reply
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import Match
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.world.reach import Link


def with_links(question: OpenQuestion, chunked: Chunked) -> OpenQuestion:
    phrases = (each for phrase in chunked.phrases for each in (phrase, phrase.owner) if each)
    links = [phrase.chosen for phrase in phrases if phrase.chosen and phrase.entity]
    if not links:
        return question

    def entity_at(word: Word) -> str:
        return next((link.entity for link in links if word.start < link.end and link.start < word.end), "")

    def identify(words: list[Word]) -> Reply | None:
        said = {entity_at(word) for word in question.content(words) if entity_at(word) or not question.is_padding(word)}
        if len(said) != 1 or "" in said:
            return None
        picked = question.pool.where(lambda row: row.has_id_among(said))
        picked = picked or question.pool.where(lambda row: row.leads_to(Link.HOLDERS, said))
        return Reply(picked.afresh(Match("reply", origin=Picked("its id")))) if picked else None

    return replace(question, identify=identify)
