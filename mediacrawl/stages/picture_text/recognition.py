"""Reads the text in a keyframe, a photograph or a figure, with RapidOCR."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from mediacrawl.stages import Allow, StepFailed
from mediacrawl_extractors import Source, as_displayed, clean_line, recognize

# Pixels on the longer side: for a first look, and for a second where the first shows print too small for it.
GLANCE, CLOSE_LOOK = 736, 1920
SMALL_PRINT = 16
LEAST_SCORE = 0.8
EXIF_ORIENTATION = 274


class Line(NamedTuple):
    left: float
    top: float
    bottom: float
    text: str
    score: float


def read_picture(source: Source, allow: Allow, languages: list[str]) -> str:
    allow(60)
    picture = _opened(source)
    if set(languages) - {"eng"}:
        # Tesseract has the scripts that RapidOCR lacks.
        reading = recognize(picture, tuple(languages), allow)
        if reading.problem:
            raise StepFailed(reading.problem)
        return reading.text
    lines = _lines(picture, GLANCE)
    if max(picture.size) > GLANCE and any(line.bottom - line.top < SMALL_PRINT for line in lines):
        lines = _lines(picture, CLOSE_LOOK)
    # A lone character is more often a texture than a word.
    return _in_reading_order([line for line in lines if line.score >= LEAST_SCORE and line.text[1:]])


def _opened(source: Source) -> Image.Image:
    from pi_heif import register_heif_opener

    register_heif_opener()
    # Its reader has held it to our own limits.
    Image.MAX_IMAGE_PIXELS = None
    with source.open() as content, Image.open(content) as picture:
        picture.draft(None, (CLOSE_LOOK, CLOSE_LOOK))
        return as_displayed(picture, CLOSE_LOOK, picture.getexif().get(EXIF_ORIENTATION)).convert("RGB")


def _lines(picture: Image.Image, side: int) -> list[Line]:
    small = picture.copy()
    small.thumbnail((side, side), Image.Resampling.LANCZOS)
    found = _engine()(np.asarray(small)[:, :, ::-1])
    if not getattr(found, "txts", None):
        return []
    return [
        Line(box[:, 0].min(), box[:, 1].min(), box[:, 1].max(), clean_line(text) or "", score)
        for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True)
    ]


def _in_reading_order(lines: list[Line]) -> str:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and (line.top + line.bottom) / 2 < rows[-1][0].bottom:
            rows[-1].append(line)
        else:
            rows.append([line])
    return "\n".join(" ".join(line.text for line in sorted(row)) for row in rows)


@cache
def _engine() -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={
            "Global.max_side_len": CLOSE_LOOK,
            "Global.use_cls": False,
            "Global.log_level": "critical",
            "Det.limit_side_len": 32,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
