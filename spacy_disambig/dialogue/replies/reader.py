"""Read a sentence as a reply: set aside what it takes back or denies, and see what the rest is true of."""

from dataclasses import replace
from itertools import groupby

from spacy_disambig.dialogue.labels import label_key
from spacy_disambig.dialogue.replies.choices import choose_several, is_bare_choice, is_minus, read_choice
from spacy_disambig.dialogue.replies.negation import Stretch, denies, split_denials
from spacy_disambig.dialogue.replies.pointers import follow_pointers
from spacy_disambig.dialogue.replies.positions import is_count, read_positions
from spacy_disambig.dialogue.replies.question import (
    OpenQuestion,
    Picked,
    Reply,
    best_explained,
    explains,
    picking_the_rest,
    words_explained,
)
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.periods import read_periods
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.types import Option


def read_label(chunked: Chunked, question: OpenQuestion) -> Reply | None:
    """An option's own label picks it, whatever else its words could mean."""
    language, words = question.world.language, chunked.words
    if not question.options:
        return None
    for key in (str.strip, str.casefold, lambda text: label_key(text, language)):
        said = key(chunked.text)
        found = [option for option in question.options if key(option.label) == said]
        if len(found) == 1 and words:
            reply = question.choose("its label", found)
            reply.words = [word for word in words if not is_mark(word)] or words
            reply.explained = {word.start for word in words}
            return reply
    return None


def _list_items(words: list[Word]) -> list[list[Word]]:
    return [
        list(part)
        for is_divider, part in groupby(words, lambda word: word.lex.role in (Role.AND, Role.COMMA, Role.BREAK))
        if not is_divider
    ]


def read_reply(sentence: list[Word], before: list[Word], question: OpenQuestion) -> Reply | None:
    """None where these words pick nothing. `before` is the turn's earlier sentences."""
    sentence = without_retractions(sentence, question)
    words = [word for word in sentence if not is_mark(word)]
    if not words or question.says("cancelling", words):
        return None
    if _is_set_phrase(words, question):
        is_yes = len(question.options) == 1 and question.says("agreeing", words)
        return Reply(question.pick("agreeing"), words=words) if is_yes else None
    stretches = list(split_denials(sentence, question))
    if question.says("indifferent", words):
        reply: Reply | None = Reply(question.pick("any"), any=True)
    else:
        if any(stretch.is_denied for stretch in stretches):  # "Not red. Not blue."
            stretches += [stretch for stretch in split_denials(before, question) if stretch.is_denied]
        reply = _read_stretches(stretches, words, question)
    if reply is not None:
        reply.words = without_padding(words, reply, question)
    return reply


def _is_set_phrase(words: list[Word], question: OpenQuestion) -> bool:
    """ "All right" is neither all of them nor the one on the right."""
    language, phrase = question.world.language, " ".join(word.lex.form for word in words)
    return len(words) > 1 and (language.roles.get(phrase) == Role.FILLER or phrase in language.replies["idioms"])


def without_retractions(sentence: list[Word], question: OpenQuestion) -> list[Word]:
    """Leave out what "no wait" takes back, and a closing ", right?"."""
    words = [word for word in sentence if word.lex.role != Role.STOP]
    if len(words) > 2 and question.world.language.roles.get(f"{words[0].lex.form} {words[1].lex.form}") == Role.FILLER:
        words = words[2:]  # "all right, ..."
    if len(words) > 2 and words[-2].lex.role == Role.COMMA and question.says("agreeing", words[-1:]):
        words = words[:-2]
    restarts = (
        i for i, word in enumerate(words) if question.says("objecting", [word]) and not question.says("wrong", [word])
    )
    fresh = [
        i
        for i in restarts
        if question.content(words[i + 1 :]) and not denies(words[i], words[:i], words[i + 1 :], question)
    ]
    return words[fresh[-1] + 1 :] if fresh else words


def _read_stretches(stretches: list[Stretch], words: list[Word], question: OpenQuestion) -> Reply | None:
    """What the wanted words pick among the options that the denied ones leave."""
    wanted = _wanted_words(stretches)
    unclear = [stretch for stretch in stretches if _names_unclearly(stretch, question)]
    unwanted = unclear or [stretch for stretch in stretches if stretch.is_denied]
    found = [_named(item, question) for stretch in unwanted for item in _list_items(stretch.words)]
    refused = frozenset[int]().union(*(rows for rows, _ in found))
    if not (refused or any(is_exact for _, is_exact in found)):
        return _read_wanted(wanted, question)
    left = question.pool.where(lambda row: not row.is_among(refused))
    reply = None if unclear else _read_wanted(wanted, replace(question, pool=left))
    if reply is None:
        reply = Reply(left if refused and not unclear else EMPTY, by_record=False)
        is_weak = left.size == question.pool.size or any(stretch.is_remark for stretch in unwanted)
        reply.may_be_a_remark = is_weak and reply.table.size == 1
    denied = [word for stretch in unwanted for word in stretch.words]
    reply.by_record = _is_on_record(denied, question) or (reply.by_record and _is_on_record(wanted, question))
    reply.table = picking_the_rest(reply.table.where(lambda row: not row.is_among(refused)), "ruling out the rest")
    # Only a reply names an option exactly, unless it repeats the command: "don't pull the second one".
    is_sure = all(is_exact for _, is_exact in found) and not any(word.lex.root == question.verb for word in denied)
    reply.explained |= {word.start for word in (words if is_sure else denied)}
    reply.refuses = True
    return reply


def _names_unclearly(stretch: Stretch, question: OpenQuestion) -> bool:
    """The subject of "the captain isn't young" is only part of a description, unless an option goes by it."""
    may_name = stretch.is_unclear and (stretch.is_denied or _is_on_record(stretch.words, question))
    return may_name and bool(_named(stretch.words, question)[0])


def _wanted_words(stretches: list[Stretch]) -> list[Word]:
    """Of the marks, only a comma between words and a minus sign matter."""
    words = [word for stretch in stretches if not stretch.is_denied for word in stretch.words]
    return [
        word
        for i, (word, after) in enumerate(zip(words, words[1:] + words[-1:], strict=True))
        if not (is_mark(word) or word.lex.role == Role.BUT)
        or (i and word.lex.role == Role.COMMA)
        or is_minus(word, after)
    ]


def _named(words: list[Word], question: OpenQuestion) -> tuple[frozenset[int], bool]:
    """The options that some words single out, and whether they do so exactly: by an identifier or a bare position."""
    content = question.content(words)
    positions = read_positions(words, len(question.options), question.world.language) if len(content) <= 2 else None
    options = (question.options[i] for i in positions or () if 0 <= i < len(question.options))
    listed = frozenset(question.world.rows_of([entity for option in options for entity in option.entities]))
    is_position = bool(positions) and is_bare_choice(words, question)
    if not (is_position and question.is_numbered):
        if (reply := question.identify(words)) is not None:
            return reply.table.indexes(), True
        described = best_explained(question.try_words(content)).where(lambda row: words_explained(row.match))
        described = described if content else follow_pointers(words, words, question.pool, question)  # "not mine"
        if 0 < described.size < question.pool.size:
            return described.indexes(), False
    return listed, is_position


def _read_wanted(words: list[Word], question: OpenQuestion) -> Reply | None:
    if question.is_numbered and is_bare_choice(words, question) and (choice := read_choice(words, [], question)):
        return choice
    if (identified := question.identify(words)) is not None:
        identified.explained = {word.start for word in words}
        return identified
    content = question.content(words)
    trials = question.try_words(content)
    explained = {word.start for word in content if any(explains(match, word) for match in trials.matches)}
    unexplained = [word for word in content if word.start not in explained and not question.is_framing(word)]
    tells_apart = len({(match.matched, match.described) for match in trials.matches}) > 1
    # "The second" is a place in the list, though one description tells of a second edition.
    is_bare = all(
        word.lex.number is not None
        or word.key in question.kinds
        or question.is_framing(word)
        or word.lex.form in question.world.language.reply_positions
        for word in content
    )
    is_position = is_bare and len({match.matched for match in trials.matches}) == 1
    if len(words) == 2 and is_count(words[1], words[0], question.world.language):  # "las tres" is not number 3
        return read_choice(words, [], question)
    if (is_position or not tells_apart) and (choice := read_choice(words, unexplained, question)):
        choice.by_record = not _counts_something_else(words, question)
        return choice
    table = trials.where(lambda row: not row.match.conflict) or trials.where(lambda row: row.match.described)
    reply = _read_list(words, table, question)
    if reply is None:
        pointed = follow_pointers(words, unexplained, table, question)
        # "Oil the lever for me" has a word that is true of every lever, but says nothing about which.
        is_telling = tells_apart and len(unexplained) <= 2 * len(explained)
        is_about_them = bool(explained) and (not unexplained or is_telling)
        is_described = any(match.described for match in table.matches)
        if not (pointed or is_about_them or is_described or _is_shaped_as_reply(words, unexplained, question)):
            return None
        table = best_explained(pointed or table.where(lambda row: words_explained(row.match) or not explained))
        table = table.compared(lambda row: _as_picked(row.match, bool(pointed)))
        is_plural = any(word.lex.role == Role.PROFORM and word.lex.number is None for word in words)
        reply = Reply(table, many=is_plural or question.says("all", words[:2] if question.is_documented else words))
        reply.by_record = bool(pointed) or _is_on_record(words, question)
    reply.explained |= explained
    return reply


def _counts_something_else(words: list[Word], question: OpenQuestion) -> bool:
    """ "The one from 1985" and "the one from her second voyage" give no place in the list."""
    has_noun = any(word.lex.tags[:1] == Pos.NOUN and word.key not in question.kinds for word in question.content(words))
    has_link = any(word.lex.role in (Role.LINK, Role.THEIR) or word.possessive for word in words)
    is_beyond = any((word.lex.number or 0) > len(question.options) for word in words) and (has_noun or has_link)
    is_of_another = question.is_documented and (is_beyond or (has_noun and has_link))
    return is_of_another or bool(read_periods(words, question.world.language))


def _is_on_record(words: list[Word], question: OpenQuestion) -> bool:
    """Whether the record tells the options apart. Amid a description, a word of a title may well be there by chance."""
    if question.identify(words) is not None:
        return True
    content = question.content(words)
    if len(content) <= 2 and read_positions(words, len(question.options), question.world.language):
        return not _counts_something_else(words, question)
    if question.is_documented and len(content) > 1:  # "the newer map" does not name Map of the Marsh
        content = [word for word in content if word.key not in question.kinds]
    trials = question.try_words(content)
    if question.is_documented and all(match.unexplained or match.conflict for match in trials.matches):
        titles = set().union(*(row.profile.name_words for row in question.sample))
        trials = question.try_words([word for word in content if word.key not in titles])
        return len({match.matched for match in trials.matches}) > 1
    return len({(match.matched, match.whole, bool(match.conflict)) for match in trials.matches}) > 1


def _is_shaped_as_reply(words: list[Word], unexplained: list[Word], question: OpenQuestion) -> bool:
    """ "The one with the hat" and "purple" are replies, even if no option has a hat or is purple."""
    is_contrast = len(unexplained) == 1 and unexplained[0].key in question.world.language.contrasts and len(words) <= 3
    return is_contrast or {Role.DEFINITE, Role.PROFORM} <= {word.lex.role for word in words}


def _read_list(words: list[Word], table: Table, question: OpenQuestion) -> Reply | None:
    """ "Red and blue", where no one option is both."""
    parts = [part for part in _list_items(words) if question.content(part)]
    if len(parts) < 2 or any(not match.unrecorded for match in table.matches):
        return None
    picks = [_one_named(part, question) for part in parts]
    if not all(picks):
        return None
    explained = {word.start for word in words} if all(map(question.identify, parts)) else set()
    options = list(dict.fromkeys(Option("", (pick.id,)) for pick in picks if pick))
    return replace(choose_several("its name", options, words, question), options=(), explained=explained)


def _one_named(words: list[Word], question: OpenQuestion) -> Row | None:
    if (identified := question.identify(words)) is not None:
        return identified.table.only
    trials = question.try_words(question.content(words))
    return best_explained(trials.where(lambda row: row.match.matched and not row.match.conflict)).only


def _as_picked(match: Match, is_pointed_at: bool) -> Match:
    if not (match.matched or is_pointed_at):
        return match
    words = match.matched or match.described
    return match._replace(origin=Picked(words=words) if words else Picked("what the reply points at"))


def without_padding(words: list[Word], reply: Reply, question: OpenQuestion) -> list[Word]:
    """Leave out "sorry, I meant" and "please"."""
    padding = (Role.AND, Role.BREAK, Role.FILLER, Role.SUBJECT, Role.BE, Role.AUXILIARY, Role.PRONOUN)
    counts = [
        word.start in reply.explained or not (word.lex.role in padding or question.is_framing(word)) for word in words
    ]
    kept = [i for i, is_kept in enumerate(counts) if is_kept]
    return words[kept[0] : kept[-1] + 1] if kept else words
