"""Split text into words and normalise them, the same way for names and for input.

"José Muñoz", "jose munoz" and "JOSE MUNOZ" give the same keys; so do "twelve knives" and "12 knife".
spaCy's tokens are not used: they split "id" and "wed", and keep "orders.total" whole.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.grammar import FEMININE, MASCULINE, Inflection
from spacy_disambig.lang.inflection import analyse, undo
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.lexicon import Entry
from spacy_disambig.lang.spelling import APOSTROPHES, SIGNS, fold

MARKS = frozenset({Role.STOP, Role.COMMA, Role.PAUSE})  # the roles of punctuation
_LETTERS = rf"[^\W_]+(?:[{SIGNS}\u00ad\u200b-\u200d][^\W_]*|(?<=\d)(?:\.(?=\d)|,(?=\d{{3}}\b))[^\W_]+)*"
# The space before; then a word and its tail ("guards'", "50%"), or else a mark.
_TOKEN = re.compile(rf"(\s*?)(?:({_LETTERS}(?:[{APOSTROPHES}]{_LETTERS})*)((?<=[sS])['’]|(?<=\d) ?[%°])?|(\n\s*\n|\S))")
_CLITIC = re.compile(rf"(.+)[{APOSTROPHES}](\w{{1,20}})", re.DOTALL)  # bounded, since one apostrophe is a letter too
_NUMBER = re.compile(r"([0-9]+)([a-z]*)")
_RAISED = ("º", "ª")
_JOINERS = frozenset("-_./‐‑")
_QUOTES = frozenset('"“”„«»*[]' + APOSTROPHES)
_SENTENCE_ENDS = frozenset(".!?…\n")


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
    article: bool = False  # an indefinite one
    gender: str = ""  # of a function word, or of an ending that could be the other gender's
    verb: str = ""  # in an inflected language: the infinitive of the verb that it may be
    attached: tuple[str, ...] = ()  # the pronouns at a verb's end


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


def _number(value: int, form: str, ordinal: bool, role: str = "") -> Lexeme:
    key = f"{value}." if ordinal else str(value)
    return Lexeme(form, key, key, role, Pos.ADJECTIVE, number=value, ordinal=ordinal)


def _guess_singular(form: str, language: Language) -> str:
    if len(form) > 3 and form.isalpha():
        for plural, singular in language.plural_endings:
            if form.endswith(plural):
                return form.removesuffix(plural) + singular
    return form


@lru_cache(maxsize=50_000)
def lexeme(text: str, language: Language) -> Lexeme:
    form = text.lower() if text.lower() in language.grammar.distinct else fold(text)
    role = language.roles.get(form, "")
    if form in language.cardinals:
        return _number(language.cardinals[form], form, False, role)
    if form in language.ordinals:
        return _number(language.ordinals[form], form, True)
    digits = _NUMBER.fullmatch(form)
    if digits and len(form) < 16 and (not digits[2] or digits[2] in language.ordinal_endings):
        return _number(int(digits[1]), form, bool(digits[2]))
    if language.grammar.inflection is not None:
        return _inflected(text, form, role, language, language.grammar.inflection)
    found = language.lexicon.get(form)
    entry = found or Entry(singular=_guess_singular(form, language))
    key = form if role else language.irregular_plurals.get(form) or entry.singular or form
    # "Left" and "stone" are first of all a verb and a noun, but in a phrase they describe.
    tags = Pos.ADJECTIVE + entry.tags.replace(Pos.PAST, "") if form in language.contrasts else entry.tags
    is_real, is_article = bool(found or role) or key in language.units, form in language.articles
    return Lexeme(form, key, entry.root or key, role, tags, is_real, key != form, article=is_article)


def _inflected(text: str, form: str, role: str, language: Language, inflection: Inflection) -> Lexeme:
    found, genders = analyse(text, language, inflection), language.grammar.gender
    if role and (found.form == fold(text) or not found.tags):
        gender = genders.of_function_words.get(form, "") if genders else ""
        is_article = form in language.articles
        return Lexeme(form, form, form, role, found.tags, article=is_article, gender=gender, verb=found.verb)
    if form in language.grammar.distinct:
        found = found._replace(form=form, key=form)
    elif found.key in language.grammar.distinct or found.key in language.roles:  # "tés" is no plural of a pronoun
        found = found._replace(key=found.form)
    for word in (found.key, *undo(found.key, inflection.feminine)):
        if word in language.ordinals and not (found.plural and word in language.units):
            return _number(language.ordinals[word], found.form, True)
    # "Morada" and "tostada" are nouns of their own, and adjectives too.
    masculines = (analyse(word, language, inflection) for word in undo(found.key, inflection.feminine))
    adjective = next(
        (other.key for other in masculines if other.gender == MASCULINE and Pos.ADJECTIVE in other.tags), ""
    )
    if adjective in language.contrasts and found.key not in language.contrasts:
        found = found._replace(key=adjective, tags=found.tags + Pos.ADJECTIVE, gender=FEMININE)
    key, tags = found.key, found.tags
    is_adjective = key in language.contrasts or any(key in scale.ranks for scale in language.scales)
    # A noun has one root in both numbers, though only its singular looks like a verb.
    root = key if is_adjective else found.verb or analyse(key, language, inflection).verb or adjective or key
    if key in inflection.comparatives:
        root, tags = inflection.comparatives[key], Pos.ADJECTIVE + tags + Pos.COMPARATIVE
    if is_adjective and (Pos.ADJECTIVE in tags or Pos.NOUN not in tags):
        tags = Pos.ADJECTIVE + tags.replace(Pos.ADJECTIVE, "")
    return Lexeme(
        found.form,
        key,
        root,
        "",
        tags,
        found.real,
        found.plural,
        None,
        False,
        False,
        found.gender,
        found.verb,
        found.attached,
    )


@lru_cache(maxsize=1000)
def _mark_lexeme(text: str, role: str) -> Lexeme:
    return Lexeme(text, text, text, role)


_COMMA = _mark_lexeme(",", Role.COMMA)


def make_mark(text: str, start: int, role: str) -> Word:
    return Word(text, start, start + len(text), _mark_lexeme(text, role))


def _split_clitic(text: str, start: int, end: int, language: Language) -> tuple[Word, ...]:
    """ "Gregor's" is a possessive; "it's" and "we'll" are two words; "Zhe'tuun" is one."""
    stem, base, verb = _read_clitic(text, language)
    if verb is None:
        return (Word(stem, start, end, base, end > start + len(stem)),)
    middle = start + len(stem)
    return Word(stem, start, middle, base), Word(text[len(stem) :], middle, end, verb)


@lru_cache(maxsize=10_000)
def _read_clitic(text: str, language: Language) -> tuple[str, Lexeme, Lexeme | None]:
    """The word without its clitic, that word's lexeme, and the verb that the clitic stands for."""
    parts = None if text.isalnum() else _CLITIC.fullmatch(text)
    if parts is None or (clitic := parts[2].lower()) not in language.verb_clitics:
        return text, lexeme(text, language), None
    base = lexeme(parts[1], language)
    if clitic != language.possessive_clitic or base.role not in ("", Role.MODAL):
        return parts[1], base, lexeme(language.verb_clitics[clitic], language)
    is_one_word = language.roles.get(base.form + clitic) == Role.SUBJECT  # "let's"
    return (text, lexeme(text, language), None) if is_one_word else (parts[1], base, None)


def _add_to_tens(tens: Word, unit: Word, text: str, language: Language) -> bool:
    """Make "twenty" and "one" a single number."""
    if tens.lex.form not in language.tens or not unit.lex.number or unit.lex.number > 9 or unit.text[0].isdigit():
        return False
    tens.text, tens.end = text[tens.start : unit.end], unit.end
    tens.lex = _number(language.tens[tens.lex.form] + unit.lex.number, fold(tens.text), unit.lex.ordinal)
    return True


def _as_read(text: str, language: Language) -> str:
    """With no list of elisions and clitics, any apostrophe parts two words."""
    return (re.sub(rf"(?<=\w)[{APOSTROPHES}](?=\w)", " ", text) if language.is_bare else text).rstrip()


def split_words(text: str, language: Language) -> list[Word]:
    """The words of a text, with its punctuation as words whose role is "stop", "comma" or "pause"."""
    words: list[Word] = []
    cased = not text.isupper()
    opening, joined, end = True, False, 0
    letters = []  # where a lone letter was read as an article
    for space, spelling, tail, mark in _TOKEN.findall(_as_read(text, language)):
        start = end + len(space)
        end = start + len(spelling + tail or mark)
        if spelling.isalpha() and not (tail or joined) and (lex := lexeme(spelling, language)).number is None:
            if end - start == 1:
                letters.append(len(words))
            words.append(Word(spelling, start, end, lex, False, False, opening, cased and spelling[0].isupper()))
            opening = False
        elif mark == ",":
            words.append(Word(mark, start, end, _COMMA))
        elif tail and tail[-1] in "%°":
            words.append(make_mark(spelling + tail, start, Role.MEASURE))
        elif spelling:
            for word in _split_clitic(spelling, start, end, language):
                word.joined, word.opening, word.capital = joined, opening, cased and word.text[0].isupper()
                if joined or word.lex.number is not None:
                    _add_word(word, words, text, language)
                else:
                    words.append(word)
                letters.append(len(words) - 1)
                opening = joined = False
        elif mark == "&":
            words.append(Word(mark, start, end, lexeme(language.ampersand, language)))
        elif mark in _JOINERS and text[end : end + 1].isalnum() and text[start - 1 : start].isalnum():
            joined = True
        elif mark in language.grammar.opening_marks:
            words += [] if opening or is_mark(words[-1]) else [make_mark(mark, start, Role.PAUSE)]
            opening = True
        elif mark in _QUOTES:
            opening = opening or (text[end : end + 1].isalnum() and not text[start - 1 : start].isalnum())
        elif mark[0] in _SENTENCE_ENDS:
            is_abbreviation = mark == "." and words and words[-1].lex.form in language.abbreviations
            if not (is_abbreviation and text[start - 1 : start].isalnum()):
                words.append(make_mark(mark, start, Role.STOP))
                opening = True
        elif mark not in "#_":
            words.append(make_mark(mark, start, Role.PAUSE))
            opening = opening or mark in ":;"
    for i in letters:
        word = words[i]
        if len(word.text) == 1 and is_article(word) and _is_letter(word, words[i + 1] if i + 1 < len(words) else None):
            word.lex = replace(word.lex, role="")
    return _regroup(words, text, language) if language.grammar.contractions or language.grammar.tens_joiner else words


@lru_cache(maxsize=10_000)
def split_name(text: str, language: Language) -> tuple[Word, ...]:
    """Each of a world's names is read several times, and entities share many. Its words must not be changed."""
    return tuple(split_words(text, language))


def _regroup(words: list[Word], text: str, language: Language) -> list[Word]:
    """ "Treinta y dos" is one word and "del" two. That article takes up no text, so a mention starts at its noun."""
    grammar, regrouped = language.grammar, list[Word]()
    for word, after in zip(words, [*words[1:], None], strict=False):
        if len(word.text) == 1 and regrouped and _is_label_after(regrouped[-1], word, after):
            word.lex = replace(word.lex, role="")
        if word.lex.form in grammar.contractions and after and not (after.joined or is_mark(after)):
            first, second = grammar.contractions[word.lex.form]
            regrouped.append(replace(word, lex=lexeme(first, language)))
            regrouped.append(Word(second, after.start, after.start, lexeme(second, language)))
        elif word.joined and word.text in _RAISED and regrouped[-1].text.isdigit():  # "2.ª"
            number = regrouped[-1]
            number.text, number.end, number.lex = (
                text[number.start : word.end],
                word.end,
                lexeme(number.text + word.text, language),
            )
        elif (
            len(regrouped) > 1
            and regrouped[-1].lex.form == grammar.tens_joiner
            and _add_to_tens(regrouped[-2], word, text, language)
        ):
            regrouped.pop()
        else:
            regrouped.append(word)
    return regrouped


def _is_label_after(before: Word, word: Word, after: Word | None) -> bool:
    """The "A" of "la sala A" is no preposition."""
    if (
        word.lex.role not in (Role.LINK, Role.AND)
        or before.lex.role not in ("", Role.DEFINITE)
        or not word.text.isalpha()
    ):
        return False
    return after is None or is_mark(after) or (word.marked_as_name and not after.capital)


def _add_word(word: Word, words: list[Word], text: str, language: Language) -> None:
    """A number or a hyphen may change how the word before is read."""
    if word.joined and _starts_again(word, words):
        words.append(make_mark(text[word.start - 1], word.start - 1, Role.PAUSE))
        word.joined = False
    if words and word.lex.number is not None and words[-1].lex.form in language.number_signs:
        words.pop()
    if not (words and _add_to_tens(words[-1], word, text, language)):
        words.append(word)


def _starts_again(word: Word, before: list[Word]) -> bool:
    """The hyphen of "I-I think" and "it was-we left" is a break in speech."""
    is_repeat = bool(word.lex.role) and any(earlier.lex.form == word.lex.form for earlier in before[-2:])
    return (is_repeat and word.lex.number is None) or word.lex.role == Role.SUBJECT


def _is_letter(word: Word, after: Word | None) -> bool:
    """The "A" of "room A" is no article, since no noun can follow it; that of "a very big room" is one."""
    if after is None or after.lex.role in (Role.STOP, Role.COMMA, Role.LINK, Role.AND, Role.BE):
        return True
    return word.capital and after.lex.role == Role.FILLER and after.lex.tags[:1] != Pos.ADVERB


def is_mark(word: Word) -> bool:
    return word.lex.role in MARKS


def up_to_mark(words: Sequence[Word]) -> list[Word]:
    for i, word in enumerate(words):
        if word.lex.role in MARKS:
            return list(words[:i])
    return list(words)


def is_article(word: Word) -> bool:
    return word.lex.role == Role.DEFINITE or (word.lex.role == Role.INDEFINITE and word.lex.article)


def name_key(words: Sequence[Word]) -> str:
    """The key under which these words are a name: "the Warden of the Tides" and "warden of tides" share one.

    An article stays after a content word, or "drop the cloth" would name the drop cloth.
    """
    keys = []
    after_content = False
    for word in words:
        lex = word.lex
        if not lex.role or (lex.role not in MARKS and (after_content or not is_article(word) or len(words) == 1)):
            keys.append(lex.key)
            after_content = lex.role not in (Role.LINK, Role.AND)
    return " ".join(keys)


def content_words(text: str, language: Language) -> list[Word]:
    words = split_words(text, language)
    if len(words) == 1 and words[0].key in language.contrasts:  # alone, "este" is the east
        return words
    return [word for word in words if word.lex.role in ("", Role.MODAL, Role.PROFORM)]
