"""One picture of a whole video: its keyframes in a grid, each with its time."""

import math

from PIL import Image, ImageDraw, ImageFont, ImageOps

# More keyframes than this are thinned out evenly.
MAX_TILES = 60
TILE_SIDE, LARGE_TILE_SIDE = 320, 480
# Up to this many tiles are drawn large.
FEW = 4
# The grid aims at the shape of a screen.
SHEET_ASPECT = 16 / 9
GAP, MARGIN, CORNER = 8, 16, 6
BACKGROUND, LABEL_BACKGROUND, LABEL_COLOUR = (22, 24, 29), (0, 0, 0, 185), (255, 255, 255)
LABEL_SIZE, LABEL_INSET = 15, 12


class ContactSheet:
    """Keeps only small copies of the pictures, of which there will be `expected`."""

    def __init__(self, expected: int) -> None:
        self._side = LARGE_TILE_SIDE if expected <= FEW else TILE_SIDE
        self._stride = max(1, math.ceil(expected / MAX_TILES))
        self._offered = 0
        self._tiles: list[tuple[float, Image.Image]] = []

    def add(self, time: float, picture: Image.Image) -> None:
        if self._offered % self._stride == 0:
            # A stream may change its size midway; the first tile's holds for all.
            reduced = picture.reduce(max(1, max(picture.size) // self._side))
            size = self._tiles[0][1].size if self._tiles else self._tile_size(picture)
            self._tiles.append((time, ImageOps.pad(reduced, size)))
        self._offered += 1

    def draw(self) -> Image.Image:
        width, height = self._tiles[0][1].size
        columns = _columns(len(self._tiles), width / height)
        rows = math.ceil(len(self._tiles) / columns)
        border = 2 * MARGIN - GAP
        sheet = Image.new("RGB", (columns * (width + GAP) + border, rows * (height + GAP) + border), BACKGROUND)
        shape = _rounded(width, height)
        font = ImageFont.load_default(LABEL_SIZE)
        for index, (time, tile) in enumerate(sorted(self._tiles, key=lambda timed: timed[0])):
            row, column = divmod(index, columns)
            _label(tile, clock(time), font)
            sheet.paste(tile, (MARGIN + column * (width + GAP), MARGIN + row * (height + GAP)), shape)
        return sheet

    def _tile_size(self, picture: Image.Image) -> tuple[int, int]:
        scale = self._side / max(picture.size)
        return max(1, round(picture.width * scale)), max(1, round(picture.height * scale))


def clock(time: float) -> str:
    """Such as 0:07.5 or 1:02:03.0."""
    minutes, tenths = divmod(round(time * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"


def _columns(count: int, tile_aspect: float) -> int:
    """The grid nearest to the sheet's shape, with few cells left empty."""

    def flaw(columns: int) -> float:
        rows = math.ceil(count / columns)
        empty_share = 1 - count / (columns * rows)
        return abs(math.log(columns * tile_aspect / rows / SHEET_ASPECT)) + 3 * empty_share

    return min(range(count, 0, -1), key=lambda columns: round(flaw(columns), 1))


def _rounded(width: int, height: int) -> Image.Image:
    """Drawn large and then reduced, which smooths the corners."""
    mask = Image.new("L", (4 * width, 4 * height))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), 4 * CORNER, 255)
    return mask.reduce(4)


def _label(tile: Image.Image, text: str, font: ImageFont.FreeTypeFont | ImageFont.ImageFont) -> None:
    pen = ImageDraw.Draw(tile, "RGBA")
    corner = (tile.width - LABEL_INSET, tile.height - LABEL_INSET)
    left, top, right, bottom = pen.textbbox(corner, text, font, "rs")
    pen.rounded_rectangle((left - 6, top - 5, right + 5, bottom + 4), 4, LABEL_BACKGROUND)
    pen.text(corner, text, LABEL_COLOUR, font, "rs")
