"""Share a head across a list: "the red and blue buttons", "sprinklers 1 and 12"; and see through "big, red ball"."""

from dataclasses import replace

from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.closeness import closest, explains_all
from spacy_disambig.linking.comparison.relations import RELATIONS
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.phrase import DEEPEST_NESTING, LONGEST_PHRASE


def share_heads(spans: list[Span], setting: Setting) -> list[Span]:
    if not [span for span in spans if span.phrase.link == "and" and span.words]:
        return spans
    shared: list[Span] = []
    for span in reversed(spans):  # the head comes last, and is handed back along the list
        following = shared[-1] if shared else None
        if following is None or not _may_borrow(span, following):
            shared.append(span)
        elif merged := _merge(span, following, setting):
            shared[-1] = merged
        else:
            shared.append(_borrow(span, following, setting) or span)
    shared.reverse()
    for i in range(1, len(shared)):
        shared[i] = _continue_labels(shared[i - 1], shared[i], setting) or shared[i]
    return shared


def share_leading_nouns(spans: list[Span], setting: Setting) -> list[Span]:
    """The noun comes first, and is handed on: "los botones rojo y azul", "la luz del salón y la del baño"."""
    shared: list[Span] = []
    for span in spans:
        phrase = span.phrase
        if shared and phrase.attaches and phrase.link in ("and", "except", "not"):
            if phrase.proform is not None and phrase.proform.lex.role == Role.PROFORM and not phrase.other:
                span = _with_earlier_noun(span, shared[-DEEPEST_NESTING:], setting)
            elif _adds_adjectives(shared[-1], span, setting):
                shared[-1:] = _with_more_adjectives(shared[-1], span, setting)
                continue
            else:
                span = _continue_labels(shared[-1], span, setting) or span
        shared.append(span)
    return shared


def _with_earlier_noun(span: Span, earlier: list[Span], setting: Setting) -> Span:
    proform, clause = span.phrase.proform, span.phrase.clause
    assert proform is not None
    for other in reversed(earlier):
        noun = other.head
        if noun is None or noun.lex.role or other.phrase.clause is not clause or other.phrase.link in RELATIONS:
            continue
        if gender_of_noun(noun.lex, setting.language) == proform.lex.gender:
            noun = replace(noun, lex=replace(noun.lex, plural=proform.lex.number is None))
            borrowed = reread(span, [noun, *span.words], None, setting)
            return borrowed if borrowed.names_something else span
    return span


def _adds_adjectives(first: Span, second: Span, setting: Setting) -> bool:
    phrase = second.phrase
    if phrase.link != "and" or phrase.determiner or not phrase.words or first.head is None or len(first.words) < 2:
        return False
    is_short = len(first.words) + len(phrase.words) <= LONGEST_PHRASE
    kinds = (word.lex.tags[:1] == Pos.ADJECTIVE or word.key in setting.language.contrasts for word in phrase.words)
    return is_short and all(kinds) and phrase.words[0].lex.number is None and not second.is_named_outright


def _with_more_adjectives(first: Span, second: Span, setting: Setting) -> list[Span]:
    """Of one thing, "la llave grande y vieja"; or of several, "los botones rojo y azul"."""
    noun, words = first.head, second.phrase.words
    assert noun is not None
    merged = reread(first, first.words + words, first.phrase.proform, setting)._replace(end=second.end)
    if not noun.lex.plural or (words[0].lex.plural and explains_all(merged.table)):
        return [merged]
    return [first, reread(second, [noun, *words], None, setting)]


def _continues_list(span: Span) -> bool:
    return span.phrase.link == "and" and span.phrase.attaches


def _may_borrow(first: Span, second: Span) -> bool:
    if not (_continues_list(second) and first.words and not first.phrase.proform and second.head is not None):
        return False
    has_modifiers = len(second.words) > 1 or (second.words and second.phrase.proform)
    return bool(has_modifiers) and len(first.words) + len(second.words) <= LONGEST_PHRASE and not second.phrase.owner


def _only_describes(span: Span) -> bool:
    is_adjective = span.words[-1].lex.tags[:1] == Pos.ADJECTIVE or Pos.PAST in span.words[-1].lex.tags
    return is_adjective and all(match.head >= HeadMatch.MODIFIER for match in span.table.matches)


def reread(span: Span, words: list[Word], proform: Word | None, setting: Setting) -> Span:
    """The same stretch of text, read as if it had these words."""
    phrase = replace(span.phrase, words=words, proform=proform, chosen=None)
    return read_phrase(phrase, setting)[-1]._replace(start=span.start, end=span.end)


def _merge(first: Span, second: Span, setting: Setting) -> Span | None:
    """Two adjectives of one thing."""
    if not _only_describes(first) or second.phrase.determiner or (second.head and second.head.lex.plural):
        return None
    merged = reread(first, first.words + second.words, second.phrase.proform, setting)._replace(end=second.end)
    alone = _borrow(first, second, setting)
    is_another_thing = alone is not None and explains_all(alone.table)
    return merged if merged.table and (explains_all(merged.table) or not is_another_thing) else None


def _borrow(first: Span, second: Span, setting: Setting) -> Span | None:
    assert second.head is not None
    proform = second.phrase.proform
    borrowed = reread(first, first.words if proform else [*first.words, second.head], proform, setting)
    if explains_all(first.table) and (len(first.words) > 1 or first.is_named_outright):
        # A list does not name one thing twice, nor lose a name of several words to a noun that fits nothing.
        is_the_same = closest(borrowed.table).indexes() <= closest(second.table).indexes()
        if is_the_same and (borrowed.table or second.phrase.determiner or second.is_person):
            return None
    if _only_describes(first):
        return borrowed
    if first.words[-1].lex.plural or (not second.head.lex.plural and _names_a_thing(first)):
        return None
    if second.phrase.determiner and first.is_named_outright and not _says_where(second, setting):
        return None  # unlike "the yard and the mill door", "the yard and the oak door" has just one door
    if borrowed.is_missing:  # "the yard and mill doors", with no door in the yard
        return None if _names_a_thing(first) or second.phrase.determiner else borrowed
    is_modified = borrowed.table.any(
        lambda row: not (row.match.unexplained or first.words[-1].key in row.profile.heads)
    )
    return borrowed if is_modified else None


def _says_where(span: Span, setting: Setting) -> bool:
    """By a word before its noun. That a chest holds things is nothing to go by."""
    return bool(Said([word for word in span.words if word is not span.head], setting.world).places)


def _names_a_thing(span: Span) -> bool:
    return span.table.any(lambda row: row.match.head <= HeadMatch.NOUN and not row.is_place)


def _continue_labels(first: Span, second: Span, setting: Setting) -> Span | None:
    if not (_continues_list(second) and len(second.words) == 1 and is_label(second.words[0])):
        return None
    if len(first.words) < 2 or not is_label(first.words[-1]):
        return None
    return reread(second, [*first.words[:-1], *second.words], None, setting)
