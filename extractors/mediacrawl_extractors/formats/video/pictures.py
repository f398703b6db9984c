"""Turns a decoded frame into the picture that a player shows."""

from fractions import Fraction

import cv2
import numpy as np
from av import VideoFrame

JPEG_QUALITY = 90
# No real format has pixels more oblong than this. A file that claims so would make enormous pictures.
MAX_PIXEL_ASPECT = 4


def displayed_size(frame: VideoFrame, pixel_aspect: Fraction | None) -> tuple[int, int]:
    width = _stretched_width(frame, pixel_aspect)
    return (frame.height, width) if _quarter_turns(frame) % 2 else (width, frame.height)


def upright_jpeg(frame: VideoFrame, pixel_aspect: Fraction | None) -> bytes:
    pixels = frame.reformat(_stretched_width(frame, pixel_aspect), frame.height, "bgr24").to_ndarray()
    _, jpeg = cv2.imencode(".jpg", np.rot90(pixels, _quarter_turns(frame)), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return jpeg.tobytes()


def _stretched_width(frame: VideoFrame, pixel_aspect: Fraction | None) -> int:
    if pixel_aspect and 1 / MAX_PIXEL_ASPECT <= pixel_aspect <= MAX_PIXEL_ASPECT:
        return max(1, round(frame.width * pixel_aspect))
    return frame.width


def _quarter_turns(frame: VideoFrame) -> int:
    """Anticlockwise."""
    return round(frame.rotation / 90) % 4
