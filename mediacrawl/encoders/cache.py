"""Gets a model from the hub or a folder, and converts it once into the user's cache."""

import hashlib
import json
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from mediacrawl.encoders import BUILT_IN, NEEDS, PICTURES
from mediacrawl.errors import Error, UsageError
from mediacrawl.programs import install_advice

log = logging.getLogger(__name__)

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
# The files of a converted model, beside its tokenizer.
TEXT_GRAPH, PICTURE_GRAPH, RECIPE = "text.onnx", "pictures.onnx", "recipe.json"
# Gives one of a model's own files, or None if it has no such file.
Files = Callable[[str], Path | None]


def label_of(name: str) -> str:
    """The name that a model's vectors are stored under. For a folder it is a hash of the weights, not the path."""
    if name not in BUILT_IN and (weights := Path(name).expanduser() / WEIGHTS).is_file():
        with weights.open("rb") as file:
            return f"local-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise UsageError(f"--embed-model {name} is no folder with a {WEIGHTS}, and no hub model's name")
    return name


def provide(name: str) -> Path:
    """The folder of the converted model. It is downloaded only if it is not on this machine yet."""
    folder = _folder_of(label := label_of(name))
    try:
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                if not folder.is_dir():
                    if label == name:
                        log.warning("Getting the model %s from huggingface.co. This happens once.", name)
                    (made := Path(scratch, "model")).mkdir()
                    _convert(name, partial(_hub_file if label == name else _local_file, name), made)
                    made.rename(folder)
    except OSError as error:
        raise Error(f"cannot keep a model in {folder.parent}: {error.strerror or error}") from error
    return folder


def provide_for_label(label: str) -> Path:
    """An output folder may be someone else's, so no model is fetched or read merely because it names one."""
    if not all(map(find_spec, NEEDS)):
        raise Error(f"search by meaning needs the embed extra: {install_advice(*NEEDS.values())}")
    if label in BUILT_IN:
        return provide(label)
    if (folder := _folder_of(label)).is_dir():
        return folder
    raise Error(f"the model {label!r} is not on this machine; run --embed with that --embed-model once")


def _folder_of(label: str) -> Path:
    # The number goes up when models are converted differently.
    return user_cache_path("mediacrawl") / "encoders-2" / re.sub(r"[^\w.-]|^\.", "--", label or ".")


def _local_file(folder: str, file: str) -> Path | None:
    path = Path(folder).expanduser() / file
    return path if path.is_file() else None


def _hub_file(name: str, file: str) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(name, file))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:
        log.debug("the hub's client failed", exc_info=True)
        raise Error(
            f"the model {name} could not be had from huggingface.co ({type(error).__name__}). Check its name and the "
            f"connection, or use it once on another machine and copy `{_folder_of(name)}` from there"
        ) from error


def _convert(name: str, files: Files, folder: Path) -> None:
    from safetensors import SafetensorError

    from mediacrawl.encoders import graphs

    def needed(file: str) -> Path:
        if path := files(file):
            return path
        raise ValueError(f"it lacks {file}")

    def settings_in(file: str) -> Any:
        return json.loads(path.read_bytes()) if (path := files(file)) else {}

    try:
        config = json.loads(needed("config.json").read_bytes())
        shutil.copyfile(needed(TOKENIZER), folder / TOKENIZER)
        if name == PICTURES:
            graphs.write_siglip_text(weights := needed(WEIGHTS), folder / TEXT_GRAPH)
            graphs.write_siglip_pictures(weights, folder / PICTURE_GRAPH)
            return
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is not of the BERT family, as E5, BGE and MiniLM are")
        graphs.write_bert(needed(WEIGHTS), config, folder / TEXT_GRAPH)
        # E5 was trained with these, and its files do not say so.
        is_e5 = re.search(r"\be5\b", Path(name).name.lower())
        recipe = {
            "window": settings_in("sentence_bert_config.json").get("max_seq_length", config["max_position_embeddings"]),
            "takes_first_token": settings_in("1_Pooling/config.json").get("pooling_mode_cls_token", False),
            "query_prefix": "query: " if is_e5 else "",
            "passage_prefix": "passage: " if is_e5 else "",
        }
        (folder / RECIPE).write_text(json.dumps(recipe))
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise UsageError(f"--embed-model {name} cannot be used: {error}") from error
