"""Measure work without a clock, so that a test of how a cost grows gives the same answer on any machine."""

import sys
from collections import Counter
from pathlib import Path

import spacy_disambig

PACKAGE = str(Path(spacy_disambig.__file__).parent)


def lines_run(function, *arguments):
    """How many lines of each of the package's functions run."""
    counts = Counter()

    def count(frame, event, _):
        counts[frame.f_code] += 1
        return count

    before = sys.gettrace()
    sys.settrace(lambda frame, event, _: count if frame.f_code.co_filename.startswith(PACKAGE) else None)
    try:
        function(*arguments)
    finally:
        sys.settrace(before)
    return counts


def outgrowing(small, large, size):
    """The functions whose work is over `size` squared, and more than trebles when the input doubles from `size`."""
    return {
        f"{Path(code.co_filename).name}:{code.co_firstlineno} {code.co_name}": (small[code], count)
        for code, count in large.items()
        if count > size * size and count > 3.3 * small[code] > 0
    }
