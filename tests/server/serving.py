"""A space station, and servers for it: in this process, or in one of their own on loopback."""

import subprocess
import sys
from contextlib import closing, contextmanager
from functools import cache

from conftest import with_world
from starlette.testclient import TestClient

from spacy_disambig import build
from spacy_disambig.server.access import Access
from spacy_disambig.server.app import make_app
from spacy_disambig.service.service import Service
from spacy_disambig.service.store import Store

COMMAND = [sys.executable, "-m", "spacy_disambig"]
TOKEN = "a-token-for-the-tests"
STATION = {
    "entities": {
        "bridge": {"type": "place"},
        "galley": {"type": "place"},
        "npc_1": {"display": "Ilsa", "type": "person", "pronoun": "she", "location": "bridge"},
        "locker": {"display": "locker", "location": "galley", "attributes": {"open": True, "color": "grey"}},
        "red_card": {"display": "red keycard", "location": "bridge", "sprite": "card.png"},
        "blue_card": {"display": "blue keycard", "location": "galley"},
        "wrench": {"display": "wrench", "location": "locker"},
    },
    "facts": [{"id": "bent", "subject": "wrench", "text": "It is bent."}],
}


@cache
def _pipeline():
    return build({})


@contextmanager
def serving(data=None, world=STATION, nlp=None, **access):
    with closing(Store(data)) as store:
        app = make_app(Service(nlp or with_world(_pipeline(), world), store), Access.of(**access))
        with TestClient(app, base_url="http://127.0.0.1:8000") as client:
            client.store = store
            yield client


@contextmanager
def server_process(world, *options):
    command = [*COMMAND, "serve", world, "--port", "0", *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1], process
        finally:
            process.kill()


def turn(client, text, dialogue="d", key=None, line=None, **query):
    headers = {"Idempotency-Key": key} if key else {}
    body = {"text": text} | (line or {})
    return client.post(f"/v1/dialogues/{dialogue}/turns", json=body, params=query, headers=headers).json()


def links(answer):
    return [
        mention["entities"] if mention["status"] == "resolved" else mention["status"] for mention in answer["mentions"]
    ]
