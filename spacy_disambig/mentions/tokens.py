"""Group the words that act as one: an id, a name ("Heron and Hound"), a preposition ("on top of"), an amount."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import add, attrgetter
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import MARKS, Lexeme, Word, is_article, is_mark, lexeme, make_mark, name_key, split_words
from spacy_disambig.mentions.directions import read_facing
from spacy_disambig.mentions.ids import join_ids, mark_ids
from spacy_disambig.mentions.phrase import Proposal
from spacy_disambig.mentions.shorthand import spell_out
from spacy_disambig.world.vocabulary import Vocabulary

NOUN = ""  # the role of a content word, until it turns out to be a verb
DIGIT = re.compile("[0-9]")
# Thai, Lao, Burmese, Khmer, kana and Chinese characters.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_NAME = 40  # words and marks
_FORM, _KEY = attrgetter("lex.form"), attrgetter("lex.key")
_MARKS_IN_NAMES = frozenset("-–—:()")


class Lead(NamedTuple):
    """The words that lead up to a command's verb: "could you", "don't", "I"."""

    start: int
    negated: bool
    is_request: bool  # it asks, though it may look like a statement: "I'd like"


@dataclass(slots=True)
class Token:
    words: list[Word]
    first: Word
    role: str
    form: str
    tags: str  # a name of several words is a noun, whatever its words are
    maybe_verb: bool = False
    chosen: Proposal | None = None  # it is a span that another source proposed
    lead: Lead | None = None  # it is the verb that these lead up to
    is_count: bool = False  # it says how many: "a dozen", "half of"
    count: int | None = None


form_of = attrgetter("form")


class TokenReader:
    """A step of the chunker that looks at a turn's tokens."""

    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, language: Language) -> None:
        self.tokens = tokens
        self.vocabulary = vocabulary
        self.language = language

    def role(self, i: int) -> str:
        """Beyond either end of the turn is a full stop."""
        return self.tokens[i].role if 0 <= i < len(self.tokens) else Role.STOP

    def is_known(self, token: Token) -> bool:
        return len(token.words) > 1 or token.first.lex.key in self.vocabulary.words


def read_tokens(text: str, vocabulary: Vocabulary, language: Language, chosen: Sequence[Proposal] = ()) -> list[Token]:
    """Each of the `chosen` spans, which come in order, is one noun."""
    words = _respell(split_words(text, language), text, vocabulary, language)
    tokens, done = [], 0
    for span in chosen:
        first = bisect_right(words, span.start, done, key=attrgetter("end"))
        last = bisect_left(words, span.end, first, key=attrgetter("start"))
        inside = _as_name(words[first:last], span, text) if span.entity or span.table is not None else words[first:last]
        if inside:
            tokens += _group(words[done:first], vocabulary, language)
            tokens.append(Token(inside, inside[0], NOUN, inside[0].lex.form, Pos.NOUN, chosen=span))
            done = last
    return tokens + _group(words[done:], vocabulary, language)


def _as_name(words: list[Word], span: Proposal, text: str) -> list[Word]:
    """In a linked span, "two" is no number and "not" no denial. One of symbols alone is a word."""
    if said := [word for word in words if not is_mark(word)]:
        return [word if word.lex.number is None and not word.lex.role else _as_plain(word) for word in said]
    symbols = text[span.start : span.end]
    return [Word(symbols, span.start, span.end, Lexeme(symbols, symbols, symbols, ""))]


def _as_plain(word: Word) -> Word:
    return replace(word, lex=replace(word.lex, role="", number=None, ordinal=False))


def _group(words: list[Word], vocabulary: Vocabulary, language: Language) -> list[Token]:
    tokens = [Token([word], word, (lex := word.lex).role, lex.form, lex.tags) for word in words]
    prefixes, openings = vocabulary.prefixes, language.role_openings
    faces = not vocabulary.attributes.keys().isdisjoint(language.facing_attributes)
    starts = [
        i
        for i, word in enumerate(words[:-1])
        if (lex := word.lex).key in prefixes
        or lex.number is not None
        or faces
        or (lex.form in openings and words[i + 1].lex.form in openings[lex.form])
    ]
    grouped: list[Token] = []
    done = 0
    for i in starts:
        if i >= done and (group := _read_group(words, i, faces, vocabulary, language)):
            grouped += [*tokens[done:i], group[0]]
            done = i + group[1]
    return grouped + tokens[done:] if done else tokens


def _read_group(
    words: list[Word], i: int, faces: bool, vocabulary: Vocabulary, language: Language
) -> tuple[Token, int] | None:
    """The token that starts here, and how many words it takes up. None where the word stands alone."""
    lex = words[i].lex
    name, glue = _name_length(words, i, vocabulary), _function_length(words, i, language)
    if faces and name <= glue and (facing := read_facing(words, i, vocabulary, language)):
        role = Role.FACING if facing.follows_noun else NOUN
        return Token(facing.words, facing.words[0], role, lex.form, Pos.NOUN), facing.length
    if glue > 1 and _is_plain_position(words, i, glue, vocabulary, language):
        glue = 1
    if glue > 1 and not lex.role and i and is_article(words[i - 1]) and lex.key in vocabulary.heads:
        glue = 1  # "turn the power off" has no verb "power off"
    if name > glue:
        length, role, form = name, NOUN, lex.form
    elif lex.number is not None and words[i + 1].lex.root in language.units:
        length, role, form = 2, Role.MEASURE, lex.form
    elif glue > 1:
        length, form = glue, " ".join([word.lex.form for word in words[i : i + glue]])
        role = language.roles[form]
    else:
        return None
    return Token(words[i : i + length], words[i], role, form, Pos.NOUN), length


def _respell(words: list[Word], text: str, vocabulary: Vocabulary, language: Language) -> list[Word]:
    """Cut and join the words as the world spells them."""
    words = mark_ids(words, text, vocabulary)
    if DIGIT.search(text):
        words = join_ids(words, vocabulary)
    if not text.isascii() and _UNSPACED.search(text):
        words = [part for word in words for part in _split_unspaced(word, vocabulary, language)]
    # Only a word that is run together with a link or with digits can be cut.
    if [w for w in words if not w.lex.real and (not w.text.isalpha() or w.lex.form in language.run_together)]:
        words = [part for word in words for part in _split_link(word, vocabulary, language)]
        words = [part for word in words for part in _split_label(word, vocabulary, language)]
        words = [part for word in words for part in _split_count(word, vocabulary, language)]
    if not language.actions.shorthand.isdisjoint(map(_FORM, words)):
        words = spell_out(words, vocabulary, language)
    if not vocabulary.words.keys().isdisjoint(map(add, map(_FORM, words), map(_KEY, words[1:]))):
        words = _close_compounds(words, text, vocabulary, language)
    return words


def _split_label(word: Word, vocabulary: Vocabulary, language: Language) -> list[Word]:
    """Read "pump2" as "pump 2", unless the world spells it so."""
    stem = word.text.rstrip("0123456789")
    if stem == word.text or len(stem) < 2 or word.lex.role or word.key in vocabulary.words:
        return [word]
    is_known = stem.isalpha() and lexeme(stem, language).key in vocabulary.words
    return _cut(word, len(stem), language) if is_known else [word]


def _split_count(word: Word, vocabulary: Vocabulary, language: Language) -> list[Word]:
    """Read "50gp" as "50 gp", where that is something's name and no unit."""
    noun = word.text.lstrip("0123456789") if word.text[:1].isdigit() else ""
    if len(noun) < 2 or not noun.isalpha() or word.lex.real or word.joined or word.key in vocabulary.words:
        return [word]
    lex = lexeme(noun, language)
    is_name = lex.key in vocabulary.names and lex.form not in language.quantities.units
    return _cut(word, len(word.text) - len(noun), language) if is_name else [word]


def _split_unspaced(word: Word, vocabulary: Vocabulary, language: Language) -> list[Word]:
    """In a script without spaces, the world's names are the words. What lies between them only parts them."""
    if not _UNSPACED.search(word.text) or word.lex.role:
        return [word]
    text, parts, done, start = word.text, list[Word](), 0, 0
    while start < len(text):
        # One character is a part of too many words to be taken for a name.
        ends = range(min(len(text), start + vocabulary.longest_word), start + (len(text) > 1), -1)
        end = next((end for end in ends if lexeme(text[start:end], language).key in vocabulary.names), None)
        if end is None or not _may_be_cut(text, start, end):
            start += 1
            continue
        if start > done:
            parts.append(make_mark(text[done:start], word.start + done, Role.PAUSE))
        parts.append(Word(text[start:end], word.start + start, word.start + end, lexeme(text[start:end], language)))
        done = start = end
    rest = [make_mark(text[done:], word.start + done, Role.PAUSE)] if done < len(text) else []
    return parts + rest if parts else [word]


def _may_be_cut(text: str, start: int, end: int) -> bool:
    """A Latin word amid such a script is taken whole."""
    return all(at in (0, len(text)) or _UNSPACED.search(text, at - 1, at + 1) for at in (start, end))


def _split_link(word: Word, vocabulary: Vocabulary, language: Language) -> list[Word]:
    """Read "ontop" as "on top"."""
    length = language.run_together.get(word.lex.form)
    return [word] if length is None or word.lex.real or word.key in vocabulary.words else _cut(word, length, language)


def _cut(word: Word, length: int, language: Language) -> list[Word]:
    left, right, middle = word.text[:length], word.text[length:], word.start + length
    second = Word(right, middle, word.end, lexeme(right, language), word.possessive)
    return [replace(word, text=left, end=middle, lex=lexeme(left, language), possessive=False), second]


def _close_compounds(words: list[Word], text: str, vocabulary: Vocabulary, language: Language) -> list[Word]:
    """Read "draw-bridge" and "book shelf" as one word where the world spells them so."""
    closed: list[Word] = []
    for word, after in zip(words, [*words[1:], None], strict=True):
        last = closed[-1] if closed else None
        if last is not None and after is not None and _is_hyphenated(closed, word, after, vocabulary):
            closed.append(replace(word, joined=True))
        elif (
            last is not None
            and last.lex.form + word.key in vocabulary.words
            and (last.key, word.key) not in vocabulary.pairs
            and last.lex.number is None
            and (word.joined or not (last.lex.role or word.lex.role or last.possessive or _is_verb(closed, language)))
        ):
            lex = lexeme(last.lex.form + word.lex.form, language)
            closed[-1] = replace(
                last, text=text[last.start : word.end], end=word.end, lex=lex, possessive=word.possessive
            )
        else:
            closed.append(word)
    return closed


def _is_hyphenated(before: list[Word], word: Word, after: Word, vocabulary: Vocabulary) -> bool:
    """ "The pop up tent" has no preposition, where a name has "Pop-Up"."""
    last = before[-1]
    is_in_phrase = len(before) > 1 and (is_article(before[-2]) or before[-2].lex.role == Role.MY)
    is_one = last.lex.form + word.key in vocabulary.words and (last.key, word.key) in vocabulary.pairs
    return is_in_phrase and is_one and word.lex.role == Role.LINK and after.key in vocabulary.words


def _is_verb(words: list[Word], language: Language) -> bool:
    """Whether the last of these may be one. In "sell lock pick", "lock" is not."""
    before = words[-2] if len(words) > 1 else None
    is_object = before is not None and (
        is_article(before) or before.lex.role == Role.MY or before.lex.form in language.actions.by_verb
    )
    return words[-1].lex.tags[:1] == Pos.VERB and not is_object


def _function_length(words: list[Word], start: int, language: Language) -> int:
    if words[start + 1].lex.form in language.role_openings.get(words[start].lex.form, ()):
        forms = [word.lex.form for word in words[start : start + language.longest_role]]
        for length in range(len(forms), 1, -1):
            if " ".join(forms[:length]) in language.roles:
                return length
    return 1


def _is_plain_position(words: list[Word], start: int, length: int, vocabulary: Vocabulary, language: Language) -> bool:
    """No preposition after all: "on the left of the upper shelf", "the jar on the right next to the till"."""
    link = words[start : start + length]
    if link[0].lex.form not in language.links and start and is_article(words[start - 1]):
        return language.is_position(link[0].key)
    if not any(language.is_position(word.key) for word in link):
        return False
    following = (word for word in words[start + length : start + length + 4] if not is_article(word))
    run = [word.key for word in takewhile(lambda word: not word.lex.role, following)]
    return bool(run) and all(
        key not in vocabulary.heads
        and (language.is_position(key) or key in language.position_nouns or key in language.frames)
        for key in run
    )


def _name_length(words: list[Word], start: int, vocabulary: Vocabulary) -> int:
    """How many words, from this one on, make the longest name of several words."""
    first = words[start]
    if first.lex.key not in vocabulary.prefixes or first.lex.role in MARKS:
        return 0
    longest, is_punctuated = 0, False
    for end in range(start + 2, min(start + _LONGEST_NAME, len(words)) + 1):
        last = words[end - 1]
        if last.lex.role in MARKS:
            is_punctuated = is_punctuated or last.text not in _MARKS_IN_NAMES
            continue
        key = name_key(words[start:end])
        if key not in vocabulary.names and key not in vocabulary.prefixes:
            break
        # "Mary, Ann" is a list, unless the name was written so. A long name is no accident, however it begins.
        is_whole = key in vocabulary.names and " " in key and (not is_punctuated or key in vocabulary.punctuated)
        if is_whole and (
            _is_all_that_is_asked_for(words, start, end)
            or ((key.count(" ") > 2 or _may_open_name(words, start)) and _may_close_name(words, end))
        ):
            longest = end - start
    return longest


def _is_all_that_is_asked_for(words: list[Word], start: int, end: int) -> bool:
    """A verb and a name make a command, even if the name is all function words: "play not again"."""
    is_command = start == 1 and Pos.BASE_FORM in words[0].lex.tags and not words[0].lex.role
    return is_command and end == len(words) and words[start].lex.role not in (Role.LINK, Role.PRONOUN)


def _may_open_name(words: list[Word], start: int) -> bool:
    """ "Go over the weir" does not name the ballad "Over the Weir", but "the outside light" is a name."""
    first = words[start]
    if first.lex.role in (NOUN, Role.MY, Role.YOUR, Role.PROFORM) or first.capital or words[start + 1].joined:
        return True
    next_is_content = start + 1 < len(words) and not words[start + 1].lex.role
    return next_is_content and (start == 0 or is_article(words[start - 1]) or first.lex.role in (Role.LINK, Role.MODAL))


def _may_close_name(words: list[Word], end: int) -> bool:
    """ "Press switch a" ends in a name; "switch a light on" does not begin with one."""
    last = words[end - 1]
    if last.lex.role in (NOUN, Role.PROFORM, Role.MODAL) or last.joined or last.marked_as_name:
        return True
    is_before_amount = last.lex.role == Role.LINK and end < len(words) and words[end].lex.role == Role.MEASURE
    if is_before_amount or last.start == last.end:  # neither "la bomba a 30%" nor "la bomba al máximo" is Bomba A
        return False
    return end == len(words) or words[end].lex.role not in (NOUN, Role.DEFINITE, Role.INDEFINITE, Role.MY, Role.YOUR)
