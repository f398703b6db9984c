"""Turns a picture of a page into runs and rules, so that it is laid out as any other page is."""

import re
from bisect import bisect
from collections.abc import Callable
from itertools import compress, groupby
from statistics import median

import cv2
import numpy as np
from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.page import Drawing, OcrText
from mediacrawl_extractors.formats.pdf.page.directions import RIGHT_TO_LEFT
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, rotated
from mediacrawl_extractors.formats.pdf.page.runs import DESCENT, WIDE_GAP, Style, TextRun, merged_run
from mediacrawl_extractors.ocr import recognition

# The slants that are tried, in degrees, and the least that is worth correcting.
SLANTS, LEAST_SLANT = np.arange(-3, 3.01, 0.1), 0.15
# In points: a rule is longer than any letter, and thinner than a bar.
SHORTEST_RULE, THICKEST_RULE = 28, 3.5
# How far letters reach above and below the baseline, in their size.
TALL, SMALL, DEEP = 0.72, 0.5, 0.21
TALL_LETTER, DEEP_LETTER = re.compile(r"[^acegmnopqrsuvwxyz.,:;\-]"), re.compile(r"[gjpqy()\[\]/]")
UNSPACED = re.compile(recognition.UNSPACED)
# Measured sizes that differ by less than this are one size.
SAME_SIZE = 0.17
# In pixels. Tesseract refuses a taller picture.
CELL_GAP, TALLEST_STACK, MAX_CELLS = 24, 32_000, 2000

# Left, top, right and bottom.
Pixels = tuple[int, int, int, int]


def read_scan(
    picture: Image.Image, box: Box, turns: int, draft: Draft, expected: tuple[str, ...]
) -> tuple[OcrText, recognition.Words]:
    """`box` is where the picture lies when the page is turned by `turns`."""
    scale = picture.width / (box[2] - box[0])
    picture = _deskewed(picture)
    pixels = np.array(picture)
    rules = _remove_rules(pixels, max(scale, max(picture.size) / 1200))
    found = recognition.read_words(Image.fromarray(pixels), draft.options.ocr_languages, draft.allow, expected)
    drawing = Drawing([_placed(rule, box, scale) for rule in rules]).turned(-turns % 4)
    quarters = -found.turn // 90 % 4
    box, turns = rotated(box, quarters), (turns + quarters) % 4
    words = found.words
    if words and (cells := _cells(rules, pixels.shape, quarters)):
        words = _with_cells_reread(found, np.rot90(pixels, quarters), cells, draft)
    return OcrText(_runs(words, lambda word: _placed(word.box, box, scale), turns), drawing), found


def _placed(pixels: Box, box: Box, scale: float) -> Box:
    left, top, right, bottom = (edge / scale for edge in pixels)
    return box[0] + left, box[3] - bottom, box[0] + right, box[3] - top


def _deskewed(picture: Image.Image) -> Image.Image:
    """Deskews the scan, by the angle at which its ink forms the sharpest lines."""
    small = np.asarray(picture.reduce(max(max(picture.size) // 900, 1)))
    ys, xs = np.nonzero(small < np.median(small) - 50)
    if len(xs) < 200:
        return picture

    def sharpness(slant: float) -> float:
        slope = np.tan(np.radians(slant))
        sums = [
            np.bincount((places - places.min()).astype(int))
            for places in (ys + 0.5 - xs * slope, xs + 0.5 + ys * slope)
        ]
        return float(sum(np.square(np.diff(counts), dtype=float).sum() for counts in sums))

    slant = max(sorted(SLANTS, key=abs), key=sharpness)
    if abs(slant) < LEAST_SLANT or sharpness(slant) < sharpness(0) * 1.1:
        return picture
    return picture.rotate(slant, Image.Resampling.BILINEAR, fillcolor=int(np.median(small)))


def _remove_rules(pixels: np.ndarray, scale: float) -> list[Pixels]:
    """Finds the rules and paints them out, since Tesseract loses the words that they fence in."""
    paper = int(np.median(pixels[::8, ::8]))
    ink = (pixels < paper - 70).astype(np.uint8)
    length, thickness = int(SHORTEST_RULE * scale) | 1, int(THICKEST_RULE * scale) | 1
    solid = cv2.dilate(
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((thickness, thickness), np.uint8)), np.ones((5, 5), np.uint8)
    )
    # Light letters on a dark bar leave strips above and below them, which are no rules.
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((length, length), np.uint8))
    rules: list[Pixels] = []
    for shape in ((1, length), (length, 1)):
        lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        lines[solid > 0] = 0
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(lines)[2][1:].tolist():
            rules.append((left, top, left + width, top + height))
        pixels[cv2.dilate(lines, np.ones((5, 5), np.uint8)) > 0] = paper
    return rules


def _cells(rules: list[Pixels], shape: tuple[int, ...], quarters: int) -> list[Pixels]:
    """The boxes that rules close in, once the picture is turned upright."""
    if len(rules) < 6:
        return []
    open_ground = np.ones(shape, np.uint8)
    for left, top, right, bottom in rules:
        open_ground[max(top - 3, 0) : bottom + 3, max(left - 3, 0) : right + 3] = 0
    stats = cv2.connectedComponentsWithStats(np.rot90(open_ground, quarters).copy(), connectivity=4)[2][1:].tolist()
    return [
        (left, top, left + width, top + height)
        for left, top, width, height, size in stats[:MAX_CELLS]
        if min(width, height) > 16 and width * height * 0.9 < size < open_ground.size / 8
    ]


def _with_cells_reread(
    found: recognition.Words, pixels: np.ndarray, cells: list[Pixels], draft: Draft
) -> list[recognition.Word]:
    """Tesseract runs the lines of neighbouring cells together, so it is shown the cells one below the other."""
    paper = int(np.median(pixels[::8, ::8]))
    # Each cell's ink: its box, its pixels on an even ground, and its top in the stack.
    inks: list[tuple[Pixels, np.ndarray, int]] = []
    height = CELL_GAP
    for left, top, right, bottom in cells:
        part = pixels[top:bottom, left:right].astype(np.int16)
        contrast = np.abs(part - int(np.median(part))).astype(np.uint8)
        x, y, width, rows = cv2.boundingRect((contrast > 70).astype(np.uint8))
        if width > 3 and height + rows + CELL_GAP < TALLEST_STACK:
            x, y = max(x - 2, 0), max(y - 2, 0)
            ink = paper - np.minimum(contrast[y : y + rows + 4, x : x + width + 4], paper)
            inks.append(((left + x, top + y, left + x + ink.shape[1], top + y + ink.shape[0]), ink, height))
            height += ink.shape[0] + CELL_GAP
    if len(inks) < 4:
        return found.words
    stack = np.full((height, max(ink.shape[1] for _, ink, _ in inks) + 2 * CELL_GAP), paper, np.uint8)
    for _, ink, top in inks:
        stack[top : top + ink.shape[0], CELL_GAP : CELL_GAP + ink.shape[1]] = ink
    tops, again = [top - CELL_GAP / 2 for _, _, top in inks], []
    for word in recognition.read_block(Image.fromarray(stack), found.packs, draft.allow):
        left, top, right, bottom = word.box
        box, _, start = inks[max(index := bisect(tops, (top + bottom) / 2) - 1, 0)]
        x, y = box[0] - CELL_GAP, box[1] - start
        again.append(word._replace(paragraph=("cell", str(index)), box=(left + x, top + y, right + x, bottom + y)))
    is_inside = [any(overlaps(word.box, box) for box, _, _ in inks) for word in found.words]
    before = list(compress(found.words, is_inside))
    if (
        recognition.confidence_of(again) < max(recognition.confidence_of(before) - 5, recognition.LEGIBLE)
        or len(again) < len(before) * 0.8
    ):
        return found.words
    at = is_inside.index(True) if before else len(is_inside)
    outside = [word for word, inside in zip(found.words, is_inside, strict=True) if not inside]
    return outside[:at] + again + outside[at:]


def _runs(words: list[recognition.Word], place: Callable[[recognition.Word], Box], turns: int) -> list[TextRun]:
    # Tesseract reads specks and the ends of rules as punctuation, with low confidence.
    words = [word for word in words if word.confidence >= recognition.LEGIBLE or any(map(str.isalnum, word.text))]
    lines = [list(line) for _, line in groupby(words, lambda word: (word.paragraph, word.line))]
    measures = [_measure(line, place) for line in lines]
    sizes = _common_sizes([size for line, (size, _) in zip(lines, measures, strict=True) for _ in line])
    runs: list[TextRun] = []
    for line, (size, baseline) in zip(lines, measures, strict=True):
        style = Style(sizes[size])
        bottom = baseline - style.size * DESCENT
        pieces: list[list[TextRun]] = []
        for word in line:
            left, _, right, _ = place(word)
            run = TextRun(word.text, left, bottom, right, bottom + style.size, turns, style)
            if not pieces or pieces[-1][-1].gap_to(run) > style.size * WIDE_GAP * 1.2:
                pieces.append([])
            pieces[-1].append(run)
        runs += map(_joined, pieces)
    return runs


def _measure(line: list[recognition.Word], place: Callable[[recognition.Word], Box]) -> tuple[float, float]:
    """The size of a line's type, and its baseline."""
    sizes, baselines = [], []
    for word in [word for word in line if any(map(str.isalnum, word.text))] or line:
        _, bottom, _, top = place(word)
        depth = DEEP if DEEP_LETTER.search(word.text) else 0
        sizes.append(size := (top - bottom) / ((TALL if TALL_LETTER.search(word.text) else SMALL) + depth))
        baselines.append(bottom + size * depth)
    return max(round(median(sizes), 1), 1), median(baselines)


def _common_sizes(measured: list[float]) -> dict[float, float]:
    """The size that each measured one stands for."""
    common: dict[float, float] = {}
    while rest := sorted(size for size in measured if size not in common):
        middle = rest[len(rest) // 2]
        common |= {size: middle for size in rest if abs(size - middle) <= middle * SAME_SIZE}
    return common


def _joined(words: list[TextRun]) -> TextRun:
    text, starts = "", []
    for before, word in zip([None, *words], words, strict=False):
        if before and not (UNSPACED.match(before.text[-1]) and UNSPACED.match(word.text)):
            text += " "
            starts.append(before.right)
        text += word.text
        starts += [word.left + word.width * index / len(word.text) for index in range(len(word.text))]
    run = merged_run(text, words)
    run.starts = () if RIGHT_TO_LEFT.search(text) else starts
    return run
