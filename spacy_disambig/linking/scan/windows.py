"""Where in a stretch an entity's name begins and ends. Each window is given as its merit, its start and its stop."""

from functools import reduce
from operator import or_

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.linking.scan.alignment import Alignment
from spacy_disambig.linking.scan.stretches import Stretch

_COST_OF_EXTRA = 0.5  # against the rarity of a piece that is explained
_FARTHEST = 4  # runs


def distinct(alignments: list[Alignment]) -> list[Alignment]:
    """One of each that would give the same windows: they explain the same pieces, and none says another's again."""
    if len(alignments) == 1:
        return alignments
    by_ways = {tuple(one.ways) if sum(one.bits) == reduce(or_, one.bits) else one: one for one in alignments}
    return list(by_ways.values())


def best_window(alignment: Alignment, stretch: Stretch) -> tuple[float, int, int]:
    """From the run that the entity explains best, outwards as far as further runs say more about it."""
    (runs, run_of), seeds, is_firm = stretch.runs, stretch.seeds, stretch.is_firm
    bits, ways = alignment.bits, alignment.ways
    own = [i for i in stretch.content if bits[i]]
    gains = [0.0] * len(runs)
    for i in own:
        if is_firm[i]:
            gains[run_of[i]] += seeds[i].rarity
    if not (total := max(gains)):
        return 0, 0, 0
    edges = [centre := gains.index(total), centre]
    first, last = run_of[own[0]], run_of[own[-1]]
    said = alignment.said_in(runs[centre]) if first < last else 0
    for side, step in ((1, 1), (0, -1)) if first < last else ():
        k = centre + step
        while first <= k <= last and abs(k - edges[side]) <= _FARTHEST:
            run = runs[k]
            # A word that is said again tells nothing new, and a verb counts only next to the rest.
            may_count = is_firm[run.start] or (run.start in own and abs(k - edges[side]) == 1)
            if may_count and (more := sum([seeds[i].rarity for i in run if bits[i] & ~said])):
                if _count_extras(run, ways, is_firm) > len(run) / 2:
                    break
                total, edges[side], said = total + more, k, said | alignment.said_in(run)
            elif _parts_names(run, alignment, stretch):
                break
            k += step
    start, stop = runs[edges[0]].start, runs[edges[1]].stop
    while start and bits[start - 1] and bits[start - 1] == bits[start]:
        start -= 1  # "*a* c"
    while not ways[stop - 1] and _may_be_predicate(stretch.pieces[stop - 1], stretch.world.language):
        stop -= 1
    return total - _COST_OF_EXTRA * _count_extras(range(start, stop), ways, is_firm) / (stop - start), start, stop


def _count_extras(run: range, ways: list[str], is_firm: list[bool]) -> int:
    return len([i for i in run if not ways[i] and is_firm[i]])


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
        and piece.word.lex.key not in language.contrasts
    )


def best_run(alignment: Alignment, stretch: Stretch, within: range) -> tuple[float, int, int]:
    """The weightiest run in which the entity explains every word, verbs too."""
    best = 0.0, 0, 0
    total, start = 0.0, within.start
    for i in within:
        if not alignment.bits[i]:
            total, start = 0.0, i + 1
            continue
        piece = stretch.pieces[i]
        if piece.after:
            total, start = 0.0, i
        if piece.sort != Sort.GLUE:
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
