"""A stored state may come from anyone. It is refused with a clear error, or else every later turn works."""

import json
import random
from functools import cache, reduce
from operator import getitem

import pytest
from conftest import effort, outcome

from scripts.case_files import read_cases
from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.dialogue import exchange
from spacy_disambig.dialogue.state import State

BARGE = {
    "deck": {"display": "deck", "type": "room"},
    "hold": {"display": "hold", "type": "room"},
    "nell": {"display": "Nell", "type": "person", "pronoun": "she", "aliases": ["bosun"], "relations": {"son": "wat"}},
    "wat": {"display": "Wat", "type": "person", "pronoun": "he", "aliases": ["bosun"]},
    "ivo": {"display": "Ivo", "type": "person", "pronoun": "he"},
    "red_flag": {"display": "red flag", "location": "deck"},
    "blue_flag": {"display": "blue flag", "location": "hold"},
    "nells_hook": {"display": "hook", "part_of": "nell"},
    "wats_hook": {"display": "hook", "part_of": "wat"},
    "nails": {"display": "nail", "quantity": 40},
}
LEDGER = {
    key: fields
    for schema in ("north", "south", *(f"branch{n}" for n in range(10)))
    for key, fields in (
        (schema, {"type": "schema"}),
        (f"{schema}.loans", {"type": "table", "part_of": schema}),
        (f"{schema}.loans.due", {"type": "column", "part_of": f"{schema}.loans"}),
    )
}
# A world, the turns that lead to the state, and turns that may follow. The last speaker is Ivo.
SCENES = {
    "an open question": (
        BARGE,
        [
            "nell: Nell is a fiddler, and so is Wat. A gull took the red flag and the blue flag.",
            "take the flag, and then drop the bosun's hook",
        ],
        ["2", "both", "the other one", "hmm", "Nell's", "not the red one", "take the red flag", "yes"],
    ),
    "a corrected request": (
        BARGE,
        ["wat: Nell saw a heron.", "take two nails and the flag", "the red one", "no, the blue one"],
        [
            "no, three",
            "no, the other one",
            "no, the first",
            "I meant Wat",
            "give it to her",
            "take the flag",
            "drop them",
        ],
    ),
    "a statement": (
        LEDGER,
        ["select a.due from loans a, loans b where b.due > 1", "north"],
        ["2", "next page", "south.loans", "page 2", "no, the other one", "select due from loans", "hmm"],
    ),
}
CONTEXT = {"speaker": "ivo", "known": ["nell"]}
OF_ANY_TYPE = [None, True, "", 0, [], {}, [[]], {"a": 1}, float("nan")]
GONE = object()


@cache
def scene(name):
    world, before, after = SCENES[name]
    chat = Dialogue(build(world))
    for turn in before:
        speaker, _, text = turn.rpartition(": ")
        chat(text, **CONTEXT | {"speaker": speaker or "ivo"})
    return chat.nlp, json.dumps(chat.to_dict()), after


def paths(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key), inner
        yield from paths(inner, (*path, key))


def others_like(value, ids):
    """Wrong values of the right type, which only a check of their meaning can refuse."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [-1, 0, value + 1, value - 1, 10**6, 2**53, 10**400, -(10**400), float("inf")]
    if isinstance(value, str):
        return ["", " ", "gone", "{0} \\1 (", "." * len(value), "\ud800", "resolved", "ambiguous", "unknown", *ids]
    if isinstance(value, list):
        return [[], value[:1], value[1:], value[::-1], value * 2, value * 120, ids, ["gone"]]
    return [1, 0, "", "column", "answer", "gone"] if value is None else [{}, {"": list(value.values())[:1]}]


def damaged(saved, changes):
    state = json.loads(saved)
    for (*outer, last), value in changes:
        try:
            holder = reduce(getitem, outer, state)
            holder.pop(last) if value is GONE else holder.__setitem__(last, value)
        except (LookupError, TypeError, AttributeError):  # an earlier change took its place away
            continue
    return state


def damages(name, rng, tries):
    """Of every field in turn; then of several at once."""
    ids, single = rng.sample(list(SCENES[name][0]), 3), []
    for path, value in paths(json.loads(scene(name)[1])):
        alike = others_like(value, ids)
        single += [
            (path, new) for new in (*rng.sample(alike, min(tries, len(alike))), rng.choice([GONE, *OF_ANY_TYPE]))
        ]
    return [[change] for change in single] + [rng.sample(single, 3) for _ in range(100 * tries)]


def is_refused(name, changes, rng, turns=1):
    """If it is not, the turns that follow must work, and leave a state that opens."""
    nlp, saved, replies = scene(name)
    try:
        state = Dialogue.from_dict(nlp, damaged(saved, changes)).to_dict()
    except DisambigError as error:
        assert "dialogue state" in str(error) and len(str(error)) < 400
        return True
    for first in rng.sample(replies, turns):
        chat = Dialogue.from_dict(nlp, state)
        chat(first, "ivo")
        chat(rng.choice(replies), rng.choice(["ivo", "ivo", "nell"]))
        json.dumps([chat.to_dict(), chat.answers], allow_nan=False)
    return False


@pytest.mark.parametrize("name", SCENES)
def test_whatever_is_damaged_the_state_is_refused_or_works(name):
    rng = random.Random(0)
    refused = [is_refused(name, changes, rng) for changes in damages(name, rng, tries=2)[:: effort(1, 7)]]
    least = effort(100, 14)
    assert least < sum(refused) < len(refused) - least


ASKED = ("exchanges", "ivo", "slots", 0, "mention")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ((*ASKED, "options", 1, "entities"), [], "exchanges.ivo.slots.0.mention.options.1.entities: is empty"),
        ((*ASKED, "entities"), [], "mention.entities: is empty, though the mention is ambiguous"),
        ((*ASKED, "end"), 999, "mention.end: expected a number from 0 to 45"),
        ((*ASKED, "text"), "", "mention.text: is not what lies between"),
        ((*ASKED, "candidates", 0, "probability"), float("nan"), "probability: expected a number from 0 to 1"),
        (("exchanges", "ivo", "slots", 0, "count"), -1, "slots.0.count: expected a number from 0"),
        (("history", "time"), 10**400, "history.time: expected a number"),
        (("history", "coverage"), 7, "history.coverage: expected a number from 0 to 1"),
        (("history", "traces", 0, "time"), 99, "history.traces.0.time: expected a number"),
        (("history", "choices"), ["wat"] * 5000, "history.choices: is longer than 100"),
        (("history", "strangers"), {"it": -(10**400)}, "history.outsiders.+time: expected a number"),
        (("turns",), -1, "turns: expected a number from 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_names_the_field(path, value, message):
    nlp, saved, _ = scene("an open question")
    with pytest.raises(DisambigError, match=f"is damaged: .*{message}"):
        Dialogue.from_dict(nlp, damaged(saved, [(path, value)]))


@pytest.mark.parametrize("depth", [50, 5000])
def test_endless_qualifiers_are_refused(depth):
    nlp, saved, _ = scene("an open question")
    mention = plain = reduce(getitem, ASKED, json.loads(saved))
    for _ in range(depth):
        mention = plain | {"qualifiers": [mention]}
    with pytest.raises(DisambigError, match=r"is damaged: .*qualifiers") as refusal:
        Dialogue.from_dict(nlp, damaged(saved, [(ASKED, mention)]))
    assert len(str(refusal.value)) < 700


def test_only_the_known_keys_of_a_context_are_kept():
    nlp, saved, _ = scene("an open question")
    chat = Dialogue.from_dict(nlp, damaged(saved, [(("context", "luggage"), object())]))
    assert chat.to_dict() == json.loads(saved)


def test_every_state_of_the_bundled_cases_opens():
    build_once = cache(lambda world, language: build(world, lang=language))
    for case in read_cases()[:: effort(1, 10)]:
        chat = Dialogue(build_once(case.world, case.language))
        for text, context, _ in case.turns:
            chat(text, **context)
            assert State.from_dict(saved := json.loads(json.dumps(chat.to_dict()))).to_dict() == saved


def test_a_long_dialogue_keeps_within_the_limits():
    nlp = scene("an open question")[0]
    chat = Dialogue(nlp)
    for turn in range(120):
        chat("Nell saw a heron, a gull, the red flag and Wat", ("nell", "wat", "ivo")[turn % 3])
    assert Dialogue.from_dict(nlp, chat.to_dict()).to_dict() == chat.to_dict()


def test_thousands_of_questions_about_what_is_gone(monkeypatch):
    nlp, saved, _ = scene("an open question")
    state = json.loads(saved.replace("red_flag", "gone").replace("blue_flag", "lost"))
    state["exchanges"]["ivo"]["slots"][:1] *= 2000
    copies, replace = [], exchange.replace
    monkeypatch.setattr(exchange, "replace", lambda old, **new: copies.append(new) or replace(old, **new))
    assert Dialogue.from_dict(nlp, state)("hmm", "ivo")._.pending_question.about == "the bosun's hook"
    assert sum(len(new.get("slots", ())) for new in copies) < 3 * 2000


def test_candidates_that_are_all_but_impossible():
    chat = Dialogue(build(BARGE))
    chat("take the flag")
    state = chat.to_dict()
    for candidate in state["exchanges"][""]["slots"][0]["mention"]["candidates"]:
        candidate["probability"] = 0.0
    chat = Dialogue.from_dict(chat.nlp, state)
    chat.kb.remove("red_flag")
    assert chat("hmm")._.pending_question.options[0].id == "blue_flag"
    assert outcome(chat("yes")) == ["blue_flag"]
