"""For callers that would rather stop at the first doubt than look for it in a result."""

from spacy_disambig.types import Mention, Question


class UnresolvedReference(Exception):
    """Raised by `Dialogue.resolve`. If there is a `question`, ask it and pass the reply to `resolve`."""

    def __init__(self, mention: Mention, question: Question | None) -> None:
        super().__init__(mention, question)
        self.mention = mention
        self.question = question

    def __str__(self) -> str:
        if self.question is not None:
            return self.question.text
        nearest = "".join(f" {miss.id} was {miss.reasons[0]}." for miss in self.mention.candidates[:1])
        return self.mention.question or f'Nothing fits "{self.mention.text}".{nearest}'


class AmbiguousReference(UnresolvedReference):
    """More than one entity fits."""


class UnknownReference(UnresolvedReference):
    """No entity fits. Its question, if it has one, offers what may have been meant."""
