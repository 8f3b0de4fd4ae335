"""Find what an everyday noun stands for, where nothing in scope is called so: "the coffin", "the kid", "all weapons".

The noun is expanded to its relatives, and those are looked for among the entities' own nouns. It stays not on record,
and evidence/nouns.py weighs the guess against "none of these".
"""

from collections.abc import Mapping
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.grammar import MASCULINE
from spacy_disambig.lang.inflection import undo
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.nouns import Relation, Sort, Tie
from spacy_disambig.lang.shape import is_position, noun_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.meaning import NEAR, SAME
from spacy_disambig.linking.comparison.nouns import suits
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.retrieval.lookup import FITS_ELSEWHERE, in_scope, look_up
from spacy_disambig.linking.retrieval.own_nouns import Source, indexed_source, nouns_in_play, own_nouns, sorts_of
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import POINTING, Phrase
from spacy_disambig.world.keys import DETAIL, WORD
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.reach import Link

_MOST_KEYS = 40  # in a large world; a noun that covers more of its words picks nothing out
# In units of `Tie.cost`.
_SURE = 4  # the furthest that may be linked without asking
_FURTHEST = 11
_AS_NEAR = 3  # how far behind the nearest another is still a rival
_SOURCE_COSTS = {Source.VERB: 1, Source.NAME: 1, Source.VALUE: 5}
_BELOW = (Relation.SAME, Relation.WIDER)
_OWNING = (Role.MY, Role.YOUR, Role.THEIR)


class Everyday(NamedTuple):
    """The `origin` of a match by an everyday noun."""

    noun: str  # as it was said
    own: str  # the entity's noun
    source: str
    tie: Tie
    names_another: bool = False  # something that is ruled out is called by that very noun

    @property
    def cost(self) -> int:
        return self.tie.cost + _SOURCE_COSTS.get(self.source, 0)


class _Noun(NamedTuple):
    key: str
    positions: tuple[int, ...]  # among the phrase's words
    vague: Word | None = None  # the "guy" of "the homeless guy"


def read_everyday_noun(span: Span, setting: Setting) -> Span:
    """The same span, if its noun stands for nothing."""
    phrase = span.phrase
    if not _may_refer(span, setting):
        return span
    words = [word for word in phrase.words if word.start >= span.start]
    if len(readings := corrected_readings(words, setting.world, prose=False)) == 1:
        words = readings[0]
    head = noun_in(words, setting.language)
    if head is None or head.marked_as_name or head.lex.role:
        return span
    is_everywhere = head.key in setting.language.whole_places and phrase.attaches and phrase.link in ("in", "of")
    if is_everywhere or not _is_used_as_noun(head, phrase, setting):  # "every lamp in the house"
        return span
    if span.table and (span.names_a_thing or head is span.head):
        return _with_kinds(span, words, head, setting) if phrase.quantifier and span.head is head else span
    for noun in _readings(words, head, setting.language):
        table = _narrowed(_look_up(noun, words, head, setting), span, head, setting)
        if table:
            return Span(phrase, span.start, words[-1].end, words, head, table)
    return span


def noun_in(words: list[Word], language: Language) -> Word | None:
    """Only a position may follow it."""
    end = next((i for i in range(1, len(words)) if is_position(words[i:], language)), len(words))
    return noun_of(words[:end], language) if words else None


def is_only_described(span: Span, language: Language) -> bool:
    """The turn does nothing but describe it, or pick it."""
    clause = span.phrase.clause
    if clause.sentence or clause.asks_which or clause.asks_whether or clause.prose:
        return False
    return clause.verb in language.picking_verbs or (not clause.imperative and span.phrase.start == clause.first.start)


def _may_refer(span: Span, setting: Setting) -> bool:
    """The cheap test: most nouns of a conversation are about things that the world lacks."""
    phrase, clause = span.phrase, span.phrase.clause
    if not phrase.words or phrase.proform or phrase.chosen or phrase.determiner_denies:
        return False
    if phrase.stated and not clause.asks_which:
        return False  # "he is the doctor" only describes
    if (phrase.maybe_verb and len(phrase.words) == 1) or (span.vague_noun and (span.table or span.open)):
        return False
    if clause.prose:
        return setting.scope is not None and phrase.determiner in POINTING
    if phrase.determiner in POINTING or phrase.quantifier or phrase.owner or phrase.start == clause.first.start:
        return True
    return clause.imperative or (setting.scope is not None and phrase.determiner in _OWNING)


def _is_used_as_noun(head: Word, phrase: Phrase, setting: Setting) -> bool:
    """Not in "smell *familiar*?", nor in "events that *match*"."""
    tags = head.lex.tags
    if tags in ("", Pos.UNKNOWN):
        return True
    if phrase.determiner == Role.DEMONSTRATIVE and Pos.BASE_FORM in tags and not phrase.link:
        before = next((word for word in phrase.clause.words_before(phrase.start) if word.end < phrase.start), None)
        return not (before and before.lex.plural)
    is_marked = bool(phrase.determiner or phrase.quantifier or phrase.owner) or setting.scope is not None
    return Pos.NOUN in tags and (is_marked or tags[0] == Pos.NOUN)


def _readings(words: list[Word], head: Word, language: Language) -> list[_Noun]:
    """The longest first: "police officer", then "officer"."""
    at = next(i for i, word in enumerate(words) if word is head)
    vague = head if head.key in language.vague_nouns else None
    compound = f"{words[at - 1].key} {head.key}"
    found = [_Noun(compound, (at - 1, at), vague)] if at and compound in language.nouns else []
    if vague is not None:
        # The word beside it may do the work of the noun: "the *homeless* guy", "the *juggling* girl".
        beside = at + 1 if language.grammar.head_first else at - 1
        if 0 <= beside < len(words) and (lex := words[beside].lex).key not in language.contrasts:
            agents = language.nouns.agents(lex.root) if Pos.GERUND in lex.tags else []
            found += (_Noun(key, (beside, at), vague) for key in (lex.key, *agents))
        return [*found, _Noun(head.key, (at,), vague)] if head.key in language.nouns.genders else found
    if head.key in language.generic_types or head.key in language.place_types or head.key in language.contrasts:
        return []
    if head.lex.plural and head.lex.form in language.nouns:  # "spectacles"
        found.append(_Noun(head.lex.form, (at,)))
    return [*found, _Noun(head.key, (at,))]


def _look_up(noun: _Noun, words: list[Word], head: Word, setting: Setting) -> Table:
    """All that it may stand for and that no other word contradicts."""
    world = setting.world
    key = ("everyday", setting.scope, noun.key, noun.positions, *[(word.text, word.lex.form) for word in words])
    table: Table | None = world.memo.get(key)
    if table is None:
        table = _retrieve(noun.key, " ".join(words[i].text for i in sorted(noun.positions)), setting)
        if table:
            said, gender = Said(words, world), _gender_of(head, setting.language)
            table = table.compared(lambda row: compare_words(row, said, row.match, noun.positions)).where(
                lambda row: (
                    not (row.match.conflict or (gender and row.pronoun in {"he", "she"} - {gender}))
                    and (noun.vague is None or _suits_vague(noun.vague, row))
                )
            )
        if table.is_light:
            world.memo.keep(key, table)
    return table


def _suits_vague(vague: Word, row: Row) -> bool:
    """A sentry with no pronoun on record may be "the watchman guy" too."""
    is_someone = row.pronoun is None and everyday(row.match).tie.sort == Sort.PERSON
    return suits(vague, row) or (is_someone and vague.key in row.world.language.gendered)


def _gender_of(noun: Word, language: Language) -> str:
    """The pronoun of all who can be called so, if they have only one."""
    lex = noun.lex
    if lex.gender and Pos.PERSON in lex.tags and not lex.plural:
        return "he" if lex.gender == MASCULINE else "she"
    return language.nouns.genders.get(lex.key, "")


def _retrieve(noun: str, text: str, setting: Setting) -> Table:
    world, nouns = setting.world, setting.language.nouns
    relatives = nouns.relatives(noun)
    if (in_play := nouns_in_play(setting)) is not None:
        keys = [noun, *(in_play.keys() & relatives.keys())]
        table = Table.of(world, {index for key in keys for index in in_play.get(key, ())})
    else:
        known = world.vocabulary.words
        keys = [key for key, ties in relatives.items() if key in known and min(tie.cost for tie in ties) <= _FURTHEST]
        if len(keys) > _MOST_KEYS:
            keys = [key for key in keys if any(tie.relation in _BELOW for tie in relatives[key])]
        if len(keys) > _MOST_KEYS:
            return EMPTY
        is_rare = world.index.postings.count(DETAIL + noun) <= MANY
        table = in_scope(
            Table.having(world, [WORD + key for key in (noun, *keys)] + [DETAIL + noun] * is_rare), setting
        )
    is_few = in_play is not None or table.size <= MANY

    def match(row: Row) -> Match:
        if is_few:
            own = own_nouns(row.index, world)
        else:
            own = {key: source for key in keys if (source := indexed_source(key, row)) is not None}
        found = _nearest(noun, text, own, row)
        if found is None:
            return Match()
        is_sure = found.cost <= _SURE
        guess = SAME if is_sure else NEAR
        return Match(head=HeadMatch.NOUN, unrecorded=(text,), guess=guess, needs_asking=not is_sure, origin=found)

    return table.compared(match).where(lambda row: row.match.guess)


def _nearest(noun: str, text: str, own: Mapping[str, str], row: Row) -> Everyday | None:
    nouns, sorts = row.world.language.nouns, sorts_of(row)
    relatives, found = nouns.relatives(noun), []
    inflection = row.world.language.grammar.inflection
    masculines = set(undo(noun, inflection.feminine)) if inflection else ()
    for key, source in own.items():
        if key in masculines:
            continue  # a "secadora" is no "secador"
        if key == noun:
            sort = nouns.sorts(noun, 0)[:1]
            tie = Tie(Relation.SAME, 0, 0, 0, sort, is_listed=False)
        # A hammer is a tool, but that is no reason to take it for the saw.
        elif ties := [tie for tie in relatives.get(key, ()) if source == Source.OWN or tie.relation in _BELOW]:
            tie = nouns.closest(ties, key, sorts)
        else:
            continue
        if not _is_figurative(tie, source, row):
            found.append(Everyday(text, key, source, tie))
    best = min(found, key=lambda one: (one.cost, one.own), default=None)
    return best if best is not None and best.cost <= _FURTHEST else None


def _is_figurative(tie: Tie, source: str, row: Row) -> bool:
    """The Grey Heron is an inn, and no bird. Nor is a lute that "sings sweetly" a singer."""
    if source in (Source.OWN, Source.TYPE):
        return False
    if row.has_place_type:
        return tie.sort != Sort.PLACE
    if row.profile.person:
        return source == Source.VERB and tie.sort not in Sort.ALIVE
    return source != Source.DESCRIPTION and tie.sort != Sort.THING


def _narrowed(table: Table, span: Span, head: Word, setting: Setting) -> Table:
    """Those that the grammar of the phrase allows, and of them the nearest."""
    phrase = span.phrase
    if table and phrase.owner is not None:
        table = _held_by(phrase.owner, table, setting)
    if not table:
        return table
    is_set = bool(phrase.quantifier) or head.lex.plural
    is_owned = phrase.owner is not None or phrase.determiner in _OWNING
    is_own_kin = phrase.determiner == Role.MY and head.key in setting.language.kin and phrase.clause.imperative
    is_described = is_only_described(span, setting.language)
    names_another = span.is_missing and span.names_a_thing
    misses = span.table.misses.matches
    if names_another and any(
        miss.conflict == FITS_ELSEWHERE or (miss.name and miss.name.length > 1) for miss in misses
    ):
        return EMPTY

    def is_allowed(row: Row) -> bool:
        match, found = row.match, everyday(row.match)
        if is_own_kin and found.tie.relation == Relation.SAME and found.source in (Source.OWN, Source.VALUE):
            return not match.doubted  # a list of contacts says what each is to its owner: "my mother", for "mum"
        is_kin = head.key in setting.language.kin and not found.tie.is_listed and found.own != head.key
        if is_kin or (is_owned and found.tie.sort == Sort.PERSON):
            return False  # "my kid" and "the daughter" are relations
        if is_set or is_owned or names_another:
            return not (match.needs_asking or match.doubted)
        if found.tie.relation in _BELOW or match.matched:
            return True
        return setting.scope is not None and (found.tie.relation == Relation.NARROWER or is_described)

    if not (table := table.where(is_allowed)):
        return table
    if not is_set:
        least = min(everyday(match).cost for match in table.matches)
        table = table.where(lambda row: everyday(row.match).cost < least + _AS_NEAR)
        fewest = min(match.unexplained for match in table.matches)
        table = table.where(lambda row: row.match.unexplained == fewest)
    if names_another:
        table = table.amended(lambda match: match._replace(origin=everyday(match)._replace(names_another=True)))
    return table


def everyday(match: Match) -> Everyday:
    assert isinstance(match.origin, Everyday)
    return match.origin


def _held_by(owner: Phrase, table: Table, setting: Setting) -> Table:
    """ "The troll's weapon" is a guess only at what the troll has."""
    if not owner.words:
        return EMPTY
    holders = look_up(owner.words, noun_of(owner.words, setting.language), setting).ids()
    return table.where(lambda row: row.leads_to(Link.HOLDERS, holders))


def _with_kinds(span: Span, words: list[Word], head: Word, setting: Setting) -> Span:
    """ "All the swords" takes in a sabre too, unless the world's own types say what a sword is."""
    if span.table.any(lambda row: head.key in row.profile.kinds):
        return span
    noun = _Noun(head.key, tuple([i for i, word in enumerate(words) if word is head]))
    kinds = _narrowed(_look_up(noun, words, head, setting), span, head, setting)
    listed = kinds.where(lambda row: (found := everyday(row.match)).tie.is_listed and not found.tie.rarity)
    return span.with_table(span.table.plus(listed)) if listed else span
