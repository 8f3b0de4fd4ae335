"""Replies and the names of a catalog share one stemmer, and one list of endings."""

import json

import pytest

from spacy_disambig.lang.language import load_language
from spacy_disambig.lang.own import OwnLanguage, choose_language
from spacy_disambig.lang.stems import stem, stem_of_key
from spacy_disambig.lang.words import Word, lexeme

ENGLISH = load_language("en")
REPLIES, CATALOG = '[replies]\nendings = "ado"\n', '[catalog.words]\nendings = "isto"\n'


@pytest.mark.parametrize("pair", ["shipped shipment", "arrival arrive", "hungarian hungary", "insurance insure"])
def test_relatives_share_a_stem_in_words_and_in_identifiers(pair):
    keys = pair.split()
    stems = {stem(Word(key, 0, len(key), lexeme(key, ENGLISH)), ENGLISH) for key in keys}
    assert len(stems | {stem_of_key(key, ENGLISH) for key in keys}) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('code = "eo"\n', set()),
        ('code = "eo"\n[stems]\nendings = "ado"', {"ado"}),
        ('code = "eo"\n' + REPLIES, {"ado"}),
        ('code = "eo"\n' + CATALOG, {"isto"}),
        ('extends = "en"\n[stems]\nendings = "ado"', {"ado"}),
        ('extends = "en"\n' + CATALOG, {"isto", *ENGLISH.stem_endings}),
        ('extends = "en"\n' + REPLIES + CATALOG, {"ado", "isto"}),
    ],
)
def test_a_language_file_gives_its_endings_under_any_of_their_keys(tmp_path, text, expected):
    (tmp_path / "own.toml").write_text("version = 1\n" + text)
    assert choose_language(tmp_path / "own.toml").stem_endings == expected


def test_a_language_that_was_saved_with_two_lists_uses_both():
    saved = {"version": 1, "code": "eo", "replies": {"endings": "ado"}, "catalog": {"words": {"endings": "isto"}}}
    language = OwnLanguage(json.dumps(saved))
    assert stem_of_key("laborado", language) == stem_of_key("laboristo", language) == "labor"
