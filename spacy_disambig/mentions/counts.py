"""Group the words of a count that is more than one number: "half a dozen", "two hundred and fifty", "some of".

A lone number may as well be a label, so that is left to the chunker and to linking/reading/counts.py.
"""

import re
from functools import cache

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_article
from spacy_disambig.mentions.tagging import DETERMINERS, LONGEST_REQUEST
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.world.vocabulary import Vocabulary

_LONGEST = 10  # tokens
_SHORT_NUMBER = re.compile(r"([0-9]{1,3}(?:[.,][0-9]{3}){1,4})|([0-9]{1,6})([a-z]+)")


def is_cardinal(word: Word) -> bool:
    return word.lex.number is not None and not word.lex.ordinal


@cache
def _multipliers(language: Language) -> dict[str, int]:
    return language.quantities.multipliers | language.commands.multipliers


@cache
def _cues(language: Language) -> frozenset[str]:
    """No such count is without one of these, unless it is in digits. Function words would be no test."""
    phrases = language.commands.counts.meanings
    content = (next((w for w in phrase.split() if w not in language.roles), phrase.split()[0]) for phrase in phrases)
    return frozenset([*content, *phrases, *_multipliers(language)])


def group_counts(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    """Each count becomes one token, which opens a phrase as an article does."""
    cues = _cues(language)
    found = [i for i, token in enumerate(tokens) if token.form in cues or not token.first.lex.real]
    found = found and [i for i in found if tokens[i].form in cues or tokens[i].form[:1].isdigit()]
    if not found:
        return tokens
    grouped: list[Token] = []
    done = tried = 0
    for cue in found:
        for start in range(max(cue - 2, done, tried), cue + 1):
            if (
                start >= done
                and _may_open(tokens[start], language)
                and (count := _read_count(tokens, start, vocabulary, language))
            ):
                number, end = count
                words = [word for token in tokens[start:end] for word in token.words]
                form = " ".join([token.form for token in tokens[start:end]])
                counted = Token(words, words[0], Role.INDEFINITE, form, Pos.NOUN, is_count=True, count=number)
                grouped += [*tokens[done:start], counted]
                done = end
        tried = cue + 1
    return grouped + tokens[done:]


def _may_open(token: Token, language: Language) -> bool:
    form, lex = token.form, token.first.lex
    is_number = lex.number is not None or form[:1].isdigit() or form in _multipliers(language)
    return is_number or lex.article or form in language.commands.counts.prefixes


def _read_count(
    tokens: list[Token], start: int, vocabulary: Vocabulary, language: Language
) -> tuple[int | None, int] | None:
    """Its number, if it gives one, and where it ends."""
    run = tokens[start : start + _LONGEST]
    is_name = [
        bool(token.chosen) or token.first.joined or (token.role == NOUN and len(token.words) > 1) for token in run
    ]
    run = run[: is_name.index(True)] if True in is_name else run
    said = language.commands.counts.longest(enumerate([token.form for token in run]))
    number, length = _read_number(run, language)
    if said and said[1] >= length:
        number, length = said
    elif number is None or (length == 1 and (run[0].first.lex.number is not None or run[0].form in vocabulary.words)):
        return None
    end = start + length
    has_of = language.links.get(tokens[end - 1].words[-1].lex.form) == "of"
    if number is not None and end < len(tokens) and language.links.get(tokens[end].form) == "of":
        end, has_of = end + 1, True
    after = tokens[end] if end < len(tokens) else None
    if (
        after is None
        or after.first.joined
        or after.first.key in language.units
        or after.form in language.quantities.units
    ):
        return None
    if number == 2 and after.words[-1].key in language.commands.paired and not run[0].first.lex.number:
        return None
    is_determined = after.role in DETERMINERS and (after.role != Role.INDEFINITE or has_of)
    if number is None:  # "half my gold", but "half elf" and "half a mile"
        may_be_asked_for = start > 0 and len(tokens) <= LONGEST_REQUEST  # no subject, and in no story
        is_share = is_determined or (has_of and after.role in (NOUN, Role.PRONOUN))
        return (None, end) if may_be_asked_for and is_share else None
    is_counted = after.role == NOUN or after.form in language.commands.more
    return (number, end) if is_counted or (has_of and (is_determined or after.role == Role.PRONOUN)) else None


def _read_number(run: list[Token], language: Language) -> tuple[int | None, int]:
    """ "Two dozen", "a thousand", "1,200", "5k". Returns how many tokens it takes up, too."""
    multipliers, hundreds = _multipliers(language), language.commands.counts.meanings
    total = part = length = 0
    for i, token in enumerate(run):
        form = token.form
        value = token.first.lex.number if is_cardinal(token.first) and len(token.words) == 1 else None
        value = _in_digits(form, language) or hundreds.get(form) if value is None and " " not in form else value
        if form in multipliers and (len(form) > 1 or part):
            part = (part or 1) * multipliers[form]
            total, part = (total + part, 0) if multipliers[form] >= 1000 else (total, part)
        elif value is not None and (not length or (form.isalpha() and part % 100 == 0 and (value < 100 or not part))):
            part += value
        elif (i == 0 and is_article(token.first) and token.role == Role.INDEFINITE) or (
            0 < length == i and form == language.ampersand and (total + part) % 100 == 0
        ):
            if i == 0 and not (run[1:] and run[1].form in multipliers):
                break
            continue
        else:
            break
        length = i + 1
    return (total + part if length else None), length


def _in_digits(form: str, language: Language) -> int | None:
    found = _SHORT_NUMBER.fullmatch(form) if form[:1].isdigit() else None
    if found is None:
        return None
    if found[1]:
        return None if language.quantities.decimal in form else int(re.sub("[.,]", "", form))
    return int(found[2]) * language.quantities.multipliers.get(found[3], 0) or None
