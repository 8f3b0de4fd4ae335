"""Valid files are read as they are, and no file costs more than its size."""

import csv
import io
import json
from contextlib import suppress

import pytest
from batch_helpers import in_empty_folder, read, said  # noqa: F401
from conftest import effort
from hypothesis import given
from hypothesis import strategies as st

from spacy_disambig import DisambigError, build
from spacy_disambig.encoding import decode
from spacy_disambig.files.cells import read_values
from spacy_disambig.files.tables import split_rows


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


@given(
    st.lists(st.lists(st.text('a,;"\n\t|', max_size=8), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_valid_csv_reads_as_python_reads_it(rows, delimiter, quoting):
    text = as_csv(rows, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    assert [(row.cells, row.problem) for row in split_rows(io.StringIO(text), delimiter)] == [(r, "") for r in rows]


@pytest.mark.parametrize(
    "cell", ["vent it\nthen, if you can, run", "a, b, c\n" * 3000 + "d", "word " * 40_000 + "."], ids=len
)
def test_a_quoted_cell_may_hold_anything(cell):
    limit = csv.field_size_limit()
    rows = [("dialogue", "speaker", "text"), (1, "Ida", cell), (1, "Omar", "ok")]
    assert said(read({"l.csv": as_csv(rows)})) == [("Ida", cell), ("Omar", "ok")]
    assert csv.field_size_limit() == limit


def test_a_worlds_cell_may_too(tmp_path):
    (tmp_path / "w.csv").write_text('id,display,description\nh,hatch,"Round.\nDented, scorched, and stuck."\n')
    assert build(tmp_path / "w.csv")("open the hatch")._.mentions[0].entities == ("h",)


def test_quotes_between_tabs_need_not_pair_up():
    text = 'dialogue\tspeaker\ttext\n1\tIda\t"Run\n1\tOmar\tnow"\n'
    assert said(read({"l.tsv": text})) == [("Ida", '"Run'), ("Omar", 'now"')]


@pytest.mark.parametrize(
    "text",
    ["RENÉ’S café", "RENÉ’S", "«\xa0un café\xa0»", "„Spaß“", "viel Spaß…", "“olé…”", "jäääär", "ÅÅÅÅ-MM", "PÅ” ø"],
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_windows_1252_that_is_partly_valid_utf_8(text, encoding):
    turn = json.dumps({"text": text}, ensure_ascii=False)
    for name, content in {"l.txt": text, "l.csv": f"text\n{text}", "l.jsonl": turn, "l.json": f"[{turn}]"}.items():
        assert said(read({name: content.encode(encoding)})) == [(None, text)], name


@pytest.mark.parametrize("text", ["ɒ", "dɔ", "kɒt", "KOFɔ ɛ", "HAWAIʻI", "TGFβ", "cœur", "酔", "OKё да"])
def test_utf_8_stays_utf_8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "data", [*(text.encode() + b" \xe9" for text in ("café", "it’s", "cœur", "шлюз")), "open шлюз".encode("cp1251")]
)
def test_damaged_utf_8_and_other_scripts_are_still_refused(data):
    with pytest.raises(UnicodeDecodeError):
        decode(data)


RUNS = [
    "-",
    "=",
    "# ",
    "a ",
    " ",
    "1",
    "1:",
    "1/",
    "(",
    "(a)",
    "<",
    "<v ",
    "<@|",
    "&#1",
    "*",
    '"',
    "{\\",
    "[",
    "É",
    "\x1b[1",
]
OPENINGS = {
    "whatsapp": "5/6/31, 21:07 - Ida: ",
    "discord": "[5/6/31 21:07] Ida\n",
    "irc": "21:07 * ",
    "srt": "00:01.000 --> 00:02.000\n",
    "csv": "gold,text\n",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", [None, "transcript", *OPENINGS])
def test_a_long_run_of_one_mark_is_read_at_once(format):
    """Each would take minutes if a pattern went back over it."""
    for run in RUNS:
        long = run * (effort(200_000, 50_000) // len(run)) + " end"
        with suppress(DisambigError):
            assert len(read({"l.txt": f"{OPENINGS.get(format, '')}{long}\n{long}"}, format=format)) <= 2


def test_so_is_markup_a_cell_and_a_table_with_no_header():
    for run in RUNS:
        long = f"x{run * 100_000}x"
        message = {"type": "message", "ts": "1.1", "text": long}
        assert read({"l.json": json.dumps([message])})[0].fields["text"].startswith("x")
        assert read_values(long, False)
        with pytest.raises(DisambigError, match="no column is headed"):
            read({"l.csv": long})


def test_a_stray_quote_on_every_row_is_read_at_once():
    rows = list(split_rows(['a","b\n'] * 50_000, ","))
    assert len(rows) == 50_000 and all(row.problem for row in rows)


def test_an_entity_may_be_any_nonsense():
    text = f"salt&notes &#{'9' * 5000}; &amp;"
    for content in (f"00:01.000 --> 00:02.000\n{text}", json.dumps([{"type": "message", "ts": "1.1", "text": text}])):
        assert said(read({"log": content})) == [(None, text.removesuffix("amp;"))]


@pytest.mark.parametrize("depth", [200, 330, 450, 5000])
@pytest.mark.parametrize("key", ["messages", "history"])
@pytest.mark.parametrize("name", ["l.json", "l.jsonl"])
def test_deep_nesting_is_read_or_refused(name, key, depth):
    try:
        (line,) = read({name: f'{{"{key}": [' * depth + '{"text": "hi"}' + "]}" * depth})
        outcome = line.problem or line.fields["text"]
    except DisambigError as error:
        outcome = str(error)
    assert outcome == "hi" or "nested too deeply" in outcome


def test_chatgpts_tree_may_be_a_ring():
    message = {"author": {"role": "user"}, "content": {"parts": ["hi"]}}
    mapping = {"a": {"parent": "b", "message": message}, "b": {"parent": "a", "message": message}}
    assert said(read({"l.json": json.dumps({"mapping": mapping})})) == [("user", "hi")] * 2
