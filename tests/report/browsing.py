"""Open a report in a real browser."""

import json
import os
import shutil

import pytest
from conftest import TOWN, TOWN_LOG, read_jsonl
from playwright.sync_api import sync_playwright

QUIET = [f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")]
PATIENCE = 300_000  # ms; it only ends a hang, and a busy machine can take longer than Playwright's 30 seconds


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and not os.environ.get("REQUIRE_CHROMIUM"):
        pytest.skip("needs Chromium")
    assert chromium is not None
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET, timeout=PATIENCE)


@pytest.fixture
def annotated(cli, tmp_path):
    """A log is a file or a list of turns, and a world is a file or a dict."""

    def run(log=TOWN_LOG, world=TOWN):
        if isinstance(log, list):
            turns, log = (turn if isinstance(turn, dict) else {"text": turn} for turn in log), tmp_path / "log.jsonl"
            log.write_text("\n".join(map(json.dumps, turns)))
        if isinstance(world, dict):
            (tmp_path / "world.json").write_text(json.dumps(world))
            world = "world.json"
        cli("annotate", world, log, "-o", "annotated.jsonl")
        return read_jsonl(tmp_path / "annotated.jsonl")

    return run


@pytest.fixture
def show(browser, cli, tmp_path):
    """Opens a report of these turns. It may log no error, and ask for nothing but itself."""
    context, events = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: "/report.html" in request.url or events.append(request.url))

    def run(turns, *options):
        (tmp_path / "shown.jsonl").write_text("\n".join(map(json.dumps, turns)))
        assert cli("report", "shown.jsonl", "-o", "report.html", *options)[0] == 0
        page.goto("about:blank")  # or a change of the address's end alone would load nothing
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield run
    context.close()
    assert events == [], list(map(str, events))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, keys):
    """Returns the text of what then has the focus."""
    for key in keys.split():
        page.keyboard.press(key)
    return page.evaluate("document.activeElement.textContent")


def pick(page, typed, key="Enter"):
    page.keyboard.type(typed)
    page.keyboard.press(key)


def tags(page):
    return page.locator("#turns [role=button]").evaluate_all("all => all.map(e => e.dataset.link ?? '')")


def download(page, button, path):
    with page.expect_download() as started:
        page.press(button, "Enter")
    started.value.save_as(path)
    return path
