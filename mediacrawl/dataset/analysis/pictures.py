"""The same picture or video encoded again, by perceptual hashes."""

from itertools import combinations
from math import isclose
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mediacrawl.dataset.analysis.buckets import Rows, group
from mediacrawl.store.analysis import Numbered

# In bits of 64. Two encodings of a video seldom give the very same frame as a keyframe.
PICTURE_DISTANCE, KEYFRAME_DISTANCE = 4, 8
# A detailed picture sets about half of the bits, and a flat one hardly any.
LEAST_BITS = 14
SHAPE_TOLERANCE = 0.03
DURATION_SECONDS, DURATION_SHARE = 0.5, 0.005
LEAST_MATCHED = 0.75
# Hashes that differ in six bits or fewer agree in some two of their eight bytes.
BYTE_PAIRS = np.array(list(combinations(range(8), 2)))


class Picture(NamedTuple):
    number: int
    phash: int
    shape: float
    frames: int
    # When a camera took it, which tells the shots of a burst apart.
    taken: str | None


class Clip(NamedTuple):
    number: int
    duration: float
    phashes: NDArray[np.uint64]


def picture_copies(records: Numbered, numbers: list[int]) -> dict[int, int]:
    pictures = []
    for number in numbers:
        record = records[number]
        image = record.image
        if record.status != "error" and image and image.width and image.height and (phash := _telling(image.phash)):
            taken = record.created[:19] if record.created and image.camera_model else None
            pictures.append(Picture(number, phash, image.width / image.height, image.frames or 1, taken))
    phashes = np.array([picture.phash for picture in pictures], np.uint64)

    def choose(row: int, candidates: Rows) -> int | None:
        close: list[int] = candidates[np.bitwise_count(phashes[candidates] ^ phashes[row]) <= PICTURE_DISTANCE].tolist()
        return next((other for other in close if _facts_agree(pictures[row], pictures[other])), None)

    return group([picture.number for picture in pictures], _keys(phashes), choose)


def video_copies(records: Numbered, numbers: list[int]) -> dict[int, int]:
    clips = []
    for number in numbers:
        record = records[number]
        if record.status == "ok" and (video := record.video) and video.duration:
            telling = [phash for keyframe in video.keyframes if (phash := _telling(keyframe.phash))]
            if telling:
                clips.append(Clip(number, video.duration, np.array(telling, np.uint64)))
    durations = np.array([clip.duration for clip in clips])

    def choose(row: int, candidates: Rows) -> int | None:
        tolerance = max(DURATION_SECONDS, DURATION_SHARE * durations[row])
        as_long: list[int] = candidates[np.abs(durations[candidates] - durations[row]) <= tolerance].tolist()
        return next((other for other in as_long if _keyframes_agree(clips[row], clips[other])), None)

    landmarks = np.array([clip.phashes[[0, len(clip.phashes) // 2, -1]] for clip in clips], np.uint64)
    keys = _keys(landmarks.ravel()).reshape(len(clips), 3 * len(BYTE_PAIRS))
    return group([clip.number for clip in clips], keys, choose)


def _telling(phash: str | None) -> int | None:
    bits = int(phash or "0", 16)
    return bits if bits.bit_count() >= LEAST_BITS else None


def _keys(phashes: NDArray[np.uint64]) -> NDArray[np.uint16]:
    octets = phashes.view(np.uint8).reshape(-1, 8).astype(np.uint16)
    return (octets[:, BYTE_PAIRS[:, 0]] << 8 | octets[:, BYTE_PAIRS[:, 1]]).astype(np.uint16)


def _facts_agree(one: Picture, other: Picture) -> bool:
    same_moment = not one.taken or not other.taken or one.taken == other.taken
    return same_moment and one.frames == other.frames and isclose(one.shape, other.shape, rel_tol=SHAPE_TOLERANCE)


def _keyframes_agree(one: Clip, other: Clip) -> bool:
    alike = np.bitwise_count(one.phashes[:, None] ^ other.phashes) <= KEYFRAME_DISTANCE
    return bool(min(alike.any(axis=0).mean(), alike.any(axis=1).mean()) >= LEAST_MATCHED)
