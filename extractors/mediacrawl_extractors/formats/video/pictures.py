"""Turns a decoded frame into the picture that a player shows."""

import io
import math
import struct
from fractions import Fraction

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from PIL import Image

from mediacrawl_extractors.formats.video.colour_matrices import BT601, BT709, SCALABLE, UNSTATED, convertible

JPEG_QUALITY = 90
# No real format has pixels more oblong than this. A file that claims so would make enormous pictures.
MAX_PIXEL_ASPECT = 4
# Where a frame states no colour matrix, players take BT.601 up to this size and BT.709 above it.
STANDARD_WIDTH, STANDARD_HEIGHT = 1024, 576
HIGH_DYNAMIC_RANGE = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

# The signs of a display matrix's a, b, c and d, which take a pixel at (x, y) to (ax + cy, bx + dy).
Matrix = tuple[int, int, int, int]
UPRIGHT = (1, 0, 0, 1)
TRANSPOSITIONS = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
}


class Display:
    """How the frames of one stream are shown: stretched, then turned or mirrored."""

    def __init__(self, pixel_aspect: Fraction | None, first_frame: VideoFrame | None) -> None:
        plausible = pixel_aspect and 1 / MAX_PIXEL_ASPECT <= pixel_aspect <= MAX_PIXEL_ASPECT
        self._pixel_aspect = pixel_aspect if pixel_aspect and plausible else Fraction(1)
        self._matrix = _matrix(first_frame) if first_frame else UPRIGHT
        self._reformatter, self._scaler = VideoReformatter(), VideoReformatter()

    @property
    def rotation(self) -> int:
        """Degrees clockwise, after any mirroring from left to right."""
        _, _, c, d = self._matrix
        return round(math.degrees(math.atan2(-c, d))) % 360

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, self._stretched(width)) if self.rotation % 180 else (self._stretched(width), height)

    def picture(self, frame: VideoFrame) -> Image.Image:
        is_interlaced = frame.interlaced_frame
        frame = convertible(frame)
        is_hdr = frame.color_trc in HIGH_DYNAMIC_RANGE
        colours = self._reformatter.reformat(
            frame,
            self._stretched(frame.width),
            frame.height,
            "rgb24",
            src_colorspace=Colorspace.ITU709 if _is_unstated_709(frame) else None,
            src_color_range=frame.color_range,
            dst_color_trc=ColorTrc.BT709 if is_hdr else None,
            dst_color_primaries=ColorPrimaries.BT709 if is_hdr else None,
            interpolation="BICUBIC",
            threads=1,
        )
        plane = colours.planes[0]
        picture = Image.frombytes("RGB", (plane.width, plane.height), memoryview(plane), "raw", "RGB", plane.line_size)
        picture = _combed_out(picture) if is_interlaced else picture
        return picture.transpose(TRANSPOSITIONS[self._matrix]) if self._matrix in TRANSPOSITIONS else picture

    def frame(self, frame: VideoFrame, width: int, height: int) -> VideoFrame:
        """For an encoder: upright, in 8-bit 4:2:0, and labelled with its colours. Most frames are that already."""
        is_plain = frame.format.name == "yuv420p" and frame.colorspace in SCALABLE and not frame.interlaced_frame
        if is_plain and self._matrix == UPRIGHT and frame.color_trc not in HIGH_DYNAMIC_RANGE:
            matrix = BT709 if _is_unstated_709(frame) else BT601 if frame.colorspace == UNSTATED else frame.colorspace
            frame.colorspace, signal = matrix, frame.color_range
        else:
            frame, matrix, signal = VideoFrame.from_ndarray(np.asarray(self.picture(frame))), BT601, ColorRange.MPEG
        scaled = self._scaler.reformat(
            frame,
            width,
            height,
            "yuv420p",
            interpolation="BICUBIC",
            dst_color_range=signal,
            dst_colorspace=Colorspace.ITU601 if frame.format.is_rgb else None,
        )
        scaled.colorspace, scaled.color_range = matrix, signal
        return scaled

    def _stretched(self, width: int) -> int:
        return max(1, round(width * self._pixel_aspect))


def jpeg(picture: Image.Image) -> bytes:
    content = io.BytesIO()
    picture.save(content, "JPEG", quality=JPEG_QUALITY)
    return content.getvalue()


def _is_unstated_709(frame: VideoFrame) -> bool:
    return frame.colorspace == UNSTATED and (frame.width > STANDARD_WIDTH or frame.height > STANDARD_HEIGHT)


def _combed_out(picture: Image.Image) -> Image.Image:
    """Holds each row of the second field between its neighbours. That removes the comb and keeps still detail."""
    rows = np.array(picture)
    padded = np.concatenate([rows[::2], rows[::2][-1:]])
    count = len(rows) // 2
    above, below = padded[:count], padded[1 : count + 1]
    rows[1::2] = rows[1::2].clip(np.minimum(above, below), np.maximum(above, below))
    return Image.fromarray(rows)


def _matrix(frame: VideoFrame) -> Matrix:
    """To the nearest quarter turn."""
    stated = frame.side_data.get("DISPLAYMATRIX")
    if stated is None:
        return UPRIGHT
    a, b, _, c, d = struct.unpack_from("5i", bytes(stated))
    return (0, _sign(b), _sign(c), 0) if abs(b) > abs(a) else (_sign(a), 0, 0, _sign(d))


def _sign(number: int) -> int:
    return -1 if number < 0 else 1
