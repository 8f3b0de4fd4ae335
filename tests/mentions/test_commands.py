"""Commands through the real pipeline. Each is written as `chat` shows it."""

import csv
import json

import pytest
import spacy
from conftest import ROOT, read_jsonl
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_disambig import Argument, Command, Dialogue, DisambigError, Request, build
from spacy_disambig.batch.display import describe_command
from spacy_disambig.linking.registry import Stage, constraint

WORLD = ROOT / "tests/worlds/freighter.json"

ENGLISH = """
give ines 10 credits => give(to: ines, object: 10 x credits)
give her wrench => give(to: "her", object: wrench)
give her wrench to bo => give(object: wrench, to: bo)
give wrench ines => give(object: wrench, to: ines)
give ines 10 bananas => give(to: ines, object: "10 bananas")
buy ines 2 flasks of water => buy(for: ines, object: 2 x water)
give the wrench that ines found to bo => give(object: wrench, to: bo)
give ines the lamp and bo the wrench => give(to: ines, object: lamp, to: bo, object: wrench)
turn the lamp off and the kettle on => turn off(object: lamp) turn on(object: kettle)
turn the lamp down a bit => turn down(object: lamp)
take lamp, n => take(object: lamp) n()
I'm opening the hatch => open(object: hatch)
I am open to ideas => -
pick the lamp up => pick up(object: lamp)
take the helmet and put it on => take(object: helmet) put on(object: helmet)
take off helmet and put it on the crate => take off(object: helmet) put(object: helmet, on: crate)
put the lamp back in the locker => put back(object: lamp, in: locker)
pry open the crate with the wrench => pry open(object: crate, with: wrench)
kick the hatch open => kick open(object: hatch)
step on crate => step(on: crate)
climb up the cable => climb(up: cable)
head over to the galley => head(to: galley)
take lamp, wrench and helmet => take(object: lamp, object: wrench, object: helmet)
put lamp in locker and wrench in crate => put(object: lamp, in: locker, object: wrench, in: crate)
take the keycard in the locker => take(object: red_card)
take the keycard out of the crate => take(object: blue_card, out of: crate)
open the hatch, Ines => open(object: hatch)
TAKE LAMP. GO NORTH. X CRATE => take(object: lamp) go(object: "NORTH") x(object: crate)
open hatch and look in locker => open(object: hatch) look(in: locker)
take lamp and leave => take(object: lamp) leave()
use wrench to open hatch => use(object: wrench) open(object: hatch)
tell ines not to open the hatch => tell(object: ines, to: "not to open the hatch")
stop trying to open the hatch => stop(object: "trying", to: "open the hatch")
don't open it => not open(object: "it")
do not take the lamp or open the hatch => not take(object: lamp) not open(object: hatch)
don't open the hatch, open the locker => not open(object: hatch) open(object: locker)
never x cable => not x(object: cable)
no need to open the hatch => not open(object: hatch)
don't forget to lock the hatch => lock(object: hatch)
xyzzy the lamp => xyzzy(object: lamp)
light lamp => light(object: lamp)
cast light => cast(object: light)
could you please light lamp? => light(object: lamp)
would you mind opening the hatch => open(object: hatch)
I'd like to talk to Ines => talk(to: ines)
I want 2 kettles => want(object: 2 x kettle)
let's open the hatch => open(object: hatch)
I slowly open the hatch and take the lamp => open(object: hatch) take(object: lamp)
look => look()
n => n()
go down => go(object: "down")
take a cup of tea => take(object: "a cup of tea")
set pump 2 to 40% => set(object: pump_2, to: "40%")
drop a dozen flares => drop(object: 12 x flares)
drop half a dozen flares => drop(object: 6 x flares)
drop a couple of flares => drop(object: 2 x flares)
sell flares x10 => sell(object: 10 x flares)
pay bo 50cr => pay(to: bo, object: 50 x credits)
pay bo 1,200 credits => pay(to: bo, object: 1200 x credits)
pay bo two hundred and five credits => pay(to: bo, object: 205 x credits)
put 4 copper scrap in crate => put(object: 4 x scrap, in: crate)
buy 2 bottles of water => buy(object: 2 x water)
buy 2 boxes of flares => buy(object: flares)
give half my credits to ines => give(object: credits, to: ines)
drop a flare => drop(object: flares)
give the wrench to ines, no wait, the cutter => give(to: ines, object: cutter)
give ines the wrench, sorry, bo => give(object: wrench, to: bo)
drop 2 flares, no, 3 => drop(object: 3 x flares)
drop 2 red stims, I mean blue => drop(object: 2 x blue_stim)
start pump 1, no, 2 => start(object: pump_2)
take the wrench, no wait, open the hatch => open(object: hatch)
take the wrench, no wait, drop it => drop(object: wrench)
take the wrench. no wait, never mind => -
where is the wrench => -
they open the hatch and take the lamp => -
I opened the hatch => -
I think the lamp is broken => -
if I open the hatch will I die => -
look, I don't care => -
red keycard => -
"""
SPANISH = """
dale el sobre a Bruno => dar(object: sobre, a: bruno)
dame la campana => dar(a: "me", object: campana)
busca a Bruno => buscar(object: bruno)
saca el sobre del cofre => sacar(object: sobre, de: cofre)
ve al norte => ir(a: "norte")
quiero que abras el cofre => abrir(object: cofre)
cojo la campana y abro el cofre => coger(object: campana) abrir(object: cofre)
coge una docena de campanas => coger(object: 12 x campana)
coge un par de guantes => coger(object: guantes)
no abras el cofre => not abrir(object: cofre)
no la abras => not abrir(object: "la")
no abre el cofre => -
abrió el cofre => -
"""


def rows(table):
    return [line.split(" => ") for line in table.strip().splitlines()]


def shown(result):
    """Of a Doc or a Request."""
    parts = result if isinstance(result, Request) else result._
    calls = (describe_command(command, result.text, parts.mentions, "") for command in parts.commands)
    return " ".join(call.removeprefix("command: ") for call in calls) or "-"


@pytest.fixture(scope="module")
def ship():
    return build(WORLD)


@pytest.fixture(scope="module")
def crypt():
    return build(ROOT / "tests/worlds/cripta.json", lang="es")


@pytest.mark.parametrize(("text", "expected"), rows(ENGLISH))
def test_english(ship, text, expected):
    assert shown(ship(text)) == expected


@pytest.mark.parametrize(("text", "expected"), rows(SPANISH))
def test_spanish(crypt, text, expected):
    assert shown(crypt(text)) == expected


def test_a_person_whose_name_is_also_a_quality():
    nlp = build({"grace": {"name": "Grace Hale", "type": "person"}, "key": {"name": "key"}})
    assert shown(Dialogue(nlp, scope=["grace", "key"])("give grace the key")) == "give(to: grace, object: key)"


def test_what_is_taken_back_is_not_unlinked(ship):
    assert [phrase.text for phrase in ship("take the coffin, no wait, the urn")._.unlinked] == ["the urn"]


def test_a_request_keeps_its_commands_through_a_save_and_a_correction(ship):
    chat = Dialogue(ship)
    chat("open the hatch and give ines 2 stims")
    chat = Dialogue.from_dict(ship, json.loads(json.dumps(chat.to_dict())))
    answer = chat("the blue ones, and go north")
    assert shown(answer._.completed_request) == "open(object: hatch) give(to: ines, object: 2 x blue_stim)"
    assert shown(answer) == 'go(object: "north")'
    assert shown(chat("no, the red ones")._.completed_request).endswith("object: 2 x red_stim)")


def test_a_reply_that_says_the_command_again_is_no_second_command(ship):
    chat = Dialogue(ship)
    chat("take the keycard")
    answer = chat("take the red keycard")
    assert (shown(answer), shown(answer._.completed_request)) == ("-", "take(object: red_card)")


@pytest.mark.parametrize("correction", ["no, 3", "make that three flares", "sorry, I meant 3"])
def test_a_count_is_corrected(ship, correction):
    chat = Dialogue(ship)
    chat("drop 2 flares")
    assert shown(chat(correction)._.completed_request) == "drop(object: 3 x flares)"


def test_the_callers_own_question(ship):
    pending = {"options": ["red_card", "blue_card"], "original_query": "pick the keycard up"}
    assert shown(Dialogue(ship)("blue", pending=pending)._.completed_request) == "pick up(object: blue_card)"


@pytest.mark.parametrize("text", ["look", "light the lamp"])
def test_resolve_returns_them(ship, text):
    assert Dialogue(ship).resolve(text).commands[0].verb == text.split()[0]


def test_a_damaged_state_or_record_is_refused(ship):
    chat = Dialogue(ship)
    doc = chat("take the keycard")
    state, record = chat.to_dict(), doc._.disambig_record
    for holder in (state["exchanges"][""], record):
        holder["commands"][0]["arguments"][0]["mention"] = 5
    with pytest.raises(DisambigError, match="commands: there is no such mention"):
        Dialogue.from_dict(ship, state)
    with pytest.raises(DisambigError, match="damaged"):
        doc._.disambig_record = record


def test_they_survive_serialising_and_processes(ship):
    expected = (Command("open", True, (Argument("object", 11, 20, 0),), "open"),)
    (doc,) = ship.pipe(["don't open the hatch"], n_process=2)
    (stored,) = DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(ship.vocab)
    from_json = Doc(spacy.blank("en").vocab).from_json(doc.to_json(["disambig_record"]))
    assert doc._.commands == stored._.commands == from_json._.commands == expected


def test_a_constraint_can_ask_for_the_verb(ship, registries):
    seen = []

    @constraint(Stage.PHRASE)
    def spy(table, span, setting):
        seen.append((span.verb, span.role, span.frame.negated))

    ship("don't hand ines the lamp back")
    assert seen == [("hand back", "to", True), ("hand back", "object", True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kettle the water", "kettle(object: water)"),
        ("take lamp and kettle water", "take(object: lamp) kettle(object: water)"),
        ("take lamp and kettle", "take(object: lamp, object: kettle)"),
        ("jack into the drone", "jack into(object: drone)"),
        ("plugh", "plugh()"),
    ],
)
def test_a_worlds_own_verbs(text, expected):
    chat = Dialogue(build(WORLD))
    chat.kb.world.verbs = {"kettle": {}, "jack into": {}, "plugh": {}}
    assert shown(chat(text)) == expected


def test_the_annotated_log_and_its_table(cli, tmp_path):
    (tmp_path / "log.jsonl").write_text('{"text": "drop 2 flares and go north", "commands": ["mine"]}\n')
    cli("annotate", WORLD, "log.jsonl", "-o", "once.jsonl")
    cli("annotate", WORLD, "once.jsonl", "-o", "twice.jsonl")
    cli("annotate", WORLD, "log.jsonl", "-o", "out.csv")
    (turn,) = read_jsonl(tmp_path / "twice.jsonl")
    assert turn["original_commands"] == ["mine"]
    assert turn["commands"] == [
        {
            "verb": "drop",
            "negated": False,
            "arguments": [{"role": "object", "start": 5, "end": 13, "mention": 0}],
            "action": "drop",
        },
        {
            "verb": "go",
            "negated": False,
            "arguments": [{"role": "object", "start": 21, "end": 26}],
            "action": "go",
            "direction": "north",
        },
    ]
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["verb"], row["role"], row["quantity"]) == ("drop", "object", "2")


def evaluate(cli, tmp_path, **label):
    turn = {"text": "drop 2 flares", "gold": [{"entities": ["flares"], **label}]}
    (tmp_path / "log.jsonl").write_text(json.dumps(turn))
    return cli("evaluate", WORLD, "log.jsonl", "--no-trade")[1]


def test_labels_are_held_against_the_command(cli, tmp_path):
    assert "Misses: none" in evaluate(cli, tmp_path, verb="Drop", role="object", quantity=2)
    assert "quantity is 2, and labelled as 3" in evaluate(cli, tmp_path, verb="drop", quantity=3)
    assert 'gold[0]: "quantity" is' in evaluate(cli, tmp_path, quantity="two")
    assert 'gold[0]: "role" is' in evaluate(cli, tmp_path, role=["to"])


def soup(table):
    words = sorted({word for text, _ in rows(table) for word in text.split()} | {",", ".", "no wait", "I mean"})
    return st.lists(st.lists(st.sampled_from(words), min_size=1, max_size=10).map(" ".join), min_size=1, max_size=3)


@pytest.mark.parametrize(("name", "table"), [("ship", ENGLISH), ("crypt", SPANISH)], ids=["en", "es"])
def test_arguments_agree_with_their_mentions(name, table, request):
    nlp = request.getfixturevalue(name)

    @given(soup(table))
    def check(turns):
        chat = Dialogue(nlp)
        for doc in map(chat, turns):
            for result in filter(None, (doc._, doc._.completed_request)):
                for command in result.commands:
                    for argument in command.arguments:
                        assert argument.role and argument.start <= argument.end
                        if argument.mention is not None:
                            mention = result.mentions[argument.mention]
                            assert (mention.verb, mention.role) == (command.verb, argument.role)
                            assert (mention.start, mention.end) == (argument.start, argument.end)

    check()
