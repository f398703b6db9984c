"""The stage of --picture-text."""

from typing import Any

from msgspec.structs import replace

from mediacrawl.stages import Stage, StageLayer, Step
from mediacrawl_extractors import Block, Problem, Record, is_raster_picture

NO_VIETNAMESE = Problem(
    "missing_program", "install Tesseract's Vietnamese pack (tesseract-ocr-vie), and run with --ocr-languages vie"
)


class PictureText(StageLayer):
    # By each keyframe's time in milliseconds. A picture's own is at 0.
    texts: dict[int, str] = {}
    lacks_letters: bool = False
    # What other options or another version read, in the pictures that have not been read again.
    earlier: dict[int, str] = {}

    def apply(self, record: Record) -> None:
        self._report(record, "the text in its pictures could not be read", self.problem)
        self._report(record, "Vietnamese letters may be missing", NO_VIETNAMESE if self.lacks_letters else None)
        texts = self.earlier | self.texts
        if record.video:
            frames = [replace(it, text=texts.get(round(it.time * 1000)) or None) for it in record.video.keyframes]
            record.video = replace(record.video, keyframes=frames)
        elif not record.text and (text := texts.get(0)):
            record.text, record.blocks = text, [Block("paragraph", 0, len(text))]


class PictureTextStage(Stage[PictureText]):
    name, layer = "picture text", PictureText
    version = 2
    switch, options = "picture_text", ("ocr_languages",)
    takes, kinds = ("pictures",), ("image", "video")
    extra = "picture-text"
    needs = {"rapidocr": "rapidocr", "onnxruntime": "onnxruntime"}
    function = "mediacrawl.stages.picture_text.recognition:read_picture"

    def succeeding(self, old: PictureText) -> PictureText:
        return replace(self.blank(), earlier=old.earlier | old.texts)

    def next_step(self, record: Record, layer: PictureText) -> Step | None:
        arguments = {"languages": list(self.settings.ocr_languages)}
        if record.video:
            unread = (frame.time for frame in record.video.keyframes if round(frame.time * 1000) not in layer.texts)
            return next((Step("pictures", arguments, time) for time in unread), None)
        # A scan has its text from its reader.
        return Step("pictures", arguments) if is_raster_picture(record) and not (record.text or layer.texts) else None

    def advanced(self, layer: PictureText, step: Step, value: Any) -> PictureText:
        (text, lacks_letters), time = value, round((step.frame or 0) * 1000)
        return replace(
            layer,
            texts=layer.texts | {time: text},
            lacks_letters=layer.lacks_letters or lacks_letters,
            earlier={other: old for other, old in layer.earlier.items() if other != time},
        )
