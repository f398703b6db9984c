"""The tracks, durations, tags and chapters that ffprobe finds, and the subtitles that ffmpeg makes of a file."""

import html
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.oracle.comparison import Piece
from scripts.oracle.families import Family, Record

QUIET = ["-v", "quiet", "-protocol_whitelist", "file,pipe"]
CUE = re.compile(r"^(\d+):(\d\d):(\d\d),(\d+) --> .*\n((?:.+\n?)*)", re.MULTILINE)
MARKUP = re.compile(r"</?(?:[bius]|font)\b[^<>]*>|\{\\[^{}]*\}|\\h")
# Seconds by which the start of a cue may differ, and a duration. A duration may also differ by the share.
CUE_SLACK, DURATION_SLACK, DURATION_SHARE = 0.25, 0.5, 0.02


class Recordings(Family):
    version = 2
    suffixes = (
        *(".mp3", ".aac", ".flac", ".m4a", ".ogg", ".opus", ".wav", ".aiff", ".wma", ".mka", ".amr", ".vtt", ".srt"),
        *(".mp4", ".mov", ".webm", ".mkv", ".avi", ".flv", ".wmv", ".mpg", ".ps", ".ts", ".ogv", ".3gp"),
        *(".m4b", ".oga", ".aif"),
    )

    def run(self, paths: list[Path]) -> Iterator[Any]:
        return map(_probe, paths)

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        """A number that is close to the record's is given as the record has it."""
        own = _facts(record)
        for name, value in _probed_facts(given).items():
            if name == "duration" and abs(value - own.get(name, 0)) <= DURATION_SLACK + DURATION_SHARE * value:
                value = own.get(name, 0)
            yield Piece(_word(name, value) if value else "", name)
        # A live recording states no duration.
        yield Piece(_word("duration", own.get("duration", 0)), "duration", "optional")
        # FFmpeg passes over some kinds of tag, and over all but the first of a tag's values.
        for name, text in _probed_tags(given).items():
            yield Piece(text + "\n", name)
        yield Piece(_tags_told(record), "tags", "optional")
        starts = [segment["time"] for segment in record["segments"] if "time" in segment]
        for codec, subrip in given["subtitles"]:
            for start, words in cues_in(subrip):
                nearest = min(starts, key=lambda time: abs(time - start), default=start)
                yield Piece(_word("at", nearest if abs(nearest - start) <= CUE_SLACK else start), f"time of {codec}")
                yield Piece(words + "\n", codec)

    def told(self, record: Record) -> str:
        return "".join(_word(*fact) for fact in _facts(record).items()) + _tags_told(record) + _cues_told(record)


def cues_in(subrip: str) -> list[tuple[float, str]]:
    cues = (
        (int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{rest}"), html.unescape(MARKUP.sub("", words)))
        for hours, minutes, seconds, rest, words in CUE.findall(subrip)
    )
    return sorted((cue for cue in cues if cue[1].strip()), key=lambda cue: cue[0])


def _probed_tags(probed: Any) -> dict[str, str]:
    # Ogg keeps the file's tags on its streams.
    holder = probed["streams"][0] if probed["format"]["format_name"] == "ogg" else probed["format"]
    tags = {name.lower(): text for name, text in holder.get("tags", {}).items()}
    chapters = "\n".join(chapter.get("tags", {}).get("title", "") for chapter in probed["chapters"])
    return {name: tags.get(name, "") for name in ("title", "artist", "album")} | {"chapters": chapters}


def _tags_told(record: Record) -> str:
    chapters = (record["video"] or record["audio"] or {}).get("chapters", [])
    texts = [record["title"], *record["authors"], (record["audio"] or {}).get("album")]
    return "".join(f"{text}\n" for text in [*texts, *(chapter["title"] for chapter in chapters)] if text)


def _cues_told(record: Record) -> str:
    """Lyrics are tags, which the oracle does not show."""
    if record["kind"] == "audio" and not record["transcript"]:
        return ""
    text, cues = record["text"] or "", [segment for segment in record["segments"] if "time" in segment]
    return "".join(f"{_word('at', cue['time'])}{text[cue['start'] : cue['end']]}\n" for cue in cues) or text


def _probe(path: Path) -> Any:
    wanted = "-show_streams", "-show_format", "-show_chapters"
    try:
        probed = json.loads(_output("ffprobe", *QUIET, "-of", "json", *wanted, path))
    except json.JSONDecodeError:
        return None  # It gave up halfway.
    if not probed.get("streams"):
        return None
    probed["subtitles"] = []
    for stream in sorted(probed["streams"], key=_is_alternative):
        how = ["-f", "srt", "-"]
        if stream.get("codec_type") == "subtitle":
            subrip = _output("ffmpeg", *QUIET, "-i", path, "-map", f"0:{stream['index']}", *how)
            probed["subtitles"].append((stream.get("codec_name", "unknown"), subrip))
        elif stream.get("closed_captions"):
            # The file comes as standard input, since a filter's syntax cannot take every name.
            with path.open("rb") as content:
                graph = ["-f", "lavfi", "-i", "movie=/dev/stdin[out0+subcc]", "-map", "0:s"]
                probed["subtitles"].append(("eia_608", _output("ffmpeg", *QUIET, *graph, *how, stdin=content)))
    return probed


def _output(*command: str | Path, stdin: Any = subprocess.DEVNULL) -> str:
    printed = subprocess.run(command, stdin=stdin, capture_output=True, timeout=600).stdout
    return printed.decode(errors="replace").replace("\r", "")


def _is_alternative(stream: Any) -> bool:
    return not stream["disposition"]["default"]


def _probed_facts(probed: Any) -> dict[str, float]:
    streams = [
        each for each in sorted(probed["streams"], key=_is_alternative) if not each["disposition"]["attached_pic"]
    ]
    pictures, sounds = ([each for each in streams if each.get("codec_type") == kind] for kind in ("video", "audio"))
    facts = {"pictures": bool(pictures), "sounds": len(sounds), "channels": sounds and sounds[0].get("channels")}
    facts["duration"] = (pictures or sounds) and float(probed["format"].get("duration", 0))
    return {name: value for name, value in facts.items() if value}


def _facts(record: Record) -> dict[str, float]:
    video, audio = record["video"] or {}, record["audio"] or {}
    facts = {"pictures": bool(video), "sounds": audio and (audio.get("sound_tracks") or 1)}
    facts |= {"channels": audio.get("channels"), "duration": (video or audio).get("duration")}
    return {name: value for name, value in facts.items() if value}


def _word(name: str, value: float) -> str:
    return f"{name}{value:g} ".replace(".", "p")


FAMILY = Recordings()
