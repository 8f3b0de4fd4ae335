"""Evidence about an everyday noun that is not the entity's own: "the coffin" for a sarcophagus.

It starts as part of a name that has one word not on record, so it is weaker than any name.
"""

import math

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.nouns import Relation
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.retrieval.everyday import Everyday, is_only_described
from spacy_disambig.linking.retrieval.own_nouns import Source
from spacy_disambig.linking.retrieval.synonyms import SMALL_SCOPE
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.world.reach import Link

# Each with its reason, which may show the noun that was said and the entity's own; and its weight.
_EVIDENCE = {
    Relation.SAME: ('"{0}" may mean "{1}"', 0.4),
    Relation.WIDER: ('"{0}" is a wider word for "{1}"', 0.3),
    Relation.NARROWER: ('"{0}" is a narrower word than "{1}"', -1.6),
    Relation.SISTER: ('"{0}" and "{1}" are only kinds of the same thing', -4.8),
    "noun_distance": ('"{0}" is far from "{1}"', -0.3),
    "rare_sense": ('that is not the usual sense of "{0}" or "{1}"', -0.6),
    Source.DESCRIPTION: ('its description opens with "{1}"', -0.2),
    Source.VERB: ('its description makes it a "{1}"', -0.5),
    Source.NAME: ('"{1}" is only a word of its name', -0.6),
    Source.VALUE: ('"{1}" is only the value of an attribute', -1.8),
    "names_another": ('something else is called "{0}"', -0.6),
    "names_attribute": ('the world has an attribute called "{0}"', -1.5),
    "rest_fits": ("the rest of the description fits", 1.0),
    "rest_unknown": ("nothing bears out the rest of the description", -0.9),
    "only_described": ("the turn does nothing but describe it", 1.3),
    "wide_scope": ("no small scope says that it is at hand", -0.6),
    "only_nearby": ("being nearby does not show that the noun fits", -3.0),
    "noun_in_talk": ('"{0}" is not said in a command', -0.6),
    "noun_in_loose_talk": ("the talk is mostly of other things", -3.5),
    "any_such": ('any "{0}" may be meant', -1.2),
}
_IN_PROSE = 7.0  # times the doubt of a question
_AMONG_PLAYERS = 0.2  # what is left of the doubt of loose talk, for a near guess in a command
_DISPLACED = 3.0  # times the doubt of an adjective: "the bus driver" is another sort of driver


def everyday_noun(table: Table, span: Span, situation: Situation) -> Column[list[Term]] | None:
    if not any(isinstance(match.origin, Everyday) for match in table.matches):
        return None
    shared = _of_the_phrase(table, span, situation)
    nouns = {word.text for word in span.words if word.lex.tags[:1] in ("", Pos.NOUN)}
    is_described = is_only_described(span, situation.language)

    def measure(row: Row) -> list[Term] | None:
        match, found = row.match, row.match.origin
        if not isinstance(found, Everyday):
            return None
        tie, unknown = found.tie, match.doubted
        is_borne_out = bool(match.matched or match.described) and not unknown
        strengths = {
            tie.relation: 1.0,
            found.source: 1.0,
            "noun_distance": math.log2(tie.steps or 1),
            "rare_sense": (tie.rarity + tie.own_rarity) / 2,
            "names_another": found.names_another,
            "rest_fits": is_borne_out,
            "rest_unknown": sum(_DISPLACED if word in nouns else 1 for word in unknown),
            "only_described": is_described and is_borne_out,
        }
        return [
            Term(name, float(strength), (found.noun, found.own))
            for name, strength in (strengths | shared).items()
            if strength and name in _EVIDENCE
        ]

    return table.column(measure)


def _of_the_phrase(table: Table, span: Span, situation: Situation) -> dict[str, float]:
    phrase, clause, scope = span.phrase, span.phrase.clause, situation.scope
    is_asked_for = clause.imperative or is_only_described(span, situation.language)
    is_far = all(match.needs_asking for match in table.matches)
    is_terse = clause.imperative and not (phrase.link and is_far)
    is_sure_command = clause.imperative and not (situation.is_open_ended or is_far)
    is_bare = not (phrase.determiner or phrase.quantifier or phrase.owner or is_terse)
    places, head, attributes = set(situation.places), span.head, situation.world.vocabulary.attributes
    # "I open the coffin" is as good as a command.
    is_own_act = situation.language.pronouns.get(clause.first.lex.form) == "speaker" and any(
        word.lex.form == clause.verb for word in clause.opening
    )
    return {
        "wide_scope": scope is None or len(scope) > SMALL_SCOPE,
        # The place still ranks the candidates, but lifts none of them far above "none of these".
        "only_nearby": bool(places) and table.any(lambda row: row.leads_to(Link.HOLDERS, places)),
        "noun_in_talk": _IN_PROSE if clause.prose and not is_own_act else clause.prose or not is_asked_for,
        "names_attribute": not clause.imperative and head is not None and head.key in attributes,
        "noun_in_loose_talk": situation.is_loose_talk * (_AMONG_PLAYERS if is_sure_command else 1),
        "any_such": phrase.determiner == Role.INDEFINITE or is_bare,
    }


for _name, (_reason, _weight) in _EVIDENCE.items():
    feature(_reason, Kind.PHRASE, Needs.GUESSES, weight=_weight, levels=[_name])(everyday_noun)
