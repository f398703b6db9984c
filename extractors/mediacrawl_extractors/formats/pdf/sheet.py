"""A page as it is kept until the whole document has been read."""

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.layout import Item
from mediacrawl_extractors.formats.pdf.paragraphs import Paragraph
from mediacrawl_extractors.formats.pdf.runs import Box, upright

LONGEST_SIDE = 1_000_000


class Sheet(Struct):
    number: int
    edges: Box = (0, 0, 0, 0)
    # By how many clockwise quarters a viewer turns it.
    rotation: int = 0
    items: list[Item] = []
    # Where charts and pictures are, whose labels are no headings.
    drawings: list[Box] = []
    # Comments and filled-in fields.
    remarks: list[str] = []

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [item for item in self.items if isinstance(item, Paragraph)]

    def height_share(self, item: Item) -> tuple[float, float]:
        """Its bottom and top, from 0 at the foot of the page to 1 at its head."""
        _, bottom, _, top = upright(self.edges, item.turns)
        return (item.box[1] - bottom) / (top - bottom or 1), (item.box[3] - bottom) / (top - bottom or 1)

    def shown_box(self, item: Item) -> Box:
        """Left, top, right and bottom from the top left corner of the page as a viewer shows it."""
        left, bottom, right, top = upright(item.box, (-item.turns - self.rotation) % 4)
        edges = upright(self.edges, -self.rotation % 4)
        width, height = edges[2] - edges[0], edges[3] - edges[1]
        return (
            _within(left - edges[0], width),
            _within(edges[3] - top, height),
            _within(right - edges[0], width),
            _within(edges[3] - bottom, height),
        )


def _within(place: float, length: float) -> float:
    return min(place, length, LONGEST_SIDE) if place > 0 and length > 0 else 0
