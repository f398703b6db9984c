"""The subtitles of desktop players: SubStation Alpha (ASS), SAMI, MicroDVD and MPL2."""

import re
from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.subtitles.captions import Cue, ass_lines, is_animated, plain_lines, write_cues
from mediacrawl_extractors.formats.subtitles.ttml_timing import clock_seconds
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.source import Source

ASS_FIELDS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"
SAMI_SYNC = re.compile(r"<sync\s(?>[^<>]*?start\s*=\s*[\"']?(\d{1,12}))[^<>]*>", re.IGNORECASE)
SAMI_PARAGRAPH = re.compile(r"<p\b[^<>]*>", re.IGNORECASE)
SAMI_MARKUP = re.compile(r"<!--[^<>]*-->|</(?:sync|body|sami)>", re.IGNORECASE)
# MicroDVD counts frames between braces, and MPL2 tenths of a second between brackets.
COUNTS = re.compile(r"^[ \t]*[\[{](\d{1,12})[\]}][\[{](\d{0,12})[\]}]", re.MULTILINE)
# A bar starts a line, and a slash at its start sets it in italics.
COUNTED_LINE = re.compile(r"(?:^|\|)/?")
FRAME_RATE = re.compile(r"\s*([1-9]\d{0,2}(?:[.,]\d+)?)\s*")
USUAL_FRAME_RATE = 23.976


def read(source: Source, draft: Draft) -> None:
    text, is_decoded = read_text(source)
    cues = {"text/x-ssa": _ass, "text/x-sami": _sami}.get(draft.record.mime or "", _counted)
    write_cues(cues("\n".join(text.replace("\ufeff", "").splitlines()), draft), draft)
    if not is_decoded:
        draft.missing(*BAD_ENCODING)


def _ass(text: str, draft: Draft) -> Iterator[Cue]:
    names, events = ASS_FIELDS.split(","), []
    for line in text.split("\n"):
        label, _, value = line.partition(":")
        match label.strip().lower():
            case "title" if not value.strip().startswith(("Default Aegisub", "<untitled>")):
                draft.record.title = value
            case "format" if value.rstrip().lower().endswith("text"):
                names = value.lower().replace(" ", "").split(",")
            case "comment" | "dialogue" as kind:
                events.append((kind, dict(zip(names, value.split(",", len(names) - 1), strict=False))))
    # Aegisub's karaoke effects turn a line into a comment, and show it as many pieces with the effect "fx".
    sung = {fields.get("style") for kind, fields in events if (kind, fields.get("effect")) == ("comment", "karaoke")}
    in_pieces = sung & {fields.get("style") for _, fields in events if fields.get("effect") == "fx"}
    for kind, fields in events:
        effect, words = fields.get("effect") if fields.get("style") in in_pieces else "", fields.get("text", "")
        if kind == "comment" and effect != "karaoke":
            draft.hide(" ".join(ass_lines(words, draft)))
        elif effect != "fx":
            start, end = (clock_seconds(fields.get(name, "").strip()) for name in ("start", "end"))
            if start is None or "text" not in fields:
                draft.missing("corrupt", "a line of dialogue lacks its start or its text")
            yield Cue(start or 0, end, ass_lines(words, draft), is_animated(words))


def _sami(text: str, draft: Draft) -> Iterator[Cue]:
    """A caption lasts until a later one. Each language may have a run of its own, from the start."""
    _, *parts = SAMI_SYNC.split(SAMI_MARKUP.sub("", text))
    if not parts:
        raise Corrupt("it has no caption with a time")
    starts = [int(count) / 1000 for count in parts[::2]]
    for start, end, body in zip(starts, [*starts[1:], 0], parts[1::2], strict=False):
        yield Cue(start, end if end > start else None, plain_lines(SAMI_PARAGRAPH.sub("\n", " ".join(body.split()))))


def _counted(text: str, draft: Draft) -> Iterator[Cue]:
    _, *parts = COUNTS.split(text)
    rate = 10.0
    if draft.record.mime == "text/x-microdvd" and parts:
        if int(parts[0]) <= 1 and (stated := FRAME_RATE.fullmatch(parts[2])):
            rate, parts = float(stated[1].replace(",", ".")), parts[3:]
        else:
            rate = USUAL_FRAME_RATE
            draft.missing("unsupported", f"it counts frames and states no rate, so its times assume {rate} a second")
    for start, end, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield Cue(int(start) / rate, int(end) / rate if end else None, plain_lines(COUNTED_LINE.sub("\n", body)))
