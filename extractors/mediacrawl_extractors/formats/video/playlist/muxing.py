"""Writes clips of pictures and sound to one file. Packets are copied; only sound in mixed encodings is encoded anew."""

import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.stream import Stream

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.video.playlist.clips import OVERLAP, Clip, Packet, length_of
from mediacrawl_extractors.io.sizes import MB

# The first container that takes all the codecs is chosen, and Matroska if none does.
CONTAINERS = {
    "mp4": {"h264", "hevc", "av1", "vp9", "aac", "mp3", "ac3", "eac3", "opus", "flac"},
    "webm": {"vp8", "vp9", "av1", "vorbis", "opus"},
}
# With these, each keyframe states its own size and settings, so that they can change within a file.
SELF_DESCRIBING = {"h264": "h264_mp4toannexb", "hevc": "hevc_mp4toannexb"}
PICTURE_TICKS, AAC_RATE = 90_000, 48_000

# Seconds on the stream's clock, and what is due then.
Timed = Iterator[tuple[float, Packet]]


def mux(pictures: list[Clip], sound: list[Clip], path: str, draft: Draft) -> None:
    """The pictures must all be in one codec."""
    is_mixed = len({clip.encoding for clip in sound}) > 1
    codecs = {clip.codec for clip in pictures} | ({"aac"} if is_mixed else {clip.codec for clip in sound})
    format = next((name for name, taken in CONTAINERS.items() if codecs <= taken), "matroska")
    # The same stream must give the same bytes, or each refresh would find it changed.
    options = {"fflags": "+bitexact"} | ({"movflags": "+faststart"} if format == "mp4" else {})
    with av.open(path, "w", format, container_options=options) as output:
        tracks = [_copied(pictures, output, draft)] if pictures else []
        if sound:
            tracks.append(_encoded(sound, output, draft) if is_mixed else _copied(sound, output, draft))
        for _, packet in heapq.merge(*tracks, key=lambda timed: timed[0]):
            draft.allow()
            with _noting_damage(draft):
                output.mux(packet)
        # Closing an MP4 moves its index to the front, which copies the file.
        draft.allow((pictures or sound)[0].media.size / MB)


def longest(clips: list[Clip]) -> Clip:
    return max(clips, key=lambda clip: clip.end - clip.first)


def _copied(clips: list[Clip], output: OutputContainer, draft: Draft) -> Timed:
    is_sound = clips[0].kind == "audio"
    filter = SELF_DESCRIBING.get(clips[0].codec) if len({clip.encoding for clip in clips}) > 1 else None
    with longest(clips).opened() as model:
        if filter:
            BitStreamFilterContext(filter, model, model)  # This rewrites the model's header as it will the packets.
        track = output.add_stream_from_template(model, opaque=True)
        track.metadata.update({"language": model.language} if model.language else {})
        rate = model.codec_context.sample_rate if is_sound else PICTURE_TICKS  # type: ignore[attr-defined]
        track.time_base = Fraction(1, rate)

    def packets() -> Timed:
        last = None
        for clip in clips:
            with clip.opened() as stream:
                rewriter, shift = BitStreamFilterContext(filter or "null", stream), clip.shift
                for packet, decoded, shown in clip.packets(stream):
                    length, stamp = round(length_of(packet) * rate), round((decoded + shift) * rate)
                    if last is not None and is_sound and stamp < last + length // 2:
                        if last - stamp < OVERLAP * rate:
                            continue  # Sound often outlasts its pictures by a moment.
                        shift, stamp = shift + (last + length - stamp) / rate, last + length
                    last = stamp if last is None else max(stamp, last + 1)
                    copies = []
                    with _noting_damage(draft):
                        copies = rewriter.filter(packet)
                    for copy in copies:
                        copy.stream, copy.time_base, copy.duration = track, Fraction(1, rate), length
                        copy.dts, copy.pts = last, max(round((shown + shift) * rate), last)
                        yield last / rate, copy

    return packets()


def _encoded(clips: list[Clip], output: OutputContainer, draft: Draft) -> Timed:
    layout = "mono" if all(clip.encoding[1] == 1 for clip in clips) else "stereo"
    track = output.add_stream("aac", rate=AAC_RATE, layout=layout)

    def packets() -> Timed:
        position = 0
        for clip in clips:
            with clip.opened() as stream:
                resampler = av.AudioResampler("fltp", layout, AAC_RATE)
                for frame, time in _frames(clip, stream, resampler, draft):
                    late = position / AAC_RATE - (time + clip.shift)
                    if 0.05 < late < OVERLAP:
                        continue
                    # What was lost before it leaves a pause.
                    position += round(-late * AAC_RATE) if late < -0.05 else 0
                    frame.pts, frame.time_base = position, Fraction(1, AAC_RATE)
                    position += frame.samples
                    yield from ((position / AAC_RATE, packet) for packet in track.encode(frame))
        yield from ((position / AAC_RATE, packet) for packet in track.encode())

    return packets()


def _frames(
    clip: Clip, stream: Stream, resampler: av.AudioResampler, draft: Draft
) -> Iterator[tuple[av.AudioFrame, float]]:
    for packet, _, shown in clip.packets(stream):
        with _noting_damage(draft):
            decoded: list[Any] = packet.decode()
            yield from ((each, shown) for frame in decoded for each in resampler.resample(frame))


@contextmanager
def _noting_damage(draft: Draft) -> Iterator[None]:
    """A damaged packet costs only itself."""
    try:
        yield
    except OSError:
        raise
    except (av.FFmpegError, ValueError):
        draft.missing("corrupt", "some of its segments are damaged")
