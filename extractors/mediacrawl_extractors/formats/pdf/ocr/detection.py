"""Tells, without OCR, whether a page or a picture shows print."""

import io
import warnings

from PIL import Image

from mediacrawl_extractors.formats.pdf.backend.images import StoredImage
from mediacrawl_extractors.formats.pdf.backend.open_page import OpenPage
from mediacrawl_extractors.formats.pdf.page import PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, clipped, union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, letters_in
from mediacrawl_extractors.ocr import print_detection

# A scan may carry real text: a few characters anywhere, or a header or footer in this share of the page's edge.
STAMP_LENGTH, HEADER_LENGTH, MARGIN = 20, 400, 0.12
# The share of the page that pictures cover: on a page with no text, on one with a stamp, and on one with more.
BARE_COVERAGE, STAMPED_COVERAGE, LARGE_PICTURE = 0.02, 0.5, 0.07
# More shapes than a blank page's rules and frames: a drawing, or letters turned into outlines.
OUTLINE_SHAPES = 30
# One shape with this many segments may be a whole line of letters.
OUTLINE_SEGMENTS = 100
# A smaller picture is illegible, and a larger one is too costly to decode for this test.
LEAST_PIXELS, MOST_PIXELS = 400, 200_000_000
# The lossless compression ratio of print lies in this range. A photograph's is lower; blank paper's is higher.
FINE_SCAN, PRINT_COMPRESSION, BLANK_SIZE = 3_000_000, (6, 600), 4000
# A poster or a cover has no more text than this. Its drawn words have so many letters, of so many points or more.
POSTER_LENGTH, FEWEST_LETTERS, SMALLEST_LETTERING = 800, 4, 11
# After the first page, a picture with more text beside it is a figure, and the words in it are its labels.
SLIDE_LENGTH = 60
BORDER = 36


def count_letters(runs: list[TextRun]) -> int:
    return sum([len(run.text) - run.text.count(" ") for run in runs])


def may_be_scan(page: OpenPage, runs: list[TextRun]) -> bool:
    """Whether the page shows something, but has no text for it."""
    if (
        len(runs) > HEADER_LENGTH
        or count_letters(runs[:10]) > HEADER_LENGTH
        or (length := count_letters(runs)) > HEADER_LENGTH
    ):
        return False
    left, bottom, right, top = page.box
    across, down = (right - left) * MARGIN, (top - bottom) * MARGIN
    if (
        length > STAMP_LENGTH
        and letters_in((left + across, bottom + down, right - across, top - down), runs) > STAMP_LENGTH
    ):
        return False
    if len(page.graphics.shapes) >= OUTLINE_SHAPES or page.most_segments() > OUTLINE_SEGMENTS:
        return True
    return sum(area(image.box) for image in page.graphics.pictures) > area(page.box) * (
        STAMPED_COVERAGE if length else BARE_COVERAGE
    )


def shows_print(page: OpenPage) -> bool:
    """Rendering a fine scan is slow, so its compression ratio is tried first."""
    if len(page.graphics.pictures) == 1:
        stored = page.stored(page.graphics.pictures[0])
        if stored.width * stored.height > FINE_SCAN and (sizes := stored.lossless_sizes()):
            compressed, uncompressed = sizes
            if compressed > BLANK_SIZE and PRINT_COMPRESSION[0] < uncompressed / compressed < PRINT_COMPRESSION[1]:
                return True
    return print_detection.shows_print(page.render_grey(print_detection.GLANCE_SIZE))


def is_picture_of_print(page: OpenPage, image: PageImage, runs: list[TextRun]) -> bool:
    """Whether it is large, has little of the page's own text on it, and looks like lines of print on paper."""
    box = clipped(image.box, page.box)
    is_large = box[0] < box[2] and area(box) > area(page.box) * LARGE_PICTURE
    if not is_large or letters_in(box, runs) > STAMP_LENGTH * 3:
        return False
    size, preview = print_detection.GLANCE_SIZE, None
    if image.path:
        stored = page.stored(image)
        if max(stored.width, stored.height) < LEAST_PIXELS or stored.width * stored.height > MOST_PIXELS:
            return False
        size = min(max(stored.width, stored.height), size)
        preview = _jpeg_preview(jpeg) if (jpeg := stored.jpeg()) else _unpacked_preview(stored)
    preview = preview or page.render_grey(size, image.box)
    return print_detection.is_paper(preview) and print_detection.is_mainly_print(preview)


def lettering_area(page: OpenPage, runs: list[TextRun], is_cover: bool) -> Box | None:
    """On a page with little text, the box around its large pictures and the shapes that may be letters."""
    if count_letters(runs) > (POSTER_LENGTH if is_cover else SLIDE_LENGTH):
        return None
    boxes = [clipped(image.box, page.box) for image in page.graphics.pictures]
    if sum(map(area, boxes)) <= area(page.box) * LARGE_PICTURE:
        boxes = []
    outlines = [box for box in page.graphics.drawing.curves if box[3] - box[1] > SMALLEST_LETTERING]
    if boxes or len(outlines) >= FEWEST_LETTERS or (outlines and page.most_segments() > OUTLINE_SEGMENTS):
        left, bottom, right, top = union(boxes + outlines + [image.box for image in page.graphics.pictures])
        # Small letters and the stems of large ones may stand beside the outlines.
        return clipped((left - BORDER, bottom - BORDER, right + BORDER, top + BORDER), page.box)
    return None


def _unpacked_preview(stored: StoredImage) -> Image.Image | None:
    """Spares the conversion of its colours. A black ground may be transparent, which only rendering tells."""
    if (green := stored.green()) is None:
        return None
    picture = Image.fromarray(green.copy())
    picture = picture.reduce(max(round(max(picture.size) / print_detection.GLANCE_SIZE), 1))
    return picture if print_detection.ground_of(picture) > print_detection.INK_CONTRAST else None


def _jpeg_preview(jpeg: bytes) -> Image.Image | None:
    """Decodes the JPEG small and grey, which is much faster than rendering it."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            scale = max(max(picture.size) / print_detection.GLANCE_SIZE, 1)
            picture.draft("L", (int(picture.width / scale) or 1, int(picture.height / scale) or 1))
            return picture.convert("L")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
