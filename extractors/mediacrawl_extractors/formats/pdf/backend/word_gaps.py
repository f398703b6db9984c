"""Spaces that PDFium misses, where a program parts two words by widening the letters' spacing, as groff does."""

import numpy as np

# A step that is longer than its letter's usual one by this share of the average step may hold a space.
LONGER = 0.3
# Latin, Greek and Cyrillic. The signs after which a word may start count as letters.
LETTERS = np.array([chr(code).isalpha() or chr(code) in ",.;:)" for code in range(0x530)] + [False])


def long_steps(text: str, origins: np.ndarray) -> list[int]:
    """The indexes of the letters after which the next starts oddly late. It costs no call into PDFium."""
    codes = np.minimum(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), len(LETTERS) - 1)
    is_letter, (xs, ys) = LETTERS.take(codes), origins.T
    steps = xs[1:] - xs[:-1]
    indexes = (is_letter[:-1] & is_letter[1:] & (ys[1:] == ys[:-1]) & (steps > 0)).nonzero()[0]
    if len(indexes) < 3:
        return []
    codes, steps = codes.take(indexes).astype(np.intp), steps.take(indexes)
    usual = (np.bincount(codes, steps) / np.bincount(codes)).take(codes)
    # Larger type lengthens the steps nearby too.
    scales = steps / usual
    excess = steps[1:-1] - usual[1:-1] * np.minimum(scales[:-2], scales[2:])
    found: list[int] = indexes[1:-1][excess > steps.sum() / len(steps) * LONGER].tolist()
    return found
