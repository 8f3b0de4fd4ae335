"""Read a phrase that ends in a span which its source has linked. The words before that span still count."""

from collections.abc import Callable
from dataclasses import replace

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.shape import find_head, split_segments
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.registry import Stage
from spacy_disambig.linking.retrieval.lookup import constrain_table, look_up_id
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.mentions.phrase import Phrase, Proposal

Reader = Callable[[Phrase, Setting], list[Span]]


def read_linked(phrase: Phrase, link: Proposal, setting: Setting, read: Reader) -> list[Span]:
    """`read` reads a phrase by its words alone."""
    world, table = setting.world, look_up_id(link.entity, setting)
    before, own = phrase.words_around(link)
    head = find_head(split_segments(own, world.language)[0].words or own, world.language)
    said = Said(before, world)
    trial = compare_words(Row(world, world.rows[link.entity]), said)
    describes = all(word.lex.tags[:1] == Pos.ADJECTIVE for word in before)
    if not describes and (trial.conflict or trial.unexplained):  # "give guard *Old Soot*"
        first, second = phrase.parted_at(link)
        return [*read(first, setting), Span(second, second.start, second.end, own, head, table)]
    if trial.conflict:  # "the blue *lever*", linked to the red one
        phrase = replace(phrase, chosen=None)
        if (by_words := read(phrase, setting))[-1].table:
            return by_words
        table = constrain_table(table.compared(lambda row: compare_words(row, said, row.match)), setting, Stage.WORDS)
    return [Span(phrase, phrase.start, phrase.end, phrase.words, head, table)]
