"""Take a word apart where a language has too many forms to list: "rojas" is "rojo", and "cógela" is "coger" and "la".

The lexicon holds the words as a dictionary does, and the irregular forms. The language file has the endings.
"""

from collections.abc import Iterator
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.grammar import FEMININE, MASCULINE, Inflection
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.spelling import fold, fold_except

_VERB_TAGS = "vBSDGU"
_SHORTEST_GUESS = 4  # letters
_LONGEST_WORD = 64  # letters, in any lexicon
_MOST_ATTACHED = 2


class Analysis(NamedTuple):
    form: str
    key: str  # masculine and singular
    tags: str = ""
    plural: bool = False
    gender: str = ""  # where its ending shows that it could be the other
    verb: str = ""
    real: bool = True
    attached: tuple[str, ...] = ()  # the pronouns at its end


def analyse(text: str, language: Language, inflection: Inflection) -> Analysis:
    """A letter of the language's own may have been typed plain: "nino" is "niño", but "campana" is no "campaña"."""
    plain, letters = fold(text), language.grammar.own_letters
    forms = [fold_except(text, letters) if plain.isalpha() else plain, plain]
    places = range(len(plain) if len(plain) <= _LONGEST_WORD else 0)
    forms += (plain[:i] + letter + plain[i + 1 :] for letter in letters for i in places if plain[i] == fold(letter))
    analyser = _Analyser(language, inflection)
    found = [analysis for form in dict.fromkeys(forms) if (analysis := analyser.read(form))]
    best = min(found, key=lambda analysis: not analysis.tags) if found else analyser.guess(plain)
    only_tells = text.endswith(inflection.past_endings) or best.form in inflection.telling
    return best._replace(tags=best.tags.replace(Pos.BASE_FORM, "")) if only_tells else best


class _Analyser:
    def __init__(self, language: Language, inflection: Inflection) -> None:
        self.language = language
        self.lexicon = language.lexicon
        self.inflection = inflection

    def read(self, form: str) -> Analysis | None:
        noun, verb = self.as_noun(form), self.as_verb(form)
        if noun and noun.tags == Pos.UNKNOWN:
            return self.with_pronouns(form) or verb or noun
        if noun and verb and Pos.UNCOMMON_VERB not in verb.tags:
            return noun._replace(tags=_in_order(noun.tags, verb.tags), verb=verb.verb)
        if verb and Pos.UNCOMMON_VERB not in verb.tags:
            return verb
        return noun or self.with_pronouns(form) or verb or self.as_adverb(form) or self.as_derived(form)

    def as_noun(self, form: str) -> Analysis | None:
        """Read it as a noun, an adjective, or any other word that is not a verb."""
        irregular = self.language.irregular_plurals.get(form)
        if not irregular and (found := self.as_singular(form)):
            return found
        singulars = [irregular] if irregular else undo(form, self.language.plural_endings)
        readings = [found for singular in singulars if singular != form and (found := self.as_singular(singular))]
        best = min(readings, key=lambda found: not found.tags, default=Analysis(form, irregular or ""))
        return best._replace(form=form, plural=True) if best.key else None

    def as_singular(self, form: str) -> Analysis | None:
        word = self.inflection.shortened.get(form, form)
        entry = self.lexicon.get(word)
        if entry is not None and ((tags := _without_verb(entry.tags)) or not entry.tags):
            masculine = entry.singular or (self.same_person(word) if Pos.PERSON in tags else "")
            gender = FEMININE if masculine else MASCULINE if Pos.HAS_FEMININE in tags else ""
            return _nominal(form, masculine or word, tags, gender)
        for masculine in undo(form, self.inflection.feminine):
            if (entry := self.lexicon.get(masculine)) and Pos.HAS_FEMININE in entry.tags:
                return _nominal(form, masculine, _without_verb(entry.tags), FEMININE)
        for masculine in (form, *undo(form, self.inflection.feminine)):
            if (verb := self.as_verb(masculine, Pos.PAST)) and Pos.PAST in verb.tags:
                gender = MASCULINE if masculine == form else FEMININE
                return Analysis(form, masculine, Pos.ADJECTIVE + Pos.PAST, gender=gender)
        return None

    def same_person(self, feminine: str) -> str:
        """ "Herrera" has an entry of its own, but is a "herrero" all the same."""
        words = undo(feminine, self.inflection.feminine)
        return next((word for word in words if (entry := self.lexicon.get(word)) and Pos.PERSON in entry.tags), "")

    def as_verb(self, form: str, wanted: str = "") -> Analysis | None:
        infinitive, tags = self.inflection.verbs.get(form, ("", ""))
        if not infinitive and (entry := self.lexicon.get(form)) and entry.root:
            infinitive, tags = entry.root, "".join(tag for tag in entry.tags if tag in _VERB_TAGS[1:])
        if not infinitive:
            regular = (found for found in self.conjugated(form) if wanted in found[1])
            infinitive, tags = min(regular, key=lambda found: Pos.UNCOMMON_VERB in found[1], default=("", ""))
        return Analysis(form, form, Pos.VERB + tags, verb=infinitive) if infinitive else None

    def conjugated(self, form: str) -> Iterator[tuple[str, str]]:
        for cut in range(max(1, len(form) - 8), len(form)):
            for ending, tags in self.inflection.verb_endings.get(form[cut:], {}).items():
                entry = self.lexicon.get(infinitive := form[:cut] + ending)
                if entry and Pos.VERB in entry.tags and entry.root in ("", infinitive):
                    yield infinitive, tags + Pos.UNCOMMON_VERB * (Pos.UNCOMMON_VERB in entry.tags)

    def with_pronouns(self, form: str, attached: tuple[str, ...] = ()) -> Analysis | None:
        for pronoun in self.language.grammar.attached if len(attached) < _MOST_ATTACHED else ():
            if form.endswith(pronoun) and len(stem := form.removesuffix(pronoun)) > 1:
                verb, pronouns = self.as_verb(stem), (pronoun, *attached)
                takes_pronouns = verb and (Pos.BASE_FORM in verb.tags or Pos.GERUND in verb.tags)
                if verb and takes_pronouns and Pos.UNCOMMON_VERB not in verb.tags:
                    whole, tags = stem + "".join(pronouns), verb.tags.replace(Pos.THIRD_PERSON, "")
                    return verb._replace(form=whole, key=whole, tags=tags, attached=pronouns)
                if found := self.with_pronouns(stem, pronouns):
                    return found
        return None

    def as_adverb(self, form: str) -> Analysis | None:
        stems = (form.removesuffix(ending) for ending in self.inflection.adverb_endings if form.endswith(ending))
        return Analysis(form, form, Pos.ADVERB) if any(map(self.as_singular, stems)) else None

    def as_derived(self, form: str) -> Analysis | None:
        for singular in (form, *undo(form, self.language.plural_endings)):
            for plain in undo(singular, self.inflection.derived):
                if len(plain) > 2 and (found := self.as_singular(plain)) and found.tags.strip(Pos.UNKNOWN):
                    return found._replace(form=form, plural=singular != form)
        return None

    def guess(self, form: str) -> Analysis:
        """Go by the endings alone, for a word that the lexicon lacks."""
        if len(form) < _SHORTEST_GUESS or not form.isalpha():
            return Analysis(form, form, real=False)
        singular = next(undo(form, self.language.plural_endings), form)
        masculine = next(undo(singular, self.inflection.guessed_feminine), "")
        return Analysis(form, masculine or singular, "", singular != form, FEMININE if masculine else "", real=False)


def undo(form: str, endings: list[list[str]]) -> Iterator[str]:
    return (form.removesuffix(ending) + plain for ending, plain in endings if form.endswith(ending) and form != ending)


def _without_verb(tags: str) -> str:
    return "".join(tag for tag in tags if tag not in _VERB_TAGS)


def _nominal(form: str, key: str, tags: str, gender: str) -> Analysis:
    return Analysis(form, key, tags.replace(Pos.HAS_FEMININE, ""), gender=gender)


def _in_order(*tags: str) -> str:
    """Merge strings of tags, with the parts of speech first."""
    return "".join(sorted(dict.fromkeys("".join(tags)), key=str.isupper))
