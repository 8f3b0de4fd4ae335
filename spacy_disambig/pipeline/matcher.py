"""`disambig_matcher`: phrases to the entities that their words allow. It owns and saves the world."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disambig.dialogue.context import read_context
from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.language import Language as Words
from spacy_disambig.lang.language import unsupported
from spacy_disambig.lang.own import Unsupported, placeholder_language
from spacy_disambig.pipeline.components import find_component
from spacy_disambig.pipeline.engine import match
from spacy_disambig.pipeline.kb import WorldKB, check_is_no_fork, set_semantic
from spacy_disambig.pipeline.notes import read_work
from spacy_disambig.pipeline.record import read_record
from spacy_disambig.world.world import World


class Matcher:
    def __init__(self, nlp: Language, name: str) -> None:
        self.name = name
        # The language may be one of the user's own, which comes only with `initialize` or with the saved world.
        self.kb = WorldKB(nlp.vocab, lang=placeholder_language(nlp.lang or "en"))

    def initialize(
        self,
        get_examples: Callable[[], Any] | None = None,
        *,
        nlp: Language | None = None,
        world: Any = None,
        semantic: Any = None,
        lang: Any = None,
    ) -> None:
        """`world` is a path, a dict or a WorldKB. Without one, the world that is already there stays.

        A path or a dict keeps the learned aliases of the entities that it still has.
        `semantic` and `lang` are as for `build`.
        """
        if isinstance(world, WorldKB):
            check_is_no_fork(world)
            self.kb = world
        elif world is not None:
            learned = self.kb.learned_aliases
            self.kb = WorldKB(self.kb.vocab, world, lang or self._language())
            self.kb.world.learned.put(alias for alias in learned if alias.entity in self.kb)
        elif self.kb.is_empty():
            raise DisambigError(
                f"{self.name} has no world. Set `world` in [initialize.components.{self.name}] to the path of one."
            )
        set_semantic(self.kb, semantic, self.kb.vocab)

    def _language(self) -> Words | str:
        """A language with no file is passed by its code, so that the user gets the warning about it."""
        language = self.world.language
        return language.code if language.is_bare else language

    @property
    def usable_kb(self) -> WorldKB:
        if isinstance(self.kb.world.language, Unsupported):
            raise unsupported(self.kb.world.language.code)
        return self.kb

    @property
    def world(self) -> World:
        return self.usable_kb.world

    def __call__(self, doc: Doc) -> Doc:
        work = read_work(doc)
        match(work, doc.text, read_context(read_record(doc).get("context", {})), work.own_world or self.world)
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.kb.to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Matcher":
        self.kb.from_bytes(bytes_data)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.kb.to_disk(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Matcher":
        self.kb.from_disk(path)
        return self


def find_kb(nlp: Language) -> WorldKB:
    return find_component(nlp, Matcher).kb
