"""The example game is played to its end, in the words that a player would use."""

import runpy

from conftest import ROOT

WALKTHROUGH = [
    ("grab the brass key", "You see no such key here."),
    ("grab the unicorn", "You see no such unicorn here."),
    ("talk to the keeper's son", "Five coins"),
    ("look in the nets", "brass key"),
    ("get key", "brass key: taken."),
    ("n", "A low room"),
    ("take the coins", "You see no such coins here."),
    ("speak to maud", "my father"),
    ("chat with her father", "mended the nets"),
    ("open tin", "Do you mean the red tin or the blue tin?"),
    ("the blue one", "coin (8)"),
    ("pick up 6 coins", "coin: taken."),
    ("i", "coin (6)"),
    ("walk to the pier", "The ferry"),
    ("give finn five coins", "hands over the matches"),
    ("go north and then east", "smells of tar"),
    ("take the oil", "You see no such oil here."),
    ("unlock chest with the brass key", "Unlocked."),
    ("open it and take the oil", "can of oil: taken."),
    ("take all", "rope: taken."),
    ("w", "A low room"),
    ("go upstairs", "Glass on all sides"),
    ("light lamp", "It needs oil"),
    ("pour the oil into the beacon", "done"),
    ("don't light the lamp", "All right."),
    ("light it with a match", "You have won."),
]


def test_the_lighthouse_can_be_won():
    game = runpy.run_path(str(ROOT / "corpus/lighthouse/play.py"))["Game"]()
    for text, expected in WALKTHROUGH:
        assert not game.is_over
        assert expected in game.play(text), text
    assert game.is_over and game.count("you", "coin") == 1
