"""Find what a reply refuses: "not red", "anything but 2", "red is wrong". A missed denial picks that option."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from spacy_disambig.dialogue.replies.question import OpenQuestion, says
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark

_EXCLUDING = (Role.NOT, Role.EXCEPT)
_HELPERS = (Role.BE, Role.AUXILIARY, Role.MODAL)
_RELATIVES = (Role.RELATIVE, Role.DEMONSTRATIVE)


class Stretch(NamedTuple):
    """A run of words that are all denied, or all not."""

    words: list[Word]
    is_denied: bool = False
    is_unclear: bool = False  # an option that it names may be wanted or refused: "no red", "red isn't bad"
    is_remark: bool = False  # it may tell of a fault rather than a choice: "red is wrong", "I can't take red"


def split_denials(words: list[Word], question: OpenQuestion) -> Iterator[Stretch]:
    """The words in order, less those that deny and those that are only doubted."""
    for stretch in _split(words, question):
        if stretch.words and not (stretch.is_denied and is_doubt(stretch.words, question.world.language)):
            yield stretch


def _split(words: list[Word], question: OpenQuestion) -> Iterator[Stretch]:
    current = Stretch([])
    for i, word in enumerate(words):
        said, after = current.words, words[i + 1 :]
        if denies(word, words[:i], after, question) and not _is_in_a_story(said, question):
            yield from [current] if current.is_denied else _with_subject(said, word, after, question)
            is_denied = not (current.is_denied and _is_nested(word, said))
            is_unclear = _may_lack_a_comma(word, words[:i], after, question)
            current = Stretch([], is_denied, is_unclear, question.says("refusing", [word]))
        elif word.lex.role == Role.STOP or (current.is_denied and _ends_denial(word, said, after, question)):
            yield current
            current = Stretch([])
        elif said or not is_mark(word) or not current.is_denied:
            said.append(word)
    yield current


def is_negator(word: Word, language: Language) -> bool:
    # A user's language file may list them with the words about catalogs.
    lists = (language.replies["negating"], language.replies["refusing"], language.catalog_words["denying"])
    return word.lex.role == Role.NOT or any(word.lex.form in forms for forms in (*lists, language.negating_helpers))


def denies(word: Word, before: list[Word], after: list[Word], question: OpenQuestion) -> bool:
    """Whether the word denies the words around it. An opening "no," or "wrong" only objects."""
    language, role = question.world.language, word.lex.role
    if question.is_documented and word.marked_as_name and not word.text.isupper():  # "the ship No Regrets"
        return False
    if role == Role.BUT:
        is_everything = any(question.says(kind, before[-3:]) for kind in ("all", "any", "anyone"))
        return is_everything and not question.says("declining", before[-3:])  # "nothing but red"
    pair = " ".join(other.lex.form for other in (*before[-1:], word))
    is_last = not after or is_mark(after[0])
    if question.says("objecting", [word]) and is_last:  # "red, no wait" starts again; "red is wrong" does not
        is_verdict = question.says("wrong", [word]) or question.says("declining", [word])
        return is_verdict and not _only_objects(_last_clause(before), question)
    if question.says("wrong", [word]):
        return any(other.lex.role == Role.BE for other in before[-2:])
    if role == Role.INDEFINITE and is_negator(word, language):
        following = after[0] if after else word
        if following.lex.role or following.lex.number or question.is_framing(following):
            return following.lex.role == Role.DEGREE  # "no more red"; "no the red one" objects, and "No. 1" is a number
        return question.is_asked or not _may_lack_a_comma(word, before, after, question)
    return role in _EXCLUDING or language.roles.get(pair) in _EXCLUDING or is_negator(word, language)


def _only_objects(words: list[Word], question: OpenQuestion) -> bool:
    return all(is_mark(word) or word.lex.role == Role.FILLER or question.says("objecting", [word]) for word in words)


def _may_lack_a_comma(denial: Word, before: list[Word], after: list[Word], question: OpenQuestion) -> bool:
    """ "No Elena" may be "no, Elena", but "no pork, please" denies what only a description has."""
    if denial.lex.role != Role.INDEFINITE or not after or after[0].lex.role or not _only_objects(before, question):
        return False
    matches = list(question.try_words(question.content(after)).matches)
    is_described = any(match.described for match in matches) and not any(match.matched for match in matches)
    return not is_described or any(word.lex.role == Role.PROFORM for word in after)


def _with_subject(said: list[Word], denial: Word, after: list[Word], question: OpenQuestion) -> list[Stretch]:
    """What comes before a denial is refused in "red isn't it", and in doubt in "red isn't cheap"."""
    subject, rest = _last_clause(said), list(takewhile(_is_in_clause, after))
    has_helper = any(word.lex.role in _HELPERS for word in (*subject[-2:], denial))
    is_before_verb = denial.lex.form in question.world.language.negating_helpers  # "la roja no es"
    earlier = said[: len(said) - len(subject)]
    while subject and subject[-1].lex.role in (*_HELPERS, Role.FILLER):
        subject = subject[:-1]
    if not subject or subject[-1].lex.role == Role.AND or (rest and not (has_helper or is_before_verb)):
        return [Stretch(said)]
    is_relative = len(subject) > 1 and subject[-1].lex.role in _RELATIVES
    if all(question.is_padding(word) and not question.says("wrong", [word]) for word in rest):
        return [Stretch(earlier), Stretch(subject, not is_relative, is_relative, has_helper)]
    is_named = not is_relative and subject[-1].lex.role not in (Role.SUBJECT, Role.PRONOUN)
    return [Stretch(earlier), Stretch(subject, is_unclear=is_named)]


def _is_in_clause(word: Word) -> bool:
    return not is_mark(word) and word.lex.role not in (Role.BUT, Role.BREAK)


def _last_clause(words: list[Word]) -> list[Word]:
    return list(takewhile(_is_in_clause, reversed(words)))[::-1]


def _is_nested(denial: Word, denied: list[Word]) -> bool:
    """ "Not the one without nuts" has nuts, but "not red and not blue" is neither."""
    if not denied or denied[-1].lex.role in (Role.AND, Role.COMMA):
        return False
    opens = (Role.LINK, Role.BUT, Role.EXCEPT)
    is_relative = any(word.lex.role in _RELATIVES for word in denied[1:][-2:])
    return denial.lex.role in opens or denied[-1].lex.role == Role.LINK or is_relative


def _is_in_a_story(before: list[Word], question: OpenQuestion) -> bool:
    """In "the one where she doesn't know her father", the "doesn't" is part of what happens."""
    clause = _last_clause(before) if question.is_documented else []
    openers = (i for i, word in enumerate(clause) if question.says("narrating", [word]))
    return any(i and not question.is_framing(clause[i - 1]) for i in openers)


def _ends_denial(word: Word, denied: list[Word], after: list[Word], question: OpenQuestion) -> bool:
    """A comma ends a denial, except within a list: "not 1, 2 or 3", "not with eggs, milk and flour"."""
    if word.lex.role != Role.COMMA:
        return word.lex.role == Role.BUT or (is_mark(word) and bool(denied))
    items = list(takewhile(lambda other: other.lex.role in ("", Role.AND, Role.COMMA), after))
    has_link = any(other.lex.role == Role.LINK for other in denied)
    is_bracketed = any(other.text == ")" for other in after[len(items) :][:1])
    return not (
        is_bracketed or question.says("or", items) or (has_link and any(other.lex.role == Role.AND for other in items))
    )


def refuses(words: list[Word], language: Language) -> bool:
    """ "Don't", "can't", "never"; but not the "no" of "no, take the red one"."""
    return any(is_negator(word, language) for word in words if not says("objecting", [word], language))


def takes_back(words: list[Word], question: OpenQuestion) -> bool:
    """ "The red one? No." and "2, that's wrong"; but not "the red one, isn't it?"."""
    end = max((i for i, word in enumerate(words) if not is_mark(word)), default=-1) + 1
    last = _last_clause(words[:end])
    if len(last) == end or any(word.text == "?" for word in words[end:]) or question.says("idioms", last):
        return False
    language = question.world.language
    others = [
        word
        for word in last
        if not (is_negator(word, language) or question.says("declining", [word]) or question.says("wrong", [word]))
    ]
    return len(others) < len(last) and all(map(question.is_padding, others))


def is_doubt(denied: list[Word], language: Language) -> bool:
    """ "Not sure about the red one" rules nothing out; "I don't think it's red" and "not second" do."""
    is_option = any(word.lex.number is not None for word in denied[:2])  # "not option 2"
    is_hesitant = says("hesitating", denied[:1], language)
    return is_hesitant and not (is_option or denied[0].lex.root in language.replies["framing"])
