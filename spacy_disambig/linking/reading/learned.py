"""Find and read learned aliases. Only the whole alias counts, and an everyday one only as its labels used it.

Where "the beast" is a server, "reboot the beast" means it. "That exam was a beast" and "beast mode" do not.
"""

from collections.abc import Sequence
from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import find_head, split_segments
from spacy_disambig.lang.words import Word, name_key, split_words
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import OUT_OF_SCOPE, HeadMatch, Match
from spacy_disambig.linking.reading.linked import Reader
from spacy_disambig.linking.registry import Stage
from spacy_disambig.linking.retrieval.lookup import constrain_table
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.counts import is_cardinal
from spacy_disambig.mentions.phrase import POINTING, Phrase, Proposal
from spacy_disambig.world.learned import LearnedAlias, find_keys
from spacy_disambig.world.world import World

DEFINITE, INDEFINITE, POSSESSED, BARE = "definite", "indefinite", "possessed", "bare"


def phrases_by_word(chunked: Chunked) -> dict[int, Phrase]:
    """By the offset at which each word starts."""
    return {word.start: phrase for phrase in chunked.phrases_and_owners() for word in phrase.words}


def usage_of(phrase: Phrase | None) -> str:
    if phrase is None:
        return BARE
    if phrase.possessor or phrase.owner:
        return POSSESSED
    if phrase.determiner in POINTING or phrase.quantifier:
        return DEFINITE
    return INDEFINITE if phrase.determiner or phrase.count is not None else BARE


def propose_learned(chunked: Chunked, world: World) -> list[Proposal]:
    learned = world.learned
    if not learned.by_key:
        return []
    found = [(key, said) for key, said in find_keys(chunked.words, learned.lengths) if key in learned.by_key]
    phrases = phrases_by_word(chunked) if found else {}
    return [
        Proposal(said[0].start, said[-1].end, learned=key)
        for key, said in found
        if would_apply(learned.by_key[key], said, phrases.get(said[-1].start), world)
    ]


def would_apply(aliases: Sequence[LearnedAlias], said: Sequence[Word], phrase: Phrase | None, world: World) -> bool:
    """`phrase` is the chunker's, in which the words end."""
    if world.named(name_key(said)):  # the author's names come first
        return False
    if world.language.is_bare:  # nothing is known of its grammar
        return True
    if phrase is not None and _modifies_another(said[-1], phrase, world):
        return False
    if not aliases[0].everyday:
        return True
    if phrase is None or phrase.stated or (phrase.maybe_verb and phrase.words[0] is said[-1]):
        return False
    usage, seen = usage_of(phrase), {usage for alias in aliases for usage in alias.usage}
    is_plural = any(word.lex.plural for word in said)
    was_plural = any(word.lex.plural for word in split_words(aliases[0].text, world.language))
    is_counted = INDEFINITE in seen or phrase.quantifier  # only then has it both numbers
    if is_plural != was_plural and not is_counted:
        return False
    is_terse = usage == BARE and phrase.clause.imperative and not phrase.link and DEFINITE in seen
    return usage in seen or is_terse or (usage == DEFINITE and seen != {BARE})


def _modifies_another(last: Word, phrase: Phrase, world: World) -> bool:
    """A property is no other thing: "the zorb status"."""
    after = next((word for word in phrase.words if word.start > last.start), None)
    if after is None or last.possessive or world.language.grammar.head_first:
        return False
    tags = after.lex.tags
    is_property = Pos.QUALITY in tags and Pos.THING not in tags and not last.lex.tags
    return (tags[:1] in ("", Pos.NOUN) or Pos.THING in tags) and Pos.GERUND not in tags and not is_property


def read_learned(phrase: Phrase, proposal: Proposal, setting: Setting, read: Reader) -> list[Span]:
    """The words before the alias are compared with each entity, as they are before an author's name."""
    world, scope = setting.world, setting.scope
    own = phrase.words_around(proposal)[1]
    head = find_head(split_segments(own, world.language)[0].words or own, world.language)
    matches = {}
    for alias in world.learned.by_key[proposal.learned]:
        row = world.rows[alias.entity]
        conflict = OUT_OF_SCOPE if scope is not None and row not in scope else None
        matches[row] = Match("ambiguous_alias", HeadMatch.NAME, whole=True, conflict=conflict, origin=alias)
    table = Table.of_matches(world, matches)
    others, phrase = _set_apart(phrase, proposal, table, setting, read)
    if before := phrase.words_around(proposal)[0]:
        said = Said(before, world)
        table = table.compared(lambda row: compare_words(row, said, row.match._replace(whole=False)))
    table = constrain_table(table, setting, Stage.WORDS, Stage.COVERAGE)
    if not table and (by_words := read(replace(phrase, chosen=None), setting))[-1].table:
        return [*others, *by_words]
    return [*others, Span(phrase, phrase.start, phrase.end, phrase.words, head, table)]


def _set_apart(
    phrase: Phrase, proposal: Proposal, table: Table, setting: Setting, read: Reader
) -> tuple[list[Span], Phrase]:
    """Take a verb, a recipient and a count out of the phrase: "*restart* zorb", "give *Gregor three* zorbs"."""
    before, own = phrase.words_around(proposal)
    if not before:
        return [], phrase
    if is_cardinal(before[-1]) and phrase.count is None and phrase.determiner != Role.DEFINITE:
        count = before.pop()
        phrase = replace(phrase, words=[*before, *own], count=count.lex.number)
        if not before:
            return [], phrase
    said = Said(before, setting.world)
    if table.any(lambda row: not ((match := compare_words(row, said, row.match)).unexplained or match.conflict)):
        return [], phrase
    first, second = phrase.parted_at(proposal)
    spans = read(replace(first, count=None), setting)
    is_recipient = spans[-1].is_person and phrase.clause.verb in setting.language.commands.first_roles
    if is_recipient or (phrase.maybe_verb and len(before) == 1):
        return spans, replace(second, count=phrase.count)
    return [], phrase
