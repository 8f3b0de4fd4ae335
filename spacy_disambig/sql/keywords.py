"""The words of SQL, in its common dialects. They are the same whatever language its user speaks."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESERVED = _words(
    """all alter and any as asc between by case cast collate conflict create cross current_date current_time
    current_timestamp current_user default delete desc distinct do drop else end except exists false fetch filter for
    from full group having if ilike in index inner insert intersect into is join lateral left like limit minus natural
    not nothing null nulls offset on only or order outer over partition qualify recursive references returning right
    select set some tablesample then to true truncate union unique update using values when where window with"""
)
# What SQL supplies by itself, in a column's place.
BUILT_IN = _words(
    """cmax cmin ctid current_catalog current_role current_schema localtime localtimestamp oid rowid rownum session_user
    sysdate system_user systimestamp tableoid unknown user xmax xmin"""
)
# Side by side these are keywords, though a table may have a column called `key`, `time` or `first`.
SET_PHRASES = frozenset(
    tuple(phrase.split())
    for phrase in (
        *("primary key", "foreign key", "duplicate key", "at time", "time zone", "fetch first", "fetch next"),
        *("current row", "row only", "rows only", "rows between", "nulls first", "nulls last", "for share"),
        *("replace into", "start transaction", "not matched", "when matched"),
    )
)
# The first argument of these may be a keyword: `dateadd(day, 1, due)`.
TAKING_UNITS = _words("dateadd datediff datename datepart datetrunc timestampadd timestampdiff convert")
UNITS = _words("year quarter month week day hour minute second millisecond epoch date time timestamp text char")

PRELUDE = _words("( ; explain analyze begin start transaction")
# Each with a word that must follow, since a request in plain words may open the same way.
OPENINGS = {
    **{"select": "from", "insert": "into", "replace": "into", "update": "set"},
    **{"delete": "from", "with": "select", "merge": "using"},
}
DEFINING = _words("create alter drop truncate")
UNLISTED = _words("index trigger sequence")  # a catalog has none of these
DEFINED = _words("table view materialized") | UNLISTED
CLAUSES = _words("select from where group having order set values returning limit window with on conflict")
BEFORE_TABLE = _words("from join update into truncate references table")
SKIPPED = _words("only lateral if not exists column recursive")  # between a keyword and its name
JOIN_MANNERS = _words("natural inner left right full outer cross")
COMBINING = _words("union intersect except minus all")
