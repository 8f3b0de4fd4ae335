"""Write docs/evidence.md from the registry of features and the default weights.

python scripts/evidence_table.py
"""

import inspect
import re
from collections import defaultdict
from pathlib import Path

import spacy_disambig  # noqa: F401 (importing it registers every feature)
from spacy_disambig.linking.registry import FEATURES
from spacy_disambig.linking.weights import preset

PAGE = Path(__file__).parents[1] / "docs/evidence.md"

INTRODUCTION = """\
# Evidence

<!-- Written by `python scripts/evidence_table.py`. Edit that script or the features, not this page. -->

A candidate's [score](ranking.md) is the sum of each weight times the strength of its evidence, which is often 1.
A negative weight counts against the candidate. Most rows are worded as in a candidate's `reasons`, with X and Y for
words of the turn or the world. Use the names in a [file of weights](ranking.md#weights).
"""

# The sections, each with the modules whose features it lists. Any other module gets a section of its own.
SECTIONS = {
    "The words of the phrase": ("words", "hints", "holding", "relations", "aliases"),
    "Context and history": ("context", "history", "concepts", "crowd"),
    "Verbs and quantities": ("verbs", "stacks"),
    "Whether the words refer at all": ("ordinary", "idioms"),
    "Names that the scan finds": ("names",),
    "Everyday nouns": ("nouns",),
    "Vectors": ("meaning",),
    "Pronouns": ("pronouns",),
    "The people in the conversation": ("participants",),
    "Replies": ("replies", "claims"),
    "Plain questions about a database": ("evidence",),
}

# For features whose reason is computed, or is too short to be understood without the turn.
DESCRIPTIONS = {
    "exact_id": "the words are its id",
    "primary_alias": "the words are a primary alias",
    "qualified_alias": "the words are a qualified alias",
    "display_name": "the words are its display name",
    "ambiguous_alias": "the words are an ambiguous alias",
    "partial_name": "the words are part of a name, or its type",
    "typo": "the words are a misspelt name",
    "pronoun": "a pronoun may stand for it",
    "reply": "it was offered in the question",
    "modifiers": "fits X, for each modifier",
    "unknown_owner": 'the phrase gives an owner that is not on record: "Tom\'s wife"',
    "resembles": "the colour that was said counts as a shade that it has",
    "position": 'is the furthest of those "on the left"',
    "carried_there": "is carried by someone in the place that was said, rather than lying there",
    "landmark": "is on or beside the landmark that was described",
    "cue": "its cue word X is in the turn",
    "prior": "meant less often than a rival; the strength is negative",
    "equated": 'the sentence says which it is: "the inn that I like is the Heron"',
    "same_kind": '"the red one" follows a mention of its noun',
    "crowd": "stands out from X others; the strength is the log of their number",
    "suits_verb": "is held, not held or of the type that the verb prefers",
    "rare_said": "has the rare word X",
    "trait_as_noun": 'its brand is used as a noun: "the Tern"',
    "only_nearby": "offsets `same_place`, since being near does not show that the noun fits",
    "synonym": "X may mean its noun; the strength is the cosine minus 1",
    "only_recalled": "its noun is far in meaning, and it was only mentioned last",
    "meaning": "is nearer in meaning than a rival to a reply or a clause",
    "antecedent": "the network's odds that the pronoun stands for it",
    "taught_noun": "was said earlier to be this noun",
    "moved_on": "as `overtaken`, where the speakers are entities",
    "participant": "is the speaker or the given addressee",
    "replying": "has just spoken to the speaker",
    "answers": "the reply picks it",
    "rare_word": "its description has a word of the reply, weighted by rarity",
    "stressed_word": "that word comes early or often in its description",
    "near_spelling": "its description has a word that is spelt nearly the same",
    "untold": "no description has the reply's words, and its own is shorter",
    "word_pair": "its description has two of the reply's words side by side",
    "period": "has a year in the decade or century that was said",
    "near_date": "its date is nearer to that period",
    "date_order": 'is "the older" or "the newer" by its date',
    "used_as_value": 'the word is part of a value: "the Grand Hotel"',
    "used_as_operator": 'the word says what to do with the data: "the number of"',
    "used_as_adjective": 'the word is an adjective: "the first patient" for `first_name`',
    "name_unsaid": "the share of its name that was not said",
    "rest_said": "the rest of its name is elsewhere in the turn",
    "own_table_attached": 'its own table is attached to it: "the name of each ward"',
    "other_table_attached": "another table is attached to it in that way",
    "derived_word": 'the word is derived from its name: "arrival" for `arrived`',
    "inflected_name": "the word is another form of a column's name",
    "label_unsaid": 'only a word such as "code" in its name was not said',
    "label_of_column": 'the word only describes another column: "name" in "the city name"',
    "before_a_noun": 'the word only modifies a noun: "birth" in "the birth city"',
    "other_modifier": 'the modifier is not in its name: "the work address" for `home_address`',
    "dated_event": 'is the date of an event in the turn: `hire_date` for "hired before May"',
    "aggregated_column": 'is a column after a word such as "average"',
}


def describe(name: str) -> str:
    feature = FEATURES[name]
    if name in DESCRIPTIONS:
        return DESCRIPTIONS[name]
    if isinstance(feature.reason, str):
        letters = iter("XYZ")
        return re.sub(
            r'"?\{(\d?).*?\}"?', lambda slot: "XYZ"[int(slot[1])] if slot[1] else next(letters), feature.reason
        )
    return " ".join((inspect.getdoc(feature.measure) or name.replace("_", " ")).split("\n\n")[0].split())


def render() -> str:
    by_module = defaultdict(list)
    for name, feature in FEATURES.items():
        by_module[feature.measure.__module__.rpartition(".")[2]].append(name)
    sections = {title: [name for key in keys for name in by_module.pop(key, ())] for title, keys in SECTIONS.items()}
    sections |= {module.replace("_", " ").capitalize(): names for module, names in sorted(by_module.items())}
    weights, lines = preset(), [INTRODUCTION]
    for title, names in sections.items():
        rows = [f"| `{name}` | {describe(name)} | {weights[name]:g} |" for name in names]
        lines += [f"## {title}\n", "| name | what it measures | default weight |", "|---|---|--:|", *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
