"""Workbooks, shops' exports and other people's columns as worlds, and the warnings for a world with little in it."""

import json
import warnings

import pytest
from conftest import outcome, read_jsonl, say
from workbook_helpers import save_workbook

from spacy_disambig import DisambigError, WorldError, build, convert_file

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PROPS = [["Props"], [], ["ID", "Display", "Aliases", "attributes.lit"], [7, "oil lamp", "lantern | light", True]]
STOCK = """Item Code;Product Name;Colour;Price;Bin;Nickname
K-1;Steel Kettle;red;1.299,00 €;cellar;boiler
K-2;Steel Kettle;blue;24,90 €;loft;
"""
SHOPIFY = """Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,\
Option2 Name,Option2 Value,Variant SKU,Variant Price,Image Src
parka,Ridge Parka,<p>Warm &amp; dry</p>,Tarn,Coat,Color,Red,Size,S,'0041,80.00,a.jpg
parka,,,,,,Blue,,S,P-2,80.00,
parka,,,,,,Blue,,XL,P-2,95.00,
parka,,,,,,,,,,,b.jpg
flask,Camp Flask,,Tarn,,Title,Default Title,,,,12.50,
Total,,,,,,,,,,267.50,
"""
WOOCOMMERCE = """ID,Type,SKU,Name,Published,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s)
1,variable,mug,Mug,1,,Home > Cups,,Color,"Red, Green"
2,variation,mug-r,Mug - Red,1,8,,mug,Color,Red
3,variation,mug-g,Mug - Green,1,9,,id:1,Color,Green
4,simple,tray,Tray,1,20,Home,,,
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        if name.endswith(".xlsx"):
            save_workbook(tmp_path / name, content)
        else:
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return name

    return write


def entities(path, **columns):
    return convert_file(path, columns=columns)["entities"]


def warned(function, *args):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = function(*args)
    return result, [str(warning.message) for warning in caught]


def test_a_sheet_is_the_world_that_its_csv_is(file):
    text = "Props\n\nID,Display,Aliases,attributes.lit\n7,oil lamp,lantern | light,TRUE\n"
    assert entities(file("a.xlsx", {"A": PROPS})) == entities(file("b.csv", text)) != {}
    assert outcome(build("a.xlsx")("take the lantern")) == ["7"]


def test_the_sheets_of_a_workbook_are_one_world(file):
    sheets = {
        "Read me": [["Hello"]],
        "Props": PROPS,
        "Cues": [["id", "cues"], [7, "dark"]],
        "Script": [["text"], ["hi"]],
    }
    sheets |= {"Stock": [["SKU", "Title"], ["K-1", "kettle"]]}
    world, messages = warned(convert_file, file("a.xlsx", sheets))
    assert list(world["entities"]) == ["7", "K-1"] and world["cues"] == {"7": ["dark"]}
    assert [message.partition(":")[0] for message in messages] == ["a.xlsx[Read me]", "a.xlsx[Script]"]
    with pytest.raises(WorldError, match=r"b.xlsx\[B\]:4: 7: duplicate id, first used at b.xlsx\[A\]:4"):
        build(file("b.xlsx", {"A": PROPS, "B": PROPS}))


def test_a_workbook_may_be_a_translation(file):
    file("a.es.xlsx", {"A": [["id", "display"], [7, "farol"]]})
    assert outcome(build(file("a.xlsx", {"A": PROPS}), lang="es")("coge el farol")) == ["7"]


@pytest.mark.parametrize(
    ("name", "rows", "ids", "reason"),
    [
        ("more.xlsx", PROPS, ["hat", "7"], None),
        ("things.xlsx", PROPS, ["hat"], None),
        ("source.xlsx", [["id", "display"], ["hat", "hat"]], ["hat"], 'Another file has its id "hat" too'),
        ("budget.xlsx", [["Month", "Cost"], ["May", 3]], ["hat"], 'no column is headed "id"'),
        ("orders.xlsx", [["SKU", "Title"], ["a", "b"]], ["hat"], "Convert it with spacy-disambig import"),
        ("bugs.xlsx", [["ID", "Name", "desc"], [1, "a", "b"]], ["hat"], 'Its column "desc" is no field'),
    ],
)
def test_a_workbook_that_does_not_belong_in_its_folder_is_left_out(file, name, rows, ids, reason):
    file("w/things.csv", "id,display\nhat,hat")
    file(f"w/{name}", {"A": rows})
    found, messages = warned(entities, "w")
    assert list(found) == ids and [reason in message for message in messages] == [True] * bool(reason)


def test_migrate_writes_a_workbook_in_another_format(cli, file):
    assert "End -o in .json" in cli("migrate", file("a.xlsx", {"A": PROPS}), "-o", "new.csv")[1]
    assert cli("migrate", "a.xlsx", "-o", "new.yaml")[0] == 0
    assert entities("new.yaml")["7"]["primary_aliases"] == ["lantern", "light"]


def test_an_exports_id_title_and_usual_attributes_are_found(file):
    assert entities(file("a.csv", STOCK))["K-1"] == {
        "display": "Steel Kettle",
        "attributes": {"color": "red", "price": 1299},
        "_Bin": "cellar",
        "_Nickname": "boiler",
    }
    nlp = build("a.csv")
    assert [outcome(say(nlp, f"buy the {color} kettle")) for color in ("blue", "green")] == [["K-2"], ["!"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "film_id,studio_id,film_title\n1,9,Dust"),
        ("a.csv", "Catalogue\nTitle,SKU,Note\nDust,1,\nText,2,"),
        ("a.tsv", "id\ttitle\n1\tDust"),
        ("a.json", [{"sku": 1, "title": "Dust"}]),
        ("a.jsonl", '{"id": 1, "label": "Dust"}'),
        ("a", "code,item\n1,Dust"),
    ],
)
def test_other_obvious_headings(file, name, content):
    assert entities(file(name, content))["1"]["display"] == "Dust"


def test_a_world_with_ids_and_names_of_its_own_is_not_guessed_at(file):
    assert entities(file("a.csv", "id,aliases,type,title,color\nkim,Kim,npc,Doctor,red")) == {
        "kim": {"aliases": ["Kim"], "type": "npc", "title": "Doctor", "color": "red"}
    }
    kb = build(file("b.csv", 'id,title,price\n1,Dust,"$1,200"')).get_pipe("disambig_matcher").kb
    assert kb.get("1").items() >= {"title": "Dust", "price": "$1,200", "attributes": {"price": 1200}}.items()


def test_a_guess_that_fails_is_only_a_warning(file):
    found, (message,) = warned(entities, file("a.csv", 'id,title,price\n1,Dust,"1,200"\n2,Rain,n/a'))
    assert found == {"1": {"display": "Dust"}, "2": {"display": "Rain"}} and "a.csv:2: price: this cell" in message


def test_columns_can_be_named(file):
    columns = {"id": "Bin", "aliases": ["Nickname", "item code"], "attributes.hue": "Colour", "quantity": "Left"}
    path = file("a.csv", STOCK.replace("Price", "Left").replace("1.299,00 €", "3").replace("24,90 €", ""))
    assert convert_file(path, columns=columns)["entities"]["cellar"] == {
        "display": "Steel Kettle",
        "aliases": ["boiler", "K-1"],
        "attributes": {"hue": "red"},
        "quantity": 3,
    }
    text = "Name,Display,Mass (kg),Page\nrope,x,2,https://example.org/rope"
    assert entities(file("b.csv", text), id="Name", display="Name", attributes="*")["rope"] == {
        "display": "rope",
        "attributes": {"mass_kg": 2},
        "_original_display": "x",
    }
    data = {"p1": {"nom": "seau", "a": 1, "b": "vert"}}
    assert entities(file("c.json", data), display="nom", attributes="a, b") == {
        "p1": {"display": "seau", "attributes": {"a": 1, "b": "vert"}}
    }


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"aliases": "Nickame"}, 'a.csv: no column "Nickame" for the aliases. Did you mean "Nickname"?'),
        ({"alias": "Nickname"}, 'Did you mean "aliases"?'),
        ({"id": ["Bin", "Colour"]}, 'the id is "Bin" already'),
        ({"id": "Product Name"}, "a.csv:3: Steel Kettle: duplicate id, first used at a.csv:2"),
    ],
)
def test_wrong_columns(file, columns, message):
    with pytest.raises(DisambigError) as caught:
        convert_file(file("a.csv", STOCK), columns=columns)
    assert message in str(caught.value)


def test_one_option_names_the_columns_of_the_world_and_of_the_log(cli, file, tmp_path):
    file("a.csv", STOCK), file("log.csv", "Line,Room\ntake the kettle,loft\ntake the boiler,loft")
    options = [
        part
        for name in ("text=Line", "location=Room", "world.location=Bin", "aliases=Nickname")
        for part in ("--column", name)
    ]
    assert cli("annotate", "a.csv", "log.csv", "-o", "out.jsonl", *options)[0] == 0
    assert [turn["mentions"][0]["entities"] for turn in read_jsonl(tmp_path / "out.jsonl")] == [["K-2"], ["K-1"]]
    printed = cli("check", "a.csv", "--column", "location=Bin")[1]
    assert 'No phrase is matched against "Nickname".' in printed
    assert cli("build", "a.csv", "-o", "saved", "--column", "attributes=*")[0] == 0
    assert "has no columns" in cli("check", "saved", "--column", "id=a")[1]


def test_each_shopify_variant_is_an_entity(file):
    found, (message,) = warned(entities, file("a.csv", SHOPIFY))
    assert list(found) == ["0041", "P-2", "parka/3", "flask"] and "a row of totals" in message
    assert found["parka/3"] == {
        "display": "Ridge Parka",
        "type": "Coat",
        "description": "Warm & dry",
        "attributes": {"brand": "Tarn", "price": 95, "color": "Blue", "size": "XL"},
        "_handle": "parka",
    }
    nlp = build({"entities": found})
    said = ("red parka", "blue parka", "blue parka in XL", "green parka")
    assert [outcome(say(nlp, f"buy the {words}")) for words in said] == [["0041"], ["?P-2 parka/3"], ["parka/3"], ["!"]]
    newer = SHOPIFY.replace("Handle", "URL handle").replace("Variant ", "").replace("Body (HTML)", "Description")
    assert warned(entities, file("b.csv", newer))[0] == found


def test_woocommerce_variations_are_cases_of_their_product(file):
    nlp = build(file("a.csv", WOOCOMMERCE))
    said = ("the mug", "the green mug", "the tray")
    assert [outcome(say(nlp, f"buy {words}")) for words in said] == [["1"], ["3"], ["4"]]
    assert [entity["type"] for entity in entities("a.csv").values()] == ["Cups", "Cups", "Cups", "Home"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "id,type,Nom\n1,outil,seau",
            'only an id such as "1". If "Nom" holds the names, call it "display", or pass --column display=Nom.',
        ),
        ("a.json", {"item_1": {"title": "Dust"}}, "--column display=title"),
        ("a.json", {"9f8e7d6c-abcd-4bad-beef-0123456789ab": {"location": "hall"}}, 'Give each a "display"'),
        (
            "a.csv",
            "id,name,Hue,Grade\n1,hat,red,A",
            'a.csv: most of it is ignored: no phrase is matched against "Hue", "Grade".',
        ),
    ],
)
def test_a_world_with_little_in_it_loads_with_a_warning(file, name, content, message):
    nlp, messages = warned(build, file(name, content))
    assert len(nlp.get_pipe("disambig_matcher").kb) == 1 and message in messages[0]


def test_each_file_of_a_folder_is_judged_on_its_own(file):
    file("w/a.json", {f"e{n}": {"display": "hat"} for n in range(2000)})
    file("w/b.json", {str(n): {"location": "hall"} for n in range(5)})
    assert [message.partition(":")[0] for message in warned(entities, "w")[1]] == ["w/b.json"]


def test_sound_worlds_get_no_warning(file):
    worlds = [{"brass_lamp": {}}, {"b1": {"type": "ball"}}, {"1": {"display": "hat", "hp": 1, "_a": 1, "_b": 2}}]
    assert [warned(entities, file("a.json", world))[1] for world in worlds] == [[], [], []]
