"""Other tools' JSON gives its turns, speakers and dialogues with no option, or says what it holds."""

import json
from pathlib import Path

import pytest
from batch_helpers import dialogues_of, in_empty_folder, read, said  # noqa: F401
from conftest import TOWN, read_jsonl
from workbook_helpers import save_workbook

from spacy_disambig import DisambigError
from spacy_disambig.batch.readers.files import Log

pytestmark = pytest.mark.filterwarnings("error")

ASK, REPLY = "vent the airlock", "which one?"


def node(parent, role, *parts, kind="text", **more):
    message = {"author": {"role": role, "name": None}, "content": {"content_type": kind, "parts": list(parts)}}
    return {"parent": parent, "message": message | more}


def slack(ts, user, text, name=None, **more):
    profile = {"user_profile": {"real_name": name}} if name else {}
    return {"type": "message", "ts": ts, "user": user, "text": text} | profile | more


TELEGRAM = {
    "name": "Crew",
    "id": 77,
    "messages": [
        {"type": "service", "actor": "Ida", "action": "invite_members", "text": ""},
        {"type": "message", "from": "Ida", "text": ["vent the ", {"type": "italic", "text": "airlock"}, ""]},
        {"type": "message", "from": "Ida", "photo": "1.jpg", "text": ""},
        {"type": "message", "from": None, "from_id": "user9", "text": REPLY},
    ],
}
RASA = [
    {"event": "session_started"},
    {"event": "user", "text": ASK, "parse_data": {"text": ASK}},
    {"event": "slot", "name": "door", "value": "aft"},
    {"event": "bot", "text": None, "data": {"image": "map.png"}},
    {"event": "bot", "text": REPLY},
]
# Each with its two speakers and its dialogue, where that is not the file.
EXPORTS = {
    "discord": (
        {
            "channel": {"id": "41", "name": "bridge"},
            "messages": [
                {"type": "GuildMemberJoin", "content": "Joined the server.", "author": {"name": "ida_k"}},
                {"type": "Default", "content": ASK, "author": {"name": "ida_k", "nickname": "Ida"}},
                {"type": "Default", "content": "", "author": {"name": "ida_k"}, "attachments": [{"url": "a.png"}]},
                {"type": "Reply", "content": REPLY, "author": {"name": "omar", "nickname": None}},
            ],
        },
        *("Ida", "omar", "41"),
    ),
    "discord's API, newest first": (
        [
            {"type": kind, "channel_id": "41", "timestamp": f"10:0{at}", "content": text, "author": {"username": name}}
            for kind, at, text, name in ((19, 3, REPLY, "omar"), (4, 2, "bridge", "ida"), (0, 1, ASK, "ida"))
        ],
        *("ida", "omar", "41"),
    ),
    "slack": (
        [
            slack("1.1", "U1", "<@U1> has joined the channel", subtype="channel_join"),
            slack("1.2", "U1", "vent the <https://example.org|airlock>", "Ida"),
            {"type": "message", "subtype": "bot_message", "ts": "1.3", "username": "Ship", "text": REPLY},
        ],
        *("Ida", "Ship", None),
    ),
    "slack's API": ({"ok": True, "messages": [slack("2.0", "U2", REPLY), slack("1.0", "U1", ASK)]}, "U1", "U2", None),
    "telegram": (TELEGRAM, "Ida", "user9", "77"),
    "a whole telegram account": (
        {"about": "", "chats": {"about": "", "list": [TELEGRAM]}, "left_chats": {"about": "", "list": []}},
        *("Ida", "user9", "77"),
    ),
    "chatgpt": (
        [
            {
                "mapping": {
                    "reply": node("tool", "assistant", f"{REPLY}\ue200cite\ue202turn0\ue201", recipient="all"),
                    "root": {"parent": None, "message": None},
                    "rules": node("root", "system", ""),
                    "ask": node("rules", "user", {"content_type": "image_asset_pointer"}, ASK, kind="multimodal_text"),
                    "think": node("ask", "assistant", "hm", kind="thoughts"),
                    "call": node("think", "assistant", "search()", recipient="web"),
                    "tool": node("call", "tool", "results"),
                    "edited away": node("rules", "user", "vent the reactor"),
                },
                "current_node": "reply",
                "conversation_id": "c1",
            }
        ],
        *("user", "assistant", "c1"),
    ),
    "claude": (
        [
            {"uuid": "empty", "chat_messages": []},
            {
                "uuid": "c1",
                "chat_messages": [
                    {"sender": "human", "text": ASK, "content": []},
                    {
                        "sender": "assistant",
                        "text": f"Two of them. {REPLY}",
                        "content": [{"type": "thinking", "thinking": "Two of them."}, {"type": "text", "text": REPLY}],
                    },
                ],
            },
        ],
        *("human", "assistant", "c1"),
    ),
    "gemini": (
        {
            "contents": [
                {"parts": [{"inlineData": {"data": "AA=="}}, {"text": ASK}]},
                {"role": "model", "parts": [{"text": "Two of them.", "thought": True}, {"text": REPLY}]},
            ]
        },
        *(None, "model", None),
    ),
    "ai studio": (
        {
            "chunkedPrompt": {
                "chunks": [
                    {"role": "user", "text": ASK},
                    {"role": "model", "text": "Two of them.", "isThought": True},
                    {"role": "model", "text": REPLY},
                ]
            }
        },
        *("user", "model", None),
    ),
    "sharegpt": (
        [{"id": "s", "conversations": [{"from": "human", "value": ASK}, {"from": "gpt", "value": REPLY}]}],
        *("human", "gpt", "s"),
    ),
    "rasa": ({"sender_id": "ida", "latest_message": {"text": ASK}, "events": RASA}, "user", "bot", "ida"),
    "rasa's broker": ([{"sender_id": "ida"} | event for event in RASA], "user", "bot", "ida"),
    "assistants, newest first": (
        {
            "object": "list",
            "data": [
                {
                    "role": role,
                    "thread_id": "t",
                    "created_at": at,
                    "content": [{"type": "text", "text": {"value": text}}],
                }
                for role, at, text in (("assistant", 9, REPLY), ("user", 8, ASK))
            ],
        },
        *("user", "assistant", "t"),
    ),
    "vercel and opentelemetry": (
        [
            {"role": "user", "content": "", "parts": [{"type": "step-start"}, {"type": "text", "text": ASK}]},
            {"role": "ai", "parts": [{"type": "reasoning", "content": "hm"}, {"type": "text", "content": REPLY}]},
        ],
        *("user", "ai", None),
    ),
    "refusals": (
        [{"role": "user", "refusal": ASK}, {"role": "ai", "content": [{"type": "refusal", "refusal": REPLY}]}],
        *("user", "ai", None),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_option(name):
    export, first, second, dialogue = EXPORTS[name]
    forms = {"a.json": json.dumps(export, indent=1), "nameless": json.dumps(export)}
    if "newest" not in name:
        forms["a.jsonl"] = "\n".join(map(json.dumps, export if isinstance(export, list) else [export]))
    for file, text in forms.items():
        lines = read({file: text})
        assert said(lines) == [(first, ASK), (second, REPLY)], file
        assert dialogues_of(lines) == [dialogue or file] * 2, file
        again = "\n".join(line.raw for line in lines)
        assert [line.fields for line in read({"again.jsonl": again})] == [line.fields for line in lines]


@pytest.mark.parametrize(
    "turn",
    [
        {"event": "chat", "sender_id": 5, "text": ASK},
        {"event": "error", "text": ASK},
        {"type": "message", "ts": 17.5, "user": "ida", "text": ASK},
        {"type": "service", "action": "repair", "text": ASK},
        {"type": "phone_call", "text": ASK},
        {"speaker": "Ida", "type": "message", "ts": "1.1", "subtype": "radio", "text": ASK},
        {"history": [{"role": "user", "content": "hi"}], "text": ASK},
    ],
)
def test_a_turn_that_only_looks_like_an_export_is_left_alone(turn):
    assert [line.fields for line in read({"a.jsonl": json.dumps(turn), "a.json": json.dumps(turn)})] == [turn] * 2


def test_an_export_that_was_annotated_as_plain_turns_stays_as_it_is():
    turns = [slack("1.0", "U1", "<@U2> hi", mentions=[]), {"event": "action", "mentions": [], "error": "l:2: no text"}]
    assert [line.fields for line in read({"l.jsonl": "\n".join(map(json.dumps, turns))}, is_annotated=True)] == turns


def test_a_slack_thread_is_a_dialogue_and_ids_become_names():
    messages = [
        slack("1.0", "U1", ASK, "Ida", thread_ts="1.0"),
        slack("2.0", "U2", "<@U1> tea &amp; cake in <#C1|galley>", "Omar"),
        slack("3.0", "U2", REPLY, thread_ts="1.0"),
    ]
    lines = read({"day.json": json.dumps(messages)})
    assert said(lines) == [("Ida", ASK), ("Omar", "@Ida tea & cake in #galley"), ("Omar", REPLY)]
    assert dialogues_of(lines) == ["1.0", "day.json", "1.0"]
    assert lines[1].fields["original_text"] == messages[1]["text"]


@pytest.mark.parametrize(
    "key", ["conversation_id", "sessionId", "thread_id", "chat_id", "ConversationID", "metadata.session_id"]
)
def test_messages_keep_to_the_conversation_that_they_name(key):
    def message(name):
        own = {"metadata": {"session_id": name}} if "." in key else {key: name}
        return own | {"role": "user", "content": ASK}

    messages = list(map(message, "aba"))
    assert dialogues_of(read({"l.jsonl": "\n".join(map(json.dumps, messages))})) == [*"aba"]
    assert dialogues_of(read({"l.json": json.dumps({"messages": messages})})) == [*"aba"]
    assert dialogues_of(read({"l.json": json.dumps({"id": "x", "messages": messages})})) == ["x", "x#b", "x"]


def test_a_key_that_might_divide_messages_gets_a_warning_and_a_room_does_not_divide_them():
    with pytest.warns(UserWarning, match="pass --column dialogue=ticket_id"):
        read({"l.jsonl": json.dumps({"ticket_id": 1, "role": "user", "content": ASK})})
    messages = [{"room": room, "message_id": room, "role": "user", "content": ASK} for room in ("galley", "hold")]
    assert dialogues_of(read({"l.json": json.dumps(messages)})) == ["l.json"] * 2


def test_a_pronoun_does_not_reach_into_another_conversation(cli, tmp_path):
    said = (("a", "take the rope"), ("b", "drop it"), ("a", "drop it"))
    messages = [{"conversation_id": name, "role": "user", "content": text} for name, text in said]
    (tmp_path / "l.json").write_text(json.dumps(messages))
    assert cli("annotate", TOWN, "l.json", "-o", "out")[0] == 0
    links = [
        [one for mention in turn["mentions"] for one in mention["entities"]] for turn in read_jsonl(tmp_path / "out")
    ]
    assert links == [["rope"], [], ["rope"]]


def test_calls_to_tools_are_empty_turns_but_unknown_content_is_a_bad_line():
    items = [
        {"type": "function_call", "name": "open_door", "call_id": "1", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "done"},
        {"role": "user", "content": [{"type": "tool_result", "content": "done"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "open_door"}}]},
        {"role": "user", "content": [{"type": "speech", "body": ASK}]},
        {"role": "user", "content": 5},
    ]
    *calls, unknown, number = read({"l.json": json.dumps({"input": items})})
    assert said(calls) == [(None, ""), (None, ""), ("user", ""), ("model", "")]
    assert "found a part with type, body" in unknown.problem and "the number 5" in number.problem


def test_a_column_may_be_a_path():
    post = {"by": {"nick": "Ida"}, "body": [{"plain": ASK}], "tags": {"ship.deck": "hold"}}
    export = {"board": {"title": "crew"}, "page": {"posts": [post]}}
    columns = {"text": "body.0.plain", "speaker": "by.nick", "location": "tags.ship.deck", "dialogue": "board.title"}
    (line,) = read({"l.json": json.dumps(export)}, columns=columns)
    assert (said([line]), dialogues_of([line])) == ([("Ida", ASK)], ["crew"])
    assert line.fields["context"] == {"location": "hold"}
    lines = read({"l.json": json.dumps(EXPORTS["discord"][0])}, columns={"speaker": "author.name"})
    assert said(lines) == [("ida_k", ASK), ("omar", REPLY)]


@pytest.mark.parametrize(
    ("export", "keys"),
    [
        ([{"by": {"nick": "Ida"}, "body": ASK}] * 200, "The keys are by.nick, body."),
        ({"title": "", "posts": [{"by": "Ida", "body": ASK}]}, "The keys are title, posts (a list with by, body)."),
        ({"messages": [{"by": "Ida", "body": ASK}]}, "The keys are by, body."),
    ],
)
def test_a_shape_that_is_not_known_is_refused_with_its_keys(export, keys):
    with pytest.raises(DisambigError, match=r"l\.json:1: .*--column text=KEY") as caught:
        read({"l.json": json.dumps(export)})
    assert keys in str(caught.value)
    assert said(read({"l.json": json.dumps(export)}, columns={"text": "body"}))[0] == (None, ASK)


def test_one_odd_object_is_only_a_bad_line(cli, tmp_path):
    (tmp_path / "l.json").write_text(json.dumps([{"version": 2}, {"text": ASK}]))
    status, printed = cli("annotate", TOWN, "l.json", "-o", "out")
    assert status == 1 and 'no "text". The keys are version.' in printed and len(read_jsonl(tmp_path / "out")) == 2


def test_an_exports_folder_has_other_files_too(cli, tmp_path):
    (tmp_path / "export/bridge").mkdir(parents=True)
    (tmp_path / "export/users.json").write_text('[{"id": "U1", "real_name": "Ida"}]')
    assert 'users.json:1: no "text"' in cli("annotate", TOWN, "export")[1]
    (tmp_path / "export/bridge/2031-05-06.json").write_text(json.dumps(EXPORTS["slack"][0]))
    with pytest.warns(UserWarning, match="users.json:1: .* left out") as warned:
        status, printed = cli("annotate", TOWN, "export", "-o", "out")
    assert status == 0 and len(warned) == 1 and "2 turns" in printed and "1 service line left out" in printed


def test_each_sheet_of_a_workbook_is_a_log(tmp_path):
    header = ["Session", "Speaker", "Text"]
    sheets = {
        "Notes": [["read me"]],
        "Day 1": [["Playtest"], header, [1, "Ida", f"{ASK},\nnow, please"], [1, "Omar", 2]],
        "Day 2": [header, [1, "Ida", REPLY]],
    }
    save_workbook(tmp_path / "l.xlsx", sheets)
    with pytest.warns(UserWarning) as warned:
        lines = list(Log([Path("l.xlsx")]))
    assert said(lines) == [("Ida", f"{ASK},\nnow, please"), ("Omar", "2"), ("Ida", REPLY)]
    assert [line.place for line in lines] == ["l.xlsx[Day 1]:3", "l.xlsx[Day 1]:4", "l.xlsx[Day 2]:2"]
    assert dialogues_of(lines) == ["1", "1", "l.xlsx[Day 2]#1"]
    assert [str(one.message)[:23] for one in warned] == ["l.xlsx[Notes]: left out", "l.xlsx[Day 2]:2: an ear"]
    save_workbook(tmp_path / "l.xlsx", sheets | {"Day 3": [["Message", "Content"], ["a", "b"]]})
    with pytest.raises(DisambigError, match=r"l\.xlsx\[Day 3\]:1: the columns"):
        Log([Path("l.xlsx")]).check()
