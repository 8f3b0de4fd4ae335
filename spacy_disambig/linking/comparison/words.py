"""Hold words against one entity. Each is true of it, contradicts it, or is merely not on record.

For a brass lamp in the shed: "brass" and "shed" are true, "wooden" and "attic" contradict, "trusty" is not on record.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word, name_key, split_words
from spacy_disambig.linking.comparison.attributes import attribute_beside, needs_naming, stems, values_meant
from spacy_disambig.linking.match import Fit
from spacy_disambig.linking.table.groups import examples
from spacy_disambig.world.keys import NAME, WORD
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.world import World


class NGram(NamedTuple):
    positions: range
    key: str


class Said:
    """Some words, and what can be worked out about them once for all the entities."""

    def __init__(self, words: Sequence[Word], world: World, is_name: bool = True) -> None:
        self.is_name = is_name  # rather than a remark, in which a number or a strange name may be about anything
        self.words = words
        self.world = world
        self.keys = {word.key for word in words}
        self.content = [i for i, word in enumerate(words) if not _is_glue(words, i)]
        spans = (range(i, j) for i in self.content for j in range(i + 1, len(words) + 1))
        self.spans = sorted((NGram(span, name_key(words[span.start : span.stop])) for span in spans), key=_length)
        self.names = [span for span in self.spans if world.named(span.key)]

    @lazy
    def places(self) -> set[int]:
        """The positions of the words that name a place: one in the world, or a room of any house."""
        named = self._naming(lambda row: self.world.is_place(row) and not self.world.profiles[row].person)
        language = self.world.language
        rooms = {word.key for word in self.words if Pos.ROOM in word.lex.tags} - language.place_types
        return named | {
            i for i, word in enumerate(self.words) if self.is_name and word.key in rooms | language.place_adverbs
        }

    @lazy
    def denied(self) -> set[int]:
        """The offsets of the words that an affix denies."""
        return affixed(self.words, self.world.language)

    @lazy
    def owners(self) -> set[int]:
        return self._naming(self.world.is_owner) | {i for i, word in enumerate(self.words[:-1]) if word.possessive}

    def _naming(self, is_wanted: Callable[[int], bool]) -> set[int]:
        world = self.world
        found = {
            i for span in self.names if any(map(is_wanted, examples(NAME, span.key, world))) for i in span.positions
        }
        for i in self.content:
            key = self.words[i].key
            rows = examples(WORD, key, world) if key in world.vocabulary.heads else ()
            if any(key in world.profiles[row].heads and is_wanted(row) for row in rows):
                found.add(i)
        return found

    def attributes_meant(self, profile: Profile) -> list[str]:
        """Those that the words name, and any that needs no naming."""
        language = self.world.language
        return [
            name
            for name in profile.attributes
            if not needs_naming(name, language)
            or (self.keys.issuperset(name.split()) and name not in language.facing_attributes)
        ]

    def is_padding(self, i: int) -> bool:
        """ "Hand" and "corner", in "the top left-hand corner"."""
        language = self.world.language
        return self.words[i].key in language.position_nouns and any(map(language.is_position, self.keys))


def _length(span: NGram) -> int:
    return -len(span.positions)


def _is_glue(words: Sequence[Word], i: int) -> bool:
    """A function word inside a name: "pot *of* gold"."""
    inner = 0 < i < len(words) - 1 and not (words[i].joined or words[i + 1].joined)
    return inner and words[i].lex.role in (Role.LINK, Role.AND, Role.DEFINITE, Role.INDEFINITE)


def apply_modifiers(fit: Fit, said: Said, used: Collection[int] = ()) -> Fit:
    """Record on the fit how each word, other than those already used, bears on its entity."""
    left = [i for i in said.content if i not in used]
    if not left:
        return fit
    world = said.world
    holders = [world.rows[holder] for holder in world.holders(fit.row) if holder in world.rows]
    if said.denied and not _records_an_affix(fit.row, said):
        _apply_denials(fit, said, holders)
        affixes = world.language.denying_affixes
        left = [i for i in left if said.words[i].start not in said.denied and said.words[i].key not in affixes]
    for span in said.names:
        if any(i in left for i in span.positions) and not world.named(span.key).isdisjoint(holders):
            left = [i for i in left if i not in span.positions]
            fit.by_place |= span.positions[0] in said.places
            fit.matched += (" ".join(said.words[i].text for i in span.positions),)
    for i in left:
        word = said.words[i]
        if attribute := attribute_beside(said.words, i, world.profiles[fit.row], world):
            _apply_value(fit, word, attribute, world)
        elif word.lex.number is not None and _counts_another_thing(i, said, world.profiles[fit.row]):
            fit.unrecorded += (word.text,)
        elif _is_denied_by_name(word, fit.row, said):
            fit.conflict = fit.conflict or f'"{word.text}" is not true of it'
        elif _is_true_of(fit, word, said, holders):
            fit.matched += (word.text,)
        elif said.is_padding(i):
            continue
        elif conflict := _conflict(fit, i, said, holders):
            fit.conflict = fit.conflict or f'"{word.text}" {conflict}'
        elif word.lex.root in world.description(fit.row):
            fit.described += (word.text,)
        elif word.lex.form not in world.language.titles:
            fit.unrecorded += (word.text,)
    return fit


def _records_an_affix(row: int, said: Said) -> bool:
    """Where the record says "sugar-free" itself, those are words like any others."""
    world, profile = said.world, said.world.profiles[row]
    affixes = said.keys & world.language.denying_affixes
    names = (*profile.words(), *profile.flags, *profile.attributes, *world.description(row))
    return any(not affixes.isdisjoint(name.split()) for name in names)


def _apply_denials(fit: Fit, said: Said, holders: list[int]) -> None:
    """ "Non-red" is true where "red" would contradict, and the other way round."""
    for i, word in enumerate(said.words):
        if word.start not in said.denied:
            continue
        if _is_true_of(Fit(fit.row), word, said, holders):
            fit.conflict = fit.conflict or f'"{word.text}" is true of it'
        elif _conflict(fit, i, said, holders):
            fit.matched += (word.text,)
        else:
            fit.unrecorded += (word.text,)


def _is_denied_by_name(word: Word, row: int, said: Said) -> bool:
    """ "The alcoholic beer" is not the non-alcoholic one."""
    profile, language = said.world.profiles[row], said.world.language
    if language.denying_affixes.isdisjoint(profile.name_words) or not language.denying_affixes.isdisjoint(said.keys):
        return False
    label = split_words(said.world.entities[row].label, language)
    denied = affixed(label, language)
    return any(own.key == word.key and own.start in denied for own in label)


def _apply_value(fit: Fit, word: Word, attribute: str, world: World) -> None:
    """A word beside its attribute's name is held against that attribute alone."""
    values = world.profiles[fit.row].attributes[attribute]
    if not values.isdisjoint(values_meant(word.key, world.language)):
        fit.matched += (word.text,)
        fit.loose += word.key not in values
    elif word.lex.root in world.description(fit.row):
        fit.described += (word.text,)
    else:
        fit.conflict = fit.conflict or f'"{word.text}" is not its {attribute}'


def _counts_another_thing(i: int, said: Said, profile: Profile) -> bool:
    """ "The second row" is not column 2."""
    word, after = said.words[i], said.words[i + 1 : i + 2]
    if not (word.lex.ordinal and after and after[0].key in said.world.language.position_nouns):
        return False
    name = after[0].key
    return (name in profile.attributes or name in profile.measures) and profile.measures.get(name) != word.lex.number


def _traits(profile: Profile, said: Said) -> set[str]:
    return profile.adjectives.union(*(profile.attributes[name] for name in said.attributes_meant(profile)))


def _is_true_of(fit: Fit, word: Word, said: Said, holders: list[int]) -> bool:
    world, key = said.world, word.key
    profile = world.profiles[fit.row]
    traits = _traits(profile, said)
    nouns = stems(word, world.language)
    if key in traits or any(map(profile.flags.get, nouns)):
        return True
    if word.lex.number is not None and word.lex.number in profile.measures.values():
        return True
    if world.language.gendered.get(key, "") == world.entities[fit.row].pronoun:
        return True
    if (
        profile.person
        and len(key) == 1
        and any(name.startswith(key) and name not in said.keys for name in profile.label_words)
    ):
        return True  # an initial
    if word.lex.ordinal and str(word.lex.number) in profile.label_words:
        return True  # "the second sluice" is Sluice 2
    if any(key in world.profiles[holder].name_words for holder in holders):
        fit.loose += 1  # "bedroom" suits the Bedroom better than the Guest Bedroom
        return True
    if key in profile.kinds or any(key in world.profiles[holder].kinds for holder in holders):
        return True
    if key in profile.name_words:
        fit.uses_part = True
        return True
    if any(not nouns.isdisjoint(name.split()) for name in (*profile.attributes, *profile.measures)):
        return True  # "hair" in "white hair"
    similar = world.language.synonyms.get(key, {word.lex.root})
    if not similar.isdisjoint(traits | profile.name_words) or _names_an_associate(fit.row, key, world):
        fit.loose += 1
        return True
    return False


def _names_an_associate(row: int, key: str, world: World) -> bool:
    return any(key in world.words_for(other) for other in world.entities[row].associations)


def _conflict(fit: Fit, i: int, said: Said, holders: list[int]) -> str:
    world, word = said.world, said.words[i]
    profile, entity = world.profiles[fit.row], world.entities[fit.row]
    if any(profile.flags.get(noun) is False for noun in stems(word, world.language)):
        return "is not true of it"
    if word.key in world.language.gendered and entity.pronoun in world.language.gendered.values():
        return "is not true of it"
    is_numbering = is_label(word) or (word is said.words[-1] and word.text[:1].isdigit())  # "valve 2b"
    if said.is_name and (word.lex.ordinal or (is_numbering and _has_label([fit.row, *holders], world))):
        return "is not its number"
    contrasts = world.language.contrasts
    for contrast in sorted(contrasts.get(word.key, ())):
        if any(contrast in contrasts.get(key, ()) for key in _traits(profile, said) | _own_words(profile)):
            # A description may add a second colour to the one on record.
            return "" if word.lex.root in world.description(fit.row) else f"is not its {contrast}"
    values = [span.key for span in said.spans if i in span.positions]
    if world.language.is_position(word.key):  # "upper" is not the middle row, though "middle" is of another contrast
        values += sorted(world.language.synonyms[word.key])
    for value in values:
        for attribute in sorted(world.attributes_with(value) & set(said.attributes_meant(profile))):
            return f"is not its {attribute.strip()}"
    if i in said.places and world.place_of(fit.row) is not None:
        return "is not its place"
    if i in said.owners and entity.part_of is not None:
        return "is not its owner"
    if (
        said.is_name
        and profile.proper
        and _is_another_name(i, said, profile.person)
        and not profile.label_words <= said.keys
    ):
        return "is not its name"
    return ""


def _own_words(profile: Profile) -> set[str]:
    return profile.name_words - profile.landmarks


def _has_label(rows: list[int], world: World) -> bool:
    return any(key.isdigit() or len(key) == 1 for row in rows for key in world.profiles[row].label_words)


def _is_another_name(i: int, said: Said, of_person: bool) -> bool:
    """ "Smithers" in "Maren Smithers", "Acme" in "Acme Holdings"; not "grumpy" or "Doctor"."""
    word = said.words[i]
    tags, language = word.lex.tags, said.world.language
    # "John", "Mark" and "Frank" are ordinary words too, so with a capital only a listed title will do.
    is_plain = not word.capital or (Pos.PERSON not in tags and (word.opening or tags[:1] == Pos.ADJECTIVE))
    may_be_title = bool(tags) and (is_plain or word.key in language.kin)
    is_title = word.lex.form in language.titles or (of_person and i == 0 < len(said.words) - 1 and may_be_title)
    if is_title or word.lex.number is not None:
        return False
    opens_name = word.capital and (tags[:1] == Pos.NOUN or Pos.PERSON in tags) and said.words[-1].capital
    return word.marked_as_name or opens_name or not tags
