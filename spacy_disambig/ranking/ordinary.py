"""Evidence that a phrase is ordinary language and no reference at all.

In a world with a Sun Tree and a dagger called Whisper, "we sit under a tree" and "he whispers" name neither. Each
function gives 0 for a reference, DOUBTFUL where the context may still make it one, and ORDINARY where it can't.
"""

from collections.abc import Callable
from typing import NamedTuple

from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.matching.fit import Fit, Reference, Role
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
    def is_commanded(self) -> bool:
        """It is a thing that a terse command acts on: "pause TV", "all fans off", "open my list"."""
        phrase = self.reference.phrase
        return not phrase.clause.prose and (phrase.clause.imperative or self.situation.is_terse)


def find_use(fit: Fit, reference: Reference, situation: Situation) -> Use | None:
    head = reference.head
    if head is None or not head.lex.tags or head.lex.role in ("here", "code", "proform") or fit.role == Role.NONE:
        return None
    if fit.role == Role.NAME:
        is_name = (fit.name is not None and fit.name.length > 1) or (head.capital and fit.whole and not head.lex.plural)
    else:
        is_name = (
            head.marked_as_name and fit.role == Role.HEAD and head.lex.form in situation.world.profiles[fit.row].written
        )
    if (
        is_name
        or any(map(is_label, reference.words[1:]))
        or (fit.matched and (fit.role <= Role.HEAD or not reference.phrase.clause.prose or head.marked_as_name))
    ):
        return None
    return Use(head, fit, situation.world.profiles[fit.row], reference, situation)


def ordinary_part(use: Use) -> float:
    """The word is only a part of its name, or its type. "The gate" is still the iron gate."""
    head, fit, profile, reference, situation = use
    phrase = reference.phrase
    if fit.role == Role.NAME:
        return 0
    is_its_noun = head.key in profile.heads or head.key in profile.second_heads
    if not is_its_noun and head.key in situation.world.language.generic_types:
        return DOUBTFUL if use.points and not head.lex.plural else ORDINARY
    if fit.role > Role.HEAD and (profile.proper or not is_its_noun):
        # "Throw red at black" names two spheres; "go back" does not name the back door.
        is_adverb = "r" in head.lex.tags and head.lex.tags.removeprefix("a")[0] in "rv"
        is_adverb = is_adverb or not situation.world.language.positions.isdisjoint(
            situation.world.language.contrasts.get(head.key, ())
        )
        describes = not is_adverb or bool(phrase.determiner or phrase.link)
        narrowed = situation.is_scoped or not profile.proper
        return 0 if use.is_commanded and describes and narrowed and not fit.unrecorded else ORDINARY
    if not profile.proper and is_its_noun:
        return 0 if phrase.determiner or phrase.quantifier or not phrase.clause.prose else ORDINARY
    if not phrase.clause.prose and (situation.is_scoped or not is_its_noun or _is_short_name(use)):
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
    if situation.is_scoped:
        return 0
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
