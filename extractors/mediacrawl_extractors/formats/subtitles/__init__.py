"""WebVTT and SubRip files."""

import re
from itertools import pairwise

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.subtitles.captions import Cue, plain_lines, write_cues
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.source import Source

# Hours, minutes, seconds and their fraction. The first and last may be left out.
CLOCK = r"(?:(\d{1,4}): ?)?(\d{1,3}): ?(\d{1,2})(?:[.,:](\d{1,9}))?"
TIMING = re.compile(rf"\s*(?:\d+\s+)?{CLOCK}\s*(?:-{{1,3}}|[–—]) ?>\s*{CLOCK}(?!\S)")
# Subtitles that were moved earlier can have times before zero.
NEGATIVE = re.compile(r"^-\d+:[\d:.,]+(?= ?-->)|(?<=--> )-\d+:[\d:.,]+", re.MULTILINE)
BROKEN_TIMING = re.compile(r"\s*-?\d+:\S*\s*-->")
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
    lines = NEGATIVE.sub("0:00", text).split("\n")
    cues = _cues(lines, named=header is not None)
    if broken := [line for line in lines if BROKEN_TIMING.match(line) and not TIMING.match(line)]:
        draft.missing("corrupt", f"the times of a caption cannot be read: {broken[0].strip()[:60]}")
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


def _cues(lines: list[str], named: bool) -> list[Cue]:
    """A cue runs from one line of times to the next: real files both drop and double the empty lines."""
    timings = {index: timing for index, line in enumerate(lines) if (timing := TIMING.match(line))}
    numbered = _last_line(lines[: min(timings, default=0)]).isdecimal()
    digits = 3 if _drops_leading_zeros([each[at] or "" for each in timings.values() for at in (4, 8)]) else 0
    cues = []
    for first, following in pairwise([*timings, len(lines)]):
        body = lines[first + 1 : following]
        if following < len(lines):
            body = _without_label(body, numbered, named)
        clocks = timings[first].groups("0")
        start, end = (_seconds(clocks[at : at + 4], digits) for at in (0, 4))
        cues.append(Cue(start, end, plain_lines("\n".join(body))))
    return cues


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
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction.zfill(digits)}")
