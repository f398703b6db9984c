"""Reads the facts of MPEG audio and raw AAC, which are a bare row of frames."""

import io
import re
from collections import Counter
from typing import Any, BinaryIO, Literal

from mutagen import MutagenError
from mutagen.aac import AACInfo
from mutagen.mp3 import BitrateMode, MPEGInfo

from mediacrawl_extractors.detect.frames import HEADER_SIZE, Frame, first_frame, frame_at
from mediacrawl_extractors.detect.media import id3_spans
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.model.media import Audio
from mediacrawl_extractors.sizes import MB

BLOCK_SIZE = MB
# Holds a few of the largest frames.
OVERLAP = 32_768
# The share of its promised bytes that a whole file has at least. Encoders round the figures behind the promise.
WHOLE = 0.98
# A file this many times longer than its header states was joined from several.
JOINED = 1.1
LENGTH_HEADER = re.compile(rb"Xing|Info|VBRI")
MODES: dict[Any, Literal["constant", "variable", "average"]] = {
    BitrateMode.CBR: "constant",
    BitrateMode.VBR: "variable",
    BitrateMode.ABR: "average",
}


def read_frames(content: BinaryIO, draft: Draft) -> None:
    start = max((end for _, end in id3_spans(content)), default=0)
    size = content.seek(0, io.SEEK_END) - start
    stream = _stated(content, start)
    promised = stream.length * stream.bitrate / 8 if stream else 0
    if stream and size < JOINED * promised + OVERLAP:
        draft.record.audio = Audio(
            duration=round(stream.length, 3),
            bitrate=stream.bitrate,
            bitrate_mode=MODES.get(stream.bitrate_mode),
            codec="mp3",
            mpeg_version=f"{stream.version:g}",
            sample_rate=stream.sample_rate,
            channels=stream.channels,
        )
        if size < WHOLE * promised:
            draft.missing("truncated", f"it ends before the {stream.length:.1f} s that its header states")
    else:
        draft.record.audio = _counted(content, start, draft)
    if stream:
        draft.record.raw["mpeg"] = {"encoder": stream.encoder_info or None, "settings": stream.encoder_settings or None}


def _stated(content: BinaryIO, start: int) -> Any:
    """What a Xing or VBRI header says. Without one, mutagen guesses the length from the first frame."""
    try:
        stream: Any = MPEGInfo(content, start)
    except MutagenError:
        return None
    content.seek(stream.frame_offset)
    header = content.read(48)
    found = LENGTH_HEADER.search(header)
    has_counts = found and (found[0] == b"VBRI" or int.from_bytes(header[found.end() :][:4]) & 3 == 3)
    return stream if has_counts and stream.length > 0 and stream.bitrate else None


def _counted(content: BinaryIO, start: int, draft: Draft) -> Audio:
    counts, is_cut = _walk(content, start, draft)
    if not counts:
        return _adif(content, start)
    if is_cut:
        draft.missing("truncated", "it ends in the middle of a frame")
    duration = sum(count * frame.samples / frame.sample_rate for frame, count in counts.items())
    usual = counts.most_common(1)[0][0]
    is_constant = usual.bitrate and len({frame.bitrate for frame in counts}) == 1
    mean_bitrate = round(8 * sum(count * frame.size for frame, count in counts.items()) / duration)
    return Audio(
        duration=round(duration, 3),
        bitrate=usual.bitrate if is_constant else mean_bitrate,
        bitrate_mode=("constant" if is_constant else "variable") if usual.bitrate else None,
        codec=usual.codec,
        mpeg_version=usual.version,
        sample_rate=usual.sample_rate,
        channels=usual.channels,
    )


def _adif(content: BinaryIO, start: int) -> Audio:
    """AAC in its rare form with one header for the whole file."""
    content.seek(start)
    if content.read(4) != b"ADIF":
        raise Corrupt("it holds no frames of sound")
    content.seek(0)
    stream = AACInfo(content)
    return Audio(
        duration=round(stream.length, 3) or None,
        bitrate=stream.bitrate or None,
        codec="aac",
        sample_rate=stream.sample_rate or None,
        channels=stream.channels or None,
    )


def _walk(content: BinaryIO, start: int, draft: Draft) -> tuple[Counter[Frame], bool]:
    """How many there are of each sort of frame, and whether the last one runs past the end of the file."""
    counts: Counter[Frame] = Counter()
    in_step = False
    while True:
        draft.allow()
        content.seek(start)
        block = content.read(BLOCK_SIZE + OVERLAP)
        is_last = len(block) < BLOCK_SIZE + OVERLAP
        at, limit = 0, len(block) - HEADER_SIZE if is_last else BLOCK_SIZE
        while at < limit:
            if in_step and (frame := frame_at(block, at)):
                counts[frame] += 1
                at += frame.size
            else:
                # Junk, or a tag between two files that were joined.
                found = first_frame(block, at, is_last)
                in_step, at = found is not None, limit if found is None else found
        if is_last:
            return counts, at > len(block)
        start += at
