"""Evidence that a phrase is ordinary language and no reference at all.

In a world with a Sun Tree and a dagger called Whisper, "we sit under a tree" and "he whispers" name neither. Each
function gives 0 for a reference, DOUBTFUL where the context may still make it one, and ORDINARY where it can't.
"""

from collections.abc import Callable
from typing import NamedTuple

from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.matching.fit import OUT_OF_SCOPE, Fit, Reference, Role
from spacy_disambig.ranking.situation import Situation
from spacy_disambig.world.profile import Profile

DOUBTFUL, ORDINARY = 1.0, 4.0
UNCERTAIN = 1.3  # enough to turn a whole name into a question
_POINTING = ("definite", "demonstrative")


class Use(NamedTuple):
    """An everyday word, used for one entity, with no capital or second word to make a name of it."""

    head: Word
    fit: Fit
    profile: Profile
    reference: Reference
    situation: Situation

    @property
    def points(self) -> bool:
        """ "The tree", with nothing to say that it is some other tree."""
        reference = self.reference
        is_plain = not (self.fit.unrecorded or reference.modifies_another or reference.of_another)
        return is_plain and reference.phrase.determiner in _POINTING

    @property
    def is_at_hand(self) -> bool:
        """The caller's scope holds it, and the word is used as a noun: "the dryer", "dryer on", but not "perfect"."""
        phrase = self.reference.phrase
        if (
            not self.situation.is_scoped
            or self.fit.conflict == OUT_OF_SCOPE
            and self.profile.proper
            and not self.is_commanded
        ):
            return False
        is_noun = self.head.lex.tags[0] == "n" or "T" in self.head.lex.tags or phrase.clause.imperative
        return phrase.determiner not in ("", "their") or bool(phrase.quantifier) or (is_noun and self.is_commanded)

    @property
    def is_commanded(self) -> bool:
        """It is a thing that a terse command acts on: "pause TV", "all fans off", "open my list"."""
        phrase = self.reference.phrase
        return not phrase.clause.prose and (phrase.clause.imperative or self.situation.is_terse)


def find_use(fit: Fit, reference: Reference, situation: Situation) -> Use | None:
    head = reference.head
    if head is None or not head.lex.tags or head.lex.role in ("here", "code", "proform") or fit.role == Role.NONE:
        return None
    profile = situation.world.profiles[fit.row]
    if _introduces(reference) and profile.proper and fit.role != Role.NAME and not head.marked_as_name:
        return Use(head, fit, profile, reference, situation)  # "a nice Thai restaurant", whatever else is true of it
    if fit.role == Role.NAME:
        is_name = (fit.name is not None and fit.name.length > 1) or (
            fit.whole and _has_own_capital(head, fit, situation)
        )
    else:
        is_name = head.marked_as_name and fit.role == Role.HEAD and head.lex.form in profile.written
    if (
        is_name
        or any(map(is_label, reference.words[1:]))
        or (fit.matched and (fit.role <= Role.HEAD or not reference.phrase.clause.prose or head.marked_as_name))
    ):
        return None
    return Use(head, fit, profile, reference, situation)


def _introduces(reference: Reference) -> bool:
    """ "A hotel", "ten hotels"."""
    phrase = reference.phrase
    is_counted = phrase.count is not None or (
        bool(reference.words) and reference.words[0].lex.number is not None and reference.many
    )
    return phrase.determiner == "indefinite" or (is_counted and not (phrase.determiner or phrase.quantifier))


def _has_own_capital(head: Word, fit: Fit, situation: Situation) -> bool:
    """At the start of a sentence, a capital makes a name only of a person, or of a noun in the singular."""
    is_likely = situation.world.profiles[fit.row].person or head.lex.tags[0] == "n"
    return head.marked_as_name or (head.capital and is_likely and not head.lex.plural)


def ordinary_part(use: Use) -> float:
    """The word is only a part of its name, or its type. "The gate" is still the iron gate."""
    head, fit, profile, reference, situation = use
    phrase = reference.phrase
    if fit.role == Role.NAME:
        return 0
    is_its_noun = head.key in profile.heads or head.key in profile.second_heads
    language = situation.world.language
    is_no_such_place = profile.proper and head.key in language.place_types and not situation.world.is_place(fit.row)
    if is_no_such_place and not head.marked_as_name:
        return ORDINARY  # "the area" is not the Harbour Area Hotel
    if not is_its_noun and head.key in language.generic_types:
        return DOUBTFUL if use.points and not head.lex.plural else ORDINARY
    if profile.proper and _introduces(reference) and not head.marked_as_name:
        return 0 if phrase.clause.imperative and situation.is_terse and not reference.many else ORDINARY
    if profile.proper and head.marked_as_name and fit.role > Role.HEAD:
        return 0 if situation.is_scoped else DOUBTFUL  # "a table at Lotus"
    if not is_its_noun and fit.role == Role.HEAD and use.is_at_hand:
        return 0
    if fit.role > Role.HEAD and (profile.proper or not is_its_noun):
        # "Throw red at black" names two spheres; "go back" does not name the back door.
        is_adverb = "r" in head.lex.tags and head.lex.tags.removeprefix("a")[0] in "rv"
        is_adverb = is_adverb or not situation.world.language.positions.isdisjoint(
            situation.world.language.contrasts.get(head.key, ())
        )
        describes = not is_adverb or bool(phrase.determiner or phrase.link)
        narrowed = situation.is_scoped and (phrase.clause.imperative or use.is_at_hand) or not profile.proper
        return 0 if use.is_commanded and describes and narrowed and not fit.unrecorded else ORDINARY
    if not profile.proper and is_its_noun:
        return 0 if phrase.determiner or phrase.quantifier or not phrase.clause.prose else ORDINARY
    if not phrase.clause.prose and (use.is_at_hand or not is_its_noun or _is_short_name(use)):
        return 0
    if not use.points or (is_its_noun and head.lex.form not in profile.written):
        return ORDINARY
    # "I was at the market" is about the West Market if the world has a map and that is on it.
    is_on_the_map = situation.world.is_place(fit.row) or situation.world.place_of(fit.row) is not None
    return 0 if is_on_the_map and is_its_noun and not situation.is_long else DOUBTFUL


def _is_short_name(use: Use) -> bool:
    """ "Turn on the oven" means the Smart Oven; "hold my hand" does not mean the Hand of Fate."""
    head, profile, phrase = use.head, use.profile, use.reference.phrase
    if "T" not in head.lex.tags or profile.person or profile.second_heads or use.reference.of_another:
        return False
    if not phrase.determiner:
        return bool(phrase.quantifier) or (use.is_commanded and not phrase.link)
    is_as_written = head.lex.form in profile.written or use.is_commanded
    return is_as_written and (
        phrase.determiner in _POINTING or (phrase.determiner == "my" and phrase.clause.imperative)
    )


def ordinary_name(use: Use) -> float:
    """The word is the whole of a proper name, or a nickname: "a whisper" and Whisper, "his voice" and the Voice."""
    head, fit, profile, reference, situation = use
    phrase = reference.phrase
    if fit.name is None or not profile.proper:
        return 0
    if profile.person and fit.name.text[0].isupper() and not fit.name.has_article:
        uncapitalised = phrase.clause.prose and situation.uses_capitals
        return ORDINARY if phrase.determiner or fit.unrecorded or head.lex.plural or uncapitalised else 0
    if use.is_at_hand:
        return 0
    if not phrase.determiner and head.lex.tags[0] != "n" and "T" not in head.lex.tags and not phrase.clause.imperative:
        return DOUBTFUL + UNCERTAIN if head.capital else ORDINARY  # "Perfect."
    is_nickname = head.key not in profile.label_words
    if (
        head.lex.plural
        and not fit.name.plural
        and len(situation.world.named(head.key)) == 1
        and not phrase.clause.imperative
    ):
        return ORDINARY  # there is only one of it
    if not phrase.clause.prose and not is_nickname:
        return 0
    if reference.modifies_another or reference.of_another:
        return ORDINARY
    if phrase.determiner in _POINTING or phrase.quantifier:
        # A long tale is full of blades. The context must show that "the blade" is the famous one.
        is_unsorted = fit.name.tier is None and fit.tier == "primary_alias"
        return UNCERTAIN if is_nickname and is_unsorted and phrase.clause.prose and situation.is_long else 0
    if not phrase.clause.prose:
        return 0 if phrase.determiner or use.is_commanded else UNCERTAIN
    return 0 if head.lex.plural and not is_nickname else ORDINARY


def indefinite(use: Use) -> float:
    """ "They built a tower" brings in a new one."""
    phrase = use.reference.phrase
    return DOUBTFUL if phrase.clause.prose and phrase.determiner == "indefinite" else 0


TESTS: dict[str, tuple[Callable[[Use], float], str]] = {
    "ordinary_part": (ordinary_part, '"{}" is an ordinary word, and not its whole name'),
    "ordinary_name": (ordinary_name, '"{}" is used as an ordinary word'),
    "indefinite": (indefinite, '"{}" is introduced as something new'),
}


def is_ordinary_miss(reference: Reference, situation: Situation) -> bool:
    """Whether a phrase that fits nothing was never about the world either: "the first thing", "both hands"."""
    uses = [find_use(fit, reference, situation) for fit in reference.misses]
    return bool(uses) and all(use is not None and any(test(use) for test, _ in TESTS.values()) for use in uses)
