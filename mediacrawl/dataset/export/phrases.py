"""What is said in a recording or a video, and when."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from mediacrawl_extractors import Record

LAST_CUE_SECONDS = 5


class Phrase(NamedTuple):
    start: float
    end: float
    text: str

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Phrases:
    def __init__(self, record: Record) -> None:
        text, segments = record.text or "", record.segments if record.kind in ("audio", "video") else []
        cues = [(cue.time, cue.end_time, text[cue.start : cue.end]) for cue in segments if cue.time is not None]
        cues.sort(key=lambda cue: cue[0])
        # A line of lyrics states only its start.
        nexts = [time for time, _, _ in cues[1:]] + [time + LAST_CUE_SECONDS for time, _, _ in cues[-1:]]
        self.in_order = [
            Phrase(time, end or following, words)
            for (time, end, words), following in zip(cues, nexts, strict=True)
            if words
        ]
        self._by_middle = sorted(self.in_order, key=lambda phrase: phrase.middle)

    def within(self, start: float, end: float) -> str:
        """The words of the phrases whose middle lies between these times."""
        first, after = (bisect_left(self._by_middle, time, key=lambda it: it.middle) for time in (start, end))
        return joined(sorted(self._by_middle[first:after]))

    def around(self, time: float) -> str:
        begun = bisect_right(self.in_order, time, key=lambda phrase: phrase.start)
        return joined([phrase for phrase in self.in_order[begun - 1 : begun] if phrase.end >= time])


def joined(phrases: list[Phrase]) -> str:
    return " ".join(word for phrase in phrases for word in phrase.text.split())
