"""The part of a language file that English does without: word order, inflection, gender and contractions."""

from typing import Any, NamedTuple

MASCULINE, FEMININE = "m", "f"
CONDITIONS = ("after", "before", "earlier", "later", "verbs")


class Reading(NamedTuple):
    """How a word is read among certain neighbours."""

    needs: tuple[tuple[str, frozenset[str], bool], ...]  # where to look, for what, and whether it must be there
    asking: bool | None
    unless_known: bool
    word: str
    role: str


def _set(table: dict[str, Any], key: str) -> frozenset[str]:
    return frozenset(table.get(key, "").split())


def _reading(rule: dict[str, Any]) -> Reading:
    keys = ((place, prefix + place, not prefix) for place in CONDITIONS for prefix in ("", "not_"))
    needs = tuple((place, _set(rule, key), is_wanted) for place, key, is_wanted in keys if key in rule)
    return Reading(needs, rule.get("asking"), rule.get("unless_known", False), rule.get("as", ""), rule.get("role", ""))


class Inflection:
    def __init__(self, table: dict[str, Any]) -> None:
        self.feminine: list[list[str]] = table.get("feminine", [])
        self.guessed_feminine: list[list[str]] = table.get("guessed_feminine", [])
        self.plural: list[list[str]] = table.get("plural", [])
        self.derived: list[list[str]] = table.get("derived", [])
        self.shortened: dict[str, str] = table.get("shortened", {})
        self.comparatives: dict[str, str] = table.get("comparatives", {})
        self.past_endings = tuple(table.get("past_endings", "").split())
        self.telling = _set(table, "telling")
        self.adverb_endings = tuple(table.get("adverb_endings", "").split())
        self.third_person = {number: tuple(ends.split()) for number, ends in table.get("third_person", {}).items()}
        self.verb_endings: dict[str, dict[str, str]] = {}  # a form's ending -> an infinitive's ending -> tags
        for infinitive, forms in table.get("conjugations", {}).items():
            for tag, endings in forms.items():
                for ending in endings.split():
                    tags = self.verb_endings.setdefault(ending, {})
                    tags[infinitive] = tags.get(infinitive, "") + tag
        self.verbs: dict[str, tuple[str, str]] = {}  # a form -> its infinitive and its tags
        for infinitive, forms in table.get("verbs", {}).items():
            for tag, words in forms.items():
                for word in words.split():
                    self.verbs[word] = infinitive, self.verbs.get(word, ("", ""))[1] + tag


class Gender:
    def __init__(self, table: dict[str, Any]) -> None:
        self.of_function_words = dict.fromkeys(_set(table, "masculine"), MASCULINE)
        self.of_function_words |= dict.fromkeys(_set(table, "feminine"), FEMININE)
        self.plural_words = _set(table, "plural")
        self.stressed = _set(table, "stressed")
        self._feminine_endings = tuple(_set(table, "feminine_endings"))
        self._common_endings = tuple(_set(table, "common_endings"))
        self._common_nouns = _set(table, "common_nouns")
        self._of_nouns = dict.fromkeys(_set(table, "masculine_nouns"), MASCULINE)
        self._of_nouns |= dict.fromkeys(_set(table, "feminine_nouns") | self.stressed, FEMININE)

    def listed(self, noun: str) -> str:
        return self._of_nouns.get(noun, "")

    def of_noun(self, singular: str) -> str:
        return self.listed(singular) or (FEMININE if singular.endswith(self._feminine_endings) else MASCULINE)

    def is_common(self, noun: str) -> bool:
        """It takes the gender of the person that it stands for."""
        return noun in self._common_nouns or (noun.endswith(self._common_endings) and noun not in self._of_nouns)


class Grammar:
    def __init__(self, table: dict[str, Any]) -> None:
        self.head_first: bool = table.get("head_first", False)
        self.distinct = _set(table, "distinct")
        self.own_letters: str = table.get("own_letters", "")
        self.opening_marks = frozenset(table.get("opening_marks", ""))
        self.contractions = {word: parts.split() for word, parts in table.get("contractions", {}).items()}
        self.tens_joiner: str = table.get("tens_joiner", "")
        self.leading = _set(table, "leading")
        self.compounding = _set(table, "compounding")
        self.portions = _set(table, "portions")
        self.attached = sorted(_set(table, "attached"), key=lambda word: (-len(word), word))
        self.resulting = _set(table, "resulting")
        self.impersonal = _set(table, "impersonal")
        self.sandhi: dict[str, str] = table.get("sandhi", {})
        self.inflection = Inflection(table["inflection"]) if table.get("inflection") else None
        self.gender = Gender(table["gender"]) if table.get("gender") else None
        self.readings: dict[str, list[Reading]] = {}
        for rule in table.get("readings", []):
            for word in rule["words"].split():
                self.readings.setdefault(word, []).append(_reading(rule))
