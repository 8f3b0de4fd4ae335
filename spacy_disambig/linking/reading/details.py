"""Gather the details that trail after a phrase: "the man with a beard *and glasses*", "green chair, *top left*".

No preposition ties these to the noun, so each rule says when such words can only be more about the same thing.
"""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.shape import is_position
from spacy_disambig.linking.match import Span
from spacy_disambig.linking.reading.descriptions import describe
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.world.world import World


def gather_details(spans: list[Span], text: str, world: World, scope: Scope) -> None:
    subject: Span | None = None
    for before, span in zip([None, *spans], spans, strict=False):
        if subject is not None and subject.phrase.clause.sentence != span.phrase.clause.sentence:
            subject = None
        if subject is not None and before is not None and _may_be_detail(before, span, world):
            _add_detail(subject, before, span, text, world, scope)
        if not span.names_something:
            continue
        if says_whereabouts(span, world):  # "the button on the left" does not name whatever else is on the left
            span.fits, span.unknown = [], False
        if span.names_something and not (span.absorbed or (subject and only_qualifies(span, world))):
            subject = None if span.phrase.link in ("except", "not") else span


def says_whereabouts(span: Span, world: World) -> bool:
    phrase = span.phrase
    if phrase.link == "facing":
        return True
    is_goal = phrase.clause.verb in world.language.placing_verbs  # "put the weight on the left" may name a pan
    is_tied = phrase.attaches and phrase.link in ("in", "to", "of") and not is_goal
    return is_tied and is_position(phrase.words, world.language) and not (phrase.proform or span.names_a_thing)


def only_qualifies(span: Span, world: World) -> bool:
    """It is no thing for what follows to qualify: "the chair that is *red*, on the left"."""
    phrase = span.phrase
    is_tied = phrase.stated or (
        phrase.attaches and (phrase.link == "is" or (phrase.link == "and" and not phrase.determiner))
    )
    if not is_tied or not phrase.words or phrase.proform or span.names_a_thing:
        return says_whereabouts(span, world)
    return phrase.words[-1].lex.tags[:1] == Pos.ADJECTIVE or is_position(phrase.words, world.language)


def _may_be_detail(before: Span, span: Span, world: World) -> bool:
    phrase = span.phrase
    is_free = not (span.absorbed or phrase.proform or phrase.owner or phrase.possessor or phrase.predicate)
    is_about_another = phrase.link in ("except", "not", "near", "from") or span.names_a_thing
    is_counted = any(word.lex.ordinal for word in phrase.words)  # from where, only the next phrase says
    return is_free and not (is_about_another or is_counted or _is_denial_unclear(before, span, world))


def _add_detail(subject: Span, before: Span, detail: Span, text: str, world: World, scope: Scope) -> None:
    phrase = detail.phrase
    if phrase.stated or (phrase.link == "and" and before.phrase.stated and not phrase.negated):
        if not (phrase.clause.asks_whether or phrase.clause.asks_which):
            phrase.stated = True
            subject.remarks.append(detail)
    elif _continues_qualifier(subject, before, detail, world):
        is_used = describe(subject, detail, text, world, scope)
        if not is_used and before.phrase.link == "with" and phrase.link == "and" and not detail.names_something:
            is_used = True
            subject.remarks.append(detail)
        if is_used and phrase.link in ("and", "apart"):
            detail.phrase = replace(phrase, link="with")  # the list goes on from here
    elif phrase.link == "facing" or _is_afterthought(detail, world):
        describe(subject, detail, text, world, scope, may_rule_out=False)


def _is_denial_unclear(before: Span, detail: Span, world: World) -> bool:
    """ "Without a hat and a beard" may or may not have a beard."""
    is_reached = before.phrase.negated and not before.phrase.determiner_denies and detail.phrase.link == "and"
    return is_reached and not (detail.phrase.negated or is_position(detail.phrase.words, world.language))


def _continues_qualifier(subject: Span, before: Span, detail: Span, world: World) -> bool:
    """ "With a beard *and glasses*", "with a beard *but no hat*", "with a beard and glasses *on the left*"."""
    phrase, language = detail.phrase, world.language
    is_qualifier = before.absorbed or any(before is remark for remark in subject.remarks[-1:])
    if not (is_qualifier and phrase.attaches and before.phrase.link in ("with", "is", "in", "facing")):
        return False
    if phrase.link == "in":
        return phrase.clause.verb not in language.placing_verbs | language.shifting_verbs
    if phrase.link == "and":  # "the lever that is red and the blue" are two
        return before.phrase.link == "with" or not (phrase.determiner and detail.fits)
    return phrase.link in ("with", "of") or (phrase.link == "apart" and phrase.negated)


def _is_afterthought(detail: Span, world: World) -> bool:
    """With no verb to want a goal or a result, as "move" and "paint" do, the words can only describe."""
    phrase, language = detail.phrase, world.language
    clause = phrase.clause
    if not phrase.attaches or (clause.imperative and clause.verb not in language.picking_verbs):
        return False
    if is_position(phrase.words, language):
        return not clause.verb or clause.verb in language.picking_verbs
    is_another = bool(phrase.determiner and detail.fits)
    return not (clause.verb or clause.prose or is_another) and phrase.link in ("", "and", "with", "in")
