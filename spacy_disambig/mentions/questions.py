"""Find where the subject of a question ends: "does the stunt kite | ship abroad", "is the rain jacket | waterproof".

A word at a time, "ship" and "waterproof" look like more of the name. But the question would lack its verb or its
predicate without them, so they are marked before the tagger sees them.
"""

from itertools import pairwise, takewhile

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.mentions.leads import opener_before
from spacy_disambig.mentions.tagging import DETERMINERS, EDGE, HELPERS, LONGEST_REQUEST
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.world.vocabulary import Vocabulary

_ARTICLES = DETERMINERS - {Role.DEMONSTRATIVE}  # "is that wall safe?" may ask either thing
_ENDS = frozenset({Role.STOP, Role.PAUSE, Role.COMMA, Role.BREAK, Role.FILLER, Role.QUESTION})
_GOES_ON = HELPERS | {Role.VERB, Role.AND, Role.RELATIVE, Role.PROFORM}


def mark_predicates(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> None:
    """Such a word becomes a verb or a filler."""
    for i in [i for i, token in enumerate(tokens) if token.role in HELPERS]:
        if not _opens_question(tokens, i, language):
            continue
        helper, start = tokens[i], i + 1 + (i + 1 < len(tokens) and tokens[i + 1].role in _ARTICLES)
        run = list(takewhile(lambda token: token.role == NOUN, tokens[start : start + LONGEST_REQUEST]))
        after = tokens[start + len(run)] if start + len(run) < len(tokens) else EDGE
        if len(run) < 2 or after.role in _GOES_ON or after.first.joined:
            continue
        if helper.role == Role.BE:
            if _is_predicate(run, after, vocabulary):
                run[-1].role = Role.FILLER
        elif start > i + 1 or Pos.BASE_FORM not in run[0].tags or run[0].first.capital:
            verb = _find_verb(helper, run, after, vocabulary)
            if verb is not None and helper.form not in language.having_verbs:
                verb.role = Role.VERB


def _opens_question(tokens: list[Token], i: int, language: Language) -> bool:
    if i and tokens[i - 1].role == Role.QUESTION:
        return tokens[i].role != Role.BE  # "where is the wall safe" needs no more
    before = opener_before(tokens, i, language)
    return before is not None and (before <= 0 or tokens[before].role not in (Role.AND, Role.BUT))


def _stands_apart(before: Token, token: Token, vocabulary: Vocabulary) -> bool:
    """Nothing ties it to the word before it."""
    word, last = token.first, before.words[-1]
    if len(token.words) > 1 or token.chosen or word.capital or word.joined or word.possessive or last.possessive:
        return False
    return word.text.isalpha() and (last.key, word.key) not in vocabulary.pairs


def _is_predicate(run: list[Token], after: Token, vocabulary: Vocabulary) -> bool:
    last = run[-1]
    if not _stands_apart(run[-2], last, vocabulary):
        return False
    if last.first.key in vocabulary.heads and after.role not in _ENDS:
        return False  # "is the old safe in the hall"
    if after.role == Role.STOP and last.first.key not in vocabulary.words:
        return last.first.lex.number is None
    if not last.tags:
        return after.role in _ENDS and last.first.key not in vocabulary.words
    return last.tags[0] == Pos.ADJECTIVE and last.first.lex.number is None and after.role in (*_ENDS, Role.LINK)


def _find_verb(helper: Token, run: list[Token], after: Token, vocabulary: Vocabulary) -> Token | None:
    """The first word that is mostly a verb, or else the last that can be one."""
    may_command = helper.role == Role.AUXILIARY and Pos.BASE_FORM in helper.tags  # "do the wash"
    verbs = [
        token
        for (before, token), following in zip(pairwise(run), [*run[2:], after], strict=True)
        if Pos.BASE_FORM in token.tags and _stands_apart(before, token, vocabulary) and not following.first.joined
        if before.words[-1].lex.plural or not may_command
    ]
    usual = (token for token in verbs if token.tags[0] == Pos.VERB and token.first.key not in vocabulary.heads)
    if verb := next(usual, None):
        return verb
    # As in "does the oil can in the shed leak".
    is_qualified = bool(verbs) and verbs[-1] is run[-1] and after.role == Role.LINK
    return verbs[-1] if verbs and not is_qualified else None
