"""Hold a phrase against one entity: first its head and any whole name, then the words that are left."""

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.attributes import is_plain_trait
from spacy_disambig.linking.comparison.nouns import classifying_attributes
from spacy_disambig.linking.comparison.said import NGram, Said
from spacy_disambig.linking.comparison.words import compare_words, may_all_be_true
from spacy_disambig.linking.match import NOT_MEANT, HeadMatch, Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.types import TIERS, Tier
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.profile import Name, Profile

_NO_MATCH = Match(conflict=NOT_MEANT)
_NAME, _NOUN, _SECOND_NOUN, _MODIFIER, _NONE = HeadMatch  # an enum's members are slow to look up
_BY_HEAD = [Match(head=level) for level in HeadMatch]


def compare_modifiers(row: Row, said: Said) -> Match:
    """For a phrase with no head: "the red one"."""
    match = compare_words(row, said)
    return match if match.matched else _NO_MATCH


class HeadedPhrase:
    """Words with a head, and what can be worked out about it once for all the entities."""

    def __init__(self, said: Said, head: Word) -> None:
        words, world = said.words, said.world
        self.said, self.head, self.key = said, head, head.lex.key
        self.position = [word is head for word in words].index(True)
        self.is_label = is_label(head)
        self.is_value = words[0].capital and bool(world.attributes_with(name_key(words)))
        # The entity that has these very words as its id.
        self.as_id = world.rows.get("".join([("-" if word.joined else " ") + word.text for word in words])[1:])

    def compare(self, row: Row, stops_early: bool = False) -> Match:
        """`stops_early` is as for `compare_words`."""
        said, profile = self.said, row.profile
        level = self._compare_head(profile)
        match, used = _BY_HEAD[level], {self.position}
        if said.names and (names := [ngram for ngram in said.names if ngram.key in profile.names]):
            match, used = self._compare_names(row, names, level)
            level = match.head
        if level is _NONE:
            return _NO_MATCH
        if self.is_value and level is not _NAME and profile.proper and self.key not in profile.kinds:
            return _NO_MATCH  # "Ambury" is a town on record, not a short name for Ambury Inn
        if self.as_id is not None and row.is_among((self.as_id,)) and _is_only_an_id(row, said):
            match, level = match._replace(tier="exact_id", head=_NAME, whole=True), _NAME
        if level is not _MODIFIER:
            return compare_words(row, said, match, used, stops_early)
        # "Harp" can stand for the harp stool, but "the old harp" is something else.
        if self.head.lex.tags[:1] != Pos.NOUN and not _are_its_own(profile, said):
            return _NO_MATCH
        match = compare_words(row, said, match, used, stops_early=True)
        return _NO_MATCH if match.conflict or match.unexplained else match

    def may_fit(self, row: Row) -> bool:
        """A cheap test. If it fails, the head is no noun of the entity's, or another word is not true of it."""
        key, profile = self.key, row.profile
        is_noun = key in profile.name_words or key in profile.kinds or (self._classes and self._is_its_class(profile))
        if not (is_noun or self.as_id is not None or self.head.lex.role or key in self.said.language.roles):
            return False
        return len(self.said.words) == 1 or may_all_be_true(row, self.said, self.position)

    def _compare_names(self, row: Row, names: list[NGram], level: HeadMatch) -> tuple[Match, set[int]]:
        """With the positions of the words that this accounts for."""
        said, position = self.said, self.position
        best: tuple[Name | None, Tier] = None, "partial_name"
        whole, used = False, {position}
        tried = [ngram for ngram in names if position in ngram.positions][:1]
        # In "the Kingfisher tavern", the head only says what kind of thing the name belongs to.
        if (tried or level is _NOUN) and names[0] not in tried:
            tried.append(names[0])
        for ngram in tried:
            if found := _best_name(row, ngram, said):
                if best[0] is None or (len(ngram.positions) > len(used) and position not in ngram.positions):
                    best = found
                if level is not _NAME or not used.issuperset(ngram.positions):
                    whole = len(ngram.positions) == len(said.words)
                level = _NAME
                used.update(ngram.positions)
            elif position in ngram.positions:
                level = min(level, _NOUN)
        return Match(best[1], level, best[0], whole), used

    def _compare_head(self, profile: Profile) -> HeadMatch:
        key, head, language = self.key, self.head, self.said.language
        if self.is_label:
            return _NONE
        if key in profile.heads or key in profile.kinds or (self._classes and self._is_its_class(profile)):
            return _NOUN
        if key in profile.second_heads:
            return _SECOND_NOUN
        is_shop_name = head.possessive and profile.proper  # "Tanner's", for Tanner's Grill
        if (key in profile.landmarks and not is_shop_name) or head.lex.number is not None:
            return _NONE
        words = language.synonyms.get(key, (key,))
        if not (profile.name_words.isdisjoint(words) and profile.adjectives.isdisjoint(words)):
            return _MODIFIER
        is_trait = key in language.contrasts and any(is_plain_trait(word, profile, language) for word in words)
        return _MODIFIER if is_trait else _NONE

    @lazy
    def _classes(self) -> frozenset[str]:
        """The attributes such as `race` that have the head as a whole value, if it is a noun."""
        key, language = self.key, self.said.language
        names = classifying_attributes(language).intersection(self.said.world.attributes_with(key))
        return names if names and key not in language.contrasts and language.nouns.sorts(key) else frozenset()

    def _is_its_class(self, profile: Profile) -> bool:
        """ "The dwarf", for `race: dwarf`. Such a value is as good as a subtype."""
        key = self.key
        names = self._classes.intersection(profile.attributes_having(key))
        return bool(names) and (len(self.said.world.having(key)) > MANY or any(key in profile.values[n] for n in names))


def _best_name(row: Row, ngram: NGram, said: Said) -> tuple[Name, Tier] | None:
    """The best of the entity's names with this key. A singular is only part of a plural name: "button", "buttons"."""
    plural = True in [said.words[i].lex.plural for i in ngram.positions]
    names = [(name, row.tier_of(ngram.key, name)) for name in row.profile.names[ngram.key] if plural or not name.plural]
    if len(names) == 1:
        return names[0]
    return min(names, key=lambda named: (named[0].plural != plural, TIERS.index(named[1])), default=None)


def _are_its_own(profile: Profile, said: Said) -> bool:
    keys = (said.words[i].key for i in said.content)
    return all(
        any(word in profile.name_words or profile.has_trait(word) for word in said.language.synonyms.get(key, (key,)))
        for key in keys
    )


def _is_only_an_id(row: Row, said: Said) -> bool:
    """An id that is also a shared word ("guests") competes like any alias."""
    key = name_key(said.words)
    return all(other == row.index for other in said.world.named(key)) and not said.world.is_shared_word(row.index, key)
