"""Label entities by what differs: name, adjective, owner, state, place, kind, and failing those, anything."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import product

from spacy_disambig.dialogue.flags import (
    Style,
    flags_of,
    is_amount,
    is_descriptive,
    is_price,
    share_a_room,
    telling_flag,
    with_flag,
    with_value,
)
from spacy_disambig.lang.agreement import noun_of_name
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.state_words import truth_of
from spacy_disambig.lang.wording import fill
from spacy_disambig.lang.words import content_words, is_article, is_mark, split_words
from spacy_disambig.world.world import World

Distinguisher = Callable[[str, int, list[int], World], str]


@lru_cache(maxsize=5000)
def label_key(text: str, language: Language) -> str:
    """Equal for labels that read the same."""
    words = [word for word in split_words(text, language) if not is_mark(word)]
    said = words[1:] if len(words) > 1 and is_article(words[0]) else words
    return " ".join(word.lex.form if word.lex.number is None else word.key for word in said) or text.strip()


def label_entities(rows: Sequence[int], world: World, noun: str = "", speaker: str | None = None) -> list[str]:
    """No two labels read the same. `noun` is what the speaker called them all. They call the speaker "you"."""
    key = ("labels", noun, speaker, *rows)
    return list(world.memo.get(key) or world.memo.keep(key, _label(rows, world, noun, speaker)))


def label_options(rows: Sequence[int], world: World, noun: str, speaker: str | None) -> list[str]:
    """Labels for a question. If only a state differs, the noun is said once: "the lit torch or the unlit one"."""
    labels, language = label_entities(rows, world, noun, speaker), world.language
    name, templates = world.entities[rows[0]].label if rows else "", language.questions
    if not (templates["one"] or (language.grammar.head_first and language.grammar.gender)) or not name.islower():
        return labels
    shorter = labels[:1]
    for row, label in zip(rows, labels, strict=True):
        flag = telling_flag(row, list(rows), world, True)
        if flag is None or label != with_article(with_flag(_bare(name, world), flag, row, world), row, world):
            return labels
        shorter += [the_one(with_flag(templates["one"], flag, row, world), row, world)] if row != rows[0] else []
    noun_said = noun_of_name(split_words(name, language), language)
    return labels if noun_said is None or noun_said.lex.plural else shorter


def the_one(words: str, row: int, world: World) -> str:
    """The words with the article that suits the entity's own noun."""
    templates, gender = world.language.questions, world.profiles[row].gender
    return fill(templates["definite"], world.language, about=templates["one"] or " ", gender=gender, name=words.strip())


def _label(rows: Sequence[int], world: World, noun: str, speaker: str | None) -> list[str]:
    labels = [_without_shared_noun(row, noun, world) for row in rows]
    places = {world.place_of(row) for row in rows}
    # Someone who asks for "the blacksmith" may not know the blacksmiths' names, but may know where they are.
    unfamiliar = (
        world.profiles[row].proper and noun not in world.key_of(label).split()
        for row, label in zip(rows, labels, strict=True)
    )
    if noun and all(unfamiliar) and len(places) > 1:
        labels = [_by_place(label, row, [], world, speaker) for label, row in zip(labels, rows, strict=True)]
    # First by anything that tells them all apart, and only then by what tells some.
    for must_split_all, distinguish in product((True, False), _distinguishers(speaker)):
        for alike in _read_the_same(labels, world):
            longer = [distinguish(labels[i], rows[i], [rows[j] for j in alike], world) for i in alike]
            distinct = {label_key(label, world.language) for label in longer}
            splits_all = len(distinct) == len(alike) and label_key(labels[alike[0]], world.language) not in distinct
            if splits_all or (len(distinct) > 1 and not must_split_all):
                for i, label in zip(alike, longer, strict=True):
                    labels[i] = label
    return number_repeats([with_article(label, row, world) for label, row in zip(labels, rows, strict=True)], world)


def number_repeats(labels: list[str], world: World) -> list[str]:
    """As a last resort, tell labels that read the same apart by their places in the list."""
    while groups := _read_the_same(labels, world):
        for i in (i for alike in groups for i in alike):
            labels[i] = world.language.questions["kind"].format(name=labels[i], kind=i + 1)
    return labels


def _read_the_same(labels: list[str], world: World) -> list[list[int]]:
    groups = defaultdict(list)
    for i, label in enumerate(labels):
        groups[label_key(label, world.language)].append(i)
    return [alike for alike in groups.values() if len(alike) > 1]


def _without_shared_noun(row: int, noun: str, world: World) -> str:
    """ "Gregor the blacksmith" is just Gregor among blacksmiths."""
    label = " ".join(world.entities[row].label.split())
    words = split_words(label, world.language)
    if len(words) > 2 and is_article(words[-2]) and words[-1].key == noun and not words[-3].lex.role:
        return label[: words[-3].end]
    return label


def with_article(label: str, row: int, world: World) -> str:
    words = split_words(label, world.language)
    if not words or is_article(words[0]) or words[0].lex.role in (Role.MY, Role.YOUR, Role.INDEFINITE):
        return label
    is_name = world.profiles[row].proper and label[0].isupper()
    # "The Forge Quarter" is a description; "Harrowmere" is not.
    describes_place = world.is_place(row) and len(words) > 1 and all(word.lex.tags for word in words[:2])
    describes_place = describes_place and not any(map(is_label, words[:3]))
    has_owner = any(word.possessive for word in words[:3]) and label[0].isupper()
    if world.language.grammar.head_first:  # only a name's first word need have a capital: "Luz del salón"
        is_common = bool(words[0].lex.tags) and not any(word.capital for word in words[1:2])
        describes_place = describes_place or (is_common and not world.profiles[row].person)
    if has_owner or (is_name and not describes_place):
        return label
    return fill(world.language.questions["definite"], world.language, gender=_gender(label, row, world), name=label)


def _gender(label: str, row: int, world: World) -> str:
    """The gender of the label's noun, where the entity's record shows it."""
    genders = world.profiles[row].genders
    noun = noun_of_name(split_words(label, world.language), world.language) if genders else None
    return genders.get(noun.key, "") if noun else ""


def as_written(key: str, row: int, world: World) -> str:
    """A word as the entity's record spells it, since the key of an inflected word may not be a word at all."""
    entity = world.entities[row]
    values = (value for values in entity.attributes.values() for value in values if isinstance(value, str))
    texts = (*entity.adjectives, *entity.attributes, *values, entity.label) if world.language.grammar.inflection else ()
    return next((word.text for text in texts for word in split_words(text, world.language) if word.key == key), key)


def called(id_or_label: str, world: World) -> str:
    if id_or_label not in world.rows:
        return fill(world.language.questions["definite"], world.language, name=id_or_label.replace("_", " "))
    row = world.rows[id_or_label]
    return with_article(" ".join(world.entities[row].label.split()), row, world)


def _bare(label: str, world: World) -> str:
    words = split_words(label, world.language)
    return label[words[1].start :] if len(words) > 1 and is_article(words[0]) else label


def _first_own(describe: Callable[[int], list[str]], row: int, alike: list[int]) -> str:
    """The first of its descriptions that the fewest of the others share, unless they all do."""
    others = [set(describe(other)) for other in alike if other != row]
    sharers = {text: sum(text in theirs for theirs in others) for text in describe(row)}
    best = min(sharers, key=sharers.__getitem__, default="")
    return best if best and sharers[best] < len(others) else ""


def _by_adjective(label: str, row: int, alike: list[int], world: World) -> str:
    def adjectives(of: int) -> list[str]:
        entity = world.entities[of]
        pairs = [adjective.rpartition(":")[::2] for adjective in entity.adjectives]
        pairs += [
            (name, value) for name, values in entity.attributes.items() for value in values if isinstance(value, str)
        ]
        return [text for name, text in pairs if len(text.split()) == 1 and is_descriptive(name, text, world.language)]

    own = _first_own(adjectives, row, alike)
    return with_value(_bare(label, world), own, world.language, _gender(label, row, world)) if own else label


def by_state(label: str, row: int, alike: list[int], world: World, may_assume: bool = True) -> str:
    flag = telling_flag(row, alike, world, may_assume)
    return with_flag(_bare(label, world), flag, row, world, _gender(label, row, world)) if flag else label


def by_state_in_one_room(label: str, row: int, alike: list[int], world: World) -> str:
    """Lamps in different rooms are better known by their rooms."""
    return by_state(label, row, alike, world, may_assume=False) if share_a_room(alike, world) else label


def _by_owner(label: str, row: int, alike: list[int], world: World, speaker: str | None = None) -> str:
    owner = world.entities[row].part_of
    if owner is None:
        return label
    if owner == speaker and world.language.questions["yours"]:
        return world.language.questions["yours"].format(name=_bare(label, world))
    template = "owner" if world.profiles[world.rows[owner]].person else "place"
    name = called(owner, world)
    return fill(world.language.questions[template], world.language, owner=name, place=name, name=_bare(label, world))


def _by_place(
    label: str, row: int, alike: list[int], world: World, speaker: str | None = None, steps_out: int = 0
) -> str:
    places = [place for place in world.holders(row) if place not in world.rows or world.holds_things(place)]
    if steps_out >= len(places):
        return label
    place, language = places[steps_out], world.language
    templates = language.questions
    if place == speaker or is_carried_by(place, row, world):
        if place == speaker and templates["carried_by_you"]:
            return templates["carried_by_you"].format(name=label)
        # "Mott's key" would be one that he owns, if any of them has an owner.
        has_owners = any(world.entities[other].part_of or world.entities[other].related for other in (row, *alike))
        if templates["carried"] and (has_owners or label != world.entities[row].label):
            return fill(templates["carried"], language, holder=called(place, world), name=label)
        return fill(templates["owner"], language, owner=called(place, world), name=_bare(label, world))
    return fill(templates["place"], language, place=called(place, world), name=label)


def is_carried_by(holder: str, row: int, world: World) -> bool:
    """A person or a creature carries the things in it, but a person in a whale is not carried."""
    return holder in world.rows and world.profiles[world.rows[holder]].is_bearer and not world.profiles[row].person


def _by_kind(label: str, row: int, alike: list[int], world: World) -> str:
    def kinds(of: int) -> list[str]:
        entity = world.entities[of]
        values = (
            f"{name} {value}"
            for name, values in entity.attributes.items()
            for value in values
            if truth_of(name, value, world.language) is None and not is_amount(name, world.language)
        )
        names = (name.text for names in world.profiles[of].names.values() for name in names)
        return [text.replace("_", " ") for text in (*entity.kinds, *values, *names, entity.pronoun) if text]

    own = _first_own(kinds, row, alike)
    return world.language.questions["kind"].format(kind=own, name=label) if own else label


def _by_feature(label: str, row: int, alike: list[int], world: World) -> str:
    def features(of: int) -> list[str]:
        return [flag.word for flag in flags_of(of, world) if flag.value and flag.style == Style.FEATURE]

    templates = world.language.questions
    if own := _first_own(features, row, alike):
        return templates["with"].format(name=label, feature=own)
    lacked = next((flag for other in alike for flag in features(other) if flag not in features(row)), None)
    return templates["without"].format(name=label, feature=lacked) if lacked else label


def _by_description(label: str, row: int, alike: list[int], world: World) -> str:
    def details(of: int) -> list[str]:
        entity = world.entities[of]
        said = content_words(entity.description or "", world.language)
        words = [word.text.lower() if world.language.grammar.inflection else word.lex.form for word in said]
        return [*words, *(called(other, world) for other in entity.associations)]

    own = _first_own(details, row, alike)
    return world.language.questions["kind"].format(kind=own, name=label) if own else label


def _by_price(label: str, row: int, alike: list[int], world: World) -> str:
    """For when nothing else differs. A price is said of the thing, and is not part of its name."""
    language = world.language
    attributes = world.entities[row].attributes.items()
    found = next(((name, values[0]) for name, values in attributes if values and is_price(name, language)), None)
    if found is None:
        return label
    name, price = found[0], str(found[1]).removesuffix(".0")
    if not language.questions["priced"]:
        return language.questions["kind"].format(kind=f"{name} {price}", name=label)
    return language.questions["priced"].format(name=label, price=price)


# For the labels in prompts: the distinguishers whose words the resolver understands outside a question too.
BY_TRAIT: tuple[Distinguisher, ...] = (_by_adjective, _by_adjective, by_state_in_one_room, _by_feature)
BY_HOLDER: tuple[Distinguisher, ...] = (_by_owner, _by_place, partial(_by_place, steps_out=1))


def _distinguishers(speaker: str | None) -> tuple[Distinguisher, ...]:
    by_owner, by_place = partial(_by_owner, speaker=speaker), partial(_by_place, speaker=speaker)
    return (
        *(_by_adjective, by_owner, by_state_in_one_room, by_place, _by_adjective, by_state, _by_feature),
        *(partial(by_place, steps_out=1), _by_kind, _by_description, _by_kind, _by_price),
    )
