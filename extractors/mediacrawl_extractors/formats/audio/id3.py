"""Reads ID3 tags. mutagen presents every version as 2.4."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from mutagen import MutagenError
from mutagen.id3 import ID3, BitPaddedInt, Encoding, Frames, Frames_2_2, ParseID3v1, TextFrame

from mediacrawl_extractors.detect.media import id3_spans
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.audio.legacy import repairs
from mediacrawl_extractors.formats.audio.lyrics import join_syllables
from mediacrawl_extractors.formats.audio.tags import Tags
from mediacrawl_extractors.model.media import Chapter

V1_SIZE, SIZE_AT, HEADER_SIZE = 128, 6, 10
# Comments described like this are players' private data, such as volume levels.
PRIVATE_COMMENTS = ("itun", "musicmatch", "songs-db", "mediamonkey", "catalog")
MILLISECONDS, UNSET_TIME = 2, 0xFFFFFFFF
# Other, lyrics and transcription. The remaining types hold chords, events and the like.
SUNG_TYPES = (0, 1, 2)
# mutagen empties a date that is not spelled as the standard says, so these are read as plain text.
FRAMES = Frames | Frames_2_2 | {name: type(name, (TextFrame,), {}) for name in ("TDRC", "TDRL", "TDOR")}


def read_around(content: BinaryIO, draft: Draft, between: Tags | None = None) -> list[Tags]:
    """The version 2 tags at the start of a file, then `between`, then the version 1 tag at its end."""
    parsed = []
    for start, end in id3_spans(content):
        content.seek(start)
        parsed.append(_parse(content.read(end - start), draft))
    old = _version_1(content)
    if old:
        draft.record.raw.setdefault("id3_version", "1.1" if any(frame.FrameID == "TRCK" for frame in old) else "1.0")
    _repair([frame for frames in (*parsed, old) for frame in frames])
    found = [_tags(frames, draft, "id3") for frames in parsed]
    return [*found, *([between] if between else []), _tags(old, draft, "id3v1")]


def read_embedded(data: bytes, draft: Draft) -> Tags:
    frames = _parse(data, draft)
    _repair(frames)
    return _tags(frames, draft, "id3")


def _parse(data: bytes, draft: Draft) -> list[Any]:
    size = next((end for _, end in id3_spans(io.BytesIO(data))), 0)
    if size > len(data):
        draft.missing("truncated", "it ends in the middle of its ID3 tag")
        # mutagen refuses a tag that is shorter than it states.
        data = data[:SIZE_AT] + BitPaddedInt.to_str(len(data[HEADER_SIZE:])) + data[HEADER_SIZE:]
    try:
        tag = ID3(io.BytesIO(data), known_frames=FRAMES, translate=False, load_v1=False)
    except MutagenError:
        draft.missing("corrupt", "its ID3 tag cannot be read")
        return []
    draft.record.raw.setdefault("id3_version", ".".join(map(str, tag.version[:2])))
    years = tag.getall("TYER")
    tag.update_to_v24()
    return [*tag.values(), *([] if "TDRC" in tag else years)]


def _version_1(content: BinaryIO) -> list[Any]:
    content.seek(max(content.seek(0, io.SEEK_END) - V1_SIZE - 3, 0))
    tail = content.read()
    # Some taggers leave out an empty year, which shortens the tag.
    start = tail.find(b"TAG", 3, 10)
    if start < 0 or tail[start - 3 : start] == b"APE":
        return []
    return list((ParseID3v1(tail[start:]) or {}).values())


def _with_inner(frames: list[Any]) -> Iterator[Any]:
    for frame in frames:
        yield frame
        yield from getattr(frame, "sub_frames", {}).values()


def _repair(frames: list[Any]) -> None:
    claimed = [
        frame
        for frame in _with_inner(frames)
        if getattr(frame, "encoding", None) == Encoding.LATIN1 and hasattr(frame, "text")
    ]
    repaired = repairs(text for frame in claimed for text in _texts(frame) if max(text, default="") <= "\xff")
    for frame in claimed:
        if repaired.keys().isdisjoint(_texts(frame)):
            continue
        texts = [repaired.get(text, text) for text in _texts(frame)]
        if frame.FrameID == "SYLT":
            frame.text = [(text, time) for text, (_, time) in zip(texts, frame.text, strict=True)]
        else:
            frame.text = texts[0] if isinstance(frame.text, str) else texts


def _texts(frame: Any) -> list[str]:
    if frame.FrameID == "SYLT":
        return [text for text, _ in frame.text]
    text = getattr(frame, "text", getattr(frame, "url", []))
    return [text] if isinstance(text, str) else [str(each) for each in text]


def _tags(frames: list[Any], draft: Draft, raw_name: str) -> Tags:
    tags = Tags()
    for frame in frames:
        draft.record.raw.setdefault(raw_name, {}).setdefault(frame.HashKey, _raw(frame))
        match frame.FrameID:
            case "APIC":
                tags.pictures.append((frame.type, frame.data))
            case "CHAP":
                title = " ".join(text for inner in frame.sub_frames.getall("TIT2") for text in inner.text)
                end = None if frame.end_time == UNSET_TIME else frame.end_time / 1000
                tags.chapters.append(Chapter(title or None, frame.start_time / 1000, end))
            case "SYLT" if frame.type in SUNG_TYPES:
                lines = join_syllables([(time / 1000, text) for text, time in frame.text])
                if frame.format == MILLISECONDS and not tags.timed_lyrics:
                    tags.timed_lyrics = lines
                else:
                    tags.add("USLT", ["\n".join(words.strip() for _, words in lines)])
            case "COMM":
                if not frame.desc.lower().startswith(PRIVATE_COMMENTS):
                    tags.add("comment" if frame.desc else "COMM", _texts(frame))
            case "TXXX":
                tags.add(frame.desc, _texts(frame))
            case name:
                tags.add(name, _texts(frame))
    return tags


def _raw(frame: Any) -> Any:
    """A text frame's values, or any other frame's fields."""
    if isinstance(getattr(frame, "text", None), list):
        return frame.text
    fields = {name: value for name, value in vars(frame).items() if name != "encoding"}
    if "sub_frames" in fields:
        fields["sub_frames"] = {key: _raw(inner) for key, inner in frame.sub_frames.items()}
    return fields
