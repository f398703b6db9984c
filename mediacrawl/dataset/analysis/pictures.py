"""Finds re-encoded pictures and videos. Perceptual hashes give candidates; pixels, text and sound confirm them."""

from itertools import combinations, islice
from math import isclose
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mediacrawl.dataset.analysis.buckets import Rows, group
from mediacrawl.dataset.analysis.pixels import PixelComparer
from mediacrawl.dataset.analysis.sounds import is_as_long, levels_of, sound_alike
from mediacrawl.store.analysis import Numbered
from mediacrawl_extractors import Record

# In bits of 64. Two encodings of a video seldom give the very same frame as a keyframe.
PICTURE_DISTANCE, KEYFRAME_DISTANCE = 6, 8
# A detailed picture sets about half of the bits, and a flat one hardly any.
LEAST_BITS = 14
SHAPE_TOLERANCE = 0.03
# Seconds within which two keyframes are the same frame, and the share of keyframes that must be seen to agree.
SAME_FRAME, LEAST_CONFIRMED = 0.02, 0.5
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
    thumbnail: str | None
    # A hash of its words, if any were read.
    words: int | None


class Clip(NamedTuple):
    number: int
    duration: float
    phashes: NDArray[np.uint64]


def picture_copies(records: Numbered, numbers: list[int], comparer: PixelComparer) -> dict[int, int]:
    pictures = []
    for number in numbers:
        record = records[number]
        image = record.image
        if (
            record.status != "error"
            and image
            and image.width
            and image.height
            and (phash := _detailed_hash(image.phash))
        ):
            taken = record.created[:19] if record.created and image.camera_model else None
            thumbnail = next((asset.path for asset in record.assets if asset.role == "thumbnail"), None)
            words = hash("".join(filter(str.isalnum, record.text))) if record.text else None
            shape, frames = image.width / image.height, image.frames or 1
            pictures.append(Picture(number, phash, shape, frames, taken, thumbnail, words))
    phashes = np.array([picture.phash for picture in pictures], np.uint64)

    def choose(row: int, candidates: Rows) -> int | None:
        close: list[int] = candidates[np.bitwise_count(phashes[candidates] ^ phashes[row]) <= PICTURE_DISTANCE].tolist()
        ours, likely = pictures[row], (other for other in close if _facts_agree(pictures[row], pictures[other]))
        same = (other for other in likely if comparer.agree(ours.thumbnail, pictures[other].thumbnail))
        # A picture that matches two originals is too small to judge, so it is a copy of neither.
        found = list(islice(same, 2))
        return found[0] if len(found) == 1 else None

    return group([picture.number for picture in pictures], _keys(phashes), choose)


def video_copies(records: Numbered, numbers: list[int], comparer: PixelComparer) -> dict[int, int]:
    clips = []
    for number in numbers:
        record = records[number]
        if record.status == "ok" and (video := record.video) and video.duration:
            telling = [phash for keyframe in video.keyframes if (phash := _detailed_hash(keyframe.phash))]
            if telling:
                clips.append(Clip(number, video.duration, np.array(telling, np.uint64)))

    def choose(row: int, candidates: Rows) -> int | None:
        ours = clips[row]
        for other in candidates.tolist():
            is_likely = is_as_long(ours.duration, clips[other].duration) and _keyframes_agree(ours, clips[other])
            if is_likely and _is_same_video(records[ours.number], records[clips[other].number], comparer):
                return int(other)
        return None

    landmarks = np.array([clip.phashes[[0, len(clip.phashes) // 2, -1]] for clip in clips], np.uint64)
    keys = _keys(landmarks.ravel()).reshape(len(clips), 3 * len(BYTE_PAIRS))
    return group([clip.number for clip in clips], keys, choose)


def _detailed_hash(phash: str | None) -> int | None:
    bits = int(phash or "0", 16)
    return bits if bits.bit_count() >= LEAST_BITS else None


def _keys(phashes: NDArray[np.uint64]) -> NDArray[np.uint16]:
    octets = phashes.view(np.uint8).reshape(-1, 8).astype(np.uint16)
    return (octets[:, BYTE_PAIRS[:, 0]] << 8 | octets[:, BYTE_PAIRS[:, 1]]).astype(np.uint16)


def _facts_agree(one: Picture, other: Picture) -> bool:
    same_moment = not one.taken or not other.taken or one.taken == other.taken
    same_words = one.words is None or other.words is None or one.words == other.words
    same_form = one.frames == other.frames and isclose(one.shape, other.shape, rel_tol=SHAPE_TOLERANCE)
    return same_moment and same_words and same_form


def _keyframes_agree(one: Clip, other: Clip) -> bool:
    alike = np.bitwise_count(one.phashes[:, None] ^ other.phashes) <= KEYFRAME_DISTANCE
    return bool(min(alike.any(axis=0).mean(), alike.any(axis=1).mean()) >= LEAST_MATCHED)


def _is_same_video(one: Record, other: Record, comparer: PixelComparer) -> bool:
    assert one.video and other.video
    if one.audio or other.audio:
        ours, theirs = (levels_of(record.audio.fingerprint) if record.audio else None for record in (one, other))
        if ours is None or theirs is None or not sound_alike(ours, theirs):
            return False
    confirmed = 0
    for frame in one.video.keyframes:
        nearest = min(other.video.keyframes, key=lambda candidate: abs(candidate.time - frame.time))
        if comparer.agree(frame.path, nearest.path):
            confirmed += 1
        elif abs(nearest.time - frame.time) <= SAME_FRAME:
            return False
    return confirmed >= LEAST_CONFIRMED * len(one.video.keyframes)
