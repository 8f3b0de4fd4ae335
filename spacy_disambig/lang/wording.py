"""Fill in templates so that their words agree: "[el|la|los|las] {name}", "palanca roj*a*", "*del* molino"."""

import re
from functools import lru_cache
from itertools import pairwise

from spacy_disambig.lang.agreement import gender_of_name, noun_of_name
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.grammar import FEMININE, MASCULINE
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import find_head, split_segments
from spacy_disambig.lang.spelling import fold
from spacy_disambig.lang.words import is_article, lexeme, split_words

_CHOICE = re.compile(r"\[([^\[\]|]*(?:\|[^\[\]|]*)+)\]")
_LAST_SYLLABLE = 2  # letters, which lose their accent to an ending: "marrón", "marrones"


def fill(template: str, language: Language, about: str = "", gender: str = "", **fields: object) -> str:
    """The choices in brackets agree with `about`, or else with the field `name`. `gender` overrides its gender."""
    genders = language.grammar.gender
    if genders is None:
        return contract(template.format(**fields), language)
    words = split_words(about or str(fields.get("name", "")), language)
    noun = noun_of_name(words, language)
    is_feminine = (gender or gender_of_name(words, language)) == FEMININE
    is_plural = noun is not None and noun.lex.plural and not genders.listed(noun.lex.form)
    takes_masculine = noun is not None and noun is words[0] and noun.lex.form in genders.stressed

    def choose(found: re.Match[str]) -> str:
        choices = found[1].split("|")
        is_article = len(choices) > 2
        return choices[(is_feminine and not (is_article and takes_masculine)) + 2 * (is_article and is_plural)]

    return contract(" ".join(_CHOICE.sub(choose, template).format(**fields).split()), language)


def contract(text: str, language: Language) -> str:
    """Apply contractions such as "de el" to "del". Only in lower case, since "de El Escorial" stays."""
    for pattern, replacement in _joins(language):
        text = pattern.sub(replacement, text)
    return text


@lru_cache
def _joins(language: Language) -> list[tuple[re.Pattern[str], str]]:
    grammar = language.grammar
    joins = [(rf"\b{re.escape(' '.join(parts))}(?= )", word) for word, parts in grammar.contractions.items()]
    for pair, word in grammar.sandhi.items():
        first, opening = map(re.escape, pair.split())
        joins.append((rf"(?<= ){first}(?= (?i:{opening})(?!e))", word))
    return [(re.compile(pattern), word) for pattern, word in joins]


def with_adjective(name: str, adjective: str, language: Language, gender: str = "") -> str:
    """ "Red lever"; "palanca roja", "palanca de hierro", and "palanca roja del molino"."""
    if not language.grammar.head_first:
        return fill(language.questions["adjective"], language, name=name, adjective=adjective)
    words = split_words(name, language)
    noun = noun_of_name(words, language)
    lex = lexeme(adjective.split()[0] if adjective.strip() else adjective, language)
    kinds = language.contrasts.get(lex.key, set())
    is_noun = Pos.NOUN in lex.tags and Pos.ADJECTIVE not in lex.tags and (not kinds or "material" in kinds)
    if not (is_noun or " " in adjective):
        is_plural = noun is not None and noun.lex.plural
        adjective = inflect(adjective, gender or gender_of_name(words, language), is_plural, language)
    templates = language.questions
    template = ((is_noun or lex.key in language.place_adverbs) and templates["material"]) or templates["adjective"]
    return _after_noun(name, adjective, template, language)


def _after_noun(name: str, adjective: str, template: str, language: Language) -> str:
    """Put the adjective after the noun, but before any words that say where the thing is, or whose."""
    words = split_words(name, language)
    cut = next(
        (
            word.start
            for word, after in pairwise(words[1:])
            if word.lex.role == Role.LINK
            and (is_article(after) or after.capital or word.lex.form not in language.grammar.compounding)
        ),
        len(name),
    )
    return " ".join([*template.format(name=name[:cut], adjective=adjective).split(), *name[cut:].split()])


def with_state(name: str, state: str, language: Language, gender: str = "") -> str:
    """ "Lit torch", "lamp that is on", "Gregor's door that is open"; "puertas cerradas con llave"."""
    words = split_words(name, language)
    is_predicative = " " in state or fold(state) in language.states.predicative
    if language.questions["state"] and (is_predicative or any(word.possessive for word in words)):
        own, templates = split_segments(words, language)[0].words, language.questions
        is_plural = bool(own) and find_head(own, language).lex.plural
        return ((is_plural and templates["state_plural"]) or templates["state"]).format(name=name, state=state)
    if not language.grammar.head_first:
        return with_adjective(name, state, language)
    noun = noun_of_name(words, language)
    first = next((word for word in split_words(state, language) if word.lex.role != Role.NOT), None)
    if first is not None and not first.lex.role:
        is_plural = noun is not None and noun.lex.plural
        agreeing = inflect(first.text, gender or gender_of_name(words, language), is_plural, language)
        state = state[: first.start] + agreeing + state[first.end :]
    return _after_noun(name, state, language.questions["adjective"], language)


def inflect(text: str, gender: str, plural: bool, language: Language) -> str:
    """A word that doesn't show its gender keeps it, and one that is plural already stays as it is."""
    lex, inflection = lexeme(text, language), language.grammar.inflection
    if inflection is None or lex.plural or not text.isalpha():
        return text
    if gender and gender != (lex.gender or MASCULINE):
        pairs = inflection.feminine if gender != FEMININE else [pair[::-1] for pair in inflection.feminine]
        others = ((new, lexeme(new, language)) for new in _with_endings(text, pairs, language.vowels))
        text = next((new for new, other in others if lex.key in (other.key, other.root)), text)
    return next(iter(_with_endings(text, inflection.plural, language.vowels)), text) if plural else text


def _with_endings(text: str, pairs: list[list[str]], vowels: str) -> list[str]:
    ending = text[-_LAST_SYLLABLE:]
    keeps_accent = not ending[-1].isascii() or ending[0] == "ñ" or ending[-1] in vowels  # "vacío", "vacía"
    plain = text[:-_LAST_SYLLABLE] + (ending if keeps_accent else fold(ending))
    return [plain.removesuffix(old) + new for old, new in pairs if plain.endswith(old)]
