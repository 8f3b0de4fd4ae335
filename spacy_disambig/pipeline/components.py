"""Find our components in a pipeline, whatever they have been named."""

from collections.abc import Sequence
from typing import TypeVar

from spacy.language import Language

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.pipeline.engine import out_of_order

Component = TypeVar("Component")


def find_component(nlp: Language, kind: type[Component]) -> Component:
    """The last that is enabled, since a Doc's results are those of the last; or else the last that is disabled."""
    if not isinstance(nlp, Language):
        raise DisambigError(f"Expected a pipeline from build() or spacy.load(), found {describe_value(nlp)}.")
    found = _last(nlp.pipeline, kind) or _last(nlp.components, kind)
    if found is None:
        raise out_of_order()
    return found


def _last(components: Sequence[tuple[str, object]], kind: type[Component]) -> Component | None:
    return next((component for _, component in reversed(components) if isinstance(component, kind)), None)
