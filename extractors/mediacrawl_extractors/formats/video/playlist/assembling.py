"""Makes one playable file of a stream's pieces, and reads its subtitles. It runs in an extraction process."""

import errno
import os
from collections import Counter

import av
from msgspec import msgpack

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, StorageError
from mediacrawl_extractors.formats.subtitles.captions import write_cues
from mediacrawl_extractors.formats.video.playlist.captions import read_cues
from mediacrawl_extractors.formats.video.playlist.clips import Clip, Kind, Timeline, find_clip
from mediacrawl_extractors.formats.video.playlist.muxing import longest, mux
from mediacrawl_extractors.formats.video.playlist.pieces import Assembly, Piece
from mediacrawl_extractors.model.media import Video
from mediacrawl_extractors.source import Source

# A manifest's durations may be rounded up: by this share, and by this many seconds more.
ROUNDING, SLACK = 0.1, 1.0


def assemble(source: Source, draft: Draft) -> None:
    plan, record = msgpack.decode(source.read(), type=Assembly), draft.record

    def clips(pieces: list[Piece], kind: Kind) -> list[Clip]:
        return [clip for piece in pieces if (clip := find_clip(plan.media, piece, kind, draft))]

    pictures, separate = _in_main_codec(clips(plan.main, "video"), draft), clips(plan.sound, "audio")
    # A DASH period may have its sound with its pictures, though the others have theirs apart.
    apart = {piece.period for piece in plan.sound}
    own = [piece for piece in plan.main if not separate or (piece.excerpt and piece.period not in apart)]
    sound = sorted(separate + clips(own, "audio"), key=lambda clip: clip.piece.time)
    if not (leading := pictures or (not separate and sound)):
        raise Corrupt("its segments hold nothing that can be played")
    _check_length(leading, plan.main, "its", draft)
    if plan.sound and (separate or not sound):
        _check_length(separate, plan.sound, "its sound's", draft)
    timeline = Timeline(leading, sound if pictures else [])
    if not plan.is_one_piece or any(clip.played for clip in pictures + sound):
        _write(pictures, sound, os.fsdecode(plan.target), draft)
    if len({clip.encoding[:2] for clip in pictures}) > 1:
        with longest(pictures).opened() as stream:
            assert isinstance(stream, av.VideoStream)
            record.video = Video(width=round(stream.width * (stream.sample_aspect_ratio or 1)), height=stream.height)
    write_cues(read_cues(plan.texts, plan.subtitles, timeline, draft), draft)
    record.language = plan.subtitle_language if draft.has_text else plan.sound_language


def _in_main_codec(pictures: list[Clip], draft: Draft) -> list[Clip]:
    """A track has one codec, so an insert in another is left out."""
    seconds: Counter[str] = Counter()
    for clip in pictures:
        seconds[clip.codec] += round(1000 * (clip.end - clip.first))
    for codec, _ in seconds.most_common()[1:]:
        draft.missing(
            "unsupported", f"the pictures of an insert are left out, since they are in another codec ({codec})"
        )
    main = max(seconds, key=seconds.__getitem__, default=None)
    return [clip for clip in pictures if clip.codec == main]


def _check_length(clips: list[Clip], pieces: list[Piece], whose: str, draft: Draft) -> None:
    found, stated = sum(clip.end - clip.first for clip in clips), sum(piece.end_time - piece.time for piece in pieces)
    if found < stated * (1 - ROUNDING) - SLACK or len(clips) < len(pieces):
        draft.missing("truncated", f"only {round(found, 1):g} s of {whose} {round(stated, 1):g} s could be read")


def _write(pictures: list[Clip], sound: list[Clip], path: str, draft: Draft) -> None:
    try:
        mux(pictures, sound, path, draft)
    except (av.FFmpegError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StorageError(f"cannot write to {draft.options.scratch}: {error.strerror}") from error
        raise Corrupt("its segments cannot be joined into one file") from error
