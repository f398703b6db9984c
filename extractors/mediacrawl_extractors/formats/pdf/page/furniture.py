"""Parts a page's text into its content, and the heads, feet and watermarks that the file calls artifacts."""

from statistics import median

from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, rotated, union
from mediacrawl_extractors.formats.pdf.page.runs import UNTAGGED, TextRun, box_of
from mediacrawl_extractors.formats.pdf.page.tags import PAGINATION

# Careless tagging calls real content an artifact. More letters than this are left to layout analysis.
MOST_LETTERS = 600
# The share of the page at each edge, and how many times larger than the text a watermark is.
MARGIN, WATERMARK_SIZE = 0.1, 3


def split_furniture(runs: list[TextRun], page_box: Box, trim_box: Box) -> tuple[list[TextRun], list[TextRun]]:
    """Notes that are trimmed off are furniture. An artifact of no stated kind must stand where furniture does."""
    for run in runs if trim_box != page_box else ():
        run.tag = run.tag if overlaps(_placed(run), trim_box) else PAGINATION
    artifacts = [run for run in runs if run.tag < UNTAGGED]
    if not artifacts:
        return runs, []
    furniture = [run for run in artifacts if run.tag == PAGINATION]
    if len(furniture) < len(artifacts) and (content := [run for run in runs if run.tag >= UNTAGGED]):
        body, size = union(map(_placed, content)), median(run.height for run in content)
        furniture = [run for run in artifacts if run.tag == PAGINATION or _is_furniture(run, body, size, page_box)]
    for run in artifacts:
        run.tag = UNTAGGED
    if sum(len(run.text) for run in furniture) > MOST_LETTERS:
        return runs, []
    taken = set(map(id, furniture))
    return [run for run in runs if id(run) not in taken], furniture


def _is_furniture(run: TextRun, body: Box, size: float, page_box: Box) -> bool:
    if overlaps(box := _placed(run), body):
        return run.height > size * WATERMARK_SIZE and len(run.text) > 2
    left, bottom, right, top = page_box
    across, down = (right - left) * MARGIN, (top - bottom) * MARGIN
    return not overlaps(box, (left + across, bottom + down, right - across, top - down))


def _placed(run: TextRun) -> Box:
    return rotated(box_of(run), -run.turns % 4)
