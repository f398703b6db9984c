"""Finds the charts and diagrams that a page draws with lines and shapes."""

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, is_figure_sized, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, letters_in

MAX_SHAPES, MAX_CHARTS = 2000, 50
# Shaded boxes that hold this many characters of prose are not a chart.
PROSE_LETTERS = 150
# The widest gap between two shapes of one chart, in points, and the fewest shapes that make a chart.
CHART_GAP, CHART_SHAPES = 18, 4


def find_charts(drawing: Drawing, runs: list[TextRun], page_box: Box) -> list[Box]:
    """The box of each cluster of curves and bars, with the axes that touch it."""
    shapes = [*drawing.curves, *(box for boxes in drawing.fills.values() for box in boxes)]
    clusters: list[tuple[Box, int]] = []
    for box in [box for box in shapes if area(box) < area(page_box) / 2][:MAX_SHAPES]:
        count, reach = 1, (box[0] - CHART_GAP, box[1] - CHART_GAP, box[2] + CHART_GAP, box[3] + CHART_GAP)
        for index in reversed(range(len(clusters))[-MAX_CHARTS:]):
            if overlaps(reach, clusters[index][0]):
                other, other_count = clusters.pop(index)
                box, count = union([box, other]), count + other_count
        clusters.append((box, count))
    boxes = [box for box, count in clusters if count >= CHART_SHAPES and is_figure_sized(box, page_box)][:MAX_CHARTS]
    prose = [run for run in runs if len(run.text) > 50] if boxes else []
    boxes = [box for box in boxes if letters_in(box, prose) < PROSE_LETTERS]
    return [union([box, *(rule for rule in drawing.rules if overlaps(box, rule))]) for box in boxes]
