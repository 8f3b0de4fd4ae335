import csv
import gzip
import json

import pytest
import spacy
from batch_helpers import mixed_log, write_log
from conftest import TOWN, read_jsonl
from spacy.tokens import DocBin


def read_table(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def read_docs(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("OUT.TSV", "\t")])
def test_a_table_has_a_row_for_each_mention_and_bad_line(cli, tmp_path, name, delimiter):
    text = 'Noémie, "please"\nfind the smith in the west market'
    turn = {"dialogue": "007", "speaker": "ann", "text": text}
    write_log(tmp_path, [json.dumps(turn), '{"text": "hello"}', "{", '{"text": "pay the smith"}'])
    assert cli("annotate", TOWN, "log.jsonl", "-o", name)[0] == 1
    rows = read_table(tmp_path / name, delimiter)
    assert [(row["line"], row["status"], row["entities"], row["qualifies"]) for row in rows] == [
        ("1", "resolved", "noemie", ""),
        ("1", "resolved", "elena", ""),
        ("1", "resolved", "west_market", "the smith in the west market"),
        ("3", "error", "", ""),
        ("4", "ambiguous", "gregor | elena", ""),
    ]
    first, *_, bad, asked = rows
    assert turn.items() <= first.items() and text[int(first["start"]) : int(first["end"])] == first["mention"]
    assert 0.5 < float(first["probability"]) <= 1 and asked["probability"] == "" and "Elena" in asked["question"]
    assert bad["text"] == "{" and "not valid JSON" in bad["error"]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", "\r", "  =", "＝"])
def test_text_that_starts_like_a_formula_stays_text(cli, tmp_path, start):
    (tmp_path / "world.json").write_text(json.dumps({"=A1": {"display": "rope"}}))
    write_log(tmp_path, [json.dumps(dict.fromkeys(("dialogue", "speaker", "text"), f"{start}1, take the rope"))])
    cli("annotate", "world.json", "log.jsonl", "-o", "out.csv")
    (row,) = read_table(tmp_path / "out.csv")
    assert row["dialogue"] == row["speaker"] == row["text"] == f"'{start}1, take the rope"
    assert row["entities"] == "'=A1" and row["candidates"].startswith("'=A1")


def test_a_docbin_holds_what_json_lines_do(cli, tmp_path):
    write_log(tmp_path, mixed_log(1))
    assert cli("annotate", TOWN, "log.jsonl", "-o", "out.spacy") == cli(
        "annotate", TOWN, "log.jsonl", "-o", "out.jsonl"
    )
    for doc, turn in zip(read_docs(tmp_path / "out.spacy"), read_jsonl(tmp_path / "out.jsonl"), strict=True):
        kept = doc.user_data["turn"]
        assert [mention.to_dict() for mention in doc._.mentions] == turn["mentions"]
        assert (kept.get("dialogue"), kept.get("error")) == (turn.get("dialogue"), turn.get("error"))
        assert [span.label_ for span in doc.spans["mentions"]] == [mention["status"] for mention in turn["mentions"]]
        assert doc.text == ("" if "error" in turn else turn["text"].replace("\ud83d", "\ufffd"))


@pytest.mark.parametrize("workers", [1, 2])
def test_awkward_values_reach_every_format(cli, tmp_path, workers):
    deep = "[" * 600 + "]" * 600
    fields = '"dialogue": "\\udc00", "speaker": "\\ud83d\\u0000"'
    write_log(tmp_path, [f'{{"text": "take the rope", {fields}, "id": {10**30}, "deep": {deep}}}', '{"text": ""}'])
    for name in ("out.spacy", "out.csv", "out.jsonl"):
        assert cli("annotate", TOWN, "log.jsonl", "-o", name, "--workers", workers)[0] == 0
    assert read_docs(tmp_path / "out.spacy")[0].user_data["turn"]["id"] == str(10**30)
    assert read_table(tmp_path / "out.csv")[0]["entities"] == "rope"


def test_an_empty_log_gives_files_that_can_be_read(cli, tmp_path):
    write_log(tmp_path, [])
    for name in ("out.spacy", "out.csv"):
        assert cli("annotate", TOWN, "log.jsonl", "-o", name)[0] == 0
    assert read_docs(tmp_path / "out.spacy") == [] and "mention" in (tmp_path / "out.csv").read_text("utf-8")


def test_the_flag_overrules_the_name_and_gz_is_compressed(cli, tmp_path):
    write_log(tmp_path, ['{"text": "take the rope"}'])
    for options in (["-o", "out.csv"], ["-o", "out.csv.gz"], ["-o", "out.jsonl", "--output-format", "csv"]):
        cli("annotate", TOWN, "log.jsonl", *options)
    table = (tmp_path / "out.csv").read_bytes()
    assert table == gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == (tmp_path / "out.jsonl").read_bytes()
    assert cli("annotate", TOWN, "log.jsonl", "--output-format", "csv")[1].startswith(table.decode())
    status, printed = cli("annotate", TOWN, "log.jsonl", "--output-format", "json")
    assert status == 1 and 'Did you mean "jsonl"?' in printed
