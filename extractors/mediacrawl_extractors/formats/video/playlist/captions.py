"""A stream's subtitles: WebVTT or TTML, bare or in MP4 fragments, put on the stream's clock."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

import av

from mediacrawl_extractors.detect.media import boxes
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, ExtractionError
from mediacrawl_extractors.formats.subtitles import read_subtitles
from mediacrawl_extractors.formats.subtitles.captions import Cue, plain_lines
from mediacrawl_extractors.formats.video.playlist.clips import ROUNDING, Timeline, length_of, open_piece
from mediacrawl_extractors.formats.video.playlist.pieces import Piece
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.window import Window
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.source import Source

MPEG_TICKS = 90_000
# After so many seconds a transport stream's clock starts again.
MPEG_WRAP = 2**33 / MPEG_TICKS
MAP_TICKS = re.compile(r"MPEGTS:\s*(\d{1,20})", re.IGNORECASE)
MAP_LOCAL = re.compile(r"LOCAL:\s*([\d:.]+)", re.IGNORECASE)
CLOCK = re.compile(r"(?:(\d{1,9}):)?(\d\d?):(\d\d?(?:\.\d{1,9})?)(?::(\d{1,3}))?")
OFFSET = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)(h|ms|m|s|f|t)")
TTML_PARAMETER = "{http://www.w3.org/ns/ttml#parameter}"


def read_cues(texts: Source, pieces: list[Piece], timeline: Timeline, draft: Draft) -> Iterator[Cue]:
    for piece in pieces:
        draft.allow()
        try:
            cues, clock_offset = _cues_of(texts, piece, draft)
        except (ExtractionError, av.FFmpegError):
            draft.missing("corrupt", "some of its subtitles are damaged, or in a format that is not read")
            continue
        shift = _shift(cues, clock_offset, piece, timeline)
        for cue in cues:
            yield Cue(max(cue.start + shift, 0), cue.end and max(cue.end + shift, 0), cue.lines)


def _shift(cues: list[Cue], clock_offset: float | None, piece: Piece, timeline: Timeline) -> float:
    """Packagers count from several starts, whatever the standards say. The right one puts cues in their segment."""
    clip = timeline.clip_at(piece.time, min(ROUNDING, (piece.end_time - piece.time) / 2))
    # What takes the manifest's times to the stream's clock.
    drift = clip.first + clip.shift - clip.piece.time
    by_clock = (clock_offset or 0) + clip.shift
    if cues:
        by_clock -= round((cues[0].start + by_clock - piece.time) / MPEG_WRAP) * MPEG_WRAP
    by_manifest = [piece.period + drift, drift, piece.time + drift]
    start, end = piece.time + drift - ROUNDING, piece.end_time + drift + ROUNDING
    return max(
        [*by_manifest, by_clock] if clock_offset is None else [by_clock, *by_manifest],
        key=lambda shift: sum(cue.start + shift < end and (cue.end or cue.start) + shift > start for cue in cues),
    )


def _cues_of(texts: Source, piece: Piece, draft: Draft) -> tuple[list[Cue], float | None]:
    """With what takes their times to the pictures' clock, if that is known."""
    with texts.open() as file:
        content = Window(file, piece.start, piece.stop).readall()
    if content[4:8] in (b"ftyp", b"moov", b"styp"):
        with open_piece(texts, piece) as container:
            return [cue for packet in container.demux() if packet.size for cue in _sample(packet)], 0
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return list(_ttml(content)), None
    own = Draft(record := new_record(texts.name), draft.options, draft.dispatch)
    header = read_subtitles(Source(texts.name, content), own)
    own.finish()
    if record.error:
        draft.missing(record.error.code, f"of its subtitles, {record.error.message}")
    text, stated = record.text or "", header.get("x-timestamp-map", "")
    cues = [Cue(each.time or 0, each.end_time, text[each.start : each.end].splitlines()) for each in record.segments]
    ticks, local = MAP_TICKS.search(stated), MAP_LOCAL.search(stated)
    return cues, ticks and int(ticks[1]) / MPEG_TICKS - ((local and _seconds(local[1], {})) or 0)


def _sample(packet: "av.Packet[av.stream.Stream]") -> Iterator[Cue]:
    content, start = bytes(packet), float((packet.pts or 0) * (packet.time_base or 0))
    if content[4:7] != b"vtt":
        yield from _ttml(content)
        return
    for first, stop in boxes(io.BytesIO(content), 0, len(content), (b"vttc", b"payl")):
        yield Cue(start, start + length_of(packet), plain_lines(content[first:stop].decode(errors="replace")))


def _ttml(content: bytes) -> Iterator[Cue]:
    root = safe_xml.parse(content.strip(), "the subtitles")
    if safe_xml.local_name(root) != "tt":
        raise Corrupt("it is no TTML")
    units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / 30, "t": 1}
    for unit, name in (("f", "frameRate"), ("t", "tickRate")):
        with suppress(ValueError, ArithmeticError):
            units[unit] = 1 / int(root.get(TTML_PARAMETER + name, ""))
    for line_break in root.iter("{*}br"):
        line_break.text = "\u2028"
    for paragraph in root.iter("{*}p"):
        outer = sum(_seconds(each.get("begin"), units) or 0 for each in paragraph.iterancestors())
        # Some time the spans in a paragraph, and not the paragraph.
        timed = next((each for each in paragraph.iter() if each.get("begin")), paragraph)
        begin, end, length = (_seconds(timed.get(name), units) for name in ("begin", "end", "dur"))
        end = (begin or 0) + length if end is None and length else end
        lines = (" ".join(line.split()) for line in "".join(paragraph.itertext()).split("\u2028"))
        yield Cue(outer + (begin or 0), end and outer + end, list(filter(None, lines)))


def _seconds(text: str | None, units: dict[str, float]) -> float | None:
    if clock := CLOCK.fullmatch(text or ""):
        hours, minutes, seconds, frames = (float(amount or 0) for amount in clock.groups())
        return hours * 3600 + minutes * 60 + seconds + frames * units.get("f", 0)
    return float(offset[1]) * units.get(offset[2], 0) if (offset := OFFSET.fullmatch(text or "")) else None
