"""Label entities by what differs between them: name, adjective, owner, place, kind, and failing those, anything."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product

from spacy_disambig.lang.agreement import noun_of_name
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.wording import fill, with_adjective
from spacy_disambig.lang.words import content_words, is_article, is_mark, split_words
from spacy_disambig.world.world import World

Distinguisher = Callable[[str, int, list[int], World], str]


@lru_cache(maxsize=5000)
def label_key(text: str, language: Language) -> str:
    """Equal for labels that read the same."""
    words = [word for word in split_words(text, language) if not is_mark(word)]
    said = words[1:] if len(words) > 1 and is_article(words[0]) else words
    return " ".join(word.lex.form if word.lex.number is None else word.key for word in said) or text.strip()


def label_entities(rows: Sequence[int], world: World, noun: str = "") -> list[str]:
    """No two labels read the same. `noun` is what the speaker called them all."""
    key = ("labels", noun, *rows)
    return list(world.memo.get(key) or world.memo.keep(key, _label(rows, world, noun)))


def _label(rows: Sequence[int], world: World, noun: str) -> list[str]:
    labels = [_without_shared_noun(row, noun, world) for row in rows]
    places = {world.place_of(row) for row in rows}
    # Who asks for "the blacksmith" may not know the blacksmiths' names, but may know where they are.
    strange = (
        world.profiles[row].proper and noun not in world.key_of(label).split()
        for row, label in zip(rows, labels, strict=True)
    )
    if noun and all(strange) and len(places) > 1:
        labels = [_by_place(label, row, [], world) for label, row in zip(labels, rows, strict=True)]
    # First by anything that tells them all apart, and only then by what tells some.
    for must_split_all, distinguish in product((True, False), _DISTINGUISHERS):
        for alike in _read_the_same(labels, world):
            longer = [distinguish(labels[i], rows[i], [rows[j] for j in alike], world) for i in alike]
            distinct = {label_key(label, world.language) for label in longer}
            splits_all = len(distinct) == len(alike) and label_key(labels[alike[0]], world.language) not in distinct
            if splits_all or (len(distinct) > 1 and not must_split_all):
                for i, label in zip(alike, longer, strict=True):
                    labels[i] = label
    return number_repeats([with_article(label, row, world) for label, row in zip(labels, rows, strict=True)], world)


def number_repeats(labels: list[str], world: World) -> list[str]:
    """The last resort: an option's place in the list."""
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
    """That of the label's noun, where the entity's record shows it."""
    genders = world.profiles[row].genders
    noun = noun_of_name(split_words(label, world.language), world.language) if genders else None
    return genders.get(noun.key, "") if noun else ""


def as_written(key: str, row: int, world: World) -> str:
    """The key of an inflected word may be no word at all."""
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
        values = (value for values in entity.attributes.values() for value in values if isinstance(value, str))
        texts = [*(adjective.rpartition(":")[2] for adjective in entity.adjectives), *values]
        return [text for text in texts if len(text.split()) == 1]

    own = _first_own(adjectives, row, alike)
    return with_adjective(_bare(label, world), own, world.language, _gender(label, row, world)) if own else label


def _by_owner(label: str, row: int, alike: list[int], world: World) -> str:
    owner = world.entities[row].part_of
    if owner is None:
        return label
    template = "owner" if world.profiles[world.rows[owner]].person else "place"
    name = called(owner, world)
    return fill(world.language.questions[template], world.language, owner=name, place=name, name=_bare(label, world))


def _by_place(label: str, row: int, alike: list[int], world: World, steps_out: int = 0) -> str:
    places = [place for place in world.holders(row) if place not in world.rows or world.holds_things(place)]
    if steps_out >= len(places):
        return label
    return fill(world.language.questions["place"], world.language, place=called(places[steps_out], world), name=label)


def _by_wider_place(label: str, row: int, alike: list[int], world: World) -> str:
    return _by_place(label, row, alike, world, steps_out=1)


def _by_kind(label: str, row: int, alike: list[int], world: World) -> str:
    def kinds(of: int) -> list[str]:
        entity = world.entities[of]
        values = (
            f"{name} {value}"
            for name, values in entity.attributes.items()
            for value in values
            if not isinstance(value, bool)
        )
        names = (name.text for names in world.profiles[of].names.values() for name in names)
        return [text.replace("_", " ") for text in (*entity.kinds, *values, *names, entity.pronoun) if text]

    own = _first_own(kinds, row, alike)
    return world.language.questions["kind"].format(kind=own, name=label) if own else label


def _by_feature(label: str, row: int, alike: list[int], world: World) -> str:
    def features(of: int) -> list[str]:
        return [as_written(flag, of, world) for flag, true in world.profiles[of].flags.items() if true]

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


# Those whose words the resolver understands outside a question too, for the labels in prompts.
BY_TRAIT: tuple[Distinguisher, ...] = (_by_adjective, _by_adjective, _by_feature)
BY_HOLDER: tuple[Distinguisher, ...] = (_by_owner, _by_place, _by_wider_place)

_DISTINGUISHERS: tuple[Distinguisher, ...] = (
    *(_by_adjective, _by_owner, _by_place, _by_adjective, _by_feature),
    *(_by_wider_place, _by_kind, _by_description, _by_kind),
)
