"""Reads the text in a keyframe, a photograph or a figure, with RapidOCR."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from mediacrawl.stages import Allow, StepFailed
from mediacrawl.stages.picture_text.vietnamese import LOST, is_vietnamese, may_be_vietnamese
from mediacrawl_extractors import Source, as_displayed, clean_line, has_language, orientation_of, read_block, recognize

# Pixels on the longer side: for a first look, and for a second where the first shows print too small for it.
GLANCE, CLOSE_LOOK = 736, 1920
SMALL_PRINT = 16
# A line under LEAST_SCORE is dropped. One under SURE_SCORE may be upside down, so other turns are tried.
LEAST_SCORE, SURE_SCORE = 0.8, 0.93


class Line(NamedTuple):
    # Its box in the turned picture.
    left: float
    top: float
    right: float
    bottom: float
    text: str
    score: float
    # Degrees anticlockwise.
    turn: int

    @property
    def is_tall(self) -> bool:
        return self.bottom - self.top > 1.5 * (self.right - self.left)

    def place(self, width: int, height: int) -> tuple[float, float, float, float]:
        """Its box in the picture as it is shown, which has this size."""
        left, top, right, bottom = self[:4]
        return {
            0: (left, top, right, bottom),
            90: (width - bottom, left, width - top, right),
            180: (width - right, height - bottom, width - left, height - top),
            270: (top, height - right, bottom, height - left),
        }[self.turn]


def read_picture(source: Source, allow: Allow, languages: list[str]) -> tuple[str, bool]:
    """Its text, and whether that may lack Vietnamese letters."""
    allow(60)
    picture = _opened(source)
    if set(languages) - {"eng"}:
        # Tesseract has the scripts that RapidOCR lacks.
        reading = recognize(picture, tuple(languages), allow)
        if reading.problem:
            raise StepFailed(reading.problem)
        return reading.text, False
    glance = picture.copy()
    glance.thumbnail((GLANCE, GLANCE), Image.Resampling.LANCZOS)
    lines = _lines(glance, 0)
    if picture.size != glance.size and any(min(it.bottom - it.top, it.right - it.left) < SMALL_PRINT for it in lines):
        lines = _lines(picture, 0)
    else:
        picture = glance
    for turn in _turns_to_try(lines):
        allow(60)
        lines += [line for line in _lines(picture, turn) if line.score >= SURE_SCORE and not line.is_tall]
    lines = _best_of_each_place([line for line in lines if line.score >= LEAST_SCORE], picture.size)
    text = _in_reading_order(lines)
    if not (may_be_vietnamese(text) or any(is_vietnamese(line.text) for line in lines)):
        return text, False
    if not has_language("vie"):
        return text, True
    return _in_reading_order([_with_vietnamese_letters(line, picture, allow) for line in lines]), False


def _turns_to_try(lines: list[Line]) -> list[int]:
    turns = [180] if any(line.score < SURE_SCORE and not line.is_tall for line in lines) else []
    return turns + ([90, 270] if any(line.is_tall for line in lines) else [])


def _best_of_each_place(lines: list[Line], size: tuple[int, int]) -> list[Line]:
    """Keeps one reading where several turns read the same print. A sure reading of the unturned picture wins."""
    kept: list[Line] = []
    for line in sorted(
        lines, key=lambda it: (it.turn > 0 or it.is_tall or it.score < SURE_SCORE, it.is_tall, -it.score)
    ):
        left, top, right, bottom = line.place(*size)
        x, y = (left + right) / 2, (top + bottom) / 2
        taken = (other.place(*size) for other in kept if other.turn != line.turn)
        if not any(box[0] < x < box[2] and box[1] < y < box[3] for box in taken):
            kept.append(line)
    return kept


def _with_vietnamese_letters(line: Line, picture: Image.Image, allow: Allow) -> Line:
    crop = picture.crop(line.place(*picture.size)).rotate(line.turn, expand=True).convert("L")
    crop = ImageOps.scale(ImageOps.autocontrast(crop), 2)
    text = " ".join(word.text for word in read_block(crop, ("vie",), allow))
    return line._replace(text=text) if LOST.search(text) else line


def _opened(source: Source) -> Image.Image:
    from pi_heif import register_heif_opener

    register_heif_opener()
    # The picture's reader has already checked its size against our own limits.
    Image.MAX_IMAGE_PIXELS = None
    with source.open() as content, Image.open(content) as picture:
        picture.draft(None, (CLOSE_LOOK, CLOSE_LOOK))
        return as_displayed(picture, CLOSE_LOOK, orientation_of(picture)).convert("RGB")


def _lines(picture: Image.Image, turn: int) -> list[Line]:
    found = _engine()(np.asarray(picture.rotate(turn, expand=True))[:, :, ::-1])
    if not getattr(found, "txts", None):
        return []
    lines = (
        Line(box[:, 0].min(), box[:, 1].min(), box[:, 0].max(), box[:, 1].max(), clean_line(text) or "", score, turn)
        for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True)
    )
    # A lone character is more often a texture than a word.
    return [line for line in lines if line.text[1:]]


def _in_reading_order(lines: list[Line]) -> str:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (line.turn, line.top + line.bottom)):
        if rows and line.turn == rows[-1][0].turn and (line.top + line.bottom) / 2 < rows[-1][0].bottom:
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
            "Global.text_score": 0,
            "Global.log_level": "critical",
            "Det.limit_side_len": 32,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
