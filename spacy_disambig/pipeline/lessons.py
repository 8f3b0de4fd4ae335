"""What labelled turns teach, as it travels on spaCy's Examples."""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.training import Example

from spacy_disambig.linking.learning import Choice, Choices

LESSON_KEY = "spacy_disambig.lesson"  # in the `user_data` of an Example's reference


@dataclass(frozen=True, slots=True)
class Lesson:
    """What one labelled turn teaches."""

    choices: list[Choice]
    calibrates: bool  # its dialogue is kept from the fitting


def gather(examples: Iterable[Example], calibrating: bool | None = None) -> Choices | None:
    """The choices to fit to, those to calibrate on, or all of them."""
    lessons = filter(None, (example.reference.user_data.get(LESSON_KEY) for example in examples))
    choices = [choice for lesson in lessons if calibrating in (None, lesson.calibrates) for choice in lesson.choices]
    return Choices(choices) if choices else None
