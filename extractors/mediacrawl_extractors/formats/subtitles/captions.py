"""Timed lines of text, from a subtitle file or a video's track: their markup removed, and each said once."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

from mediacrawl_extractors.draft import Draft

# Only the tags that subtitles use, since people also type such things as "<sighs>" and "a < b".
TAG = re.compile(
    r"</?(?:[bciuspv]|em|strong|font|span|lang|ruby|rt)(?:[.\s][^<>]*)?>|<\d+:[\d:.,]+>|\{(?:\\|[ycfsp]:)[^{}]*\}",
    re.IGNORECASE,
)
LINE_BREAK = re.compile(r"<(?i:br)\s*/?>|\\N")
# Ruby gives the pronunciation of the characters before it.
RUBY_TEXT = re.compile(r"<rt(?:\.[^<>]*)?>[^<>]*")
ENTITY = re.compile(r"&#?\w{1,32};")
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
# Seconds. A cue that comes this soon after another may be carrying its lines on.
ROLLING_GAP = 0.02
# No screen holds more lines of captions than this.
MAX_ROLLING_LINES = 15


@dataclass
class Cue:
    start: float
    end: float | None
    lines: list[str]


def plain_lines(marked_up: str) -> list[str]:
    text = TAG.sub("", RUBY_TEXT.sub("", LINE_BREAK.sub("\n", marked_up))).replace("\\h", " ")
    text = DIRECTION_MARKS.sub("", ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


def write_cues(cues: Iterable[Cue], draft: Draft, name: str | None = None) -> None:
    for cue in _said_once(sorted((cue for cue in cues if cue.lines), key=lambda cue: cue.start)):
        end = None if cue.end is None or cue.end < cue.start else round(cue.end, 3)
        draft.write("\n".join(cue.lines), "caption", name=name, time=round(cue.start, 3), end_time=end)


def _said_once(cues: list[Cue]) -> list[Cue]:
    """Live and automatic captions roll: each cue repeats the last lines of the one before."""
    said: list[Cue] = []
    for index, cue in enumerate(cues):
        repeated = _repeated_lines(cues[index - 1], cue) if index else 0
        if repeated < len(cue.lines):
            said.append(Cue(cue.start, cue.end, cue.lines[repeated:]))
        elif cue.end is not None:
            said[-1].end = max(said[-1].end or 0, cue.end)
    return said


def _repeated_lines(before: Cue, cue: Cue) -> int:
    if before.end is None or cue.start > before.end + ROLLING_GAP:
        return 0
    most = min(len(before.lines), len(cue.lines), MAX_ROLLING_LINES)
    return next((count for count in range(most, 0, -1) if before.lines[-count:] == cue.lines[:count]), 0)
