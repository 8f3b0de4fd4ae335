"""Hold grammatical gender against entities: "la roja" is no botón, and "la herrera" is not Gregor."""

from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.grammar import FEMININE, MASCULINE
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.match import Fit, HeadMatch, Span
from spacy_disambig.linking.retrieval.lookup import Scope, look_up
from spacy_disambig.world.profile import stated_gender
from spacy_disambig.world.world import World


def may_be(gender: str, row: int, world: World) -> bool:
    """A person whose gender is not on record may be of either, unless a noun's ending shows it."""
    entity, profile = world.entities[row], world.profiles[row]
    if profile.person and not stated_gender(entity):
        shown = {lex.gender for form in profile.written if (lex := lexeme(form, world.language)).key in profile.heads}
        return gender in shown or not shown - {""}
    return gender in profile.genders.values()


def is_of_other_gender(word: Word, row: int, world: World) -> bool:
    """The word is this entity's noun, but in the other gender. The masculine plural covers both."""
    lex, profile = word.lex, world.profiles[row]
    if lex.key not in profile.heads or lex.form in profile.written or lex.number is not None:
        return False
    gender = gender_of_noun(lex, world.language)
    if lex.plural and gender == MASCULINE and (Pos.PERSON in lex.tags or profile.person):
        return False
    written = (other for form in profile.written if (other := lexeme(form, world.language)).key == lex.key)
    is_written = any(gender_of_noun(other, world.language) == gender for other in written)
    return not (is_written or (profile.person and stated_gender(world.entities[row]) == gender))


def keep_agreeing(spans: list[Span], world: World) -> None:
    for span in spans:
        head = span.head
        if head is None or span.phrase.pronoun:
            continue
        if head.lex.role == Role.PROFORM and head.lex.gender and (head.lex.number or head.lex.gender == FEMININE):
            span.fits = [fit for fit in span.fits if may_be(head.lex.gender, fit.row, world)]
        elif not head.lex.role and span.fits:
            span.narrow(_keep_own_gender(span, head, world), "is of the other gender")


def _keep_own_gender(span: Span, head: Word, world: World) -> list[Fit]:
    fits = [fit for fit in span.fits if not is_of_other_gender(head, fit.row, world)]
    genders, phrase = world.language.grammar.gender, span.phrase
    article = next(
        (word for word in phrase.clause.words if word.start == phrase.start and word.lex.gender and word.lex.role), None
    )
    if genders and article and article.lex.gender == FEMININE and genders.is_common(head.key):  # "la guardia"
        return [fit for fit in fits if world.entities[fit.row].pronoun != "he"]
    return fits


def fill_bare_plurals(spans: list[Span], world: World, scope: Scope) -> None:
    """ "Todos" leaves a noun unsaid: that of its exception, "todos menos el rojo", or else that of the last plural."""
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        head = span.head
        if span.open and head is not None and head.lex.role == Role.ALL and head.lex.gender:
            _fill_all(span, head, following, world, scope)


def _fill_all(span: Span, head: Word, following: Span | None, world: World, scope: Scope) -> None:
    span.open = False
    if following is None or following.phrase.link != "except":
        span.phrase.pronoun = "they"
        return
    proform = following.head if following.phrase.proform else None
    fits = [fit for fit in following.fits if proform is None or may_be(proform.lex.gender, fit.row, world)]
    nouns = {
        next((n for n, g in world.profiles[fit.row].genders.items() if g == head.lex.gender), "") for fit in fits
    } - {""}
    if following.head is not None and proform is None and following.head.key in world.vocabulary.heads:
        nouns = {following.head.key}
    words = [Word(noun, head.start, head.end, lexeme(noun, world.language)) for noun in sorted(nouns)]
    found = (fit for word in words for fit in look_up([word], word, world, scope).fits if fit.head <= HeadMatch.NOUN)
    span.fits = list({fit.row: Fit(fit.row, head=HeadMatch.NOUN, group=fit.group) for fit in found}.values())
    span.uncertain_set = len(nouns) > 1
