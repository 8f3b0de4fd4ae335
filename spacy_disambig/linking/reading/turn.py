"""Read a turn: choose its spans, give each a table, and let them narrow each other. No history is needed for that."""

from collections.abc import Sequence
from operator import attrgetter

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.comparison.further import compare_further
from spacy_disambig.linking.constraints.reach import keep_within_reach
from spacy_disambig.linking.match import NOT_MEANT, HeadMatch
from spacy_disambig.linking.reading.bare import read_names
from spacy_disambig.linking.reading.choice import choose_spans
from spacy_disambig.linking.reading.commands import with_commands, with_frames
from spacy_disambig.linking.reading.details import gather_details
from spacy_disambig.linking.reading.holding import read_ground
from spacy_disambig.linking.reading.lists import share_heads, share_leading_nouns
from spacy_disambig.linking.reading.ordinals import read_ordinals
from spacy_disambig.linking.reading.qualifiers import Attacher
from spacy_disambig.linking.reading.ranges import read_with_ranges
from spacy_disambig.linking.reading.relatives import read_relations
from spacy_disambig.linking.reading.retractions import Amendment, read_retracted, with_nouns, with_roles
from spacy_disambig.linking.reading.sets import settle_numbers
from spacy_disambig.linking.reading.tags import keep_tagged, require_tags
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.clauses import read_clause
from spacy_disambig.linking.retrieval.nounless import read_bare_details, read_vague_nouns
from spacy_disambig.linking.retrieval.synonyms import guess_nouns
from spacy_disambig.linking.retrieval.wholes import fill_bare_plural, fill_here
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.mentions.retractions import find_retractions
from spacy_disambig.mentions.tagging import LONGEST_REQUEST
from spacy_disambig.world.tags import SIGN

_START = attrgetter("start")


def read_turn(chunked: Chunked, setting: Setting) -> tuple[Chunked, list[Span]]:
    """The turn as it is chunked in its best reading, and the spans that stand on their own, in the order of the text.

    Those that name nothing are among them.
    """
    if setting.language.is_bare:
        chunked, _ = choose_spans(chunked, setting)
        return chunked, read_names(chunked, setting)
    if retractions := find_retractions(chunked, setting.language):
        return read_retracted(chunked, retractions, setting, _read)
    return _read(chunked, setting, ())


def _read(chunked: Chunked, setting: Setting, amendments: Sequence[Amendment]) -> tuple[Chunked, list[Span]]:
    chunked, spans = read_with_ranges(chunked, setting, _find_spans)
    chunked, spans = with_commands(chunked, with_nouns(spans, amendments, setting), setting)
    if not spans:
        return chunked, spans
    spans = with_roles((chunked, spans), amendments)
    spans = [_with_possessor(span, setting) if span.phrase.possessor else span for span in spans]
    taken = [span for span in spans if span.frame] if chunked.frames and setting.world.relations.exist else []
    spans = read_relations(spans, chunked.text, setting, lambda run, *rest: _combine(with_frames(run, taken), *rest))
    spans = with_frames(spans, taken) if taken else spans
    # The other steps work within a sentence, and most sentences of a conversation name nothing.
    busy = {
        span.phrase.clause.sentence
        for span in spans
        if span.open or span.phrase.owner or (span.table is not EMPTY and span.names_something)
    }
    idle = _mark_rejected([span for span in spans if span.phrase.clause.sentence not in busy])
    if not busy:
        return chunked, idle
    combined = _combine([span for span in spans if span.phrase.clause.sentence in busy], chunked.text, setting)
    return chunked, sorted(idle + combined, key=_START)


def _find_spans(chunked: Chunked, setting: Setting) -> tuple[Chunked, list[Span]]:
    chunked, spans = choose_spans(chunked, setting)
    if not spans:
        return chunked, spans
    is_story = len(chunked.words) > LONGEST_REQUEST
    share = share_leading_nouns if setting.language.grammar.head_first else share_heads
    spans = read_bare_details(read_vague_nouns(share(spans, setting), setting, is_story), setting)
    return chunked, guess_nouns(spans, setting, is_story)


def _combine(spans: list[Span], text: str, setting: Setting) -> list[Span]:
    """Let the phrases narrow each other. Returns those that are left standing."""
    attacher, has_tags = Attacher(setting, text), SIGN in text
    prepared, owners = [], []
    for span in read_ordinals(spans, text, setting):
        if span.head is not None and span.head.lex.role == Role.HERE:
            span = fill_here(span, setting)
        span, apart = attacher.attach_owner(constrain(keep_within_reach(span, setting), setting, Stage.PHRASE))
        prepared.append(keep_tagged(span, text, setting) if has_tags else span)
        owners += apart
    spans = prepared
    if len(prepared) > 1:
        spans = gather_details(attacher.attach_all(read_ground(prepared, text, setting)), text, setting)
    spans = [_complete(span, text, setting) for span in spans if not span.absorbed]
    if setting.language.grammar.gender is not None:
        spans = [fill_bare_plural(*pair, setting) for pair in zip(spans, [*spans[1:], None], strict=False)]
    spans = sorted(spans + owners, key=_START)
    if has_tags:
        spans = [require_tags(span, text, setting) for span in spans]
    spans = settle_numbers(_mark_rejected(_read_properties(spans, setting)), setting)
    return [keep_within_reach(span, setting) for span in spans] if setting.may_conceal else spans


def _with_possessor(span: Span, setting: Setting) -> Span:
    """Whose "my" and "your" are is known already. "Her" must wait for the dialogue."""
    word = span.phrase.possessor
    assert word is not None
    kind = setting.language.pronouns[word.lex.form]
    pronoun = Span(
        Phrase(span.phrase.clause, word.start, word.end, proform=word, pronoun=kind), word.start, word.end, [], word
    )
    owner = {"speaker": setting.speaker, "addressee": setting.addressee}.get(kind) or ""
    return span._replace(possessor=pronoun, owners=frozenset([owner] if owner in setting.world.rows else ()))


def _complete(span: Span, text: str, setting: Setting) -> Span:
    """Once its qualifiers are attached."""
    if span.qualifiers or span.remarks:
        qualifiers, remarks = (
            tuple([_complete(inner, text, setting) for inner in inners]) for inners in (span.qualifiers, span.remarks)
        )
        span = span._replace(qualifiers=qualifiers, remarks=remarks)
    if span.phrase.details:
        span = read_clause(span, text, setting)
    span = constrain(span, setting, Stage.QUALIFIED)
    if (ordinal := span.ordinal) is not None:
        span = compare_further(
            span._replace(ordinal=None), setting, lambda row: row.match.with_matched(ordinal.word.text)
        )
    # With nothing said of "the guy", he is left to be read as a pronoun. A guess that is contradicted was no reference.
    if span.table.is_missing and (span.vague_noun or any(match.guess for match in span.table.misses.matches)):
        span = span.with_table(span.table.dismissed(NOT_MEANT))
    return span._replace(open=False) if span.vague_noun else span


def _read_properties(spans: list[Span], setting: Setting) -> list[Span]:
    """A property in a clause about a thing is that thing's: "heat up on the kiln"."""
    if not [span for span in spans if span.head and Pos.QUALITY in span.head.lex.tags]:
        return spans
    about_a_thing = {
        id(span.phrase.clause)
        for span in spans
        if not span.is_property
        and (span.phrase.attaches or span.phrase.link != "with")  # an instrument has no say
        and span.table.any(lambda row: row.match.head <= HeadMatch.NOUN and not row.is_place)
    }

    def read(span: Span) -> Span:
        if not (span.is_property and id(span.phrase.clause) in about_a_thing and span.phrase.link in ("", "apart")):
            return span
        if span.is_person and (span.role or not span.phrase.determiner):  # "give Grace the key"
            return span
        if span.role and span.is_named_outright and span.table.all(lambda row: row.profile.is_bearer):
            return span
        named = frozenset[str]().union(*(other.table.ids() for other in spans)) if span.table else None
        span = constrain(span._replace(property_of=named), setting, Stage.QUALIFIED)
        return span if span.table else span.with_table(span.table.dismissed(NOT_MEANT))

    return list(map(read, spans))


def _mark_rejected(spans: list[Span]) -> list[Span]:
    """ "Not Gregor", and the rest of such a list: "except the lamp and the key"."""
    marked, link = [], ""
    for span in spans:
        phrase = span.phrase
        link = link if phrase.link == "and" and phrase.attaches else phrase.link
        marked.append(span._replace(rejected=True) if link in ("except", "not") else span)
    return marked
