"""The pictures and charts on a page, and their files for --figures."""

import io
from collections.abc import Callable
from contextlib import closing
from typing import IO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.pdf.graphics import Graphics, Placed, object_at
from mediacrawl_extractors.formats.pdf.pictures import image_data, render
from mediacrawl_extractors.formats.pdf.runs import Box, Run, area, holds, overlaps, union, upright

# Smaller pictures are icons and bullets. In points.
SMALLEST = 36
# A picture with more characters on it is a background.
MOST_LABELS = 300
MAX_PIECES, MAX_FIGURES = 2000, 50
# Shapes this near to each other belong to one drawing, and so many make one.
DRAWING_GAP, DRAWING_SHAPES = 18, 4
# Pixels a point, for what has to be drawn: 200 dots an inch, unless its pictures are finer.
DRAWN_SCALE, MAX_DRAWN_SIZE = 200 / 72, 4000


def pictures_of(graphics: Graphics, runs: list[Run], edges: Box) -> list[Placed]:
    """Pictures that are stored in strips or tiles come as one, with no path."""
    pieces = graphics.pictures[:MAX_PIECES]
    whole: list[Placed] = []
    for piece in sorted(pieces, key=lambda piece: (-round(piece.box[3]), piece.box[0])):
        while (
            index := next((at for at in range(len(whole))[-8:] if _abuts(whole[at].box, piece.box)), None)
        ) is not None:
            piece = Placed(union([whole.pop(index).box, piece.box]), ())
        whole.append(piece)
    large = [piece for piece in whole if _is_large(piece.box, edges)]
    return [piece for piece in large[:MAX_FIGURES] if letters_in(piece.box, runs) <= MOST_LABELS]


def _is_large(box: Box, edges: Box) -> bool:
    width, height = (min(box[far], edges[far]) - max(box[near], edges[near]) for near, far in ((0, 2), (1, 3)))
    return min(width, height) >= SMALLEST


def _abuts(box: Box, other: Box) -> bool:
    def near(*pairs: tuple[int, int]) -> bool:
        return all(abs(box[edge] - other[other_edge]) < 0.8 for edge, other_edge in pairs)

    return near((0, 0), (2, 2), (1, 3)) or near((1, 1), (3, 3), (2, 0))


def letters_in(box: Box, runs: list[Run]) -> int:
    turned = [upright(box, turns) for turns in range(4)]
    return sum(len(run.text) for run in runs if holds(turned[run.turns], run))


def drawings_of(graphics: Graphics, runs: list[Run], edges: Box) -> list[Box]:
    """Where curves and bars gather, with the axes that touch them."""
    drawing = graphics.drawing
    shapes = [*drawing.curves, *(box for boxes in drawing.shades.values() for box in boxes)]
    clusters: list[tuple[Box, int]] = []
    for box in [box for box in shapes if area(box) < area(edges) / 2][:MAX_PIECES]:
        count, reach = 1, (box[0] - DRAWING_GAP, box[1] - DRAWING_GAP, box[2] + DRAWING_GAP, box[3] + DRAWING_GAP)
        for index in reversed(range(len(clusters))[-MAX_FIGURES:]):
            if overlaps(reach, clusters[index][0]):
                other, other_count = clusters.pop(index)
                box, count = union([box, other]), count + other_count
        clusters.append((box, count))
    boxes = [box for box, count in clusters if count >= DRAWING_SHAPES and _is_large(box, edges)][:MAX_FIGURES]
    # Shaded boxes with prose in them are no drawing.
    prose = [run for run in runs if len(run.text) > 50] if boxes else []
    boxes = [box for box in boxes if letters_in(box, prose) < MOST_LABELS / 2]
    return [union([box, *(rule for rule in drawing.rules if overlaps(box, rule))]) for box in boxes]


def is_jpeg(page: pdfium.PdfPage, placed: Placed) -> bool:
    """Whether the file holds it as a JPEG that looks the same on its own."""
    if not placed.path:
        return False
    image = pdfium.PdfObject(object_at(page, placed.path), page=page)
    matrix = image.get_matrix()
    if image.get_filters(skip_simple=True) != ["DCTDecode"] or matrix.a <= 0 or matrix.d <= 0 or page.get_rotation():
        return False
    return image.get_metadata().bits_per_pixel in (8, 24) and not pdfium_c.FPDFPageObj_HasTransparency(image)


def opener(document: pdfium.PdfDocument, index: int, placed: Placed, as_jpeg: bool) -> Callable[[], IO[bytes]]:
    def open_picture() -> IO[bytes]:
        try:
            with closing(document[index]) as page:
                return io.BytesIO(image_data(object_at(page, placed.path)) if as_jpeg else _as_png(page, placed))
        except pdfium.PdfiumError as error:
            raise Corrupt("the picture is damaged") from error

    return open_picture


def _as_png(page: pdfium.PdfPage, placed: Placed) -> bytes:
    longest = max(placed.box[2] - placed.box[0], placed.box[3] - placed.box[1])
    image = pdfium.PdfObject(object_at(page, placed.path), page=page) if placed.path else None
    if image and max(image.get_px_size()) <= MAX_DRAWN_SIZE:
        bitmap = image.get_bitmap(render=True, scale_to_original=True)
        a, b, c, d, _, _ = image.get_matrix().get()
        if a > 0 < d and b == c == 0 and bitmap.to_pil().convert("RGBA").getextrema()[3][0] == 255:
            # Drawing may add a pixel, and is needed only for a mask or a turn.
            bitmap = image.get_bitmap()
        picture = bitmap.to_pil().rotate(-page.get_rotation(), expand=True)
    else:
        size = max(image.get_px_size()) if image else longest * DRAWN_SCALE
        picture = render(page, min(size, MAX_DRAWN_SIZE), placed.box, rev_byteorder=True)
    picture.save(encoded := io.BytesIO(), "PNG", compress_level=3)
    return encoded.getvalue()
