"""The report, in a real browser."""

import json
import os
import shutil

import pytest
from conftest import TOWN, TOWN_LOG, read_jsonl
from playwright.sync_api import sync_playwright
from spacy import displacy

QUIET = [f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")]
PATIENCE = 300_000  # ms; it only ends a hang, and a busy machine can take longer than Playwright's 30 seconds


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and not os.environ.get("REQUIRE_CHROMIUM"):
        pytest.skip("needs Chromium")
    assert chromium is not None
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium, args=QUIET, timeout=PATIENCE).new_context()
        context.set_default_timeout(PATIENCE)
        yield context


@pytest.fixture
def annotated(cli, tmp_path):
    def run(log=TOWN_LOG, world=TOWN):
        cli("annotate", world, log, "-o", "annotated.jsonl")
        return read_jsonl(tmp_path / "annotated.jsonl")

    return run


@pytest.fixture
def show(browser, cli, tmp_path):
    """Opens a report of these turns. It may log no error, and ask for nothing but itself."""
    page, events = browser.new_page(), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: request.url.endswith("report.html") or events.append(request.url))

    def run(turns, *options):
        (tmp_path / "shown.jsonl").write_text("\n".join(map(json.dumps, turns)))
        assert cli("report", "shown.jsonl", "-o", "report.html", *options)[0] == 0
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield run
    page.close()
    assert events == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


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
    assert texts(page, ".candidate > div") == [f"{c['id']}{c['probability']:.0%}" for c in mentions[0]["candidates"]]
    assert texts(page, ".candidate li") == [reason for c in mentions[0]["candidates"] for reason in c["reasons"]]


def test_filters(show, annotated):
    turns = annotated()
    page = show(turns)
    page.click("#unknown button")
    assert texts(page, "#turns .unknown") == ["the blue lever"] and page.locator(".turn").count() == 1
    page.click("#confusable button:has-text('elena / gregor')")
    assert texts(page, ".turn .said") == ["Where is the blacksmith?"]
    page.click("#turns .mention")
    page.click("text=Show in its dialogue")
    assert page.locator(".turn").count() == len(turns) and texts(page, ":focus") == ["the blacksmith"]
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

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.textContent")

    assert press("Tab", "Enter", *["Tab"] * 8) == "the blacksmith"  # past the overview and the filters
    assert press("ArrowRight", "ArrowDown") == "she" and texts(page, "#details h2") == ["“she”"]
    assert press("Enter", "Tab") == "Close"
    assert press("Escape", "ArrowLeft") == "the one in the market"
    assert press("Escape") == "the one in the market" and page.is_visible("#help")
    page.focus("#unknown button")
    press("Enter")
    assert page.inner_text("#count") == "1 turn with “the blue lever”"
    assert page.get_attribute(":focus", "aria-pressed") == "true"


def test_users_text_stays_text(show, annotated, tmp_path):
    markup = '</script><!--<script><img src=x onerror="alert(1)">$data &amp;'
    (tmp_path / "w.json").write_text(json.dumps({markup: {"display": "hat"}, "__proto__": {"display": "cup"}}))
    said = f"😀😀 take the hat. {markup} take the cup"
    turn = {"dialogue": markup, "speaker": markup, "text": said, "context": {"location": markup}}
    (tmp_path / "log.jsonl").write_text(f"{json.dumps(turn)}\n{markup}")
    page = show(annotated("log.jsonl", "w.json"), "--title", markup)
    page.click("#turns .mention")
    assert texts(page, ".turn .said") == [said, markup] and texts(page, "#turns .mention") == ["the hat", "the cup"]
    assert page.title() == texts(page, "#turns h2")[0] == texts(page, ".candidate span")[0] == markup
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    page.select_option("[name=outcome]", "errors")
    assert "log.jsonl:2: not valid JSON" in page.inner_text("#turns") and page.locator(".turn").count() == 1


def test_a_bad_line_is_shown_as_it_was_written_in_its_dialogue(show, annotated, tmp_path):
    (tmp_path / "log.jsonl").write_text(line := '{"dialogue": "d", "text": 5}')
    page = show(annotated("log.jsonl"))
    assert (texts(page, "#turns h2"), texts(page, ".turn .said")) == (["d"], [line])


def test_a_long_log_is_shown_a_page_at_a_time(show, annotated, tmp_path):
    town = annotated()
    turns = [turn | {"dialogue": f"{turn['dialogue']} {copy}"} for copy in range(1100) for turn in town]
    page = show(turns, "--max-turns", 32_000)
    assert (tmp_path / "report.html").stat().st_size < (tmp_path / "shown.jsonl").stat().st_size / 4
    assert "32,000 turns (the start of a longer log)" in page.inner_text("#totals")
    assert page.locator(".turn").count() == 200
    page.locator("#turns .mention").last.press("ArrowRight")
    assert page.inner_text("#count") == "201–400 of 32,000 turns"
    page.click("text=Previous")
    assert page.inner_text("#count") == "1–200 of 32,000 turns"
    page.fill("[name=dialogue]", "gate 1000")  # too many for a menu
    assert texts(page, "#turns h2") == ["gate 1000"]


def test_it_fits_a_phone(show, annotated):
    page = show(annotated())
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("#turns .ambiguous")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert 0 < page.locator("#panel").bounding_box()["y"] < 700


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
    assert texts(page, "#unlinked .label") == ["coffin", "zanthor", markup]
    assert texts(page, "#turns .unlinked") == ["the coffin", "a Coffin", "Zanthor", markup]
    page.click("#unlinked button")
    assert texts(page, ".turn .said") == said[:2]
