"""A word of thousands of letters costs in proportion to them."""

import pytest
from counting import lines_run, outgrowing

from spacy_disambig.lang.language import load_language
from spacy_disambig.lang.words import split_words


@pytest.mark.parametrize("code", ["en", "es"])
@pytest.mark.parametrize("run", ["un", "ñ", "selo", "Aa", "1.", "a'", "a\N{COMBINING ACUTE ACCENT}"])
def test_one_very_long_word(code, run):
    language = load_language(code)
    assert len(split_words(run * 50, language)) <= 2
    small, large = (lines_run(split_words, "é" + run * times, language) for times in (300, 600))
    assert outgrowing(small, large, 300) == {}
