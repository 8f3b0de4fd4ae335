"""Looking at a report, in a real browser."""

import csv
import json

import browsing
import pytest
from browsing import download, press, tags, texts
from conftest import ROOT, TOWN, TOWN_LOG, effort, read_jsonl
from spacy import displacy

browser, annotated, show = browsing.browser, browsing.annotated, browsing.show


def test_mentions_outcomes_and_reasons_are_those_of_the_log(show, annotated):
    turns = annotated()
    page, mentions = show(turns), [mention for turn in turns for mention in turn["mentions"]]
    assert texts(page, ".turn .said") == [turn["text"] for turn in turns]
    colours = set()
    for status in ("resolved", "ambiguous", "unknown"):
        expected = [mention["text"] for mention in mentions if mention["status"] == status]
        assert texts(page, f"#turns .{status}") == expected
        counts = page.locator(f"#outcomes .{status} .number").evaluate_all("all => all.map(e => +e.firstChild.data)")
        assert sum(counts) == len(expected)
        colours.add(page.locator(f"#turns .{status}").first.evaluate("e => getComputedStyle(e).backgroundColor"))
    assert len(colours) == 3
    page.click("#turns .ambiguous")
    assert mentions[0]["question"] in page.inner_text("#details")
    assert texts(page, ".candidate > button") == [
        f"{key}{c['id']}{c['probability']:.0%}" for key, c in enumerate(mentions[0]["candidates"], 1)
    ]
    assert texts(page, ".candidate li") == [reason for c in mentions[0]["candidates"] for reason in c["reasons"]]


def test_filters(show, annotated):
    turns = annotated()
    page = show(turns)
    page.click("#unknown button")
    assert texts(page, "#turns .unknown") == ["the blue lever"] and page.locator(".turn").count() == 1
    page.click("#ambiguous button:has-text('the blacksmith')")
    assert texts(page, ".turn .said") == ["Where is the blacksmith?"]
    page.click("#turns .mention")
    page.click("text=Show in its dialogue")
    assert page.locator(".turn").count() == 7 and texts(page, ":focus") == ["the blacksmith"]
    assert press(page, "ArrowRight") == "the one in the market"
    page.click("text=Back to the results")
    assert page.locator(".turn").count() == 1 and texts(page, ":focus") == ["the blacksmith"]
    page.click("#clear")
    page.select_option("[name=dialogue]", "gate")
    page.select_option("[name=entity]", "elena")
    assert texts(page, ".turn .said") == [turn["text"] for turn in turns[:3]]
    page.select_option("[name=below]", "0.8")
    assert texts(page, ".turn .said") == [turns[0]["text"]]
    page.click("#clear")
    page.fill("[name=text]", "HERON and")
    assert texts(page, ".turn .said") == [turn["text"] for turn in turns if "Heron and" in turn["text"]]
    page.select_option("[name=outcome]", "unknown")
    assert page.inner_text("#count") == "No turn fits these filters."


def test_the_keyboard_alone_will_do(show, annotated):
    page = show(annotated())
    assert press(page, "Tab Enter" + " Tab" * 13) == "the blacksmith"  # past the overview and the filters
    assert press(page, "ArrowRight ArrowDown") == "she" and texts(page, "#details h2") == ["“she”"]
    assert press(page, "Enter Tab") == "y Confirm"
    assert press(page, "Escape ArrowLeft") == "the one in the market"
    assert press(page, "Escape") == "the one in the market" and page.is_visible("#help")
    page.focus("#unknown button")
    press(page, "Enter")
    assert page.inner_text("#count") == "1 turn" and "“the blue lever”" in page.inner_text("#chips")
    assert page.get_attribute(":focus", "aria-pressed") == "true"


def test_users_text_stays_text(show, annotated, tmp_path):
    markup = '</script><!--<script><img src=x onerror="alert(1)">$data &amp;'
    (tmp_path / "w.json").write_text(json.dumps({markup: {"display": "hat"}, "__proto__": {"display": "cup"}}))
    said = f"😀😀 take the hat. {markup} take the cup"
    turn = {"dialogue": markup, "speaker": markup, "text": said, "context": {"location": markup}}
    (tmp_path / "log.jsonl").write_text(f"{json.dumps(turn)}\n{markup}")
    page = show(annotated("log.jsonl", "w.json"), "--title", markup, "--world", "w.json")
    page.click("#turns .mention")
    assert texts(page, ".turn .said") == [said, markup] and texts(page, "#turns .mention") == ["the hat", "the cup"]
    assert page.title() == texts(page, "#turns h2")[0] == texts(page, ".candidate .id")[0] == markup
    press(page, "e")
    assert markup in texts(page, "#found .id")
    press(page, "Escape")
    page.select_option("[name=speaker]", markup)
    page.wait_for_url("**speaker=*")
    assert "<" not in page.url and '"' not in page.url
    page.reload()
    assert texts(page, ".turn .said") == [said]
    page.click("#clear")
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    page.select_option("[name=outcome]", "errors")
    assert "log.jsonl:2: not valid JSON" in page.inner_text("#turns") and page.locator(".turn").count() == 1


def test_a_bad_line_is_shown_as_it_was_written_in_its_dialogue(show, annotated, tmp_path):
    (tmp_path / "log.jsonl").write_text(line := '{"dialogue": "d", "text": 5}')
    page = show(annotated("log.jsonl"))
    assert (texts(page, "#turns h2"), texts(page, ".turn .said")) == (["d"], [line])


@pytest.mark.slow
def test_a_long_log_is_shown_a_page_at_a_time(show, annotated, tmp_path):
    town = annotated()
    turns = [turn | {"dialogue": f"{turn['dialogue']} {copy}"} for copy in range(1100) for turn in town]
    page = show(turns, "--max-turns", 32_000)
    assert (tmp_path / "report.html").stat().st_size < (tmp_path / "shown.jsonl").stat().st_size / 4
    assert "32,000 turns (the start of a longer log)" in page.inner_text("#totals")
    assert page.locator(".turn").count() == 200
    page.locator("#turns [role=button]").last.press("ArrowRight")
    assert page.inner_text("#count") == "201–400 of 32,000 turns"
    page.click("text=Previous")
    assert page.inner_text("#count") == "1–200 of 32,000 turns"
    page.locator(".pages input").first.fill("150")
    press(page, "Enter")
    assert page.inner_text("#count") == "29,801–30,000 of 32,000 turns"
    page.reload()
    assert page.inner_text("#count") == "29,801–30,000 of 32,000 turns"
    page.fill("[name=dialogue]", "gate 1000")  # too many for a menu
    assert texts(page, "#turns h2") == ["gate 1000"]


@pytest.mark.parametrize("width", effort([360, 660, 800, 1090], [360, 800]))
def test_it_fits_the_screen(show, annotated, width):
    page = show(annotated(), "--world", TOWN)
    page.set_viewport_size({"width": width, "height": 700})
    assert page.locator("#outcomes .bar").first.bounding_box()["width"] > 200
    assert page.locator(".bars .words").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")
    for mention in (page.locator("#turns .mention").first, page.locator("#turns .mention").last):
        press(page, "?")
        mention.evaluate("e => e.scrollIntoView({block: 'end'})")
        mention.click()
        box, panel = mention.bounding_box(), page.locator("#panel").bounding_box()
        assert 0 < box["y"] < 700 and 0 <= panel["y"] < 700
        assert box["y"] + box["height"] <= panel["y"] or box["x"] + box["width"] <= panel["x"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_what_is_no_annotated_log_is_refused(cli, annotated, tmp_path):
    assert "Run spacy-disambig annotate on the log first" in cli("report", TOWN_LOG, "-o", "report.html")[1]
    assert not (tmp_path / "report.html").exists()
    good = annotated()[0]
    assert "would overwrite" in cli("report", "annotated.jsonl", "-o", "annotated.jsonl")[1]
    turns = [good, good | {"text": "edited"}, good | {"mentions": [{"start": 1}]}, good | {"mentions": 5}]
    (tmp_path / "mixed.jsonl").write_text("\n".join(map(json.dumps, turns)))
    status, printed = cli("report", "mixed.jsonl", "-o", "report.html")
    assert status == 1 and "mixed.jsonl:2: the text has changed" in printed and "3 can't be read" in printed
    assert (tmp_path / "report.html").exists()


def test_displacy_draws_the_mentions(browser, town):
    doc = town("give Gregor the key and the blue lever")
    page = browser.new_page()
    page.set_content(displacy.render(doc, style="span", options={"spans_key": "mentions"}))
    assert [word for word in page.inner_text("body").split() if word not in doc.text.split()] == [
        *("resolved", "gregor", "ambiguous", "unknown")
    ]


def test_unlinked_phrases_are_counted_and_stay_text(show, annotated, tmp_path):
    said = ["open the coffin", "put the rope in a Coffin", "take the rope", "ask Zanthor"]
    (tmp_path / "log.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in said))
    markup = "<img src=x onerror=alert(1)></script>"
    phrase = {"start": 0, "end": len(markup), "text": markup, "head": markup, "modifiers": []}
    page = show([*annotated(tmp_path / "log.jsonl"), {"text": markup, "mentions": [], "unlinked": [phrase]}])
    assert "4 unlinked phrases" in page.inner_text("#totals")
    assert texts(page, "#unlinked .phrase") == ["coffin", "zanthor", markup]
    assert texts(page, "#turns .unlinked") == ["the coffin", "a Coffin", "Zanthor", markup]
    page.click("#unlinked button")
    assert texts(page, ".turn .said") == said[:2]


def test_the_view_is_in_the_address(show, annotated):
    page = show(annotated())
    page.focus("[name=text]")
    page.keyboard.type("the b")
    page.click("#ambiguous button")
    page.click("#turns .mention")
    page.wait_for_url("**&at=*")
    page.reload()
    assert page.input_value("[name=text]") == "the b" and texts(page, ".turn .said") == ["Where is the blacksmith?"]
    assert texts(page, ":focus") == ["the blacksmith"] and texts(page, "#details h2") == ["“the blacksmith”"]
    press(page, "s")
    assert page.locator(".turn").count() == 7 and page.input_value("[name=outcome]") == "ambiguous"
    page.go_back()
    assert page.locator(".turn").count() == 1 and texts(page, ":focus") == ["the blacksmith"]
    page.go_back()
    assert page.input_value("[name=outcome]") == "" and page.locator(".turn").count() > 1
    page.go_back()  # all the letters of the search at once
    assert page.input_value("[name=text]") == "" and page.locator(".turn").count() == 30


def test_an_address_that_makes_no_sense_hides_no_filter(show, annotated):
    page = show(annotated())
    file = page.url.partition("#")[0]
    page.goto(f"{file}#outcome=constructor&labels=__proto__&below=x&phrase=y&page=-7&at=999.m0&%ff")
    assert page.locator(".turn").count() == 30
    page.goto(f"{file}#dialogue=%3Cimg+src%3Dx%3E&page=99&at=length.m0")
    assert page.input_value("[name=dialogue]") == "<img src=x>" and page.locator(".turn, img").count() == 0


def test_a_charts_filter_can_always_be_seen(show, annotated):
    page = show(annotated())
    page.click("#unknown button")
    page.select_option("[name=dialogue]", "gate")  # which has no such row
    assert page.locator("#unknown button, .turn").count() == 0
    page.click(".chip:has-text('the blue lever')")
    assert page.locator(".turn").count() == 7 and page.locator(".chip").count() == 0


def test_each_ambiguous_phrase_has_its_own_count(show, annotated):
    page = show(annotated(["call the smith", "call the blacksmith", "call The Blacksmith"]), "--world", TOWN)
    assert texts(page, "#ambiguous .words") == ["the blacksmith Gregor / Elena", "the smith Gregor / Elena"]
    assert texts(page, "#ambiguous .number") == ["2", "1"]


def test_names_stand_beside_ids(show, annotated):
    world = {"007": {"display": "Zoë", "aliases": ["pilot"]}, "tug": {}, "c4": {"display": "crane"}}
    page = show(annotated(["call the pilot", "tug", "stop the crane"], world), "--world", "world.json")
    assert tags(page) == ["Zoë (007)", "", "c4"]
    assert texts(page, "[name=entity] option") == ["all", "crane (c4)", "tug", "Zoë (007)"]
    page.click("#turns .mention")
    assert texts(page, ".candidate .entity") == ["Zoë 007"]


def test_another_world_is_refused(cli, annotated, tmp_path):
    annotated(["call Gregor", "call Elena"])
    for world, status, advice in (({"anvil": {}}, 1, "Give the world"), ({"elena": {}}, 0, "will refuse a label")):
        (tmp_path / "other.json").write_text(json.dumps(world))
        done = cli("report", "annotated.jsonl", "-o", "report.html", "--world", "other.json")
        assert done[0] == status and '2 ids, such as "gregor"' in done[1] and advice in done[1]
    assert "would overwrite" in cli("report", "annotated.jsonl", "-o", "other.json", "--world", "other.json")[1]
    assert "Give --world" in cli("report", "annotated.jsonl", "-o", "report.html", "--lang", "es")[1]


def test_qualifiers_count_and_accents_do_not(show, annotated):
    said = ["take the key in the strongbox", "Noémie’s CRÈME", "noemie's cre\u0300me", "cream"]
    page = show(annotated(said))
    page.select_option("[name=entity]", "strongbox")
    assert texts(page, ".turn .said") == said[:1]
    page.click("#clear")
    for typed in ("noemie's creme", "Crème"):
        page.fill("[name=text]", typed)
        assert texts(page, ".turn .said") == said[1:3]


def test_the_members_of_a_set_are_no_rivals(show, annotated):
    page = show(annotated(["ring both bells"]))
    page.click("#turns .mention")
    assert texts(page, ".candidate.chosen .number") == ["linked", "linked"]
    page.select_option("[name=below]", "0.8")
    assert page.locator(".turn").count() == 0


def test_a_tag_follows_its_phrase_in_either_direction(show, annotated):
    world = {"e1": {"display": "החרב"}, "e2": {"display": "lamp"}}
    page = show(annotated(["קח את החרב", "I said קח את החרב now", "קח את the lamp, עכשיו"], world))
    sides = page.locator("#turns .mention").evaluate_all("""all => all.map((mention) => {
        const words = new Range();
        words.selectNodeContents(mention);
        const [box, ...rest] = mention.getClientRects(), { left, right } = words.getBoundingClientRect();
        return rest.length ? "torn" : left - box.left > box.right - right ? "left" : "right";
    })""")
    assert sides == ["left", "left", "right"]


def test_the_filtered_rows_download_as_text(show, annotated, tmp_path):
    risky = ['=1+1,"x"; call Gregor', " @sum call Gregor", "-2\n😀 call Gregor"]
    turns = [{"text": text, "speaker": "+44", "dialogue": "=d"} for text in risky]
    page = show(annotated([*turns, "call Elena", "hello"]), "--world", TOWN)

    def rows():
        with download(page, "#download-csv", tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    assert [(row["text"], row["mention"]) for row in rows()[-2:]] == [("call Elena", "Elena"), ("hello", "")]
    page.select_option("[name=entity]", "gregor")
    found = rows()
    assert [row["text"] for row in found] == [f"'{text}" for text in risky]
    assert {(row["dialogue"], row["speaker"], row["names"]) for row in found} == {("'=d", "'+44", "Gregor")}
    assert {text[int(row["start"]) : int(row["end"])] for text, row in zip(risky, found, strict=True)} == {"Gregor"}


def test_a_log_of_the_first_release_is_shown(show):
    turns = read_jsonl(ROOT / "tests/fixtures/annotated_v1.jsonl")
    page = show(turns)
    assert texts(page, "#turns .mention") == [mention["text"] for turn in turns for mention in turn["mentions"]]
    assert press(page, "r") == "the lamp"
