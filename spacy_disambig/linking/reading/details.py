"""Gather the details that trail after a phrase: "the guard with a scar *and a cap*", "green flag, *top left*".

No preposition ties these to the noun, so each rule says when such words can only be more about the same thing.
"""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import is_position
from spacy_disambig.linking.comparison.states import says_a_state
from spacy_disambig.linking.match import Code
from spacy_disambig.linking.reading.descriptions import describe, says_a_variant, with_remark
from spacy_disambig.linking.reading.holding import attach_holder
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.holding import HELD

_WHEREABOUTS = Code("whereabouts", "the words say where something else is", is_near_miss=False)
_MOST_REMARKS = 32  # each further one would copy them all, so the rest stand on their own


def gather_details(spans: list[Span], text: str, setting: Setting) -> list[Span]:
    spans, language = spans[:], setting.language
    subject: int | None = None
    for i, span in enumerate(spans):
        if subject is not None and spans[subject].phrase.clause.sentence != span.phrase.clause.sentence:
            subject = None
        if subject is not None and len(spans[subject].remarks) >= _MOST_REMARKS:
            subject = None
        if span.phrase.link == HELD and (held := _held_by(spans, i, subject)) is not None:
            spans[held], span = attach_holder(spans[held], span, text, setting)
        elif subject is not None and _may_be_detail(spans[i - 1], span, language):
            spans[subject], span = _add_detail(spans[subject], spans[i - 1], span, text, setting)
        if span.names_something:
            if says_whereabouts(span, language):  # nothing else that is "on the left" is named
                span = span.with_table(span.table.dismissed(_WHEREABOUTS))
            if span.names_something and not (span.absorbed or (subject is not None and only_qualifies(span, language))):
                subject = None if span.phrase.link in ("except", "not") else i
        spans[i] = span
    return spans


def _held_by(spans: list[Span], i: int, subject: int | None) -> int | None:
    """What a holder is said of: the phrase before it, or the one that that phrase describes."""
    before = spans[i - 1]
    if not (i and spans[i].phrase.attaches):
        return None
    return i - 1 if before.names_something and not before.absorbed else subject if before.absorbed else None


def says_whereabouts(span: Span, language: Language) -> bool:
    phrase = span.phrase
    if phrase.link == "facing":
        return True
    is_goal = phrase.clause.verb in language.placing_verbs  # "put the weight on the left" may name a pan
    is_tied = phrase.attaches and phrase.link in ("in", "to", "of") and not is_goal
    return is_tied and is_position(phrase.words, language) and not (phrase.proform or span.names_a_thing)


def only_qualifies(span: Span, language: Language) -> bool:
    """It is no thing for what follows to qualify: "the chair that is *red*, on the left"."""
    phrase = span.phrase
    is_tied = phrase.stated or (
        phrase.attaches and (phrase.link == "is" or (phrase.link == "and" and not phrase.determiner))
    )
    if not is_tied or not phrase.words or phrase.proform or span.names_a_thing:
        return says_whereabouts(span, language) or (phrase.attaches and says_a_variant(phrase, language))
    return phrase.words[-1].lex.tags[:1] == Pos.ADJECTIVE or is_position(phrase.words, language)


def _may_be_detail(before: Span, span: Span, language: Language) -> bool:
    phrase = span.phrase
    if span.absorbed or phrase.proform or phrase.owner or phrase.possessor or phrase.predicate:
        return False
    if phrase.link in ("except", "not", "near", "from") or (span.names_a_thing and not _is_its_size(span, language)):
        return False  # it is about another thing
    is_counted = any(word.lex.ordinal for word in phrase.words)  # from where, only the next phrase says
    return not (is_counted or _is_denial_unclear(before, span, language))


def _add_detail(subject: Span, before: Span, detail: Span, text: str, setting: Setting) -> tuple[Span, Span]:
    """The subject and the detail, as they then stand."""
    phrase, described = detail.phrase, None
    if phrase.stated or (phrase.link == "and" and before.phrase.stated and not phrase.negated):
        # "The hatch is closed" may be news, or a mistake, so the state on record does not say which hatch.
        if not (phrase.clause.asks_whether or phrase.clause.asks_which or says_a_state(phrase.words, setting.language)):
            described = with_remark(subject, detail._replace(phrase=replace(phrase, stated=True)))
    elif _continues_qualifier(subject, before, detail, setting.language):
        described = describe(subject, detail, text, setting)
        if not described and before.phrase.link == "with" and phrase.link == "and" and not detail.names_something:
            described = with_remark(subject, detail)
        if described and phrase.link in ("and", "apart"):  # the list goes on from here
            described = with_remark(described, described.remarks[-1]._replace(phrase=replace(phrase, link="with")))
    elif before is subject and _is_its_size(detail, setting.language):
        described = describe(subject, detail, text, setting)
    elif phrase.link == "facing" or _is_afterthought(detail, setting.language):
        described = describe(subject, detail, text, setting, may_rule_out=False)
    return (described, described.remarks[-1]) if described else (subject, detail)


def _is_its_size(detail: Span, language: Language) -> bool:
    """ "The red parka, *size L*"."""
    return detail.phrase.link == "and" and detail.phrase.attaches and says_a_variant(detail.phrase, language)


def _is_denial_unclear(before: Span, detail: Span, language: Language) -> bool:
    """ "Without a hat and a scar" may or may not have a scar."""
    is_reached = before.phrase.negated and not before.phrase.determiner_denies and detail.phrase.link == "and"
    return is_reached and not (detail.phrase.negated or is_position(detail.phrase.words, language))


def _continues_qualifier(subject: Span, before: Span, detail: Span, language: Language) -> bool:
    """ "With a scar *and a cap*", "with a scar *but no hat*", "with a scar and a cap *on the left*"."""
    phrase = detail.phrase
    is_qualifier = before.absorbed or any(before.start == remark.start for remark in subject.remarks[-1:])
    if not (is_qualifier and phrase.attaches and before.phrase.link in ("with", "is", "in", "facing")):
        return False
    if phrase.link == "in":
        return phrase.clause.verb not in language.placing_verbs | language.shifting_verbs
    if phrase.link == "and":  # "the lever that is red and the blue" are two
        return before.phrase.link == "with" or not (phrase.determiner and detail.table)
    return phrase.link in ("with", "of") or (phrase.link == "apart" and phrase.negated)


def _is_afterthought(detail: Span, language: Language) -> bool:
    """With no verb to want a goal or a result, as "move" and "paint" do, the words can only describe."""
    phrase = detail.phrase
    clause = phrase.clause
    if not phrase.attaches or (clause.imperative and clause.verb not in language.picking_verbs):
        return False
    if is_position(phrase.words, language):
        return not clause.verb or clause.verb in language.picking_verbs
    is_another = bool(phrase.determiner and detail.table)
    return not (clause.verb or clause.prose or is_another) and phrase.link in ("", "and", "with", "in")
