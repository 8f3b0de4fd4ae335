"""In SQL, only the database's own rules resolve a name, and what is not understood stays as typed and is reported."""

import json

import pytest
from conftest import make_sqlite

from spacy_disambig import Dialogue, Request, UnresolvedReference, build
from spacy_disambig.importers.database.importer import import_world

TABLES = """
CREATE TABLE plants (id int PRIMARY KEY, name text, height int, heights text, "user" text, bed_id int);
CREATE TABLE beds (id int PRIMARY KEY, soil text, "Width" int);
CREATE TABLE seed_packets (id int, plant_id int);
"""
MORE = """
CREATE SCHEMA shed; CREATE TABLE shed.tools (id int); CREATE TABLE shed.beds (id int); CREATE TABLE "Beds" (id int);
CREATE FUNCTION grow(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION shed.lower(text) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION shed.oil(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION radius(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
"""


def cases(text):
    return [line.strip().split(" => ") for line in text.strip().splitlines()]


def outcome(nlp, turns):
    """The last turn's question as "?about: options", or else its filled text and "// what was not read"."""
    chat = Dialogue(nlp)
    for text in turns.split(" >> "):
        chat = Dialogue.from_dict(nlp, json.loads(json.dumps(chat.to_dict())))
        try:
            request = chat.resolve(text)
        except UnresolvedReference as doubt:
            labels = (option.label.rpartition(" (")[0] for option in doubt.mention.options)
            result = f"?{doubt.mention.text}: {', '.join(labels)}".strip()
        else:
            assert Request.from_dict(request.to_dict()) == request
            result = request.filled.replace('"farm"."public".', "~").replace('"main".', "~")
            result += "".join(" // all" if part.text == text else f" // {part.text}" for part in request.unread)
    return result


@pytest.fixture(scope="module")
def farm(postgres):
    return import_world(postgres.create_database(TABLES + MORE, "farm"))


@pytest.fixture(scope="module")
def postgresql(farm):
    return build(farm, policy="strict")


@pytest.fixture(scope="module", params=["with its dialect", "as the first release wrote it"])
def sqlite(request, tmp_path_factory):
    world = import_world(make_sqlite(tmp_path_factory.mktemp("farm") / "farm.db", TABLES))
    return build(world if "dialect" in request.param else {"entities": world["entities"]}, policy="strict")


@pytest.mark.parametrize(
    ("turns", "expected"),
    cases("""
    drop table if exists plant => ?plant: plants
    drop table if exists plant >> yes => drop table if exists ~"plants"
    delete from seedpackets => ?seedpackets: seed_packets
    delete from packets => ?packets: seed_packets
    delete from "Plants" => ?"Plants": plants
    delete from PLANTS => delete from ~"plants"
    select * from Beds, "Beds" => select * from ~"beds", ~"Beds"
    select width from beds => ?width: Width
    select b.soils from beds b => ?b.soils: soil
    select beds.soil from beds b >> yes => select b."soil" from ~"beds" b
    select hieght from (select hieght from plants p) x >> 1 => select hieght from (select p."height" AS hieght from ~"plants" p) x
    truncate tools => ?tools: shed.tools
    drop schema if exists sheds => ?sheds: shed
    drop table if exists tmp; create table tmp (id int) => drop table if exists tmp; create table tmp (id int) // tmp
    create temp table beds (id int); delete from beds => create temp table beds (id int); delete from beds // beds
    create temp table beds (id int) >> delete from beds => delete from beds // beds
    create temp table beds (id int) >> delete from public.beds => delete from ~"beds"
    create temp table beds as select 1 is of (int) >> delete from beds => delete from beds // beds
    create temp table beds as select soyl from beds >> yes => create temp table beds as select ~"beds"."soil" from ~"beds"
    create temp table beds as select soyl from beds >> cancel >> delete from beds => delete from ~"beds"
    set search_path = shed >> delete from beds => delete from beds // beds
    alter table beds add sun int >> select sun from beds => select sun from ~"beds" // sun
    with beds as (select 1 as n) select n from beds => with beds as (select 1 as n) select n from beds
    select user, "user" from plants p => select user, p."user" from ~"plants" p
    select lower(name), grow(id) from plants p => select lower(p."name"), ~"grow"(p."id") from ~"plants" p
    select radius(1) => select radius(1) // radius
    select oil(1) => ?oil: shed.oil(integer)
    select grows(1) => ?grows: grow(integer)
    select sprout(1) => select sprout(1) // sprout
    select distinct on (p.bed_id) p.id from plants p => select distinct on (p."bed_id") p."id" from ~"plants" p
    select id, soil from beds b(soil, id) => select id, soil from ~"beds" b(soil, id)
    select soil from (beds join plants using (id)) j => select "soil" from (~"beds" join ~"plants" using ("id")) j
    select (b).soil from beds b for update of b nowait => select (b).soil from ~"beds" b for update of b nowait
    select 1 from beds /* x /* y */ , plant */ => select 1 from ~"beds" /* x /* y */ , plant */
    select (select soil from plants b) from beds b => select (select "soil" from ~"plants" b) from ~"beds" b
    select id as height from plants p order by height => select p."id" as height from ~"plants" p order by height
    select relname from pg_class => select relname from pg_class // relname // pg_class
    grant select on plant to ann => grant select on plant to ann // all
    copy plant to stdout => copy plant to stdout // all
    call grow(1) => call grow(1) // all
    select soil from beds where => select soil from beds where // all
    select name from plant where => ?plant: plants
    select 1 from plant where >> yes => select 1 from ~"plants" where // select 1 from plant where
    delete from beds; frobnicate plant => delete from ~"beds"; frobnicate plant // frobnicate plant
    list plant => list ~"plants"
    select the name from the plant table => select ~"plants"."name" from ~"plants"
    """),  # noqa: E501
)
def test_postgresql(postgresql, turns, expected):
    assert outcome(postgresql, turns) == expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    cases("""
    select beds.* from beds => select "beds".* from ~"beds"
    delete from "BEDS" where [WIDTH] = 1 returning soil => delete from ~"beds" where "beds"."Width" = 1 returning soil
    create index i on beds (soil) => create index i on "beds" (soil)
    create table pots (bed references beds(id)) => create table pots (bed references "beds"(id))
    create view v as select soil from beds => create view v as select soil from "beds"
    select max(height), user from plants p => select max(height), p."user" from ~"plants" p
    select id from beds b where soil = "clay" => select b."id" from ~"beds" b where b."soil" = "clay" // "clay"
    select name from sqlite_master => select name from sqlite_master // name // sqlite_master
    select main.beds.* from beds => select main.beds.* from beds // all
    drop table if exists bed => ?bed: beds
    select soil from beds cast => select soil from ~"beds" cast
    select * from (select SOIL from beds) => select * from (select SOIL from ~"beds")
    """),
)
def test_sqlite(sqlite, turns, expected):
    assert outcome(sqlite, turns) == expected


def test_a_catalog_with_no_dialect_has_no_search_path_but_takes_nothing_loosely(farm):
    nlp = build({"entities": farm["entities"]}, policy="strict")
    for turns, expected in cases("""
        drop table if exists plant => ?plant: plants
        delete from "Plants" => ?"Plants": plants
        delete from tools => delete from "farm"."shed"."tools"
        drop table if exists tools => drop table if exists tools // tools
        select lower('A'), user from plants => select lower('A'), user from ~"plants" // lower
        select top 1 name from plants p => select top 1 p."name" from ~"plants" p // all
        select top 1 name from plant => ?plant: plants
        select top 1 p.names from plants p => ?p.names: name
    """):
        assert outcome(nlp, turns) == expected
    assert outcome(nlp, "delete from beds").startswith("?beds: ")


@pytest.mark.parametrize("policy", ["balanced", "guess"])
def test_no_policy_takes_a_plural_for_the_name(postgresql, policy):
    with pytest.raises(UnresolvedReference, match="Did you mean plants"):
        Dialogue(postgresql, policy=policy).resolve("drop table if exists plant")


@pytest.mark.parametrize(
    "text", ["delete {} where id = 3", "insert {} values (3)", "REPLACE {} (id) VALUES (3)", "rename table {} to herbs"]
)
def test_a_write_in_another_dialect_takes_no_plural_for_the_name(sqlite, text):
    assert outcome(sqlite, text.format("plant")) == "?plant: plants"
    assert '~"plants"' in outcome(sqlite, text.format("plant") + " >> yes")
    assert '~"plants"' in outcome(sqlite, text.format("plants"))


def test_a_schema_that_was_not_imported_may_hide_a_table(farm, spares):
    world = farm | {"sql": farm["sql"] | {"search_path": ["farm.loft", "farm.public"]}}
    spares[0].get_pipe("disambig_matcher").initialize(world=world)
    assert outcome(spares[0], "delete from plants") == "delete from plants // plants"


@pytest.mark.parametrize("section", ["my notes", {"dialect": ["postgresql"]}, {"dialect": "sqlite", "search_path": 1}])
def test_a_section_of_another_shape_is_the_authors_own(farm, spares, section):
    spares[0].get_pipe("disambig_matcher").initialize(world=farm | {"sql": section})
    assert outcome(spares[0], "delete from tools") == 'delete from "farm"."shed"."tools"'
