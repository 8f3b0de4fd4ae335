"""Prepare a pipeline that is being trained to replay a labelled log."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from spacy.language import Language

from spacy_disambig.pipeline.components import find_component
from spacy_disambig.pipeline.matcher import Matcher
from spacy_disambig.pipeline.network import NetworkLearner
from spacy_disambig.pipeline.phrases import Phrases
from spacy_disambig.pipeline.ranker import Ranker, find_ranker


@contextmanager
def replaying(nlp: Language) -> Iterator[None]:
    with ExitStack() as undo:
        # `spacy train` disables sourced and frozen components while it initializes the rest, and reads the log then.
        ours = [find_component(nlp, kind) for kind in (Phrases, Matcher, Ranker)]
        for name in nlp.disabled:
            if nlp.get_pipe(name) in ours:
                nlp.enable_pipe(name)
                undo.callback(nlp.disable_pipe, name)
        # An untrained network links at random. The histories that it made would be like none that it meets later.
        if isinstance(learner := find_ranker(nlp).learner, NetworkLearner):
            undo.callback(setattr, learner, "is_set_aside", learner.is_set_aside)
            learner.is_set_aside = True
        yield
