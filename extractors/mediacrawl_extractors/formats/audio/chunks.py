"""Reads WAV and AIFF files, which are both a row of named chunks."""

import io
import struct
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, Literal

from mutagen.aiff import read_float

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.audio.id3 import read_embedded
from mediacrawl_extractors.formats.audio.legacy import repairs
from mediacrawl_extractors.formats.audio.named import keep
from mediacrawl_extractors.formats.audio.tags import Tags
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.model.media import Audio, Chapter

ByteOrder = Literal["little", "big"]

MAX_CHUNKS, MAX_CHUNK_SIZE = 10_000, 64 * MB
AIFF_TEXTS = (b"NAME", b"AUTH", b"ANNO", b"(c) ")
WANTED = (b"fmt ", b"fact", b"COMM", b"LIST", b"bext", b"cue ", b"id3 ", b"ID3 ", *AIFF_TEXTS)
# What a program that writes to a pipe states as the size of the sound.
UNKNOWN_SIZES = (0, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
WAVE_CODECS = {
    2: "adpcm_ms",
    6: "pcm_alaw",
    7: "pcm_mulaw",
    0x11: "adpcm_ima_wav",
    0x31: "gsm_ms",
    0x50: "mp2",
    0x55: "mp3",
}
AIFF_CODECS = {
    b"fl32": "pcm_f32be",
    b"fl64": "pcm_f64be",
    b"alaw": "pcm_alaw",
    b"ulaw": "pcm_mulaw",
    b"ima4": "adpcm_ima_qt",
}
# An AIFF rate is an 80-bit float. With a higher sign and exponent it is negative, or past 32 bits.
MAX_RATE_EXPONENT = 0x401E
# For these codecs an AIFF counts packets, each of so many samples.
PACKET_SAMPLES = {b"ima4": 64, b"gsm ": 160, b"qclp": 160, b"mac3": 6, b"mac6": 6}
CUE_POINT = struct.Struct("<I16xI")


def is_chunked(content: BinaryIO) -> bool:
    content.seek(0)
    head = content.read(12)
    return head[:4] in (b"RIFF", b"RF64", b"BW64", b"FORM") and head[8:] in (b"WAVE", b"AIFF", b"AIFC")


def read_chunks(content: BinaryIO, draft: Draft) -> list[Tags]:
    """Sets the record's `audio`, and returns the ID3 tags and then the format's own."""
    content.seek(0)
    order: ByteOrder = "big" if content.read(4) == b"FORM" else "little"
    size = content.seek(0, io.SEEK_END)
    chunks: dict[bytes, bytes] = {}
    texts: list[tuple[bytes, bytes]] = []
    labels: dict[int, str] = {}
    id3_tags: list[Tags] = []
    sound_size = 0
    for name, start, length in islice(_chunks(content, 12, size, order), MAX_CHUNKS):
        if name in (b"data", b"SSND"):
            sound_size = length
            if start + length > size + 1:
                draft.missing("truncated", "it ends in the middle of the sound")
        elif name.lower() == b"id3 ":
            id3_tags.append(read_embedded(content.read(min(length, MAX_CHUNK_SIZE)), draft))
        elif name in WANTED:
            chunks[name] = content.read(min(length, MAX_CHUNK_SIZE))
            texts += _texts(name, chunks[name])
            labels |= _labels(chunks[name]) if name == b"LIST" else {}
    if len(chunks.get(b"fmt ", b"")) >= 16:
        draft.record.audio = _wave_facts(chunks[b"fmt "], chunks.get(b"fact", b""), sound_size)
    elif len(chunks.get(b"COMM", b"")) >= 18:
        draft.record.audio = _aiff_facts(chunks[b"COMM"], sound_size)
    else:
        raise Corrupt("the chunk that describes its sound is damaged or missing")
    if not sound_size and (size > 4096 or draft.record.audio.duration):
        draft.missing("corrupt", "no sound was found in it")

    own = Tags()
    claimed = [(name.decode("latin-1"), value.partition(b"\0")[0].decode("latin-1")) for name, value in texts]
    repaired = repairs([*(text for _, text in claimed), *labels.values()])
    if rate := draft.record.audio.sample_rate:
        points = chunks.get(b"cue ", b"")[4:]
        for number, sample in CUE_POINT.iter_unpack(points[: len(points) - len(points) % CUE_POINT.size]):
            if title := labels.get(number):
                own.chapters.append(Chapter(repaired.get(title, title), round(sample / rate, 3), None))
    for label, text in claimed:
        keep(own, draft.record, "aiff" if order == "big" else "riff", label, [repaired.get(text, text)])
    return [*id3_tags, own]


def _chunks(content: BinaryIO, start: int, end: int, order: ByteOrder) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, start and stated length, with the stream at that start."""
    long_size = None
    while start + 8 <= end:
        content.seek(start)
        header = content.read(24)
        # A chunk of odd length is followed by a zero, which some programs leave out.
        if header[0] == 0:
            if header[1] == 0:
                return
            start += 1
            continue
        name, length, start = header[:4], int.from_bytes(header[4:8], order), start + 8
        if name == b"ds64":
            long_size = int.from_bytes(header[16:], order)
        if name in (b"data", b"SSND") and length in UNKNOWN_SIZES and (length or header[8:12] not in WANTED):
            length = long_size or (length if 0 < length <= end - start else end - start)
        content.seek(start)
        yield name, start, length
        start += length


def _texts(name: bytes, data: bytes) -> list[tuple[bytes, bytes]]:
    if name == b"LIST" and data.startswith(b"INFO"):
        items = islice(_chunks(io.BytesIO(data), 4, len(data), "little"), MAX_CHUNKS)
        return [(item, data[start : start + length]) for item, start, length in items]
    if name == b"bext":
        return [(b"Description", data[:256]), (b"Originator", data[256:288]), (b"OriginationDate", data[320:330])]
    return [(name, data)] if name in AIFF_TEXTS else []


def _labels(data: bytes) -> dict[int, str]:
    """The names of a WAV's markers, by the numbers of their cue points."""
    items = islice(_chunks(io.BytesIO(data), 4, len(data), "little"), MAX_CHUNKS if data.startswith(b"adtl") else 0)
    bodies = (data[start : start + length] for item, start, length in items if item == b"labl")
    return {int.from_bytes(body[:4], "little"): body[4:].partition(b"\0")[0].decode("latin-1") for body in bodies}


def _wave_facts(header: bytes, fact: bytes, sound_size: int) -> Audio:
    coding, channels, rate, byte_rate, _, bits = struct.unpack_from("<HHIIHH", header)
    if coding == EXTENSIBLE:
        coding = int.from_bytes(header[24:26], "little")
    codec = {PCM: "pcm_u8" if bits == 8 else f"pcm_s{bits}le", FLOAT: f"pcm_f{bits}le"}.get(coding)
    samples = 0 if codec else int.from_bytes(fact[:4], "little")
    byte_rate = (codec and rate * channels * ((bits + 7) // 8)) or byte_rate
    duration = samples / rate if samples and rate else sound_size / byte_rate if byte_rate else 0
    return Audio(
        duration=round(duration, 3) or None,
        bitrate=(round(sound_size * 8 / duration) if samples and duration else byte_rate * 8) or None,
        bitrate_mode="constant" if codec else None,
        codec=codec or WAVE_CODECS.get(coding),
        sample_rate=rate or None,
        bits_per_sample=bits or None,
        channels=channels or None,
    )


def _aiff_facts(header: bytes, sound_size: int) -> Audio:
    channels, samples, bits, coded_rate = struct.unpack_from(">HIH10s", header)
    if int.from_bytes(coded_rate[:2]) > MAX_RATE_EXPONENT:
        raise Corrupt("its sample rate is damaged")
    rate, coding = round(read_float(coded_rate)), header[18:22].lower()
    is_pcm = coding in (b"", b"none", b"twos", b"sowt")
    pcm = "pcm_s8" if bits == 8 else f"pcm_s{bits}{'le' if coding == b'sowt' else 'be'}"
    duration = samples * PACKET_SAMPLES.get(coding, 1) / rate if rate > 0 else 0
    return Audio(
        duration=round(duration, 3) or None,
        bitrate=(rate * channels * bits if is_pcm else round(sound_size * 8 / duration) if duration else 0) or None,
        bitrate_mode="constant" if is_pcm else None,
        codec=pcm if is_pcm else AIFF_CODECS.get(coding),
        sample_rate=rate or None,
        bits_per_sample=bits or None,
        channels=channels or None,
    )
