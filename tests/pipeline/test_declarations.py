"""What `nlp.analyze_pipes()` says is true."""

from itertools import permutations

import pytest
import spacy
from conftest import TOWN

from spacy_disambig import DisambigError

NAMES = ("disambig_phrases", "disambig_matcher", "disambig_ranker")


@pytest.mark.parametrize("order", list(permutations(NAMES)), ids=" ".join)
def test_exactly_the_orders_that_fail_are_reported(order):
    nlp = spacy.blank("en")
    for name in order:
        nlp.add_pipe(name)
    nlp.get_pipe("disambig_matcher").initialize(world=TOWN)
    if any(nlp.analyze_pipes()["problems"].values()):
        assert order != NAMES
        with pytest.raises(DisambigError, match="in that order"):
            nlp("take the rope")
    else:
        assert nlp("take the rope")._.mentions


def test_each_component_assigns_what_it_declares(town):
    doc = town.make_doc("take the key and the harpsichord")
    for name, component in town.pipeline:
        assigned = [attr[6:] for attr in town.get_pipe_meta(name).assigns if attr.startswith("doc._.")]
        assert assigned and not any(map(doc._.get, assigned))
        doc = component(doc)
        assert [attr for attr in assigned if not doc._.get(attr)] in ([], ["completed_request"])
