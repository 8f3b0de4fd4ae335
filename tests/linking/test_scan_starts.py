"""In talk that is mostly about other things, the scan starts only where it may find something."""

import pytest

from spacy_disambig.lang.own import choose_language
from spacy_disambig.linking.scan.starts import find_starts
from spacy_disambig.mentions.chunker import find_phrases
from spacy_disambig.world.world import World

NAMES = ("Long Night Ferry", "Water Tower", "Old Mill Road", "Oswin Rite", "Tin Can", "Teak Oil 5L", "Berth 305")


@pytest.fixture(scope="module")
def starts():
    world = World({f"e{number}": {"display": name} for number, name in enumerate(NAMES)}, choose_language("en"))

    def words_at_starts(text, is_wide=False):
        chunked = find_phrases(text, world.vocabulary, world.language)
        offsets = find_starts(chunked, world, is_wide)
        return " ".join(word.text for word in chunked.words if word.start in offsets)

    return words_at_starts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("we missed the long night ferry", "long night ferry"),
        ("we missed the old night water", ""),
        ("it is near berth 305", "berth 305"),
        ("it is near berth 12", ""),
        ("it is near three oh five", "three oh five"),
        ("it is about 20 feet away", ""),
        ("I have about 5 L left", "5 L"),
        ("we gave Oswin water", "Oswin"),
        ("we saw Oswin 2 again", "Oswin 2"),
        ("Can we go?", ""),
    ],
)
def test_everyday_words_start_a_narrow_scan_only_where_they_add_up(starts, text, expected):
    assert starts(text) == expected


def test_a_wide_scan_starts_at_any_of_the_worlds_words(starts):
    assert starts("we missed the old night water", is_wide=True) == "old night water"
