"""Register the components with spaCy, which imports this module through its entry points."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.util import registry

from spacy_disambig.pipeline.extensions import register_extensions
from spacy_disambig.pipeline.given import ENTS
from spacy_disambig.pipeline.kb import empty_world, world_from_file
from spacy_disambig.pipeline.learner import RankerModel, build_linear_ranker
from spacy_disambig.pipeline.matcher import Matcher
from spacy_disambig.pipeline.phrases import Phrases
from spacy_disambig.pipeline.ranker import DEFAULT_SPANS_KEY, Ranker

COMPONENTS = ("disambig_phrases", "disambig_matcher", "disambig_ranker")

register_extensions()
registry.architectures.register("spacy_disambig.LinearRanker.v1", func=build_linear_ranker)
registry.misc.register("spacy_disambig.WorldFromFile.v1", func=world_from_file)
registry.misc.register("spacy_disambig.EmptyWorld.v1", func=empty_world)


@Language.factory("disambig_phrases", assigns=["doc._.disambig_hints"], default_config={"spans": [ENTS]})
def make_phrases(nlp: Language, name: str, spans: Sequence[str] = (ENTS,)) -> Phrases:
    return Phrases(name, spans)


@Language.factory("disambig_matcher", requires=["doc._.disambig_hints"], assigns=["doc._.disambig_matches"])
def make_matcher(nlp: Language, name: str) -> Matcher:
    return Matcher(nlp, name)


@Language.factory(
    "disambig_ranker",
    requires=["doc._.disambig_matches"],
    assigns=[
        "doc.spans",
        "doc._.mentions",
        "doc._.unlinked",
        "doc._.commands",
        "doc._.is_ambiguous",
        "doc._.pending_question",
        "doc._.completed_request",
        "doc._.disambig_record",
        "span._.candidates",
        "span._.is_ambiguous",
    ],
    default_config={
        "model": {"@architectures": "spacy_disambig.LinearRanker.v1"},
        "policy": "balanced",
        "threshold": None,
        "spans_key": DEFAULT_SPANS_KEY,
    },
    default_score_weights={"disambig_accuracy": 0.0, "disambig_likelihood": 1.0},
)
def make_ranker(
    nlp: Language,
    name: str,
    model: RankerModel,
    policy: str,
    threshold: float | None,
    spans_key: str = DEFAULT_SPANS_KEY,
) -> Ranker:
    return Ranker(nlp.vocab, name, model, policy, threshold, spans_key, nlp)
