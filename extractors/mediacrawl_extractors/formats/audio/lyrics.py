"""Writes lyrics as text, and synchronized ones as timed segments."""

import re

from mediacrawl_extractors.draft import Draft

# When it is sung, and the words. An empty line only ends the one before it.
TimedLine = tuple[float, str]

LRC_TIME = re.compile(r"\[(\d{1,4}):(\d\d(?:\.\d{1,3})?)\]")
LRC_LINE = re.compile(r"((?:\[\d{1,4}:\d\d(?:\.\d{1,3})?\]){1,32})(.*)")
LRC_HEADER = re.compile(r"\[\w+:.*\]")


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
    for (time, words), end in zip(ordered, [*(time for time, _ in ordered[1:]), None], strict=False):
        if words.strip():
            draft.write(words.strip(), "caption", time=round(time, 3), end_time=end and round(end, 3))


def _lrc_lines(text: str) -> list[TimedLine]:
    """Nothing, unless every line of words has a time."""
    lines: list[TimedLine] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if found := LRC_LINE.fullmatch(line):
            lines += [(int(minutes) * 60 + float(seconds), found[2]) for minutes, seconds in LRC_TIME.findall(found[1])]
        elif not LRC_HEADER.fullmatch(line):
            return []
    return lines


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
