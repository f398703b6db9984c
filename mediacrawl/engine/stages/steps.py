"""For each slow stage: which step a record needs next, and what that step's result adds to its layer."""

from typing import NamedTuple, Protocol

from msgspec.structs import replace

from mediacrawl.settings import Settings
from mediacrawl.store.layers import PictureText, Speech, StageLayer
from mediacrawl_extractors import (
    ReadPicture,
    Record,
    StageRequest,
    StageResult,
    Transcribe,
    may_hold_speech,
    may_show_text,
)

# Raise one when its stage would give other results. Records then go through it again.
SPEECH_VERSION = PICTURE_TEXT_VERSION = 1


class Step(NamedTuple):
    request: StageRequest
    # The time of the keyframe that it reads. None means the resource itself.
    frame: float | None = None


class Stage(Protocol):
    # As progress shows it.
    name: str

    def blank(self) -> StageLayer:
        """Its layer before any step."""

    def next_step(self, record: Record, layer: StageLayer) -> Step | None:
        """`record` is without any stage's layer."""

    def advanced(self, layer: StageLayer, step: Step, result: StageResult) -> StageLayer: ...


class SpeechStage:
    name = "speech"

    def __init__(self, settings: Settings) -> None:
        self._model = settings.speech_model

    def blank(self) -> Speech:
        # A folder's path says something of this machine, and its name is enough.
        name = self._model.replace("\\", "/").rstrip("/").split("/")
        return Speech("/".join(name[-1:] if name[2:] else name), made_with=f"{SPEECH_VERSION} {self._model}")

    def next_step(self, record: Record, layer: StageLayer) -> Step | None:
        assert isinstance(layer, Speech)
        if layer.resume_at is None or not may_hold_speech(record):
            return None
        return Step(Transcribe(self._model, layer.resume_at, layer.language or record.language))

    def advanced(self, layer: StageLayer, step: Step, result: StageResult) -> Speech:
        assert isinstance(layer, Speech)
        return replace(layer, cues=layer.cues + result.cues, resume_at=result.next_start)


class PictureTextStage:
    name = "picture text"

    def __init__(self, settings: Settings) -> None:
        self._request = ReadPicture(tuple(settings.ocr_languages))

    def blank(self) -> PictureText:
        return PictureText(made_with=" ".join([str(PICTURE_TEXT_VERSION), *self._request.ocr_languages]))

    def next_step(self, record: Record, layer: StageLayer) -> Step | None:
        assert isinstance(layer, PictureText)
        if record.video:
            unread = (frame.time for frame in record.video.keyframes if round(frame.time * 1000) not in layer.texts)
            return next((Step(self._request, time) for time in unread), None)
        return Step(self._request) if may_show_text(record) and not layer.texts else None

    def advanced(self, layer: StageLayer, step: Step, result: StageResult) -> PictureText:
        assert isinstance(layer, PictureText)
        return replace(layer, texts=layer.texts | {round((step.frame or 0) * 1000): result.text})


def stages_of(settings: Settings) -> list[Stage]:
    stages: list[Stage] = [PictureTextStage(settings)] if settings.picture_text else []
    return [*stages, SpeechStage(settings)] if settings.transcribe else stages
