"""Gather tagged tokens into phrases: "all | the red buttons", "in | the hall", "except | Elena's one"."""

from bisect import insort
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import is_position, noun_of
from spacy_disambig.lang.words import Word, is_article, is_mark
from spacy_disambig.mentions.counts import is_cardinal
from spacy_disambig.mentions.phrase import (
    DEEPEST_NESTING,
    LONGEST_PHRASE,
    Clause,
    ParseHints,
    Phrase,
    Proposal,
)
from spacy_disambig.mentions.tagging import DETERMINERS, EDGE, HELPERS, LONGEST_REQUEST
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.world.vocabulary import Vocabulary

_NO_CLAUSE = Clause(sentence=-1)
_VERBS = HELPERS | {Role.VERB}
_RELATING = ("in", "near", "from", "of", "with", "facing")


class Gatherer:
    def __init__(self, vocabulary: Vocabulary, language: Language, hints: ParseHints) -> None:
        self.vocabulary = vocabulary
        self.language = language
        self.hints = hints
        self.phrases: list[Phrase] = []
        self.open = Phrase(_NO_CLAUSE)
        self.tagged: list[Token] = []  # the clause's tokens
        self.before = Role.STOP  # the role of the last token
        self.attaches = False
        self.described: Phrase | None = None  # the phrase whose relative clause is being read
        self.degree: Token | None = None
        self.owners = 0
        self.denies_what_follows = False

    def read_clause(self, clause: Clause, tagged: list[Token], following: Iterator[Token]) -> None:
        """`following` gives the token after each."""
        self.open.clause, self.tagged = clause, tagged
        for token in tagged:
            role, after, described = token.role, next(following), self.described
            if described is not None and role in (NOUN, Role.VERB) and len(described.details) < LONGEST_PHRASE:
                described.details += token.words
            if token.chosen is not None:
                self.read_chosen(token, token.chosen)
            elif token.is_count:
                self.read_count(token)
            else:
                _READERS.get(role, Gatherer.read_separator)(self, token, after)
            if role != Role.FILLER:
                self.before = role
        self.end_clause()

    def read_degree(self, token: Token, after: Token) -> None:
        if self.stands_for_more(token, after.role):
            self.add_pronoun(token, "it")
        else:
            self.degree = token

    def read_their(self, token: Token, after: Token) -> None:
        (self.read_pronoun if self.is_recipient(token, after) else self.read_determiner)(token, after)

    def read_conjunction(self, token: Token, after: Token) -> None:
        if self.described is not None and after.role in _VERBS:
            self.close()  # "who has a cap and is old", unless a new clause begins
        else:
            self.read_link(token, after)

    def read_pause(self, token: Token, after: Token) -> None:
        if self.open.clause.verb or self.open.clause.prose:
            self.read_separator(token, after)
        else:  # "the sailor (top row)"
            self.read_link(Token(token.words, token.first, Role.COMMA, token.form, token.tags), after)

    def read_pronoun(self, token: Token, after: Token) -> None:
        if token.form in self.language.pronouns:
            self.add_pronoun(token, self.language.pronouns[token.form])
        else:
            self.read_separator(token, after)

    def read_relative(self, token: Token, after: Token) -> None:
        self.close()
        self.described = self.phrases[-1] if self.attaches else None

    def read_demonstrative(self, token: Token, after: Token) -> None:
        (self.read_relative if after.role in _VERBS and self.has_words else self.read_determiner)(token, after)

    def read_facing(self, token: Token, after: Token) -> None:
        self.read_link(token, after)
        self.read_content(token, after)

    @property
    def has_words(self) -> bool:
        phrase = self.open
        return bool(phrase.words or phrase.proform or phrase.comparison)

    def extend(self, token: Token) -> None:
        if self.open.start < 0:
            self.open.start = token.first.start
        if token.first.start < token.words[-1].end or self.open.end < 0:  # an unsaid word takes up no text
            self.open.end = token.words[-1].end

    def close(self) -> None:
        phrase, self.degree = self.open, None
        if phrase.start < 0 and phrase.link_start < 0 and not phrase.determiner:
            phrase.stated = phrase.negated = False  # nothing else was said, so it will do for the next one
            return
        if phrase.owner is not None and not self.has_words:  # "Gregor's", with no noun after it
            phrase = replace(phrase.owner, link=phrase.link, link_start=phrase.link_start, attaches=phrase.attaches)
        elif phrase.determiner == Role.THEIR and phrase.possessor is not None and not self.has_words:  # "ask her"
            phrase.proform, phrase.possessor, phrase.determiner = phrase.possessor, None, ""
            phrase.pronoun = self.language.pronouns[phrase.proform.lex.form]
        if phrase.words or phrase.proform or phrase.comparison:
            self.phrases.append(phrase)
            self.attaches = True
        self.open, self.owners = Phrase(phrase.clause), 0

    def end_clause(self) -> None:
        clause = self.open.clause
        ends_in_predicate = clause.asks_whether and self.has_words and self.before != Role.STOP
        self.close()
        if ends_in_predicate:
            self.phrases[-1].predicate = True
        if self.before == Role.LINK:  # "put the lights in the hall on" moves nothing
            clause.verb = ""
        self.attaches, self.described = False, None

    def add_subject(self, verb: Word) -> None:
        kind = "they" if verb.lex.plural else "any"
        insort(
            self.phrases,
            Phrase(self.open.clause, verb.start, verb.end, proform=verb, pronoun=kind),
            key=attrgetter("start"),
        )

    def read_content(self, token: Token, after: Token) -> None:
        word = token.first
        is_full = len(self.open.words) + len(token.words) > LONGEST_PHRASE or token.role == Role.CODE
        is_full = is_full or (word.lex.number is not None and self.opens_gift(word, after))
        if self.open.proform or self.open.chosen or self.before == Role.FACING or (is_full and self.has_words):
            self.close()
        if self.before == Role.DEMONSTRATIVE and self.open.clause.prose and word.marked_as_name:
            self.open.start, self.open.determiner = -1, ""  # "I know that Elena ..."
        self.extend(token)
        phrase, single = self.open, len(token.words) == 1
        if single and self.is_comparison(word, after):
            lowers = self.degree is not None and self.degree.form in self.language.lowering_degrees
            shown = word if self.degree is None else replace(word, start=self.degree.first.start)
            phrase.comparison, phrase.start = (shown, lowers), min(phrase.start, shown.start)
        elif word.lex.number is not None and single and not phrase.words and _is_count(word, after, self.language):
            phrase.count = word.lex.number
        else:
            phrase.maybe_verb = phrase.maybe_verb or (token.maybe_verb and not phrase.words)
            phrase.words += token.words if single else [word for word in token.words if not is_mark(word)]
        self.degree = None
        last = token.words[-1]
        if last.possessive and (last.key, after.first.key) not in self.vocabulary.pairs:
            self.start_possessed()
        elif token.role == Role.CODE:
            self.close()

    def read_chosen(self, token: Token, span: Proposal) -> None:
        if self.open.proform or self.open.chosen or self.before == Role.FACING:
            self.close()
        self.extend(token)
        phrase = self.open
        phrase.words += [word for word in token.words if not is_mark(word)]
        phrase.chosen, phrase.start, phrase.end = span, min(phrase.start, span.start), max(phrase.end, span.end)
        if token.words[-1].possessive:
            self.start_possessed()

    def is_comparison(self, word: Word, after: Token) -> bool:
        if self.degree is None and (Pos.COMPARATIVE not in word.lex.tags or word.key in self.vocabulary.words):
            return False
        language, phrase = self.language, self.open
        if not any(word.lex.root in scale.ranks for scale in language.scales):
            return False
        is_in_phrase = after.role in (NOUN, Role.PROFORM) or (phrase.determiner and not phrase.words)
        is_placed = after is not EDGE and is_position([word, after.first], language)
        return bool(is_in_phrase or language.grammar.head_first) and not is_placed

    def start_possessed(self) -> None:
        """What came before the owner ("in all Gregor's ...") belongs to the thing owned."""
        if self.owners >= DEEPEST_NESTING or not self.open.words:
            self.close()
            return
        owner = self.open
        self.open = Phrase(owner.clause, owner.start, owner.end, owner=owner, determiner=Role.DEFINITE)
        self.open.link, self.open.link_start, self.open.attaches = owner.link, owner.link_start, owner.attaches
        self.open.quantifier, owner.quantifier, owner.link = owner.quantifier, "", ""
        self.owners += 1

    def read_count(self, token: Token) -> None:
        if token.role == Role.FILLER:  # it follows what it counts: "arrows x10"
            self.open.count = token.count
            self.close()
            return
        if self.has_words:
            self.close()
        self.extend(token)
        phrase = self.open
        phrase.count = token.count
        phrase.is_share = token.count is None
        if is_article(token.first) and not phrase.determiner:
            phrase.determiner = token.first.lex.role

    @property
    def is_giving(self) -> bool:
        return self.open.clause.verb in self.language.commands.first_roles and not self.open.link

    def opens_gift(self, number: Word, after: Token) -> bool:
        """ "Give Ada | two more", "give Ada | two of them". Before a noun, the number may still be a label."""
        if not (self.is_giving and self.open.words) or (self.open.words[-1].key, number.key) in self.vocabulary.pairs:
            return False
        is_partitive = is_cardinal(number) and self.language.links.get(after.form) == "of"
        return is_partitive or _counts_more(number, after, self.language)

    def stands_for_more(self, token: Token, next_role: str) -> bool:
        """ "Buy two more" is about what was last named, as "it" would be."""
        phrase = self.open
        is_asked = phrase.clause.imperative or phrase.clause.is_led or not phrase.clause.verb
        is_counted = phrase.count is not None and not self.has_words and token.form in self.language.commands.more
        return is_counted and is_asked and not phrase.clause.prose and next_role not in (NOUN, Role.MEASURE)

    def is_recipient(self, token: Token, after: Token) -> bool:
        """ "Give her gold" and "sell her two arrows", but "give her gold to Ada"."""
        if token.form not in self.language.object_pronouns or self.before != Role.VERB or not self.is_giving:
            return False
        is_counted = after.is_count or is_cardinal(after.first)
        if not (is_counted or self.open.clause.verb in self.language.commands.needing_recipient):
            return False
        later = [other for other in self.tagged[:LONGEST_REQUEST] if other.first.start > token.first.start]
        has_another = any(other.role in DETERMINERS and last.role == NOUN for last, other in pairwise(later))
        return not (has_another or any(self.language.links.get(other.form) == "to" for other in later))

    def add_pronoun(self, token: Token, kind: str) -> None:
        if self.open.start >= 0 and (self.has_words or (self.open.determiner and self.open.count is None)):
            self.close()
        self.extend(token)
        self.open.proform, self.open.pronoun = token.first, kind
        self.close()
        self.attaches = False

    def read_proform(self, token: Token, after: Token) -> None:
        if token.role == Role.PROFORM and not self.has_words and not (self.open.determiner or self.open.other):
            self.extend(token)  # "one key", "one of the keys"
            self.open.count = 1
            return
        if (token.role != Role.PROFORM and self.has_words) or self.open.proform or self.open.chosen:
            self.close()
        if token.role == Role.HERE:
            self.open.link, self.open.attaches = "in", self.attaches
            self.open.link_start = token.first.start if self.open.link_start < 0 else self.open.link_start
        self.extend(token)
        self.open.proform, self.open.maybe_verb = token.first, self.open.maybe_verb and len(self.open.words) > 1
        if token.role == Role.EVERYTHING:
            self.open.quantifier = Role.ALL

    def read_determiner(self, token: Token, after: Token) -> None:
        if (
            token.role in (Role.ALL, Role.BOTH)
            and self.before in (Role.PRONOUN, Role.SUBJECT)
            and after.role not in (NOUN, *DETERMINERS)
        ):
            if self.phrases and self.phrases[-1].pronoun == "they":  # "take them all"
                self.phrases[-1].end, self.phrases[-1].quantifier = token.first.end, token.role
            return
        if self.open.one_of and not self.open.words:
            return
        if self.has_words or ((self.open.owner or self.open.possessor) and token.role != Role.OTHER):
            self.close()
        if self.open.determiner == Role.DEMONSTRATIVE:  # "I think that the ..."
            self.open.start = -1
        self.extend(token)
        if token.role == Role.OTHER:
            self.open.other = True
        elif token.role in DETERMINERS:
            self.open.determiner, self.open.other = token.role, token.form in self.language.another
            if token.form in self.language.negating_determiners:  # "with a scar and no hat"
                self.open.stated, self.open.determiner_denies = False, True
                self.open.negated = self.open.negated or self.open.link in ("and", "apart", "with")
            self.open.possessor = token.first if token.form in self.language.pronouns else None
        else:
            self.open.quantifier = token.role
            if token.role == Role.ALL and after.role not in (NOUN, Role.PROFORM, Role.OTHER, *DETERMINERS):
                self.open.proform = token.first

    def read_link(self, token: Token, after: Token) -> None:
        link = self.language.links[token.form] if token.role == Role.LINK else token.role
        phrase = self.open
        if link == "of" and phrase.comparison and not (phrase.words or phrase.one_of):
            phrase.proform, phrase.one_of = None, True
            return
        if link == "of" and self.is_partitive(phrase):
            phrase.proform, phrase.count = None, phrase.words[0].lex.number if phrase.words else phrase.count
            phrase.words = []
            return
        if link == "not" and (self.before in HELPERS or self.before == Role.SUBJECT):
            phrase.negated, phrase.stated = phrase.link in ("is", "with"), False
            return
        is_denied = self.before == Role.NOT and phrase.link == "not"
        is_denied = is_denied and (self.denies_what_follows or (link in ("with", "facing") and self.attaches))
        if phrase.link in ("except", "not") and not self.has_words and link in _RELATING and not is_denied:
            return  # "except in the study" is still an exception
        negated = token.form in self.language.negating_links or (not self.has_words and (is_denied or phrase.negated))
        self.denies_what_follows = link == "not" and self.has_words  # "the lights not in the hall"
        is_stated = phrase.stated and link == "in" and not self.has_words  # "the sailor is in the top row"
        is_carried = token.form in self.language.negation_carriers and phrase.negated
        self.close()
        self.open.negated = is_carried or (negated and link in _RELATING)
        self.open.determiner_denies = self.open.negated and token.words[-1].key in self.language.negating_determiners
        if link == Role.BUT:
            link = "except" if self.attaches and self.follows_a_set() else "apart"
        if link in (Role.AND, Role.COMMA):
            ends_rejection = link == Role.COMMA and bool(self.phrases) and self.phrases[-1].link == "not"
            link, self.described = "apart" if ends_rejection else "and", None
        self.open.link, self.open.link_start = link, token.first.start
        self.open.stated = is_stated
        self.open.attaches = self.attaches and token.first.start not in self.hints.verb_links

    def is_partitive(self, phrase: Phrase) -> bool:
        """ "All of the keys" and "two of the keys" are one phrase each."""
        if phrase.words:
            return len(phrase.words) == 1 and phrase.words[0].lex.number is not None and not phrase.words[0].lex.ordinal
        return bool(phrase.quantifier or phrase.count) and phrase.owner is None

    def follows_a_set(self) -> bool:
        recent = (phrase for phrase in self.phrases[-DEEPEST_NESTING:] if phrase.clause is self.open.clause)
        return any(
            phrase.quantifier or phrase.determiner == Role.INDEFINITE or (phrase.words and phrase.words[-1].lex.plural)
            for phrase in recent
        )

    def read_separator(self, token: Token, after: Token) -> None:
        role, phrase = token.role, self.open
        follows_noun = phrase.start >= 0 and self.has_words
        if role == Role.FILLER and not follows_noun:
            return  # "the very big drum", "and also the lamp"
        was_negated = phrase.negated and not follows_noun
        self.close()
        language = self.language
        if (
            follows_noun
            and role == Role.VERB
            and (Pos.GERUND in token.tags or (Pos.PAST in token.tags and not self.open.clause.prose))
        ):
            self.described = self.phrases[-1]  # "the rope lying on the pier"
            self.described.details += token.words
        elif self.described is None:
            if role != Role.FILLER and role != Role.MEASURE:
                is_copula = role == Role.BE or token.form in language.having_verbs
                self.attaches, self.open.stated = False, is_copula and token.form not in language.negating_helpers
            return
        if role in HELPERS and not follows_noun:  # "the lever that is red"
            link = "with" if token.form in language.having_verbs else "is"
            self.open.link, self.open.link_start, self.open.attaches = link, self.described.end + 1, True
            self.open.negated = was_negated or token.form in language.negating_helpers
        elif role == Role.VERB and token.first.lex.root in language.wearing_verbs:
            self.open.link, self.open.link_start, self.open.attaches = "with", self.described.end + 1, True
            self.open.negated = was_negated


# By a token's role. Any other role separates phrases.
_READERS: dict[str, Callable[[Gatherer, Token, Token], None]] = {
    **dict.fromkeys((NOUN, Role.CODE), Gatherer.read_content),
    **dict.fromkeys((*DETERMINERS, Role.ALL, Role.BOTH, Role.OTHER), Gatherer.read_determiner),
    **dict.fromkeys((Role.LINK, Role.COMMA, Role.EXCEPT, Role.NOT), Gatherer.read_link),
    **dict.fromkeys((Role.AND, Role.BUT), Gatherer.read_conjunction),
    **dict.fromkeys((Role.SUBJECT, Role.PRONOUN, Role.FILLER), Gatherer.read_pronoun),
    **dict.fromkeys((Role.PROFORM, Role.EVERYTHING, Role.HERE), Gatherer.read_proform),
    Role.THEIR: Gatherer.read_their,
    Role.DEMONSTRATIVE: Gatherer.read_demonstrative,
    Role.RELATIVE: Gatherer.read_relative,
    Role.DEGREE: Gatherer.read_degree,
    Role.PAUSE: Gatherer.read_pause,
    Role.FACING: Gatherer.read_facing,
}


def _counts_more(word: Word, after: Token, language: Language) -> bool:
    return after.form in language.commands.more and is_cardinal(word)


def _is_count(word: Word, after: Token, language: Language) -> bool:
    """ "Three big pebbles" is counted; in "the 7 key" the number is a label."""
    if not is_cardinal(word) or after.role != NOUN or after.first.joined:
        return _counts_more(word, after, language)
    return noun_of(after.words, language).lex.plural or after.tags[:1] == Pos.ADJECTIVE
