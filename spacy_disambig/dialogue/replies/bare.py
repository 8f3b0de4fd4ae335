"""Read a reply with no grammar: a number, or words that are true of an option."""

from dataclasses import replace
from itertools import pairwise

from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.dialogue.replies.reader import read_reply
from spacy_disambig.lang.words import Word, is_mark, lexeme
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.mentions.endings import bases_in_name


def read_bare_reply(chunked: Chunked, question: OpenQuestion) -> Reply | None:
    """Another content word makes it a new request. A stop word may mean "not", so then the question is asked again."""
    words = [_as_offered(word, question) for word in chunked.words]
    if (reply := read_reply(words, [], question)) is None:
        return None
    articles = _before_names(question)
    unexplained = [
        word
        for word in words
        if not (is_mark(word) or word.start in reply.explained or word.lex.number is not None or word.key in articles)
    ]
    if not all(word.lex.role for word in unexplained):
        return None
    return Reply(EMPTY, words=reply.words) if unexplained else reply


def _as_offered(word: Word, question: OpenQuestion) -> Word:
    """Take a guessed ending off a word, if an option has the word that is left."""
    world = question.world
    for base in bases_in_name(word, world.vocabulary, world.language):
        if any(base in row.profile.words() for row in question.sample):
            return word if base == word.key else replace(word, lex=lexeme(base, world.language))
    return word


def _before_names(question: OpenQuestion) -> set[str]:
    """The stop words that the request has right before a name. They are articles and prepositions."""
    request = find_phrases(question.request, question.world.vocabulary, question.world.language)
    starts = {phrase.start for phrase in request.phrases}
    return {word.key for word, after in pairwise(request.words) if after.start in starts and word.lex.role}
