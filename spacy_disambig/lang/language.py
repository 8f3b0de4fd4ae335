"""A language file, read into the tables that the rest of the package looks words up in."""

import re
from fnmatch import fnmatchcase
from functools import cache, cached_property, reduce
from importlib.resources import files
from typing import Any, NamedTuple

from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.actions import Actions
from spacy_disambig.lang.colours import COLOUR, Colours
from spacy_disambig.lang.commands import CommandWords
from spacy_disambig.lang.entries import by_word, word_list, word_set
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.grammar import Grammar
from spacy_disambig.lang.lexicon import Lexicon
from spacy_disambig.lang.nouns import Nouns
from spacy_disambig.lang.quantities import Quantities
from spacy_disambig.lang.relations import RelationWords
from spacy_disambig.lang.states import States
from spacy_disambig.resources import read_toml
from spacy_disambig.types import Json

LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*")


class Scale(NamedTuple):
    """What "bigger" measures: the attributes that hold it, and the rank of each adjective (below zero: less)."""

    attributes: tuple[str, ...]
    ranks: dict[str, int]


def _scale(table: dict[str, str]) -> Scale:
    less, more = word_list(table["less"]), word_list(table["more"])
    ranks = dict.fromkeys(word_list(table.get("between", "")), 0)
    ranks |= {word: i - len(less) for i, word in enumerate(less)} | {word: i + 1 for i, word in enumerate(more)}
    return Scale(tuple(word_list(table["attributes"])), ranks)


class Language:
    def __init__(self, code: str, data: dict[str, Any]) -> None:
        self.code = code
        self._lexicon_file: str = data["lexicon"]
        self._classes_file: str = data.get("noun_classes", "")
        self.letters: str = data["letters"]
        self.vowels: str = data["vowels"]
        self.ampersand: str = data["ampersand"]
        self.possessive_clitic: str = data["clitics"]["possessive"]
        self.having_endings = word_list(data["clitics"]["having"])
        self.verb_clitics: dict[str, str] = data["clitics"]["verbs"]
        self.plural_endings: list[list[str]] = data["plurals"]["endings"]
        self.irregular_plurals: dict[str, str] = data["plurals"]["irregular"]
        self.stem_endings = word_set(data["stems"]["endings"])

        numbers = data["numbers"]
        self.tens: dict[str, int] = numbers["tens"]
        self.cardinals = {word: value for value, word in enumerate(word_list(numbers["cardinals"]))} | self.tens
        self.ordinals = {word: value for value, word in enumerate(word_list(numbers["ordinals"]))}
        self.ordinal_endings = word_set(numbers["ordinal_endings"])
        self.number_signs = word_set(numbers["signs"])
        self.units = word_set(numbers["units"])

        verbs = data["verbs"]
        self.links = by_word(data["links"])
        self.roles = (
            by_word(data["roles"])
            | dict.fromkeys(self.links, Role.LINK)
            | dict.fromkeys(word_list(verbs["phrasal"]), Role.VERB)
        )
        self.role_openings: dict[str, set[str]] = {}  # the first word of "on top of" -> the second
        for first, second, *_ in (phrase.split() for phrase in self.roles if " " in phrase):
            self.role_openings.setdefault(first, set()).add(second)
        openings = (phrase.split()[:2] for phrase in self.links if " " in phrase)
        self.run_together = {first + second: len(first) for first, second in openings}  # "ontop" -> where to cut it
        self.longest_role = max((len(phrase.split()) for phrase in self.roles), default=1)
        self.placing_verbs = word_set(verbs["placing"])
        self.shifting_verbs = word_set(verbs["shifting"])
        self.giving_verbs = word_set(verbs["giving"])
        self.wanting_verbs = word_set(verbs["wanting"])
        self.picking_verbs = word_set(verbs["picking"]) | self.wanting_verbs
        self.having_verbs = word_set(verbs["having"])
        self.wearing_verbs = word_set(verbs["wearing"])
        self.continuing_verbs = word_set(verbs["continuing"])
        self.posed_participles = word_set(verbs["posed"])
        self.infinitive: str = verbs["infinitive"]

        self.negating_links = word_set(data["negation"]["links"])
        self.negating_determiners = word_set(data["negation"]["determiners"])
        self.negation_carriers = word_set(data["negation"]["carried_by"])
        self.negating_helpers = word_set(data["negation"]["helpers"])
        self.pronouns = by_word(data["pronouns"])
        reference = data["reference"]
        self.articles = word_set(reference["articles"])
        self.reflexives = word_set(reference["reflexive"])
        self.object_pronouns = word_set(reference["also_object"])
        self.selecting = word_set(reference["selecting"])
        self.personal_relatives = word_set(reference["personal"])
        self.another = word_set(reference["another"])
        self.owning_pronouns = word_set(reference["owning"])
        self.gendered = by_word(reference["gendered"])
        self.kin = by_word(reference["kin"])
        self.forms_of_address = word_set(reference["forms_of_address"])
        self.hailing = word_set(reference["hailing"])
        self.empty_it_before = word_set(reference["empty_it_before"])
        self.empty_it_leading = word_set(reference["empty_it_leading"])
        self.empty_it_after = word_set(reference["empty_it_after"])
        replies = dict(data["replies"])
        self.reply_positions: dict[str, int] = replies.pop("positions")
        self.replies = {name: word_set(words) for name, words in replies.items()}
        self.denying_affixes = self.replies["lacking_before"] | self.replies["lacking_after"]

        self.titles = word_set(data["names"]["titles"])
        self.abbreviations = word_set(data["names"]["abbreviations"])
        self.pet_endings = word_list(data["names"]["pet_endings"])
        spellings = data["spellings"]
        self.symbols = {symbol: spellings[name] for symbol, name in (("#", "hash"), ("+", "plus")) if spellings[name]}
        self.goes_by_sound: bool = spellings["by_sound"]
        self.versus = word_set(spellings["versus"])
        self.spoken_zero = word_set(spellings["zero"])
        self.spelling_variants: list[list[str]] = spellings["variants"]
        self.person_types = word_set(data["types"]["person"])
        self.place_types = word_set(data["types"]["place"])
        self.whole_places = word_set(data["types"]["whole"])
        self.place_adverbs = word_set(data["types"]["elsewhere"])
        self.generic_types = self.person_types | word_set(data["types"]["generic"])
        self.vague_nouns = word_set(data["types"]["vague"]) | (self.gendered.keys() - self.titles)

        self.positions = word_set(data["names"]["trailing"])
        self.contrasts: dict[str, set[str]] = {}  # word -> the classes that it is in
        self.synonyms: dict[str, set[str]] = {}  # word -> the words on record that it is true of
        for name, groups in data["contrasts"].items():
            for group in map(word_list, groups):
                for word in group:
                    self.contrasts.setdefault(word, set()).add(name)
                    self.synonyms.setdefault(word, set()).update(group)
        for cover, covered in data["covers"].items():
            for word in list(self.synonyms[cover]):
                self.synonyms[word].update(*(self.synonyms[kind] for kind in word_list(covered)))
        self.colours = Colours(data, self.synonyms)
        self.scales = [_scale(table) for table in data["scales"].values()]
        self.quantities = Quantities(data)
        self.commands = CommandWords(data)
        self.actions = Actions(data)
        self.states = States(data)
        self.relations = RelationWords(data)
        self.nouns = Nouns(data)
        self.lowering_degrees = word_set(data["degrees"]["lowering"])
        self.probes: dict[str, str] = data["probes"]
        self.questions: dict[str, str] = data["questions"]
        self.generator: dict[str, Any] = data["generator"]
        self.catalog_kinds = by_word(data["catalog"]["kinds"])
        self.catalog_words = {name: word_set(words) for name, words in data["catalog"]["words"].items()}
        self.catalog_questions: dict[str, str] = data["catalog"]["questions"]
        self.prompts: dict[str, str] = data["prompts"]
        self.terms: dict[str, dict[str, str]] = data.get("terms", {})

        self.shades = {shade: set(word_list(colours)) for shade, colours in data["shades"].items()}
        self.shades |= {colour: {shade} for colour, shade in by_word(data["shades"]).items()}
        self.is_bare = "bare" in data  # it has no file: see bare.py
        self.stop_words = frozenset(data.get("bare", {}).get("stop_words", ()))
        self.grammar = Grammar(data.get("grammar", {}))
        self._read_positions(data["positions"])
        self._read_facing(data["facing"])

    def _read_positions(self, table: dict[str, Any]) -> None:
        self._position_contrasts = word_set(table["contrasts"])
        self.position_nouns = word_set(table["nouns"])
        self.utmost = word_set(table["utmost"])
        self.frames = word_set(table["frames"])
        self.axes = {  # position -> each attribute that measures it, and the sign that makes further greater
            position: [(attribute, sign) for attribute in word_list(attributes)]
            for end, sign in (("low", -1), ("high", 1))
            for position, attributes in table[end].items()
        }

    def _read_facing(self, table: dict[str, Any]) -> None:
        self.facing_attributes = word_list(table["attributes"])
        self.facing_verbs = word_set(table["verbs"])
        self.facing_suffixes = word_set(table["suffixes"])
        self.facing_glue = word_set(table["glue"])
        self.viewers = word_set(table["viewers"])
        self.directions = by_word(table["directions"]) | dict.fromkeys(self.viewers, table["towards_viewer"])

    def is_place_type(self, kind: str | None) -> bool:
        return kind is not None and kind.lower() in self.place_types

    def is_colour(self, key: str) -> bool:
        return COLOUR in self.contrasts.get(key, ()) or key in self.quantities.colours

    def is_position(self, key: str) -> bool:
        return not self._position_contrasts.isdisjoint(self.contrasts.get(key, ()))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._lexicon_file, self._classes_file)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_language, (self.code,)


def bundled_languages() -> list[str]:
    names = (path.name.partition(".") for path in files(__package__).iterdir())
    return sorted(code for code, _, suffix in names if suffix == "toml" and LANGUAGE_CODE.fullmatch(code))


def unsupported(code: str) -> DisambigError:
    return DisambigError(
        f'The language "{code}" is not supported. Use one of: {", ".join(bundled_languages())}; '
        "or the code of another of spaCy's languages, such as de. "
        "Or give the path of a language file of your own as --lang, or as `lang` in Python: see docs/languages.md."
    )


@cache
def bundled(name: str) -> Json:
    """A bundled language is one table in several files: en.toml, and those for a topic, such as en.states.toml."""
    topics = sorted(path.name for path in files(__package__).iterdir() if fnmatchcase(path.name, f"{name}.*.toml"))
    return reduce(merged, [read_toml(__package__, file) for file in (f"{name}.toml", *topics)])


def merged(base: Json, given: Json) -> Json:
    tables = (key for key in given if isinstance(given[key], dict) and isinstance(base.get(key), dict))
    return base | given | {key: merged(base[key], given[key]) for key in tables}


@cache
def load_language(code: str) -> Language:
    if code not in bundled_languages():
        raise unsupported(code)
    return Language(code, bundled(code))
