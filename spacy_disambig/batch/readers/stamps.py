"""Dates and times as locales write them. They are kept as text, so the order of day and month never matters.

Every repeat here has a bound, so a match costs the same on a line of any length.
"""

_DATE = r"\d{1,4}[-/.年년] ?\d{1,2}[-/.月월] ?\d{1,4}"
_HOUR = r"\d\d?(?:[:.]| ?h ?)\d\d"
_WORDS = r"[^\d\[\]:\-–]"  # of "a. m.", "klo", "下午" and the like

CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,9})?(?:\s?[AaPp](?:[Mm]\b|\.\s?[Mm]\.))?"
DATED_CLOCK = rf"(?:\d[\d./-]{{1,12}},?[ T])?{CLOCK}"
# A date and a time in either order, to the minute and to the second.
MINUTE, SECOND = (
    rf"(?:{_DATE}{_WORDS}{{1,14}}{hour}{_WORDS}{{0,16}}?|{hour}{_WORDS}{{1,16}}{_DATE}\.?)"
    for hour in (_HOUR, rf"{_HOUR}(?:[:.]| min )\d\d")
)

_DIRECTION_MARKS = dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def without_direction_marks(text: str) -> str:
    """Phones put these invisible marks around dates, numbers and names."""
    return text if text.isascii() else text.translate(_DIRECTION_MARKS)
