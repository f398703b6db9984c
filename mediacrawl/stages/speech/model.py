"""Gets a Whisper model from the hub or a folder, and converts it once for CTranslate2."""

import hashlib
import json
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from mediacrawl.errors import Error, UsageError

log = logging.getLogger(__name__)

CONVERTED, WEIGHTS, SHARDS = "model.bin", "model.safetensors", "model-*-of-*.safetensors"
# Both forms of a model have these, and the recognizer reads them.
SHARED = ("tokenizer.json", "preprocessor_config.json")
HUB_FILES = [CONVERTED, WEIGHTS, SHARDS, *SHARED, "config.json", "generation_config.json", "vocabulary.*"]


def provide_model(name: str) -> Path:
    """A CTranslate2 folder. Only a model that is not on this machine yet is asked for on the network."""
    given = Path(name).expanduser()
    if (given / CONVERTED).is_file():
        return _checked(given, name).absolute()
    if not given.is_dir() and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise UsageError(f"--speech-model {name} is no folder, and no hub model's name like openai/whisper-small")
    folder = user_cache_path("mediacrawl") / "speech" / (_key_of(given) if given.is_dir() else name.replace("/", "--"))
    try:
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                if not folder.is_dir():
                    _make(_checked(given if given.is_dir() else _download(name), name), Path(scratch, "model"))
                    Path(scratch, "model").rename(folder)
    except OSError as error:
        raise Error(f"cannot keep the speech model in {folder.parent}: {error.strerror or error}") from error
    return folder


def _key_of(folder: Path) -> str:
    """Changes when the model is trained further."""
    facts = [(str(path.resolve()), path.stat().st_mtime_ns) for path in _weight_files(folder)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _weight_files(folder: Path) -> list[Path]:
    return list(folder.glob(WEIGHTS)) or sorted(folder.glob(SHARDS))


def _checked(folder: Path, name: str) -> Path:
    # Without its tokenizer, the recognizer would fetch another.
    needed = ["tokenizer.json"]
    if not (folder / CONVERTED).is_file():
        needed += ["generation_config.json"] + ([] if _weight_files(folder) else [WEIGHTS])
    if lacking := [file for file in needed if not (folder / file).is_file()]:
        raise UsageError(f"--speech-model {name} is no Whisper model that can be used: it lacks {', '.join(lacking)}")
    return folder


def _download(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    log.warning("Getting the speech model %s from huggingface.co. This happens once, and no recording is sent.", name)
    try:
        return Path(snapshot_download(name, allow_patterns=HUB_FILES))
    except Exception as error:
        log.debug("the hub's client failed", exc_info=True)
        raise Error(
            f"the speech model {name} could not be had from huggingface.co ({type(error).__name__}). Check its name "
            "and the connection, or download it elsewhere and give its folder with --speech-model"
        ) from error


def _make(original: Path, folder: Path) -> None:
    if (original / CONVERTED).is_file():
        shutil.copytree(original, folder)
        return
    folder.mkdir()
    try:
        _convert(original, folder)
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{original} holds no Whisper model that can be converted: {error!r}") from error
    for file in SHARED:
        if (original / file).is_file():
            shutil.copyfile(original / file, folder / file)


def _convert(original: Path, folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    config, generation, tokenizer = (
        json.loads((original / f"{name}.json").read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(config[f"{side}_{what}"] for side in sides for what in ("layers", "attention_heads")))
    _Weights(dict(pair for file in _weight_files(original) for pair in _tensors_in(file))).fill(spec)
    numbers = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.__getitem__)
    # Older tokenizers leave out the timestamps.
    spec.register_vocabulary(tokens + [f"<|{0.02 * step:.2f}|>" for step in range(config["vocab_size"] - len(tokens))])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


def _tensors_in(file: Path) -> Iterator[tuple[str, Any]]:
    """As float32. NumPy has no bfloat16, which is the upper half of a float32."""
    import numpy as np
    from safetensors import SafetensorError, deserialize

    try:
        tensors = deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
    except SafetensorError as error:
        raise ValueError(f"{file.name} is damaged") from error
    while tensors:
        name, tensor = tensors.pop()
        values = np.frombuffer(tensor["data"], {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}[tensor["dtype"]])
        if tensor["dtype"] == "BF16":
            values = (values.astype("uint32") << 16).view("float32")
        yield name, values.astype("float32", copy=False).reshape(tensor["shape"])


class _Weights:
    """Puts the weights, as Transformers names them, into CTranslate2's description of the model."""

    def __init__(self, tensors: dict[str, Any]) -> None:
        self._tensors = {name.removeprefix("model."): value for name, value in tensors.items()}

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = self._tensors["decoder.embed_tokens.weight"]
        for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._tensors[f"{side}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for number, layer in enumerate(stack.layer):
                name = f"{side}.layers.{number}"
                self._attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
                if side == "decoder":
                    self._attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
                self._linear(layer.ffn.linear_0, f"{name}.fc1")
                self._linear(layer.ffn.linear_1, f"{name}.fc2")
                self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, spec: Any, name: str, fused: list[str]) -> None:
        for linear, letters in zip(spec.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{name}.{letter}_proj" for letter in letters))
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        import numpy as np

        weights = [self._tensors[f"{name}.weight"] for name in names]
        zeros = np.zeros(len(weights[0]), "float32")
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", zeros) for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
