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
    # The name of its sound track, if there are several.
    track: str | None = None


class Heard(Struct, array_like=True):
    """In one piece of a recording."""

    cues: list[Cue]
    next_start: float | None
    # The sound tracks that could not be decoded.
    unheard: list[str] = []
    track_count: int = 0


class Speech(StageLayer):
    model: str
    cues: list[Cue] = []
    # Where the recording is still to be heard from.
    resume_at: float | None = 0
    unheard: list[str] = []
    # How many sound tracks the file had. A stream may offer more than were fetched.
    track_count: int = 0
    # Another model's transcript, which is shown until this one is whole.
    earlier: "Speech | None" = None

    def apply(self, record: Record) -> None:
        if record.text:
            return
        is_unfinished = self.resume_at is not None and not self.problem
        if is_unfinished:
            problem = Problem("unfinished", "the same command with --transcribe continues it")
            self._report(record, "its transcript is not finished", problem)
        self._report(record, "its speech could not be recognized", self.problem)
        if self.unheard:
            self._report(record, "a sound track could not be heard", Problem("unsupported", ", ".join(self.unheard)))
        if record.audio and 0 < self.track_count < (offered := record.audio.sound_tracks or 0):
            problem = Problem("unsupported", f"only {self.track_count} of the stream's {offered} was fetched")
            self._report(record, "a sound track could not be heard", problem)
        if self.earlier or not is_unfinished:
            (self.earlier or self).write(record)

    def write(self, record: Record) -> None:
        writer, record.segments = Writer(lambda url, text: None), []
        for cue in self._in_order():
            writer.enter(None, cue.time)
            writer.add_plain(cue.text)
            start = writer.blocks[-1].start
            record.segments.append(Segment("caption", start, writer.length, None, cue.track, cue.time, cue.end_time))
        if self.cues:
            record.text, record.blocks = writer.text(), writer.blocks
            record.transcript, record.language = Transcript("speech", self.model), self.language

    def _in_order(self) -> list[Cue]:
        """Tracks in one language are one conversation. A dubbed track follows them."""
        languages = {track: _language_of(cues) for track, cues in self._by_track().items()}
        order = list(languages.values())
        return sorted(self.cues, key=lambda cue: (order.index(languages[cue.track]), cue.time))

    def _by_track(self) -> dict[str | None, list[Cue]]:
        tracks: dict[str | None, list[Cue]] = {}
        for cue in self.cues:
            tracks.setdefault(cue.track, []).append(cue)
        return tracks

    @property
    def language(self) -> str | None:
        return _language_of(next(iter(self._by_track().values()), []))


def _language_of(cues: list[Cue]) -> str | None:
    """That of most of the words. Whisper has a few codes that are not ISO 639-1."""
    lengths: Counter[str] = Counter()
    for cue in cues:
        lengths[cue.language] += len(cue.text)
    found = max(lengths, key=lengths.__getitem__, default="")
    return {"jw": "jv", "yue": "zh", "haw": None}.get(found, found or None)


class SpeechStage(Stage[Speech]):
    name, layer = "speech", Speech
    version = 2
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

    def succeeding(self, old: Speech) -> Speech:
        earlier = old.earlier or old
        return replace(self.blank(), earlier=earlier if earlier.cues else None)

    def next_step(self, record: Record, layer: Speech) -> Step | None:
        # A page's transcript does not hide a half-made one, which would stay unfinished for good.
        is_begun = layer.resume_at and record.transcript == Transcript("page")
        if layer.resume_at is None or not (is_begun or may_hold_speech(record)):
            return None
        return Step("sound", {"start": layer.resume_at, "language": layer.language or record.language})

    def advanced(self, layer: Speech, step: Step, value: Any) -> Speech:
        heard = convert(value, Heard)
        return replace(
            layer,
            cues=layer.cues + heard.cues,
            resume_at=heard.next_start,
            unheard=sorted({*layer.unheard, *heard.unheard}),
            track_count=heard.track_count,
            earlier=None if heard.next_start is None else layer.earlier,
        )
