"""Derive every way to call an entity from the few that its author listed.

"José Muñoz's cross-bow winch" also answers to "crossbow winches" and "winch".
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import find_head, is_label, split_segments
from spacy_disambig.lang.words import Word, is_article, is_mark, name_key, split_name
from spacy_disambig.types import Tier

_LONGEST_AMOUNT = 3  # words: "6 x 1L"
_SUBTITLE = re.compile(r", |: | \(")


class Name(NamedTuple):
    text: str
    tier: Tier | None  # None for a plain alias, whose tier depends on the rest of the world
    head: str
    plural: bool
    has_article: bool
    length: int  # in words, without a leading article


@lru_cache(maxsize=10_000)
def read_label(text: str, language: Language) -> tuple[list[str], bool]:
    """Its words, and whether it is a proper name."""
    label = [
        word for word in split_name(text, language) if not word.lex.role or not (is_mark(word) or is_article(word))
    ]
    # "Aldric's wedding" has only its owner's capital; "Traveller's Rest" has its own.
    lettered = [word for word in label if word.text[0].isalpha()]
    deciding = lettered and lettered[-1 if any([word.possessive for word in label]) else 0]  # noqa: C419
    is_proper = bool(deciding and deciding.text[0].isupper())
    return [word.key for word in label if word.lex.role in ("", Role.MODAL)], is_proper


class NameParts(NamedTuple):
    """What one name adds to a profile."""

    names: list[tuple[str, Name]]
    words: list[str]
    written: list[str]
    heads: list[str]
    second_heads: list[str]
    landmarks: list[str]


@lru_cache(maxsize=20_000)
def read_name(text: str, tier: Tier | None, of_person: bool, language: Language) -> NameParts:
    parts = NameParts([], [], [], [], [], [])
    for spelling, spelling_tier in _spellings(text, tier, language).items():
        words = [word for word in split_name(spelling, language) if not (word.lex.role and is_mark(word))]
        if words:
            head = _add_name_words(parts, words, of_person, language)
            has_article = len(words) > 1 and is_article(words[0])
            name = Name(text, spelling_tier, head.key, head.lex.plural, has_article, len(words) - has_article)
            parts.names.append((name_key(words), name))
    return parts


def _spellings(text: str, tier: Tier | None, language: Language) -> dict[str, Tier | None]:
    """The name as written and with its hyphenated words closed up; and what stands before a subtitle or a remark."""
    spellings = {text: tier}
    if text.replace(" ", "").isalnum():
        return spellings
    words = split_name(text, language)
    if any(word.joined and not is_label(word) for word in words) and "_" not in text:
        closed_up = "".join(("" if word.joined else " ") + text[word.start : word.end] for word in words)
        spellings.setdefault(closed_up, tier)
    first_part = _SUBTITLE.split(text)[0]
    if " " in first_part.strip():  # a single word is found as a part anyway
        spellings.setdefault(first_part, "partial_name")
    return spellings


def _add_name_words(parts: NameParts, words: list[Word], of_person: bool, language: Language) -> Word:
    segments = split_segments(words, language)
    heads = [find_head(segment, language) for _, segment in segments]
    for (tie, segment), head in zip(segments, heads, strict=True):
        keys = [word.lex.key for word in segment]
        parts.words.extend(keys)
        parts.written.extend([word.lex.form for word in segment])
        if tie in ("", "the", "and"):
            trails = (
                len(segment) > 1
                and head is not segment[0]
                and Pos.NOUN in segment[-2].lex.tags
                and not language.positions.isdisjoint(language.contrasts.get(head.key, ()))
            )
            is_title = len(segment) > 1 and not (of_person or language.grammar.head_first)
            nouns = list(_nouns_before_details(segment, language)) if is_title else []
            parts.heads.extend(nouns)
            if not (nouns and len(segment) > 2 and _is_colour_or_size(head, language)):
                parts.heads.append(keys[-2] if trails else head.key)  # "Shutter North"
            if of_person:  # a first name is as good as a surname
                parts.heads.extend([word.key for word in segment if _is_personal_name(word, language)])
            if owners := [i for i, word in enumerate(segment[:-1]) if word.possessive]:
                parts.landmarks.extend(keys[: owners[-1] + 1])
        elif tie == "of" and language.grammar.head_first:
            # "Puerta del molino" is a mill door, "boda de Aldric" is Aldric's, and "Torre del Alba" is a title.
            if heads[0].key in language.grammar.portions:
                parts.second_heads.append(head.key)
            elif (
                head.capital
                and of_person
                and _is_personal_name(heads[0], language)
                and Pos.PERSON not in heads[0].lex.tags
            ):
                parts.heads.append(head.key)  # "Luis de la Cruz"
            elif head.capital:
                is_title = any(word.capital for word in segments[0].words) and not of_person
                (parts.second_heads if is_title else parts.landmarks).append(head.key)
        elif tie == "of":
            parts.second_heads.append(head.key)
        else:
            parts.landmarks.extend(keys)
    return heads[0]


def _nouns_before_details(words: list[Word], language: Language) -> Iterator[str]:
    """A shop's title goes on after its noun: "Oat *Milk* 6 x 1L", "Bar *Stool* - Walnut", "Rain *Jacket* Red"."""
    quantities = language.quantities
    for i, (word, after) in enumerate(pairwise(words)):
        if Pos.NOUN not in word.lex.tags or word.possessive or after.joined or _is_detail(word, language):
            continue
        is_set_off = after.start > word.end + 1  # by a dash, a comma or a bracket
        is_amount = after.text[0].isdigit() or after.lex.form in quantities.size_attributes
        is_amount = is_amount and (after.lex.number is None or len(words) - i <= _LONGEST_AMOUNT + 1)
        is_before_detail = (i or len(words) > 2) and (is_set_off or is_amount)
        if is_before_detail or all(_is_detail(rest, language) for rest in words[i + 1 :]):
            yield word.key


def _is_detail(word: Word, language: Language) -> bool:
    return not word.text.isalpha() or _is_colour_or_size(word, language)


def _is_colour_or_size(word: Word, language: Language) -> bool:
    quantities, contrasts = language.quantities, language.contrasts.get(word.key, set())
    return word.lex.form in quantities.colours or not contrasts.isdisjoint(("colour", "size"))


def _is_personal_name(word: Word, language: Language) -> bool:
    return (
        word.capital
        and not word.possessive
        and word.lex.form not in language.titles
        and word.lex.role in ("", Role.MODAL)
    )
