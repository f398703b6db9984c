"""Writes lyrics as text, and synchronized ones as timed segments: those in tags, and LRC files."""

import re
from itertools import pairwise

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.source import Source

# When it is sung, and the words. An empty line only ends the one before it.
TimedLine = tuple[float, str]

LRC_TIME = re.compile(r"\[(\d{1,4}):(\d\d)(?:[.:,](\d{1,3}))?\]")
LRC_LINE = re.compile(rf"(?P<times>(?:{LRC_TIME.pattern} *){{1,32}})(?P<words>.*)")
LRC_HEADER = re.compile(r"^[ \t]*\[([a-z#]+):(.*)\][ \t]*$", re.IGNORECASE | re.MULTILINE)
WORD_TIME = re.compile(r"[<\[]\d{1,4}:\d\d[.:]\d{1,3}[>\]]")


def read(source: Source, draft: Draft) -> None:
    text, is_decoded = read_text(source)
    text = "\n".join(text.replace("\ufeff", "").splitlines())
    if fields := _lrc_fields(text):
        draft.record.raw["header"] = fields
        draft.record.title, draft.record.language = fields.get("ti"), fields.get("la")
        draft.record.authors = list(filter(None, [fields.get("ar")]))
    write_lyrics([text], [], draft)
    if not is_decoded:
        draft.missing(*BAD_ENCODING)


def write_lyrics(texts: list[str], timed: list[TimedLine], draft: Draft) -> None:
    """Plain lyrics that only repeat the timed ones are left out."""
    sung = _letters("".join(words for _, words in timed))
    _write_timed(timed, draft)
    for text in texts:
        if _letters(text) == sung:
            continue
        if lines := _lrc_lines(text):
            _write_timed(lines, draft)
        else:
            draft.write(text)


def join_syllables(syllables: list[TimedLine]) -> list[TimedLine]:
    """Karaoke tags time each syllable and start each line with a break. Others time whole lines."""
    if not any(words.startswith(("\n", "\r")) for _, words in syllables):
        return syllables
    lines: list[tuple[float, list[str]]] = []
    for time, words in syllables:
        if not lines or words.startswith(("\n", "\r")):
            lines.append((time, []))
        lines[-1][1].append(words)
    return [(time, "".join(parts)) for time, parts in lines]


def _write_timed(lines: list[TimedLine], draft: Draft) -> None:
    ordered = sorted(lines, key=lambda line: line[0])
    # A line and its translation start together.
    ends = dict(pairwise(time for time, _ in ordered))
    for time, words in ordered:
        if words.strip():
            end = ends[time] if ends.get(time, time) > time else None
            draft.write(words.strip(), "caption", time=round(time, 3), end_time=end and round(end, 3))


def _lrc_fields(text: str) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in LRC_HEADER.findall("\n".join(text.splitlines()))}


def _lrc_lines(text: str) -> list[TimedLine]:
    """Nothing, unless the first line of words has a time. A line without one goes with the line before it."""
    offset = _lrc_fields(text).get("offset", "")
    early = int(offset) / 1000 if re.fullmatch(r"[-+]?\d{1,9}", offset) else 0
    verses: list[tuple[str, list[str]]] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if found := LRC_LINE.fullmatch(line):
            verses.append((found["times"], [found["words"]]))
        elif not LRC_HEADER.fullmatch(line):
            if not verses:
                return []
            verses[-1][1].append(line)
    return [
        (max(0, int(minutes) * 60 + float(f"{seconds}.{fraction}") - early), WORD_TIME.sub("", "\n".join(lines)))
        for times, lines in verses
        for minutes, seconds, fraction in LRC_TIME.findall(times)
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
