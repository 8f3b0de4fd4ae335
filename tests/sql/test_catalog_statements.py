"""What statements about the example catalog are taken to mean under strict, and how they come out."""

import re

import pytest
from conftest import ROOT, build_semantic, outcome, read_jsonl, with_world

from spacy_disambig import Dialogue, build

MEMBERS = "?Archive.Members Main.Members Reports.Members"
LOANS = "?Library.Loans Loans Main.Loans"


@pytest.fixture(scope="module")
def library():
    return build(ROOT / "corpus/catalog/world.json", policy="strict")


def short(doc):
    """Without the database, except in the schema that shares its name with another database."""
    text = "; ".join(outcome(doc)).replace("Library.Loans ", "SCHEMA ").replace("Library.", "")
    return text.replace("SCHEMA ", "Library.Loans ")


def read_table(text):
    return [[cell.strip() for cell in line.split(" => ")] for line in text.strip().splitlines()]


def as_sets(text):
    return [(part[:1] in "?!" and part[:1], set(part.lstrip("?!").split())) for part in text.split("; ") if part != "-"]


@pytest.mark.parametrize(
    ("turns", "expected"),
    read_table(f"""
    describe Loans => {LOANS}
    describe table Loans => Main.Loans
    describe the Loans database => Loans
    describe view Books => !
    list Members => {MEMBERS}
    list Members in Archive => Archive.Members
    in Archive, list Members => Archive; Archive.Members
    DROP VIEW Members => Reports.Members
    list library.archive.members => Archive.Members
    list "Archive"."Members" => Archive.Members
    list [Archive].[Members] => Archive.Members
    list `Archive`.`Members` => Archive.Members
    list Archive.Books => !
    list Boks => !
    show book_reviews => Main.BookReviews
    show book reviews => Main.BookReviews
    show join_date => Main.Members.JoinDate
    show reviews => Main.BookReviews
    show date => ?Main.Loans.due_date Main.Members.JoinDate
    show author_id => Main.Books.author_id
    show member id => Main.Loans.member_id
    show id from Loans => Main.Loans.id; Main.Loans
    show the author's name => Main.Authors.name
    show city from Books => !; Main.Books
    join Authors and Branches and show name => Main.Authors; Main.Branches; ?Main.Authors.name Main.Branches.name
    join Books with Authors and show name => Main.Books; Main.Authors; Main.Authors.name
    join Books with shelf_marks => Main.Books; !
    from Books b show b.title => Main.Books; Main.Books.title
    from Books as Authors show Authors => Main.Books; ?Main.Authors Main.Books
    rename Books to Titles => Main.Books
    select colour from Books => !; Main.Books
    update Books set first = 1 where value = 2 => Main.Books; !; !
    select author from Books => !; Main.Books
    select Authors.name from Books => !; Main.Books
    select top 5 title from Books => Main.Books.title; Main.Books
    select rowid, dateadd(day, 1, due_date) from Loans => Main.Loans.due_date; Main.Loans
    select k from (values (1)) v(k) => -
    select count(*) from Books where title = 'Members' -- not Loans => Main.Books; Main.Books.title
    create table Shelves (id int, primary key (id)) => -
    call fine(3, 2.5) => Loans.fine(integer,numeric)
    call fine(3) => ?Loans.fine(date) Loans.fine(integer)
    explain fine(date) => Loans.fine(date)
    list Main.Members >> list Members => {MEMBERS}
    show Authors >> show its name => Main.Authors; Main.Authors.name
    show Books >> show Authors >> drop it => ?Main.Authors Main.Books
    """),
)
def test_names(library, turns, expected):
    chat = Dialogue(library)
    assert as_sets([short(chat(text)) for text in turns.split(" >> ")][-1] or "-") == as_sets(expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    read_table(f"""
    list Members >> 2 => Archive.Members
    list Members >> the last one => Reports.Members
    list Members >> archive.members => Archive.Members
    list Members >> [Archive].[Members] => Archive.Members
    list Members >> Archive => Archive.Members
    list Members >> the view => Reports.Members
    list Members >> the Main table => Main.Members
    list Members >> the Main view => !
    list Members >> a table => ?Archive.Members Main.Members
    list Members >> a table >> in Archive => Archive.Members
    list Members >> not Main >> not the view => Archive.Members
    list Members >> the one with left_on => Archive.Members
    list Members >> the table that has a city column => Main.Members
    list Members >> the one without a name column => Reports.Members
    list Members >> 1 or 2 => ?Archive.Members Main.Members
    list Members >> whichever => {MEMBERS}
    list Members >> don't use Main.Members => ?Archive.Members Reports.Members
    list Members >> it shouldn't be 1 => ?Archive.Members Reports.Members
    list Members >> I can't use Main, sorry => ?Archive.Members Reports.Members
    list Members >> Main.Members is wrong => ?Archive.Members Reports.Members
    list Members >> 1 is not it => ?Archive.Members Reports.Members
    list Members >> isn't it 1? => !
    list Members >> not sure, 2 => Archive.Members
    list Members >> not Main, Archive => Archive.Members
    list Members >> no, Main.Members => Main.Members
    list Members >> the table that doesn't have a city column => Archive.Members
    list Members >> the table that does not have a city column => Archive.Members
    delete from Members >> all of them => {MEMBERS}
    delete from Members >> Main.Books.title => !
    delete from Members >> Main.Books => Main.Books
    list Members >> Main.Books => Main.Books
    list Members >> Books => Main.Books
    list Members >> 4 => !
    list Members >> -1 => !
    list Members >> Main.Nothing >> 1 => Main.Members
    list Members >> 1 >> no, the view >> list Members => Reports.Members
    list Members >> 2 >> show Members.name => Archive.Members.name
    list Members >> Main.Books >> list Members => ?Archive.Members Main.Members Reports.Members
    describe Loans >> Table Loans in Main schema => Main.Loans
    describe Loans >> the database => Loans
    describe Loans >> not the database >> not the schema => Main.Loans
    explain fine >> the one with date => Loans.fine(date)
    explain fine >> two arguments => Loans.fine(integer,numeric)
    list Boks >> yes => Main.Books
    list Boks >> yes >> list Boks => !
    select id from Books b, Authors a >> a.id => Main.Authors.id
    select name from Members m, Branches b >> 1 >> m.city => Main.Members.city
    select id from Books b, Authors a >> b => Main.Books.id
    select id from Books b, Authors a >> Authors => Main.Authors.id
    select id from Books b, Authors a >> Branches.id => !
    """),
)
def test_replies(library, turns, expected):
    chat = Dialogue(library)
    assert as_sets([short(chat(text)) for text in turns.split(" >> ")][-1]) == as_sets(expected)


@pytest.mark.parametrize(
    ("turns", "expected"),
    read_table("""
    select titel from Books >> yes => select ~"Main"."Books"."title" from ~"Main"."Books"
    select name from Authors a, Authors b >> b.name => select b."name" from ~"Main"."Authors" a, ~"Main"."Authors" b
    update Members set city = 'Loans' >> 1 => update ~"Main"."Members" set "city" = 'Loans'
    copy Members to Members >> 1 >> 2 => copy ~"Main"."Members" to ~"Archive"."Members"
    select name from Members >> Archive.Members.name => select ~"Archive"."Members"."name" from ~"Archive"."Members"
    select Books . title from Main .Books => select ~"Main"."Books"."title" from ~"Main"."Books"
    select * from Library..Books >> yes => select * from ~"Main"."Books"
    select l.* from late_fees l >> yes => select l.* from ~"Loans"."Late Fees" l
    select fine(l.id) from Loans l >> 1 => select ~"Loans"."fine"(l."id") from ~"Main"."Loans" l
    show Authors >> show its name => show its ~"Main"."Authors"."name"
    """),
)
def test_finished_statements(library, turns, expected):
    chat = Dialogue(library)
    *earlier, last = turns.split(" >> ")
    for text in earlier:
        chat(text)
    assert chat.resolve(last).filled == expected.replace("~", '"Library".')


@pytest.fixture(scope="module")
def depot():
    tables = {"van": "id key time day first", "trip": "id name van_id", "log": "id", "log_2023": "id"}
    world = {name: {"type": "table", "display": name} for name in tables}
    for table, columns in tables.items():
        world |= {f"{table}.{name}": {"type": "column", "display": name, "part_of": table} for name in columns.split()}
    return build(world, policy="strict")


@pytest.mark.parametrize(
    "expected",
    [
        "replace into [van] ([id], [key]) values (1e5, 0x1F)",
        "select dateadd(day, 1, <van.>[time]) from [van] fetch first 5 rows only",
        "select <van.>[time] at time zone 'utc' into backup from [van]",
        "select <van.>[id] from [van] minus select <trip.>[id] from [trip]",
        r"select 'it\'s day', 'C:\', <van.>[day], 'key' from [van]",
        "begin; update [van] set [day] = 1; commit",
        "update [van] join [trip] on <trip.>[van_id] = 1 set <trip.>[name] = 'x'",
        "insert into [van] ([id]) values (1) on duplicate key update [day] = 2, [time] = 3",
        "insert into [van] ([id]) select <trip.>[id] from [trip] on conflict ([id]) do update set [day] = 1",
        "insert into [van] ([id]) select <trip.>[id] from [trip] returning <van.>[id]",
        "merge into [van] v using [trip] t on 1 = 1 when matched then update set [id] = 2 "
        "when not matched then insert ([id]) values (t.[id])",
        "alter table [van] add primary key ([id])",
        "drop table [van], [trip]",
        "drop index day",
        'select <van.>[id] from [van] where f(day => 1) or 1 = "key and day',
    ],
)
def test_sql_is_finished_with_its_keywords_and_values_untouched(depot, expected):
    """What is in angle brackets is not typed, and neither are the square ones."""
    typed = re.sub(r"<\w+\.>|[][]", "", expected)
    assert Dialogue(depot, quotes="brackets").resolve(typed).filled == re.sub(r"<(\w+)\.>", r"[\1].", expected)


def test_a_refusal_in_spanish_picks_nothing_that_it_names():
    nlp = build(ROOT / "corpus/catalog/world.json", lang="es", policy="strict")
    others = "?Archive.Members Reports.Members"
    replies = {"no es Main": others, "no quiero la de Main": others, "la que no tiene city": "Archive.Members"}
    for reply, expected in (replies | {"no, Main": "Main.Members"}).items():
        chat = Dialogue(nlp)
        chat("borra Members")
        assert short(chat(reply)) == expected, reply


def test_the_database_is_in_the_path_in_spanish_too():
    chat = Dialogue(build(ROOT / "corpus/catalog/world.json", lang="es", policy="strict"))
    assert chat.resolve("delete from Books").filled == 'delete from "Library"."Main"."Books"'
    assert short(chat("describe la vista Members")) == "Reports.Members"


def test_a_number_may_be_part_of_a_name(depot):
    said = ["drop log 2023", "drop table log 2023", "drop log 2022", "show van 2022"]
    assert [outcome(Dialogue(depot)(text)) for text in said] == [["log_2023"], ["!"], ["!"], ["van"]]


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [("double", '"s"."a""];`--"'), ("brackets", '[s].[a"]];`--]'), ("backticks", '`s`.`a"];``--`')],
)
def test_a_name_cannot_break_out_of_its_quotes(spares, quotes, expected):
    world = {"s": {"type": "schema"}, "t": {"type": "table", "display": 'a"];`--', "aliases": ["odd"], "part_of": "s"}}
    chat = Dialogue(with_world(spares[0], world), policy="strict", quotes=quotes)
    assert chat.resolve("select * from odd").filled == f"select * from {expected}"
    assert chat.resolve(f"select * from {expected}").mentions[0].entities == ("t",)


def test_the_mention_of_a_quoted_reply_has_its_quotes(library):
    chat = Dialogue(library)
    chat("list Members")
    assert chat("[Archive].[Members]")._.mentions[0].text == "[Archive].[Members]"


def test_the_bundled_log_meets_its_labels(library):
    chats = {}
    for turn in read_jsonl(ROOT / "corpus/catalog/log.jsonl"):
        mentions = chats.setdefault(turn["dialogue"], Dialogue(library))(turn["text"])._.mentions
        expected = [(gold.get("status", "resolved"), set(gold["entities"])) for gold in turn["gold"]]
        assert [(mention.status, set(mention.entities)) for mention in mentions] == expected, turn["text"]


def test_vectors_find_a_synonym_except_under_strict():
    chat = Dialogue(build_semantic(ROOT / "tests/worlds/clinic.json"))
    assert outcome(chat("List each physician's wage.")) == ["doctors", "?doctors.salary"]
    assert outcome(Dialogue(chat.nlp)("Show all information about physicians.")) == ["?doctors"]
    assert outcome(Dialogue(chat.nlp, policy="strict")("List each physician's wage.")) == []
