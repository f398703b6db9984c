"""Finds the text that a viewer does not show.

Rendering a page costs more than reading it. So boxes and colours pick the suspects: text in a layer, in the colour of
its ground, or under something painted later. Only a page that has some is rendered, with and without them, and text is
hidden if it makes no difference.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend import LazyCatalog
from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics
from mediacrawl_extractors.formats.pdf.backend.rendering import render
from mediacrawl_extractors.formats.pdf.backend.skipped_text import lacks_glyphs
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, clipped, overlaps, union

UNPAINTED = (pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium_c.FPDF_TEXTRENDERMODE_CLIP)
# In tones of 255: colours that may look the same, a change that can be seen, and ink against its ground.
SAME_COLOUR, VISIBLE_CHANGE, INK_CONTRAST = 10, 6, 60
# A word is shown if it changes this share of its box.
SHOWN_SHARE = 0.02
# Something lies over or under text if it takes this share of the text's height.
OVERLAP = 0.6
# Pictures over less of the page than this are no scan that lies on its own text.
SCAN_SHARE = 0.25
PIXELS_PER_POINT, MAX_PIXELS, PADDING = 2, 2400, 20
# Suspects that lie on one another are rendered in turns, and in this many at most.
MAX_RENDERINGS = 6
MAX_PAIRS = 2_000_000

Window = tuple[slice, slice]


class Visibility:
    """Switches off the objects that are wholly hidden."""

    def __init__(self, page: pdfium.PdfPage, graphics: Graphics, objects: TextObjects, catalog: LazyCatalog) -> None:
        self._page, self._graphics, self._objects = page, graphics, objects
        self._page_box: Box = page.get_bbox()
        self.hidden: set[int] = set()
        # For the objects that may be hidden in part: where they can be painted, and which pixels they change.
        self._clips: dict[int, Box] = {}
        self._changes: dict[int, np.ndarray] = {}
        if objects.items:
            with np.errstate(all="ignore"):
                self._judge(catalog)
            objects.switch(self.hidden, False)

    @property
    def doubtful(self) -> set[int]:
        """The objects of which some words may be hidden."""
        return (self._clips.keys() | self._changes.keys()) - self.hidden

    def shows(self, index: int, word: Box) -> bool:
        if index in self._clips and not _shows_in(word, self._clips[index]):
            return False
        if index not in self._changes or not overlaps(word, self._part):
            return True
        changed = self._changes[index][self._window(word)]
        return not changed.size or bool(changed.mean() > SHOWN_SHARE)

    def _judge(self, catalog: LazyCatalog) -> None:
        objects = self._objects
        self._clip()
        unpainted = self._unpainted()
        suspects, under_pictures = self._painted_out()
        if objects.may_be_in_layers() and catalog().layers_off:
            suspects.update(objects.in_layers())
        if not suspects and not unpainted:
            return
        if sum(map(area, self._graphics.drawing.pictures)) < area(self._page_box) * SCAN_SHARE:
            under_pictures = set()
        if self._is_text_of_scan(unpainted | under_pictures):
            suspects -= unpainted | under_pictures
            unpainted = set()
        # An object without ink is a space, or has a font that is missing here.
        unpainted = {index for index in unpainted - self.hidden if area(self._boxes[index]) > 0}
        suspects = {index for index in suspects - unpainted - self.hidden if area(self._boxes[index]) > 0}
        absent = {font for font in {objects.fonts[index] for index in suspects} if lacks_glyphs(font)}
        suspects = {index for index in suspects if objects.fonts[index] not in absent}
        if not suspects and not unpainted:
            return
        left, bottom, right, top = union(self._boxes[index] for index in suspects | unpainted)
        self._part = clipped((left - PADDING, bottom - PADDING, right + PADDING, top + PADDING), self._page_box)
        self.hidden.update(index for index in unpainted if not self._lies_on_print(index))
        if suspects:
            self._compare_renderings(sorted(suspects))

    @cached_property
    def _boxes(self) -> list[Box]:
        boxes: list[Box] = self._objects.boxes.tolist()
        return boxes

    def _clip(self) -> None:
        """The edge of the page clips too."""
        boxes, clips = self._objects.boxes, dict[int, Box]()
        if ((boxes[:, :2] < self._page_box[:2]) | (boxes[:, 2:] > self._page_box[2:])).any():
            groups = [(list(range(len(boxes))), self._page_box), *self._objects.clips()]
        else:
            groups = list(self._objects.clips())
        for indexes, clip in groups:
            for index in indexes:
                left, bottom, right, top = self._boxes[index]
                if left >= clip[0] and bottom >= clip[1] and right <= clip[2] and top <= clip[3]:
                    continue
                # A shaved edge hides no word.
                beyond = max(clip[0] - left, clip[1] - bottom, right - clip[2], top - clip[3])
                if beyond > min(right - left, top - bottom) / 3:
                    clips[index] = clipped(clips.get(index, clip), clip)
        for index, clip in clips.items():
            left, _, right, _ = box = self._boxes[index]
            if overlaps(box, clip) and clip[0] < clip[2] and clip[1] < clip[3]:
                self._clips[index] = clip
            elif right > left:
                self.hidden.add(index)

    def _unpainted(self) -> set[int]:
        modes, opacities = self._objects.modes, self._objects.colours[:, 3]
        if not any(modes) and opacities.all():
            return set()
        found = set(compress(range(len(modes)), map(UNPAINTED.__contains__, modes)))
        return found | {index for index in np.flatnonzero(opacities == 0).tolist() if not modes[index]}

    def _painted_out(self) -> tuple[set[int], set[int]]:
        """The objects that may be covered or have the colour of their ground, and those of them under a picture."""
        objects, paints = self._objects, self._graphics.paints
        colours = objects.colours[:, :3]
        if not paints and colours.max() < 255 - SAME_COLOUR:
            return set(), set()
        is_lost = colours.min(axis=1) >= 255 - SAME_COLOUR
        is_under_picture = np.zeros(len(colours), bool)
        if paints:
            table, orders = np.array(paints), objects.orders()
            table = table[table[:, 0].argsort()]
            step = MAX_PAIRS // len(table) + 1
            for rows in (slice(start, start + step) for start in range(0, len(colours), step)):
                texts, over = _overlapping(objects.boxes[rows], table[:, 1:5].astype("f4"))
                texts, paint = texts + rows.start, table[over]
                is_later = paint[:, 0] > orders[texts]
                # Of several grounds the last is assigned last, and that is the top one.
                on, ground = texts[~is_later], paint[~is_later]
                is_lost[on] = np.abs(ground[:, 5:8] - colours[on]).max(axis=1) <= SAME_COLOUR
                is_lost[texts[is_later & (paint[:, 8] == 255)]] = True
                is_under_picture[texts[is_later & (paint[:, 5] < 0)]] = True
        return set(np.flatnonzero(is_lost).tolist()), set(np.flatnonzero(is_under_picture).tolist())

    def _is_text_of_scan(self, unseen: set[int]) -> bool:
        """Whether most of the text lies unseen with pictures or outlines, as OCR programs leave it."""
        if not unseen:
            return False
        pictures = self._graphics.drawing.pictures + self._graphics.drawing.curves
        boxes = self._objects.boxes[list(unseen)]
        sizes = (self._objects.boxes[:, 2:] - self._objects.boxes[:, :2]).max(axis=1)
        is_most = sizes[list(unseen)].sum() * 2 >= sizes.sum()
        return bool(is_most and pictures and overlaps(union(pictures), union(boxes.tolist())))

    def _lies_on_print(self, index: int) -> bool:
        """Whether a picture or outlines show something in the object's place, so that it may be their text."""
        if not self._graphics.pictures and not self._graphics.drawing.curves:
            return False
        tones = self._without_text[self._window(self._boxes[index])].mean(axis=2)
        return not tones.size or bool((np.abs(tones - np.median(tones)) > INK_CONTRAST).mean() > SHOWN_SHARE * 4)

    @cached_property
    def _without_text(self) -> np.ndarray:
        with self._objects.switched_off(list(range(len(self._objects.items)))):
            return self._rendered()

    def _compare_renderings(self, suspects: list[int]) -> None:
        objects = self._objects
        with objects.switched_off(suspects):
            without = self._rendered()
            for batch in self._batches(suspects):
                objects.switch(batch, True)
                rendered = self._rendered()
                objects.switch(batch, False)
                differs = np.maximum(rendered, without) - np.minimum(rendered, without) > VISIBLE_CHANGE
                changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
                for index in batch:
                    own = changed[self._window(self._boxes[index])]
                    if own.size and not own.any():
                        self.hidden.add(index)
                    else:
                        self._changes[index] = changed

    def _batches(self, suspects: list[int]) -> Iterator[list[int]]:
        """Groups in which no two lie on one another. What is left over counts as shown."""
        for _ in range(MAX_RENDERINGS):
            taken, batch, rest = np.zeros(self._shape, bool), [], []
            for index in suspects:
                place = taken[self._window(self._boxes[index])]
                if place.sum() * 4 > place.size:
                    rest.append(index)
                else:
                    place[:] = True
                    batch.append(index)
            yield batch
            if not (suspects := rest):
                return

    def _rendered(self) -> np.ndarray:
        left, bottom, right, top = self._part
        size = min(max(right - left, top - bottom) * PIXELS_PER_POINT, MAX_PIXELS)
        picture = render(self._page, size, self._part).convert("RGB")
        # A part that is too small to render tells nothing.
        pixels = np.rot90(np.asarray(picture), self._page.get_rotation() // 90)[: None if picture.width > 1 else 0]
        self._shape = pixels.shape[:2]
        return pixels

    def _window(self, box: Box) -> Window:
        """The pixels of a box, without its sides, where a neighbour's ink may reach."""
        left, bottom, right, top = clipped(box, self._part)
        scale = self._shape[1] / (self._part[2] - self._part[0] or 1)
        inset = (right - left) * scale > 6
        return (
            slice(int((self._part[3] - top) * scale), max(int((self._part[3] - bottom) * scale) + 1, 0)),
            slice(
                int((left - self._part[0]) * scale) + inset, max(int((right - self._part[0]) * scale) + 1 - inset, 0)
            ),
        )


def _shows_in(word: Box, clip: Box) -> bool:
    """Whether more than a sliver of it does."""
    left, bottom, right, top = clipped(word, clip)
    least = min(word[2] - word[0], word[3] - word[1]) / 4
    return right - left >= least and top - bottom >= least


def _overlapping(texts: np.ndarray, paints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a text and a paint that is large enough there to hide a letter, in the order of the paints."""
    reach = (texts[:, 2:] - texts[:, :2]).min(axis=1, keepdims=True) * OVERLAP
    lows, highs = texts[:, :2] + reach, texts[:, 2:] - reach
    found = np.nonzero(
        (lows[:, 1:] <= paints[:, 3]) & (highs[:, 1:] >= paints[:, 1])
        & (lows[:, :1] <= paints[:, 2]) & (highs[:, :1] >= paints[:, 0])
    )  # fmt: skip
    return found[0], found[1]
