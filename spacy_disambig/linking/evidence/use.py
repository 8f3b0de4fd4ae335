"""Notice a candidate that rests on one everyday word, and how that word is used."""

from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.likeness import pronoun_for
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import OUT_OF_SCOPE, HeadMatch, Match
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.mentions.phrase import POINTING
from spacy_disambig.world.profile import Profile

_FINITE = frozenset(Pos.THIRD_PERSON + Pos.PAST)


class Use(NamedTuple):
    head: Word
    match: Match
    profile: Profile
    span: Span
    situation: Situation
    row: Row

    @property
    def determiner(self) -> str:
        """A quantifier does as well as "the"."""
        phrase = self.span.phrase
        return phrase.determiner or (Role.DEFINITE if phrase.quantifier else "")

    @property
    def in_prose(self) -> bool:
        return self.span.phrase.clause.prose or self.situation.is_open_ended

    @property
    def is_commanded(self) -> bool:
        """It is a thing that a terse command acts on: "stop mill", "all lamps out", "open my list"."""
        return not self.in_prose and (self.span.phrase.clause.imperative or self.situation.is_terse)

    @property
    def is_about_another(self) -> bool:
        """It is the armour of "armour class", or the edge of "the edge of the cliff"."""
        return self.span.modifies_another or self.span.of_another

    @property
    def points(self) -> bool:
        """It is "the tree", with nothing to say that it is some other tree."""
        return self.determiner in POINTING and not (self.match.unrecorded or self.is_about_another)

    @property
    def introduces(self) -> bool:
        """It is "an inn" or "ten inns"."""
        span = self.span
        is_counted = span.phrase.count is not None or (span.many and is_label(span.words[0]))
        return self.determiner == Role.INDEFINITE or (is_counted and not self.determiner)

    @property
    def is_noun(self) -> bool:
        tags = self.head.lex.tags
        return tags[0] == Pos.NOUN or Pos.THING in tags or self.span.phrase.clause.imperative

    @property
    def is_subject(self) -> bool:
        """A verb in the third person or the past follows it."""
        after = self.situation.around(self.head.start, self.head.end, 1)[1]
        return any(word.lex.role == Role.BE or not _FINITE.isdisjoint(word.lex.tags) for word in after)

    @property
    def is_at_hand(self) -> bool:
        """The caller's scope holds it, and the word is used as a noun: "the pump", "pump on", but not "perfect"."""
        is_elsewhere = self.match.conflict == OUT_OF_SCOPE and self.profile.proper and not self.is_commanded
        if is_elsewhere or not self.situation.is_scoped:
            return False
        return self.determiner not in ("", Role.THEIR) or (self.is_noun and self.is_commanded)


def find_use(row: Row, span: Span, situation: Situation) -> Use | None:
    """None where there is more to go on: a rare word, a capital, a label or a modifier that fits."""
    head, match = span.head, row.match
    if head is None or match.head == HeadMatch.NONE:
        return None
    use = Use(head, match, row.profile, span, situation, row)
    if use.introduces and use.profile.proper and match.head != HeadMatch.NAME and not head.marked_as_name:
        return use  # "a nice quiet inn", whatever else is true of it
    if match.name is None and head.lex.key in situation.world.language.generic_types and situation.is_open_ended:
        return use  # "small people", where most of the talk is of things that the world lacks
    is_modified = bool(match.matched) and (match.head <= HeadMatch.NOUN or not use.in_prose or head.marked_as_name)
    return None if is_modified or any(map(is_label, span.words[1:])) or _is_said_as_name(use) else use


def _is_said_as_name(use: Use) -> bool:
    head, match, profile, *_ = use
    if match.head != HeadMatch.NAME:
        is_first_name = head.capital and profile.person and pronoun_for(head.lex.form) is not None
        is_marked = head.marked_as_name or (is_first_name and use.is_subject)  # "Mark said so"
        return is_marked and match.head == HeadMatch.NOUN and head.lex.form in profile.written
    if match.name is not None and match.name.length > 1:
        return True
    # At the start of a sentence, a capital makes a name only of a person, or of a noun in the singular.
    is_likely = head.capital and (profile.person or head.lex.tags[0] == Pos.NOUN) and not head.lex.plural
    return match.whole and (head.marked_as_name or is_likely)
