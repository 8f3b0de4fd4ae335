"""`spacy-disambig mcp`, as the SDK's own client sees it over standard input and output."""

import asyncio
import json
import os
import sys

import pytest
from conftest import run_python, with_world

from spacy_disambig import DisambigError
from spacy_disambig.agents import tools

STORE = {
    "depot": {"display": "depot", "type": "place"},
    "1001": {"display": "steel kettle", "type": "appliance", "location": "depot", "notes": "x" * 9000},
    "1002": {"display": "glass kettle", "type": "appliance", "location": "depot", "photo": list(range(9000))},
    "toaster": {"display": "toaster", "type": "appliance", "note": "half \ud83d"},
} | {f"m_{n}": {"display": f"mug {n}", "attributes": {"color": f"shade{n}"}, "location": "depot"} for n in range(400)}


async def converse(world):
    from mcp import Client, StdioServerParameters

    command = ["-m", "spacy_disambig", "mcp", str(world)]
    async with Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            (content,) = result.content
            assert len(content.text) < 2000 and "Traceback" not in content.text
            return content.text if result.is_error else json.loads(content.text)

        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(listed) == ["resolve", "search", "get_entity"]
        assert all(tool.annotations.read_only_hint for tool in listed.values())
        assert "Put `question` to the user" in listed["resolve"].description

        asked = await call("resolve", text="order the kettle and the toaster")
        assert asked["status"] == "ambiguous" and {option["id"] for option in asked["options"]} == {"1001", "1002"}
        assert (await call("resolve", text="the glass one")).get("request") is None  # another conversation
        done = await call("resolve", text="the glass one", conversation=asked["conversation"])
        assert done["status"] == "resolved" and [one["id"] for one in done["references"]] == ["1002", "toaster"]
        assert done["request"] == "order the glass kettle and the toaster"
        again = await call("resolve", text="order the kettle", conversation=asked["conversation"])
        assert again["references"][0]["id"] == "1002"

        assert (await call("resolve", text="take the kettle", scope=["1001"]))["references"][0]["id"] == "1001"
        assert (await call("resolve", text="take the mug"))["status"] == "ambiguous"
        assert (await call("resolve", text="take the mugs"))["references"][0]["more_ids"] == 375
        assert (await call("resolve", text="take the trombone"))["not_found"] == ["the trombone"]
        assert (await call("resolve", text="thanks"))["status"] == "no_references"

        found = (await call("search", query="steel ketle", limit=1, type="appliance"))["results"]
        assert [(one["id"], one["name"], one["location"]) for one in found] == [("1001", "steel kettle", "depot")]
        assert (await call("get_entity", id="1001"))["fields"]["notes"].endswith("x…")
        assert (await call("get_entity", id="1002"))["fields_left_out"] == ["photo"]
        assert (await call("get_entity", id="depot"))["more_contains"] == 392
        assert (await call("get_entity", id="toaster"))["fields"] == STORE["toaster"]

        assert 'Did you mean "toaster"' in await call("get_entity", id="toastr")
        assert "expired" in await call("resolve", text="yes", conversation="12345678")
        assert "scope" in await call("resolve", text="the mug", scope=["nowhere"])
        assert "2000" in await call("resolve", text="mug " * 1000)
        assert "limit" in await call("search", query="mug", limit=0)
        assert "no entity has the type" in await call("search", query="mug", type="vehicle")


def test_an_agent_resolves_asks_searches_and_reads(tmp_path):
    pytest.importorskip("mcp")
    (tmp_path / "store.json").write_text(json.dumps(STORE))
    asyncio.run(converse(tmp_path / "store.json"))


def converse_with(nlp, *texts):
    """Returns the last answer."""
    resolve, answer = tools.Tools(nlp).resolve, {}
    for text in texts:
        answer = resolve(text, answer.get("conversation"), None, {})
    return answer


def test_what_the_user_forbids_is_marked(spares):
    nlp = with_world(spares[0], STORE)
    for texts in (
        ["don't sell the steel kettle, sell the toaster"],
        ["don't sell the kettle, sell the toaster", "steel"],
    ):
        references = converse_with(nlp, *texts)["references"]
        assert [(one["id"], one.get("negated")) for one in references] == [("1001", True), ("toaster", None)]


def test_a_phrase_that_fits_nothing_is_still_reported_after_the_reply(spares):
    nlp = with_world(spares[0], STORE)
    done = converse_with(nlp, "order the kettle and the trombone", "the glass one")
    assert (done["status"], done["not_found"], done["references"][0]["id"]) == ("not_found", ["the trombone"], "1002")
    assert converse_with(nlp, "order the kettle", "the trombone", "the glass one")["status"] == "resolved"


def test_a_catalog_shows_the_page_asked_for_and_what_was_not_checked(spares):
    world = {f"s{n}": {"type": "schema"} for n in range(12)}
    world |= {f"s{n}.bills": {"type": "table", "display": "bills", "part_of": f"s{n}"} for n in range(12)}
    nlp = with_world(spares[0], world)
    page = converse_with(nlp, "select * from bills", "next page")
    assert len(page["options"]) == 2 and all(option["label"] in page["question"] for option in page["options"])
    assert converse_with(nlp, "select * from s1.bills; vacuum s1.bills")["not_checked"] == ["vacuum s1.bills"]


def test_the_conversation_that_was_used_longest_ago_expires(spares, monkeypatch):
    monkeypatch.setattr(tools, "_MOST_CONVERSATIONS", 2)
    resolve = tools.Tools(with_world(spares[0], {"mug": {}})).resolve
    first, second = (resolve("take the mug", None, None, {})["conversation"] for _ in range(2))
    resolve("hello", first, None, {})
    resolve("hello", None, None, {})
    assert resolve("drop it", first, None, {})["references"][0]["id"] == "mug"
    with pytest.raises(DisambigError, match="expired"):
        resolve("drop it", second, None, {})


def test_without_the_sdk_the_command_line_loads_and_says_what_to_install(tmp_path):
    script = (
        "import sys, spacy_disambig.cli as cli; assert 'mcp' not in sys.modules; sys.modules['mcp'] = None; cli.main()"
    )
    (tmp_path / "w.json").write_text("{}")
    ran = run_python("-c", script, "mcp", tmp_path / "w.json")
    assert ran.returncode == 1 and len(ran.stderr.splitlines()) == 1 and "pip install '.[mcp]'" in ran.stderr
