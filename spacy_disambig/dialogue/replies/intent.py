"""Tell a reply from a turn that merely shares a word with an option: "I'll be right back" picks no back door."""

from collections.abc import Iterator
from itertools import dropwhile

from spacy_disambig.dialogue.replies.bare import read_bare_reply
from spacy_disambig.dialogue.replies.negation import takes_back
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply, says
from spacy_disambig.dialogue.replies.ranges import ranges_about, read_ranges
from spacy_disambig.dialogue.replies.reader import read_label, read_reply
from spacy_disambig.dialogue.replies.variants import read_variant
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.mentions.phrase import Clause

LONGEST_REPLY = 60  # words


def find_reply(chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
    """None where the turn picks nothing. It may go on to something else: "the cheaper one, and a parka too"."""
    if (reply := _find_in_all(chunked, spans, question)) or len(chunked.words) > LONGEST_REPLY:
        return reply
    added = next((span for span in spans[1:] if is_addition(span, question)), None)
    if added is None or added.phrase.clause.sentence != chunked.clauses[0].sentence:
        return None
    world, end = question.world, added.phrase.link_start
    before = find_phrases(chunked.text[:end], world.vocabulary, world.language)
    return _find_in_all(before, [span for span in spans if span.end <= end], question) if before.words else None


def is_addition(span: Span, question: OpenQuestion) -> bool:
    """ "And a parka", where that is none of the options. With no determiner, "bread and butter" may be one thing."""
    phrase = span.phrase
    is_added = phrase.link == "and" and bool(phrase.determiner or phrase.count)
    return is_added and span.names_a_thing and not question.has_any(span.table)


def _find_in_all(chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
    """Of several sentences or commands, the last that picks counts."""
    if label := read_label(chunked, question):
        return label
    if len(chunked.words) > LONGEST_REPLY:
        return None
    if question.world.language.is_bare:
        return read_bare_reply(chunked, question)
    ranges = ranges_about(chunked, question)
    # The matcher may have taken a range out of the words, and what is left is then only part of the reply.
    is_whole = all(any(said.start <= word.start < said.end for word in chunked.words) for said in ranges)
    if is_whole and all(said.is_exact for said in ranges) and (variant := read_variant(chunked, question)):
        return variant
    if ranges:
        return read_ranges(
            ranges, chunked, question, lambda rest, left: read_variant(rest, left) or _find_in_parts(rest, spans, left)
        )
    return _find_in_parts(chunked, spans, question)


def _find_in_parts(chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
    parts = list(parts_of(chunked, question))
    for clauses in reversed(parts):
        words = [word for clause in clauses for word in clause.words]
        reply = read_reply(words, [word for word in chunked.words if word.start < words[0].start], question)
        if reply is None or (clauses is not parts[-1] and _is_signpost(reply, clauses)):
            continue
        start, end = reply.words[0].start, reply.words[-1].end
        inside = [span for span in spans if span.start < end and start < span.end]
        is_new = any(_is_own_request(clause, reply, question) for clause in clauses)
        if is_new or any(_names_another(span, reply, question) for span in inside):
            continue
        # "Isn't it 2?" may as well ask for 2.
        is_unclear = reply.refuses and reply.by_record and is_asked([w for w in words if not is_mark(w)], chunked)
        is_taken_back = not reply.refuses and takes_back(chunked.words, question)
        return Reply(EMPTY, words=reply.words) if is_unclear or is_taken_back else reply
    return None


def parts_of(chunked: Chunked, question: OpenQuestion) -> Iterator[list[Clause]]:
    """A sentence is a part, and so is a command within it: "the brass one | and open the chest"."""
    part: list[Clause] = []
    for clause in chunked.clauses:
        commands = clause.imperative and clause.verb not in question.world.language.replies["objecting"]
        if part and (clause.sentence != part[-1].sentence or commands):
            yield part
            part = []
        part.append(clause)
    yield part


def is_asked(words: list[Word], chunked: Chunked) -> bool:
    """Whether a question mark ends these words."""
    return bool(words) and chunked.text[words[-1].end :].lstrip().startswith("?")


def _is_signpost(reply: Reply, clauses: list[Clause]) -> bool:
    """The ordinal in "first, open the chest" picks nothing."""
    return len(reply.words) == 1 and reply.words[0].lex.ordinal and clauses[-1].words[-1].lex.role == Role.COMMA


def _is_own_request(clause: Clause, reply: Reply, question: OpenQuestion) -> bool:
    """Whether the clause is a command, a question or a remark, rather than a description."""
    language = question.world.language
    words = [
        word for word in clause.words if word.lex.role not in (Role.FILLER, Role.AND, Role.BUT) and not is_mark(word)
    ]
    words = list(dropwhile(lambda word: word.lex.form in language.replies["objecting"], words))
    if reply.any or all(word.start in reply.explained for word in words):
        return False
    if reply.may_be_a_remark or _is_in_passing(words, reply, question):
        return True
    opener, second = words[0], words[min(1, len(words) - 1)]
    if opener.lex.role == Role.QUESTION:
        return second.lex.role != Role.LINK  # "what about the red one?"
    if opener.lex.role == Role.RELATIVE and second.lex.role == Role.BE and words[-1].marked_as_name:
        return True  # "who is Elena?"
    if opener.lex.form in language.selecting and second.lex.role == Role.PROFORM:
        return True  # "which one is red?"
    is_pointing = any(word.lex.role in (Role.DEFINITE, Role.PROFORM) for word in words)
    is_about_here = opener.lex.role == Role.PRONOUN and words[-1].lex.role == Role.HERE
    if is_about_here and not is_pointing and question.is_documented:
        return True  # "it is cold in here"
    framing = language.replies["framing"] | language.replies["choosing"]
    if reply.refuses and reply.table.size > 1 and any(word.lex.root in framing - {question.verb} for word in words[:3]):
        return False  # "don't use red" may be a command of its own, so it narrows a question but does not settle it
    if clause.imperative and clause.verb not in language.replies["objecting"]:
        is_option_word = opener.start in reply.explained and second.lex.role != Role.DEFINITE  # "drop", "paint pot"
        picks_from_list = not reply.explained and clause.verb in (question.verb, *language.replies["choosing"])
        return not (is_option_word or picks_from_list)
    is_framed = clause.verb in framing
    if is_about_the_speakers(opener, language) or opener.lex.role in (Role.MODAL, Role.AUXILIARY):
        return not is_framed
    if opener.lex.role == Role.BE:
        is_about_it = second.lex.role in (Role.PRONOUN, Role.DEMONSTRATIVE)
        return not is_about_it or second.lex.form in language.replies["anyone"]
    return clause.prose and not is_framed and _tells_of_it(clause, words, reply, question)


def _tells_of_it(clause: Clause, words: list[Word], reply: Reply, question: OpenQuestion) -> bool:
    """ "It's the red one" says nothing else; "the red one is broken" does."""
    if not reply.explained or any(match.described for match in reply.table.matches):
        return False
    proforms = (i for i, word in enumerate(words) if i > 1 and word.lex.role == Role.PROFORM)
    if clause.verb and any(words[min(i + 1, len(words) - 1)].lex.role != Role.BE for i in proforms):
        return False  # "Elena recommends the red one"
    others = (word for word in words if not word.lex.role and word.start not in reply.explained)
    return not all(map(question.is_framing, others))


def _is_in_passing(words: list[Word], reply: Reply, question: OpenQuestion) -> bool:
    """A word on an option's record is used, but nothing is pointed out with it."""
    first = next((i for i, word in enumerate(words) if word.start in reply.explained), None)
    if first is None or not any(match.matched for match in reply.table.matches):
        return False
    if any(word.lex.role in (Role.DEFINITE, Role.DEMONSTRATIVE, Role.PROFORM) for word in words):
        return False
    if first == 0:  # "Tom called", "red is out", "Anna is here"
        last = words[-1]
        is_located = last.lex.role == Role.HERE and words[-2].lex.role == Role.BE
        return last.start not in reply.explained and (last.lex.role == Role.LINK or is_located)
    word, before = words[first], words[first - 1].lex.role
    is_title_word = reply.table.all(lambda row: row.profile.proper and not row.match.whole)
    is_ordinary = is_title_word and len(reply.explained) == 1 and bool(word.lex.tags) and not word.capital
    return before == Role.DEGREE or (before == Role.INDEFINITE and is_ordinary)  # "more salt", "some time"


def is_about_the_speakers(word: Word, language: Language) -> bool:
    return (
        language.pronouns.get(word.lex.form) in ("speaker", "addressee")
        and word.lex.role in (Role.SUBJECT, Role.PRONOUN)
        and word.lex.form not in language.owning_pronouns
    )


def _names_another(span: Span, reply: Reply, question: OpenQuestion) -> bool:
    """ "The red ball" is no answer about buttons, though one of them is red."""
    head = span.head
    if head is None or head.lex.role or head.lex.number is not None or head.start in reply.explained:
        return False
    if all(word.start in reply.explained for word in reply.words):
        return False
    if not span.table or span.rejected or any(match.described for match in reply.table.matches):
        return False
    return all(match.head <= HeadMatch.NOUN for match in span.table.matches) and not question.has_any(span.table)


def leaves_question_open(chunked: Chunked, language: Language) -> bool:
    """For a turn that picks and names nothing. "Hmm" and "the tall guy" keep the question; "never mind" doesn't."""
    words = [word for word in chunked.words if not is_mark(word)]
    replies = language.replies
    if says("cancelling", words, language) or (len(words) <= 2 and says("declining", words, language)):
        return False
    if says("refusing", words, language):  # "I can't decide"
        return True
    hesitating = replies["hesitating"] | replies["agreeing"] | replies["correcting"]
    content = [word for word in words if not word.lex.role and hesitating.isdisjoint((word.lex.root, word.lex.form))]
    if not content:
        return not (len(words) == 1 and words[0].lex.role == Role.SUBJECT)  # a game's one-letter command
    is_fragment = not chunked.verb and not any(clause.prose for clause in chunked.clauses)
    is_one_word = len(content) == 1 and Pos.BASE_FORM not in content[0].lex.tags and len(words) <= 2
    return is_fragment and (words[0].lex.role == Role.DEFINITE or is_one_word)
