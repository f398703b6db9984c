"""A stream's subtitles: WebVTT or TTML, bare or in MP4 fragments, put on the stream's clock."""

import io
import math
import re
from collections.abc import Iterator

import av

from mediacrawl_extractors.detect.media import boxes
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import ExtractionError
from mediacrawl_extractors.formats.subtitles import read_subtitles
from mediacrawl_extractors.formats.subtitles.captions import Cue, plain_lines
from mediacrawl_extractors.formats.subtitles.ttml import Document
from mediacrawl_extractors.formats.subtitles.ttml_timing import clock_seconds
from mediacrawl_extractors.formats.video.playlist.clips import ROUNDING, Clip, Timeline, length_of, open_piece
from mediacrawl_extractors.formats.video.playlist.pieces import Piece
from mediacrawl_extractors.io.window import Window
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.source import Source

MPEG_TICKS = 90_000
# After so many seconds a transport stream's clock starts again.
MPEG_WRAP = 2**33 / MPEG_TICKS
MAP_TICKS = re.compile(r"MPEGTS:\s*(\d{1,20})", re.IGNORECASE)
MAP_LOCAL = re.compile(r"LOCAL:\s*([\d:.]+)", re.IGNORECASE)
# Seconds by which a cue that was cut at a segment's start may miss it.
CUT_SLACK = 0.1


def read_cues(texts: Source, pieces: list[Piece], timeline: Timeline, draft: Draft) -> Iterator[Cue]:
    for piece in pieces:
        draft.allow()
        try:
            cues, clock_offset = _cues_of(texts, piece, draft)
        except (ExtractionError, av.FFmpegError):
            draft.missing("corrupt", "some of its subtitles are damaged, or in a format that is not read")
            continue
        clip = timeline.clip_at(piece.time, min(ROUNDING, (piece.end_time - piece.time) / 2))
        # What takes the manifest's times to the stream's clock.
        drift = clip.start + clip.shift - clip.piece.time
        shift = _shift(cues, clock_offset, piece, clip, drift)
        opens, closes = 0.0, math.inf
        if piece.excerpt:
            opens, closes = max(piece.period + drift, 0), piece.period + drift + (piece.excerpt.duration or math.inf)
        for cue in cues:
            start, end = max(cue.start + shift, opens), cue.end and min(cue.end + shift, closes)
            if not piece.excerpt or start < (closes if end is None else end):
                is_cut = cue.may_continue or start < piece.time + drift + CUT_SLACK
                yield Cue(start, end and max(end, 0), cue.lines, is_cut)


def _shift(cues: list[Cue], clock_offset: float | None, piece: Piece, clip: Clip, drift: float) -> float:
    """Packagers count from several starts, whatever the standards say. The right one puts cues in their segment."""
    by_clock = (clock_offset or 0) + clip.shift
    if cues:
        by_clock -= round((cues[0].start + by_clock - piece.time) / MPEG_WRAP) * MPEG_WRAP
    by_manifest = [piece.period + drift, drift, piece.time + drift]
    start, end = piece.time + drift - ROUNDING, piece.end_time + drift + ROUNDING

    def fitting(shift: float) -> int:
        return sum(cue.start + shift < end and (cue.end or cue.start) + shift > start for cue in cues)

    if piece.excerpt and (fitting(stated := piece.period + drift - piece.excerpt.start) or piece.excerpt.start):
        return stated
    return max([*by_manifest, by_clock] if clock_offset is None else [by_clock, *by_manifest], key=fitting)


def _cues_of(texts: Source, piece: Piece, draft: Draft) -> tuple[list[Cue], float | None]:
    """With what takes their times to the pictures' clock, if that is known."""
    with texts.open() as file:
        content = Window(file, piece.start, piece.stop).readall()
    if content[4:8] in (b"ftyp", b"moov", b"styp"):
        with open_piece(texts, piece) as container:
            return [cue for packet in container.demux() if packet.size for cue in _sample(packet, draft)], 0
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return list(Document(content, draft).cues()), None
    own = Draft(record := new_record(texts.name), draft.options, draft.dispatch)
    cues, header = read_subtitles(Source(texts.name, content), own)
    if record.error:
        draft.missing(record.error.code, f"of its subtitles, {record.error.message}")
    stated = header.get("x-timestamp-map", "")
    ticks, local = MAP_TICKS.search(stated), MAP_LOCAL.search(stated)
    return cues, ticks and int(ticks[1]) / MPEG_TICKS - ((local and clock_seconds(local[1])) or 0)


def _sample(packet: "av.Packet[av.stream.Stream]", draft: Draft) -> Iterator[Cue]:
    content, start = bytes(packet), float((packet.pts or 0) * (packet.time_base or 0))
    if content[4:7] != b"vtt":
        yield from Document(content, draft).cues()
        return
    for first, stop in boxes(io.BytesIO(content), 0, len(content), (b"vttc", b"payl")):
        lines = plain_lines(content[first:stop].decode(errors="replace"))
        yield Cue(start, start + length_of(packet), lines, may_continue=True)
