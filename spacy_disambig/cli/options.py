"""The options that commands share, and the pipeline that they describe."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language

from spacy_disambig.discourse.context import read_policy
from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.own import choose_language
from spacy_disambig.pipeline.build import build
from spacy_disambig.pipeline.kb import set_semantic
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.ranker import Ranker, check_threshold, find_ranker
from spacy_disambig.ranking.policy import DEFAULT_THRESHOLD
from spacy_disambig.ranking.weights import load_weights

WorldArgument = Annotated[
    Path, typer.Argument(metavar="WORLD", help="A world file, a folder of them, or a saved pipeline.")
]
LogArgument = Annotated[
    list[Path],
    typer.Argument(metavar="LOG...", help="JSON Lines, JSON, CSV, TSV, transcripts or a folder; - is standard input."),
]
LogFormatOption = Annotated[
    str | None, typer.Option(metavar="F", help="jsonl, json, csv, tsv or transcript. By default, told from the file.")
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=NAME", help="The log's column or key for text, speaker, dialogue, location and so on."),
]
JoinFilesOption = Annotated[bool, typer.Option("--join-files", help="A dialogue may go on in a later file.")]
OneDialogueOption = Annotated[
    bool, typer.Option("--one-dialogue", help="A file's turns that name no dialogue are one dialogue.")
]
PolicyOption = Annotated[str | None, typer.Option(metavar="P", help="guess, balanced (the default) or strict.")]
ThresholdOption = Annotated[
    float | None,
    typer.Option(help=f"Under balanced, ask when the best probability is below this ({DEFAULT_THRESHOLD} by default)."),
]
WeightsOption = Annotated[
    str | None, typer.Option(metavar="W", help="default, points, or a TOML file of weights that you edited or trained.")
]
ModelOption = Annotated[str | None, typer.Option(help="A spaCy pipeline to run first, such as en_core_web_sm.")]
LangOption = Annotated[
    str | None,
    typer.Option(metavar="L", help="The language of the text: en (the default), es, or a language file of your own."),
]
SemanticOption = Annotated[
    bool, typer.Option("--semantic", help="Weigh what words mean, with a sentence model. Needs the semantic extra.")
]
SemanticModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Another ONNX model for --semantic: a folder, or a name on the Hugging Face hub."
    ),
]


def load_pipeline(
    world: Path,
    policy: str | None,
    threshold: float | None,
    model: str | None,
    lang: str | None,
    semantic: bool = False,
    semantic_model: str | None = None,
    weights: str | None = None,
) -> Language:
    chosen_policy = read_policy(policy or "balanced")
    chosen_threshold = check_threshold(threshold)
    chosen_weights = None if weights is None else load_weights(weights)
    chosen_semantic = (semantic or None) if semantic_model is None else semantic_model
    if is_saved_pipeline(world):
        if model is not None:
            raise DisambigError(f"{world} is a saved pipeline, which has its model already. Leave out --model.")
        given = ({"policy": chosen_policy} if policy else {}) | ({} if threshold is None else {"threshold": threshold})
        nlp = _load_saved(world, given)
        language, meanings = find_kb(nlp).world.language, find_kb(nlp).world.meanings
        if lang not in (None, language.code) and choose_language(lang or "") is not language:
            raise DisambigError(
                f'--lang is "{lang}", but the pipeline has its own, "{language.code}". Leave out --lang.'
            )
        if semantic_model is not None or (semantic and not (meanings and meanings.encoder.model)):
            set_semantic(find_kb(nlp), chosen_semantic, nlp.vocab)
    else:
        first = _load_model(model) if model else None
        nlp = build(world, first, lang=lang, policy=chosen_policy, threshold=chosen_threshold, semantic=chosen_semantic)
    if chosen_weights is not None:
        find_ranker(nlp).start_from(chosen_weights)
    return nlp


def is_saved_pipeline(path: Path) -> bool:
    return (path / "config.cfg").is_file() and (path / "meta.json").is_file()


def _load_saved(path: Path, settings: Mapping[str, object]) -> Language:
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
    except OSError:
        raise DisambigError(
            f'The spaCy pipeline "{name}" is not installed. Try: python -m spacy download {name}'
        ) from None


@contextmanager
def naming_errors(path: Path | str, action: str) -> Iterator[None]:
    """Report a file that can't be read or written by the name that the user gave it."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DisambigError(f"{path}: can't be {action}: {error.strerror or error}.") from None
