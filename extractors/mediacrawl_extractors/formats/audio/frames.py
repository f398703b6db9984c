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
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.model.media import Audio

BLOCK_SIZE = MB
# Holds a few of the largest frames.
OVERLAP = 32_768
# A file this many times longer than its header states was joined from several.
JOINED = 1.1
# Xing's flags must say that both counts follow. VBRI has them the other way round.
LENGTH_HEADER = re.compile(rb"(?:Xing|Info)...[\x03\x07\x0b\x0f](....)(....)|VBRI.{6}(....)(....)", re.DOTALL)
MODES: dict[Any, Literal["constant", "variable", "average"]] = {
    BitrateMode.CBR: "constant",
    BitrateMode.VBR: "variable",
    BitrateMode.ABR: "average",
}


def read_frames(content: BinaryIO, draft: Draft) -> None:
    start = max((end for _, end in id3_spans(content)), default=0)
    size = content.seek(0, io.SEEK_END) - start
    stream, frame_count, byte_count = _stated(content, start) or (None, 0, 0)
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
        # Some encoders count the tags among the bytes, so the frames have the last word.
        if stream.frame_offset + byte_count > start + size and _lacks_frames(content, start, frame_count, draft):
            draft.missing("truncated", f"it ends before the {stream.length:.1f} s that its header states")
    else:
        draft.record.audio = _counted(content, start, draft)
    if stream:
        draft.record.raw["mpeg"] = {"encoder": stream.encoder_info or None, "settings": stream.encoder_settings or None}


def _lacks_frames(content: BinaryIO, start: int, frame_count: int, draft: Draft) -> bool:
    counts, is_cut = _walk(content, start, draft)
    return is_cut or counts.total() < frame_count


def _stated(content: BinaryIO, start: int) -> tuple[Any, int, int] | None:
    """What a Xing or VBRI header says, with its counts of frames and bytes. Without one, mutagen only guesses."""
    try:
        stream: Any = MPEGInfo(content, start)
    except MutagenError:
        return None
    content.seek(stream.frame_offset)
    found = LENGTH_HEADER.search(content.read(64))
    if not (found and stream.length > 0 and stream.bitrate):
        return None
    return stream, int.from_bytes(found[1] or found[4]), int.from_bytes(found[2] or found[3])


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
            return counts, at > len(block) or (in_step and block[at : at + 1] == b"\xff")
        start += at
