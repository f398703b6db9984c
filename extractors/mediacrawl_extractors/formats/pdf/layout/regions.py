"""What layout analysis gives: each page's regions, in reading order."""

from msgspec import Struct

from mediacrawl_extractors.blocks import Cell
from mediacrawl_extractors.formats.pdf.layout.lines import LinkedText
from mediacrawl_extractors.formats.pdf.page import PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box, rotated
from mediacrawl_extractors.formats.pdf.page.runs import Style
from mediacrawl_extractors.model.blocks import BlockKind

LONGEST_SIDE = 1_000_000


class Paragraph(Struct, gc=False):
    content: LinkedText
    # As seen with the page turned so that its text runs across.
    box: Box
    turns: int
    style: Style
    lines: int
    # Its tag in a tagged PDF, such as "H1".
    role: str = ""
    # The label.
    kind: BlockKind = "paragraph"
    level: int | None = None
    marker: str | None = None
    # Where the first line starts.
    indent: float = 0
    # Whether its last line fills the column, so that it may go on in the next.
    ends_full: bool = False
    continues: bool = False
    # Whether it starts with a character in a font of its own, as a bullet does.
    has_symbol: bool = False
    # Whether its first line has parts that stand far apart.
    has_wide_gap: bool = False
    # Whether dots lead along one of its lines, as in a table of contents.
    has_leader: bool = False
    # If its type is monospaced: its lines with their indents, and the width of a character.
    listing: str = ""
    column_width: float = 1
    # If it may be a formula.
    latex: str | None = None
    # Whether it, or one of the paragraphs after it, has a formula that is left in pieces.
    is_scrambled: bool = False

    @property
    def text(self) -> str:
        return self.content.text


class TableRegion(Struct):
    rows: list[list[Cell]]
    header_rows: int
    columns: int
    box: Box
    turns: int
    # Whether its first row is set off as a header, and is not merely its first.
    has_marked_header: bool
    # Of its last cell.
    style: Style = Style()
    separators: list[float] = []
    continues: bool = False
    # A single row counts as a table only if it joins a table on another page. Otherwise these paragraphs replace it.
    as_paragraphs: list[Paragraph] = []


class Figure(Struct):
    image: PageImage
    # Counts the page's pictures first, and then its charts.
    number: int
    # A chart is drawn with lines and shapes, and is kept only if it has a caption.
    is_chart: bool = False
    caption: Paragraph | None = None
    turns: int = 0

    @property
    def box(self) -> Box:
        return self.image.box


Region = Paragraph | TableRegion | Figure


class PageLayout(Struct):
    number: int
    box: Box
    rotation: int
    regions: list[Region]
    # Comments and filled-in fields.
    annotations: list[str]
    # The first few lines across it.
    rules: list[Box] = []
    has_scrambled_formula: bool = False
    has_icon_cells: bool = False

    @property
    def has_text(self) -> bool:
        return any(not isinstance(region, Figure) or region.caption for region in self.regions)

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [region for region in self.regions if isinstance(region, Paragraph)]

    def vertical_position(self, region: Region) -> tuple[float, float]:
        """Its bottom and top, from 0 at the foot of the page to 1 at its head."""
        _, bottom, _, top = rotated(self.box, region.turns)
        return (region.box[1] - bottom) / (top - bottom or 1), (region.box[3] - bottom) / (top - bottom or 1)

    def viewer_box(self, region: Region) -> Box:
        """Left, top, right and bottom from the top left corner of the page as a viewer shows it."""
        left, bottom, right, top = rotated(region.box, (-region.turns - self.rotation) % 4)
        edges = rotated(self.box, -self.rotation % 4)
        across = [_within(x - edges[0], edges[2] - edges[0]) for x in (left, right)]
        down = [_within(edges[3] - y, edges[3] - edges[1]) for y in (top, bottom)]
        return across[0], down[0], across[1], down[1]


def _within(place: float, length: float) -> float:
    return min(place, length, LONGEST_SIDE) if place > 0 and length > 0 else 0
