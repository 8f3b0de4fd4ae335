"""Logs and commands for the tests of whole runs."""

import json
import multiprocessing
import os
import random
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import TOWN, TOWN_LOG, read_jsonl

from spacy_disambig.batch.log import read_turn
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.cli import main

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


def read(files, **layout):
    """Saves these texts or bytes, by name, in the working folder, and reads them as one log."""
    for name, text in files.items():
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(Log(list(map(Path, files)), Layout(**layout)))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """For each test of a file that imports it."""
    monkeypatch.chdir(tmp_path)


def said(lines):
    return [(turn.speaker, turn.text) for turn in map(read_turn, lines)]


def dialogues_of(lines):
    return [read_turn(line).dialogue for line in lines]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Run:
    """`annotate` on the town in a process of its own, with pipes as Popen gives them.

    Importing spaCy takes seconds, so each is forked from a server that has done it once.
    """

    def __init__(self, *args, prepare=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["spacy_disambig.cli", "pytest", "hypothesis"])
        (its_in, stdin), (stdout, its_out), (stderr, its_err) = (context.Pipe(duplex=False) for _ in range(3))
        args = ["annotate", str(TOWN), *map(str, args)]
        self._process = context.Process(target=_run, args=(args, (its_in, its_out, its_err), prepare))
        self._process.start()
        self.pid = self._process.pid
        self.stdin = os.fdopen(os.dup(stdin.fileno()), "w", encoding="utf-8")
        self.stdout, self.stderr = (os.fdopen(os.dup(end.fileno()), encoding="utf-8") for end in (stdout, stderr))
        for end in (its_in, its_out, its_err, stdin, stdout, stderr):
            end.close()

    def say(self, *lines):
        print(*lines, sep="\n", file=self.stdin, flush=True)

    def finish(self, *lines):
        """Ends its input. Returns its exit status, and the rest of its standard error."""
        with suppress(BrokenPipeError), self.stdin:
            self.stdin.writelines(f"{line}\n" for line in lines)
        return self.wait(), self.stderr.read()

    def wait(self):
        wait_until(lambda: self._process.exitcode is not None)
        return self._process.exitcode

    def kill(self):
        self._process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.wait()
        for stream in (self.stdin, self.stdout, self.stderr):
            with suppress(BrokenPipeError):
                stream.close()


def _run(args, ends, prepare):
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # it is ignored where pytest runs in the background
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    for number, end in enumerate(ends):
        os.dup2(end.fileno(), number)
        end.close()
    sys.stdin, sys.argv = os.fdopen(0), ["spacy-disambig", *args]
    if prepare:
        prepare()
    main()
