"""The page on which to try a world. It is one document, in the report's look."""

from functools import cache
from importlib.resources import files
from string import Template

from spacy_disambig.report.page import policy_hash


@cache
def render_page() -> tuple[str, str]:
    """Returns the page and its policy, which lets only our own parts run, and lets them call only this server."""
    style, script = _read("report", "page.css") + _read("server", "page.css"), _read("server", "page.js")
    policy = (
        f"default-src 'none'; style-src '{policy_hash(style)}'; script-src '{policy_hash(script)}'; img-src data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    )
    return Template(_read("server", "page.html")).substitute(style=style, script=script), policy


def _read(package: str, name: str) -> str:
    return files(f"spacy_disambig.{package}").joinpath(name).read_text(encoding="utf-8")
