"""Rebuild spacy_disambig/lang/en.lexicon.gz from SCOWL and WordNet.

    apt-get install scowl wordnet-base
    python scripts/build_lexicon.py /usr/share/dict/scowl /usr/share/wordnet

SCOWL says which words are real and which are ordinary; WordNet says how they are used.
spacy_disambig/lang/lexicon.py describes the columns.
"""

import argparse
import gzip
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

OUTPUT = Path(__file__).resolve().parents[1] / "spacy_disambig/lang/en.lexicon.gz"
ORDINARY_LEVEL, REAL_LEVEL = 50, 60  # SCOWL's sizes: the larger, the rarer the words
RARITIES = {"K": 10, "Z": 20}  # a word that is not within that size gets the tag
FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
# WordNet's categories animal, artifact, body, food, object, plant and substance; location; and person.
NOUN_TAGS = dict.fromkeys(("05", "06", "08", "13", "17", "20", "27"), "T") | {"15": "L", "18": "TP"}
QUALITIES = ("07", "23", "24", "26", "28")  # attribute, quantity, relation, state and time
TIME = "28"
# The parts of a house and its grounds.
ROOM_SENSES = {"room": 1, "area": 5, "porch": 1, "balcony": 2, "corridor": 1, "floor": 2, "outbuilding": 1}
ROOM_SENSES |= {"yard": 2, "garden": 1, "office": 1}
ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh oes:o men:man ies:y",
    "v": "s: ies:y es: ed:e ed: ing:e ing:",
    "a": "er:e er: est:e est:",
    "r": "",
}


def rows(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="latin-1").splitlines()
    return (line.split() for line in lines if not line.startswith(" "))


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.senses = {
            part: {row[0]: row[-int(row[2]) :] for row in rows(folder / f"index.{name}")}
            for part, name in FILES.items()
        }
        self.irregular = {
            part: {row[0]: row[1:] for row in rows(folder / f"{name}.exc")} for part, name in FILES.items()
        }
        self.noun_tags = {row[0]: NOUN_TAGS.get(row[1], "") for row in rows(folder / "data.noun")}
        self.qualities = {row[0] for row in rows(folder / "data.noun") if row[1] in QUALITIES}
        times = {row[0] for row in rows(folder / "data.noun") if row[1] == TIME}
        self.times = {noun for noun, senses in self.senses["n"].items() if senses[0] in times}
        self.rooms = self.kinds_of(folder, ROOM_SENSES)
        self.uses: Counter[tuple[str, str]] = Counter()
        for sense, _, count in rows(folder / "cntlist.rev"):
            lemma, kind = sense.split("%")
            self.uses[lemma, SENSE_TYPES[kind[0]]] += int(count)

    def kinds_of(self, folder: Path, senses: dict[str, int]) -> set[str]:
        """These senses of these nouns, and all their hyponyms."""
        below = {
            row[0]: [row[i + 1] for i, field in enumerate(row) if field == "~"] for row in rows(folder / "data.noun")
        }
        found = [self.senses["n"][noun][sense - 1] for noun, sense in senses.items()]
        for synset in found:
            found += below[synset]
        return set(found)

    def uninflected(self, word: str, part: str) -> str | None:
        """The commonest lemma of which the word is an inflected form."""
        endings = (rule.split(":") for rule in ENDINGS[part].split())
        regular = [word.removesuffix(old) + new for old, new in endings if word.endswith(old) and word[-2:] != "ss"]
        found = [lemma for lemma in self.irregular[part].get(word, regular) if lemma in self.senses[part]]
        best = max(found, key=lambda lemma: self.uses[lemma, part], default=None)
        if best is None or best == word or (len(best) < 3 and part != "v" and word not in self.irregular[part]):
            return None
        if part == "n" and word == best + "s":
            return best
        is_own_lemma = word in self.senses[part] and self.uses[word, part] > self.uses[best, part]
        return None if is_own_lemma else best

    def describe(self, word: str) -> list[str]:
        bases = {part: self.uninflected(word, part) for part in FILES}
        lemmas = {part: bases[part] or word for part in FILES if bases[part] or word in self.senses[part]}
        # An inflected form gets only a share of its lemma's uses: "building" is first of all a noun.
        uses = {
            part: (self.uses[lemma, part] + len(self.senses[part][lemma]) / 10) / (5 if bases[part] else 1)
            for part, lemma in lemmas.items()
        }
        parts = sorted(lemmas, key=lambda part: -uses[part])
        tags = "".join(parts) or "x"
        if "n" in lemmas:
            tags += "".join(sorted(set("".join(self.noun_tags[sense] for sense in self.senses["n"][lemmas["n"]][:2]))))
            tags += "Q" if self.senses["n"][lemmas["n"]][0] in self.qualities else ""
            tags += "R" if self.senses["n"][lemmas["n"]][0] in self.rooms else ""
        if bases["v"]:
            tags += "G" if word.endswith("ing") else "S" if word.endswith("s") else "D"
        if word in self.senses["v"]:
            tags += "B"
        if bases["a"]:
            tags += "C"
        root = next((base for part in parts if (base := bases[part])), "")
        return [tags, bases["n"] or "", root]


def scowl_words(folder: Path, kinds: tuple[str, ...], level: int) -> set[str]:
    words = set()
    for path in folder.iterdir():
        spelling, _, rest = path.name.partition("-")
        kind, _, size = rest.partition(".")
        if spelling in ("english", "american", "british") and kind in kinds and int(size) <= level:
            plain = unicodedata.normalize("NFKD", path.read_text(encoding="utf-8")).encode("ascii", "ignore")
            words |= {word for word in plain.decode().lower().split() if word.isalpha() and len(word) > 1}
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scowl", type=Path)
    parser.add_argument("wordnet", type=Path)
    args = parser.parse_args()
    wordnet = WordNet(args.wordnet)
    ordinary = scowl_words(args.scowl, ("words",), ORDINARY_LEVEL)
    real = scowl_words(args.scowl, ("words", "upper", "proper-names"), REAL_LEVEL)
    ordinary |= real & wordnet.times  # "Sunday" and "March" have capitals, and are nobody's names for that
    common = {tag: scowl_words(args.scowl, ("words",), level) for tag, level in RARITIES.items()}
    lines = []
    for word in sorted(real):
        tags, singular, root = wordnet.describe(word) if word in ordinary else ("", "", "")
        if tags not in ("", "x"):
            tags += "".join(tag for tag, words in common.items() if words.isdisjoint((word, singular, root)))
        lines.append("\t".join([word, tags, singular, root]).rstrip())
    OUTPUT.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
