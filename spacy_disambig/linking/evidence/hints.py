"""Words that favour some of a phrase's entities without ruling out the rest. Each rule adds a term for the ranker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.attributes import attribute_beside, needs_naming, plain_traits, values_meant
from spacy_disambig.linking.comparison.words import Said, apply_modifiers
from spacy_disambig.linking.match import Fit, Span, Term
from spacy_disambig.linking.retrieval.synonyms import with_similar_trait
from spacy_disambig.linking.table.groups import divide, divide_by_degree, divide_by_rows, divide_by_words, is_crowd
from spacy_disambig.linking.table.joins import join
from spacy_disambig.linking.table.relations import RELATIONS, are_tied
from spacy_disambig.world.block import Block
from spacy_disambig.world.world import World

HINTS = ("resembles", "position", "landmark", "stated", "synonym", "nearest_synonym", "only_recalled", "similar_trait")
_LOOSE_POSITION = 0.6  # "on the right" is true of more than the rightmost
_BARE_LANDMARK = 0.4  # "on the plinth" says only that it is on something


def add_hints(span: Span, world: World) -> None:
    if len(span.fits) < 2:
        return
    if is_crowd(span.fits):
        _divide_by_hints(span, world)
    said = [span.words, *(inner.phrase.words for inner in span.remarks if not inner.phrase.negated)]
    is_any = span.phrase.determiner == Role.INDEFINITE and bool(span.phrase.clause.verb)  # "find a cheap inn"
    for words in said:
        for i, word in enumerate(words):
            if word.key in world.language.shades:
                _favour(span.fits, dict(_of_that_shade(span.fits, word, world)))
            if world.language.is_position(word.key):
                if not any(other.lex.ordinal for others in said for other in others):  # "third row, on the right"
                    _favour(span.fits, dict(_most_so(span.fits, words, i, world)))
            elif word is not span.head and not is_any:
                _favour(span.fits, dict(with_similar_trait(span.fits, word, world)))
    if stated := [inner.phrase.words for inner in span.remarks if inner.phrase.stated]:
        _favour(span.fits, dict(_as_stated(span.fits, stated, world)))
    for inner in span.qualifiers:
        if inner.phrase.link == "near" and not inner.phrase.negated:
            _favour(span.fits, dict(_right_by(span.fits, inner, world)))
    for inner in span.remarks:
        if inner.phrase.link in ("in", "near", "with") and not (inner.absorbed or inner.phrase.negated):
            _favour(span.fits, dict(_by_such_a_thing(span.fits, inner, world)))


def _divide_by_hints(span: Span, world: World) -> None:
    remarks = [word for inner in span.remarks for word in inner.phrase.words]
    if remarks:
        span.fits = divide(divide_by_words(span.fits, remarks, world), Block.by_shape_of_holders)
    for inner in (inner for inner in span.qualifiers if inner.phrase.link == "near"):
        tied = join(span.fits, [(fit, world.ids[fit.row]) for fit in inner.fits], are_tied, world)
        span.fits = divide_by_rows(span.fits, set().union(*tied.values()))
    for word in (*span.words, *remarks):
        if world.language.is_position(word.key):
            span.fits = divide_by_degree(span.fits, word.key, world)


def _favour(fits: list[Fit], terms: dict[int, Term]) -> None:
    """What is true of them all tells none apart, and a feature counts once."""
    for fit in fits if len(terms) < len(fits) else ():
        term = terms.get(fit.row)
        if term is not None and all(other.feature != term.feature for other in fit.terms):
            fit.terms += (term,)


def _of_that_shade(fits: list[Fit], word: Word, world: World) -> Iterator[tuple[int, Term]]:
    """ "A white beard", where only the hair has a colour on record, and that is "light"."""
    meant = values_meant(word.key, world.language)
    for fit in fits:
        if word.text in fit.unrecorded and (values := meant & plain_traits(world.profiles[fit.row], world.language)):
            yield fit.row, Term("resembles", 1, f'"{word.text}" is like "{min(values)}"')


def _most_so(fits: list[Fit], words: Sequence[Word], i: int, world: World) -> Iterator[tuple[int, Term]]:
    """Of those on the left, the furthest; of those in the middle, the one that is so both across and down."""
    language, word = world.language, words[i]
    meant = values_meant(word.key, language)
    degrees = {}
    is_loose = any(key in language.axes for key in meant) and language.utmost.isdisjoint(other.key for other in words)
    for fit in fits:
        profile = world.profiles[fit.row]
        named = attribute_beside(words, i, profile, world)
        if word.text not in fit.matched or named in language.facing_attributes:
            return
        plain = (values for name, values in profile.attributes.items() if not needs_naming(name, language))
        respects = 1 if named else sum(not meant.isdisjoint(values) for values in plain)
        axes = (axis for key in sorted(meant) for axis in language.axes.get(key, ()))
        along = next((sign * profile.measures[name] for name, sign in axes if name in profile.measures), None)
        degrees[fit.row] = respects if along is None else along
    best = max(degrees.values())
    term = Term("position", _LOOSE_POSITION if is_loose else 1, f'"{word.text}" suits it best')
    yield from ((row, term) for row in degrees if degrees[row] == best)


def _as_stated(fits: list[Fit], statements: list[list[Word]], world: World) -> Iterator[tuple[int, Term]]:
    """ "The guard has a beard" is likelier to be said of one who has, though the speaker may be wrong."""
    saids = [Said(words, world, is_name=False) for words in statements]
    for fit in fits:
        trial = Fit(fit.row)
        for said in saids:
            apply_modifiers(trial, said)
        if trial.matched and not trial.conflict:
            yield fit.row, Term("stated", 1, f'"{" ".join(trial.matched)}" is said of it, and true')


def _right_by(fits: list[Fit], inner: Span, world: World) -> Iterator[tuple[int, Term]]:
    """Whatever shares a room with the drum is near it, but less so than what is on it or on record as beside it."""
    for fit in fits:
        for row in (row for row, near in inner.holds.items() if fit.row in near):
            if are_tied(world, fit.row, row):
                yield fit.row, Term("landmark", 1, f"is right by {world.entities[row].label}")


def _by_such_a_thing(fits: list[Fit], inner: Span, world: World) -> Iterator[tuple[int, Term]]:
    """ "On the blue plinth", with no plinth on record, favours what is on something blue."""
    phrase, language = inner.phrase, world.language
    noun = None if phrase.proform or not phrase.words else noun_of(phrase.words, language)
    words = [word for word in phrase.words if word is not noun]
    if phrase.comparison is not None and not phrase.comparison[1]:
        words = [replace(phrase.comparison[0], lex=lexeme(phrase.comparison[0].lex.root, language)), *words]
    said = Said(words, world, is_name=False)
    guessed = {fit.row for fit in inner.fits if fit.guess}
    for fit in fits:
        rows = _landmarks(fit.row, phrase.link, bool(words), world)
        trials = (apply_modifiers(Fit(row), said) for row in rows if row in guessed or not guessed)
        if trial := next((t for t in trials if not t.conflict and (t.matched or not words)), None):
            quote = " ".join(word.text for word in phrase.words or words or filter(None, [phrase.proform]))
            reason = f'"{quote}" may be {world.entities[trial.row].label}'
            yield fit.row, Term("landmark", 1 if words or guessed else _BARE_LANDMARK, reason)


def _landmarks(row: int, link: str, is_described: bool, world: World) -> Iterator[int]:
    """The things, but not places, that an entity is on or beside. "In a red cloak" may be about the entity itself."""
    entity = world.entities[row]
    for other in (entity.location, *entity.associations):
        if other is not None and other in world.rows and RELATIONS[link](world, row, other):
            kind = world.entities[world.rows[other]].type or ""
            if kind.lower() not in world.language.place_types:
                yield world.rows[other]
    if is_described and (link == "with" or (link == "in" and world.profiles[row].person)):
        yield row
