"""The page on which to try a world. It is one document, in the report's look."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template


@cache
def render_page() -> tuple[str, str]:
    """With its policy, which lets nothing run but our own parts, and lets them call only this server."""
    style, script = _read("report", "page.css") + _read("server", "page.css"), _read("server", "page.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; img-src data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    )
    return Template(_read("server", "page.html")).substitute(style=style, script=script), policy


def _read(package: str, name: str) -> str:
    return files(f"spacy_disambig.{package}").joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
