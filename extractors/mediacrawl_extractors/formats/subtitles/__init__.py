"""WebVTT, SubRip and SubViewer files."""

import re
from itertools import pairwise

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.subtitles.captions import Cue, is_animated, plain_lines, write_cues
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.source import Source

# Hours, minutes, seconds and their fraction. The first and last may be left out.
CLOCK = r"(?:(\d{1,4}): ?)?(\d{1,3}): ?(\d{1,2})(?:[.,:](\d{1,9}))?"
# More than a time of day, which may be among a caption's words: "9:00 -> 17:00".
WHOLE = r"\d{1,4}: ?\d\d?[:.,] ?[\d:.,]{2,12}"
TIMING = re.compile(rf"\s*(?:\d+\s+)?{CLOCK}\s*(?:-->|(?:-{{1,3}}|[–—]) ?>(?=\s*{WHOLE}))\s*{CLOCK}(?!\S)")
# A mistyped line of times has a true arrow beside one whole time, or anything like an arrow between two.
MISTYPED = re.compile(
    rf"\s*+(?=(?:{WHOLE} *-->|\S{{1,40}} *--> *{WHOLE}|{WHOLE}[,.]\d{{3}}[-–—→> ]+{WHOLE}\s*$))"
    r"([^-–—→> ]*)[-–—→> ]+(\S*)"
)
SUBVIEWER_TIMING = re.compile(r"^(\d+:\d\d:\d\d\.\d+),(?=\d+:\d\d:\d\d\.\d+ *$)", re.MULTILINE)
# Subtitles that were moved earlier can have times before zero.
NEGATIVE = re.compile(r"^-\d+:[\d:.,]+(?= ?-->)|(?<=--> )-\d+:[\d:.,]+", re.MULTILINE)
# WebVTT's comments and settings, each of which runs to an empty line.
ASIDE = re.compile(r"(?<=\n\n)(?:NOTE(?=\s)|(?:STYLE|REGION)[ \t]*(?=\n)).*(?:\n(?!.*-->).+)*")
SIGNATURE = re.compile(r"^[ \t]*WEBVTT\b.*(?:\n(?!.*-->).+)*", re.MULTILINE | re.IGNORECASE)
FEWEST_SHORT_FRACTIONS = 5
HEADER_FIELD = re.compile(r"^([\w-]+) ?[:=](.+)", re.MULTILINE)


def read(source: Source, draft: Draft) -> None:
    write_cues(read_subtitles(source, draft)[0], draft)


def read_subtitles(source: Source, draft: Draft) -> tuple[list[Cue], dict[str, str]]:
    """The cues, and the fields of a WebVTT header by their names in lower case. `draft` is told what is missing."""
    decoded, is_decoded = read_text(source)
    text = re.sub(r"\r\r\n|\r\n?", "\n", decoded.replace("\ufeff", ""))
    header = SIGNATURE.search(text)
    fields = _read_header(header[0], draft) if header else {}
    if header:
        text = ASIDE.sub("", SIGNATURE.sub("", text))
    lines = SUBVIEWER_TIMING.sub(r"\1 --> ", NEGATIVE.sub("0:00", text)).split("\n")
    cues = _cues(lines, header is not None, draft)
    if cues and not cues[-1].lines and not text.endswith("\n"):
        draft.missing("corrupt", "it is cut short: its last caption has no text")
    if not cues and text.strip():
        draft.write(text)
        draft.missing("corrupt", "it has no line of times, such as 00:00:01,000 --> 00:00:02,500")
    if not is_decoded:
        draft.missing(*BAD_ENCODING)
    return cues, fields


def _read_header(header: str, draft: Draft) -> dict[str, str]:
    if fields := {name.lower(): value.strip() for name, value in HEADER_FIELD.findall(header)}:
        draft.record.raw["header"] = fields
        draft.record.language = fields.get("language")
    return fields


def _cues(lines: list[str], named: bool, draft: Draft) -> list[Cue]:
    """A cue runs from one line of times to the next: real files both drop and double the empty lines."""
    timings = {index: clocks for index, line in enumerate(lines) if (clocks := _clocks(line))}
    opening = lines[: min(timings, default=0)]
    numbered = _last_line(opening).isdecimal()
    if timings and not named:
        draft.hide(" ".join(_without_label(["", *opening], numbered, named)))
    if broken := next((lines[index] for index, clocks in timings.items() if not all(clocks)), None):
        draft.missing("corrupt", f"the times of a caption cannot be read: {broken.strip()[:60]}")
    digits = 3 if _drops_leading_zeros([clock[3] for pair in timings.values() for clock in pair if clock]) else 0
    cues: list[Cue] = []
    for first, following in pairwise([*timings, len(lines)]):
        body = lines[first + 1 : following]
        if following < len(lines):
            body = _without_label(body, numbered, named)
        start, end = (_seconds(clock, digits) if clock else None for clock in timings[first])
        if start is None:
            start = (cues[-1].end or cues[-1].start) if cues else 0
        marked_up = "\n".join(body)
        cues.append(Cue(start, end, plain_lines(marked_up), is_animated(marked_up)))
    return cues


def _clocks(line: str) -> list[tuple[str, ...]]:
    """The parts of the start and of the end, if it is a line of times. A time that cannot be read has no parts."""
    if timing := TIMING.match(line):
        return [timing.groups("")[:4], timing.groups("")[4:]]
    sides = mistyped.groups() if (mistyped := MISTYPED.match(line)) else ()
    return [clock.groups("") if (clock := re.fullmatch(CLOCK, side)) else () for side in sides]


def _drops_leading_zeros(fractions: list[str]) -> bool:
    """Some programs write 84 milliseconds as ",84". That gives more short fractions than a hand would type."""
    short, full = (sum(len(each) in lengths for each in fractions) for lengths in ((1, 2), (3,)))
    return FEWEST_SHORT_FRACTIONS <= short < full / 2


def _without_label(body: list[str], numbered: bool, named: bool) -> list[str]:
    """Drops the next cue's number or, in WebVTT, its name."""
    last = max((index for index, line in enumerate(body) if line.strip()), default=0)
    set_apart = last > 0 and not body[last - 1].strip()
    leads_on = set_apart and last == len(body) - 1
    is_number = _last_line(body).isdecimal() and (leads_on or (numbered and (set_apart or last == len(body) - 1)))
    return body[:last] if is_number or (named and leads_on) else body


def _last_line(lines: list[str]) -> str:
    return next((line.strip() for line in reversed(lines) if line.strip()), "")


def _seconds(clock: tuple[str, ...], digits: int) -> float:
    hours, minutes, seconds, fraction = clock
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction.zfill(digits)}")
