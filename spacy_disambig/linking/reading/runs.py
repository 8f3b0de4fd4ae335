"""Decide which words of a run refer, and to how many things.

"Light lamp" begins with a verb, "kiln temperature" ends with a property, "give guard apple" names two things, and "the
harp stool" says nothing of the harp.
"""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import find_head, is_label, is_position, split_segments
from spacy_disambig.lang.words import Word, is_mark, name_key
from spacy_disambig.linking.comparison.closeness import best_head, closest, explains_all, has_noun
from spacy_disambig.linking.comparison.said import is_name_of
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.reading.counts import count_before_name, may_hold_count, read_counted
from spacy_disambig.linking.reading.head_first import find_leading_noun
from spacy_disambig.linking.reading.learned import read_learned
from spacy_disambig.linking.reading.linked import read_linked
from spacy_disambig.linking.reading.names import read_scanned
from spacy_disambig.linking.retrieval.lookup import is_strange, look_up
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import POINTING, Phrase
from spacy_disambig.mentions.sentence import is_own_verb
from spacy_disambig.mentions.tagging import OPENS_OBJECT
from spacy_disambig.world.world import World

_LONGEST_RECIPIENT = 4  # words
_BEFORE_VERB = (Role.FILLER, Role.BREAK)


def read_phrase(phrase: Phrase, setting: Setting) -> list[Span]:
    """At least one span, which may name nothing."""
    world, words = setting.world, phrase.words
    if not words:
        return [Span(phrase, phrase.start, phrase.end, [], phrase.proform, open=not phrase.pronoun)]
    if phrase.chosen is not None and phrase.chosen.entity:
        return read_linked(phrase, phrase.chosen, setting, read_phrase)
    if phrase.chosen is not None and phrase.chosen.learned:
        return read_learned(phrase, phrase.chosen, setting, read_phrase)
    if phrase.chosen is not None and phrase.is_scanned:
        *others, name = read_scanned(phrase, phrase.chosen, lambda other: read_phrase(other, setting))
        return [*others, count_before_name(name)]
    if world.verbs and _opens_command(phrase) and is_own_verb(words[0].lex.form, world):
        phrase = replace(phrase, maybe_verb=True)
    if not (phrase.proform or phrase.maybe_verb) and _is_idle(phrase, world):
        return [Span(phrase, phrase.start, words[-1].end, words, None)]
    if may_hold_count(words):
        return read_counted(phrase, setting, lambda other: _read_words(other, setting))
    return _read_words(phrase, setting)


def _opens_command(phrase: Phrase) -> bool:
    """Nothing but a conjunction or a filler stands between it and the start of its clause."""
    if phrase.determiner or phrase.owner or phrase.count is not None or phrase.clause.prose:
        return False
    before = (word for word in phrase.clause.opening if not is_mark(word) and word.lex.role not in _BEFORE_VERB)
    return phrase.link == "and" or next(before, None) is phrase.words[0]


def _read_words(phrase: Phrase, setting: Setting) -> list[Span]:
    world, words = setting.world, phrase.words
    if corrected := corrected_readings(words, world, phrase.clause.prose):
        readings = [_Run(phrase, setting).read(mended) for mended in corrected]
        if readings := [reading for reading in readings if any(span.names_something for span in reading)]:
            return _merge_corrections(readings, phrase)
    return _Run(phrase, setting).read(words)


def _is_idle(phrase: Phrase, world: World) -> bool:
    """Most phrases of a conversation have no word of the world's. "Some people" has one, but picks nobody out."""
    for word in phrase.words:
        if not (word.lex.real and is_strange(word, world)):
            is_generic = word.key in world.language.generic_types and word.key not in world.vocabulary.heads
            if not (is_generic and phrase.clause.prose) or phrase.determiner in POINTING or phrase.quantifier:
                return False
    return True


def _merge_corrections(readings: list[list[Span]], phrase: Phrase) -> list[Span]:
    """Where a typo can be mended in several ways, every way that fits as well as the best is a candidate."""

    def doubt(reading: list[Span]) -> tuple[int, HeadMatch]:
        doubts = ((match.unexplained, match.head) for match in reading[-1].table.matches)
        return min(doubts, default=(len(phrase.words), HeadMatch.NONE))

    best, *others = sorted(readings, key=doubt)
    table = best[-1].table
    for other in reversed(others):
        table = table.plus(other[-1].table) if doubt(other) == doubt(best) else table
    return [_as_typo(span, phrase) for span in (*best[:-1], best[-1].with_table(table))]


def _as_typo(span: Span, phrase: Phrase) -> Span:
    mended = {word.text for word in span.words if word not in phrase.words}

    def amend(match: Match) -> Match:
        return match._replace(tier="typo") if mended.difference(match.unrecorded) else match

    return span.with_table(span.table.amended(amend))


class _Run:
    def __init__(self, phrase: Phrase, setting: Setting) -> None:
        self.phrase = phrase
        self.setting = setting
        self.world = setting.world

    def read(self, words: list[Word]) -> list[Span]:
        if self.phrase.proform is not None:
            return [self.span(words, self.phrase.proform, look_up(words, None, self.setting))]
        span = self.find(words)
        if self.hides_verb(span) or (self.phrase.maybe_verb and not self.first_word_belongs(span)):
            if len(words) == 1:
                return [self.span(words, None, EMPTY)]
            self.phrase = replace(self.phrase, start=words[1].start, maybe_verb=False)
            if self.phrase.link == "and" and words[0].lex.form in self.world.language.commands.verbs:
                self.phrase = replace(self.phrase, link="", attaches=False)  # a new command, and no list
            words = words[1:]
            span = self.find(words)
        if len(words) > 1 and (gift := self.split_gift(words, span)):
            return gift
        return [span] if len(span.words) == 1 else self.split(span) or [self.without_verb(span)]

    def hides_verb(self, span: Span) -> bool:
        """A name may be a verb and its object too. "Push button" is that, unless it would then mean something else."""
        words, phrase = span.words, self.phrase
        if len(words) < 2 or self.setting.scope is None or words[0] is not phrase.words[0] or words[1].joined:
            return False
        tags = words[0].lex.tags
        is_verb = (tags[:1] == Pos.VERB and Pos.BASE_FORM in tags) or is_own_verb(words[0].lex.form, self.world)
        if not is_verb or words[1].lex.role or words[1].capital or not _opens_command(phrase):
            return False
        if not self.world.named(name_key(words)) or (phrase.link and span.table):
            return False
        rest = self.find(words[1:]).table
        return has_noun(rest) and (not span.table or closest(rest).indexes() == closest(span.table).indexes())

    def without_verb(self, span: Span) -> Span:
        """A missed verb shows once a proper name follows it: "to guard Harrowmere", "that ends Elena's turn"."""
        words = span.words
        name = next((i for i, word in enumerate(words) if word.marked_as_name), 0)
        if not name or self.phrase.determiner not in ("", Role.DEMONSTRATIVE) or not span.table:
            return span
        before = words[name - 1]
        if (
            before.lex.tags[:1] == Pos.ADJECTIVE
            or Pos.VERB not in before.lex.tags
            or any(before.text not in match.unrecorded for match in span.table.matches)
        ):
            return span
        self.phrase = replace(self.phrase, start=words[name].start, determiner="")
        return self.find(words[name:])

    def span(self, words: list[Word], head: Word | None, found: Table) -> Span:
        end = self.phrase.end if self.phrase.proform else words[-1].end
        if self.phrase.comparison is not None:  # it may follow the noun: "el guardia más joven"
            end = max(end, self.phrase.comparison[0].end)
        return Span(self.phrase, self.phrase.start, end, words, head, found)

    def find(self, words: list[Word]) -> Span:
        """Take the last word for the head, unless it only says something about the words before it."""
        if len(words) == 1:
            found = look_up(words, words[0], self.setting)
            return self.span(words, words[0] if found.nearest else None, found)
        if self.world.language.grammar.head_first:
            return self.span(*find_leading_noun(words, self.phrase, self.setting))
        if described := self.find_with_position(words) or self.find_with_size(words):
            return described
        fallback = None
        said = words
        while said:
            head = find_head(split_segments(said, self.world.language)[0].words, self.world.language)
            found = look_up(said, head, self.setting)
            span = self.span(said, head, found)
            if len(said) < len(words) and words[len(said)].lex.tags[:1] == Pos.NOUN:
                span = span._replace(modifies_another=True)
            if _is_good_head(head, found):
                return span
            if fallback is None and span.names_something:
                fallback = span
            position = next(i for i, word in enumerate(said) if word is head)
            if position and not found and (surnamed := self.find_with_surname(said, position)):
                return surnamed
            if not position or not self.can_drop(head, said[position - 1]):
                break
            if head.marked_as_name and said[position - 1].capital:
                break  # "San Remo" is not some other San
            said = said[:position]
        return fallback or self.span(words, None, EMPTY)

    def find_with_position(self, words: list[Word]) -> Span | None:
        """ "Blue flag top left" is a flag."""
        for i, noun in enumerate(words[:-1]):
            if noun.key in self.world.vocabulary.heads and is_position(words[i + 1 :], self.world.language):
                found = look_up(words, noun, self.setting)
                is_noun = best_head(found) <= HeadMatch.NOUN and words[-1].key not in self.world.vocabulary.heads
                return self.span(words, noun, found) if explains_all(found) and is_noun else None
        return None

    def find_with_size(self, words: list[Word]) -> Span | None:
        """ "The boot size 9" is a boot, or one that the world lacks."""
        quantities, last = self.world.language.quantities, words[-1]
        if len(words) < 3 or words[-2].key not in quantities.size_attributes:
            return None
        if not (last.text[:1].isdigit() or last.lex.number is not None or quantities.size(last.text)):
            return None  # "a queen size bed"
        found = look_up(words, words[-3], self.setting)
        is_judged = explains_all(found) or found.is_missing
        return self.span(words, words[-3], found) if is_judged and best_head(found) <= HeadMatch.NOUN else None

    def find_with_surname(self, words: list[Word], position: int) -> Span | None:
        """In "Maren Smithers" the last word is no noun that Maren modifies: it is a claim about her.

        So it is in "the lights outside".
        """
        last, before = words[position], words[position - 1]
        is_claim = (
            not last.lex.tags
            or last.key in self.world.language.place_adverbs
            or (last.marked_as_name and before.capital)
        )
        if before.possessive or not is_claim:
            return None
        found = look_up(words, before, self.setting)
        if best_head(found) > HeadMatch.NOUN:
            return None
        if (
            Pos.THING in last.lex.tags
            and last.marked_as_name
            and not (found.any(_is_person) or found.misses.any(_is_person))
        ):
            return None
        return self.span(words, before, found)

    def can_drop(self, last: Word, before: Word) -> bool:
        """A property or an adjective can go. A thing can only after a proper name: "Harrowmere guards"."""
        if last.joined or (last.text[:1].isalpha() and last.text[-1].isdigit()):  # "room B13" is not room B12
            return False
        if Pos.THING not in last.lex.tags or last.lex.tags[0] != Pos.NOUN:
            return True
        is_proper = before.capital and not before.text.isupper() and not last.capital
        return (before.lex.plural and not before.possessive) or (
            is_proper and (not before.lex.tags or self.is_person(before))
        )

    def is_person(self, word: Word) -> bool:
        return is_name_of(_is_person, word.key, self.world)

    def first_word_belongs(self, span: Span) -> bool:
        """Whether a word that could be the verb is part of the name: "garden light on", but not "light lamp"."""
        first, table = span.words[0], span.table
        if not first.lex.real and self.is_person(first):
            return True
        if is_own_verb(first.lex.form, self.world) and not (len(span.words) > 1 and span.is_named_outright):
            return len(self.phrase.words) == 1 and bool(table) and not self.is_followed()
        if span.head is first:
            rest = self.phrase.words[1:]
            if rest and all(map(is_label, rest)):
                return has_noun(table) or has_noun(table.misses)  # "pump 2"
            has_object = bool(rest) and (bool(self.find(rest).table) or Pos.THING in rest[-1].lex.tags)
            return first.lex.tags[:1] != Pos.VERB and not has_object
        if any(match.whole for match in table.nearest.matches):
            return True
        if first.lex.tags[:1] == Pos.VERB or len(first.text) == 1:
            return False
        if table.is_missing:
            contradicting = (match.conflict.words[:1] for match in table.misses.matches if match.conflict)
            return (first.text,) in contradicting and bool(first.lex.tags)
        return table.any(lambda row: first.text not in row.match.unrecorded and first.key not in row.profile.heads)

    def is_followed(self) -> bool:
        """By an object of its own, so that it is not the last of a list."""
        after = next(self.phrase.clause.words_from(self.phrase.end), None)
        return after is not None and (after.lex.role in OPENS_OBJECT or not (self.phrase.link or is_mark(after)))

    def split(self, whole: Span) -> list[Span] | None:
        """Two spans with nothing between them: "give dog bone", "all the lights upstairs"."""
        words = whole.words
        if whole.is_named_outright or any(word.lex.role for word in words):
            return None
        for cut in range(1, len(words)):
            if words[cut].joined or words[cut - 1].key not in self.world.vocabulary.heads:
                continue
            left = self.find(words[:cut])
            if not (left.is_named_outright and len(left.words) == cut):
                continue
            if not (right := self.find(words[cut:])).is_named_outright:
                continue
            in_place = closest(right.table).all(_is_place) and not closest(left.table).any(_is_place)
            if in_place or (not explains_all(whole.table) and self.are_two_things(left, whole)):
                start, link = words[cut].start, "in" if in_place else ""
                phrase = Phrase(self.phrase.clause, start, right.end, right.words, link=link)
                phrase.link_start, phrase.attaches = start, in_place
                return [left, right._replace(start=start, phrase=phrase)]
        return None

    def split_gift(self, words: list[Word], whole: Span) -> list[Span] | None:
        """ "Give Ada bread" names two things, even by part of a name; and "give Ada coffin", though one is unknown."""
        phrase, commands = self.phrase, self.world.language.commands
        if phrase.clause.verb not in commands.first_roles or phrase.link or phrase.clause.prose:
            return None
        if (len(whole.words) == len(words) and explains_all(whole.table)) or self.world.language.grammar.head_first:
            return None
        for cut in range(min(len(words) - 1, _LONGEST_RECIPIENT), 0, -1):
            left, first = self.find(words[:cut]), words[cut]
            if first.joined or first.lex.role or first.lex.number is not None or words[cut - 1].possessive:
                continue
            if not (len(left.words) == cut and left.is_named_outright and left.is_person):
                continue
            rest = Phrase(phrase.clause, first.start, phrase.end, words[cut:])
            *others, right = read_phrase(rest, self.setting)
            is_thing = Pos.THING in words[-1].lex.tags and not words[-1].marked_as_name
            is_named = right.names_something and not right.is_person and not right.table.any(_is_place)
            is_unknown = is_thing and not phrase.determiner and phrase.clause.verb in commands.needing_recipient
            if not others and ((is_named and (is_thing or right.is_named_outright)) or is_unknown):
                return [left, right]
        return None

    def are_two_things(self, left: Span, whole: Span) -> bool:
        if self.phrase.clause.verb in self.world.language.giving_verbs and not self.phrase.link:
            return not left.table.any(_is_place)
        return not whole.is_missing and closest(left.table).all(lambda row: row.match.whole and row.profile.person)


def _is_place(row: Row) -> bool:
    return row.is_place


def _is_person(row: Row) -> bool:
    return row.profile.person


def _is_good_head(head: Word, found: Table) -> bool:
    if explains_all(found) and (best_head(found) <= HeadMatch.NOUN or any(match.matched for match in found.matches)):
        return True
    if found and best_head(found) == HeadMatch.NAME:
        return True
    is_thing = not head.lex.tags or (Pos.THING in head.lex.tags and head.lex.tags[0] != Pos.ADJECTIVE)
    return best_head(found) <= HeadMatch.NOUN and is_thing
