"""Put a pipeline together."""

import re
from collections.abc import Sequence
from contextlib import suppress

from spacy.language import Language

from spacy_disambig.dialogue.context import read_policy
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.lang.language import Language as Words
from spacy_disambig.lang.own import LanguageSource, OwnLanguage, choose_language
from spacy_disambig.linking.weights import WeightsSource, load_weights
from spacy_disambig.pipeline.factories import COMPONENTS
from spacy_disambig.pipeline.given import ENTS, check_spans
from spacy_disambig.pipeline.kb import WorldKB, check_is_no_fork, set_semantic
from spacy_disambig.pipeline.matcher import Matcher
from spacy_disambig.pipeline.ranker import DEFAULT_SPANS_KEY, Ranker, check_spans_key, check_threshold
from spacy_disambig.pipeline.tokens import blank_pipeline
from spacy_disambig.semantic.encoders import Semantic
from spacy_disambig.types import Policy
from spacy_disambig.world.reading.gathering import WorldSource

_ANY_LANGUAGE = "xx"


def build(
    world: WorldSource | WorldKB,
    nlp: Language | None = None,
    *,
    lang: LanguageSource | None = None,
    policy: Policy = "balanced",
    threshold: float | None = None,
    weights: WeightsSource = "default",
    semantic: Semantic = None,
    spans: Sequence[str] = (ENTS,),
    spans_key: str = DEFAULT_SPANS_KEY,
) -> Language:
    """A pipeline that resolves references to a world: the path of a file or folder, dicts, or a WorldKB.

    The three components are added to the end of `nlp`, or of a blank pipeline. `lang` is "en", "es" or the path of a
    language file of your own; by default, the language of `nlp`, or English. In any other of spaCy's languages, only
    names, aliases and places are read.

    Under the "balanced" policy it asks when the best candidate's probability is below `threshold`, 0.8 by default.
    `weights` is "default", "points", the path of a file of weights, or a dict of them. Raises WorldError if the world
    is broken.

    `semantic` adds meaning as evidence: True for the default sentence model, or the name or folder of another. Without
    it, the word vectors of `nlp` serve, if it has any. False uses neither.

    `spans` names the span groups in which earlier components mark phrases; "ents" stands for `doc.ents`. The mentions
    are written to `doc.spans[spans_key]`.
    """
    settings = {
        "policy": read_policy(policy),
        "threshold": check_threshold(threshold),
        "spans_key": check_spans_key(spans_key),
    }
    groups = check_spans(spans)
    if spans_key in groups and spans_key != ENTS:
        raise DisambigError(f'spans: the mentions would overwrite the group "{spans_key}". Choose another `spans_key`.')
    chosen_weights = load_weights(weights)
    language = None if lang is None else choose_language(lang)
    if isinstance(world, WorldKB):
        check_is_no_fork(world)
        if language not in (None, world.world.language):
            raise DisambigError("lang: this WorldKB has another language already. Leave out `lang`.")
        language = world.world.language
    nlp = _blank(language or choose_language("en")) if nlp is None else nlp
    if not isinstance(nlp, Language):
        raise DisambigError(f"nlp: expected a pipeline, found {describe_value(nlp)}. Load it with spacy.load().")
    if world is None:
        raise DisambigError("No world was given. Pass the path of a world file, or a dict.")
    if not set(COMPONENTS).isdisjoint(nlp.component_names):
        raise DisambigError("This pipeline already resolves references. Pass one without the disambig components.")
    if language and lang is not None and nlp.lang not in _spacy_codes(language):
        raise DisambigError(
            f'The language is "{language.code}", but the spaCy pipeline is for "{nlp.lang}". Leave out one.'
        )
    # Read the world first, so that a broken one leaves the caller's pipeline as it was.
    kb = world if isinstance(world, WorldKB) else WorldKB(nlp.vocab, world, language or nlp.lang)
    set_semantic(kb, semantic, nlp.vocab)
    nlp.add_pipe("disambig_phrases", config={"spans": groups})
    matcher = nlp.add_pipe("disambig_matcher")
    assert isinstance(matcher, Matcher)
    matcher.kb = kb
    ranker = nlp.add_pipe("disambig_ranker", config=settings)
    assert isinstance(ranker, Ranker)
    ranker.start_from(chosen_weights)
    return nlp


def _spacy_codes(language: Words) -> list[str]:
    """The codes of the spaCy languages that suit this language, the best first."""
    extends = language.extends if isinstance(language, OwnLanguage) else None
    return list(filter(None, (re.split("[-_]", language.code)[0], extends, _ANY_LANGUAGE)))


def _blank(language: Words) -> Language:
    """spaCy may not have the language, or may lack a library for its tokenizer. Its tokens decide nothing here."""
    for code in _spacy_codes(language)[:-1]:
        with suppress(ImportError):
            if (nlp := blank_pipeline(code)).lang == code:
                return nlp
    return blank_pipeline(_ANY_LANGUAGE)
