"""Chats and captions saved as text give what was said, by whoever said it, and nothing else."""

import pytest
from batch_helpers import dialogues_of, in_empty_folder, read, said  # noqa: F401
from conftest import TOWN, read_jsonl

from spacy_disambig import DisambigError

pytestmark = pytest.mark.filterwarnings("error")

ANDROID = [
    *("5/6/31, 9:07\u202fPM", "06/05/2031, 21:07", "6/5/31, 9:07\xa0p.\xa0m.", "06.05.31, 21:07", "06-05-2031 21:07"),
    *("06/05/2031 à 21:07", "6.5.2031 klo 21.07", "2031-05-06 21:07", "2031/5/6 下午9:07", "2031. 5. 6. 오후 9:07"),
    *("06/05/31 21.07", "6.05.31 г., 21:07 ч.", "21:07, 06/05/2031", "2031-05-06, 21 h 07", "6/5/31, 9:07 da tarde"),
    *("٦\u200f/٥\u200f/٢٠٣١، ٩:٠٧ م", "2031년 5월 6일 오후 9:07", "06.05.31, 9:07 nachm."),
]
IOS = [
    "5/6/31, 9:07:02\u202fPM",
    "06.05.31, 21:07:02",
    "2031/5/6 下午9:07:02",
    "6.5.2031 21.07.02",
    "2031-05-06 21:07:02",
]
CREW = [
    ("Ida", "vent the airlock\n\nand then, at 10:30, the hold"),
    ("+34 600 00 00 00", "why: is it full?"),
    ("the night cook 🚀", "2"),
]


@pytest.mark.parametrize("stamp", ANDROID)
def test_whatsapp_from_android(stamp):
    messages = [
        'Ida created group "Shift: nights"',
        "Ida: vent the airlock\n\nand then, at 10:30, the hold",
        "Ida added Omar",
        "\u202a+34 600 00 00 00\u202c: why: is it full? <This message was edited>",
        *("Omar: <Multimedia omitido>", "Omar: This message was deleted", "Omar:"),
        "the night cook 🚀: \u200eIMG-1.jpg (Datei angehängt)\n2",
    ]
    lines = read({"chat.txt": "".join(f"{stamp} - {message}\n" for message in messages)})
    assert said(lines) == CREW and dialogues_of(lines) == ["chat.txt"] * 3
    assert (lines[0].number, lines[0].fields["time"]) == (2, stamp.replace("\u200f", ""))


@pytest.mark.parametrize("stamp", IOS)
def test_whatsapp_from_ios(stamp):
    text = f"""[{stamp}] Shift: \u200eDie Nachrichten sind verschlüsselt.
[{stamp}] Ida: vent the airlock

and then, at 10:30, the hold
\u200e[{stamp}] Omar: \u200eBild weggelassen
[{stamp}] \u202a+34 600 00 00 00\u202c: why: is it full? \u200e<Bearbeitet>
\u200e[{stamp}] ~\u202fthe night cook 🚀: 2 \u200eimage omitted
"""
    assert said(read({"_chat.txt": text})) == CREW


def test_a_name_with_no_date_in_whatsapp_is_part_of_the_message():
    text = "5/6/31, 21:07 - Omar left\n5/6/31, 21:07 - Ida: bring\nflour: two sacks\n"
    with pytest.warns(UserWarning, match='chat.txt:3: "flour:" has no date'):
        assert said(read({"chat.txt": text})) == [("Ida", "bring\nflour: two sacks")]
    assert len(read({"chat.txt": text}, format="whatsapp")) == 1
    assert len(read({"chat.txt": text}, format="transcript")) == 3


def test_whatsapp_under_a_title_and_a_transcript_with_its_dates():
    text = "From my phone\n5/6/31, 21:07 - Omar left\n5/6/31,\xa021:07\xa0-\xa0Ida:\xa0run\n"
    assert said(read({"chat.txt": text})) == [(None, "From my phone"), ("Ida", "run")]
    lines = read({"t.txt": "5/6/31, 21:07 - Ida (softly): run\n# Day two\n5/7/31, 21:07 - Omar: no"})
    assert said(lines) == [("Ida", "run"), ("Omar", "no")] and dialogues_of(lines) == ["t.txt", "t.txt#2"]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "+1 (555) 010-0000",
            "Omar 🚀",
            "🚀",
            "प्रिया शर्मा",
            "田中",
            "@omar",
            "[GM] Omar",
            'Omar "Red" Diaz',
            "O'Neil, Jr.",
        ),
        *("the night cook", "omar del río", "Captain of the Outer Ring Guard", "Player #2", "x_X|omar|X_x"),
    ],
)
@pytest.mark.parametrize("stamp", ["", "[21:07] ", "6/5/31, 9:07 p. m. - "])
def test_no_speaker_is_swallowed_by_the_one_before(name, stamp):
    lines = read({"t.txt": f"Ida: hello\n{stamp}{name}: vent it\n{stamp}{name}: now"})
    assert said(lines) == [("Ida", "hello"), (name, "vent it"), (name, "now")]


@pytest.mark.parametrize(
    "line",
    [
        *("She told me this: run", "Bring three things:", "see https://example.org", "at 10:30 sharp", "thanks :)"),
        *("- flour: two sacks", '"Listen: run"', "Really? Look: a comet", "and once the doors open wide enough: run"),
    ],
)
def test_a_sentence_with_a_colon_goes_on_with_the_speech(line):
    assert said(read({"t.txt": f"Ida: hello\n{line}"})) == [("Ida", f"hello {line}")]


def test_a_doubtful_speaker_who_speaks_only_once_gets_a_warning():
    with pytest.warns(UserWarning, match='t.txt:2: "One more thing" is read as a speaker'):
        assert len(read({"t.txt": "Ida: hello\nOne more thing: run"})) == 2


def test_a_line_with_its_own_time_is_its_own_turn():
    lines = read({"t.txt": "[2031-05-06 21:07:02] Ida: hello\n[2031-05-06 21:07:03] The hull creaks.\nOmar: run"})
    assert said(lines) == [("Ida", "hello"), (None, "The hull creaks."), ("Omar", "run")]
    lines = read({"t.txt": "6/5/31, 21:07 - go north\n6/5/31, 21:08 - go south"})
    assert said(lines) == [(None, "go north"), (None, "go south")]


def test_discord_as_text_and_as_a_table():
    rule = "=" * 62
    text = f"""{rule}
Guild: Crew
Channel: Ship / bridge
Topic: all hands
{rule}

[06.05.2031 21:07] ida_k
Joined the server.


[06.05.2031 21:08] ida_k (pinned)
vent the airlock

Omar: you too

{{Reactions}}
🚀 (2)

[06.05.2031 21:09] omar#0042


{{Attachments}}
https://example.org/hold.png


[06.05.2031 21:09] omar#0042
2


{rule}
Exported 4 message(s)
{rule}
"""
    turns = [("ida_k", "vent the airlock\n\nOmar: you too"), ("omar#0042", "2")]
    lines = read({"d.txt": text * 2})
    assert said(lines) == turns * 2 and dialogues_of(lines) == ["d.txt"] * 2 + ["d.txt#2"] * 2
    rows = [("ida_k", "Pinned a message."), turns[0], ("omar#0042", ""), turns[1]]
    table = "AuthorID,Author,Date,Content,Attachments,Reactions\n" + "".join(f'1,{a},,"{b}",,\n' for a, b in rows)
    lines = read({"d.csv": table})
    assert said(lines) == turns and dialogues_of(lines) == ["d.csv"] * 2


IRC = {
    "irssi": "--- Log opened Tue May 06 21:00:00 2031\n21:07 -!- ida [~i@ship] has joined #crew\n"
    "21:07 <@ida> omar: vent it\n21:08  * omar has left the hatch open\n21:09 < omar> 2",
    "weechat": "2031-05-06 21:07:00\t-->\tida (~i@ship) has joined #crew\n2031-05-06 21:07:01\t@ida\tomar: vent it\n"
    "2031-05-06 21:08:00\t *\tomar has left the hatch open\n2031-05-06 21:09:00\tomar\t2",
    "hexchat": "**** BEGIN LOGGING AT Tue May  6 21:00:00 2031\n\nMay 06 21:07:00 *\tida (~i@ship) has joined\n"
    "May 06 21:07:01 <ida>\tomar: vent it\nMay 06 21:08:00 *\tomar has left the hatch open\nMay 06 21:09:00 <omar>\t2",
    "mirc": "Session Start: Tue May 06 21:00:00 2031\n[21:07] * Joins: ida (~i@ship)\n[21:07] -NickServ- Welcome\n"
    "[21:07] <ida> omar: \x0304vent\x0f it\n[21:08] * omar has left the hatch open\n[21:09] <+omar> 2",
    "bare": "*** ida is now known as ida\n<ida> omar: vent it\n* omar has left the hatch open\n<omar> 2",
}


@pytest.mark.parametrize("client", IRC)
def test_irc(client):
    lines = read({"crew": IRC[client]})
    assert said(lines) == [("ida", "omar: vent it"), ("omar", "omar has left the hatch open"), ("omar", "2")]
    assert dialogues_of(lines) == ["crew"] * 3


SRT = """1
00:00:01,000 --> 00:00:02,500 X1:1
{\\an8}<i>Vent the
airlock.</i>

2
00:00:03,000 --> 00:00:04,000
- Which?
- OMAR: Fore & aft?

3
00:00:05,000 --> 00:00:06,000
2

4
00:00:07,000 --> 00:00:08,000

"""
VTT = """WEBVTT - crew
Kind: captions

STYLE
::cue { color: red }

NOTE made by
the ship

opening
00:01.000 --> 00:02.500 align:left
<c.loud>Vent the</c>
airlock.

00:03.000 --> 00:04.000
Which? <v.soft OMAR>Fore &amp; aft?</v>

00:05.000 --> 00:06.000
2

00:07.000 --> 00:08.000
"""


@pytest.mark.parametrize("text", [SRT, SRT.replace("\n\n", "\n"), SRT.replace("\n", "\n\n"), VTT])
def test_subtitles(text):
    turns = [(None, "Vent the airlock."), (None, "Which?"), ("OMAR", "Fore & aft?"), (None, "2")]
    assert said(read({"film.txt": text})) == turns


def test_a_cue_with_broken_times_is_not_speech():
    first, *bad = read({"film.srt": "1\n00:00:01,000 --> 00:00:02,000\nhello\n\n2\n00:00:0x --> 00:00:04\n\n3\n"})
    assert said([first]) == [(None, "hello")]
    assert [(line.number, line.problem[:22]) for line in bad] == [(at, "this belongs to no cue") for at in (5, 6, 8)]


def test_automatic_captions_say_each_line_once():
    cues = [" \nvent<00:00:01.200><c> the airlock</c>", "vent the airlock\n ", "vent the airlock\nnow"]
    text = "WEBVTT\n\n" + "".join(f"00:00:01.000 --> 00:00:02.000\n{cue}\n\n" for cue in cues)
    assert said(read({"a.vtt": text})) == [(None, "vent the airlock"), (None, "now")]


def test_a_cues_number_answers_no_question(cli, tmp_path):
    cues = (f"{at}\n00:00:0{at},000 --> 00:00:09,000\n{text}\n\n" for at, text in ((1, "pay the smith"), (2, "hm")))
    (tmp_path / "film.txt").write_text("".join(cues))
    assert cli("annotate", TOWN, "film.txt", "-o", "out")[0] == 0
    asked, other = read_jsonl(tmp_path / "out")
    assert "pending_question" in asked and "completed_request" not in other


def test_a_web_page_is_not_read_as_a_transcript():
    with pytest.raises(DisambigError, match="but a web page"):
        read({"messages.html": "<!DOCTYPE html>\n<style>\ncolor: red\n"})
