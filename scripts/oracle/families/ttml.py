"""TTML as ttconv (`pip install ttconv`) turns it into SubRip, since FFmpeg does not read it."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.oracle.comparison import Piece, tokens_of
from scripts.oracle.families import Family, Record
from scripts.oracle.families.recordings import CUE_SLACK, cues_in


class Ttml(Family):
    suffixes = (".ttml", ".dfxp")

    def run(self, paths: list[Path]) -> Iterator[Any]:
        for path in paths:
            with tempfile.TemporaryDirectory() as scratch:
                subrip = Path(scratch, "cues.srt")
                done = subprocess.run(
                    ["tt", "convert", "--itype", "TTML", "-i", path, "-o", subrip], capture_output=True
                )
                yield None if done.returncode else subrip.read_text("utf-8")

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        """ttconv gives the whole screen at each change, so a word counts when it first appears."""
        own, seen = _words_of(record), set()
        for start, words in cues_in(given):
            for word in tokens_of(words):
                if word not in seen:
                    seen.add(word)
                    yield Piece(word + "\n", "words")
                    if word in own and not own[word][0] - CUE_SLACK <= start <= own[word][1]:
                        yield Piece(f"at{start:g}\n", "time")

    def told(self, record: Record) -> str:
        return "\n".join(_words_of(record))


def _words_of(record: Record) -> dict[str, tuple[float, float]]:
    """Each with the times of the first cue that has it."""
    text, words = record["text"] or "", dict[str, tuple[float, float]]()
    for cue in record["segments"] or [{"start": 0, "end": len(text)}]:
        for word in tokens_of(text[cue["start"] : cue["end"]]):
            words.setdefault(word, (cue.get("time", 0), cue.get("end_time", float("inf"))))
    return words


FAMILY = Ttml()
