"""The pictures on a page, and their files for --figures."""

import io
from collections.abc import Callable
from contextlib import closing
from typing import IO

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics, object_at
from mediacrawl_extractors.formats.pdf.backend.rendering import image_data, render
from mediacrawl_extractors.formats.pdf.page import PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box, is_figure_sized, union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, letters_in
from mediacrawl_extractors.io.sizes import MB

# A picture with more characters on it is a background.
MOST_LABELS = 300
MAX_PIECES, MAX_FIGURES = 2000, 50
# Charts and tiled pictures are rendered at 200 dots an inch, up to this many pixels on a side.
DRAWN_SCALE, MAX_DRAWN_SIZE = 200 / 72, 4000
MAX_UNPACKED_SIZE = 50 * MB

BILEVEL_FILTERS = {"CCITTFaxDecode", "JBIG2Decode"}


def figure_images(graphics: Graphics, runs: list[TextRun], page_box: Box) -> list[PageImage]:
    """The pictures that are neither icons nor backgrounds. Strips and tiles are joined into one picture."""
    pieces = graphics.pictures[:MAX_PIECES]
    whole: list[PageImage] = []
    for piece in sorted(pieces, key=lambda piece: (-round(piece.box[3]), piece.box[0])):
        while (
            index := next((at for at in range(len(whole))[-8:] if _abuts(whole[at].box, piece.box)), None)
        ) is not None:
            piece = PageImage(union([whole.pop(index).box, piece.box]), ())
        whole.append(piece)
    large = [piece for piece in whole if is_figure_sized(piece.box, page_box)]
    return [piece for piece in large[:MAX_FIGURES] if letters_in(piece.box, runs) <= MOST_LABELS]


def _abuts(box: Box, other: Box) -> bool:
    def near(*pairs: tuple[int, int]) -> bool:
        return all(abs(box[edge] - other[other_edge]) < 0.8 for edge, other_edge in pairs)

    return near((0, 0), (2, 2), (1, 3)) or near((1, 1), (3, 3), (2, 0))


def is_jpeg(page: pdfium.PdfPage, shown: PageImage) -> bool:
    """Whether the file holds it as a JPEG that looks the same on its own."""
    if not shown.path:
        return False
    image = _stored(page, shown)
    matrix = image.get_matrix()
    if image.get_filters(skip_simple=True) != ["DCTDecode"] or matrix.a <= 0 or matrix.d <= 0 or page.get_rotation():
        return False
    return image.get_metadata().bits_per_pixel in (8, 24) and not pdfium_c.FPDFPageObj_HasTransparency(image)


def opener(document: pdfium.PdfDocument, index: int, shown: PageImage) -> Callable[[], IO[bytes]]:
    def open_picture() -> IO[bytes]:
        try:
            with closing(document[index]) as page:
                data = image_data(object_at(page, shown.path)) if shown.is_jpeg else _as_png(page, shown)
                return io.BytesIO(data)
        except pdfium.PdfiumError as error:
            raise Corrupt("the picture is damaged") from error

    return open_picture


def _as_png(page: pdfium.PdfPage, shown: PageImage) -> bytes:
    longest = max(shown.box[2] - shown.box[0], shown.box[3] - shown.box[1])
    image = _stored(page, shown) if shown.path else None
    if image and max(image.get_px_size()) <= MAX_DRAWN_SIZE:
        bitmap = image.get_bitmap(render=True, scale_to_original=True)
        a, b, c, d, _, _ = image.get_matrix().get()
        if a > 0 < d and b == c == 0 and bitmap.to_pil().convert("RGBA").getextrema()[3][0] == 255:
            # Rendering may add a pixel, and only a masked or rotated picture needs it.
            bitmap = image.get_bitmap()
        picture = bitmap.to_pil().rotate(-page.get_rotation(), expand=True)
    else:
        size = max(image.get_px_size()) if image else longest * DRAWN_SCALE
        picture = render(page, min(size, MAX_DRAWN_SIZE), shown.box, rev_byteorder=True)
    picture.save(encoded := io.BytesIO(), "PNG", compress_level=3)
    return encoded.getvalue()


def _stored(page: pdfium.PdfPage, shown: PageImage) -> pdfium.PdfImage:
    return pdfium.PdfObject(object_at(page, shown.path), page=page)


class StoredImage:
    """How the file holds a picture that is in one piece."""

    def __init__(self, page: pdfium.PdfPage, shown: PageImage) -> None:
        self._image = _stored(page, shown)
        self.width, self.height = self._image.get_px_size()

    def jpeg(self) -> bytes | None:
        return image_data(self._image) if self._image.get_filters(skip_simple=True) == ["DCTDecode"] else None

    def green(self) -> np.ndarray | None:
        """The green of a picture that is stored as three bytes for each pixel, without its mask."""
        size = self.width * self.height * 3
        if self._image.get_filters(skip_simple=True) or size > MAX_UNPACKED_SIZE:
            return None
        pixels = np.empty((self.height, self.width, 3), np.uint8)
        is_rgb = pdfium_c.FPDFImageObj_GetImageDataDecoded(self._image, pixels.ctypes.data, size) == size
        return pixels[..., 1] if is_rgb else None

    def lossless_sizes(self) -> tuple[int, float] | None:
        """Its bytes compressed and uncompressed. None unless it is compressed without loss."""
        filters = set(self._image.get_filters())
        if not filters or filters & {"DCTDecode", "JPXDecode"}:
            return None
        bits = 1 if filters & BILEVEL_FILTERS else self._image.get_metadata().bits_per_pixel
        return pdfium_c.FPDFImageObj_GetImageDataRaw(self._image, None, 0), self.width * self.height * bits / 8
