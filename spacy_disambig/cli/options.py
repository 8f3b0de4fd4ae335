"""The options that commands share, and the pipeline that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language

from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import FORMATS, Layout
from spacy_disambig.cli.columns import ColumnOption, with_columns
from spacy_disambig.dialogue.context import read_policy
from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.own import choose_language
from spacy_disambig.linking.policy import DEFAULT_THRESHOLD
from spacy_disambig.linking.weights import load_weights
from spacy_disambig.pipeline.build import build
from spacy_disambig.pipeline.kb import set_semantic
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import Ranker, check_threshold, find_ranker
from spacy_disambig.types import Json
from spacy_disambig.world.reading.translation_names import translations_beside

WorldArgument = Annotated[
    Path, typer.Argument(metavar="WORLD", help="A world file, a folder of them, or a saved pipeline.")
]
LogArgument = Annotated[
    list[Path],
    typer.Argument(metavar="LOG", help="JSON, tables, transcripts, chat exports or a folder; - is standard input."),
]
JoinFilesOption = Annotated[bool, typer.Option("--join-files", help="A dialogue may go on in a later file.")]
LangOption = Annotated[
    str | None,
    typer.Option(
        metavar="L",
        help="The language of the text: en (the default), es, a language file of your own, "
        "or for names and places alone any of spaCy's codes.",
    ),
]


@dataclass(frozen=True, slots=True)
class LogOptions:
    log_format: Annotated[
        str | None,
        typer.Option(metavar="F", help=f"One of {', '.join(FORMATS)}. By default, told from the file."),
    ] = None
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help="The log's column or key for text, speaker, dialogue and so on."),
    ] = None
    join_files: JoinFilesOption = False
    one_dialogue: Annotated[
        bool, typer.Option("--one-dialogue", help="A file's turns that name no dialogue are one dialogue.")
    ] = False

    def open(self, paths: Sequence[Path]) -> Log:
        return Log(paths, Layout.of(self.log_format, self.column, self.join_files, self.one_dialogue))


@dataclass(frozen=True, slots=True)
class PipelineOptions:
    """What is left out is the default, or what a saved pipeline has."""

    policy: Annotated[str | None, typer.Option(metavar="P", help="guess, balanced (the default) or strict.")] = None
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="T",
            help=f"Under balanced, ask when the best probability is below this ({DEFAULT_THRESHOLD} by default).",
        ),
    ] = None
    weights: Annotated[
        str | None,
        typer.Option(metavar="W", help="default, points, or a TOML file of weights that you edited or trained."),
    ] = None
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A spaCy pipeline to run first, such as en_core_web_sm.")
    ] = None
    lang: LangOption = None
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Weigh what words mean, with a sentence model. Needs the semantic extra.")
    ] = False
    semantic_model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Another ONNX model for --semantic: a folder, or a name on the Hugging Face hub."
        ),
    ] = None
    column: ColumnOption = None

    def inputs(self, world: Path) -> list[Path]:
        """What an output must not replace."""
        named = (Path(name) for name in (self.weights, self.lang) if name and Path(name).is_file())
        return [world, *(translations_beside(world) if world.is_file() else ()), *named]

    def load(self, world: Path) -> Language:
        settings: Json = {"policy": read_policy(self.policy)} if self.policy else {}
        settings |= {} if self.threshold is None else {"threshold": check_threshold(self.threshold)}
        weights = None if self.weights is None else load_weights(self.weights)
        semantic = (self.semantic or None) if self.semantic_model is None else self.semantic_model
        source = with_columns(world, self.column, is_saved_pipeline(world))
        if is_saved_pipeline(world):
            nlp = self._load_saved(world, settings, semantic)
        else:
            first = _load_model(self.model) if self.model else None
            nlp = build(source, first, lang=self.lang, semantic=semantic, **settings)
        if weights is not None:
            if find_ranker(nlp).tuning.network is not None:
                raise DisambigError(f"{world} scores with a model of its own, not with weights. Leave out --weights.")
            find_ranker(nlp).start_from(weights)
        return nlp

    def _load_saved(self, folder: Path, settings: Json, semantic: bool | str | None) -> Language:
        if self.model is not None:
            raise DisambigError(f"{folder} is a saved pipeline, which has its model already. Leave out --model.")
        nlp = _load_with_settings(folder, settings)
        language, meanings = find_kb(nlp).world.language, find_kb(nlp).world.meanings
        if self.lang not in (None, language.code) and choose_language(self.lang or "") is not language:
            raise DisambigError(
                f'--lang is "{self.lang}", but the pipeline has its own, "{language.code}". Leave out --lang.'
            )
        if self.semantic_model is not None or (semantic and not (meanings and meanings.encoder.model)):
            set_semantic(find_kb(nlp), semantic, nlp.vocab)
        return nlp


def is_saved_pipeline(path: Path) -> bool:
    return (path / "config.cfg").is_file() and (path / "meta.json").is_file()


def _load_with_settings(path: Path, settings: Json) -> Language:
    try:
        nlp = spacy.load(path)
    except DisambigError:
        raise
    except Exception as error:  # spaCy, thinc and msgpack each have their own errors for a damaged file
        raise DisambigError(f"{path}: the saved pipeline can't be loaded: {str(error).strip()}") from None
    rankers = {name: component for name, component in nlp.pipeline if isinstance(component, Ranker)}
    if not rankers:
        raise DisambigError(f"{path}: this pipeline has no world. Give a world file, and this folder as --model.")
    for name, ranker in rankers.items():
        ranker.cfg.update(settings)
        nlp.get_pipe_config(name).update(settings)  # so that they are saved with it
    return nlp


def _load_model(name: str) -> Language:
    try:
        return spacy.load(name)
    except Exception as error:  # spaCy imports any package of that name, and reads any folder
        if Path(name).exists() or spacy.util.is_package(name):
            raise DisambigError(f'--model: "{name}" can\'t be loaded as a spaCy pipeline: {error}') from None
        advice = f"Try: python -m spacy download {name}"
        raise DisambigError(f'The spaCy pipeline "{name}" is not installed. {advice}') from None
