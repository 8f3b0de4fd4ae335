"""A database URL can be typed in any place on a command line, and Typer's errors quote what they can't use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer.core import TyperGroup

from spacy_disambig.importers.database.passwords import mask_urls


@contextmanager
def _masking_usage_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # their class is click's in some versions of Typer, and private in others
        if hasattr(error, "format_message") and hasattr(error, "message"):
            error.message = mask_urls(error.message)
        raise


class MaskingGroup(TyperGroup):
    def make_context(self, *args: Any, **options: Any) -> Any:
        with _masking_usage_errors():
            return super().make_context(*args, **options)

    def invoke(self, ctx: Any) -> Any:
        with _masking_usage_errors():
            return super().invoke(ctx)
