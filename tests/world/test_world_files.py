"""A world means the same in every format, however it was saved, and a fault is named by file and line."""

import gzip
import io
import json
import tracemalloc
from copy import deepcopy

import pytest
from conftest import TOWN, outcome
from hypothesis import given
from hypothesis import strategies as st

from spacy_disambig import WorldError, build
from spacy_disambig.files import json_cursor
from spacy_disambig.files.cells import read_list, write_list
from spacy_disambig.files.trees import read_tree
from spacy_disambig.world.reading.gathering import gather
from spacy_disambig.world.reading.validation import validate

ENTITIES = {
    "7": {"display": "Café Noël", "type": "place"},
    "007": {"display": "agent", "aliases": ["no", "spy, retired"], "location": "7", "attributes": {"age": 41}},
    "lamp": {
        "display": "1.10",
        "aliases": ["lantern"],
        "prior": 1.5,
        "attributes": {"lit": True, "made": "2024-01-02"},
    },
}
RECORDS = [{"id": key, **fields} for key, fields in ENTITIES.items()]
ROWS = [
    ["id", "display", "type", "aliases", "location", "prior", "attributes.age", "attributes"],
    ["7", "Café Noël", "place", "", "", "", "", ""],
    ["007", "agent", "", "no | spy, retired", "7", "", "41", ""],
    ["lamp", "1.10", "", "lantern", "", "1.5", "", "lit: TRUE; made: 2024-01-02"],
]
YAML = """# the cast
7: {display: Café Noël, type: place}
007:
  display: agent
  aliases: [no, "spy, retired"]  # what they call him
  location: 7
  attributes: {age: 41}
lamp:
  display: 1.10
  aliases:
    - lantern
  # brighter than most
  prior: 1.5
  attributes: {lit: true, made: 2024-01-02}
"""


def table(rows, delimiter=","):
    return "".join(delimiter.join(f'"{c}"' if delimiter in c else c for c in row) + "\n" for row in rows)


FILES = {
    "map.json": json.dumps(ENTITIES, ensure_ascii=False, indent=1),
    "list.json": json.dumps(RECORDS, ensure_ascii=False),
    "wrapped.json": json.dumps({"entities": RECORDS}, ensure_ascii=False),
    "w.jsonl": "".join(json.dumps(record, ensure_ascii=False) + "\n\n" for record in RECORDS),
    "w.yaml": YAML,
    "w.csv": table(ROWS),
    "w.TSV": table(ROWS, "\t"),
    "excel.csv": "sep=;\nThe cast;;\n;;\n"
    + table([["", *(f" {name.title()} " for name in ROWS[0])], [], *(["", *row] for row in ROWS[1:])], ";").replace(
        "1.5", "1,5"
    ),
}


def content(source):
    return validate(gather(source).data, "world")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format_gives_the_same_world(tmp_path, name, encoding, newline):
    data = FILES[name].replace("\n", newline).encode(encoding)
    copies = {name: data, f"{name}.gz": gzip.compress(data), "nameless": data}
    for copy in copies:
        assert content(write(tmp_path, copies) / copy) == content(ENTITIES), copy


def test_python_lists_are_read_and_left_alone():
    records = deepcopy(RECORDS)
    assert content(records) == content({"entities": records}) == content(ENTITIES) and records == RECORDS
    assert outcome(build(records)("take the lantern")) == ["lamp"]
    with pytest.raises(WorldError, match=r"world\[3\]: 7: duplicate id, first used at world\[0\]"):
        build([*records, {"id": 7}])


def test_a_folder_is_one_world(tmp_path):
    files = {
        "1 places.csv": table(ROWS[:2]),
        "2 people/agent.json": json.dumps(RECORDS[1]),
        "10 things.yaml": YAML[YAML.index("lamp:") :],
        "cues.csv": "Type,Cues\nplace,visit | go\n",
        "facts.csv": "id,subject,text\nf1,007,He is away.\n",
        "more.yaml": "cues: {place: [enter]}",
        "log.jsonl": '{"id": 1, "text": "hello"}',
        "world.schema.json": "[1]",
        ".hidden.json": "[1]",
        "notes.md": "mine",
    }
    facts = [{"id": "f1", "subject": "007", "text": "He is away."}]
    with pytest.warns(UserWarning, match="log.jsonl: left out"):
        found = content(write(tmp_path, files))
    assert found == content({"entities": ENTITIES, "cues": {"place": ["visit", "go", "enter"]}, "facts": facts})


def test_yaml_anchors_and_documents(tmp_path):
    text = "- &key {id: a, display: key, adjectives: [old]}\n- {<<: *key, id: b}\n---\nid: c\n"
    old = {"display": "key", "adjectives": ["old"]}
    assert content(write(tmp_path, {"w.yml": text}) / "w.yml") == content({"a": old, "b": old, "c": {}})


def test_yaml_numbers(tmp_path):
    text = "a: {prior: .5, quantity: 12E1, display: 1e3, attributes: {mass: 1e3, tilt: -.25, room: 4E2, rgb: 123e45}}"
    (entity,) = content(write(tmp_path, {"w.yml": text}) / "w.yml").entities
    assert (entity.prior, entity.quantity, entity.display) == (0.5, 120, "1e3")
    assert entity.attributes == {"mass": (1000,), "tilt": (-0.25,), "room": ("4E2",), "rgb": ("123e45",)}


def test_many_entities_may_share_a_long_anchor(tmp_path):
    text = f"base: &base {{description: {'word ' * 400}}}\n" + "".join(f"hat{n}: {{<<: *base}}\n" for n in range(3000))
    assert len(gather(write(tmp_path, {"w.yml": text}) / "w.yml").data) == 3001


def test_a_row_of_units_is_no_entity(tmp_path):
    with pytest.warns(UserWarning, match="w.csv:2: left out, since it has only attributes"):
        assert list(
            gather(write(tmp_path, {"w.csv": "id,attributes.mass\n,kg\nhat,1"}) / "w.csv").data["entities"]
        ) == ["hat"]


def test_long_and_repetitive_tables_are_read_whole(tmp_path):
    """Each of these once took quadratic time."""
    files = {
        "a.csv": f'id,name,"attr:{" " * 50_000}x\ny",relations\na,hat,,{";".join(f"n{n}:a" for n in range(5000))}',
        "cues.csv": "type,cues\n" + "a,b\n" * 10_000,
        "verbs.csv": "verb,role,open\n" + "".join(f"v{n // 2},r{n},1\n" for n in range(3000)),
    }
    data = gather(write(tmp_path, files)).data
    assert [len(data["entities"]["a"]["relations"]), len(data["cues"]["a"]), len(data["verbs"])] == [5000, 10_000, 1500]
    assert data["verbs"]["v1"] == {"r2": {"open": 1}, "r3": {"open": 1}}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("w.yaml", "a: {}\nb: {}\na: {}", "w.yaml:3: a: duplicate key"),
        ("w.yaml", "b: {}\na:\n  type: x\n  type: y", "w.yaml:2: a.type: duplicate key"),
        ("w.yaml", "a:\n  display: b: c", "w.yaml:2: not valid YAML"),
        ("w.yaml", "a: !!python/object:os.X {}", "w.yaml:1: the tag"),
        ("w.yaml", "a: &a {b: *a}", "w.yaml:1: *a refers to no anchor"),
        ("w.yaml", BOMB, "too many times over"),
        ("w.yaml", f"a:\n  x: &x {'word ' * 20_000}\n  y: [{'*x, ' * 500}]", "w.yaml:3: *x repeats its anchors"),
        ("w.yaml", f"a:\n  x: &x {{? {'k' * 50_000}: 1}}\n  y: [{'*x, ' * 500}]", "w.yaml:3: *x repeats its anchors"),
        ("w.yaml", "a: {prior: 1e999}", 'a.prior: expected a number above 0, found the text "1e999"'),
        ("w.jsonl", '{"id": "a"}\n\n{"display": "hat"}', 'w.jsonl:3: this entity ("hat") has no "id"'),
        ("w.jsonl", '{"id": 1}\n{"id": "1"}', "w.jsonl:2: 1: duplicate id, first used at w.jsonl:1"),
        ("w.json", '[\n{"id": "a"},\n{"id": "a.b", "part_of": "c"}]', 'w.json:3: a.b.part_of: no entity "c"'),
        ("w.json", '{"entities": {},\n"facts": [\n{"id": "f"}]}', "w.json:3: facts[0].subject: missing"),
        ("w.csv", 'id,description,part_of\na,"two\nlines",\nb,,c', 'w.csv:3: b.part_of: no entity "c"'),
        ("w.csv", "name,type\nhat,thing", 'no column is headed "id"'),
        ("w.csv", "id,aliases\na,hat,cap", "w.csv:2: 3 cells, but 2 headings"),
        ("w.csv", 'id,display\na,"hat\nb,cap\n', "w.csv:2: a double quote is not closed"),
        ("w.csv", "id,Alias,aliases\na,b,c", 'w.csv:1: columns 2 and 3 are both "aliases"'),
        ("w.csv", "id,aliasses\na,b", 'w.csv:2: a.aliasses: unknown field. Did you mean "aliases"?'),
        ("w.csv", "id;prior\na;1.200", 'w.csv:2: prior: "1.200" could be thousands or a fraction'),
        ("w.csv", "id,location\na,#N/A", "w.csv:2: location: #N/A is what a failed formula leaves"),
        ("w.csv", "id\n1.23457E+15", "rounded"),
        ("w.csv", "id,display\n", "only headings"),
        ("w.json", "{\n// hats\n}", "w.json:2: not valid JSON at column 1 (Expecting property name enclosed in"),
        ("w.json", "# hats\n{}", "JSON has no comments"),
        ("w.csv", "id,display\na,кузнец".encode("cp1251"), "w.csv:2: not text in a known encoding"),
        ("w.tsv", "id\tprior\na\t1.200\nb\t0,5", 'w.tsv:2: "1.200" could be thousands'),
        ("w.xlsx", b"PK\x03\x04...", "w.xlsx: the workbook is damaged"),
        ("w.json.gz", gzip.compress(b'{"a": {}}', mtime=0)[:-9], "damaged or cut short"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_faults_name_their_place_and_cause(tmp_path, monkeypatch, name, text, message):
    monkeypatch.chdir(write(tmp_path, {name: text}))
    with pytest.raises(WorldError) as caught:
        build(name)
    assert message in str(caught.value)


def test_commas_are_doubted_where_other_rows_use_bars(tmp_path):
    rows = 'id,display,aliases\na,,hat|cap\nb,,"Smith, John"\nc,"Roe, Ann","Roe, Ann"\nd,,"1,000 coins"'
    with pytest.warns(UserWarning, match='w.csv:3: aliases: "Smith, John" was split'):
        entities = content(write(tmp_path, {"w.csv": rows}) / "w.csv").entities
    assert [entity.aliases for entity in entities[2:]] == [("Roe, Ann",), ("1,000 coins",)]


def test_numbers_and_totals_as_spreadsheets_write_them(tmp_path):
    rows = "id;attributes.price\na;1.200,5\nb;1\xa0200\nc;0,25\nd;007\ne;$12\nTotal;2400"
    with pytest.warns(UserWarning) as warned:
        entities = content(write(tmp_path, {"w.csv": rows}) / "w.csv").entities
    assert [entity.attributes["price"] for entity in entities] == [(1200.5,), (1200,), (0.25,), ("007",), ("$12",)]
    totals, amount = (str(warning.message) for warning in warned)
    assert "w.csv:7: left out" in totals and 'w.csv:6: attributes.price: "$12" is read as text' in amount


def test_every_command_takes_a_folder_and_check_names_rows(cli, tmp_path, monkeypatch):
    write(tmp_path, {"w/a.csv": "id,display,location\nattic,attic,\nhat,hat,atic", "w/b.yaml": "cap: {display: cap}"})
    write(tmp_path, {"log.jsonl": '{"text": "take the cap", "gold": [{"entities": ["cap"]}]}'})
    monkeypatch.setattr("sys.stdin", io.StringIO("take the hat"))
    for command in ("annotate w log.jsonl", "evaluate w log.jsonl", "build w -o p", "chat w", "generate w -n 3"):
        assert cli(*command.split())[0] == 0, command
    assert 'w/a.csv:3: hat.location: "atic"' in cli("check", "w")[1]
    write(tmp_path, {"w/c.jsonl": '\n{"id": "hat"}'})
    (finding,) = json.loads(cli("check", "w", "--json")[1])["findings"]
    assert (finding["file"], finding["line"], finding["place"]) == ("w/c.jsonl", 2, "hat")
    assert "first used at w/a.csv:3" in finding["message"]


@pytest.mark.parametrize("name", FILES)
def test_migrate_writes_each_format_back(cli, tmp_path, name):
    write(tmp_path, {name: FILES[name], "clean.json": json.dumps(ENTITIES)})
    for source, target in (("clean.json", "expected.json"), (name, f"new-{name}"), (f"new-{name}", f"again-{name}")):
        assert cli("migrate", source, "-o", target)[0] == 0
    assert content(tmp_path / f"new-{name}") == content(tmp_path / "expected.json") != content(ENTITIES)
    assert (tmp_path / f"again-{name}").read_bytes() == (tmp_path / f"new-{name}").read_bytes()


def test_migrate_changes_only_the_aliases_of_yaml_and_tables(cli, tmp_path):
    sheet = "Props;;;\n;;;\nID;Display;Aliases;HP\nhat;hat;cap, bonnet;007\n;;;\ncup;cup;;=1+1\n"
    write(tmp_path, {"w/a.yaml": YAML, "w/b.csv": sheet, "w/notes.md": "mine"})
    assert cli("migrate", "w", "-o", "new")[0] == 0
    assert {path.name: path.read_text() for path in (tmp_path / "new").iterdir()} == {
        "a.yaml": YAML.replace("aliases: [no,", 'primary_aliases: ["no",').replace(
            "aliases:\n    - lantern", "primary_aliases: [lantern]"
        ),
        "b.csv": "Props;;;\n;;;\nID;Display;Primary Aliases;Aliases;HP\n"
        "hat;hat;cap, bonnet;;007\n;;;\ncup;cup;;;=1+1\n",
        "notes.md": "mine",
    }
    assert "exists already" in cli("migrate", "w", "-o", "new")[1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("é: {primary_aliases: [urn], aliases: vase}", "é: {primary_aliases: [urn, vase]}"),
        ("a:\n  primary_aliases: urn\n  aliases: vase\nb: {}", "a:\n  primary_aliases: [urn, vase]\nb: {}"),
        ("- aliases: vase\n  id: a\n  primary_aliases: urn", "- id: a\n  primary_aliases: [urn, vase]"),
        ("a:\n  aliases:\n  - urn  # old\n  - vase", "a:\n  primary_aliases: [urn, vase]  # old"),
    ],
)
def test_migrate_edits_yaml_in_any_layout(cli, tmp_path, old, new):
    write(tmp_path, {"w.yaml": old})
    assert cli("migrate", "w.yaml", "-o", "new.yaml")[0] == 0
    assert (tmp_path / "new.yaml").read_text(encoding="utf-8") == new + "\n"


def test_migrate_unshares_yaml_anchors(cli, tmp_path):
    write(tmp_path, {"w.yaml": "a: &a {display: hat, aliases: [cap]}\nb: {<<: *a, display: helm, aliases: []}"})
    with pytest.warns(UserWarning, match="anchors are written out"):
        cli("migrate", "w.yaml", "-o", "new.yaml")
    assert [entity.primary_aliases for entity in content(tmp_path / "new.yaml").entities] == [("cap",), ()]


@pytest.mark.parametrize("name", ["new.yaml", "new.jsonl.gz"])
def test_migrate_converts_by_the_outputs_name(cli, tmp_path, name):
    assert cli("migrate", TOWN, "-o", name)[0] == cli("migrate", TOWN, "-o", "new.json")[0] == 0
    assert content(tmp_path / name) == content(tmp_path / "new.json")
    assert "A table can't hold" in cli("migrate", TOWN, "-o", "new.csv")[1]


@given(st.lists(st.text("ab1 ,;|[]'\"\n", min_size=1).map(str.strip).filter(bool)), st.sampled_from([", ", "|", "; "]))
def test_any_list_fits_in_a_cell(values, separator):
    assert read_list(write_list(values, separator)) == values


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "entities", "é"]), inner),
)


@given(JSON, st.integers(1, 9), st.sampled_from([None, 1]))
def test_json_is_the_same_wherever_the_reads_are_cut(value, size, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_cursor, "BUFFER", size)
        text = json.dumps(value, indent=indent)
        cursor = json_cursor.JsonCursor(io.StringIO(text))
        assert read_tree(cursor, ("entities",), {}, (0,)) == value and cursor.line == text.count("\n") + 1


def test_a_large_world_is_held_once(tmp_path):
    text = json.dumps({f"e{n}": {"display": f"thing {n}", "description": "word " * 100} for n in range(5000)})
    path = write(tmp_path, {"w.json": text}) / "w.json"
    tracemalloc.start()
    try:
        data = gather(path).data
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(data) == 5000 and peak < 1.2 * kept
