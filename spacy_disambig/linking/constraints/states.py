"""Constraints from a state, or from who holds a thing, that the comparison of the words does not reach."""

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.states import is_recorded_as
from spacy_disambig.linking.match import NOT_TRUE, Code
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Mask, Table
from spacy_disambig.mentions.holding import HELD
from spacy_disambig.world.reach import Link

_ANOTHERS_BODY = Code("anothers_body", 'it is not the "{}" that is meant')
_NOT_CARRIED = Code("not_carried", "they are not carrying it")


@constraint(Stage.PHRASE)
def scanned_in_other_state(table: Table, span: Span, setting: Setting) -> Mask | None:
    """The name scan knows nothing of states: "the closed Aurora Mk2 hatch"."""
    if not span.phrase.is_scanned or not (senses := Said(span.words, setting.world).senses):
        return None

    def contradiction(row: Row) -> Code | None:
        said = ((span.words[i], sense) for i, sense in senses.items())
        wrong = (
            word
            for word, sense in said
            if word.key not in row.profile.name_words and is_recorded_as(row, sense) is False
        )
        return next((NOT_TRUE.about(word.text) for word in wrong), None)

    return table.column(contradiction)


@constraint(Stage.QUALIFIED)
def anothers_body(table: Table, span: Span, setting: Setting) -> Mask | None:
    """Anything dead is a "body", but a dead rat is not "the goblin's body", "the car body" or "my body"."""
    head, phrase = span.head, span.phrase
    if head is None or head.key not in setting.language.states.all_nouns:
        return None
    is_of_another = span.of_another or phrase.determiner in (Role.MY, Role.YOUR)
    adjectives = {word.text for word in span.words if word.lex.tags[:1] == Pos.ADJECTIVE}

    def is_anothers(row: Row) -> bool:
        is_only_by_state = head.key in row.profile.kinds and head.key not in row.profile.name_words
        return is_only_by_state and (is_of_another or not adjectives.issuperset(row.match.unrecorded))

    return table.mask(is_anothers, _ANOTHERS_BODY.about(head.text))


@constraint()
def not_carried(table: Table, span: Span, setting: Setting) -> Mask | None:
    """ "The key she is carrying" is not on the floor, though "her key" may be."""
    if span.possessor is None or span.possessor.phrase.link != HELD or not span.owners:
        return None
    return table.mask(lambda row: row.is_placed and not row.leads_to(Link.HOLDERS, span.owners), _NOT_CARRIED)
