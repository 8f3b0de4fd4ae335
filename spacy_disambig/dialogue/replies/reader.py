"""Read a sentence as a reply: set aside what it takes back or denies, and see what the rest is true of."""

from dataclasses import replace
from itertools import groupby

from spacy_disambig.dialogue.labels import label_key
from spacy_disambig.dialogue.replies.choices import read_choice, several
from spacy_disambig.dialogue.replies.negation import excludes, is_doubt
from spacy_disambig.dialogue.replies.pointers import follow_pointers
from spacy_disambig.dialogue.replies.positions import is_count, read_positions
from spacy_disambig.dialogue.replies.question import Offer, Reply, best_explained, explains, words_explained
from spacy_disambig.lang.periods import read_periods
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import Fit, Term
from spacy_disambig.mentions.chunker import Chunked


def read_label(chunked: Chunked, offer: Offer) -> Reply | None:
    """An option's own label picks it, whatever else its words could mean."""
    language, words = offer.world.language, chunked.words
    key = label_key(chunked.text, language)
    option = next((option for option in offer.options if label_key(option.label, language) == key), None)
    if option is None or not words:
        return None
    said = [word for word in words if not is_mark(word)] or words
    return Reply(offer.pick("its label", option.entities), words=said, explained={word.start for word in words})


def _list_items(words: list[Word]) -> list[list[Word]]:
    return [
        list(part)
        for is_divider, part in groupby(words, lambda word: word.lex.role in ("and", "comma", "break"))
        if not is_divider
    ]


def read_reply(sentence: list[Word], offer: Offer) -> Reply | None:
    """None where these words pick nothing."""
    sentence = last_thought(sentence, offer)
    words = [word for word in sentence if not is_mark(word)]
    if not words or offer.says("cancelling", words):
        return None
    if _is_set_phrase(words, offer):
        is_yes = len(offer.options) == 1 and offer.says("agreeing", words)
        return Reply(offer.pick("agreeing"), words=words) if is_yes else None
    wanted, unwanted = _split_negation(sentence, offer)
    remaining = None if is_doubt(unwanted, offer.world.language) else _rule_out(unwanted, offer)
    if offer.says("indifferent", words):
        reply: Reply | None = Reply(offer.pick("any"), any=True)
    elif remaining is None:
        reply = _read_wanted(wanted, offer)
    else:
        left = remaining.pick("ruling out the rest")
        reply = _read_wanted(wanted, remaining) or Reply(left, by_record=False)
        reply.by_record = _is_on_record(unwanted, offer) or (reply.by_record and _is_on_record(wanted, offer))
        for fit in reply.fits:
            fit.terms = fit.terms or left[0].terms
        reply.explained |= {word.start for word in unwanted}
    if reply is not None:
        reply.words = without_padding(words, reply, offer)
    return reply


def _is_set_phrase(words: list[Word], offer: Offer) -> bool:
    """ "All right" is neither all of them nor the one on the right."""
    language, phrase = offer.world.language, " ".join(word.lex.form for word in words)
    return len(words) > 1 and (language.roles.get(phrase) == "filler" or phrase in language.replies["idioms"])


def last_thought(sentence: list[Word], offer: Offer) -> list[Word]:
    """Leave out what "no wait" takes back, and a closing ", right?"."""
    words = [word for word in sentence if word.lex.role != "stop"]
    if len(words) > 2 and offer.world.language.roles.get(f"{words[0].lex.form} {words[1].lex.form}") == "filler":
        words = words[2:]  # "all right, ..."
    if len(words) > 2 and words[-2].lex.role == "comma" and offer.says("agreeing", words[-1:]):
        words = words[:-2]
    restarts = (
        i for i, word in enumerate(words) if offer.says("objecting", [word]) and not offer.says("wrong", [word])
    )
    fresh = [
        i for i in restarts if offer.content(words[i + 1 :]) and not _denies(words[i], words[i + 1 :], words[:i], offer)
    ]
    return words[fresh[-1] + 1 :] if fresh else words


def _split_negation(sentence: list[Word], offer: Offer) -> tuple[list[Word], list[Word]]:
    """ "Not Gregor, Elena" and "the one without a beard" each have a part that must be false."""
    wanted: list[Word] = []
    unwanted: list[Word] = []
    is_denied = False
    for i, word in enumerate(sentence):
        role, rest = word.lex.role, sentence[i + 1 :]
        if _denies(word, rest, wanted, offer):
            is_denied = True
        elif is_mark(word) or role == "but":
            is_denied = False
            wanted += [word] if role == "comma" and wanted else []
        else:
            (unwanted if is_denied else wanted).append(word)
    return wanted, unwanted


def _denies(word: Word, rest: list[Word], before: list[Word], offer: Offer) -> bool:
    role = word.lex.role
    if excludes(word, before, offer) or (role == "but" and (offer.says("all", before) or offer.says("any", before))):
        return True
    if not (rest and offer.says("negating", [word])) or is_mark(rest[0]):
        return False
    # "The one with no beard" denies; "no the red one" only objects.
    if role != "indefinite":
        return True
    if rest[0].lex.role == "degree":
        return True  # "no more red"
    is_content = not (rest[0].lex.role or rest[0].lex.number or offer.is_framing(rest[0]))
    return is_content and (bool(before) or _is_only_described(rest, offer))


def _is_only_described(words: list[Word], offer: Offer) -> bool:
    """ "No pork, please" denies an ingredient, where "no pork pie" and "no Elena" may only lack a comma."""
    if any(word.lex.role == "proform" for word in words):
        return False
    trials = offer.try_words(offer.content(words))
    return any(fit.described for fit in trials) and not any(fit.matched for fit in trials)


def _rule_out(unwanted: list[Word], offer: Offer) -> Offer | None:
    """What is left on offer, if the denied words are true of some options and not of others."""
    everything = set(offer.rows())
    excluded: set[int] = set()
    for part in _list_items(unwanted):
        content = offer.content(part)
        described = {fit.row for fit in best_explained(offer.try_words(content)) if words_explained(fit)}
        positions = read_positions(part, len(offer.options), offer.world.language) if len(content) <= 2 else None
        listed = (offer.options[i].entities for i in positions or () if 0 <= i < len(offer.options))
        excluded |= (
            described
            if set() < described < everything
            else {row for entities in listed for row in offer.rows(entities)}
        )
    if not excluded or excluded == everything:
        return None
    return replace(offer, pool=[offer.world.entities[row].id for row in offer.rows() if row not in excluded])


def _read_wanted(words: list[Word], offer: Offer) -> Reply | None:
    content = offer.content(words)
    trials = offer.try_words(content)
    explained = {word.start for word in content if any(explains(fit, word) for fit in trials)}
    strays = [word for word in content if word.start not in explained and not offer.is_framing(word)]
    tells_apart = len({(fit.matched, fit.described) for fit in trials}) > 1
    # "The second" is a place in the list, though one description tells of a second edition.
    is_bare = all(
        word.lex.number is not None
        or word.key in offer.kinds
        or offer.is_framing(word)
        or word.lex.form in offer.world.language.reply_positions
        for word in content
    )
    is_position = is_bare and len({fit.matched for fit in trials}) == 1
    if len(words) == 2 and is_count(words[1], words[0], offer.world.language):  # "las tres" is not number 3
        return read_choice(words, [], offer)
    if (is_position or not tells_apart) and (choice := read_choice(words, strays, offer)):
        choice.by_record = not _counts_something_else(words, offer)
        return choice
    fits = [fit for fit in trials if not fit.conflict] or [fit for fit in trials if fit.described]
    reply = _read_list(words, fits, offer)
    if reply is None:
        pointed = follow_pointers(words, strays, fits, offer)
        # "Book the hotel for Friday" has a word that is true of every hotel, but says nothing about which.
        is_about_them = bool(explained) and (not strays or (tells_apart and len(strays) <= 2 * len(explained)))
        if not (
            pointed or is_about_them or any(fit.described for fit in fits) or _is_shaped_as_reply(words, strays, offer)
        ):
            return None
        fits = pointed or [fit for fit in fits if words_explained(fit) or not explained]
        fits = best_explained(fits)
        for fit in fits:
            fit.terms = _terms(fit, bool(pointed))
        is_plural = any(word.lex.role == "proform" and word.lex.number is None for word in words)
        reply = Reply(fits, many=is_plural or offer.says("all", words[:2] if offer.is_documented else words))
        reply.by_record = bool(pointed) or _is_on_record(words, offer)
    reply.explained = explained
    return reply


def _counts_something_else(words: list[Word], offer: Offer) -> bool:
    """ "The one from 1985" and "the one from their second album" give no place in the list."""
    has_noun = any(word.lex.tags[:1] == "n" and word.key not in offer.kinds for word in offer.content(words))
    has_link = any(word.lex.role in ("link", "their") or word.possessive for word in words)
    is_beyond = any((word.lex.number or 0) > len(offer.options) for word in words) and (has_noun or has_link)
    is_of_another = offer.is_documented and (is_beyond or (has_noun and has_link))
    return is_of_another or bool(read_periods(words, offer.world.language))


def _is_on_record(words: list[Word], offer: Offer) -> bool:
    """Whether the record tells the options apart. Amid a description, a word of a title may well be there by chance."""
    content = offer.content(words)
    if len(content) <= 2 and read_positions(words, len(offer.options), offer.world.language):
        return not _counts_something_else(words, offer)
    if offer.is_documented and len(content) > 1:  # "the newer song" does not name Song for Anna
        content = [word for word in content if word.key not in offer.kinds]
    trials = offer.try_words(content)
    if offer.is_documented and all(fit.unexplained or fit.conflict for fit in trials):
        titles = set().union(*(offer.world.profiles[fit.row].name_words for fit in trials))
        trials = offer.try_words([word for word in content if word.key not in titles])
        return len({fit.matched for fit in trials}) > 1
    return len({(fit.matched, fit.whole, bool(fit.conflict)) for fit in trials}) > 1


def _is_shaped_as_reply(words: list[Word], strays: list[Word], offer: Offer) -> bool:
    """ "The one with the hat" and "purple" are replies, even if no option has a hat or is purple."""
    is_contrast = len(strays) == 1 and strays[0].key in offer.world.language.contrasts and len(words) <= 3
    return is_contrast or {"definite", "proform"} <= {word.lex.role for word in words}


def _read_list(words: list[Word], fits: list[Fit], offer: Offer) -> Reply | None:
    """ "Red and blue", where no one option is both."""
    parts = [part for part in _list_items(words) if offer.content(part)]
    if len(parts) < 2 or any(not fit.unrecorded for fit in fits):
        return None
    trials = (offer.try_words(offer.content(part)) for part in parts)
    picks = [best_explained([fit for fit in trial if fit.matched and not fit.conflict]) for trial in trials]
    if any(len(pick) != 1 for pick in picks):
        return None
    entities = list(dict.fromkeys(offer.world.entities[pick[0].row].id for pick in picks))
    return several(offer.pick("its name", entities), len(entities), words, offer)


def _terms(fit: Fit, is_pointed_at: bool) -> tuple[Term, ...]:
    quoted = ", ".join(f'"{text}"' for text in fit.matched or fit.described)
    if fit.matched or is_pointed_at:
        return (Term("answers", 1, f"picked by {quoted or 'what the reply points at'}"),)
    if fit.described:
        return (Term("described", min(len(fit.described), 3) / 3, f"its description has {quoted}"),)
    return ()


def without_padding(words: list[Word], reply: Reply, offer: Offer) -> list[Word]:
    """Leave out "sorry, I meant" and "please"."""
    padding = ("and", "break", "filler", "subject", "be", "auxiliary", "pronoun")
    counts = [
        word.start in reply.explained or not (word.lex.role in padding or offer.is_framing(word)) for word in words
    ]
    kept = [i for i, is_kept in enumerate(counts) if is_kept]
    return words[kept[0] : kept[-1] + 1] if kept else words
