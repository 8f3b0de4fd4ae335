"""Share a head across a list: "the red and blue buttons", "sprinklers 1 and 12"; and see through "big, red ball"."""

from dataclasses import replace

from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.words import Said
from spacy_disambig.linking.match import Reference, Role
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.table.relations import RELATIONS
from spacy_disambig.mentions.chunker import DEEPEST_NESTING, LONGEST_PHRASE
from spacy_disambig.world.world import World


def share_heads(references: list[Reference], world: World, scope: Scope) -> list[Reference]:
    if not [reference for reference in references if reference.phrase.link == "and" and reference.words]:
        return references
    shared: list[Reference] = []
    for reference in reversed(references):  # the head comes last, and is handed back along the list
        following = shared[-1] if shared else None
        if following is None or not _may_borrow(reference, following):
            shared.append(reference)
        elif merged := _merge(reference, following, world, scope):
            shared[-1] = merged
        else:
            shared.append(_borrow(reference, following, world, scope) or reference)
    shared.reverse()
    for i in range(1, len(shared)):
        shared[i] = _continue_labels(shared[i - 1], shared[i], world, scope) or shared[i]
    return shared


def share_leading_nouns(references: list[Reference], world: World, scope: Scope) -> list[Reference]:
    """The noun comes first, and is handed on: "los botones rojo y azul", "la luz del salón y la del baño"."""
    shared: list[Reference] = []
    for reference in references:
        phrase = reference.phrase
        if shared and phrase.attaches and phrase.link in ("and", "except", "not"):
            if phrase.stand_in is not None and phrase.stand_in.lex.role == "proform" and not phrase.other:
                reference = _with_earlier_noun(reference, shared[-DEEPEST_NESTING:], world, scope)
            elif _adds_adjectives(shared[-1], reference, world):
                shared[-1:] = _with_more_adjectives(shared[-1], reference, world, scope)
                continue
            else:
                reference = _continue_labels(shared[-1], reference, world, scope) or reference
        shared.append(reference)
    return shared


def _with_earlier_noun(reference: Reference, earlier: list[Reference], world: World, scope: Scope) -> Reference:
    stand_in, clause = reference.phrase.stand_in, reference.phrase.clause
    assert stand_in is not None
    for other in reversed(earlier):
        noun = other.head
        if noun is None or noun.lex.role or other.phrase.clause is not clause or other.phrase.link in RELATIONS:
            continue
        if gender_of_noun(noun.lex, world.language) == stand_in.lex.gender:
            noun = replace(noun, lex=replace(noun.lex, plural=stand_in.lex.number is None))
            borrowed = _reread(reference, [noun, *reference.words], None, world, scope)
            return borrowed if borrowed.names_something else reference
    return reference


def _adds_adjectives(first: Reference, second: Reference, world: World) -> bool:
    phrase = second.phrase
    if phrase.link != "and" or phrase.determiner or not phrase.words or first.head is None or len(first.words) < 2:
        return False
    is_short = len(first.words) + len(phrase.words) <= LONGEST_PHRASE
    kinds = (word.lex.tags[:1] == "a" or word.key in world.language.contrasts for word in phrase.words)
    return is_short and all(kinds) and phrase.words[0].lex.number is None and not second.is_named_outright


def _with_more_adjectives(first: Reference, second: Reference, world: World, scope: Scope) -> list[Reference]:
    """Of one thing, "la llave grande y vieja"; or of several, "los botones rojo y azul"."""
    noun, words = first.head, second.phrase.words
    assert noun is not None
    merged = _reread(first, first.words + words, first.phrase.stand_in, world, scope)
    merged.end = second.end
    if not noun.lex.plural or (words[0].lex.plural and merged.fits and not merged.fits[0].unexplained):
        return [merged]
    return [first, _reread(second, [noun, *words], None, world, scope)]


def _continues_list(reference: Reference) -> bool:
    return reference.phrase.link == "and" and reference.phrase.attaches


def _may_borrow(first: Reference, second: Reference) -> bool:
    if not (_continues_list(second) and first.words and not first.phrase.stand_in and second.head is not None):
        return False
    has_modifiers = len(second.words) > 1 or (second.words and second.phrase.stand_in)
    return bool(has_modifiers) and len(first.words) + len(second.words) <= LONGEST_PHRASE and not second.phrase.owner


def _only_describes(reference: Reference) -> bool:
    is_adjective = reference.words[-1].lex.tags[:1] == "a" or "D" in reference.words[-1].lex.tags
    return is_adjective and all(fit.role >= Role.MODIFIER for fit in reference.fits)


def _reread(reference: Reference, words: list[Word], stand_in: Word | None, world: World, scope: Scope) -> Reference:
    """The same stretch of text, read as if it had these words."""
    phrase = replace(reference.phrase, words=words, stand_in=stand_in)
    reread = read_phrase(phrase, world, scope)[-1]
    reread.start, reread.end = reference.start, reference.end
    return reread


def _merge(first: Reference, second: Reference, world: World, scope: Scope) -> Reference | None:
    """Two adjectives of one thing."""
    if not _only_describes(first) or second.phrase.determiner or (second.head and second.head.lex.plural):
        return None
    merged = _reread(first, first.words + second.words, second.phrase.stand_in, world, scope)
    merged.end = second.end
    alone = _borrow(first, second, world, scope)
    is_another_thing = alone is not None and bool(alone.fits) and not alone.fits[0].unexplained
    return merged if merged.fits and not (is_another_thing and merged.fits[0].unexplained) else None


def _borrow(first: Reference, second: Reference, world: World, scope: Scope) -> Reference | None:
    assert second.head is not None
    stand_in = second.phrase.stand_in
    borrowed = _reread(first, first.words if stand_in else [*first.words, second.head], stand_in, world, scope)
    if _only_describes(first):
        return borrowed
    if first.words[-1].lex.plural or (not second.head.lex.plural and _names_a_thing(first, world)):
        return None
    if second.phrase.determiner and first.is_named_outright and not Said(second.words, world).places:
        return None  # unlike "the porch and the hall light", "the porch and the brass lamp" has just one lamp
    if borrowed.unknown:  # "the porch and hall lights", with no light on the porch
        return None if _names_a_thing(first, world) or second.phrase.determiner else borrowed
    is_modified = any(
        not fit.unexplained and first.words[-1].key not in world.profiles[fit.row].heads for fit in borrowed.fits
    )
    return borrowed if is_modified else None


def _names_a_thing(reference: Reference, world: World) -> bool:
    return any(fit.role <= Role.HEAD and not world.is_place(fit.row) for fit in reference.fits)


def _continue_labels(first: Reference, second: Reference, world: World, scope: Scope) -> Reference | None:
    if not (_continues_list(second) and len(second.words) == 1 and is_label(second.words[0])):
        return None
    if len(first.words) < 2 or not is_label(first.words[-1]):
        return None
    return _reread(second, [*first.words[:-1], *second.words], None, world, scope)
