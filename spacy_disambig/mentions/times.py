"""Group a count that is written as in an order: "3x rope", "2 x tent", "arrows x10". With a capital, it is a model."""

import re

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.mentions.tagging import DETERMINERS, EDGE
from spacy_disambig.mentions.tokens import NOUN, Token
from spacy_disambig.world.vocabulary import Vocabulary

_TIMES = re.compile(r"([^\W\d])([0-9]{1,9})|([0-9]{1,9})([^\W\d])")
_MODELS = range(1, 31)  # the numbers that are looked for in names


def group_times(tokens: list[Token], vocabulary: Vocabulary, language: Language) -> list[Token]:
    """One that leads opens a phrase as an article does. One that follows is a filler. The list is changed."""
    signs = language.commands.times
    found = [i for i, token in enumerate(tokens) if not token.tags or len(token.form) == 1]
    for i in reversed([i for i in found if tokens[i].form.strip("0123456789") in signs]):
        is_alone = tokens[i].form in signs
        for start, end in ((i - 1, i + 1), (i, i + 2)) if is_alone else ((i, i + 1),):
            if start >= 0 and (count := _read_times(tokens, start, end, vocabulary, language)):
                tokens[start:end] = [count]
                break
    return tokens


def _read_times(tokens: list[Token], start: int, end: int, vocabulary: Vocabulary, language: Language) -> Token | None:
    words = [word for token in tokens[start:end] for word in token.words]
    said = _TIMES.fullmatch("".join(word.text for word in words))
    before, after = tokens[start - 1] if start else EDGE, tokens[end] if end < len(tokens) else EDGE
    if said is None or (sign := said[1] or said[4]) not in language.commands.times:
        return None
    is_tied = (
        words[0].joined or after.first.joined or any(token.chosen or token.is_count for token in tokens[start:end])
    )
    if is_tied or said[0] in vocabulary.words or after.form[:1].isdigit():
        return None  # "a 2 x 4 plank"
    is_followed = after.role == NOUN or after.role in DETERMINERS
    follows = before.role == NOUN and before.first.lex.number is None and not (said[4] and is_followed)
    leads = is_followed and (bool(said[4]) or len(words) == 1)
    models = [f"{sign}{number}" if said[1] else f"{number}{sign}" for number in _MODELS]
    if any((before.words[-1].key if before.words else "", model) in vocabulary.pairs for model in models) or any(
        (model, after.first.key) in vocabulary.pairs for model in models
    ):
        return None  # beside the Tern X2, "the tern x3" is another model
    is_verb = follows and leads and start == 1 and Pos.BASE_FORM in before.tags  # "buy x10 arrows"
    role = Role.FILLER if follows and not is_verb else Role.INDEFINITE
    count = int(said[2] or said[3])
    return Token(words, words[0], role, said[0], Pos.NOUN, is_count=True, count=count) if follows or leads else None
