import gc
import weakref

from spacy_disambig.batch.collector import collecting_seldom


class Loop:
    def __init__(self):
        self.itself = self


def test_cycles_are_still_collected_and_the_settings_come_back():
    before = gc.get_threshold()
    with collecting_seldom():
        first = weakref.ref(Loop())
        for _ in range(200_000):
            Loop()
        assert first() is None
    assert (gc.get_threshold(), gc.get_freeze_count()) == (before, 0)
