"""Hold a phrase against one entity: first its head and any whole name, then the words that are left."""

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.attributes import is_plain_trait
from spacy_disambig.linking.comparison.nouns import classifying_attributes
from spacy_disambig.linking.comparison.said import NGram, Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import NOT_MEANT, HeadMatch, Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.types import TIERS, Tier
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.profile import Name, Profile

_NO_MATCH = Match(conflict=NOT_MEANT)


def compare_phrase(row: Row, said: Said, head: Word | None, stops_early: bool = False) -> Match:
    """With no head ("the red one"), every word is a modifier. `stops_early` is as for `compare_words`."""
    if head is None:
        match = compare_words(row, said, stops_early=stops_early)
        return match if match.matched else _NO_MATCH
    profile = row.profile
    match, used = _compare_names(row, profile, said, head)
    if match.head == HeadMatch.NONE:
        return _NO_MATCH
    if match.head != HeadMatch.NAME and _is_a_value(said) and profile.proper and head.key not in profile.kinds:
        return _NO_MATCH  # "Ambury" is a town on record, not a short name for Ambury Inn
    if _is_its_id(row, said):
        match = match._replace(tier="exact_id", head=HeadMatch.NAME, whole=True)
    match = compare_words(row, said, match, used, stops_early or match.head == HeadMatch.MODIFIER)
    if match.head == HeadMatch.MODIFIER and (
        match.conflict or match.unexplained or not (head.lex.tags[:1] == Pos.NOUN or _are_its_own(profile, said))
    ):
        return _NO_MATCH  # "harp" can stand for the harp stool, but "the old harp" is something else
    return match


def _compare_names(row: Row, profile: Profile, said: Said, head: Word) -> tuple[Match, set[int]]:
    """With the positions of the words that this accounts for."""
    position = next(i for i, word in enumerate(said.words) if word is head)
    level, used = _compare_head(head, profile, said), {position}
    best: tuple[Name | None, Tier] = None, "partial_name"
    whole = False
    names = [ngram for ngram in said.names if ngram.key in profile.names]
    around_head = [ngram for ngram in names if position in ngram.positions]
    # In "the Kingfisher tavern", the head only says what kind of thing the name belongs to.
    for ngram in (*around_head[:1], *(names[:1] if level == HeadMatch.NOUN or around_head else ())):
        if found := _best_name(row, ngram, said):
            if best[0] is None or (len(ngram.positions) > len(used) and position not in ngram.positions):
                best = found
            if level != HeadMatch.NAME or not used.issuperset(ngram.positions):
                whole = len(ngram.positions) == len(said.words)
            level = HeadMatch.NAME
            used.update(ngram.positions)
        elif position in ngram.positions:
            level = min(level, HeadMatch.NOUN)
    return Match(best[1], level, best[0], whole), used


def _compare_head(head: Word, profile: Profile, said: Said) -> HeadMatch:
    key, language = head.key, said.language
    if is_label(head):
        return HeadMatch.NONE
    if key in profile.heads or key in profile.kinds:
        return HeadMatch.NOUN
    if _is_its_class(key, profile, said):
        return HeadMatch.NOUN
    if key in profile.second_heads:
        return HeadMatch.SECOND_NOUN
    is_shop_name = head.possessive and profile.proper  # "Tanner's", for Tanner's Grill
    if (key in profile.landmarks and not is_shop_name) or head.lex.number is not None:
        return HeadMatch.NONE
    words = language.synonyms.get(key, (key,))
    if not (profile.adjectives.isdisjoint(words) and profile.name_words.isdisjoint(words)):
        return HeadMatch.MODIFIER
    is_trait = key in language.contrasts and any(is_plain_trait(word, profile, language) for word in words)
    return HeadMatch.MODIFIER if is_trait else HeadMatch.NONE


def _is_its_class(key: str, profile: Profile, said: Said) -> bool:
    """ "The dwarf", for `race: dwarf`. Such a value is as good as a subtype, if it is a noun and the whole value."""
    world = said.world
    if not (valued := world.attributes_with(key)):
        return False
    names = classifying_attributes(said.language).intersection(valued)
    if not names or key in said.language.contrasts or not said.language.nouns.sorts(key):
        return False
    names = names.intersection(profile.attributes_having(key))
    return bool(names) and (len(world.having(key)) > MANY or any(key in profile.values[name] for name in names))


def _best_name(row: Row, ngram: NGram, said: Said) -> tuple[Name, Tier] | None:
    """The best of the entity's names with this key. A singular is only part of a plural name: "button", "buttons"."""
    plural = any(said.words[i].lex.plural for i in ngram.positions)
    names = [(name, row.tier_of(ngram.key, name)) for name in row.profile.names[ngram.key] if plural or not name.plural]
    return min(names, key=lambda named: (named[0].plural != plural, TIERS.index(named[1])), default=None)


def _is_a_value(said: Said) -> bool:
    return said.words[0].capital and bool(said.world.attributes_with(said.ngrams[0].key))


def _are_its_own(profile: Profile, said: Said) -> bool:
    keys = (said.words[i].key for i in said.content)
    return all(
        any(word in profile.name_words or profile.has_trait(word) for word in said.language.synonyms.get(key, (key,)))
        for key in keys
    )


def _is_its_id(row: Row, said: Said) -> bool:
    """An id that is also a shared word ("guests") competes like any alias."""
    if said.as_an_id is None or not row.is_among((said.as_an_id,)):
        return False
    key = said.ngrams[0].key
    return all(other == row.index for other in said.world.named(key)) and not said.world.is_shared_word(row.index, key)
