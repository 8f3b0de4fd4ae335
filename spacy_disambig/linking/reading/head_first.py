"""Find the noun of a run in a language where it comes first: "*llave* grande de hierro", "mi amigo *Gregor*"."""

from itertools import pairwise

from spacy_disambig.lang.agreement import gender_of_noun
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.grammar import FEMININE, MASCULINE
from spacy_disambig.lang.shape import is_label, noun_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.retrieval.lookup import Found, Scope, look_up
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.world.world import World

Reading = tuple[list[Word], Word | None, Found]  # the words that refer, their head, and what they fit


def find_leading_noun(words: list[Word], phrase: Phrase, world: World, scope: Scope) -> Reading:
    noun = noun_of(words, world.language)
    found = look_up(words, noun, world, scope)
    if found.explains_all and found.best_head <= HeadMatch.NOUN:
        return words, noun, found
    if _ends_in_result(words, noun, phrase, found, world):
        return find_leading_noun(words[:-1], phrase, world, scope)
    if found.best_head > HeadMatch.NOUN or not found.fits:
        for reading in _other_readings(words, noun, world, scope):
            if reading[2].best_head <= HeadMatch.NOUN and (reading[2].fits or not found.misses):
                return reading
    _rule_out_other_kinds(words, noun, found, world)
    return words, noun if found.fits or found.misses else None, found


def _rule_out_other_kinds(words: list[Word], noun: Word, found: Found, world: World) -> None:
    """A "sala de reuniones" is not the "sala de máquinas", though a "botella de agua" may be "de cristal" too."""
    language = world.language
    kind = next((after for word, after in pairwise(words) if word.lex.form in language.grammar.compounding), None)
    if kind is None or kind.key in language.contrasts:
        return
    for fit in found.fits:
        if kind.text in fit.unrecorded and not fit.matched and noun.key in world.profiles[fit.row].compounds:
            fit.conflict = f'"{kind.text}" is not its kind'
    found.misses += [fit for fit in found.fits if fit.conflict]
    found.fits = [fit for fit in found.fits if not fit.conflict]


def _ends_in_result(words: list[Word], noun: Word, phrase: Phrase, found: Found, world: World) -> bool:
    """ "Deja las luces *encendidas*" and "¿está la puerta *abierta*?" don't say which lights, or which door."""
    last, clause, language = words[-1], phrase.clause, world.language
    if last is noun or Pos.ADJECTIVE not in last.lex.tags or words[-2].lex.role or last.key in language.contrasts:
        return False
    is_said_of_it = (
        clause.verb in language.grammar.resulting or phrase.predicate or (phrase.stated and clause.asks_whether)
    )
    disagrees = noun.lex.plural or (gender_of_noun(noun.lex, language) == FEMININE and Pos.PERSON not in noun.lex.tags)
    is_adverb = disagrees and last.lex.gender == MASCULINE and not last.lex.plural  # "apaga las luces rápido"
    return (is_said_of_it or is_adverb) and not any(last.text in fit.matched for fit in found.fits)


def _other_readings(words: list[Word], noun: Word, world: World, scope: Scope) -> list[Reading]:
    """What leads may be the noun: "el viejo loco". Or the noun follows: "el pesado cofre", "tu amigo Gregor"."""
    place = next(i for i, word in enumerate(words) if word is noun)
    readings: list[Reading] = []
    if place and not is_label(words[0]):
        readings.append((words, words[0], look_up(words, words[0], world, scope)))
    after, tags = words[place + 1 :], noun.lex.tags
    if after and not after[0].lex.role:
        is_name = after[0].marked_as_name or not after[0].lex.tags
        if tags[:1] == Pos.ADJECTIVE or (is_name and (Pos.PERSON in tags or noun.key in world.language.gendered)):
            readings.append((words, after[0], look_up(words, after[0], world, scope)))
        elif (is_name and tags and not noun.marked_as_name) or (Pos.QUALITY in tags and Pos.THING not in tags):
            readings.append((after, after[0], look_up(after, after[0], world, scope)))
    return readings
