"""The stage of --transcribe."""

from collections import Counter
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import replace

from mediacrawl.stages import Stage, StageLayer, Step
from mediacrawl_extractors import Problem, Record, Segment, Transcript, Writer, may_hold_speech


class Cue(Struct, array_like=True):
    time: float
    end_time: float
    text: str
    language: str


# A piece's cues, and where the next piece starts if there is one.
Heard = tuple[list[Cue], float | None]


class Speech(StageLayer):
    model: str
    cues: list[Cue] = []
    # Where the recording is still to be heard from.
    resume_at: float | None = 0

    def apply(self, record: Record) -> None:
        if record.text:
            return
        if self.resume_at is not None and not self.problem:
            problem = Problem("unfinished", "the same command with --transcribe continues it")
            self._report(record, "its transcript is not finished", problem)
            return
        self._report(record, "its speech could not be recognized", self.problem)
        writer, record.segments = Writer(lambda url, text: None), []
        for cue in self.cues:
            writer.enter(None, cue.time)
            writer.add_plain(cue.text)
            start = writer.blocks[-1].start
            record.segments.append(Segment("caption", start, writer.length, None, None, cue.time, cue.end_time))
        if self.cues:
            record.text, record.blocks = writer.text(), writer.blocks
            record.transcript, record.language = Transcript("speech", self.model), self.language

    @property
    def language(self) -> str | None:
        """That of most of the words. Whisper has a few codes that are not ISO 639-1."""
        lengths: Counter[str] = Counter()
        for cue in self.cues:
            lengths[cue.language] += len(cue.text)
        found = max(lengths, key=lengths.__getitem__, default="")
        return {"jw": "jv", "yue": "zh", "haw": None}.get(found, found or None)


class SpeechStage(Stage[Speech]):
    name, layer = "speech", Speech
    switch, options = "transcribe", ("speech_model",)
    takes, kinds = ("sound",), ("audio", "video")
    extra = "speech"
    needs = {"faster_whisper": "faster-whisper", "safetensors": "safetensors"}
    function = "mediacrawl.stages.speech.recognition:transcribe"

    def prepare(self) -> dict[str, Any]:
        from mediacrawl.stages.speech.model import provide_model

        return {"folder": str(provide_model(self.settings.speech_model))}

    def blank(self) -> Speech:
        # A folder's path says something of this machine, and its name is enough.
        name = self.settings.speech_model.replace("\\", "/").rstrip("/").split("/")
        return Speech("/".join(name[-1:] if name[2:] else name), made_with=self.made_with)

    def next_step(self, record: Record, layer: Speech) -> Step | None:
        # A page's transcript does not hide a half-made one, which would stay unfinished for good.
        is_begun = layer.resume_at and record.transcript == Transcript("page")
        if layer.resume_at is None or not (is_begun or may_hold_speech(record)):
            return None
        return Step("sound", {"start": layer.resume_at, "language": layer.language or record.language})

    def advanced(self, layer: Speech, step: Step, value: Any) -> Speech:
        cues, next_start = convert(value, Heard)
        return replace(layer, cues=layer.cues + cues, resume_at=next_start)
