"""Read a user's list of words. A line is `word [tags [singular [root]]]`, with - for none."""

from collections.abc import Callable, Sequence

from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.flags import Pos

_TAGS = "nvarxTLPQRBSDGCIU"  # see lexicon.py
_MOST_PROBLEMS = 20


def read_word_list(text: str, source: str, fold: Callable[[str], str], plural_endings: Sequence[Sequence[str]]) -> str:
    """The lines of a lexicon. A word alone is ordinary, or with a capital a name. /FLAGS and counts are ignored."""
    entries: dict[str, list[str]] = {}
    problems = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (fields := line.partition("#")[0].split()):
            continue
        word, tags, *forms = ("" if field == "-" or field.isdigit() else field for field in [*fields, "-"])
        if len(fields) > 4 or not set(tags) <= set(_TAGS):
            problem = f"expected a word, its tags (of {_TAGS}), its singular and its root, found"
            problems.append(f'{source}:{number}: {problem} "{" ".join(fields)[:60]}". Write one word a line.')
        elif key := fold(word.partition("/")[0]):
            entry = entries.setdefault(key, ["", "", ""])
            entry[0] = "".join(dict.fromkeys(entry[0] + (tags or ("" if word[0].isupper() else Pos.UNKNOWN))))
            for position, form in enumerate(forms[:2], 1):
                entry[position] = entry[position] or fold(form)
    if problems:
        raise DisambigError("\n".join(problems[:_MOST_PROBLEMS]))
    for word, entry in entries.items():
        if entry[0] == Pos.UNKNOWN and not entry[1]:
            singulars = (word.removesuffix(end) + plain for end, plain in plural_endings if word.endswith(end))
            entry[1] = next((singular for singular in singulars if singular in entries and len(word) > 3), "")
    return "\n".join("\t".join((word, *entry)).rstrip("\t") for word, entry in entries.items())
