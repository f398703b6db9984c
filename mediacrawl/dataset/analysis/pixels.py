"""Compares the pixels of two pictures with like hashes, to tell a re-encoded copy from an edited one."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediacrawl.store.assets import asset_file

LONGEST_SIDE = 512
# In pixels. The blur removes the noise of resizing and compression, but not a changed letter.
BLUR = 1.1
# Differences in tone, out of 255. One up to the first is always noise, and one above the second never is.
NOISE, LARGEST_NOISE = 20, 60
# Noise lies along all edges alike, so a spot that differs this many times as much as the edges do is a real change.
STANDING_OUT = 3.2
MOST_MEAN, MOST_TINT = 5, 22
MOST_SHIFT = 1.0
# The outermost pixels are left out, since resizers treat them differently.
INSIDE = np.s_[2:-2, 2:-2]

Pixels = NDArray[np.float32]


class PixelComparer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._load = lru_cache(48)(self._read)
        self.lacked_pictures = False

    def agree(self, one: str | None, other: str | None) -> bool:
        """Whether the assets at these paths are surely the same picture."""
        first, second = self._load(one), self._load(other)
        if first is None or second is None:
            self.lacked_pictures = True
            return False
        size = min(first.size, second.size)
        ours, theirs = _prepared(first, size), _prepared(second, size)
        return _are_alike(ours, theirs) or _are_alike(ours[INSIDE], _aligned(theirs, ours)[INSIDE])

    def _read(self, path: str | None) -> Image.Image | None:
        if (file := asset_file(self._folder, path)) is None:
            return None
        try:
            with Image.open(file, formats=["JPEG"]) as picture:
                picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
                return picture.convert("YCbCr") if min(picture.size) > 6 else None
        except OSError:
            return None


def _prepared(picture: Image.Image, size: tuple[int, int]) -> Pixels:
    pixels = np.asarray(picture.resize(size, Image.Resampling.LANCZOS), np.float32)
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), BLUR), np.float32)


def _are_alike(ours: Pixels, theirs: Pixels) -> bool:
    tones = np.abs(ours[..., 0] - theirs[..., 0])
    tint = cv2.GaussianBlur(ours[..., 1:] - theirs[..., 1:], (0, 0), 3)
    if tones.mean() > MOST_MEAN or np.abs(tint).max() > MOST_TINT:
        return False
    slope = np.hypot(*np.gradient(ours[..., 0]))
    along_edges = float(np.quantile(tones[slope >= 0.3 * slope.max()], 0.6))
    return bool(tones.max() <= min(max(NOISE, STANDING_OUT * along_edges), LARGEST_NOISE))


def _aligned(pixels: Pixels, model: Pixels) -> Pixels:
    """Shifts and stretches `pixels` onto `model`, by least squares: resizers differ by up to a pixel at the edges."""
    (height, width), (down, across) = pixels.shape[:2], np.gradient(pixels[..., 0])
    rows, columns = np.ogrid[:height, :width]
    slopes = np.array([across, across * columns / width, down, down * rows / height]).reshape(4, -1)
    excess = (model[..., 0] - pixels[..., 0]).ravel()
    left, wider, top, taller = np.linalg.lstsq(slopes @ slopes.T, slopes @ excess)[0].clip(-MOST_SHIFT, MOST_SHIFT)
    move = np.array([[1 - wider / width, 0, -left], [0, 1 - taller / height, -top]], np.float32)
    return np.asarray(cv2.warpAffine(pixels, move, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE), np.float32)
