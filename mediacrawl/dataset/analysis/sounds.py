"""The same recording in another encoding, by its length and its fingerprint."""

import numpy as np
from numpy.typing import NDArray

from mediacrawl.dataset.analysis.buckets import Rows, group
from mediacrawl.store.analysis import Numbered

BANDS, FRAMES_A_PIECE = 8, 15
DURATION_SECONDS, DURATION_SHARE = 0.5, 0.005
# In steps of 3 dB. Silence agrees with any other silence, so only what is loud counts, in each piece on its own.
LOUD, MOST_MEAN_DIFFERENCE = 6, 0.55
# Sound that varies less than this over time, such as a steady tone, is too even to be correlated.
LEAST_VARIATION, LEAST_CORRELATION = 0.8, 0.92
KEYS, KEY_BITS = 16, 16

Levels = NDArray[np.float32]


def levels_of(fingerprint: str | None) -> Levels | None:
    """The fingerprint's loudness levels, indexed by piece, frame and band."""
    if not fingerprint or len(fingerprint) % (BANDS * FRAMES_A_PIECE):
        return None
    return np.array([int(digit, 16) for digit in fingerprint], np.float32).reshape(-1, FRAMES_A_PIECE, BANDS)


def is_as_long(one: float, other: float) -> bool:
    return abs(one - other) <= max(DURATION_SECONDS, DURATION_SHARE * one)


def sound_alike(one: Levels, other: Levels) -> bool:
    one, other = one[: len(other)], other[: len(one)]
    is_loud = np.maximum(one, other) >= LOUD
    differences = (np.abs(one - other) * is_loud).sum(axis=(1, 2)) / np.maximum(is_loud.sum(axis=(1, 2)), 2 * BANDS)
    if differences.max() > MOST_MEAN_DIFFERENCE:
        return False
    courses = [_course(levels).ravel() for levels in (one, other)]
    if max(course.std() for course in courses) < LEAST_VARIATION:
        return True
    ours, theirs = courses
    return bool(ours @ theirs > LEAST_CORRELATION * np.linalg.norm(ours) * np.linalg.norm(theirs))


def recording_copies(records: Numbered, numbers: list[int]) -> dict[int, int]:
    kept, durations, prints, keys = [], [], [], []
    for number in numbers:
        record = records[number]
        audio = record.audio if record.status == "ok" else None
        levels = levels_of(audio.fingerprint) if audio else None
        if audio and audio.duration and levels is not None and _course(levels).std() >= LEAST_VARIATION:
            kept.append(number)
            durations.append(audio.duration)
            prints.append(levels.astype(np.uint8))
            keys.append(_keys(levels))

    def choose(row: int, candidates: Rows) -> int | None:
        as_long = (other for other in candidates.tolist() if is_as_long(durations[row], durations[other]))
        ours = prints[row].astype(np.float32)
        return next((other for other in as_long if sound_alike(ours, prints[other].astype(np.float32))), None)

    return group(kept, np.array(keys), choose)


def _course(levels: Levels) -> Levels:
    course: Levels = levels - levels.mean(axis=1, keepdims=True)
    return course


def _keys(levels: Levels) -> NDArray[np.uint16]:
    """Keys for `group`. They come from the last piece, since the episodes of a series open alike."""
    bits = _course(levels)[-1].ravel() > 0
    places = np.random.default_rng(0).integers(len(bits), size=(KEYS, KEY_BITS))
    return np.packbits(bits[places], axis=1).view(np.uint16).ravel()
