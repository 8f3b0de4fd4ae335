"""Split text into words and normalise them, the same way for names and for input.

"José Muñoz", "jose munoz" and "JOSE MUNOZ" give the same keys; so do "twelve knives" and "12 knife".
spaCy's tokens are not used: they split "id" and "wed", and keep "orders.total" whole.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.lexicon import Entry

_APOSTROPHES = "'’ʼ`´‘"
_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d]|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}\b))*"
_TOKEN = re.compile(
    rf"(?P<word>{_LETTERS}(?:[{_APOSTROPHES}]{_LETTERS})*)(?P<tail>(?<=[sS])['’]|(?<=\d) ?[%°])?|\n\s*\n|\S"
)
_CLITIC = re.compile(rf"(.+)[{_APOSTROPHES}](\w+)", re.DOTALL)
_NUMBER = re.compile(r"([0-9]+)([a-z]*)")
_JOINERS = frozenset("-_./‐‑")
_QUOTES = frozenset('"“”„«»*[]' + _APOSTROPHES)
_SENTENCE_ENDS = frozenset(".!?…\n")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "ð": "d", "þ": "th"})


@dataclass(frozen=True, slots=True)
class Lexeme:
    """What can be said of a word without its neighbours."""

    form: str  # lower case, without accents or apostrophes
    key: str  # what names are indexed by: the form made singular, or a number in digits
    root: str  # without any inflection: "paid" -> "pay"
    role: str  # what it does as a function word or mark; empty for a content word
    tags: str = ""  # see lexicon.py; empty unless the word is an ordinary one
    real: bool = True
    plural: bool = False
    number: int | None = None
    ordinal: bool = False


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    lex: Lexeme
    possessive: bool = False
    joined: bool = False  # tied to the word before by a hyphen, dot or underscore
    opening: bool = False  # first in a sentence or quotation, where a capital means nothing
    capital: bool = False  # starts with a capital, in a text that is not all capitals

    @property
    def key(self) -> str:
        return self.lex.key

    @property
    def marked_as_name(self) -> bool:
        return self.capital and not self.opening


def fold(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    if text.isascii() and text.isalnum():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold()).casefold().translate(_PLAIN_LETTERS)
    return "".join(char for char in decomposed if (char.isalnum() and char not in _APOSTROPHES) or char == ".") or text


def _number(value: int, form: str, ordinal: bool, role: str = "") -> Lexeme:
    key = f"{value}." if ordinal else str(value)
    return Lexeme(form, key, key, role, "a", number=value, ordinal=ordinal)


def _guess_singular(form: str, language: Language) -> str:
    if len(form) > 3 and form.isalpha():
        for plural, singular in language.plural_endings:
            if form.endswith(plural):
                return form.removesuffix(plural) + singular
    return form


@lru_cache(maxsize=50_000)
def lexeme(text: str, language: Language) -> Lexeme:
    form = fold(text)
    role = language.roles.get(form, "")
    if form in language.cardinals:
        return _number(language.cardinals[form], form, False, role)
    if form in language.ordinals:
        return _number(language.ordinals[form], form, True)
    digits = _NUMBER.fullmatch(form)
    if digits and len(form) < 16 and (not digits[2] or digits[2] in language.ordinal_endings):
        return _number(int(digits[1]), form, bool(digits[2]))
    found = language.lexicon.get(form)
    entry = found or Entry(singular=_guess_singular(form, language))
    key = form if role else language.irregular_plurals.get(form) or entry.singular or form
    # "Left" and "stone" are first of all a verb and a noun, but in a phrase they describe.
    tags = "a" + entry.tags.replace("D", "") if form in language.contrasts else entry.tags
    return Lexeme(form, key, entry.root or key, role, tags, real=bool(found or role), plural=key != form)


def _mark(text: str, start: int, role: str) -> Word:
    return Word(text, start, start + len(text), Lexeme(text, text, text, role))


def _split_clitic(match: re.Match[str], language: Language) -> Iterator[Word]:
    """ "Gregor's" is a possessive; "it's" and "we'll" are two words; "Zhe'tuun" is one."""
    text, (start, end) = match["word"], match.span()
    parts = None if text.isalnum() else _CLITIC.fullmatch(text)
    if parts is None or (clitic := parts[2].lower()) not in language.verb_clitics:
        yield Word(text, start, end, lexeme(text, language), possessive=bool(match["tail"]))
        return
    base = lexeme(parts[1], language)
    if clitic == language.possessive_clitic and base.role in ("", "modal"):
        yield Word(parts[1], start, end, base, possessive=True)
        return
    middle = start + len(parts[1])
    yield Word(parts[1], start, middle, base)
    yield Word(text[len(parts[1]) :], middle, end, lexeme(language.verb_clitics[clitic], language))


def _add_to_tens(tens: Word, unit: Word, text: str, language: Language) -> bool:
    """Make "twenty" and "one" a single number."""
    if tens.lex.form not in language.tens or not unit.lex.number or unit.lex.number > 9 or unit.text[0].isdigit():
        return False
    tens.text, tens.end = text[tens.start : unit.end], unit.end
    tens.lex = _number(language.tens[tens.lex.form] + unit.lex.number, fold(tens.text), unit.lex.ordinal)
    return True


def split_words(text: str, language: Language) -> list[Word]:
    """The words of a text, with its punctuation as words whose role is "stop", "comma" or "pause"."""
    words: list[Word] = []
    cased = not text.isupper()
    opening, joined = True, False
    for match in _TOKEN.finditer(text):
        token, (start, end) = match[0], match.span()
        tight_before, tight_after = text[start - 1 : start].isalnum(), text[end : end + 1].isalnum()
        if match["tail"] and token[-1] in "%°":
            words.append(_mark(token, start, "measure"))
        elif match["word"]:
            for word in _split_clitic(match, language):
                if joined and _starts_again(word, words):
                    words.append(_mark(text[start - 1], start - 1, "pause"))
                    joined = False
                word.joined, word.opening, word.capital = joined, opening, cased and word.text[0].isupper()
                if words and word.lex.number is not None and words[-1].lex.form in language.number_signs:
                    words.pop()
                if not (words and _add_to_tens(words[-1], word, text, language)):
                    words.append(word)
                opening = joined = False
        elif token == "&":
            words.append(Word(token, start, end, lexeme(language.ampersand, language)))
        elif token in _JOINERS and tight_before and tight_after:
            joined = True
        elif token in _QUOTES:
            opening = opening or (tight_after and not tight_before)
        elif token == "." and tight_before and words and _is_abbreviation(words[-1], language):
            continue
        elif token[0] in _SENTENCE_ENDS:
            words.append(_mark(token, start, "stop"))
            opening = True
        elif token not in "#_":
            words.append(_mark(token, start, "comma" if token == "," else "pause"))
            opening = opening or token in ":;"
    for word, after in zip(words, [*words[1:], None], strict=False):
        if len(word.text) == 1 and is_article(word) and _is_letter(word, after):
            word.lex = replace(word.lex, role="")
    return words


def _starts_again(word: Word, before: list[Word]) -> bool:
    """The hyphen of "I-I think" and "it was-we left" is a break in speech."""
    is_repeat = bool(word.lex.role) and any(earlier.lex.form == word.lex.form for earlier in before[-2:])
    return (is_repeat and word.lex.number is None) or word.lex.role == "subject"


def _is_letter(word: Word, after: Word | None) -> bool:
    """The "A" of "room A" is no article, since no noun can follow it; that of "a very big room" is one."""
    if after is None or after.lex.role in ("stop", "comma", "link", "and", "be"):
        return True
    return word.capital and after.lex.role == "filler" and after.lex.tags[:1] != "r"


def _is_abbreviation(word: Word, language: Language) -> bool:
    return word.lex.form in language.abbreviations


def is_mark(word: Word) -> bool:
    return word.lex.role in ("stop", "comma", "pause")


def up_to_mark(words: Sequence[Word]) -> list[Word]:
    return list(takewhile(lambda word: not is_mark(word), words))


def is_article(word: Word) -> bool:
    return word.lex.role == "definite" or (word.lex.role == "indefinite" and len(word.lex.form) <= 2)


def name_key(words: Sequence[Word]) -> str:
    """The key under which these words are a name: "the Lord of the Hells" and "lord of hells" share one.

    An article stays after a content word, or "drop the cloth" would name the drop cloth.
    """
    keys = []
    after_content = False
    for word in words:
        if not is_mark(word) and (after_content or not is_article(word) or len(words) == 1):
            keys.append(word.key)
            after_content = word.lex.role not in ("link", "and")
    return " ".join(keys)


def content_words(text: str, language: Language) -> list[Word]:
    return [word for word in split_words(text, language) if word.lex.role in ("", "modal", "proform")]
