"""Large letters on any ground, as posters and covers have them. Tesseract alone takes those for pictures."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

GLANCE_SIZE = 800
# In the pixels of that glance: a letter's height, and more than the width of its strokes.
HEIGHTS, STROKE = (11, 200), 45
CONTRAST = 45
# The share of its contrast that a letter gains within three pixels.
SHARPNESS = 0.6
# How much of its box a letter fills. A bar or a window fills it all.
FILLS = (0.15, 0.85)
LEAST_LETTERS, MAX_SHAPES, MAX_LINES = 4, 1500, 30
# The height at which Tesseract is shown a line.
LINE_HEIGHT = 40


class Lettering(NamedTuple):
    # Left, top, right and bottom, as shares of the picture's width and height.
    box: tuple[float, float, float, float]
    letters: int
    # The tone of its ink, and how far that is from its ground.
    tone: float
    contrast: float


def find_lettering(glance: Image.Image) -> list[Lettering]:
    """Rows of shapes like letters, from the top down. Takes a grey picture, of a page that is GLANCE_SIZE long."""
    tones, kernel = np.asarray(glance), np.ones((STROKE, STROKE), np.uint8)
    found = []
    darkest, lightest = cv2.erode(tones, kernel), cv2.dilate(tones, kernel)
    for extreme, ground in ((darkest, cv2.erode(lightest, kernel)), (lightest, cv2.dilate(darkest, kernel))):
        contrast = cv2.absdiff(ground, tones)
        # Letters are the darkest or lightest thing near them, which parts them from a busy ground.
        is_extreme = cv2.absdiff(tones, extreme) < cv2.convertScaleAbs(contrast, alpha=0.55)
        ink = ((contrast > CONTRAST) & is_extreme).view(np.uint8)
        for row in _rows(_shapes(ink)):
            left, top, right, bottom = box = np.r_[row[:, :2].min(axis=0), (row[:, :2] + row[:, 2:4]).max(axis=0)]
            place = np.s_[top:bottom, left:right]
            if _is_printed(tones[place], contrast[place], ink[place]):
                tone, strength = (float(np.median(it[place][ink[place] > 0])) for it in (tones, contrast))
                # What stands between light letters has the tone of the ground above them.
                if abs(np.median(tones[max(top - 2, 0), left:right]) - tone) > strength / 2:
                    found.append(Lettering(tuple((box / (glance.size * 2)).tolist()), len(row), tone, strength))
    return sorted(found, key=lambda line: line.box[1])[:MAX_LINES]


def _shapes(ink: np.ndarray) -> np.ndarray:
    """Labelling takes as long on bare ground as on ink, so only the rows that have ink are labelled."""
    has_ink = ink.any(axis=1)
    # One bare row parts each band from the next.
    rows = np.flatnonzero(has_ink | np.roll(has_ink, 1))
    if not rows.size:
        return np.empty((0, 5), int)
    shapes: np.ndarray = cv2.connectedComponentsWithStats(ink[rows])[2][1:]
    shapes[:, 1] = rows[shapes[:, 1]]
    return shapes


def _is_printed(tones: np.ndarray, contrast: np.ndarray, ink: np.ndarray) -> bool:
    """Letters have sharp edges, which the blobs of a photograph lack."""
    kernel = np.ones((3, 3), np.uint8)
    steps = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, kernel)[ink > cv2.erode(ink, kernel)]
    return bool(steps.size and np.median(steps) > np.percentile(contrast[ink > 0], 80) * SHARPNESS)


def _rows(shapes: np.ndarray) -> Iterator[np.ndarray]:
    """Each shape is its left, top, width, height and area."""
    _, _, widths, heights, areas = shapes.T
    shapes = shapes[(heights >= HEIGHTS[0] * 0.7) & (heights < HEIGHTS[1]) & (widths < heights * 3)][:MAX_SHAPES]
    rows: list[list[list[int]]] = []
    for shape in shapes[shapes[:, 0].argsort()].tolist():
        if row := next((row for row in reversed(rows[-200:]) if _follows(row[-1], shape)), None):
            row.append(shape)
        else:
            rows.append([shape])
    for members in (np.array(row) for row in rows if len(row) >= LEAST_LETTERS):
        _, tops, widths, heights, areas = members.T
        fills, feet = areas / (widths * heights), tops + heights
        is_letter = (FILLS[0] < fills) & (fills < FILLS[1]) & (np.abs(feet - np.median(feet)) <= heights.max() / 12)
        # The shapes of an ornament or a binding are all alike.
        is_varied = fills.std() > 0.03 and areas.std() > areas.mean() / 12
        if (
            is_varied
            and is_letter.sum() >= max(LEAST_LETTERS, len(members) * 0.6)
            and sorted(heights)[-2] >= HEIGHTS[0]
        ):
            yield members


def _follows(before: list[int], shape: list[int]) -> bool:
    (left, top, width, height, _), (next_left, next_top, _, next_height, _) = before, shape
    low, high = sorted((height, next_height))
    shared = min(top + height, next_top + next_height) - max(top, next_top)
    return high < low * 1.7 and shared > low * 0.65 and -low / 4 < next_left - left - width < high


def as_print(picture: Image.Image, lines: list[Lettering]) -> Image.Image:
    """The lines one below the other, dark on white. Each has a band of three times LINE_HEIGHT."""
    strips = []
    for (left, top, right, bottom), _, tone, contrast in lines:
        # Accents stand above the letters.
        height = (bottom - top) * picture.height
        edges = np.multiply((left, top, right, bottom), picture.size * 2) + np.multiply((-0.5, -0.3, 0.5, 0.25), height)
        part = picture.crop(tuple(np.clip(edges, 0, picture.size * 2).round().tolist()))
        tones = np.asarray(part.resize([max(round(side * LINE_HEIGHT / height), 1) for side in part.size]))
        paleness = np.abs(tones - np.float32(tone)) / contrast
        strips.append(Image.fromarray(np.clip(paleness * 700 - 140, 0, 255).astype(np.uint8)))
    page = Image.new("L", (max(strip.width for strip in strips) + LINE_HEIGHT * 2, LINE_HEIGHT * 3 * len(strips)), 255)
    for number, strip in enumerate(strips):
        page.paste(strip, (LINE_HEIGHT, LINE_HEIGHT * 3 * number + LINE_HEIGHT * 2 // 3))
    return page
