"""Take some entities out of each world, ask for them, and count the turns in which another is linked.

python scripts/link_absent_names.py WORLD.json ...
"""

import sys
from pathlib import Path

from corrupt_names import Corrupter, hold_out

from spacy_disambig import Dialogue, build

TURNS = 300  # that are drawn for each world; those whose words all fit another entity are left out


def count_links(path: Path) -> tuple[int, int]:
    """The turns that link something, and all the turns."""
    kept, gone = hold_out(path)
    nlp = build({"entities": kept})
    turns = list(Corrupter(Dialogue(nlp).kb.world).lacking(gone, TURNS))
    results = (Dialogue(nlp)(text, **context)._.mentions for text, context in turns)
    return sum(any(mention.status == "resolved" for mention in mentions) for mentions in results), len(turns)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        linked, asked = count_links(Path(name))
        print(f"{name}: {linked} of {asked} turns link another entity")
