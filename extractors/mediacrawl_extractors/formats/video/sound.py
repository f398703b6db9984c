"""Gets at the sound of a recording or a video, a piece at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import CONFINEMENT, LENIENT_TAGS, origin_of, sound_stream
from mediacrawl_extractors.source import Source

RATE = 16_000
Samples = NDArray[np.float32]
Packet: TypeAlias = "av.Packet[AudioStream]"
# These have an index, and timestamps that hold after a seek. Any other is counted through from its start.
INDEXED = ("mov", "matroska")
# Seconds of sound that a decoder is given to settle, and the least gap in timestamps that is filled with silence.
RUN_UP, LEAST_GAP = 1.0, 0.1


def copy_sound(source: Source, target: Path, allow: Callable[[float], None]) -> None:
    """Without decoding it, and with the video's start as time 0. Raises ValueError if that cannot be done."""
    try:
        with _opened(source) as container, av.open(str(target), "w", "matroska") as copy:
            stream = _main_sound(container)
            written, shift = copy.add_stream_from_template(stream), round(origin_of(container) / _tick(stream))
            for packet in container.demux(stream):
                if packet.size and packet.pts is not None:
                    packet.pts = packet.dts = packet.pts - shift
                    packet.stream = written
                    copy.mux(packet)
                    allow(0)
    except (av.FFmpegError, Corrupt) as error:
        raise ValueError from error


def read_piece(source: Source, start: float, seconds: float, is_rebased: bool) -> tuple[Samples, bool]:
    """Mono samples from `start`, and whether more follow. What cannot be decoded is silence."""
    samples, filled = np.zeros(round(seconds * RATE), np.float32), 0
    with _opened(source) as container:
        for time, part in _decoded(container, start, 0 if is_rebased else origin_of(container)):
            at = round((time - start) * RATE)
            # Timestamps are rounded, so a part that nearly follows the last one does follow it.
            at = filled if filled and abs(at - filled) < LEAST_GAP * RATE else at
            inside = part[max(-at, 0) : max(len(samples) - at, 0)]
            samples[max(at, 0) : max(at, 0) + len(inside)] = inside
            filled = max(filled, at + len(part))
            if filled > len(samples):
                return samples, True
    return samples[:filled], False


@contextmanager
def _opened(source: Source) -> Iterator[InputContainer]:
    options = CONFINEMENT | {"format_whitelist": CONFINEMENT["format_whitelist"] + ",mp3,aac,wav,w64,aiff"}
    with source.open() as content:
        try:
            container: InputContainer = av.open(content, "r", container_options=options, **LENIENT_TAGS)
        except av.FFmpegError as error:
            raise Corrupt("its sound cannot be opened") from error
        with container:
            yield container


def _decoded(container: InputContainer, start: float, origin: float) -> Iterator[tuple[float, Samples]]:
    resampler, form, decodes, fails = av.AudioResampler("flt", "mono", RATE), None, 0, 0
    for time, packet in _packets(container, start, origin):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            fails += 1
            continue
        for frame in frames:
            assert isinstance(frame, av.AudioFrame)
            # A broadcast changes its rate or its channels between programmes.
            if form != (form := (frame.sample_rate, frame.layout.name, frame.format.name)):
                resampler = av.AudioResampler("flt", "mono", RATE)
            frame.pts, decodes = None, decodes + 1
            for mono in resampler.resample(frame):
                yield time, np.nan_to_num(mono.to_ndarray()[0]).astype(np.float32)
                time += mono.samples / RATE
    if fails and not decodes:
        raise Corrupt("its sound cannot be decoded")


def _packets(container: InputContainer, start: float, origin: float) -> Iterator[tuple[float, Packet]]:
    stream = _main_sound(container)
    tick, is_indexed = _tick(stream), container.format.name.startswith(INDEXED)
    if is_indexed and start > RUN_UP:
        container.seek(round((start - RUN_UP + origin) * av.time_base))
    time: float | None = None
    # The reader has reported a file that ends early.
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(stream):
            if packet.pts is not None and (is_indexed or time is None or not packet.duration):
                time = float(packet.pts * tick) - origin
            time = time or 0.0
            end = time + float((packet.duration or 0) * tick)
            if end >= start - RUN_UP:
                yield time, packet
            time = end


def _main_sound(container: InputContainer) -> AudioStream:
    if (stream := sound_stream(container)) is None:
        raise Corrupt("no sound was found in it")
    return stream


def _tick(stream: AudioStream) -> Fraction:
    return Fraction(stream.time_base or Fraction(1, stream.rate))
