"""The slow stages, which add to a record that is stored already: speech, and text in pictures."""

from collections.abc import Callable

from msgspec import Struct

from mediacrawl_extractors.model import Problem

# Called while long work advances, with the seconds that its next step may take beyond the usual limit.
Allow = Callable[[float], None]


class Transcribe(Struct, tag=True):
    """Asks for one piece of a recording."""

    # A hub model's name or a folder. By the time a worker process has it, a CTranslate2 folder.
    model: str
    start: float = 0
    # What to take the language for where the sound leaves doubt.
    language: str | None = None
    # Whether the input is a video's sound alone, whose timestamps count from the video's start.
    is_rebased: bool = False


class ReadPicture(Struct, tag=True):
    ocr_languages: tuple[str, ...] = ()


StageRequest = Transcribe | ReadPicture


class Cue(Struct, array_like=True):
    time: float
    end_time: float
    text: str
    language: str

    @property
    def times(self) -> tuple[float, float]:
        return self.time, self.end_time


class StageResult(Struct, tag=True):
    cues: list[Cue] = []
    # Where the recording's next piece starts, if there is one.
    next_start: float | None = None
    text: str = ""
    problem: Problem | None = None
