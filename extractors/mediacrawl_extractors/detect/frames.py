"""Recognizes the frames of MPEG audio and of AAC in ADTS."""

import re
from functools import lru_cache
from typing import NamedTuple

HEADER_SIZE = 6
SYNC = re.compile(rb"\xff(?=[\xe2-\xe7\xf2-\xf7\xfa-\xff][\x10-\xeb]|[\xf0\xf1\xf8\xf9])")
# So many frames in a row do not come about by chance.
CONVINCING_RUN = 4
VERSIONS = {3: ("1", 1), 2: ("2", 2), 0: ("2.5", 4)}
# By whether it is MPEG-1, and by layer.
KILOBITS = {
    (True, 1): (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (False, 1): (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 3): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
AAC_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350)


class Frame(NamedTuple):
    codec: str
    sample_rate: int
    size: int
    samples: int
    channels: int | None
    bitrate: int | None = None
    version: str | None = None


def frame_at(data: bytes, start: int) -> Frame | None:
    header = data[start : start + HEADER_SIZE + 1]
    if len(header) <= HEADER_SIZE or header[0] != 0xFF or header[1] < 0xE0:
        return None
    return _mpeg_frame(header[:4]) if header[1] & 6 else _aac_frame(header)


def first_frame(data: bytes, start: int = 0, is_whole: bool = False) -> int | None:
    """Where a run of like frames begins. If `data` reaches the file's end, a short run from `start` to there counts."""
    for sync in SYNC.finditer(data, start):
        at, count = sync.start(), 0
        first = frame = frame_at(data, at)
        while first and frame and (frame.codec, frame.sample_rate) == (first.codec, first.sample_rate):
            at, count = at + frame.size, count + 1
            at_end = is_whole and (at >= len(data) or data.startswith((b"TAG", b"APETAGEX"), at))
            if count == CONVINCING_RUN or (at_end and (count > 1 or sync.start() == 0)):
                return sync.start()
            frame = frame_at(data, at)
    return None


@lru_cache(maxsize=1024)
def _mpeg_frame(header: bytes) -> Frame | None:
    version_index, layer = header[1] >> 3 & 3, 4 - (header[1] >> 1 & 3)
    bitrate_index, rate_index, padding = header[2] >> 4, header[2] >> 2 & 3, header[2] >> 1 & 1
    if version_index not in VERSIONS or bitrate_index in (0, 15) or rate_index == 3:
        return None
    version, divisor = VERSIONS[version_index]
    rate = (44100, 48000, 32000)[rate_index] // divisor
    bitrate = KILOBITS[version == "1", layer][bitrate_index - 1] * 1000
    samples = 384 if layer == 1 else 576 if layer == 3 and version != "1" else 1152
    slot = 4 if layer == 1 else 1
    size = (samples // 8 * bitrate // rate // slot + padding) * slot
    return Frame(f"mp{layer}", rate, size, samples, 1 if header[3] >> 6 == 3 else 2, bitrate, version)


def _aac_frame(header: bytes) -> Frame | None:
    rate_index, layout = header[2] >> 2 & 15, int.from_bytes(header[2:4]) >> 6 & 7
    size = int.from_bytes(header[3:6]) >> 5 & 0x1FFF
    if header[1] < 0xF0 or rate_index >= len(AAC_RATES) or size <= HEADER_SIZE:
        return None
    return Frame("aac", AAC_RATES[rate_index], size, 1024 * (1 + header[6] % 4), 8 if layout == 7 else layout or None)
