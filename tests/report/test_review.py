"""Labelling in the report, in a real browser."""

import json

import browsing
import pytest
import spacy
from browsing import download, pick, press, tags, texts
from conftest import ROOT, outcome, read_jsonl, say
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

import spacy_disambig
from spacy_disambig.pipeline.lessons import lessons_on
from spacy_disambig.report import entities
from spacy_disambig.training.reader import labelled_log

browser, annotated, show = browsing.browser, browsing.annotated, browsing.show

SHIP = {
    "ines": {"display": "Inés", "type": "person", "ambiguous_aliases": ["engineer"]},
    "bo": {"display": "Bo", "type": "person", "ambiguous_aliases": ["engineer"]},
    "t1": {"display": "plasma torch", "type": "tool", "location": "locker"},
    "t2": {"display": "hull scanner", "type": "tool", "aliases": ["sniffer"]},
    "locker": {"display": "locker", "type": "container"},
}


@pytest.fixture
def review(show, annotated):
    return lambda log, *options: show(annotated(log, SHIP), "--world", "world.json", *options)


@pytest.fixture
def labels(tmp_path):
    return lambda page: read_jsonl(download(page, "#download-labels", tmp_path / "labels.jsonl"))


def in_short(turn, key="gold"):
    return [(turn["text"][one["start"] : one["end"]], one["status"], *one["entities"]) for one in turn[key]]


def test_a_correction_holds_after_training(review, cli, tmp_path):
    said = ["😀 fetch the zorblat", "call the engineer", "𝒳 and the quennel is humming", "open the locker"]
    page = review(said)
    assert press(page, "r") == "the engineer"
    assert press(page, "y") == "the zorblat"
    press(page, "e")
    pick(page, "torch")
    press(page, "/")
    pick(page, "quennel")
    press(page, "w Enter")
    pick(page, "sniffer")
    page.reload()
    with page.expect_download() as started:
        press(page, "d")
    started.value.save_as(log := tmp_path / "labels.jsonl")

    paths = {"paths.world": str(tmp_path / "world.json"), "paths.train": str(log), "paths.dev": str(log)}
    config = spacy.util.load_config(ROOT / "configs/train.cfg", paths | {"training.max_steps": 51})
    (tmp_path / "trained").mkdir()
    train(init_nlp(config), tmp_path / "trained")

    before, after = spacy_disambig.build(SHIP), spacy.load(tmp_path / "trained/model-best")
    for text, entity in (("where is the zorblat?", "t1"), ("bring me the quennel", "t2")):
        assert (outcome(say(before, text)), outcome(say(after, text))) == ([], [entity])
    assert outcome(say(after, "call the engineer")) == ["?bo ines"]
    for world, accuracy in (("world.json", 1 / 3), ("trained/model-best", 1)):
        scores = json.loads(cli("evaluate", world, log, "--json", "--no-trade")[1])
        assert (scores["cases"], scores["accuracy"]) == (3, pytest.approx(accuracy, abs=0.001))


def test_each_key_gives_its_label(review, labels):
    said = ["call Bo", "call the engineer", "ask the engineer", "take the torch", "take the scanner", "take the gear"]
    page = review([*said, "open the locker"])
    press(page, "ArrowRight y y 2 n e")
    pick(page, "INES")
    press(page, "e")
    pick(page, "torch", "Shift+Enter")
    pick(page, "hull", "Shift+Enter")
    assert press(page, "Enter") == "the locker"
    assert tags(page) == ["✓", "✓", "✎ Bo", "✎ none", "✎ Inés", "✎ plasma torch (t1) +1", "locker"]
    assert list(map(in_short, labels(page))) == [
        [("Bo", "resolved", "bo")],
        [("the engineer", "ambiguous", "ines", "bo")],
        [("the engineer", "resolved", "bo")],
        [],
        [("the scanner", "resolved", "ines")],
        [("the gear", "resolved", "t1", "t2")],
    ]
    page.select_option("[name=labels]", "corrected")
    assert texts(page, ".turn .said") == said[2:]


def test_yes_to_a_question_with_one_option_links_it(show, annotated, labels):
    (turn,) = annotated(["call the engineer"], SHIP)
    turn["mentions"][0]["entities"] = ["bo"]
    press(page := show([turn]), "r y")
    assert in_short(labels(page)[0]) == [("the engineer", "resolved", "bo")]


def test_a_label_can_be_removed_and_a_step_undone(review):
    page = review(["give Bo the torch", "call Inés"])
    assert press(page, "ArrowRight n a") == "Inés" and tags(page) == ["✎ none", "✓ plasma torch (t1)", ""]
    press(page, "ArrowLeft x")
    assert page.inner_text("#progress") == "1 label in 1 turn, 1 half-reviewed"
    press(page, "z")
    assert page.inner_text("#progress") == "2 labels in 1 turn"
    assert press(page, "z z z") == "Bo"
    page.reload()
    assert page.inner_text("#progress") == "No labels yet"


def test_the_least_certain_come_first_and_a_review_goes_on_where_it_stopped(review):
    said = ["call Bo", "open the sarcophagus", "hello", "give the torch to the engineer"]
    page = review([{"dialogue": "d", "text": text} for text in ("good morning", *said[:3])] + said[3:])
    assert press(page, "r") == "the engineer"
    assert texts(page, ".turn .said")[:3] == [said[3], said[1], said[0]]
    assert texts(page, ".before > :last-child")[:2] == ["good morning", "call Bo"]
    press(page, "a")
    page.goto(page.url.partition("#")[0])
    assert press(page, "r") == "the sarcophagus"


def test_a_half_reviewed_turn_teaches_nothing_of_its_other_phrases(review, labels, tmp_path):
    page = review(["give Bo the torch", "give Inés the zorblat", "call Bo"])
    press(page, "ArrowRight n ArrowRight y ArrowRight y")
    first, second, third = labels(page)
    assert in_short(first, "partial_gold") == [("Bo", "unknown")]
    assert in_short(second, "partial_gold") == [("Inés", "resolved", "ines")]
    assert ["gold" in turn for turn in (first, second, third)] == [False, False, True]
    lessons = list(lessons_on(labelled_log(tmp_path / "labels.jsonl")(spacy_disambig.build(SHIP))))
    assert max(len(lesson.choices) for lesson in lessons) == 1
    assert [lesson.wording.text for lesson in lessons if lesson.wording.is_whole] == ["call Bo"]
    page.select_option("[name=labels]", "half")
    assert texts(page, "#turns [role=button]:not(.passed)") == ["the torch", "the zorblat"]


def test_selected_words_have_offsets_in_code_points(review, labels):
    said = ["👩‍🚀 𝒳 call Bo, my big wrench broke", "🇳🇴\r\nso 𠮷 says 🔧 it is", "😀 הרתך הישן נשבר"]
    page = review(said)
    press(page, "w" + " ArrowRight" * 6 + " Shift+ArrowLeft Enter")
    pick(page, "torch")
    page.evaluate("""() => {  // as a mouse does, with a space at each end
        const walker = document.createTreeWalker(document.querySelectorAll(".turn .said")[1], NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes("🔧"));
        const node = walker.currentNode, start = node.data.indexOf("🔧");
        getSelection().setBaseAndExtent(node, start - 1, node, start + 3);
    }""")
    page.wait_for_selector("#details h2:has-text('🔧')")
    page.click("text=Entity…")
    page.click("#found li:has-text('scanner') .entity")
    press(page, "w ArrowDown ArrowLeft Shift+ArrowLeft e")
    pick(page, "t1")
    page.reload()
    turns = labels(page)
    assert [turn["text"] for turn in turns] == texts(page, ".turn .said") == said
    assert [in_short(turn, "gold" if "gold" in turn else "partial_gold") for turn in turns] == [
        [("big wrench", "resolved", "t1")],
        [("🔧", "resolved", "t2")],
        [("הרתך הישן", "resolved", "t1")],
    ]


def test_selected_words_replace_a_mention_unless_they_are_its_qualifier(review, labels):
    page = review(["take the torch in the locker", "call Bo Peep"])
    press(page, "w" + " ArrowRight" * 5 + " e")
    pick(page, "locker")
    assert page.inner_text("#progress") == "1 label in 1 turn, 1 half-reviewed"
    press(page, "a w ArrowDown ArrowRight Shift+ArrowRight e")
    pick(page, "ines")
    assert list(map(in_short, labels(page))) == [
        [("the torch in the locker", "resolved", "t1"), ("locker", "resolved", "locker")],
        [("Bo Peep", "resolved", "ines")],
    ]


def test_a_labelled_dialogue_comes_whole_and_the_logs_labels_stay(review, labels):
    given = [{"entities": ["bo"], "role": "to"}, {"entities": ["t1"]}, {"entities": ["locker"]}]
    log = [
        {"dialogue": "a", "speaker": "bo", "text": "hello", "context": {"location": "locker"}},
        {"dialogue": "b", "text": "nothing to see"},
        {"dialogue": "c", "text": "good night", "gold": [], "generated": True},
        {"dialogue": "a", "text": 5},
        {"dialogue": "a", "text": "give Bo the torch and open the locker", "gold": given},
        {"text": "good day", "gold": [{"status": "resloved", "note": 2**70}]},
    ]
    page = review(log)
    press(page, "ArrowRight y")
    assert "The log's label: plasma torch (t1)" in page.inner_text("#details")
    press(page, "e")
    pick(page, "t2")
    gold = [
        {"status": "resolved", "entities": ["bo"], "role": "to", "start": 5, "end": 7},
        {"status": "resolved", "entities": ["t2"], "start": 8, "end": 17},
        {"status": "resolved", "entities": ["locker"]},
    ]
    assert labels(page) == [log[0], log[2], log[4] | {"gold": gold}, log[5]]


def test_labels_stay_with_their_own_report(show, annotated, tmp_path):
    turns = annotated(["call Bo"], SHIP)
    press(page := show(turns), "r y")
    for other, title in ((turns, "another"), (annotated(["call Bo!"], SHIP), "shown.jsonl")):  # in the same file
        assert show(other, "--title", title).inner_text("#progress") == "No labels yet"
    assert show(turns, "--world", "world.json").inner_text("#progress") == "1 label in 1 turn"
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.click("#discard")
    page.wait_for_selector("text=No labels yet")


def test_labels_that_a_browser_kept_in_version_1(review):
    page = review(["call Bo"])
    kept = '{"m0":{"start":5,"end":7,"status":"resolved","entities":["ines"]}}'
    page.evaluate("kept => localStorage.setItem(`spacy-disambig/v1/${data.id}/0`, kept)", kept)
    page.reload()
    assert tags(page) == ["✎ Inés"]


def test_a_browser_that_keeps_nothing_says_so(review, labels):
    page = review(["call Bo"])
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }")
    press(page, "r y")
    assert page.is_visible("#unsaved")
    assert in_short(labels(page)[0]) == [("Bo", "resolved", "bo")]


def test_an_id_can_be_typed_only_where_the_page_lacks_some_of_the_world(review, labels, monkeypatch):
    page = review(["open the locker"])
    press(page, "r e")
    pick(page, "t9")
    assert page.is_visible("#not-found") and page.inner_text("#progress") == "No labels yet"
    monkeypatch.setattr(entities, "MOST_ENTITIES", 1)
    page = review(["open the locker"])
    press(page, "r e")
    assert texts(page, "#found .entity") == ["locker", "Inés ines"]
    pick(page, "t2")
    assert in_short(labels(page)[0]) == [("the locker", "resolved", "t2")]
