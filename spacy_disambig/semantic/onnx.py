"""Run a sentence model through ONNX. Its libraries belong to the `semantic` extra, so they are imported late."""

import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_disambig.errors import DisambigError, install_advice

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the cosines that link or ask were chosen for it

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
_TOKENIZER = "tokenizer.json"
_NETWORK = "onnx/model.onnx"  # not a quantised one: those are less exact, and differ from one processor to the next
_MOST_TOKENS = 256


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


class SentenceModel:
    """It encodes one text at a time, on one thread, so that a vector depends on nothing but its text."""

    def __init__(self, model: str, tokenizer: Path, network: Path) -> None:
        import onnxruntime
        import tokenizers

        self.model = model
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        settings = tokenizers.Tokenizer.from_file(str(tokenizer))
        settings.padding = None  # the file pads every text to 128 tokens, which is ten times slower
        settings.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = settings.compile()

    def encode(self, text: str) -> NDArray[np.float32]:
        whole_characters = text.encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(whole_characters).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        return np.asarray(np.atleast_2d(output).mean(axis=0), np.float32)  # over the tokens, unless it pools them


def load_sentence_model(model: str | Path) -> SentenceModel:
    """`model` is a folder, or a name on the Hugging Face hub."""
    if not is_installed():
        raise DisambigError(
            "A sentence model needs the semantic extra, and Python 3.11 or later. "
            + install_advice("semantic", "onnxruntime", "tokenizers", "huggingface_hub")
        )
    folder = Path(model).expanduser()
    if folder.is_dir():
        return _load(str(folder.resolve()), *_find_files(folder.resolve()))
    if isinstance(model, Path) or folder.is_absolute() or model.startswith("."):
        raise DisambigError(f"{model}: there is no such folder. Name a sentence model's folder, or one on the hub.")
    return _load(model, _download(model, _TOKENIZER), _download(model, _NETWORK))


@lru_cache(maxsize=2)
def _load(model: str, tokenizer: Path, network: Path) -> SentenceModel:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read at import
    try:
        loaded = SentenceModel(model, tokenizer, network)
        loaded.encode("")
    except Exception as error:  # each library has errors of its own, with no base class
        raise DisambigError(f"{model}: can't be run as a sentence model: {_first_line(error)}") from None
    return loaded


def _find_files(folder: Path) -> tuple[Path, Path]:
    network = next(filter(Path.is_file, (folder / _NETWORK, folder / Path(_NETWORK).name)), None)
    if network is None or not (folder / _TOKENIZER).is_file():
        raise DisambigError(f"{folder}: a sentence model's folder needs {_TOKENIZER}, and model.onnx or {_NETWORK}.")
    return folder / _TOKENIZER, network


def _download(model: str, file: str) -> Path:
    """A file that was fetched before is used as it is, with no request."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # the variable is read only at the first import
    revision = DEFAULT_REVISION if model == DEFAULT_MODEL else None
    try:
        cached = huggingface_hub.try_to_load_from_cache(model, file, revision=revision)
        return Path(
            cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, file, revision=revision)
        )
    except Exception as error:  # the hub's own errors, those of its HTTP client, and those of the disk
        raise DisambigError(
            f'"{model}" is not a folder, and its {file} can\'t be fetched from the Hugging Face hub: '
            f"{_first_line(error)}"
        ) from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
