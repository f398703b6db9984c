"""Timed lines of text, from a subtitle file or a video's track: their markup removed, and each said once."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.draft import Draft

# Only the tags that subtitles use, since people also type such things as "<sighs>" and "a < b".
TAG = re.compile(
    r"</?(?:[bciuspv]|em|strong|font|span|lang|ruby|rt|su[bp])(?:[.\s][^<>]*)?>|<\d+:[\d:.,]+>|\{(?:\\|[ycfsp]:)[^{}]*\}",
    re.IGNORECASE,
)
LINE_BREAK = re.compile(r"<(?i:br)\s*/?>|\[br\]|\\N")
SHIFTED = re.compile(r"<su([bp])>([^<>]*)</su[bp]>", re.IGNORECASE)
# In ASS, braces hold styles and notes, and the style \p1 turns what follows into the outline of a shape.
ASS_DRAWING = re.compile(r"\{(?=[^{}]*\\p[1-9])[^{}]*\}[^{]*")
ASS_BRACES = re.compile(r"\{([^{}\\]*+)[^{}]*\}")
# Ruby gives the pronunciation of the characters before it.
RUBY_TEXT = re.compile(r"<rt(?:\.[^<>]*)?>[^<>]*")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>\s][^<>]*)>")
ENTITY = re.compile(r"&#?\w{1,32};")
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
# Seconds. A cue that comes this soon after another may be carrying its lines on.
ROLLING_GAP = 0.02
# Seconds. No one can read a shorter cue: it only keeps the screen steady.
FLASH = 0.05
# Seconds. The longest that a word takes to say.
WORD = 1
# No screen holds more lines of captions than this.
MAX_ROLLING_LINES = 15


@dataclass
class Cue:
    start: float
    end: float | None
    lines: list[str]
    # Its format or its effects cut cues in parts, so it may be the rest of one with the same lines.
    may_continue: bool = False


def plain_lines(marked_up: str) -> list[str]:
    text = SHIFTED.sub(lambda found: (raised if found[1] in "pP" else lowered)(found[2]), marked_up)
    text = TAG.sub("", RUBY_TEXT.sub("", _with_speakers(LINE_BREAK.sub("\n", text)))).replace("\\h", " ")
    text = DIRECTION_MARKS.sub("", ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


def is_animated(marked_up: str) -> bool:
    """Whether it may be one of many copies that move a sign, or that light up one word after another."""
    lines = marked_up.split("\n") if "<" in marked_up or "{" in marked_up else []
    return any("\\pos(" in line or sum(bool(piece.strip()) for piece in TAG.split(line)) > 1 for line in lines)


def ass_lines(dialogue: str, draft: Draft | None = None) -> list[str]:
    """`draft` gets the notes, which players hide."""
    if draft:
        draft.hide(" ".join(ASS_BRACES.findall(dialogue)))
    return plain_lines(ASS_BRACES.sub("", ASS_DRAWING.sub("", dialogue)).replace("\\n", " "))


def _with_speakers(marked_up: str) -> str:
    """WebVTT names a speaker in a tag. Each gets a line, which opens with the name."""
    text, *voices = VOICE.split(marked_up)
    speaker = None
    for name, words in zip(voices[::2], voices[1::2], strict=True):
        text += words if name == speaker else "\n" + spoken_by(name, TAG.sub("", RUBY_TEXT.sub("", words)))
        speaker = name
    return text


def spoken_by(name: str, words: str) -> str:
    label = f"{name.strip()}:"
    is_needless = not words.strip() or words.lstrip().casefold().startswith(label.casefold())
    return words if is_needless else f"{label} {words.lstrip()}"


def write_cues(cues: Iterable[Cue], draft: Draft, name: str | None = None, may_roll_anywhere: bool = False) -> None:
    in_order = _grown(sorted((cue for cue in cues if cue.lines), key=lambda cue: cue.start))
    for cue in _whole(_unrolled(in_order) if may_roll_anywhere or _roll(in_order) else in_order):
        end = None if cue.end is None or cue.end < cue.start else round(cue.end, 3)
        draft.write("\n".join(cue.lines), "caption", name=name, time=round(cue.start, 3), end_time=end)


def _grown(cues: list[Cue]) -> list[Cue]:
    """Live captions may come word by word, each cue a little longer than the last. Such a run becomes one."""
    said = cues[:1]
    for before, cue in pairwise(cues):
        is_longer = cue.lines[-1].startswith(before.lines[-1] + " ") and cue.lines[:-1] == before.lines[:-1]
        if is_longer and before.end and abs(cue.start - before.end) <= ROLLING_GAP and cue.start - before.start < WORD:
            said[-1] = replace(cue, start=said[-1].start)
        else:
            said.append(cue)
    return said


def _whole(cues: list[Cue]) -> list[Cue]:
    """Joins the copies and the parts of one cue. Words that are said again, even at once, stay."""
    said: list[Cue] = []
    latest: dict[tuple[str, ...], Cue] = {}
    for cue in cues:
        before = latest.get(lines := tuple(cue.lines))
        if before and _is_part_of(cue, before):
            before.end = max(before.end or 0, cue.end or 0) or None
            before.may_continue = cue.may_continue
        else:
            said.append(replace(cue))
            latest[lines] = said[-1]
    return said


def _is_part_of(cue: Cue, before: Cue) -> bool:
    if before.end is None or cue.end is None:
        return cue.start == before.start
    is_sequel = cue.may_continue or before.may_continue or cue.end - cue.start <= FLASH
    return cue.start == before.start or (is_sequel and cue.start <= before.end + ROLLING_GAP) or cue.end <= before.end


def _roll(cues: list[Cue]) -> bool:
    """Live and automatic captions roll: cue after cue repeats the last lines of the one before, and adds to them."""
    touching = [(a, b) for a, b in pairwise(cues) if a.end is not None and b.start <= a.end + ROLLING_GAP]
    # A song's refrain may end one cue and start the next too, so the same words count once.
    carried = {b.lines[0] for a, b in touching if 0 < _repeated_lines(a, b) < len(b.lines)}
    return 4 * len(carried) > len(touching)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    said: list[Cue] = []
    for index, cue in enumerate(cues):
        repeated = _repeated_lines(cues[index - 1], cue) if index else 0
        if repeated < len(cue.lines):
            said.append(replace(cue, lines=cue.lines[repeated:]))
        elif cue.end is not None:
            said[-1].end = max(said[-1].end or 0, cue.end)
    return said


def _repeated_lines(before: Cue, cue: Cue) -> int:
    if before.end is None or cue.start > before.end + ROLLING_GAP:
        return 0
    most = min(len(before.lines), len(cue.lines), MAX_ROLLING_LINES)
    return next((count for count in range(most, 0, -1) if before.lines[-count:] == cue.lines[:count]), 0)
