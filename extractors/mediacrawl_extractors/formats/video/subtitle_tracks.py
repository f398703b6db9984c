"""The subtitles inside a video, gathered from its packets as they go by."""

from dataclasses import dataclass, field
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.subtitles.captions import Cue, ass_lines, is_animated, plain_lines, write_cues
from mediacrawl_extractors.formats.video.closed_captions import ClosedCaptions
from mediacrawl_extractors.formats.video.container import codec_name, language_of, origin_of
from mediacrawl_extractors.model.media import Transcript

TEXT_CODECS = ("mov_text", "subrip", "srt", "ass", "ssa", "webvtt", "text")
CLOSED_CAPTIONS = "eia_608"
PICTURE_CODECS = ("dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle", "xsub")
ASS_CODECS, ASS_FIELDS_BEFORE_TEXT = ("ass", "ssa"), 8


@dataclass
class Track:
    codec: str | None
    language: str | None
    is_default: bool
    cues: list[Cue] = field(default_factory=list)


class SubtitleTracks:
    def __init__(self, container: InputContainer) -> None:
        self._origin = origin_of(container)
        # The latest timestamp that a subtitle reaches, which may be long after the recording's end.
        self.end = 0.0
        self.closed_captions = ClosedCaptions()
        self._tracks = {
            stream.index: Track(codec_name(stream), language_of(stream), Disposition.default in stream.disposition)
            for stream in container.streams.subtitles
        }

    def take(self, packet: "av.Packet[Any]") -> None:
        track = self._tracks.get(packet.stream.index)
        if not track or packet.pts is None or not packet.time_base:
            return
        start = float(packet.pts * packet.time_base) - self._origin
        self.end = max(self.end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if track.codec == CLOSED_CAPTIONS:
            self.closed_captions.take(max(start, 0), bytes(packet))
        elif track.codec in TEXT_CODECS:
            end = start + float(packet.duration * packet.time_base) if packet.duration else None
            text = _text(bytes(packet), track.codec)
            lines = ass_lines(text) if track.codec in ASS_CODECS else plain_lines(text)
            track.cues.append(Cue(max(start, 0), end, lines, is_animated(text)))

    def write(self, draft: Draft, duration: float | None) -> None:
        for track in sorted(self._tracks.values(), key=lambda track: not track.is_default):
            if track.codec in PICTURE_CODECS:
                draft.missing("unsupported", f"its {track.codec} subtitles are pictures, which are not read")
            elif track.codec not in (*TEXT_CODECS, CLOSED_CAPTIONS):
                draft.missing("unsupported", f"its subtitles in {track.codec or 'an unknown format'} are not read")
            elif any("\ufffd" in line for cue in track.cues for line in cue.lines):
                draft.missing("encoding", "some bytes of its subtitles are not valid UTF-8")
            if track.language and track.cues and not draft.has_text:
                draft.record.language = track.language
            write_cues(track.cues, draft, track.language)
        self._write_closed_captions(draft, duration or 0)
        if draft.has_text:
            draft.record.transcript = Transcript("captions")

    def _write_closed_captions(self, draft: Draft, duration: float) -> None:
        channels = self.closed_captions.finish(duration)
        for name, shown in channels.items():
            cues = (Cue(start, end, ass_lines(_text(line, "ass"))) for start, end, line in shown)
            write_cues(cues, draft, name if len(channels) > 1 else None, may_roll_anywhere=True)
        if self.closed_captions.has_digital_words and not draft.has_text:
            draft.missing("unsupported", "its closed captions are only in CEA-708, which is not read")


def _text(payload: bytes, codec: str | None) -> str:
    """With its markup."""
    if codec == "mov_text":
        # The text's length comes first, and its styles follow it.
        payload = payload[2 : 2 + int.from_bytes(payload[:2])]
    text = payload.decode("utf-16" if payload.startswith((b"\xfe\xff", b"\xff\xfe")) else "utf-8", "replace")
    return text.split(",", ASS_FIELDS_BEFORE_TEXT)[-1] if codec in ASS_CODECS else text
