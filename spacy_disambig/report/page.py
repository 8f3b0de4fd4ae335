"""Put the page together from its bundled parts."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

_STYLES = ("page", "review")
# They are joined into one script, so they share their names. The last one starts the page.
_SCRIPTS = (
    *("text", "model", "labels", "storage", "filters"),  # the log and its labels
    *("dom", "view", "address", "form", "charts", "turns", "details"),  # what is shown
    *("selection", "picker", "review", "downloads", "keys", "start"),  # what the reviewer does
)


def render_page(data: str) -> str:
    """Users' text reaches the page only as `data`. The page's policy lets nothing run or load but our own parts."""
    style = "\n".join(_read(f"{name}.css") for name in _STYLES)
    script = "\n".join(('"use strict";', *(_read(f"{name}.js") for name in _SCRIPTS)))
    policy = f"default-src 'none'; style-src '{policy_hash(style)}'; script-src '{policy_hash(script)}'; img-src data:"
    return Template(_read("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _read(name: str) -> str:
    return files("spacy_disambig.report").joinpath(name).read_text(encoding="utf-8")


def policy_hash(text: str) -> str:
    """How a Content-Security-Policy names an inline style or script."""
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
