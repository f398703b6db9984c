"""Runs converted models. Every vector has length 1."""

import os
import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import onnxruntime
from msgspec import Struct, json
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from mediacrawl.encoders import background
from mediacrawl.encoders.cache import PICTURE_GRAPH, RECIPE, TEXT_GRAPH, TOKENIZER
from mediacrawl.encoders.tokens import Splitter

Vector = NDArray[np.float32]

# Each pair has the least similarity that makes a hit, and the similarity from which a hit is sure.
# For texts, it is in units of the background's variance. For pictures, it is the cosine.
TEXT_FIT, CAPTION_FIT, PICTURE_FIT = (0.4, 0.8), (0.05, 0.08), (0.7, 0.85)
# A query that is this near to nonsense means nothing to the model, which would match it by chance.
TEXT_NONSENSE, CAPTION_NONSENSE = 0.33, 0.88
# In "the shot with the lighthouse", the first words would find cameras.
FRAMING = re.compile(
    r"(?i)^((the|an?) )?(shot|frame|keyframe|scene|clip|video|picture|image|photo(graph)?)s? (with|of|showing|where) "
)
# SigLIP's sizes in pixels and tokens, and the token with which it ends and pads a text.
SIDE, PATCH, CAPTION_TOKENS, END = 224, 16, 64, 1


class Probe(NamedTuple):
    """What is looked for among one model's vectors."""

    vector: Vector
    # Dot products with the vector: the least that makes a hit, and the one from which a hit is sure.
    least: float
    sure: float


class Recipe(Struct):
    # The most tokens that the model was trained to read at once.
    window: int
    takes_first_token: bool
    query_prefix: str
    passage_prefix: str


class TextModel:
    def __init__(self, folder: Path) -> None:
        self._recipe = json.decode((folder / RECIPE).read_bytes(), type=Recipe)
        self._splitter = Splitter(folder / TOKENIZER, self._recipe.window)
        self._graph = _session(folder / TEXT_GRAPH)

    def of_passage(self, text: str) -> Vector:
        return self._encoded(self._recipe.passage_prefix + text)

    def probe_for(self, query: str) -> Probe | None:
        direction = self._direction_of(query)
        return self._probe(direction) if direction @ self._nonsense < TEXT_NONSENSE else None

    def probe_like(self, vector: Vector) -> Probe:
        return self._probe(vector - self._passages.mean(axis=0))

    def _probe(self, direction: Vector) -> Probe:
        usual, variance = (self._passages @ unit(direction)).mean(), self._passages.var(axis=0).sum()
        return Probe(unit(direction), *(float(usual + fit * variance) for fit in TEXT_FIT))

    @cached_property
    def _passages(self) -> Any:
        return np.array(list(map(self.of_passage, background.PASSAGES)))

    @cached_property
    def _usual_query(self) -> Any:
        return np.mean(list(map(self._of_query, background.QUERIES)), axis=0)

    @cached_property
    def _nonsense(self) -> Vector:
        return unit(sum(map(self._direction_of, background.NONSENSE)))

    def _direction_of(self, query: str) -> Vector:
        return unit(self._of_query(query) - self._usual_query)

    def _of_query(self, query: str) -> Vector:
        return self._encoded(self._recipe.query_prefix + query)

    def _encoded(self, text: str) -> Vector:
        """A long text is read a window at a time, and all its tokens count."""
        windows = [_run(self._graph, **_tokens(window)) for window in self._splitter.windows(text)]
        return unit(sum(len(it) * (it[0] if self._recipe.takes_first_token else it.mean(axis=0)) for it in windows))


class PictureModel:
    """Its two halves are loaded apart: a worker needs only one, and a search the other."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of_picture(self, file: IO[bytes]) -> Vector:
        with Image.open(file) as picture:
            pixels = np.asarray(picture.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC), np.float32)
        rows = SIDE // PATCH
        patches = (pixels / 127.5 - 1).reshape(rows, PATCH, rows, PATCH, 3).transpose(0, 2, 4, 1, 3)
        return unit(_run(self._picture_half, patches=patches.reshape(rows * rows, -1))[0])

    def probe_for(self, query: str) -> Probe | None:
        vector = self._of_caption(FRAMING.sub("", query))
        return Probe(vector, *CAPTION_FIT) if vector @ self._nonsense < CAPTION_NONSENSE else None

    def probe_like(self, vector: Vector) -> Probe:
        return Probe(vector, *PICTURE_FIT)

    def _of_caption(self, caption: str) -> Vector:
        graph, tokenizer = self._text_half
        tokens = tokenizer.encode(caption, add_special_tokens=False).ids[: CAPTION_TOKENS - 1]
        return unit(_run(graph, **_tokens(tokens + [END] * (CAPTION_TOKENS - len(tokens))))[0])

    @cached_property
    def _nonsense(self) -> Vector:
        return unit(sum(map(self._of_caption, background.NONSENSE)))

    @cached_property
    def _picture_half(self) -> Any:
        return _session(self._folder / PICTURE_GRAPH)

    @cached_property
    def _text_half(self) -> tuple[Any, Tokenizer]:
        return _session(self._folder / TEXT_GRAPH), Tokenizer.from_file(str(self._folder / TOKENIZER))


text_model, picture_model = lru_cache(2)(TextModel), lru_cache(1)(PictureModel)


def unit(vector: Any) -> Vector:
    scaled: Vector = (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
    return scaled


def _session(graph: Path) -> Any:
    options = onnxruntime.SessionOptions()
    # A worker gets one thread, since the pool has a process for each core. Idle threads must not spin.
    options.intra_op_num_threads = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _tokens(numbers: list[int]) -> dict[str, Any]:
    return {"tokens": np.array(numbers, np.int64), "positions": np.arange(len(numbers), dtype=np.int64)}


def _run(graph: Any, **inputs: Any) -> Any:
    return graph.run(None, {name: value[None] for name, value in inputs.items()})[0][0]
