"""Where in a stretch an entity's name begins and ends. Each window is given as its merit, its start and its stop."""

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.linking.scan.alignment import Alignment
from spacy_disambig.linking.scan.stretches import Stretch

_COST_OF_EXTRA = 0.5  # against the rarity of a piece that is explained


def best_window(alignment: Alignment, stretch: Stretch) -> tuple[float, int, int]:
    """From the run that the entity explains best, outwards as far as further runs say more about it."""
    pieces, runs, seeds, bits = stretch.pieces, stretch.runs, stretch.seeds, alignment.bits

    def gain(run: range, said: int) -> float:
        """A word that is said again tells nothing new."""
        return sum([seeds[i].rarity for i in run if bits[i] & ~said and pieces[i].sort != Sort.GLUE])

    def extras(run: range) -> int:
        return sum([stretch.is_firm[i] and not alignment.ways[i] for i in run])

    gains = [gain(run, 0) if stretch.is_firm[run.start] else 0.0 for run in runs]
    if not (total := max(gains)):
        return 0, 0, 0
    edges = [centre := gains.index(total), centre]
    said = alignment.said_in(runs[centre])
    for side, step in ((1, 1), (0, -1)):
        k = centre + step
        while 0 <= k < len(runs) and abs(k - edges[side]) <= 4:
            run = runs[k]
            is_beside = abs(k - edges[side]) == 1  # a verb counts only next to the rest
            if (more := gain(run, said)) > 0 and (is_beside or stretch.is_firm[run.start]):
                if extras(run) > len(run) / 2:
                    break
                total, edges[side], said = total + more, k, said | alignment.said_in(run)
            elif _parts_names(run, alignment, stretch):
                break
            k += step
    start, stop = runs[edges[0]].start, runs[edges[1]].stop
    while start and alignment.bits[start - 1] and alignment.bits[start - 1] == alignment.bits[start]:
        start -= 1  # "*a* c"
    while not alignment.ways[stop - 1] and _may_be_predicate(pieces[stop - 1], stretch.world.language):
        stop -= 1
    return total - _COST_OF_EXTRA * extras(range(start, stop)) / (stop - start), start, stop


def _parts_names(run: range, alignment: Alignment, stretch: Stretch) -> bool:
    """Another noun or a verb lies between, or an "and" that is not in its name."""
    piece = stretch.pieces[run.start]
    return not alignment.ways[run.start] and (piece.sort != Sort.GLUE or piece.word.lex.role == Role.AND)


def _may_be_predicate(piece: Piece, language: Language) -> bool:
    tags = piece.word.lex.tags
    return (
        piece.sort == Sort.WORD
        and not piece.word.capital
        and tags[:1] != Pos.NOUN
        and Pos.THING not in tags
        and piece.word.key not in language.contrasts
    )


def best_run(alignment: Alignment, stretch: Stretch, within: range) -> tuple[float, int, int]:
    """The weightiest run in which the entity explains every word, verbs too."""
    best = 0.0, 0, 0
    total, start = 0.0, within.start
    for i in within:
        piece = stretch.pieces[i]
        if not alignment.bits[i] or piece.after:
            total, start = 0.0, i + (not alignment.bits[i])
        if alignment.bits[i] and piece.sort != Sort.GLUE:
            total += stretch.seeds[i].rarity
            best = max(best, (total, start, i + 1))
        elif start == i:
            start += 1
    return best


def is_listed(alignments: list[Alignment], stretch: Stretch, window: range) -> bool:
    """It is a name in full, and what is beside it is another item of a list rather than more of one title."""
    pieces, start, stop = stretch.pieces, window.start, window.stop
    follows_word = start > 0 and pieces[start - 1].sort == Sort.GLUE
    precedes_word = stop < len(pieces) and pieces[stop].word.lex.role == Role.AND
    is_parted = (follows_word or not start or pieces[start].after == Role.COMMA) and (
        precedes_word or stop == len(pieces) or pieces[stop].after == Role.COMMA
    )
    if not (is_parted and any(all(one.ways[i] or not stretch.is_firm[i] for i in window) for one in alignments)):
        return False
    return follows_word or precedes_word or not stretch.has_figure or _has_two_items(stretch, window)


def _has_two_items(stretch: Stretch, window: range) -> bool:
    """A title has commas too. In a list, the words inside the window and those outside it each name something."""
    pieces = stretch.pieces
    items = window, [i for i in range(len(pieces)) if i not in window]
    if all(any(map(stretch.is_a_noun, item)) for item in items):
        return True
    # "Tern KX-2106, Osprey Toaster" is a list, and "Tern KX-2106, Rapid Kettle" is not.
    return all(
        any(stretch.seeds[i].owners or stretch.is_a_noun(i) for i in item)
        and any(pieces[i].sort in (Sort.CODE, Sort.RARE) for i in item)
        for item in items
    )
