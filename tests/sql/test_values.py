"""`import --values`, and how values and unknown names are read in plain words."""

import json

import pytest
from conftest import make_sqlite, outcome

from spacy_disambig import AmbiguousReference, Dialogue, DisambigError, UnknownReference, build
from spacy_disambig.importers.database.importer import import_world

SCRIPT = f"""
CREATE TABLE studios (id int, name varchar(40), city text, password_hash text);
CREATE TABLE games (id int, title text, engine text, status text, "odd%:s" text);
CREATE VIEW towns AS SELECT city AS town FROM studios;
INSERT INTO studios VALUES (1, 'Ax/Bow', 'Haven', 'x1'), (2, 'Red Kite', 'Málaga', 'x2'), (3, 'O''Neil & Co', 'Haven', NULL),
    (4, 'B.O.X.', 'IN', NULL);
INSERT INTO games VALUES (1, 'Red Kite', 'C', 'new', 'it''s 5%'), (2, 'The Way of the Games', 'C++', 'sold', ''),
    (3, '{"long " * 20}', 'C', 'sold', '--')
"""  # noqa: E501


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return make_sqlite(tmp_path / "games.db", SCRIPT)
    return request.getfixturevalue("postgres").create_database(SCRIPT)


def values_in(world):
    values = {}
    for entity in world["entities"].values():
        if entity["type"] == "value":
            values.setdefault(world["entities"][entity["part_of"]]["display"], []).append(entity["display"])
    return values


def test_no_value_is_copied_unless_it_is_asked_for(url, cli, tmp_path):
    assert values_in(import_world(url)) == {}
    status, printed = cli("import", url, "--values", "Studios.City", "--values", "title", "-o", "world.json")
    assert (status, printed.endswith("5 values\n")) == (0, True)
    world = json.loads((tmp_path / "world.json").read_bytes())
    assert values_in(world) == {"title": ["Red Kite", "The Way of the Games"], "city": ["Haven", "IN", "Málaga"]}
    assert world["sql"]["dialect"] == url.partition(":")[0]


def test_a_count_takes_the_text_columns_with_no_more_values(url):
    with pytest.warns(UserWarning, match="password_hash may hold secrets"):
        values = values_in(import_world(url, (), ["3"]))
    assert list(values) == ["title", "engine", "status", "odd%:s", "city"] and values["odd%:s"] == ["it's 5%"]
    assert values_in(import_world(url, (), ["password_hash"])) == {"password_hash": ["x1", "x2"]}


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("studios.cty", 'no column "studios.cty". Did you mean "studios.city"'), ("id", "several"), ("0", "from 1 to")],
)
def test_a_wrong_column_or_count_is_explained(tmp_path, wanted, message):
    with pytest.raises(DisambigError, match=message):
        import_world(make_sqlite(tmp_path / "games.db", SCRIPT), (), [wanted])


def test_a_table_that_may_not_be_read_is_passed_with_a_warning(postgres):
    script = "CREATE TABLE a (x text); CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE b (y mood);"
    script += "INSERT INTO b VALUES ('calm'); DROP ROLE IF EXISTS visitor; CREATE ROLE visitor LOGIN PASSWORD 'open';"
    url = postgres.create_database(script + "GRANT SELECT ON b TO visitor")
    with pytest.warns(UserWarning, match="shop.public.a.x: its values can't be read"):
        world = import_world(url.replace(f"{postgres.user}:{postgres.password}", "visitor:open"), (), ["9"])
    assert values_in(world) == {"y": ["calm"]}


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    url = make_sqlite(tmp_path_factory.mktemp("games") / "games.db", SCRIPT)
    return build(import_world(url, (), ["name", "city", "title", "engine", "status"]), policy="strict")


def short(doc):
    return "; ".join(outcome(doc)).replace("main.", "")


@pytest.mark.parametrize("policy", ["strict", "balanced"])
@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("Games by Ax/Bow", "games; studios.name='Ax/Bow'"),
        ("games by ax bow", "games; studios.name='Ax/Bow'"),
        ("games by O'Neil & Co", "games; studios.name='O''Neil & Co'"),
        ("games by B.O.X.", "games; studios.name='B.O.X.'"),
        ("studios in malaga", "studios; studios.city='Málaga'"),
        ("studios in IN", "studios; studios.city='IN'"),
        ("Who made The Way of the Games?", "games.title='The Way of the Games'"),
        ("games in C++", "games; games.engine='C++'"),
        ("Which games are sold?", "games; games.status='sold'"),
        ("games whose status is 'new'", "games; games.status; games.status='new'"),
        ("games whose status is new", "games; games.status; games.status='new'"),
        ("list new games", "games"),
        ("games by Red Kite", "games; ?games.title='Red Kite' studios.name='Red Kite'"),
        ("games by Red Kite >> the studio", "studios.name='Red Kite'"),
        ("games by Red Kite >> the studio >> count games by Red Kite", "games; studios.name='Red Kite'"),
        ("games whose title is Red Kite", "games; games.title; games.title='Red Kite'"),
        ("select id from games where title = 'Haven'", "games.id; games; games.title"),
    ],
)
def test_a_value_links_as_one_of_its_column(games, policy, turns, expected):
    chat = Dialogue(games, policy=policy)
    assert [short(chat(text)) for text in turns.split(" >> ")][-1] == expected


@pytest.mark.parametrize("text", ["studios in New Haven", "studios in Haven Bay", "studios using C#"])
def test_a_part_of_another_name_is_no_value(games, text):
    assert short(Dialogue(games, policy="balanced")(text)) == "studios"


def test_a_value_is_filled_in_as_the_database_has_it(games):
    chat = Dialogue(games, quotes="brackets")
    assert chat.resolve("games by o'neil & co").filled == "[main].[games] by [main].[studios].[name] = 'O''Neil & Co'"
    assert chat.resolve("city is haven").filled == "[main].[studios].[city] is 'Haven'"
    with pytest.raises(AmbiguousReference, match=r"2\. name = 'Red Kite' \(value\)"):
        chat.resolve("show Red Kite")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Games by Ox/Yak", "Ox/Yak"),
        ("studios in New Haven", "New Haven"),
        ("games by zorblat", "zorblat"),
        ('games by "blue owl"', '"blue owl"'),
        ("list Gadgets", "Gadgets"),
    ],
)
def test_strict_stops_at_a_name_that_fits_nothing(games, text, name):
    with pytest.raises(UnknownReference) as stopped:
        Dialogue(games).resolve(text)
    assert stopped.value.mention.text == name


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("list games with trophies", ["trophies"]),
        ("list gadgets", ["gadgets"]),
        ("Show me all games from March", []),
        ("export games to Excel", []),
        ("Thanks, Ann", []),
    ],
)
def test_strict_reports_an_ordinary_noun_that_fits_nothing(games, text, unread):
    assert [part.text for part in Dialogue(games).resolve(text).unread] == unread
