"""Names for the tags of a lexicon and for the roles of words.

They are plain strings, as in the language files, because an Enum's members are several times slower to read.
"""

from typing import Final


class Pos:
    """A word's tags are a string of these. Its parts of speech come first, the commonest use at the front."""

    NOUN: Final = "n"
    VERB: Final = "v"
    ADJECTIVE: Final = "a"
    ADVERB: Final = "r"
    UNKNOWN: Final = "x"  # an ordinary word with no part of speech on record

    # What it is as a noun.
    THING: Final = "T"  # "stool", but not "brightness"
    PLACE: Final = "L"  # or a position
    PERSON: Final = "P"
    QUALITY: Final = "Q"  # or a quantity: "brightness", but not "report"
    ROOM: Final = "R"  # or an outbuilding or yard

    # Which form it is.
    BASE_FORM: Final = "B"
    THIRD_PERSON: Final = "S"
    PAST: Final = "D"  # or the past participle
    GERUND: Final = "G"
    COMPARATIVE: Final = "C"  # or a superlative

    # How seldom it is used. A rare word has both.
    LESS_COMMON: Final = "K"  # not among the commonest 4,000
    RARE: Final = "Z"  # nor among the commonest 12,000

    # Only in a language with `grammar.inflection`.
    HAS_FEMININE: Final = "I"
    UNCOMMON_VERB: Final = "U"  # its forms count only where they can be nothing else


NOUN_CLASSES: Final = Pos.THING + Pos.PLACE + Pos.PERSON + Pos.QUALITY
VERB_FORMS: Final = Pos.BASE_FORM + Pos.THIRD_PERSON + Pos.PAST + Pos.GERUND


class Role:
    """What a function word or a mark does. A content word has no role, which is the empty string."""

    # The keys of a language file's [roles] table.
    DEFINITE: Final = "definite"
    DEMONSTRATIVE: Final = "demonstrative"
    INDEFINITE: Final = "indefinite"
    ALL: Final = "all"
    BOTH: Final = "both"
    EVERYTHING: Final = "everything"
    OTHER: Final = "other"
    PROFORM: Final = "proform"  # "one"
    MY: Final = "my"
    YOUR: Final = "your"
    THEIR: Final = "their"
    SUBJECT: Final = "subject"  # a pronoun that can be nothing else
    PRONOUN: Final = "pronoun"
    BE: Final = "be"
    AUXILIARY: Final = "auxiliary"
    MODAL: Final = "modal"  # one that is a noun or a name too: "can", "will"
    QUESTION: Final = "question"
    RELATIVE: Final = "relative"
    AND: Final = "and"
    BUT: Final = "but"
    EXCEPT: Final = "except"
    NOT: Final = "not"
    BREAK: Final = "break"  # it begins a new clause
    HERE: Final = "here"
    FILLER: Final = "filler"
    DEGREE: Final = "degree"

    # Punctuation.
    STOP: Final = "stop"
    COMMA: Final = "comma"
    PAUSE: Final = "pause"

    # Found by other tables, or in reading a turn.
    LINK: Final = "link"  # a preposition
    VERB: Final = "verb"
    CODE: Final = "code"  # an id that is no ordinary word
    MEASURE: Final = "measure"  # "20 degrees"
    FACING: Final = "facing"  # "pointing left"
    UNSAID: Final = "unsaid"  # a verb that stands for its subject
