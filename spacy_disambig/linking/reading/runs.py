"""Decide which words of a run refer, and to how many things.

"Light lamp" begins with a verb, "TV volume" ends with a property, "give troll sword" names two things, and "the piano
stool" says nothing of the piano.
"""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import find_head, is_label, is_position, split_segments
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.match import HeadMatch, Span, closest
from spacy_disambig.linking.reading.head_first import find_leading_noun
from spacy_disambig.linking.retrieval.lookup import Found, Scope, is_strange, look_up
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.table.groups import drop_rows, examples, row_set
from spacy_disambig.mentions.phrase import POINTING, Phrase
from spacy_disambig.world.keys import NAME
from spacy_disambig.world.world import World


def read_phrase(phrase: Phrase, world: World, scope: Scope) -> list[Span]:
    """At least one span, which may name nothing."""
    if not phrase.words:
        return [Span(phrase, phrase.start, phrase.end, [], phrase.proform, open=not phrase.pronoun)]
    if not (phrase.proform or phrase.maybe_verb) and _is_idle(phrase, world):
        return [Span(phrase, phrase.start, phrase.words[-1].end, phrase.words, None)]
    corrected = corrected_readings(phrase.words, world, phrase.clause.prose)
    if not corrected:
        return _Run(phrase, world, scope).read(phrase.words)
    readings = [_Run(phrase, world, scope).read(words) for words in corrected]
    readings = [reading for reading in readings if any(span.names_something for span in reading)]
    if not readings:
        return _Run(phrase, world, scope).read(phrase.words)
    return _merge_corrections(readings, phrase)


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
        return min(
            ((fit.unexplained, fit.head) for fit in reading[-1].fits), default=(len(phrase.words), HeadMatch.NONE)
        )

    best, *others = sorted(readings, key=doubt)
    for other in reversed(others):
        if doubt(other) == doubt(best):
            best[-1].fits = drop_rows(other[-1].fits, row_set(best[-1].fits)) + best[-1].fits
    for span in best:
        mended = [word for word in span.words if word not in phrase.words]
        for fit in span.fits + span.misses:
            if any(word.text not in fit.unrecorded for word in mended):
                fit.tier = "typo"
    return best


class _Run:
    def __init__(self, phrase: Phrase, world: World, scope: Scope) -> None:
        self.phrase = phrase
        self.world = world
        self.scope = scope

    def read(self, words: list[Word]) -> list[Span]:
        if self.phrase.proform is not None:
            return [self.span(words, self.phrase.proform, look_up(words, None, self.world, self.scope))]
        span = self.find(words)
        if self.phrase.maybe_verb and not self.first_word_belongs(span):
            if len(words) == 1:
                return [self.span(words, None, Found())]
            self.phrase = replace(self.phrase, start=words[1].start, maybe_verb=False)
            words = words[1:]
            span = self.find(words)
        return [span] if len(span.words) == 1 else self.split(span) or [self.without_verb(span)]

    def without_verb(self, span: Span) -> Span:
        """A missed verb shows once a proper name follows it: "to guard Harrowmere", "that ends Elena's turn"."""
        words = span.words
        name = next((i for i, word in enumerate(words) if word.marked_as_name), 0)
        if not name or self.phrase.determiner not in ("", Role.DEMONSTRATIVE) or not span.fits:
            return span
        before = words[name - 1]
        if (
            before.lex.tags[:1] == Pos.ADJECTIVE
            or Pos.VERB not in before.lex.tags
            or any(before.text not in fit.unrecorded for fit in span.fits)
        ):
            return span
        self.phrase = replace(self.phrase, start=words[name].start, determiner="")
        return self.find(words[name:])

    def span(self, words: list[Word], head: Word | None, found: Found) -> Span:
        end = self.phrase.end if self.phrase.proform else words[-1].end
        if self.phrase.comparison is not None:  # it may follow the noun: "el guardia más joven"
            end = max(end, self.phrase.comparison[0].end)
        unknown = bool(found.misses) and not found.fits
        return Span(self.phrase, self.phrase.start, end, words, head, found.fits, found.misses, unknown)

    def find(self, words: list[Word]) -> Span:
        """Take the last word for the head, unless it only says something about the words before it."""
        if len(words) == 1:
            found = look_up(words, words[0], self.world, self.scope)
            return self.span(words, words[0] if found.fits or found.misses else None, found)
        if self.world.language.grammar.head_first:
            return self.span(*find_leading_noun(words, self.phrase, self.world, self.scope))
        if placed := self.find_with_position(words):
            return placed
        fallback = None
        said = words
        while said:
            head = find_head(split_segments(said, self.world.language)[0].words, self.world.language)
            found = look_up(said, head, self.world, self.scope)
            span = self.span(said, head, found)
            span.modifies_another = len(said) < len(words) and words[len(said)].lex.tags[:1] == Pos.NOUN
            if _is_good_head(head, found):
                return span
            if fallback is None and span.names_something:
                fallback = span
            position = next(i for i, word in enumerate(said) if word is head)
            if position and not found.fits and (surnamed := self.find_with_surname(said, position)):
                return surnamed
            if not position or not (self.can_drop(head, said[position - 1]) or self.is_full_name(said[:position])):
                break
            if head.marked_as_name and said[position - 1].capital and not self.ends_in_name(said[:position]):
                break  # "San Remo" is not some other San
            said = said[:position]
        return fallback or self.span(words, None, Found())

    def find_with_position(self, words: list[Word]) -> Span | None:
        """ "Blue chair top left" is a chair."""
        for i, noun in enumerate(words[:-1]):
            if noun.key in self.world.vocabulary.heads and is_position(words[i + 1 :], self.world.language):
                found = look_up(words, noun, self.world, self.scope)
                is_noun = found.best_head <= HeadMatch.NOUN and words[-1].key not in self.world.vocabulary.heads
                return self.span(words, noun, found) if found.explains_all and is_noun else None
        return None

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
        found = look_up(words, before, self.world, self.scope)
        if found.best_head > HeadMatch.NOUN:
            return None
        if (
            Pos.THING in last.lex.tags
            and last.marked_as_name
            and not any(self.world.profiles[fit.row].person for fit in found.fits + found.misses)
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

    def is_full_name(self, words: list[Word]) -> bool:
        """Whatever follows "Rolls Royce Phantom" says what it is."""
        ends = (words[start:] for start in range(len(words) - 1))
        return any(end[0].capital and end[-1].capital and self.world.named(name_key(end)) for end in ends)

    def ends_in_name(self, words: list[Word]) -> bool:
        keys = (name_key(words[start:]) for start in range(len(words)))
        return words[-1].key in self.world.vocabulary.heads or any(map(self.world.named, keys))

    def is_person(self, word: Word) -> bool:
        return any(self.world.profiles[row].person for row in examples(NAME, word.key, self.world))

    def first_word_belongs(self, span: Span) -> bool:
        """Whether a word that could be the verb is part of the name: "garden light on", but not "light lamp"."""
        first = span.words[0]
        if not first.lex.real and self.is_person(first):
            return True
        if span.head is first:
            rest = self.phrase.words[1:]
            if rest and all(map(is_label, rest)):
                return any(fit.head <= HeadMatch.NOUN for fit in span.fits + span.misses)  # "pump 2"
            return first.lex.tags[:1] != Pos.VERB and (
                not rest or not (self.find(rest).fits or Pos.THING in rest[-1].lex.tags)
            )
        if any(fit.whole for fit in span.fits or span.misses):
            return True
        if first.lex.tags[:1] == Pos.VERB or len(first.text) == 1:
            return False
        if span.unknown:
            return any(fit.conflict.startswith(f'"{first.text}"') for fit in span.misses) and bool(first.lex.tags)
        profiles = self.world.profiles
        return any(first.text not in fit.unrecorded and first.key not in profiles[fit.row].heads for fit in span.fits)

    def split(self, whole: Span) -> list[Span] | None:
        """Two spans with nothing between them: "give troll sword", "all the lights upstairs"."""
        words = whole.words
        if whole.is_named_outright or any(word.lex.role for word in words):
            return None
        for cut in range(1, len(words)):
            if words[cut].joined or words[cut - 1].key not in self.world.vocabulary.heads:
                continue
            left, right = self.find(words[:cut]), self.find(words[cut:])
            if not (left.is_named_outright and right.is_named_outright and len(left.words) == cut):
                continue
            in_place = all(self.world.is_place(fit.row) for fit in closest(right.fits)) and not any(
                self.world.is_place(fit.row) for fit in closest(left.fits)
            )
            is_explained = bool(whole.fits) and not whole.fits[0].unexplained
            if in_place or (not is_explained and self.are_two_things(left, right, whole)):
                right.start = words[cut].start
                link = "in" if in_place else ""
                right.phrase = Phrase(self.phrase.clause, right.start, right.end, right.words, link=link)
                right.phrase.link_start, right.phrase.attaches = right.start, in_place
                return [left, right]
        return None

    def are_two_things(self, left: Span, right: Span, whole: Span) -> bool:
        if self.phrase.clause.verb in self.world.language.giving_verbs and not self.phrase.link:
            return not any(self.world.is_place(fit.row) for fit in left.fits)
        return not whole.unknown and all(
            self.world.profiles[fit.row].person and fit.whole for fit in closest(left.fits)
        )


def _is_good_head(head: Word, found: Found) -> bool:
    if found.explains_all and (found.best_head <= HeadMatch.NOUN or any(fit.matched for fit in found.fits)):
        return True
    if found.fits and found.best_head == HeadMatch.NAME:
        return True
    is_thing = not head.lex.tags or (Pos.THING in head.lex.tags and head.lex.tags[0] != Pos.ADJECTIVE)
    return found.best_head <= HeadMatch.NOUN and is_thing
