"""A log gives the same turns in every format, however it was saved."""

import gzip
import json
import os
import sys
import tracemalloc
from pathlib import Path

import pytest
from batch_helpers import Run, in_empty_folder, read, said  # noqa: F401
from conftest import TOWN, read_jsonl

from spacy_disambig import DisambigError
from spacy_disambig.batch import store
from spacy_disambig.batch.log import read_turn
from spacy_disambig.batch.readers.files import Log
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


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format_gives_the_same_turns(name, encoding, newline):
    data = FILES[name].replace("\n", newline).encode(encoding)
    for copy, content in {name: data, f"{name}.gz": gzip.compress(data), "nameless": data}.items():
        lines = read({copy: content})
        assert said(lines) == SAID, copy
        assert {read_turn(line).dialogue for line in lines} == {copy if name == "log.txt" else "007"}
        assert [json.loads(line.raw) for line in lines] == [line.fields for line in lines]


def test_columns_are_named_and_the_rest_pass_through():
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
        ("log.gz", gzip.compress(b'{"text": "a"}\n' * 9, mtime=0)[:-9], "log.gz: the compressed data is damaged"),
    ],
)
def test_a_file_that_cant_be_understood_says_why(name, text, message):
    with pytest.raises(DisambigError) as caught:
        read({name: text})
    assert message in str(caught.value)


def test_a_bad_row_spoils_no_other():
    lines = read({"log.csv": 'dialogue,n,text\n1,1,"open\n1,2,shut\n1,3,well, no\n1,4,"two\nlines"\n1,5,fine'})
    assert [(line.number, line.problem[:14] or line.fields["text"]) for line in lines] == [
        *((2, "a double quote"), (3, "shut"), (4, "4 cells, but 3"), (5, "two\nlines"), (6, "fine"))
    ]


def test_a_table_without_dialogues_says_so():
    with pytest.warns(UserWarning, match="each turn stands alone"):
        assert "dialogue" not in read({"log.csv": "speaker,text\nAnn,hi"})[0].fields
    assert read({"log.csv": "speaker,text\nAnn,hi"}, one_dialogue=True)[0].fields["dialogue"] == "log.csv"


def test_transcripts():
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


def test_each_chat_is_a_dialogue_and_content_may_come_in_parts():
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
    assert "Give one name" in cli("annotate", TOWN, *options, "--column", "text=Gold")[1]


def test_a_compressed_table_on_standard_input(tmp_path):
    with Run("-", "-o", tmp_path / "out") as run:
        run.stdin.buffer.write(gzip.compress(FILES["excel.csv"].encode("utf-16")))
        assert run.finish()[0] == 0
    assert read_jsonl(tmp_path / "out")[-1]["mentions"][0]["entities"] == ["elena"]


def test_a_pipe_that_holds_only_a_blank_line_is_paused(monkeypatch):
    """Or the answer to the turn before it would wait for the next turn, which waits for that answer."""
    ours, theirs = os.pipe()
    with os.fdopen(ours) as stdin, os.fdopen(theirs, "wb", buffering=0) as sender:
        monkeypatch.setattr(sys, "stdin", stdin)
        log = Log([Path("-")])
        lines = iter(log)
        sender.write(b'{"text": "a"}\n')
        assert next(lines).number == 1
        sender.write(b"\n")
        assert log.is_paused()
        sender.write(b'{"text": "b"}\n')
        assert next(lines).number == 3
        lines.close()


def test_a_chats_own_keys_are_kept():
    chat = {"id": "c", "title": "T", "context": {"location": "inn"}, "messages": CHAT["messages"], "model": "m"}
    first, middle, _ = (line.fields for line in read({"c.jsonl": json.dumps(chat)}))
    assert first["chat"] == {"title": "T", "model": "m"} and first["context"] == {"location": "inn"}
    assert middle.keys().isdisjoint({"chat", "context"})
    streamed = [line.fields.get("chat") for line in read({"c.json": json.dumps(chat)})]
    assert streamed == [{"title": "T"}, None, {"model": "m"}]


def test_a_list_of_conversations_may_hold_chats_or_turns():
    def dialogues(items):
        return [line.fields["dialogue"] for line in read({"c.json": json.dumps({"conversations": items})})]

    turn = {"text": "hi"}
    assert dialogues([turn, turn]) == ["c.json"] * 2
    assert dialogues([{"messages": [turn, turn]}, [turn]]) == ["c.json", "c.json", "c.json#2"]


@pytest.mark.parametrize(
    ("name", "text", "columns", "warning"),
    [
        ("l.csv", "dialogue,text\n1,a\n,b\n,c", {}, "l.csv:3: no dialogue"),
        ("l.jsonl", '{"sessionId": 1, "text": "a"}', {}, "pass --column dialogue=sessionId"),
        ("l.json", '[{"location": "inn", "text": "a"}]', {}, "pass --column location=location"),
        ("l.jsonl", '{"scene": 1, "text": "a"}', {"dialogue": "Scene"}, 'no turn has the key "Scene"'),
        ("l.json", '{"messages": [{"text": "a"}], "context": {}}', {}, "Move it before them"),
    ],
)
def test_what_looks_meant_but_is_not_used_gets_one_warning(name, text, columns, warning):
    with pytest.warns(UserWarning, match=warning) as warned:
        read({name: text}, columns=columns)
    assert len(warned) == 1


def test_a_folders_other_files_are_named(tmp_path):
    for name in ("a.txt", "b.pdf"):
        (tmp_path / name).write_text("Ann: hi")
    with pytest.warns(UserWarning, match="b.pdf: not among the logs"):
        assert said(Log([tmp_path])) == [("Ann", "hi")]


def test_dialogues_are_kept_apart_beyond_what_memory_holds(monkeypatch):
    monkeypatch.setattr(store, "_MOST_IN_MEMORY", 2)
    rows = "dialogue,text\n" + "".join(f"{number},hi\n" for number in [*range(5)] * 2)
    with pytest.warns(UserWarning, match="--join-files"):
        dialogues = [line.fields["dialogue"] for line in read({"a.csv": rows, "b.csv": rows})]
    assert dialogues == [*"01234"] * 2 + [f"b.csv#{number}" for number in "01234"] * 2


def test_two_tables_in_one_file_are_not_taken_for_one():
    short, long = "dialogue,text\n1,a\n", "dialogue,speaker,text\n2,Ann,b\n"
    with pytest.raises(DisambigError, match=r"l\.csv:1: this row is a header, but so is row 4"):
        read({"l.csv": f"{short}\n{long}"})
    assert "but so is row 1" in read({"l.csv": long + short})[1].problem
    assert said(read({"l.csv": short + short.title()})) == [(None, "a"), (None, "A")]
    assert said(read({"l.csv": "| dialogue | text |\n|:---|---|\n| 1 | a |\n"})) == [(None, "a")]


def test_check_finds_locations_that_have_no_effect(cli, tmp_path):
    (tmp_path / "log.csv").write_text("text,location\nhi,mill\nhi,Foundry\nhi,Foundry\nhi,the moon")
    findings = json.loads(cli("check", TOWN, "--log", "log.csv", "--json")[1])["findings"]
    strays = [(one["level"], one["line"], one["mend"]) for one in findings if one["kind"] == "stray_location"]
    assert strays == [("warning", 3, 'Write "foundry".'), ("note", 5, "Write a place's id, or put entities there.")]


@pytest.mark.parametrize("name", ["log.jsonl", "array.json", "chat.json", "log.csv", "log.txt"])
def test_logs_are_streamed(tmp_path, name):
    turns = [{"role": "user", "content": "word " * 200}] * 2000
    whole = {"array.json": turns, "chat.json": {"messages": turns}}
    text = json.dumps(whole[name]) if name in whole else FILES[name].replace("find", "word " * 200) * 2000
    (tmp_path / name).write_text(text, encoding="utf-8")
    tracemalloc.start()
    try:
        count = sum(1 for _ in Log([tmp_path / name]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count >= 2000 and peak < len(text) / 4
