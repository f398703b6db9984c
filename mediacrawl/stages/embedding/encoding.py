"""Computes vectors in a worker process."""

from pathlib import Path

from mediacrawl.encoders import STORED_AS
from mediacrawl.encoders.models import picture_model, text_model
from mediacrawl.stages import Allow
from mediacrawl_extractors import Source


def encode(source: Source, allow: Allow, model: str, texts: list[str] | None = None) -> list[bytes]:
    """Of these passages, or else of the picture. `model` is the model's folder."""
    allow(60)
    if texts is None:
        with source.open() as file:
            vectors = [picture_model(Path(model)).of_picture(file)]
    else:
        vectors = []
        for text in texts:
            vectors.append(text_model(Path(model)).of_passage(text))
            allow(0)
    return [vector.astype(STORED_AS).tobytes() for vector in vectors]
