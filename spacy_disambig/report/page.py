"""Put the page together from its bundled parts."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template


def render_page(data: str) -> str:
    """Users' text reaches the page only as `data`. The page's policy lets nothing run or load but our own parts."""
    style, script = _read("page.css"), _read("model.js") + _read("page.js")
    policy = f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; img-src data:"
    return Template(_read("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _read(name: str) -> str:
    return files("spacy_disambig.report").joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
