"""Tell a noun phrase or a name from the rest, for words that the world can say nothing about.

The chunker keeps whatever might refer: "how *long*", "*83*", "*never mind*". Only the lexicon can sort those out.
"""

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import find_head, is_position, split_segments
from spacy_disambig.lang.words import Word
from spacy_disambig.mentions.phrase import POINTING, Phrase

_FEWEST_LETTERS = 4  # different ones


def head_of(words: list[Word], language: Language) -> Word:
    if len(words) == 1:
        return words[0]
    words = split_segments(words, language)[0].words or words
    if language.grammar.head_first:  # "el viejo *paraguas*"
        return next((word for word in words if word.lex.tags[:1] != Pos.ADJECTIVE), None) or find_head(words, language)
    return find_head(words, language)


def is_name(word: Word) -> bool:
    return word.capital and not word.opening and len(word.text) > 1 and word.lex.number is None


def may_be_name(word: Word) -> bool:
    """For a word that opens a sentence, and so has a capital anyway. Cries have few letters: "Ooh", "Haha"."""
    return word.capital and not word.lex.tags and len(set(word.lex.form)) >= _FEWEST_LETTERS


def is_determined(phrase: Phrase) -> bool:
    if phrase.owner is not None and phrase.owner.words:
        return phrase.owner.words[-1].lex.tags[:1] != Pos.VERB or bool(phrase.owner.determiner)  # "let's go"
    # "All" may belong to a pronoun before it: "they all fly north".
    return bool(
        phrase.determiner or phrase.count or phrase.other or (phrase.quantifier and phrase.words[-1].lex.plural)
    )


def without_verb(phrase: Phrase, words: list[Word], after: Phrase | None) -> list[Word]:
    """ "*Light* candle", "*x* coffin", "*defenestrate* the guard", "are you *calling* Ada?"."""
    first = words[0]
    if first.opening and after and after.determiner and after.start == first.end + 1:
        return []
    if phrase.maybe_verb and first is phrase.words[0]:
        return words[1:] if Pos.BASE_FORM in first.lex.tags or len(first.text) <= 2 else words
    is_verb = len(words) > 1 and Pos.VERB in first.lex.tags and not first.capital and is_name(words[1])
    return words[1:] if is_verb and not is_determined(phrase) else words


def without_predicate(words: list[Word]) -> list[Word]:
    """ "Is the coffin *open*?" Only where the noun comes last."""
    if len(words) == 1 or words[-1].joined or words[-1].capital or words[-1].lex.number is not None:
        return words
    last, before = words[-1].lex.tags, words[-2].lex.tags
    is_no_noun = last[:1] not in ("", Pos.NOUN, Pos.UNKNOWN) and Pos.THING not in last
    describes = Pos.NOUN not in last or Pos.ADJECTIVE in last or Pos.GERUND in last
    return words[:-1] if is_no_noun and describes and before[:1] in ("", Pos.NOUN) else words


def is_amount(phrase: Phrase, head: Word, after: Phrase | None, language: Language) -> bool:
    """ "Twelve", "2kg", "a minute", "*a couple* of figs", "*half* the cake"."""
    lex = head.lex
    if lex.number is not None or lex.key in language.units:
        return True
    if head.text[0].isdigit():  # unless it ends a model's name: "the Acme 40X"
        return not (head.joined or any(map(is_name, phrase.words)))
    if phrase.words[0].text.isdigit() and len(phrase.words) == 2 and not (phrase.determiner or lex.plural):
        return True
    # With a number, a noun is mostly a unit, unless the verb takes it: "by 30 yards", but "buy 30 bananas".
    has_number = phrase.count or any(word.lex.number is not None and not word.lex.ordinal for word in phrase.words)
    is_object = phrase.clause.verb and not phrase.link
    if has_number and lex.tags and not (is_object or phrase.determiner or is_name(head) or Pos.PERSON in lex.tags):
        return bool(phrase.count) or not phrase.link  # but "go to gate 9"
    if Pos.THING in lex.tags or Pos.NOUN not in lex.tags:
        return False
    if after is None or after.clause is not phrase.clause or len(phrase.words) > 1:
        return False
    if after.link == "of":
        return phrase.determiner == Role.INDEFINITE and not after.determiner
    return Pos.QUALITY in lex.tags and not (phrase.determiner or after.link) and after.start == head.end + 1


def is_noun_phrase(phrase: Phrase, words: list[Word], head: Word, before: Phrase | None, language: Language) -> bool:
    """For a phrase of a command or a question."""
    lex, tags, is_marked = head.lex, head.lex.tags, is_determined(phrase)
    if len(head.text) == 1 or lex.form in language.reply_positions or is_position(words, language):
        return False
    if language.nouns.idioms.around(head, phrase.clause.words):
        return False
    if len(words) == 1:
        if lex.key in language.gendered or lex.key in language.forms_of_address:  # "come on, man"
            return is_marked
        is_hesitation = phrase.determiner == Role.INDEFINITE and lex.key in language.replies["hesitating"]
        if lex.key in language.vague_nouns or is_hesitation:  # "this item", "no idea"
            return False
    if not tags or tags == Pos.UNKNOWN:
        return is_marked or not (tags or head.opening) or (len(words) > 1 and not tags)
    if Pos.NOUN not in tags:
        return False
    if tags[0] in (Pos.ADJECTIVE, Pos.ADVERB):  # "a little", "is it silver?"; but "the safe", "take gold"
        return Pos.THING in tags and (is_marked or (phrase.clause.imperative and not phrase.attaches))
    if is_marked:
        return True
    if phrase.link == "in" and not (phrase.clause.imperative or lex.plural):  # "on fire", "in charge"
        return False
    if tags[0] == Pos.VERB:
        # As in "watch him run".
        follows_pronoun = before is not None and bool(before.pronoun) and before.end + 1 == phrase.start
        return Pos.THING in tags and phrase.link not in ("not", "and") and not (head.opening or follows_pronoun)
    return Pos.GERUND not in tags or Pos.THING in tags


def is_request_alone(phrase: Phrase, words: list[Word], head: Word, language: Language) -> bool:
    """With no verb, "the coffin" asks for something. "Good morning" and "no idea" don't."""
    if phrase.determiner_denies or head.lex.key in language.replies["hesitating"]:
        return False
    if phrase.determiner in POINTING:
        return True
    if not head.lex.tags:
        return len(words) > 1
    return Pos.THING in head.lex.tags and words[-1].lex.number is None  # "round nine"
