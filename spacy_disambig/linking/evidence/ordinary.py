"""Evidence that a phrase is ordinary language and no reference at all.

In a world with a Moon Tree and a dagger called Murmur, "we sit under a tree" and "he murmurs" name neither. There is a
rule for each thing that an everyday word can be to an entity, and each gives one of the strengths below.
"""

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.evidence.use import Use, find_use
from spacy_disambig.linking.match import Fit, HeadMatch, Span, Term
from spacy_disambig.linking.situation import Situation
from spacy_disambig.mentions.phrase import POINTING

FEATURES = ("ordinary_part", "ordinary_name", "indefinite")

REFERS = 0.0
DOUBTFUL = 1.0  # a part of a name falls below "none of these", unless the context lifts it
UNCERTAIN = 1.3  # a whole name becomes a question
UNLIKELY = 2.3  # a whole name falls below "none of these"
ORDINARY = 4.0  # no context can lift it


def doubts(fit: Fit, span: Span, situation: Situation) -> list[Term]:
    """The strongest comes first."""
    use = find_use(fit, span, situation)
    if use is None or (fit.tier == "exact_id" and fit.name is None and use.is_commanded and not use.introduces):
        return []
    word, terms = f'"{use.head.text}"', []
    if fit.name is None and (strength := _as_part(use)):
        terms.append(Term("ordinary_part", strength, f"{word} is an ordinary word, and not its whole name"))
    if fit.name is not None and use.profile.proper and (strength := _as_proper_name(use)):
        terms.append(Term("ordinary_name", strength, f"{word} is used as an ordinary word"))
    if use.determiner == Role.INDEFINITE and use.in_prose:
        terms.append(Term("indefinite", DOUBTFUL, f"{word} is introduced as something new"))
    return terms


def is_ordinary_miss(span: Span, situation: Situation) -> bool:
    """Whether a phrase that fits nothing was never about the world either: "the first thing", "both hands"."""
    return bool(span.misses) and all(doubts(fit, span, situation) for fit in span.misses)


def _as_part(use: Use) -> float:
    head, fit, profile, span, _ = use
    is_its_noun = head.key in profile.heads or head.key in profile.second_heads
    is_personal_name = profile.person and profile.proper and is_its_noun and Pos.PERSON not in head.lex.tags
    if is_personal_name and use.determiner and not head.marked_as_name:
        return ORDINARY  # "the price" is not Mark Price
    if profile.proper and use.introduces and not head.marked_as_name:
        if use.in_prose or span.many or fit.head == HeadMatch.MODIFIER:  # "some salt" is not The Salt Road
            return ORDINARY
        return ORDINARY if is_its_noun and not use.is_commanded else REFERS
    if fit.head <= HeadMatch.NOUN and not is_its_noun:
        return _as_kind(use)
    if is_its_noun and not profile.proper:  # "the gate" is the iron gate, even in prose
        return REFERS if use.determiner or not use.in_prose else ORDINARY
    return _as_short_name(use) if fit.head <= HeadMatch.NOUN else _as_modifier(use)


def _as_kind(use: Use) -> float:
    """Its type or subtype: "the restaurant"."""
    if use.head.key in use.situation.world.language.generic_types:
        if use.span.phrase.quantifier and use.is_commanded:
            return REFERS  # "take all the items"
        return DOUBTFUL if use.points and not (use.head.lex.plural or use.situation.is_open_ended) else ORDINARY
    is_quality = (
        Pos.QUALITY in use.head.lex.tags and Pos.THING not in use.head.lex.tags
    )  # "the date" is no sensor of that subtype
    if not is_quality and (use.is_at_hand or not use.in_prose):
        return REFERS
    return DOUBTFUL if use.points else ORDINARY


def _as_short_name(use: Use) -> float:
    """The head of a proper name: "the oven" for the Smart Oven, but not "my hand" for the Hand of Fate."""
    head, fit, profile, span, situation = use
    world, is_as_written = situation.world, head.lex.form in profile.written
    if head.key in world.language.place_types and not world.is_place(fit.row):
        return ORDINARY  # "the area" is not the Harbour Area Hotel
    is_plain_thing = Pos.THING in head.lex.tags and not (profile.person or profile.second_heads or span.of_another)
    is_object = use.is_commanded and (
        use.determiner in (*POINTING, Role.MY) or not (use.determiner or span.phrase.link)
    )
    if not use.in_prose and (
        use.is_at_hand or (is_plain_thing and (is_object or (is_as_written and use.determiner in POINTING)))
    ):
        return REFERS
    if not (use.points and is_as_written):
        return ORDINARY
    # "I was at the market" is about the West Market if the world has a map and that is on it.
    is_on_the_map = world.is_place(fit.row) or world.place_of(fit.row) is not None
    return REFERS if is_on_the_map and not situation.is_story else DOUBTFUL


def _as_modifier(use: Use) -> float:
    """Any other word of its name, or an adjective: "throw red at black" names two spheres; "go back" names no door."""
    head, fit, profile, span, situation = use
    if profile.proper and head.marked_as_name:
        return REFERS if situation.is_scoped else DOUBTFUL  # "a table at Saffron"
    if (
        not use.is_commanded
        or fit.unrecorded
        or (use.is_about_another and not use.is_noun)
        or (profile.proper and not use.is_at_hand)
    ):
        return ORDINARY
    language, tags = situation.world.language, head.lex.tags
    is_direction = not language.positions.isdisjoint(language.contrasts.get(head.key, ()))
    is_adverb = is_direction or (Pos.ADVERB in tags and tags.removeprefix(Pos.ADJECTIVE)[0] in (Pos.ADVERB, Pos.VERB))
    if is_direction and span.phrase.link == "to" and language.grammar.head_first:
        return ORDINARY  # "ve al norte" needs its article
    return ORDINARY if is_adverb and not (use.determiner or span.phrase.link) else REFERS


def _as_proper_name(use: Use) -> float:
    """A whole name without its capital: "a murmur" and Murmur, "no hope" and Hope."""
    head, fit, profile, span, situation = use
    assert fit.name is not None
    if profile.person and fit.name.text[0].isupper() and not fit.name.has_article:
        lacks_capital = use.in_prose and situation.uses_capitals
        return ORDINARY if use.determiner or fit.unrecorded or head.lex.plural or lacks_capital else REFERS
    if use.is_at_hand:
        return REFERS
    if head.capital and use.is_subject and situation.is_scoped:
        return REFERS  # "Frozen is showing at six"
    if not (use.determiner or use.is_noun):
        return UNLIKELY if head.capital else ORDINARY  # "Perfect."
    is_unique = len(situation.world.named(head.key)) == 1
    if head.lex.plural and not fit.name.plural and is_unique and not span.phrase.clause.imperative:
        return ORDINARY  # there is only one of it
    if head.key not in profile.label_words:
        return _as_nickname(use)
    is_noun_phrase = not use.is_about_another and (use.determiner in POINTING or head.lex.plural)
    return REFERS if is_noun_phrase or not use.in_prose else ORDINARY


def _as_nickname(use: Use) -> float:
    """An alias that is no part of its label: "the smith" for Gregor, "the blade" for a famous sword."""
    if use.is_about_another or (use.in_prose and use.determiner not in POINTING):
        return ORDINARY
    if not use.in_prose:
        return REFERS if use.determiner or use.is_commanded or use.span.many else UNCERTAIN
    # A long tale is full of blades. Unless its author said that the word is a name, the context must show it.
    is_unsorted = use.fit.name is not None and use.fit.name.tier is None and use.fit.tier == "primary_alias"
    return UNCERTAIN if is_unsorted and use.situation.is_story else REFERS
