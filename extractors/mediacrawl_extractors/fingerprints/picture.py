"""A hash that pictures share when they look alike."""

import numpy as np
from PIL import Image

SIDE, FREQUENCIES = 32, 8
COSINES = np.cos(np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) * np.pi / SIDE) * np.sqrt(2 / SIDE)
# In a flat or symmetrical picture most coefficients are zero, and compression noise alone would decide their bits.
NOISE_FLOOR, NOISE_SHARE = 4, 0.005


def phash(picture: Image.Image) -> str:
    """16 hex digits, a bit for each of the lowest DCT frequencies. Copies of a picture differ in few bits."""
    tones = np.asarray(picture.convert("L").resize((SIDE, SIDE), Image.Resampling.LANCZOS, reducing_gap=4), float)
    coefficients = (COSINES @ tones @ COSINES.T).ravel()
    detail = coefficients[1:]
    noise = max(NOISE_FLOOR, NOISE_SHARE * np.abs(detail).max())
    return np.packbits(coefficients > np.median(detail) + noise).tobytes().hex()
