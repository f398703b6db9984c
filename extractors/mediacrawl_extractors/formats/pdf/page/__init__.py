"""A page as plain data: what the backend and OCR produce, and all that layout analysis sees."""

from msgspec import Struct, field

from mediacrawl_extractors.formats.pdf.page.geometry import Box, rotated
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.formats.pdf.page.tags import Tag


class Drawing(Struct):
    # Straight lines along or down the page, as thin boxes.
    rules: list[Box] = []
    # Filled rectangles, by their colour.
    fills: dict[tuple[int, ...], list[Box]] = {}
    # Curves and slanting lines, which tables lack and charts have.
    curves: list[Box] = []
    # Of all sizes.
    pictures: list[Box] = []

    def turned(self, turns: int) -> "Drawing":
        if not turns:
            return self
        fills = {colour: [rotated(box, turns) for box in boxes] for colour, boxes in self.fills.items()}
        rules, curves, pictures = (
            [rotated(box, turns) for box in it] for it in (self.rules, self.curves, self.pictures)
        )
        return Drawing(rules, fills, curves, pictures)


class OcrText(Struct):
    """The text and the rules that OCR found in a picture, placed on the page."""

    runs: list[TextRun]
    drawing: Drawing


class PageImage(Struct):
    box: Box
    # Its index on the page, after those of the forms that hold it. Empty if it is stored in several pieces.
    path: tuple[int, ...] = ()
    alt: str = ""
    # Whether it can be saved as the JPEG that the file holds. Checked only under --figures.
    is_jpeg: bool = False
    ocr: OcrText | None = None


class Page(Struct):
    number: int = 1
    box: Box = (0, 0, 0, 0)
    # The clockwise quarter turns that a viewer applies.
    rotation: int = 0
    # In the order in which they are drawn.
    runs: list[TextRun] = []
    # Heads, feet and watermarks that the file marks as such. They are not among the runs.
    furniture: list[TextRun] = []
    drawing: Drawing = field(default_factory=Drawing)
    # Without icons and backgrounds.
    images: list[PageImage] = []
    # By the `tag` of a run. Empty if the page is not tagged.
    tags: dict[int, Tag] = {}
    # Comments.
    annotations: list[str] = []
    # Whether the whole page is a picture of text, whether or not OCR has read it.
    is_scan: bool = False
    ocr: OcrText | None = None
