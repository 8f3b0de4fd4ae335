"""Logs and commands for the tests of whole runs."""

import json
import random
import sys
import time

from conftest import TOWN, TOWN_LOG, read_jsonl

ANNOTATE = [sys.executable, "-m", "spacy_disambig", "annotate", str(TOWN)]
BAD_LINES = ['{"text": "cut', '{"dialogue": "0", "text": "hi", "context": {"scope": ["nowhere"]}}', '{"text": 5}']


def mixed_log(copies=4):
    """The town's dialogues, several times over and shuffled together, among lone turns and bad lines."""
    dialogues = {None: [*BAD_LINES, '{"text": "\\ud83d take the rope"}', '{"text": "find the smith"}']}
    for copy in range(copies):
        for turn in read_jsonl(TOWN_LOG):
            name = f"{turn.get('dialogue')} {copy}"
            dialogues.setdefault(name, []).append(json.dumps(turn | {"dialogue": name}))
    order = [name for name, lines in dialogues.items() for _ in lines]
    random.Random(0).shuffle(order)
    return [dialogues[name].pop(0) for name in order]


def questions_then_answers(count):
    """Each answer makes sense only to a dialogue that remembers its question."""
    return [
        json.dumps({"dialogue": number, "text": text})
        for text in ("pay the smith", "the woman")
        for number in range(count)
    ]


def write_log(folder, lines):
    path = folder / "log.jsonl"
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
