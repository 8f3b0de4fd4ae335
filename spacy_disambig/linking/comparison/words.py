"""Hold words against one entity, one by one. Each is true of it at some level, contradicts it, or is not on record.

For a brass lamp in the shed: "brass" and "shed" are true, "wooden" and "attic" contradict, "trusty" is not on record.
"""

from collections.abc import Collection
from typing import Final

from spacy_disambig.lang.colours import COLOUR
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.words import Word, split_name
from spacy_disambig.linking.comparison.attributes import own_attribute, values_meant
from spacy_disambig.linking.comparison.colours import has_colour_among, has_unlike_colour
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.sizes import sizes_said
from spacy_disambig.linking.comparison.states import is_recorded_as, is_usual, is_written_as
from spacy_disambig.linking.match import BLANK, NOT_ITS, NOT_TRUE, Code, Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.keys import WORD
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.reach import Link
from spacy_disambig.world.world import World

_DENIED = Code("denied", '"{}" is true of it')


class Level:
    """How an entity explains a word."""

    SAME: Final = "same"
    LOOSE: Final = "loose"  # by a synonym, or by part of its place's name
    PART: Final = "part"  # it is part of another of its names
    DESCRIBED: Final = "described"
    UNRECORDED: Final = "unrecorded"
    IDLE: Final = "idle"  # the word says nothing: a title, or the "hand" of "left-hand"


Verdict = str | Code  # a `Level`, or why the word contradicts the entity

_TRUE = (Level.SAME, Level.LOOSE, Level.PART, Level.IDLE)


def compare_words(
    row: Row, said: Said, match: Match = BLANK, used: Collection[int] = (), stops_early: bool = False
) -> Match:
    """The match, with how each word bears on the entity, other than those at the positions already used.

    For a caller that wants only a perfect fit, it `stops_early`, at the first word that is not true.
    """
    left = [i for i in said.content if i not in used]
    if not left:
        return match
    words, profile = said.words, row.profile
    verdicts: list[tuple[str, Verdict]] = []
    if said.denied and not _records_an_affix(row, said):
        verdicts += (
            (word.text, _judge_denied(row, i, said)) for i, word in enumerate(words) if word.start in said.denied
        )
        affixes = said.language.denying_affixes
        left = [i for i in left if words[i].start not in said.denied and words[i].key not in affixes]
    by_place = match.by_place
    for positions, key in said.holder_names:
        if not set(positions).isdisjoint(left) and row.is_held_by_one_named(key):
            left = [i for i in left if i not in positions]
            by_place |= positions[0] in said.places
            # In a reply, "the one in the cellar" is rather what lies there than what is carried there.
            is_loose = match.tier == "reply" and positions[0] in said.rooms and row.is_carried
            verdicts.append((" ".join(words[i].text for i in positions), Level.LOOSE if is_loose else Level.SAME))
    places = said.numbered_places if len(left) > 1 else None
    for place in [place for place in places if set(place.positions).issubset(left)] if places else ():
        text = " ".join(words[i].text for i in place.positions)
        is_there = row.leads_to(Link.HOLDERS, place.ids)
        if is_there or (row.is_placed and not _names_itself(row, said, place.positions)):
            left, by_place = [i for i in left if i not in place.positions], by_place or is_there
            verdicts.append((text, Level.SAME if is_there else NOT_ITS.about(text, "place")))
    for size, is_its in sizes_said(row, said, left) if said.has_size_word else ():
        text = " ".join(words[i].text for i in size)
        left = [i for i in left if i not in size]
        verdicts.append((text, Level.SAME if is_its else NOT_ITS.about(text, "size")))
    for i in left:
        verdicts.append((words[i].text, verdict := _judge(row, profile, i, said, stops_early)))
        if stops_early and verdict not in _TRUE:
            break
    return _with_verdicts(match, verdicts, by_place)


def may_all_be_true(row: Row, said: Said, but: int) -> bool:
    """A cheap test of the words other than the one at this position. If it fails, the entity is no perfect fit."""
    profile = row.profile
    return all(i == but or _how_true(row, profile, i, said) for i in said.plain)


def is_surely_not(row: Row, said: Said) -> bool:
    """Its record shows that one of the words is not true of it."""
    return any(_judge_denied(row, i, said) == Level.SAME for i in said.content)


def _names_itself(row: Row, said: Said, positions: Collection[int]) -> bool:
    return all(said.words[i].key in row.profile.name_words for i in positions)


def _with_verdicts(match: Match, verdicts: list[tuple[str, Verdict]], by_place: bool) -> Match:
    tier, head, name, whole, uses_part, _, loose, matched, described, unrecorded, conflict, *rest = match
    for text, verdict in verdicts:
        if isinstance(verdict, Code):
            conflict = conflict or verdict
        elif verdict == Level.UNRECORDED:
            unrecorded += (text,)
        elif verdict == Level.DESCRIBED:
            described += (text,)
        elif verdict != Level.IDLE:
            matched += (text,)
            loose += verdict == Level.LOOSE
            uses_part |= verdict == Level.PART
    return tuple.__new__(
        Match, (tier, head, name, whole, uses_part, by_place, loose, matched, described, unrecorded, conflict, *rest)
    )


def _judge(row: Row, profile: Profile, i: int, said: Said, only_if_true: bool) -> Verdict:
    """With `only_if_true`, a word that is false may be given as not on record."""
    word, language = said.words[i], said.language
    lex, sense = word.lex, said.senses.get(i)
    beside = said.attributes_beside.get(i)
    if beside and (attribute := own_attribute(beside, lex.key, profile, said.world)):
        return _judge_value(row, word, attribute)
    if lex.ordinal and _counts_another_thing(i, said, profile):
        return Level.UNRECORDED
    if said.unsaid_affixes and not profile.name_words.isdisjoint(said.unsaid_affixes) and _is_denied_by_name(word, row):
        return NOT_TRUE.about(word.text)
    if sense and lex.tags == Pos.VERB + Pos.BASE_FORM:
        return Level.UNRECORDED  # in a reply: "open the closed one"
    state = sense if sense and _is_about_its_state(profile, i, said) else None
    if state and (is_so := is_recorded_as(row, state)) is not None:
        return Level.SAME if is_so else NOT_TRUE.about(word.text)
    if level := _how_true(row, profile, i, said):
        return level
    if lex.key in language.position_nouns and said.has_position:
        return Level.IDLE  # "hand" and "corner", in "the top left-hand corner"
    if only_if_true and not (state or lex.form in language.titles):
        return Level.UNRECORDED
    is_written = is_written_as(row, state, said.keys) if state else None
    if is_written:
        return Level.LOOSE
    if conflict := _conflict(row, profile, i, said):
        return conflict
    if lex.root in row.description:
        return Level.DESCRIBED
    if is_written is False:
        return NOT_TRUE.about(word.text)
    if state and not said.is_negated and is_usual(row, state):
        return Level.LOOSE
    return Level.IDLE if lex.form in language.titles else Level.UNRECORDED


def _is_about_its_state(profile: Profile, i: int, said: Said) -> bool:
    """A name holds, whatever the state: the Dead Sea Scroll. Nor is the cat in "the living room cat" said to live."""
    if said.words[i].key in profile.name_words:
        return False
    return i not in said.places or any(word.key in profile.heads for word in said.words[i + 1 : i + 2])


def _records_an_affix(row: Row, said: Said) -> bool:
    """Where the record says "sugar-free" itself, those are words like any others."""
    profile = row.profile
    return any(
        affix in profile.name_words
        or affix in profile.kinds
        or affix in profile.flags
        or affix in row.description
        or profile.has_trait(affix)
        or profile.names_attribute(affix)
        for affix in said.keys & said.language.denying_affixes
    )


def _judge_denied(row: Row, i: int, said: Said) -> Verdict:
    """ "Non-red" is true where "red" would contradict, and the other way round."""
    word = said.words[i]
    if i in said.senses and (is_so := is_recorded_as(row, said.senses[i])) is not None:
        return _DENIED.about(word.text) if is_so else Level.SAME
    if _how_true(row, row.profile, i, said):
        return _DENIED.about(word.text)
    has_another = any(name in row.profile.attributes for name in said.world.attributes_with(word.key))
    is_false = has_another or _conflict(row, row.profile, i, said) or _is_a_kind(word.key, said.world)
    return Level.SAME if is_false else Level.UNRECORDED


def _is_a_kind(key: str, world: World) -> bool:
    known: bool | None = world.memo.get(("is a kind", key))
    if known is None:
        known = Table.having(world, [WORD + key]).any(lambda row: key in row.profile.kinds)
        world.memo.keep(("is a kind", key), known)
    return known


def _is_denied_by_name(word: Word, row: Row) -> bool:
    """ "The alcoholic beer" is not the non-alcoholic one."""
    language = row.world.language
    label = split_name(row.entity.label, language)
    denied = affixed(label, language)
    return any(own.key == word.key and own.start in denied for own in label)


def _judge_value(row: Row, word: Word, attribute: str) -> Verdict:
    """A word beside its attribute's name is held against that attribute alone."""
    values = row.profile.attributes[attribute]
    if not values.isdisjoint(values_meant(word.key, row.world)):
        return Level.SAME if word.key in values else Level.LOOSE
    return Level.DESCRIBED if word.lex.root in row.description else NOT_ITS.about(word.text, attribute)


def _counts_another_thing(i: int, said: Said, profile: Profile) -> bool:
    """ "The second row" is not column 2."""
    word, after = said.words[i], said.words[i + 1 : i + 2]
    if not (after and after[0].key in said.language.position_nouns):
        return False
    name = after[0].key
    is_recorded = name in profile.attributes or name in profile.measures
    return is_recorded and not profile.measure_is(name, word.lex.number or 0)


def _is_trait(key: str, profile: Profile, said: Said) -> bool:
    """ "Red" says nothing of a `lining` that is not named, but "hardback" can only be a `binding`."""
    if key in profile.adjectives:
        return True
    if not (names := profile.attributes_having(key)):
        return False
    language = said.language
    if key in language.contrasts or key in language.directions:
        return any(map(said.means, names))
    return any(said.means(name) or name not in language.facing_attributes for name in names)


def _how_true(row: Row, profile: Profile, i: int, said: Said) -> str | None:
    lex, bearing = said.words[i].lex, said.bearings[i]
    key, number = lex.key, lex.number
    if (
        (bearing.is_known and _is_trait(key, profile, said))
        or (bearing.flags and any(map(profile.flags.get, bearing.flags)))
        or (number is not None and profile.has_number(number))
        or (bearing.gender and bearing.gender == row.pronoun)
        or (len(key) == 1 and profile.person and _is_an_initial(key, profile, said))
        or (lex.ordinal and str(number) in profile.label_words)  # "the second sluice" is Sluice 2
    ):
        return Level.SAME
    if bearing.is_known:
        in_holders_name, is_holders_kind = row.word_of_holder(key) if bearing.in_holders else (False, False)
        if in_holders_name:
            return Level.LOOSE  # "cellar" suits the Cellar better than the Wine Cellar
        if is_holders_kind or key in profile.kinds:
            return Level.SAME
        if key in profile.name_words:
            return Level.PART
    for noun in bearing.attribute_nouns:
        if profile.names_attribute(noun):
            return Level.SAME  # "hair" in "white hair"
    for other in bearing.similar:
        if other in profile.name_words or _is_trait(other, profile, said):
            return Level.LOOSE
    if bearing.hues and has_colour_among(bearing.hues, profile, said.language):
        return Level.LOOSE
    return Level.LOOSE if bearing.in_associates and row.has_associate_called(key) else None


def _is_an_initial(letter: str, profile: Profile, said: Said) -> bool:
    """Of one of a person's names that is not said in full."""
    spelt_out = sum(key.startswith(letter) and key in profile.label_words for key in said.keys)
    return profile.count_initials(letter) > spelt_out


def _conflict(row: Row, profile: Profile, i: int, said: Said) -> Code | None:
    language, word, bearing = said.language, said.words[i], said.bearings[i]
    if bearing.flags and any(profile.flags.get(noun) is False for noun in bearing.flags):
        return NOT_TRUE.about(word.text)
    if bearing.gender and row.pronoun in language.gendered.values():
        return NOT_TRUE.about(word.text)
    if said.is_name and (word.lex.ordinal or (i in said.labels and _has_a_number(row, profile, word))):
        return NOT_ITS.about(word.text, "number")
    for contrast in bearing.contrasts:
        is_own, attributes = profile.contrast_sources(contrast, language)
        if is_own or any(map(said.means, attributes)):
            # A description may add a second colour to the one on record.
            return None if word.lex.root in row.description else NOT_ITS.about(word.text, contrast)
    if word.key in language.quantities.colours and has_unlike_colour(word.key, profile, language):
        return None if word.lex.root in row.description else NOT_ITS.about(word.text, COLOUR)
    for attribute in said.attributes_valued.get(i, ()):  # other entities have this word for it
        if attribute in profile.attributes:
            return NOT_ITS.about(word.text, attribute.strip())
    if row.is_placed and i in said.places:
        return NOT_ITS.about(word.text, "place")
    if row.is_part and i in said.owners:
        return NOT_ITS.about(word.text, "owner")
    is_named = said.is_name and profile.proper and _is_another_name(i, said, profile.person)
    return NOT_ITS.about(word.text, "name") if is_named and not profile.is_named_in_full_by(said.keys) else None


def _has_a_number(row: Row, profile: Profile, label: Word) -> bool:
    """It goes by a number, or the label that was said is surely part of a name: "valve-2"."""
    return (label.joined and label.text.isdigit()) or profile.is_numbered or row.has_numbered_holder


def _is_another_name(i: int, said: Said, of_person: bool) -> bool:
    """ "Smithers" in "Maren Smithers", "Acme" in "Acme Holdings"; not "grumpy" or "Doctor"."""
    word = said.words[i]
    tags, language = word.lex.tags, said.language
    # "John", "Mark" and "Frank" are ordinary words too, so with a capital only a listed title will do.
    is_plain = not word.capital or (Pos.PERSON not in tags and (word.opening or tags[:1] == Pos.ADJECTIVE))
    may_be_title = bool(tags) and (is_plain or word.key in language.kin)
    is_title = word.lex.form in language.titles or (of_person and i == 0 < len(said.words) - 1 and may_be_title)
    if is_title or word.lex.number is not None:
        return False
    opens_name = word.capital and (tags[:1] == Pos.NOUN or Pos.PERSON in tags) and said.words[-1].capital
    return word.marked_as_name or opens_name or not tags
