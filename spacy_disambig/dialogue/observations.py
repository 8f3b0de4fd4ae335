"""Observe a word that refers back, and each thing that it may stand for. Nothing here judges: a fitted network does."""

from spacy_disambig.dialogue.outsiders import PERSONAL, pronoun_shown, sort_of_noun
from spacy_disambig.dialogue.participants import Discourse
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.likeness import pronoun_for
from spacy_disambig.lang.words import Word, up_to_mark
from spacy_disambig.linking.evidence.usage import observe_place, observe_talk, sort_of, steps
from spacy_disambig.linking.history import Antecedent, Outsider, Use
from spacy_disambig.linking.learned import Observations, true_of
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.tagging import HELPERS

_NEIGHBOURS = 7  # words on each side
_LIGHT = frozenset({*HELPERS, Role.FILLER, Role.NOT, Role.DEGREE})
_OPENS_CLAUSE = (Role.DEMONSTRATIVE, Role.BREAK, Role.RELATIVE, Role.QUESTION)
_AFTER_QUOTATION = 3  # characters
_LATELY = 12  # sentences


def role_of(span: Span, is_first: bool, situation: Discourse) -> str:
    """Its grammatical role, as far as word order shows it. `is_first`: its clause has had no subject yet."""
    phrase, head = span.phrase, span.head
    role = head.lex.role if head else ""
    if role in (Role.SUBJECT, Role.UNSAID):
        return "subject"
    if head and head.possessive:
        return "owner"
    if span.absorbed or phrase.link == "of":
        return "qualifier"
    if phrase.link in ("in", "with", "to") and span.role != "object":
        return phrase.link
    if role == Role.THEIR and not span.role:
        after = situation.around(span.start, span.end, 1)[1]
        if after and not after[0].lex.role:
            return "owner"
    if phrase.clause.prose and phrase.words:  # "and *a sergeant* asked", "said *the doctor*"
        before, after = situation.around(span.start, span.end, 2)
        is_inverted = bool(before) and Pos.PAST in before[0].lex.tags and not up_to_mark(before[1:])
        if (is_inverted and is_first) or (after and _is_finite(after[0])):
            return "subject"
    if phrase.link not in ("", "and") and span.role != "object":
        return "oblique"
    if span.role or phrase.clause.imperative:
        return "object"
    return "later" if not is_first else "subject" if phrase.clause.verb else "first"


def _is_finite(word: Word) -> bool:
    return word.lex.role in HELPERS or (not word.lex.role and Pos.PAST in word.lex.tags)


def observe_anaphor(span: Span, head: Word, use: Use, situation: Discourse) -> Observations:
    phrase, language, history = span.phrase, situation.language, situation.history
    before, after = map(up_to_mark, situation.around(span.start, head.end, _NEIGHBOURS))
    observed = (
        f"kind_{phrase.pronoun}",
        f"word_{head.lex.role}",
        f"role_{use.role}",
        *observe_talk(situation),
        *observe_place(phrase, span.start, head.end, situation),
        *steps("speakers", len(history.present), (1, 3)),
        *true_of(
            reflexive=head.lex.form in language.reflexives,
            commanded=span.verb,
            quantified=phrase.quantifier or phrase.count,
            both=phrase.quantifier == Role.BOTH,
            after_quotation=situation.is_quoted(span.start - _AFTER_QUOTATION) and not use.is_quoted,
            in_quotation=use.is_quoted,
            speaker_in_world=situation.speaker in situation.world.rows,
            opens_turn=span.start == situation.spans[0].start,
            has_location=situation.location,
        ),
    )
    if phrase.words:
        return (
            *observed,
            f"noun_{sort_of_noun(head, language)}",
            f"determiner_{phrase.determiner}",
            *true_of(
                modified=len(phrase.words) > 1,
                gendered=pronoun_shown(span, head, language),
                title=head.key in language.titles,
                kin=head.key in language.kin,
                generic=head.key in language.generic_types or head.key in language.vague_nouns,
                also_thing=Pos.THING in head.lex.tags,
                room=Pos.ROOM in head.lex.tags,
                after_past=before and Pos.PAST in before[0].lex.tags,
                verb_opens=len(before) == 1 and Pos.PAST in before[0].lex.tags,
            ),
        )
    return observed if phrase.pronoun in PERSONAL else observed + _observe_emptiness(head, before, after, situation)


def _observe_emptiness(head: Word, before: list[Word], after: list[Word], situation: Discourse) -> Observations:
    """The words around an "it" or "there" that may stand for nothing."""
    language = situation.language
    content = [word for word in after if word.lex.role not in _LIGHT]
    signs = _signs_of_emptiness(head, before, after, language)
    return (
        f"then_{sort_of(content)}",
        f"and_then_{sort_of(content[1:])}",
        f"earlier_{sort_of(before[1:])}",
        *signs,
        *true_of(looks_empty=signs, clause_follows=any(_opens_clause(word, language) for word in content[1:])),
    )


def _opens_clause(word: Word, language: Language) -> bool:
    return word.lex.form == language.infinitive or word.lex.role in _OPENS_CLAUSE


def _signs_of_emptiness(head: Word, before: list[Word], after: list[Word], language: Language) -> Observations:
    """ "There is a lamp", "forget it", "it's raining", "it is hard to say"."""
    if head.lex.role in (Role.THEIR, Role.UNSAID):
        return ()
    is_subject = not before or before[0].lex.role in HELPERS or (bool(after) and after[0].lex.role in HELPERS)
    if language.pronouns.get(head.lex.form) == "there":
        return true_of(existential=is_subject)
    content = [word for word in after if word.lex.role not in _LIGHT]
    if not content:
        return true_of(set_phrase=any(word.lex.form in language.empty_it_after for word in before[: 1 + is_subject]))
    if not is_subject:
        return ()
    topic = next((word for word in content if word.lex.root not in language.empty_it_leading), content[0])
    return true_of(
        weather=topic.lex.root in language.empty_it_before,
        hour=content[0].lex.number is not None,
        adjective_and_clause=content[0].lex.tags[:1] == Pos.ADJECTIVE
        and len(content) > 2
        and _opens_clause(content[1], language),
    )


def is_empty(span: Span, situation: Discourse) -> bool:
    """Whether the words around it are those of a set phrase, so that it brings in nothing and follows nothing."""
    assert span.head is not None
    before, after = map(up_to_mark, situation.around(span.start, span.end, _NEIGHBOURS))
    return any(_signs_of_emptiness(span.head, before, after, situation.language))


def observe_last_use(last: Antecedent | Outsider, use: Use, situation: Discourse) -> Observations:
    """Where it last came up, seen from the word that refers back."""
    history, its = situation.history, last.use
    return (
        f"was_{its.role}",
        *steps("sentences", history.time - last.time, (1, 2, 3, 5, 9, 17, 35)),
        *steps("phrases", history.count - its.order, (1, 2, 3, 5, 8, 14)),
        *true_of(
            parallel=its.role == use.role,
            same_turn=its.order > situation.count_at_start,
            same_clause=last.time == history.time and its.clause == use.clause,
            other_speaker=its.speaker != use.speaker,
            was_quoted=its.is_quoted,
            across_quotation=its.is_quoted != use.is_quoted,
        ),
    )


def observe_outsider(outsider: Outsider, span: Span, head: Word) -> Observations:
    return (
        "outsider",
        f"outsider_{outsider.sort}",
        f"outsider_with_{outsider.determiner}",
        *true_of(
            agrees_outright=outsider.pronoun == span.phrase.pronoun or outsider.plural,
            same_noun=outsider.noun == head.key,
        ),
    )


def observe_mentions(mentions: list[Antecedent], span: Span, head: Word, use: Use, now: int) -> Observations:
    """An entity's mentions, the latest first."""
    last, kind = mentions[0], span.phrase.pronoun
    said = next((one for one in mentions if one.way in ("", "name")), None)
    called = {one.way for one in mentions}
    own = next((one for one in mentions if one.use.speaker == use.speaker and one.use.is_quoted == use.is_quoted), None)
    return (
        f"last_by_{last.way if last.way in ('', 'name') else 'pronoun'}",
        *steps("mentions", len(mentions), (2, 3, 6, 12)),
        *steps("mentions_lately", sum(now - one.time <= _LATELY for one in mentions), (2, 4)),
        *steps("since_said", now - said.time if said else _LATELY * 2, (1, 3, 6, 12, 24)),
        *steps("since_own_voice", now - own.time if own else _LATELY, (1, 2, 4, 12)),
        *true_of(
            focus=last.focus,
            lately_subject=any(one.use.role == "subject" and now - one.time <= 1 for one in mentions[:4]),
            lately_object=any(one.use.role == "object" and now - one.time <= 1 for one in mentions[:4]),
            listed=last.listed,
            one_of_several=len(last.entities) > 1,
            was_guessed=last.is_guess,
            last_by_same_pronoun=last.way == kind,
            had_same_pronoun=kind in called,
            had_other_pronoun=kind in PERSONAL and any(other in called for other in PERSONAL if other != kind),
            same_noun=not head.lex.role and any(one.noun == head.key for one in mentions),
        ),
    )


def observe_entity(row: int, doubt: float, span: Span, situation: Discourse) -> Observations:
    world, voices = situation.world, situation.history.voices
    entity, profile, key = world.entities[row], world.profiles[row], world.ids[row]
    observed = (
        "entity",
        *steps("doubt", int(doubt * 2), (1, 2, 3)),
        *true_of(
            agrees_outright=entity.pronoun == span.phrase.pronoun,
            person=profile.person,
            bearer=profile.is_bearer,
            proper=profile.proper,
            place=world.is_place(row),
            is_here=key == situation.location,
            stack=(entity.quantity or 0) > 1,
            is_called=profile.person and key in situation.hailed,
            named_later=profile.person and situation.last_named_at.get(key, -1) > span.start,
            is_addressee=key == situation.addressee,
        ),
    )
    if profile.person and entity.pronoun is None and span.phrase.pronoun in PERSONAL:
        usual = pronoun_for(entity.label.partition(" ")[0].lower())
        observed += true_of(
            name_agrees=usual == span.phrase.pronoun, name_disagrees=usual and usual != span.phrase.pronoun
        )
    if not (voices and profile.person):
        return observed
    return observed + true_of(
        has_spoken=any(voice.speaker == key for voice in voices),
        spoke_last=voices[-1].speaker == key,
        spoke_just_now=voices[-1].speaker == key and voices[-1].time == situation.time_at_start,
        spoke_before_last=len(voices) > 1 and voices[-2].speaker == key,
        was_spoken_to=voices[-1].addressee == key,
    )
