"""Ask which entity was meant: by listing a few, or about whatever best splits many."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from spacy_disambig.dialogue.flags import flags_of, is_descriptive, with_flag, with_value
from spacy_disambig.dialogue.labels import as_written, called, is_carried_by, label_options, number_repeats, the_one
from spacy_disambig.dialogue.listing import Split, first_lookalikes, splits_of_many
from spacy_disambig.dialogue.variants import Aspect, aspects_of
from spacy_disambig.lang.wording import contract, fill
from spacy_disambig.types import Mention, Option
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.world import World

MOST_OPTIONS = 6
_DEEPEST = 12  # places within places that a question may be about, besides the nearest
_MOST_VALUES = 16  # of one aspect, such as the sizes of a shoe. They are short


def with_question(
    mention: Mention,
    rows: Sequence[int],
    world: World,
    noun: str = "",
    by_group: bool = False,
    speaker: str | None = None,
) -> Mention:
    about_variants = None if by_group else _ask_by_aspect(rows, world)
    question, options = about_variants or ask(rows, world, noun, by_group, speaker)
    return replace(mention, question=question, options=options)


def with_suggestions(mention: Mention, rows: Sequence[int], world: World) -> Mention:
    """An unknown mention with "did you mean", for a typo that may not be corrected silently."""
    options = ask(rows, world)[1]
    templates = world.language.questions
    listed = _list_options([option.label for option in options], world)
    question = templates["suggest"].format(about=" ".join(mention.text.split()), options=listed)
    return replace(mention, question=contract(question, world.language), options=options)


def ask(
    rows: Sequence[int], world: World, noun: str = "", by_group: bool = False, speaker: str | None = None
) -> tuple[str, tuple[Option, ...]]:
    """The question and its options. `by_group` is for a plural, whose answer is a place and not one of its members."""
    groups, count = _identical(rows, world)
    split = _best_split(rows, world, speaker) if by_group or count > MOST_OPTIONS else None
    if split is not None:
        labels, groups, count = number_repeats(list(split), world), list(split.values()), len(split)
    else:
        labels = label_options([group[0] for group in groups[:MOST_OPTIONS]], world, noun, speaker)
    return word_question(labels, count, world), _options(labels, groups, world)


def _options(labels: list[str], groups: Iterable[list[int]], world: World) -> tuple[Option, ...]:
    pairs = zip(labels, groups, strict=False)
    return tuple(Option(label, tuple([world.ids[row] for row in group])) for label, group in pairs)


def _ask_by_aspect(rows: Sequence[int], world: World) -> tuple[str, tuple[Option, ...]] | None:
    """ "Which size: S, M or L?" The model comes first, and then the aspect that leaves the fewest to choose from."""
    aspects = aspects_of(rows, world)
    usable = [aspect for aspect in aspects if len(aspect.values) <= (MOST_OPTIONS if aspect.is_model else _MOST_VALUES)]
    if not usable or (aspects[0].is_model and not usable[0].is_model):
        return None
    best = usable[0] if usable[0].is_model else min(usable, key=_left_by)
    labels, templates = number_repeats(list(best.values), world), world.language.questions
    listed = join_labels(labels, templates["separator"], templates["variant_last_separator"])
    question = templates["variant" if best.name else "variant_unnamed"].format(aspect=best.name, options=listed)
    return contract(question, world.language), _options(labels, best.values.values(), world)


def _left_by(aspect: Aspect) -> tuple[bool, int]:
    """Sorts first the aspect that leaves the fewest. One with no name comes last: it may be a stock number."""
    return not aspect.name, sum(len(rows) ** 2 for rows in aspect.values.values())


def _identical(rows: Sequence[int], world: World) -> tuple[list[list[int]], int]:
    """At least the first few groups that no words tell apart, and how many such groups there are."""
    if len(rows) > MANY:
        return first_lookalikes(rows, MOST_OPTIONS, world)
    identical: dict[Hashable, list[int]] = defaultdict(list)
    for row in rows:
        identical[world.appearance(row)].append(row)
    return list(identical.values()), len(identical)


def word_question(labels: Sequence[str], count: int, world: World) -> str:
    templates = world.language.questions
    template, digits = templates["choose" if count == len(labels) else "many"], f"{count:,}"
    question = template.format(options=_list_options(labels, world), count=digits.replace(",", templates["thousands"]))
    return contract(question, world.language)


def _list_options(labels: Sequence[str], world: World) -> str:
    templates = world.language.questions
    return join_labels(labels, templates["option_separator"] or templates["separator"], templates["last_separator"])


def join_labels(labels: Sequence[str], separator: str, last_separator: str) -> str:
    return last_separator.join(filter(None, [separator.join(labels[:-1]), labels[-1]]))


def _best_split(rows: Sequence[int], world: World, speaker: str | None) -> Split | None:
    """Of the aspects that every entity has, the one that leaves the fewest to choose from."""
    splits = partial(_splits, world=world, speaker=speaker)
    usable = splits_of_many(rows, splits, world) if len(rows) > MANY else splits(rows)
    usable = {aspect: split for aspect, split in usable.items() if len(split) > 1}
    best = min(usable, key=lambda name: (sum(len(group) ** 2 for group in usable[name].values()), name), default=None)
    return None if best is None else usable[best]


def _splits(rows: Sequence[int], world: World, speaker: str | None) -> dict[str, Split]:
    """A split by each aspect that they all have, and that has few enough answers."""
    splits: dict[str, Split] = {}
    spellings: dict[str, str] = {}  # "Red" and "red" are one answer
    for i, row in enumerate(rows):
        labels = dict(_aspects(row, world, speaker))
        for aspect in [aspect for aspect in labels if aspect in splits or not i]:
            label = spellings.setdefault(labels[aspect].casefold(), labels[aspect])
            splits.setdefault(aspect, {}).setdefault(label, []).append(row)
        splits = {aspect: split for aspect, split in splits.items() if aspect in labels and len(split) <= MOST_OPTIONS}
        if not splits:
            break
    return splits


def _aspects(row: int, world: World, speaker: str | None) -> Iterator[tuple[str, str]]:
    """Each thing that a question could be about, with the label of the answer that covers this entity."""
    templates, entity, profile = world.language.questions, world.entities[row], world.profiles[row]
    language, gender = world.language, profile.gender

    def one(template: str, **fields: str) -> str:
        return the_one(templates[template].format(name=templates["one"], **fields), row, world)

    def such(adjective: str) -> str:
        return the_one(with_value(templates["one"], adjective, language, gender), row, world)

    holders = world.holders(row)
    for depth, holder in enumerate(reversed(holders)):
        if depth >= _DEEPEST and holder != holders[0]:
            continue
        is_owner = holder in world.rows and world.profiles[world.rows[holder]].person
        is_carried = is_carried_by(holder, row, world)
        if holder == speaker and templates["carried_by_you"]:
            label = one("carried_by_you")
        elif (is_owner or is_carried) and not language.grammar.head_first:
            label = templates["possessive"].format(name=called(holder, world))
        else:
            label = one("place", place=called(holder, world))
        yield f"holder {depth}", label
        if holder == holders[0]:
            yield "holder", label
    for word in sorted(profile.traits() | profile.label_words):
        for contrast in world.language.contrasts.get(word, ()):
            yield f"contrast {contrast}", such(as_written(word, row, world))
    for name, values in entity.attributes.items():
        if len(values) == 1 and isinstance(values[0], str) and is_descriptive(name, values[0], language):
            yield f"attribute {name}", such(values[0])
    for flag in flags_of(row, world):
        yield f"flag {flag.word}", the_one(with_flag(templates["one"], flag, row, world), row, world)
    for name, kind in zip(("type", "subtype"), entity.kinds, strict=True):
        if kind:
            yield name, fill(templates["definite"], language, name=kind.replace("_", " "))
    yield "label", called(entity.id, world)
