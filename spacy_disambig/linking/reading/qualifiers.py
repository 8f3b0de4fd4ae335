"""Attach qualifiers. "Take the key in the box" names one thing; "put the key in the box" names two."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.linking.comparison.closeness import has_noun, has_proper_name
from spacy_disambig.linking.comparison.further import hold_against, note_unrecorded
from spacy_disambig.linking.comparison.relations import IS_IN, IS_OWNED_BY, RELATIONS, is_recorded
from spacy_disambig.linking.match import NOT_MEANT, NOT_TRUE, OUT_OF_SCOPE, HeadMatch
from spacy_disambig.linking.reading.descriptions import describe, with_remark
from spacy_disambig.linking.reading.details import only_qualifies, says_whereabouts
from spacy_disambig.linking.reading.holders import holders_named, is_place, keep_unplaced, relate, relate_not
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.reading.tags import keep_tagged
from spacy_disambig.linking.retrieval.relatives import is_relative
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.phrase import DEEPEST_NESTING

Pair = tuple[Span, Span]  # an outer span and an inner one, as they then stand


@dataclass(slots=True)
class Attacher:
    setting: Setting
    text: str

    @property
    def language(self) -> Language:
        return self.setting.language

    def attach_all(self, spans: list[Span]) -> list[Span]:
        """From the right, so that "the box on the table" is settled before it qualifies the key."""
        spans = spans[:]
        for i in range(len(spans) - 1, 0, -1):
            inner = spans[i]
            if inner.phrase.link not in RELATIONS or not inner.phrase.attaches or _depth(inner) >= DEEPEST_NESTING:
                continue
            outers, following = list(_possible_outers(spans, i, self.language)), spans[i + 1 : i + DEEPEST_NESTING]
            if not outers or self.is_apart(spans[outers[0]], inner, following):
                continue
            places = [inner, *self.listed_places(inner, following)]
            for j in outers:
                if attached := self.qualify_owner(spans[j], places) or self.qualify(spans[j], places):
                    spans[j], spans[i : i + len(attached) - 1] = attached[0], attached[1:]
                    break
            else:
                spans[outers[0]], spans[i] = self.fail(spans[outers[0]], inner)
        return spans

    def is_apart(self, outer: Span, inner: Span, following: list[Span]) -> bool:
        """Whether the phrase says where the thing goes, or asks where it is."""
        phrase = inner.phrase
        if phrase.link == "facing":
            return phrase.predicate
        if phrase.link not in ("in", "near") or phrase.negated or not inner.names_something:
            return False
        if phrase.clause.verb in self.language.placing_verbs:
            return not any(
                later.phrase.link in ("in", "near", "to") and later.phrase.attaches and not later.absorbed
                for later in following[:1]
            )
        ends_question = phrase.predicate and inner.end >= phrase.end
        return ends_question and self.text[outer.end : phrase.link_start].isspace() and not outer.phrase.link

    def listed_places(self, inner: Span, following: list[Span]) -> Iterator[Span]:
        """The hall, in "the lamps in the cellar and the hall"."""
        is_where = inner.phrase.link == "in" or (inner.phrase.link == "of" and self.language.grammar.head_first)
        for later in following if is_where and following and is_place(inner) else ():
            if not (later.phrase.link == "and" and later.phrase.attaches and is_place(later)):
                break
            yield later

    def qualify(self, outer: Span, inners: list[Span]) -> list[Span] | None:
        """The outer span and the inner ones that narrow it, if the first is true of any of its candidates."""
        inner = inners[0]
        link, is_negated = inner.phrase.link, inner.phrase.negated
        if not (outer.head and (outer.head.lex.plural or outer.phrase.quantifier)):
            inners = inners[:1]
        if related := (relate_not if is_negated else relate)(outer, inners, RELATIONS[link], self.text, self.setting):
            narrowed, *inners = related
            # In "Lords of Avel" both halves are of one title, which a rival's may have too.
            is_itself = link in ("in", "of") and all(rows == {holder} for holder, rows in inners[0].holds.items())
            if is_itself and inners[0].holds and not (is_negated or any(match.whole for match in inner.table.matches)):
                described = describe(outer, inner.with_table(EMPTY), self.text, self.setting)
                if described and (described.table.size > narrowed.table.size or described.is_missing):
                    return [described, described.remarks[-1]]
            # "Take the key from the box" is two mentions, though the box tells which key.
            if is_negated or (link != "from" and (link != "with" or narrowed.table.size != outer.table.size)):
                for i, qualifier in enumerate(inners):
                    narrowed, inners[i] = _absorb(narrowed, qualifier)
            return [narrowed, *inners]
        names_another = link in ("in", "near", "with") and inner.is_named_outright
        described = None if link == "from" else describe(outer, inner, self.text, self.setting, names_another)
        return described and [described, described.remarks[-1]]

    def qualify_owner(self, outer: Span, inners: list[Span]) -> list[Span] | None:
        """In "the daughter of the smith in the market", the smith is nearer."""
        owner = outer.qualifiers[-1] if outer.qualifiers else None
        if owner is None or owner.end < outer.end or owner.table.size < 2 or owner.phrase.pronoun:
            return None
        if not (any(map(is_relative, outer.table.matches)) and (attached := self.qualify(owner, inners))):
            return None
        owner, quote = attached[0], inners[0].quote(self.text)
        kept = frozenset[int]().union(*(owner.holds.get(holder, ()) for holder in owner.table.indexes()))
        outer = hold_against(outer, self.setting, lambda row: row.is_among(kept), NOT_TRUE.about(quote))
        outer = outer._replace(qualifiers=(*outer.qualifiers[:-1], owner), end=owner.end)
        return [outer, *attached[1:]] if kept else None

    def fail(self, outer: Span, inner: Span) -> Pair:
        """The inner phrase is true of none of the outer's candidates."""
        phrase, language, link = inner.phrase, self.language, inner.phrase.link
        outer = outer._replace(of_another=link == "of")
        if link == "of" and language.grammar.head_first and not (phrase.negated or outer.open):
            return self.fail_as_modifier(outer, inner)
        holders = holders_named(inner, self.setting)
        if link in ("in", "near", "with") and not holders and not says_whereabouts(inner, language):
            outer = with_remark(outer, inner)
        if phrase.negated:
            outer = self.note_unrecorded(outer, inner)
        may_be_apart = (
            link in ("from", "with", "is", "named", "facing") or phrase.clause.verb in language.shifting_verbs
        )
        if may_be_apart or phrase.negated or outer.open:
            return outer._replace(open=outer.open and link not in ("in", "of", "from", "near")), inner
        if not holders:
            return self.fail_unheard_of(outer, inner)
        if (
            (outer.is_property and not is_place(inner))  # "the volume on the radio"
            or (link == "near" and (holders.labels or not holders.table.all(lambda row: is_recorded(row, link))))
            # A story may move people about, and only a place says where someone is: "put Ann on the rota".
            or (phrase.clause.prose and has_proper_name(outer.table))
            or (outer.is_person and outer.table.only and not is_place(inner) and outer.table.all(_is_called_by_name))
        ):
            return outer, inner
        return self.keep_unplaced(outer, inner, link)

    def fail_as_modifier(self, outer: Span, inner: Span) -> Pair:
        """Where nouns don't stack, "of" does the work of "the mill door" and "the king's sword" too."""
        language, words = self.language, inner.phrase.words
        if _only_describes(outer):
            return _dismissed(outer), inner
        noun = noun_of(words, language) if words else None
        is_room = (
            noun is not None and Pos.ROOM in noun.lex.tags and (len(words) > 1 or noun.key not in language.place_types)
        )
        is_where = is_place(inner) or (is_room and not inner.table)
        if noun is not None and noun.key in language.whole_places and not inner.table:
            return outer._replace(of_another=False), inner
        if not (is_where or inner.names_something or self.is_pointed_at(outer)):
            return _dismissed(outer), inner  # "la fuente de esa noticia"
        if has_proper_name(outer.table) and (outer.phrase.clause.prose or not is_where):
            return outer, inner
        outer, inner = self.keep_unplaced(outer._replace(of_another=not is_where), inner, "in" if is_where else "of")
        return self.note_unrecorded(outer, inner), inner

    def is_pointed_at(self, outer: Span) -> bool:
        """Something other than its noun says that it is of this world."""
        is_described = any(match.matched or (match.name and match.name.length > 1) for match in outer.table.matches)
        is_at_hand = outer.phrase.clause.imperative or self.setting.scope is not None
        return is_at_hand or is_described or outer.table.any(lambda row: row.profile.proper)

    def fail_unheard_of(self, outer: Span, inner: Span) -> Pair:
        """ "The casks in the attic", with no attic on record, are not all the casks, nor is one of them the nearest."""
        if inner.phrase.link != "in" or not inner.words or has_proper_name(outer.table):
            return outer, inner
        noun = noun_of(inner.words, self.language).lex
        if noun.key in self.language.whole_places:
            return outer, inner  # "every lamp in the house"
        if Pos.ROOM in noun.tags and (len(inner.words) > 1 or noun.key not in self.language.place_types):
            outer, inner = self.keep_unplaced(outer, inner, "in")
        is_somewhere = inner.phrase.determiner and (Pos.THING in noun.tags or Pos.PLACE in noun.tags)
        return self.note_unrecorded(outer, inner) if is_somewhere else outer, inner

    def keep_unplaced(self, outer: Span, inner: Span, link: str) -> Pair:
        outer = keep_unplaced(outer, inner, link, self.text, self.setting)
        return _absorb(outer, inner) if not outer.table and inner.names_something else (outer, inner)

    def note_unrecorded(self, outer: Span, inner: Span) -> Span:
        return note_unrecorded(outer, self.setting, inner.quote(self.text))

    def attach_owner(self, outer: Span) -> tuple[Span, list[Span]]:
        """With what is left standing on its own: the owner, where the thing owned is not in the world."""
        if outer.phrase.owner is None:
            return outer, []
        setting, text = self.setting, self.text
        *apart, owner = read_phrase(outer.phrase.owner, setting)
        if outer.names_something and owner.table:
            owner = hold_against(owner, setting, lambda row: row.match.head <= HeadMatch.SECOND_NOUN, NOT_MEANT)
        owner, further = self.attach_owner(keep_tagged(owner, text, setting))
        return self.attach_to_owner(outer, owner, apart + further)

    def attach_to_owner(self, outer: Span, owner: Span, apart: list[Span]) -> tuple[Span, list[Span]]:
        setting, text, outer = self.setting, self.text, outer._replace(start=owner.start)
        if not outer.names_something:
            return outer, [*apart, owner]
        if related := relate(outer, [owner], IS_OWNED_BY, text, setting) or relate(
            outer, [owner], IS_IN, text, setting
        ):
            return _absorb(*related)[0], apart
        if described := describe(outer, owner, text, setting, names_another=bool(owner.table)):
            return described, apart
        if _only_describes(outer):
            return _dismissed(outer), [*apart, owner]
        outer = keep_unplaced(outer, owner, "in" if is_place(owner) else "of", text, setting)
        return _absorb(self.note_unrecorded(outer, owner), owner)[0], apart


def _possible_outers(spans: list[Span], i: int, language: Language) -> Iterator[int]:
    """The phrases that this one may qualify, nearest first: in "the man with a hat on the left", hat and then man."""
    for j in reversed(range(max(i - DEEPEST_NESTING, 0), i)):
        span, link = spans[j], spans[j].phrase.link
        # A word that is only part of some name outside the scope must not swallow what follows it.
        is_faint = span.is_missing and all(
            match.conflict == OUT_OF_SCOPE and not match.name for match in span.table.misses.matches
        )
        is_here = span.head is not None and span.head.lex.role == Role.HERE
        if span.names_something and not (is_faint or is_here or only_qualifies(span, language)):
            yield j
        if not span.phrase.attaches or link in ("and", "except", "not") or (link not in RELATIONS and span.table):
            return


def _is_called_by_name(row: Row) -> bool:
    return row.profile.proper and row.match.head <= HeadMatch.NOUN and not row.match.matched


def _depth(span: Span) -> int:
    return 1 + max(map(_depth, span.qualifiers), default=0)


def _only_describes(span: Span) -> bool:
    return span.is_property or (bool(span.table) and not has_noun(span.table))


def _dismissed(span: Span) -> Span:
    return span.with_table(span.table.dismissed(NOT_MEANT))


def _absorb(outer: Span, inner: Span) -> Pair:
    inner = inner._replace(absorbed=True)
    start, end = min(outer.start, inner.start), max(outer.end, inner.end)
    return outer._replace(qualifiers=(inner, *outer.qualifiers), start=start, end=end), inner
