"""Find the noun of a run in a language where it comes first: "*llave* grande de hierro", "mi amigo *Gregor*"."""

from itertools import pairwise

from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.grammar import FEMININE, MASCULINE
from spacy_disambig.lang.shape import is_label, noun_of
from spacy_disambig.lang.words import MARKS, Word, lexeme, name_key
from spacy_disambig.linking.comparison.closeness import best_head, explains_all
from spacy_disambig.linking.match import NOT_ITS, HeadMatch, Match
from spacy_disambig.linking.registry import Stage
from spacy_disambig.linking.retrieval.lookup import constrain_table, look_up
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import POINTING, Phrase

Reading = tuple[list[Word], Word | None, Table]  # the words that refer, their head, and what they fit

_BEFORE_A_QUESTION = MARKS | {Role.BREAK, Role.FILLER, Role.AND}


def find_leading_noun(words: list[Word], phrase: Phrase, setting: Setting) -> Reading:
    noun = noun_of(words, setting.language)
    found = look_up(words, noun, setting)
    if explains_all(found) and best_head(found) <= HeadMatch.NOUN:
        return words, noun, found
    if _ends_in_result(words, noun, phrase, found, setting):
        return find_leading_noun(words[:-1], phrase, setting)
    if _is_a_setting(noun, phrase, found):
        return words, None, EMPTY
    if best_head(found) > HeadMatch.NOUN or not found:
        for reading in _other_readings(words, noun, setting):
            if best_head(reading[2]) <= HeadMatch.NOUN and (reading[2] or not found.misses):
                return reading
    found = _compare_kind(words, noun, found, setting)
    return words, noun if found.nearest else None, found


def _is_a_setting(noun: Word, phrase: Phrase, found: Table) -> bool:
    """ "A volumen medio" says what a thing is set to, whatever else has "volumen" in its name."""
    is_quality = Pos.QUALITY in noun.lex.tags and Pos.THING not in noun.lex.tags
    if not is_quality or phrase.link not in ("to", "in") or phrase.determiner in POINTING:
        return False
    return all(match.head != HeadMatch.NAME and not match.matched for match in found.nearest.matches)


def _compare_kind(words: list[Word], noun: Word, found: Table, setting: Setting) -> Table:
    """A "sala de reuniones" is not the "sala de máquinas", though a "botella de agua" may be "de cristal" too."""
    language = setting.language
    kind = next((after for word, after in pairwise(words) if word.lex.form in language.grammar.compounding), None)
    if kind is None or kind.key in language.contrasts:
        return found

    def compare(row: Row) -> Match:
        match = row.match
        is_other = kind.text in match.unrecorded and not match.matched and noun.key in row.profile.compounds
        return match.with_conflict(NOT_ITS.about(kind.text, "kind")) if is_other else match

    return constrain_table(found.compared(compare), setting, Stage.WORDS)


def _ends_in_result(words: list[Word], noun: Word, phrase: Phrase, found: Table, setting: Setting) -> bool:
    """ "Deja las luces *encendidas*" and "¿está la puerta *abierta*?" don't say which lights, or which door."""
    last, clause, language = words[-1], phrase.clause, setting.language
    describes = Pos.ADJECTIVE in last.lex.tags + lexeme(last.lex.root, language).tags  # "bajada" is a noun too
    if last is noun or not describes or words[-2].lex.role or last.key in language.contrasts:
        return False
    # Speech has no question marks: "está la puerta abierta".
    opener = next((word for word in clause.opening if word.lex.role not in _BEFORE_A_QUESTION), last).lex
    is_state_asked = opener.role == Role.BE and opener.form in language.grammar.resulting
    is_said_of_it = (
        clause.verb in language.grammar.resulting
        or phrase.predicate
        or (phrase.stated and clause.asks_whether)
        or (is_state_asked and not phrase.link)
    )
    disagrees = noun.lex.plural or (gender_of_noun(noun.lex, language) == FEMININE and Pos.PERSON not in noun.lex.tags)
    is_adverb = disagrees and last.lex.gender == MASCULINE and not last.lex.plural  # "apaga las luces rápido"
    return (is_said_of_it or is_adverb) and not any(last.text in match.matched for match in found.matches)


def _other_readings(words: list[Word], noun: Word, setting: Setting) -> list[Reading]:
    """What leads may be the noun: "el viejo loco". Or the noun follows: "el pesado cofre", "tu amigo Gregor"."""
    place = next(i for i, word in enumerate(words) if word is noun)
    readings: list[Reading] = []
    if place and not is_label(words[0]):
        readings.append((words, words[0], look_up(words, words[0], setting)))
    after, tags = words[place + 1 :], noun.lex.tags
    if after and not after[0].lex.role:
        is_name = after[0].marked_as_name or not after[0].lex.tags
        # "El programa noche de cine" says what sort of thing the name belongs to.
        is_full_name = len(after) > 1 and name_key(after) in setting.world.vocabulary.names
        is_quality = Pos.QUALITY in tags and Pos.THING not in tags
        if tags[:1] == Pos.ADJECTIVE or (is_name and (Pos.PERSON in tags or noun.key in setting.language.gendered)):
            readings.append((words, after[0], look_up(words, after[0], setting)))
        elif is_full_name or (is_name and tags and not noun.marked_as_name) or is_quality:
            readings.append((after, after[0], look_up(after, after[0], setting)))
    return readings
