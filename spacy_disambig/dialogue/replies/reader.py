"""Read a sentence as a reply: set aside what it takes back or denies, and see what the rest is true of."""

from dataclasses import replace
from itertools import groupby

from spacy_disambig.dialogue.labels import label_key
from spacy_disambig.dialogue.replies.choices import read_choice, several
from spacy_disambig.dialogue.replies.negation import excludes, is_doubt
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
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked


def read_label(chunked: Chunked, question: OpenQuestion) -> Reply | None:
    """An option's own label picks it, whatever else its words could mean."""
    language, words = question.world.language, chunked.words
    key = label_key(chunked.text, language)
    option = next((option for option in question.options if label_key(option.label, language) == key), None)
    if option is None or not words:
        return None
    said = [word for word in words if not is_mark(word)] or words
    return Reply(question.pick("its label", option.entities), words=said, explained={word.start for word in words})


def _list_items(words: list[Word]) -> list[list[Word]]:
    return [
        list(part)
        for is_divider, part in groupby(words, lambda word: word.lex.role in (Role.AND, Role.COMMA, Role.BREAK))
        if not is_divider
    ]


def read_reply(sentence: list[Word], question: OpenQuestion) -> Reply | None:
    """None where these words pick nothing."""
    sentence = last_thought(sentence, question)
    words = [word for word in sentence if not is_mark(word)]
    if not words or question.says("cancelling", words):
        return None
    if _is_set_phrase(words, question):
        is_yes = len(question.options) == 1 and question.says("agreeing", words)
        return Reply(question.pick("agreeing"), words=words) if is_yes else None
    wanted, unwanted = _split_negation(sentence, question)
    remaining = None if is_doubt(unwanted, question.world.language) else _rule_out(unwanted, question)
    if question.says("indifferent", words):
        reply: Reply | None = Reply(question.pick("any"), any=True)
    elif remaining is None:
        reply = _read_wanted(wanted, question)
    else:
        reply = _read_wanted(wanted, remaining) or Reply(remaining.pool, by_record=False)
        reply.by_record = _is_on_record(unwanted, question) or (reply.by_record and _is_on_record(wanted, question))
        reply.table = picking_the_rest(reply.table, "ruling out the rest")
        reply.explained |= {word.start for word in unwanted}
    if reply is not None:
        reply.words = without_padding(words, reply, question)
    return reply


def _is_set_phrase(words: list[Word], question: OpenQuestion) -> bool:
    """ "All right" is neither all of them nor the one on the right."""
    language, phrase = question.world.language, " ".join(word.lex.form for word in words)
    return len(words) > 1 and (language.roles.get(phrase) == Role.FILLER or phrase in language.replies["idioms"])


def last_thought(sentence: list[Word], question: OpenQuestion) -> list[Word]:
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
        if question.content(words[i + 1 :]) and not _denies(words[i], words[i + 1 :], words[:i], question)
    ]
    return words[fresh[-1] + 1 :] if fresh else words


def _split_negation(sentence: list[Word], question: OpenQuestion) -> tuple[list[Word], list[Word]]:
    """ "Not Gregor, Elena" and "the one without a beard" each have a part that must be false."""
    wanted: list[Word] = []
    unwanted: list[Word] = []
    is_denied = False
    for i, word in enumerate(sentence):
        role, rest = word.lex.role, sentence[i + 1 :]
        if _denies(word, rest, wanted, question):
            is_denied = True
        elif is_mark(word) or role == Role.BUT:
            is_denied = False
            wanted += [word] if role == Role.COMMA and wanted else []
        else:
            (unwanted if is_denied else wanted).append(word)
    return wanted, unwanted


def _denies(word: Word, rest: list[Word], before: list[Word], question: OpenQuestion) -> bool:
    role = word.lex.role
    if excludes(word, before, question) or (
        role == Role.BUT and (question.says("all", before) or question.says("any", before))
    ):
        return True
    if not (rest and question.says("negating", [word])) or is_mark(rest[0]):
        return False
    # "The one with no beard" denies; "no the red one" only objects.
    if role != Role.INDEFINITE:
        return True
    if rest[0].lex.role == Role.DEGREE:
        return True  # "no more red"
    is_content = not (rest[0].lex.role or rest[0].lex.number or question.is_framing(rest[0]))
    return is_content and (bool(before) or _is_only_described(rest, question))


def _is_only_described(words: list[Word], question: OpenQuestion) -> bool:
    """ "No pork, please" denies an ingredient, where "no pork pie" and "no Elena" may only lack a comma."""
    if any(word.lex.role == Role.PROFORM for word in words):
        return False
    trials = question.try_words(question.content(words))
    return any(match.described for match in trials.matches) and not any(match.matched for match in trials.matches)


def _rule_out(unwanted: list[Word], question: OpenQuestion) -> OpenQuestion | None:
    """What is left on offer, if the denied words are true of some options and not of others."""
    everything = question.pool.indexes() if unwanted else frozenset()
    excluded: set[int] = set()
    for part in _list_items(unwanted):
        content = question.content(part)
        described = best_explained(question.try_words(content)).where(lambda row: words_explained(row.match)).indexes()
        positions = read_positions(part, len(question.options), question.world.language) if len(content) <= 2 else None
        listed = (
            entity for i in positions or () if 0 <= i < len(question.options) for entity in question.options[i].entities
        )
        excluded |= (
            described if set() < described < everything else everything.intersection(question.world.rows_of(listed))
        )
    if not excluded or excluded == everything:
        return None
    left = everything - excluded
    return replace(question, pool=question.pool.where(lambda row: row.is_among(left)))


def _read_wanted(words: list[Word], question: OpenQuestion) -> Reply | None:
    content = question.content(words)
    trials = question.try_words(content)
    explained = {word.start for word in content if any(explains(match, word) for match in trials.matches)}
    strays = [word for word in content if word.start not in explained and not question.is_framing(word)]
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
    if (is_position or not tells_apart) and (choice := read_choice(words, strays, question)):
        choice.by_record = not _counts_something_else(words, question)
        return choice
    table = trials.where(lambda row: not row.match.conflict) or trials.where(lambda row: row.match.described)
    reply = _read_list(words, table, question)
    if reply is None:
        pointed = follow_pointers(words, strays, table, question)
        # "Book the hotel for Friday" has a word that is true of every hotel, but says nothing about which.
        is_about_them = bool(explained) and (not strays or (tells_apart and len(strays) <= 2 * len(explained)))
        if not (
            pointed
            or is_about_them
            or any(match.described for match in table.matches)
            or _is_shaped_as_reply(words, strays, question)
        ):
            return None
        table = best_explained(pointed or table.where(lambda row: words_explained(row.match) or not explained))
        table = table.compared(lambda row: _as_picked(row.match, bool(pointed)))
        is_plural = any(word.lex.role == Role.PROFORM and word.lex.number is None for word in words)
        reply = Reply(table, many=is_plural or question.says("all", words[:2] if question.is_documented else words))
        reply.by_record = bool(pointed) or _is_on_record(words, question)
    reply.explained = explained
    return reply


def _counts_something_else(words: list[Word], question: OpenQuestion) -> bool:
    """ "The one from 1985" and "the one from their second album" give no place in the list."""
    has_noun = any(word.lex.tags[:1] == Pos.NOUN and word.key not in question.kinds for word in question.content(words))
    has_link = any(word.lex.role in (Role.LINK, Role.THEIR) or word.possessive for word in words)
    is_beyond = any((word.lex.number or 0) > len(question.options) for word in words) and (has_noun or has_link)
    is_of_another = question.is_documented and (is_beyond or (has_noun and has_link))
    return is_of_another or bool(read_periods(words, question.world.language))


def _is_on_record(words: list[Word], question: OpenQuestion) -> bool:
    """Whether the record tells the options apart. Amid a description, a word of a title may well be there by chance."""
    content = question.content(words)
    if len(content) <= 2 and read_positions(words, len(question.options), question.world.language):
        return not _counts_something_else(words, question)
    if question.is_documented and len(content) > 1:  # "the newer song" does not name Song for Anna
        content = [word for word in content if word.key not in question.kinds]
    trials = question.try_words(content)
    if question.is_documented and all(match.unexplained or match.conflict for match in trials.matches):
        titles = set().union(*(row.profile.name_words for row in question.sample))
        trials = question.try_words([word for word in content if word.key not in titles])
        return len({match.matched for match in trials.matches}) > 1
    return len({(match.matched, match.whole, bool(match.conflict)) for match in trials.matches}) > 1


def _is_shaped_as_reply(words: list[Word], strays: list[Word], question: OpenQuestion) -> bool:
    """ "The one with the hat" and "purple" are replies, even if no option has a hat or is purple."""
    is_contrast = len(strays) == 1 and strays[0].key in question.world.language.contrasts and len(words) <= 3
    return is_contrast or {Role.DEFINITE, Role.PROFORM} <= {word.lex.role for word in words}


def _read_list(words: list[Word], table: Table, question: OpenQuestion) -> Reply | None:
    """ "Red and blue", where no one option is both."""
    parts = [part for part in _list_items(words) if question.content(part)]
    if len(parts) < 2 or any(not match.unrecorded for match in table.matches):
        return None
    trials = (question.try_words(question.content(part)) for part in parts)
    picks = [
        best_explained(trial.where(lambda row: row.match.matched and not row.match.conflict)).only for trial in trials
    ]
    if not all(picks):
        return None
    entities = list(dict.fromkeys(pick.id for pick in picks if pick))
    return several(question.pick("its name", entities), len(entities), words, question)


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
