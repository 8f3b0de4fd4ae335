"""Gather every noun that is true of an entity: those of its names and kinds, and those that its record only implies.

"A gambler who sings for his supper", with `race: dwarf`, is also the gambler, the singer and the dwarf.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Final

from spacy_disambig.caching import Memo
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.nouns import Sort
from spacy_disambig.lang.words import Word, is_article, is_mark, lexeme, split_name, split_words
from spacy_disambig.linking.comparison.nouns import classifying_attributes
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.profile import PLACE_LABEL, Profile
from spacy_disambig.world.world import World

MOST_IN_PLAY = 1000  # entities; among more, nouns are found only through the index
_LONGEST_OPENING = 200  # characters of a description
_SUBJECTS = (Role.SUBJECT, Role.PRONOUN, Role.DEMONSTRATIVE)
_BEFORE_OWN_VERB = (Role.STOP, Role.RELATIVE, Role.SUBJECT)
# A game changes its world at every turn, but few of its profiles. Each is kept, so that its `id` stays its own.
_BY_PROFILE: Memo[tuple[Profile, dict[str, str]]] = Memo(5 * MOST_IN_PLAY)


class Source:
    """Where an entity has a noun. Those with a name are features too."""

    OWN: Final = ""  # its narrowest kind, the noun of a name, or the value of an attribute such as `race`
    TYPE: Final = "type"  # where it has a narrower noun too
    DESCRIPTION: Final = "described_as"
    VERB: Final = "agent_noun"
    NAME: Final = "noun_in_name"  # of a proper name, or after its "of"
    VALUE: Final = "value_as_noun"  # of any other attribute


def own_nouns(index: int, world: World) -> Mapping[str, str]:
    """Each noun with its `Source`."""
    profile = world.profiles[index]
    if (known := _BY_PROFILE.get(id(profile))) is not None:
        return known[1]
    found: dict[str, str] = {}
    for noun, source in _find_nouns(index, world) if index not in world.catalog.kinds else ():
        if noun not in world.language.generic_types:
            found.setdefault(noun, source)
    return _BY_PROFILE.keep(id(profile), (profile, found))[1]


def nouns_in_play(setting: Setting) -> Mapping[str, Set[int]] | None:
    """For each noun, the entities in scope that have it. None where there are too many to go through."""
    world = setting.world
    in_play: Collection[int] = world.rows.values() if setting.scope is None else setting.scope
    if len(in_play) > MOST_IN_PLAY:
        return None
    found: dict[str, set[int]] | None = world.memo.get(("nouns in play", setting.scope))
    if found is None:
        found = defaultdict(set)
        for index in in_play:
            for noun in own_nouns(index, world):
                found[noun].add(index)
        world.memo.keep(("nouns in play", setting.scope), found)
    return found


def indexed_source(noun: str, row: Row) -> str | None:
    """As much of `own_nouns` as the index can say for thousands at once."""
    profile = row.profile
    if noun in profile.kinds or (noun in profile.heads and not profile.proper):
        return None if row.is_in_catalog else Source.OWN
    return Source.NAME if noun in profile.heads and not (profile.person or row.is_in_catalog) else None


def sorts_of(row: Row) -> str:
    """The sorts of sense that suit it."""
    return Sort.ALIVE if row.profile.person else Sort.PLACE if row.has_place_type else Sort.NO_PERSON


def _find_nouns(index: int, world: World) -> Iterator[tuple[str, str]]:
    """The surest source of a noun comes first."""
    entity, profile, language = world.entities[index], world.profiles[index], world.language
    named = list(_nouns_of_names(profile, language))
    yield from (found for found in named if found[1] == Source.OWN)
    is_narrowest = not any(source == Source.OWN and noun in profile.label_words for noun, source in named)
    for kind in filter(None, reversed(entity.kinds)):
        yield from ((noun, Source.OWN if is_narrowest else Source.TYPE) for noun in _heads(kind, language))
        is_narrowest = False
    values = sorted((name, value) for name, values in profile.values.items() for value in values if name != PLACE_LABEL)
    for name, value in values:
        if name in classifying_attributes(language):
            yield from ((noun, Source.OWN) for noun in _heads(value, language) if _is_concrete(noun, language))
    yield from _nouns_of_description((entity.description or "")[:_LONGEST_OPENING], entity.label, language)
    if not (profile.proper and _has_fanciful_name(entity.kind, profile, language)):
        yield from (found for found in named if found[1] != Source.OWN)
    if profile.person:
        yield from ((value, Source.VALUE) for _, value in values if language.nouns.sorts(value, 0) == Sort.PERSON)


def _has_fanciful_name(kind: str | None, profile: Profile, language: Language) -> bool:
    """A dog called Rivet is no fastener, nor a quest called The Broken Sword a weapon. A Desk Lamp is what it says."""
    lex = lexeme(kind or "", language)
    if profile.person or not lex.tags or lex.key in language.generic_types | language.place_types:
        return False
    sorts = language.nouns.sorts(lex.key, rarest=0)
    return Pos.THING not in lex.tags or (bool(sorts) and Sort.THING not in sorts)


def _nouns_of_names(profile: Profile, language: Language) -> Iterator[tuple[str, str]]:
    """John Smith is no smith, but Captain Flint is a captain."""
    nouns = language.nouns
    for key, names in profile.names.items():
        for name in names:
            words = _words(name.text, language)
            head = next((word for word in words if word.key == name.head), None)
            if head is None:
                continue
            is_common = not head.text[0].isupper() or (head.text.isupper() and not profile.person)
            if is_common or not profile.person:
                source = Source.OWN if is_common else Source.NAME
                compound = " ".join(key.split()[-2:])
                spellings = (compound, compound.replace(" ", "")) if " " in compound else ()
                is_compound = " " in compound and compound in nouns
                yield from ((noun, source) for noun in spellings if noun in nouns)
                if not is_compound or set(nouns.sorts(compound)) & set(nouns.sorts(head.key)):  # a hot dog is no dog
                    yield head.lex.form if head.lex.plural and head.lex.form in nouns else head.key, source
            elif words[0].lex.form in language.titles and words[0].key not in language.kin:
                yield words[0].key, Source.NAME
    if not profile.proper:  # "a coil of rope", but not "a statue of a king"
        contents = (noun for noun in sorted(profile.second_heads) if nouns.sorts(noun, 0) == Sort.THING)
        yield from ((noun, Source.NAME) for noun in contents)


@lru_cache(maxsize=5000)
def _words(text: str, language: Language) -> list[Word]:
    return list(split_name(text, language))


def _is_concrete(noun: str, language: Language) -> bool:
    """Or a word of the world's own invention."""
    return not lexeme(noun, language).tags or bool(language.nouns.sorts(noun, rarest=0))


def _heads(kind: str, language: Language) -> list[str]:
    """A chief engineer is an engineer, and a goblin hunter no goblin."""
    keys = [word.key for word in takewhile(lambda word: not word.lex.role, _words(kind, language))]
    return [" ".join(keys), keys[0 if language.grammar.head_first else -1]] if keys else []


@lru_cache(maxsize=5000)
def _nouns_of_description(text: str, label: str, language: Language) -> list[tuple[str, str]]:
    words = _without_subject(split_words(text, language), label, language)
    nouns = [(word.key, Source.DESCRIPTION) for word in _opening_nouns(words, language)]
    verbs = (word.lex.verb or word.lex.root for word in _own_verbs(words, language))
    return nouns + [(noun, Source.VERB) for verb in verbs for noun in language.nouns.agents(verb)]


def _without_subject(words: list[Word], label: str, language: Language) -> list[Word]:
    """ "*She is* a gambler", "*Mara is* a gambler"."""
    own = {word.key for word in _words(label, language)}
    subject = len(list(takewhile(lambda word: word.lex.role in _SUBJECTS or word.key in own, words)))
    return words[subject + 1 :] if any(word.lex.role == Role.BE for word in words[subject : subject + 1]) else words


def _opening_nouns(words: list[Word], language: Language) -> list[Word]:
    """Of "An *orphan girl* who...". The subject of a sentence may be anything: "A fire burns in the hearth"."""
    has_article = bool(words) and is_article(words[0])
    run: list[Word] = []
    for word, after in pairwise([*words[has_article:], None]):
        assert word is not None
        tags = word.lex.tags
        has_noun = bool(run) and _is_noun(run[-1])
        if word.lex.role == Role.COMMA and run and not has_noun:
            continue  # "a tall, thin clerk"
        if word.lex.role in (Role.BE, Role.AUXILIARY, Role.MODAL):
            return []
        if word.lex.role or (has_noun and (Pos.PAST in tags or Pos.GERUND in tags) and not word.joined):
            break
        takes_object = after is not None and not is_mark(after) and after.lex.role != Role.RELATIVE
        if _is_finite(word, language) and (has_noun or not (run or has_article)) and (takes_object or has_article):
            return []
        run = [] if word.possessive else [*run, word]
    nouns = [word for word in run if _is_noun(word)] or [word for word in run[-1:] if Pos.THING in word.lex.tags]
    if not nouns or (not has_article and run[0].lex.tags[:1] == Pos.VERB):
        return []
    if language.grammar.head_first:
        return nouns[:1]
    # Two words for a person are both true of her. A dog collar is no dog.
    are_people = all(Pos.PERSON in noun.lex.tags for noun in nouns) and nouns[-1].key in language.gendered
    return nouns if are_people else nouns[-1:]


def _is_noun(word: Word) -> bool:
    return word.lex.tags[:1] in ("", Pos.NOUN, Pos.UNKNOWN) and word.text.isalpha()


def _is_finite(word: Word, language: Language) -> bool:
    """Where many nouns look like verbs, only a word that is first of all a verb."""
    tags = word.lex.tags
    return Pos.THIRD_PERSON in tags and (tags[0] == Pos.VERB or language.grammar.inflection is None)


def _own_verbs(words: list[Word], language: Language) -> Iterator[Word]:
    """What it is said to do: "*Sings* and *juggles*", "a monk who *brews* ale". Not "hates anyone who *sings*"."""
    before = Role.STOP
    verb: Word | None = None  # its latest in this sentence
    last: Word | None = None  # the latest content word
    for word in words:
        role, tags = word.lex.role, word.lex.tags
        if role == Role.STOP:
            verb = None
        elif role in (Role.RELATIVE, Role.BREAK) and verb:
            return
        # "Sells swords and shields" has only one verb.
        is_listed = verb is not None and before in (Role.AND, Role.COMMA) and (last is verb or tags[:1] == Pos.VERB)
        if not role and Pos.THIRD_PERSON in tags and (is_listed or before in _BEFORE_OWN_VERB):
            yield (verb := word)
        before, last = role, last if role else word
