"""The page in Chromium, and the example game in Node, each against a real server."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import ROOT
from playwright.sync_api import sync_playwright
from serving import COMMAND, STATION, TOKEN, server_process

QUIET = [f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")]
PATIENCE = 120_000  # ms; it only ends a hang


def find(program, *other_names):
    path = next(filter(None, map(shutil.which, (program, *other_names))), None)
    if path is None and not os.environ.get(f"REQUIRE_{program.upper()}"):
        pytest.skip(f"needs {program}")
    assert path is not None
    return path


@pytest.mark.slow
def test_node_wins_the_lighthouse_across_a_kill_and_a_restore():
    script = ROOT / "corpus/lighthouse/walkthrough.mjs"
    done = subprocess.run([find("node"), script, *COMMAND], capture_output=True, text=True, check=False, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    before, saved, killed, restored, other = done.stdout.split("\n[")
    assert "Do you mean the red tin or the blue tin?" in before and "biscuit: taken." in saved
    assert "It holds: coin (8)." in killed and "You have: iron key, biscuit (2)." in killed
    assert "You open the blue tin" in restored and "coin (6)." in restored and "You have won." in restored
    assert "You have: iron key." in other and "no such key" in other


def test_the_page(tmp_path):
    chromium, markup = find("chromium", "chromium-browser"), "<img src=x onerror=alert(1)>"
    world = STATION | {"entities": STATION["entities"] | {"poster": {"display": markup}}}
    (tmp_path / "world.json").write_text(json.dumps(world))
    with server_process(tmp_path / "world.json", "--token", TOKEN) as (url, _), sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=chromium, args=QUIET, timeout=PATIENCE).new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: events.append(error))
        page.on("console", lambda message: "401" in message.text or events.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or events.append(request.url))

        def say(text, number):
            page.fill("[name=text]", text)
            page.keyboard.press("Enter")
            (said := page.locator("#dialogue > li").nth(number)).wait_for()
            return said

        page.goto(url)
        page.fill("[name=token]", TOKEN)
        page.keyboard.press("Enter")
        page.wait_for_selector("#size:has-text('8 entities')")
        assert say("🚀🚀. take the keycard", 0).locator(".mention.ambiguous").text_content() == "the keycard"
        assert page.locator("#details .candidate").count() == 2 and "name (+" in page.inner_text(
            "#details .candidate li"
        )
        page.click("#dialogue button:has-text('blue')")
        assert "take(object: blue_card)" in page.locator("#dialogue > li").nth(1).text_content()
        page.click("#restart")
        page.wait_for_selector("#dialogue > li", state="detached")
        page.fill("[name=place]", "Bridge")
        page.select_option("[name=reach]", "scope")
        assert say("take the keycard", 0).locator(".mention").get_attribute("data-link") == "red_card"
        assert markup in say(markup, 1).text_content() and markup in page.inner_text("#names")
        assert page.locator("img").count() == 0 and events == []
