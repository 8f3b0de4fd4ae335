"""Read a noun as a relation of its owner: "the mayor's daughter", "the leader of the guild", "the guild leader".

The owner becomes a qualifier. Where only the dialogue can say who it is, as in "her brother", the spans around it wait
as one, and are read again once that is known.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.relations import RELATIONS
from spacy_disambig.linking.reading.holders import holders_named, is_relation
from spacy_disambig.linking.reading.kin import Kin
from spacy_disambig.linking.reading.qualifiers import Attacher
from spacy_disambig.linking.reading.relation_phrases import RelationPhrase, find_relation
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.reading.tags import keep_tagged
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.lookup import look_up
from spacy_disambig.linking.retrieval.relatives import is_living, kinds_behind
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span, Waiting
from spacy_disambig.linking.table.row import Row
from spacy_disambig.mentions.phrase import DEEPEST_NESTING, Phrase
from spacy_disambig.world.postings import MANY

Combine = Callable[[list[Span], str, Setting], list[Span]]
Settled = Mapping[tuple[int, int], Span]  # by its offsets: an owner as the dialogue takes it

_LONGEST_OWNER = 4  # words, where no possessive marks it
_LONGEST_RUN = 2 * DEEPEST_NESTING  # spans
_TIES = (*RELATIONS, "except", "not")


class _Unsettled(Exception):
    def __init__(self, owner: Span) -> None:
        self.owner = owner


def read_relations(
    spans: list[Span], text: str, setting: Setting, combine: Combine, settled: Settled = MappingProxyType({})
) -> list[Span]:
    """`combine` is the rest of the reading, which spans that wait will need."""
    if not setting.world.relations.exist and not [span for span in spans if _is_asked_of_someone(span.phrase)]:
        return spans
    read = []
    for run in _runs(spans, setting):
        if not any(_has_relation(span.phrase, setting) for span in run):
            read += run
            continue
        try:
            read += _Reader(text, setting, settled).read_run(run)
        except _Unsettled as unsettled:

            def finish(owner: Span, run: list[Span] = run) -> list[Span]:
                known = {**settled, (owner.start, owner.end): owner}
                return combine(read_relations(run, text, setting, combine, known), text, setting)

            link = run[0].phrase.link
            phrase = Phrase(run[0].phrase.clause, run[0].start, run[-1].end, link=link, link_start=run[0].link_start)
            phrase.attaches = run[0].phrase.attaches and link not in RELATIONS
            read.append(Span(phrase, phrase.start, phrase.end, [], None, waiting=Waiting(unsettled.owner, finish)))
    return read


def _is_asked_of_someone(phrase: Phrase) -> bool:
    """In a world with no relations, all there is to do is not to answer with the owner."""
    return not phrase.clause.prose and (
        phrase.owner is not None or phrase.determiner == Role.THEIR or phrase.link == "of"
    )


def _has_relation(phrase: Phrase, setting: Setting) -> bool:
    is_owned = phrase.owner is not None or phrase.possessor is not None
    if find_relation(phrase, 0, setting.world, is_owned):
        return True
    return phrase.owner is not None and _has_relation(phrase.owner, setting)


def _runs(spans: list[Span], setting: Setting) -> Iterator[list[Span]]:
    """Those that may narrow each other, or share an owner."""
    run: list[Span] = []
    for span in spans:
        if run and (len(run) >= _LONGEST_RUN or not _goes_on(run, span, setting)):
            yield run
            run = []
        run.append(span)
    yield from [run] if run else ()


def _goes_on(run: list[Span], span: Span, setting: Setting) -> bool:
    phrase, last = span.phrase, run[-1].phrase
    if phrase.clause is not last.clause:
        return False
    if last.words and span.start < last.words[-1].end:  # one phrase, read as two things
        return True
    if phrase.link == "and":
        is_bare = phrase.owner is None and phrase.possessor is None
        return phrase.attaches and is_bare and _has_relation(phrase, setting) and _has_relation(last, setting)
    if phrase.link not in _TIES or not (phrase.attaches or phrase.link in ("of", "in")):
        return False
    while phrase.owner is not None:
        phrase = phrase.owner
    # In "Lyra with her brother", she must be known first.
    may_point_back = phrase.determiner == Role.THEIR and span.phrase.link not in ("of", "except")
    return not (may_point_back and any(other.table.any(lambda row: row.profile.person) for other in run))


@dataclass(slots=True)
class _Reader:
    text: str
    setting: Setting
    settled: Settled

    @property
    def kin(self) -> Kin:
        return Kin(self.setting, self.text)

    def read_run(self, run: list[Span]) -> list[Span]:
        """From the right, so that "of Hrolf's employer" is known before "the wife"."""
        read: list[Span] = []
        owners: dict[int, Span] = {}  # by the end of the span that each was given to
        for span in reversed(_with_whole_nouns(run, self.setting)):
            found = self.read(span, read[0] if read else None, owners)
            end = max(one.end for one in found) if found[-1] is not span or len(found) > 1 else span.start
            read = found + [other for other in read if other.end > end]
        for i, span in enumerate(read) if len(read) > 1 else ():
            read[i] = self.read_listed(span, read[max(i - 1, 0) : i], read[i + 1 : i + 2], owners) or span
        return list(map(self.kin.within_scope, read))

    def read(self, span: Span, following: Span | None, owners: dict[int, Span]) -> list[Span]:
        """The span as it is, unless it or one of its owners is a relative."""
        phrase, world = span.phrase, self.setting.world
        is_of = following is not None and following.phrase.link == "of" and not following.phrase.negated
        is_owned = is_of or phrase.owner is not None or phrase.possessor is not None
        if said := find_relation(phrase, span.start, world, is_owned):
            for apart, owner, rest in self.possible_owners(span, said, following if is_of else None):
                if found := self.relate(span, rest, owner):
                    owners[found[0].end] = owner
                    return [*apart, *found]
        if phrase.owner is None or not _has_relation(phrase.owner, self.setting):
            return [span]
        *apart, owner = self.read_owner(phrase.owner)
        if not any(map(is_relation, (*apart, owner))):
            return [span]
        span = constrain(span._replace(phrase=replace(phrase, owner=None)), self.setting, Stage.PHRASE)
        span, apart = Attacher(self.setting, self.text).attach_to_owner(span, owner, apart)
        return [*apart, span]

    def read_listed(self, span: Span, before: list[Span], after: list[Span], owners: dict[int, Span]) -> Span | None:
        """Two nouns with one owner: "my brother and *sister*", "the *wife* and daughter of the mayor"."""
        phrase = span.phrase
        if span.end in owners or phrase.owner or phrase.possessor or span.qualifiers:
            return None
        before = before if phrase.link == "and" and not phrase.determiner else []
        lenders = [one for one in before if one.end in owners and owners[one.end].start <= one.start]
        lenders += (one for one in after if one.phrase.link == "and" and one.end in owners and _ends_in_owner(one))
        said = find_relation(phrase, span.start, self.setting.world) if lenders else None
        if said is None or not (found := self.relate(span, said, owners[lenders[0].end], is_borrowed=True)):
            return None
        owners[found[0].end] = owners[lenders[0].end]
        return found[0]

    def possible_owners(
        self, span: Span, said: RelationPhrase, following: Span | None
    ) -> Iterator[tuple[list[Span], Span, RelationPhrase]]:
        """Each with what stands apart from it, and with the words that are left for the relative."""
        phrase, language = span.phrase, self.setting.language
        if not self.setting.world.relations.exist and (span.names_something or phrase.clause.prose):
            return
        if phrase.owner is not None:
            *apart, owner = self.read_owner(phrase.owner)
            yield apart, owner, said
            return
        if following is not None and following.link_start >= said.noun[-1].end:
            yield [], self.as_owner(following)[-1], said
            return
        if self.setting.world.relations.exist and not _is_called_so(span, said):
            yield from self.owners_within(span, said)
        if phrase.possessor is not None:
            yield [], self.pronoun(phrase.possessor, phrase), said
        elif not phrase.determiner and said.noun[0].lex.form in language.relations.speakers:
            start = said.noun[0].start
            if all(map(_may_be_a_command, said.before)):
                unsaid = Phrase(phrase.clause, start, start, pronoun="speaker")
                yield [], Span(unsaid, start, start, [], None), said._replace(before=[])

    def owners_within(self, span: Span, said: RelationPhrase) -> Iterator[tuple[list[Span], Span, RelationPhrase]]:
        """With no possessive: "the *guild* leader", "the *mayors* wife", "el jefe de *cocina*"."""
        phrase, language = span.phrase, self.setting.language
        if language.grammar.head_first:
            is_tied = len(said.after) > 1 and said.after[0].lex.form in language.grammar.compounding
            splits = [(said.after[1:], said._replace(after=[]))] if is_tied else []
        else:
            words, size = said.before, len(said.before)
            cuts = ((i, j) for j in range(size, max(size - 2, 0), -1) for i in range(max(j - _LONGEST_OWNER, 0), j))
            splits = [(words[i:j], said._replace(before=words[:i] + words[j:])) for i, j in cuts]
        for words, rest in splits:
            *apart, owner = self.read_unmarked(words, phrase)
            table, last = holders_named(owner, self.setting).table, (owner.words or words)[-1]
            is_understood = is_relation(owner) or any(not match.unexplained for match in table.matches)
            if apart or owner.end < words[-1].end or not is_understood:
                continue
            # "My dwarf friend" is no dwarf's friend.
            is_marked = last.possessive or (last.lex.plural and not language.grammar.head_first)
            is_a_calling = said.sense.kind in language.relations.sorts["callings"] and phrase.possessor is None
            if is_marked or is_a_calling or not table.any(lambda row: is_living(row) and not _is_named(row)):
                yield [], owner._replace(modifies_another=not is_marked), rest
                return

    def read_unmarked(self, words: list[Word], phrase: Phrase) -> list[Span]:
        """As `read_owner`. "Mayors" is "mayor's", unless something is called so."""
        language, last = self.setting.language, words[-1]
        inner = Phrase(
            phrase.clause, words[0].start, last.end, words, determiner=phrase.determiner, possessor=phrase.possessor
        )
        stem = last.text[: -len(language.possessive_clitic)]
        if stem and not last.possessive and last.lex.form.endswith(language.possessive_clitic):
            names = (match.name for match in look_up(words, last, Setting(self.setting.world)).matches)
            if not any(name and (name.plural or not last.lex.plural) for name in names):
                mended = [*words[:-1], replace(last, text=stem, lex=lexeme(stem, language), possessive=True)]
                if (read := self.read_owner(replace(inner, words=mended)))[-1].names_something:
                    return read
        return self.read_owner(inner)

    def read_owner(self, phrase: Phrase) -> list[Span]:
        """The last is the owner."""
        *apart, owner = read_phrase(phrase, self.setting)
        *more, owner = self.read(owner, None, {})
        return [*apart, *more, *self.as_owner(owner)]

    def as_owner(self, span: Span) -> list[Span]:
        """With its own owner attached."""
        phrase = span.phrase
        if phrase.pronoun:
            return [self.pronoun(span.head, phrase) if span.head else span]
        if phrase.possessor is not None and span.table:
            pronoun = self.pronoun(phrase.possessor, phrase)
            owners = self.kin.candidates(pronoun).ids()
            span = span._replace(possessor=pronoun._replace(absorbed=True), owners=owners)
        span = keep_tagged(constrain(span, self.setting, Stage.PHRASE), self.text, self.setting)
        span, apart = Attacher(self.setting, self.text).attach_owner(span)
        if apart and not span.names_something:  # "the mayor's cat's owner", with no cat, is not the mayor
            return [self.kin.as_unknown(span, apart)]
        return [*apart, span]

    def pronoun(self, word: Word, phrase: Phrase) -> Span:
        kind = self.setting.language.pronouns.get(word.lex.form) or phrase.pronoun
        link, link_start = (phrase.link, phrase.link_start) if phrase.pronoun else ("", -1)
        own = Phrase(phrase.clause, word.start, word.end, proform=word, pronoun=kind, link=link, link_start=link_start)
        span = Span(own, word.start, word.end, [], word)
        if kind != "speaker" and (word.start, word.end) not in self.settled:
            raise _Unsettled(span)
        return self.settled.get((word.start, word.end), span)

    def relate(self, span: Span, said: RelationPhrase, owner: Span, is_borrowed: bool = False) -> list[Span] | None:
        world = self.setting.world
        if not owner.phrase.pronoun and (owner.start, owner.end) in self.settled:
            owner = self.settled[owner.start, owner.end]
        elif owner.table.size > MANY:  # only those that may have the relation, and if need be, the likeliest of those
            having = world.relations.having(kinds_behind(world, said.sense.kind))
            few = owner.table.where(lambda row: row.is_among(having))
            if few.size > MANY:
                raise _Unsettled(owner.with_table(few))
            owner = owner.with_table(few) if few else owner
        return self.kin.relate(span, said, owner, is_borrowed)


def _is_called_so(span: Span, said: RelationPhrase) -> bool:
    """Something has these very words as its own: "the scout leader"."""
    key = said.noun[-1].key
    if span.end < said.noun[-1].end or not span.table:
        return False
    return span.table.any(
        lambda row: not row.match.unexplained and (key in row.profile.name_words or key in row.profile.kinds)
    )


def _ends_in_owner(span: Span) -> bool:
    return any(inner.phrase.link == "of" for inner in span.qualifiers)


def _with_whole_nouns(run: list[Span], setting: Setting) -> list[Span]:
    """The chunker ends a phrase at a preposition, even that of "my father in law" or "my father in law's cane"."""
    joined = run[:1]
    for span in run[1:]:
        first, phrase = joined[-1].phrase, span.phrase
        said = find_relation(first, 0, setting.world) if phrase.link in RELATIONS and first.words else None
        if said is None or said.noun[-1].end <= first.words[-1].end:
            joined.append(span)
        else:
            joined[-1:] = read_phrase(_joined(first, phrase, said.noun), setting)
    return joined


def _joined(first: Phrase, second: Phrase, noun: list[Word]) -> Phrase:
    if second.owner is not None:
        owner = _joined(replace(first, link="", link_start=-1), second.owner, noun)
        return replace(
            second,
            owner=owner,
            start=first.start,
            link=first.link,
            link_start=first.link_start,
            attaches=first.attaches,
        )
    words = {word.start: word for word in (*first.words, *noun, *second.words)}
    return replace(first, words=[words[start] for start in sorted(words)], end=second.end, details=second.details)


def _may_be_a_command(word: Word) -> bool:
    """ "*Text* mom", but not "Zeds mom"."""
    return word.opening and word.lex.tags[:1] in (Pos.VERB, Pos.NOUN) and not word.lex.plural


def _is_named(row: Row) -> bool:
    """By a proper name, or part of one."""
    return row.profile.proper and row.match.tier != "ambiguous_alias" and row.match.name is not None
