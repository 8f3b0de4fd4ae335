"""A log gives the same turns in every format, however it was saved."""

import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest
from conftest import TOWN, read_jsonl

from spacy_disambig import DisambigError
from spacy_disambig.batch.log import read_turn
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.training.reader import labelled_log

SAID = [("Ann", "find the smith"), ("Old Bob", 'ask Noémie: "why, then?"'), ("Ann", "2")]
TURNS = [{"dialogue": "007", "speaker": speaker, "text": text} for speaker, text in SAID]
CHAT = {"id": "007", "messages": [{"role": speaker, "content": text} for speaker, text in SAID]}
CSV = 'dialogue,speaker,text\n007,Ann,find the smith\n007,Old Bob,"ask Noémie: ""why, then?"""\n007,Ann,2\n'
FILES = {
    "log.jsonl": "".join(json.dumps(turn, ensure_ascii=False) + "\n" for turn in TURNS),
    "array.json": json.dumps(TURNS, ensure_ascii=False, indent=1),
    "chat.json": json.dumps(CHAT, ensure_ascii=False, indent=1),
    "chats.json": json.dumps([CHAT], ensure_ascii=False),
    "chats.jsonl": json.dumps(CHAT, ensure_ascii=False) + "\n",
    "log.csv": CSV,
    "excel.csv": "Playtest;;\n;;\n Session ID ;SPEAKER; Text \n\n"
    + CSV.split("\n", 1)[1].replace(",", ";").replace("; ", ", "),
    "log.tsv": "dialogue\tspeaker\ttext\n" + "".join(f"007\t{speaker}\t{text}\n" for speaker, text in SAID),
    "log.txt": "".join(f"{speaker}: {text}\n\n" for speaker, text in SAID),
}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, **layout):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(Log([(tmp_path / name).relative_to(tmp_path) for name in files], Layout(**layout)))

    return run


def said(lines):
    return [(turn.speaker, turn.text) for turn in map(read_turn, lines)]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format_gives_the_same_turns(read, name, encoding, newline):
    data = FILES[name].replace("\n", newline).encode(encoding)
    for copy, content in {name: data, f"{name}.gz": gzip.compress(data), "nameless": data}.items():
        lines = read({copy: content})
        assert said(lines) == SAID, copy
        assert {read_turn(line).dialogue for line in lines} == {copy if name == "log.txt" else "007"}
        assert [json.loads(line.raw) for line in lines] == [line.fields for line in lines]


def test_columns_are_named_and_the_rest_pass_through(read):
    rows = "Scene,Who,Dialogue,Room,Scope,Gold,Take\n1,Ann,get rope,mill,rope|flour,rope,01\n1,Ann,again,null,,[],\n"
    columns = {"text": "dialogue", "dialogue": "Scene", "speaker": "Who", "location": "Room"}
    first, second = read({"script.csv": rows}, columns=columns)
    assert first.fields == {
        **{"dialogue": "1", "speaker": "Ann", "text": "get rope", "gold": [{"entities": ["rope"]}], "Take": "01"},
        "context": {"location": "mill", "scope": ["rope", "flour"]},
    }
    assert (second.fields["context"], second.fields["gold"]) == ({"location": None}, [])
    (line,) = read({"log.jsonl": '{"msg": "hi", "Room": "inn"}'}, columns={"text": "msg", "location": "Room"})
    assert (read_turn(line).text, read_turn(line).context) == ("hi", {"location": "inn"})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("log.csv", "who,line\nAnn,hi", 'no column is headed "text". Name the right one with --column text=NAME'),
        ("log.csv", "message,content\na,b", 'log.csv:1: the columns "message" and "content" could each be the text'),
        ("log.json", '[{"text": "a"},\n {"text": "b"} {}]', "log.json:2: not valid JSON at column 16"),
        ("log.json", '[{"text": "a"},\n', "log.json:2: not valid JSON"),
        ("log.json", '```json\n[\n {"text": "a"}]\n```', "Remove the code fence"),
        ("log.txt", "Ann: hi\nBob: é".encode() + b"\xe9", "log.txt:2: not text in a known encoding"),
        ("log.gz", gzip.compress(b'{"text": "a"}\n' * 9)[:-9], "log.gz: the compressed data is damaged"),
    ],
)
def test_a_file_that_cant_be_understood_says_why(read, name, text, message):
    with pytest.raises(DisambigError) as caught:
        read({name: text})
    assert message in str(caught.value)


def test_a_bad_row_spoils_no_other(read):
    lines = read({"log.csv": 'dialogue,n,text\n1,1,"open\n1,2,shut"\n1,3,well, no\n1,4,"two\nlines"\n1,5,fine'})
    assert [(line.number, line.problem[:14] or line.fields["text"]) for line in lines] == [
        *((2, "a double quote"), (3, 'shut"'), (4, "4 cells, but 3"), (5, "two\nlines"), (6, "fine"))
    ]


def test_a_table_without_dialogues_says_so(read):
    with pytest.warns(UserWarning, match="each turn stands alone"):
        assert "dialogue" not in read({"log.csv": "speaker,text\nAnn,hi"})[0].fields
    assert read({"log.csv": "speaker,text\nAnn,hi"}, one_dialogue=True)[0].fields["dialogue"] == "log.csv"


def test_transcripts(read):
    text = """# Day one
[00:01:05] DR. WHO (whispering): meet me at 10:30
by the gate. He told me this:
see http://example.org
[They leave.]

It was late.
**Ann:** one thing
    first: the key
---
12/31/23, 9:05 PM - Bob:
\x1b[32mgo north\x1b[0m
"""
    assert [(line.number, *line.fields.values()) for line in read({"t.txt": text})] == [
        (
            2,
            "t.txt",
            "DR. WHO",
            "00:01:05",
            "whispering",
            "meet me at 10:30 by the gate. He told me this: see http://example.org",
        ),
        (5, "t.txt", "[They leave.]"),
        (7, "t.txt", "It was late."),
        (8, "t.txt", "Ann", "one thing first: the key"),
        (11, "t.txt#2", "Bob", "12/31/23, 9:05 PM", "go north"),
    ]
    assert said(read({"t.txt": "take rope\ngo north"})) == [(None, "take rope"), (None, "go north")]


def test_each_chat_is_a_dialogue_and_content_may_come_in_parts(read):
    parts = [{"type": "text", "text": "this"}, {"type": "image_url"}, {"type": "text", "text": "that"}]
    messages = [{"role": "user", "name": "ann", "content": parts}, {"role": "assistant", "content": None}]
    lines = read({"c.jsonl": (json.dumps({"messages": messages}) + "\n") * 2})
    assert said(lines) == [("ann", "this\nthat"), ("assistant", "")] * 2 and lines[0].fields["content"] == parts
    assert [line.fields["dialogue"] for line in lines] == ["c.jsonl"] * 2 + ["c.jsonl#2"] * 2


def test_a_dialogue_id_in_two_files_is_two_dialogues_unless_they_are_joined(cli, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/day2.jsonl").write_text('{"dialogue": 1, "text": "hi", "context": {"location": "foundry"}}')
    (tmp_path / "logs/day10.csv").write_text("dialogue,text\n1,find the smith\n2,oh, no")

    def last(*args):
        status, printed = cli("annotate", TOWN, *args, "-o", "out.jsonl")
        assert status == 1 and "logs/day10.csv:3: 3 cells" in printed
        turn = read_jsonl(tmp_path / "out.jsonl")[1]
        return turn["dialogue"], turn["mentions"][0]["entities"]

    with pytest.warns(UserWarning, match="--join-files"):
        assert last("logs/day2.jsonl", "logs/day10.csv") == ("logs/day10.csv#1", ["gregor", "elena"])
    assert last("logs", "--join-files") == ("1", ["gregor"])


def test_every_reader_of_logs_takes_a_table(cli, tmp_path, town):
    (tmp_path / "log.csv").write_text("Said;Gold\ntake the rope;rope\nfind the smith;gregor")
    options = ("log.csv", "--column", "text=Said")
    assert json.loads(cli("evaluate", TOWN, *options, "--json")[1])["accuracy"] == 0.5
    assert 'log.csv:3: "smith" was ambiguous' in cli("check", TOWN, "--log", *options)[1]
    assert len(list(labelled_log([str(tmp_path / "log.csv")], columns={"text": "Said"})(town))) == 2
    assert 'Did you mean "speaker"?' in cli("annotate", TOWN, "log.csv", "--column", "speker=Who")[1]


def test_a_compressed_table_on_standard_input():
    args = [sys.executable, "-m", "spacy_disambig", "annotate", TOWN, "-", "-o", "-"]
    done = subprocess.run(
        args, input=gzip.compress(FILES["excel.csv"].encode("utf-16")), capture_output=True, check=True
    )
    assert json.loads(done.stdout.splitlines()[-1])["mentions"][0]["entities"] == ["elena"]


@pytest.mark.parametrize("name", ["log.jsonl", "array.json", "chat.json", "log.csv", "log.txt"])
def test_logs_are_streamed(tmp_path, name):
    turns = [{"role": "user", "content": "word " * 200}] * 4000
    whole = {"array.json": turns, "chat.json": {"messages": turns}}
    text = json.dumps(whole[name]) if name in whole else FILES[name].replace("find", "word " * 200) * 4000
    (tmp_path / name).write_text(text, encoding="utf-8")
    tracemalloc.start()
    try:
        count = sum(1 for _ in Log([tmp_path / name]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count >= 4000 and peak < len(text) / 4
