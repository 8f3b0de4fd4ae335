"""The words of commands: what leads up to a verb, its particles and roles, counts, and what takes a phrase back."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Generic, TypeVar

from spacy_disambig.lang.entries import word_set
from spacy_disambig.types import Json

Meaning = TypeVar("Meaning")

# The kinds of phrase that may lead up to a verb. These are keys of the language file.
NARRATOR, OPENER, HELPER, PREFACE, NEGATOR = "narrators", "openers", "helpers", "prefaces", "negators"
# How words take something back.
CANCELLING, CORRECTING, HEDGING = "cancelling", "correcting", "hedging"


class Phrasebook(Generic[Meaning]):
    """Phrases of one or more words, each with what it means."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self.meanings = {phrase.replace("_", " "): meaning for phrase, meaning in meanings.items()}
        self.prefixes = {start for phrase in self.meanings for start in accumulate(phrase.split(), "{} {}".format)}

    def longest(self, forms: Iterable[tuple[int, str]]) -> tuple[Meaning, int] | None:
        """The meaning of the longest phrase that these (position, form) pairs begin with, and where it ends."""
        said, found = "", None
        for i, form in forms:
            said = f"{said} {form}" if said else form
            if said not in self.prefixes:
                break
            if said in self.meanings:
                found = self.meanings[said], i + 1
        return found


class CommandWords:
    def __init__(self, data: Json) -> None:
        table = data["commands"]

        def words(key: str) -> frozenset[str]:
            return word_set(table[key])

        def by_phrase(*keys: str) -> Phrasebook[str]:
            return Phrasebook({phrase: key for key in keys for phrase in table[key].split()})

        def endings(key: str) -> list[tuple[str, str]]:
            return [pair.partition("_")[::2] for pair in table[key].split()]

        self.verbs = words("verbs")
        self.alone = words("alone")
        self.leads = by_phrase(NARRATOR, OPENER, HELPER, PREFACE, NEGATOR)
        self.lead_openings = by_phrase(NARRATOR, OPENER, PREFACE, NEGATOR).prefixes
        self.negators = words(NEGATOR)
        self.before_gerund = words("before_gerund")
        self.wishes = words("wishes")
        self.sequencing = words("sequencing")
        self.interjections = words("interjections")
        self.stative = words("stative")
        self.perceiving = words("perceiving")
        self.narrating, self.forbidding, self.asking = map(endings, ("narrating", "forbidding", "asking"))

        self.adverbs = words("adverbs")
        self.particles = words("particles") | self.adverbs
        self.amounts = words("amounts")
        self.phrasal = words("phrasal")
        self.moving = words("moving")

        self.recipient: str = table["recipient"]
        # By the verb, the role of the first of two objects.
        self.first_roles: dict[str, str] = dict.fromkeys(words("getting"), table["beneficiary"])
        self.first_roles |= dict.fromkeys(words("giving"), self.recipient)
        self.recipients = words("recipients")
        self.needing_recipient = words("needing_recipient")
        self.reporting = words("reporting")
        self.place: str = table["place"]

        self.times = words("times")
        self.more = words("more")
        self.portions = words("portions")
        self.paired = words("paired")
        self.multipliers: dict[str, int] = table["multipliers"]
        # A partitive says that there is a share, and gives no number for it.
        self.counts = Phrasebook[int | None](dict.fromkeys(table["partitives"].split()) | table["counts"])

        self.retractions = by_phrase(CANCELLING, CORRECTING, HEDGING)
