"""Tags tell apart what no words do: "apple #k4m2".

A tag is made from the id alone. A running number would pass to another apple when the first is eaten.
"""

import re
from hashlib import shake_128

SIGN = "#"
SHORT, LONG = 4, 8
# Letters and digits alternate, so that a tag is never a word or a number.
_ALPHABETS = ("bcdfghjkmnpqrstvwxz", "0123456789")
TAG = re.compile(r"{}((?:[{}][{}][{}][{}])+)\b".format(SIGN, *_ALPHABETS, *_ALPHABETS), re.IGNORECASE)


def make_tag(entity_id: str, length: int = SHORT) -> str:
    """The tag without its sign. A longer tag begins with the shorter one."""
    digest = shake_128(entity_id.encode(errors="replace")).digest(length)
    return "".join(_ALPHABETS[i % 2][byte % len(_ALPHABETS[i % 2])] for i, byte in enumerate(digest))
