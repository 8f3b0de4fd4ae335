from string import ascii_lowercase

import pytest

from spacy_disambig.lang.typos import FOR_SUGGESTIONS, IN_PROSE, USUAL

POLICIES = {"prose": IN_PROSE, "usual": USUAL, "suggestion": FOR_SUGGESTIONS}


@pytest.mark.parametrize(
    ("said", "is_real", "meant", "expected"),
    [
        ("lantren", False, "lantern", "prose usual suggestion"),
        ("kantern", False, "lantern", "usual suggestion"),
        ("rpoe", False, "rope", "usual suggestion"),
        ("kye", False, "key", "suggestion"),
        ("robe", True, "rope", "suggestion"),
        ("sluise2", False, "sluice2", "suggestion"),
        ("sluice22", False, "sluice2", ""),
        ("lnatren", False, "lantern", ""),
    ],
)
def test_what_is_one_slip(said, is_real, meant, expected):
    suspecting = {name: policy for name, policy in POLICIES.items() if policy.suspects(said, is_real)}
    correcting = [
        name for name, policy in suspecting.items() if policy.corrections(said, ascii_lowercase, meant.__eq__)
    ]
    assert correcting == expected.split()


def test_a_few_slips_resemble_a_name_but_another_number_does_not():
    assert FOR_SUGGESTIONS.resembles("bokreviws", "bookreviews")
    assert not FOR_SUGGESTIONS.resembles("bookreviews2021", "bookreviews2022")
