"""Make labelled turns from any world, by saying its names as people get them wrong, and names that it lacks."""

import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.likeness import nicknames_of, sound_of
from spacy_disambig.lang.pieces import Sort, spellings_of
from spacy_disambig.lang.words import lexeme
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

Words = list[str]

THING_FRAMES = (
    *("{}", "{}", "the {}", "I want the {}", "how much is the {}?", "my {} arrived broken", "is the {} any good"),
    "we bought the {} last spring and have hardly used it since",
    "could you let me know whether the {} will be there before the weekend?",
    "Thanks for that. I was told that the {} is the one that most people go for.",
    "my sister says her {} stopped working after a month, so I am not sure",
    *("show me {}", "do you have a {}", "we should look at the {} first", "{} please", "I think the {} is too old"),
    *("take the {}", "where is the {}?", "Find me a {}.", "The {} is gone.", "check {}", "Tell me about the {}."),
    *("I'll have the {} and a few other things", "What does the {} look like?", "a {}", "I need some {} by Friday"),
)
# More words follow a name that is clear without them: a part, a verb, a predicate.
REMARKS = (
    *("the {} {part} is loose", "my {} {part} has come off", "the {} {part} won't budge", "{} {part} cracked already"),
    *("I lost the {} {part}", "the {} rattles", "my {} sticks", "{} smells", "our {} still drips", "that {} thingy"),
    *("is the {} child friendly", "is the {} {part} included", "{} exchange please", "the {} thing from last time"),
    *("is the {} frost proof", "about my {} order", "the {} delivery was late", "is the {} solvent free"),
)
PERSON_FRAMES = (
    "I was hoping that {} would get back to me before the end of the day",
    "{}",
    "call {}",
    "is {} here?",
    "{} told me to wait",
    "I spoke to {} yesterday",
    "send it to {}",
)
EPITHETS = (
    "lovely",
    "wretched",
    "famous",
    "faithful",
    "silly",
    "usual",
    "dusty",
    "handy",
    "nice",
    "blasted",
    "poor",
    "cranky",
    "elderly",
    "precious",
    "stupid",
)
PARTS = ("battery", "manual", "lid", "cable", "warranty", "price", "review", "charger", "handle", "update")
PIECES = ("hinge", "zip", "button", "screw", "seal", "label", "wheel", "nozzle", "packaging", "catch", "plug", "dial")
# Something for it, or with its name on, is another thing.
ACCESSORIES = (
    *("cover", "case", "stand", "bag", "strap", "holder", "mount", "pack", "kit", "stick", "brush", "guard", "box"),
    *("carry bag", "repair kit", "wall mount", "poster", "key ring", "mug", "sticker", "rack", "lock", "light", "clip"),
)
ACCESSORY_FRAMES = (
    *("do you have a {}", "I need a {} for the weekend", "have you got a {}?", "can I get a {} as well", "a {}"),
    *("I am looking for a {}", "is there a {} that I could use", "Find me a {}.", "where can I buy a {}?"),
)
SOUNDS = (
    ("ph", "f"),
    ("ck", "k"),
    ("c", "k"),
    ("y", "ie"),
    ("ee", "ea"),
    ("ll", "l"),
    ("s", "z"),
    ("i", "y"),
    ("o", "oh"),
    ("a", "e"),
    ("o", "ou"),
    ("n", "nn"),
)
DIGITS = ("oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
MOST_MEANT = 30
HELD_OUT, MOST_HELD_OUT = 0.3, 300  # of the entities that nothing points to


def hold_out(path: Path) -> tuple[Json, list[Json]]:
    """A world's entities without some, and those. What a world lacks is seldom a mere slip away from what it has."""
    content = json.loads(path.read_bytes())
    entities = content.get("entities", content)
    pointed_to = set(re.findall(r'"([^"]+)"', json.dumps(list(entities.values()), ensure_ascii=False)))
    free = [key for key in entities if key not in pointed_to]
    gone = random.Random(0).sample(free, min(int(HELD_OUT * len(free)), MOST_HELD_OUT))
    lacking = [entities.pop(key) for key in gone]
    return entities, lacking


def split_title(title: str) -> Words:
    return [word for word in re.split(r"[\s,()]+", title) if any(map(str.isalnum, word))]


class Corrupter:
    def __init__(self, world: World, seed: int = 0) -> None:
        self.world, self.rng = world, random.Random(seed)
        self.rows = [row for row in world.rows.values() if world.entities[row].display or world.entities[row].name]
        self.keys = {row: frozenset(world.spelt(row).by_key) for row in self.rows}
        self.pool = [
            word for row in self.rng.sample(self.rows, min(500, len(self.rows))) for word in self.words_of(row)
        ]

    def words_of(self, row: int) -> Words:
        return split_title(self.world.entities[row].label)

    def keys_in(self, words: Words) -> set[str]:
        pieces = spellings_of(" ".join(words), self.world.language)[0]
        return {piece.key for piece in pieces if piece.sort != Sort.GLUE}

    def sort_of(self, word: str) -> str:
        return next((piece.sort for piece in spellings_of(word, self.world.language)[0]), Sort.GLUE)

    def meant_by(self, words: Words) -> set[int]:
        """Those that have every word; and of them, those of which it holds a whole name, if any."""
        said = self.keys_in(words)
        having = {row for row in self.rows if said <= self.keys[row]}
        return {row for row in having if self.is_whole(row, said)} or having

    def is_whole(self, row: int, said: set[str]) -> bool:
        spelt = self.world.spelt(row)
        bits = sum(1 << i for i, piece in enumerate(spelt.pieces) if piece.key in said)
        return any(name and name & bits == name for name in spelt.names)

    def turns(self, count: int) -> Iterator[tuple[str, Json, set[int]]]:
        """Each text and its context, with the entities that it may mean."""
        rng = self.rng
        for row in rng.choices(self.rows, k=count):
            words, is_person = self.shortened(self.words_of(row)), self.world.profiles[row].person
            words = [rng.choice(words)] if is_person and rng.random() < 0.4 else words
            if not self.keys_in(words) or not 0 < len(meant := self.meant_by(words)) <= MOST_MEANT:
                continue
            frame = rng.choice(PERSON_FRAMES if is_person else THING_FRAMES)
            has_code = any(self.sort_of(word) == Sort.CODE for word in words)
            if not (is_person or has_code) and rng.random() < 0.12:
                words, meant, frame = [*words[-2:], rng.choice(ACCESSORIES)], set(), rng.choice(ACCESSORY_FRAMES)
                if self.meant_by(words[-1].split()[-1:]):
                    continue
            elif rng.random() < 0.35:
                codes = {word for word in words if self.sort_of(word) == Sort.CODE}
                words, meant = self.absent(words), set()
                if not codes.isdisjoint(words):
                    continue  # its own model number would still mean it
                if len(words) < 2 - (self.sort_of(words[0]) == Sort.CODE) or self.meant_by(words):
                    continue
            else:
                is_clear = len(meant) == 1 and len(words) > 1 and Sort.RARE in map(self.sort_of, words)
                if (is_clear or has_code) and not is_person and rng.random() < 0.3:
                    frame = rng.choice(REMARKS).replace("{part}", rng.choice(PIECES))
                words = self.respelt(words, is_person)
            name = " ".join([rng.choice(EPITHETS), *words] if meant and not is_person and rng.random() < 0.2 else words)
            context = self.context_with({row, *meant})
            yield frame.format(name.lower() if rng.random() < 0.4 else name), context, meant

    def lacking(self, entities: list[Json], count: int) -> Iterator[tuple[str, Json]]:
        """Turns about entities that the world does not have. A scope holds some that share a word with it."""
        rng = self.rng
        for entity in rng.choices(entities, k=count) if entities else ():
            title = entity.get("display") or entity.get("name") or ""
            words = self.shortened(split_title(title)) if title and rng.random() < 0.6 else split_title(title)
            if len(self.keys_in(words)) > 1 and not self.meant_by(words):
                name = title if words == split_title(title) else " ".join(words)
                frames = PERSON_FRAMES if entity.get("pronoun") in ("he", "she") else THING_FRAMES
                said = self.keys_in(words)
                alike = [row for row in self.rows if said & self.keys[row]]
                context = self.context_with(rng.sample(alike, min(2, len(alike))))
                yield rng.choice(frames).format(name.lower() if rng.random() < 0.5 else name), context

    def context_with(self, rows: Iterable[int]) -> Json:
        """Now and then, a small scope."""
        rng = self.rng
        scope = {*rows, *rng.sample(self.rows, min(5, len(self.rows)))} if rng.random() < 0.3 else ()
        return {"scope": [self.world.ids[each] for each in sorted(scope)]} if scope else {}

    def shortened(self, words: Words) -> Words:
        """To a few of its words, mostly with a rare one among them."""
        rng = self.rng
        if len(words) <= 3 and rng.random() < 0.7:
            return words
        rare = [i for i, word in enumerate(words) if self.sort_of(word) in (Sort.CODE, Sort.RARE)]
        content = [i for i, word in enumerate(words) if self.sort_of(word) != Sort.GLUE]
        nouns = [i for i in content if Pos.THING in lexeme(words[i], self.world.language).tags and i not in rare]
        if nouns and len(words) > 2 and rng.random() < 0.3:  # its everyday noun, perhaps with the word before
            return words[max(nouns[-1] - rng.randrange(2), 0) : nouns[-1] + 1]
        if not rare:
            return words
        if rare[0] == 0 and rng.random() < 0.15:
            return words[:1]  # its brand
        if rng.random() < 0.12:
            return [words[rng.choice(rare)]]
        kept = sorted({rng.choice(rare), *rng.sample(content, min(len(content), rng.choice((1, 1, 2, 3, 4, 5, 6))))})
        if len(kept) > 2 and rng.random() < 0.3:
            kept.insert(0, kept.pop())
        return [words[i] for i in kept]

    def absent(self, words: Words) -> Words:
        """With another number, or another word of the same sort."""
        rng, words = self.rng, words[:]
        numbered = [i for i, word in enumerate(words) if any(map(str.isdigit, word))]
        contrasts = self.world.language.contrasts
        contrasting = [i for i, word in enumerate(words) if word.lower() in contrasts]
        if contrasting and rng.random() < 0.5:
            own = contrasts[words[i := rng.choice(contrasting)].lower()]
            others = sorted(
                key for key in contrasts.keys() - self.world.language.synonyms[words[i].lower()] if contrasts[key] & own
            )
            words[i] = rng.choice(others).title()
        elif numbered and rng.random() < 0.8:
            word = words[i := rng.choice(numbered)]
            at = rng.choice([at for at, char in enumerate(word) if char.isdigit()])
            words[i] = word[:at] + rng.choice("123456789".replace(word[at], "")) + word[at + 1 :]
        else:
            sort = self.sort_of(words[i := rng.randrange(len(words))])
            words[i] = next(
                (word for word in rng.sample(self.pool, min(50, len(self.pool))) if self.sort_of(word) == sort),
                words[i],
            )
        return words

    def respelt(self, words: Words, is_person: bool) -> Words:
        rng, words = self.rng, words[:]
        word = words[i := rng.randrange(len(words))]
        sort = self.sort_of(word)
        changes: list[Callable[[], str]] = [lambda: word]
        if sort in (Sort.CODE, Sort.NUMBER):
            changes += [
                lambda: word.replace("-", ""),
                lambda: re.sub(r"(?<=\d)(?=[A-Za-z]{2})|(?<=[A-Z]{2})(?=\d)", " ", word, count=1),
            ]
        if word.isdigit() and word.isascii():
            changes += [lambda: " ".join(DIGITS[int(digit)] for digit in word)]
        if re.search("[a-z][A-Z]", word):
            changes += [lambda: re.sub("(?<=[a-z])(?=[A-Z])", " ", word)]
        if sort == Sort.CODE:
            changes += [lambda: re.sub(r"(?<=\d{3})[A-Z]+$", "", word)]
        if sort == Sort.RARE and len(word) > 4:
            changes += [lambda: self.mistyped(word)]
        if sort == Sort.RARE or is_person:
            changes += [lambda: self.misheard(self.misheard(word))] * (1 + is_person)
        if is_person and not i and (nicknames := sorted(nicknames_of(word.lower()))):
            changes += [lambda: rng.choice(nicknames).title()] * 2
        if len(words) > 2 and all(each.istitle() for each in words) and len(words) < 5 and rng.random() < 0.3:
            return ["".join(each[0] for each in words[len(words) > 3 and self.sort_of(words[0]) == Sort.RARE :])]
        words[i] = rng.choice(changes)()
        has_code = any(self.sort_of(each) == Sort.CODE for each in words)
        return [*words, rng.choice(PARTS)] if has_code and rng.random() < 0.25 else words

    def mistyped(self, word: str) -> str:
        at = self.rng.randrange(1, len(word) - 1)
        return self.rng.choice((word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :]))

    def misheard(self, word: str) -> str:
        swaps = [pair for pair in (*SOUNDS, *(pair[::-1] for pair in SOUNDS)) if pair[0] in word[1:]]
        heard = word[0] + word[1:].replace(*self.rng.choice(swaps), 1) if swaps else word
        return heard if sound_of(heard.lower()) == sound_of(word.lower()) else word
