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
# The same for what other dialects allow: `delete t where`, `insert t values`, `rename table t`.
TERSE_OPENINGS = {"delete": "where", "insert": "values", "replace": "values", "rename": "table"}
DEFINING = _words("create alter drop truncate")
UNLISTED = _words("index trigger sequence")  # a catalog has none of these
DEFINED = _words("table view materialized") | UNLISTED
CLAUSES = _words("select from where group having order set values returning limit window with on conflict")
BEFORE_TABLE = _words("from join update into truncate references table")
SKIPPED = _words("only lateral if not exists column recursive")  # between a keyword and its name
JOIN_MANNERS = _words("natural inner left right full outer cross")
COMBINING = _words("union intersect except minus all")

# For the parser of whole statements.

RESERVED_IN_POSTGRESQL = _words(
    """all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation
    column concurrently constraint create cross current_catalog current_date current_role current_schema current_time
    current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze
    from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit
    localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references
    returning right select session_user similar some symmetric table tablesample then to trailing true union unique user
    using variadic verbose when where window with"""
)
RESERVED_IN_SQLITE = _words(
    """add all alter and as autoincrement between case check collate commit constraint create default deferrable delete
    distinct drop else escape except exists foreign from group having in index insert intersect into is isnull join
    limit not nothing notnull null on or order primary references returning select set table then to transaction union
    unique update using values when where"""
)
CONSTANTS_IN_SQLITE = _words("null current_date current_time current_timestamp")
CONSTANTS_IN_POSTGRESQL = CONSTANTS_IN_SQLITE | _words(
    """true false default current_catalog current_role current_schema current_user localtime localtimestamp session_user
    system_user user"""
)
COLUMNS_IN_POSTGRESQL = _words("cmax cmin ctid tableoid xmax xmin")
COLUMNS_IN_SQLITE = _words("rowid oid _rowid_ true false")
SYSTEM_SCHEMAS = _words("information_schema pg_catalog pg_temp")
# These open a clause in some dialect, so they are an alias only after AS.
NO_ALIASES = JOIN_MANNERS | _words("fetch for indexed offset set tablesample window with")
VERBS = _words(
    """abort alter analyse analyze attach begin call cluster comment commit copy create deallocate declare delete detach
    discard do drop end execute explain grant insert lock merge pragma prepare refresh reindex release replace reset
    revoke rollback savepoint select set start table truncate update use vacuum values with ("""
)
TRANSACTION_VERBS = _words("abort begin commit end rollback start")
TRANSACTION_MODES = _words(
    """transaction work deferred immediate exclusive isolation level serializable repeatable read committed uncommitted
    write only not deferrable and no chain ,"""
)
CREATE_MODIFIERS = _words("or replace global local temp temporary unlogged unique materialized recursive")
# What can be made or dropped without a change to what the names of tables, columns and functions mean.
OTHER_OBJECTS = _words(
    """cast collation conversion default domain event group index language operator owned policy publication role
    sequence server statistics subscription system tablespace trigger type user"""
)
OPAQUE_OBJECTS = _words("aggregate database extension foreign function procedure routine rule schema virtual")
INTERVAL_FIELDS = _words("year month day hour minute second")
MATCHING = _words("like ilike glob match regexp")
# The usual ones of PostgreSQL, SQLite and the standard. `import` adds any other that the database also defines itself.
FUNCTIONS = _words(
    """abs acos age array_agg array_append array_cat array_length array_position array_remove array_to_string ascii asin
    atan atan2 avg bit_and bit_length bit_or bool_and bool_or btrim cardinality cbrt ceil ceiling changes char
    char_length character_length chr clock_timestamp coalesce concat concat_ws convert corr cos cot count covar_pop
    covar_samp cube cume_dist current_database current_setting currval date date_bin date_part date_trunc dateadd
    datediff datetime decode degrees dense_rank div encode every exp first_value floor format gen_random_uuid
    generate_series getdate glob greatest group_concat grouping hex ifnull iif initcap instr isfinite json json_agg
    json_array json_array_elements json_array_length json_build_array json_build_object json_each json_extract
    json_group_array json_group_object json_insert json_object json_object_agg json_patch json_remove json_replace
    json_set json_tree json_type json_typeof json_valid jsonb_agg jsonb_array_elements jsonb_array_elements_text
    jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text jsonb_object_agg
    jsonb_object_keys jsonb_pretty jsonb_set jsonb_typeof julianday lag last_insert_rowid last_value lastval lead least
    left length like ln log log10 log2 lower lpad ltrim make_date make_interval make_time make_timestamp max md5 min mod
    mode nextval now nth_value ntile nullif num_nonnulls num_nulls octet_length overlay percent_rank percentile_cont
    percentile_disc pg_typeof pi position pow power printf quote quote_ident quote_literal radians random randomblob
    rank regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table repeat replace reverse
    right rollup round row row_number row_to_json rpad rtrim setval sign sin split_part sqrt starts_with stddev
    stddev_pop stddev_samp strftime string_agg string_to_array strpos substr substring sum tan time timezone to_char
    to_date to_hex to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector total translate trim trunc ts_rank
    typeof unicode unixepoch unnest upper var_pop var_samp variance version width_bucket zeroblob"""
)
