"""Text that PDFium wrongly takes for a second drawing of the same, and drops."""

from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.characters import Characters
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects

# A change of size that nobody can see.
NUDGE = 1.0001
# PDFium drops a letter that starts within this share of the stated size of the same letter.
PDFIUM_REACH = 0.07
# In the height of the ink: the step from the narrowest letter to the next. Imitated bold has a smaller one.
LEAST_STEP = 0.2
SHRINKING = 64


def tell_apart(objects: TextObjects, hidden: set[int]) -> None:
    """PDFium drops an object that overlaps an equal one of the same size, so this makes their sizes differ.

    The earlier one may be hidden, or the two may be slanted letters that reach over each other, as in "ff".
    """
    left, bottom, right, top = objects.boxes.T
    with np.errstate(all="ignore"):
        steps, widths = left[1:] - left[:-1], (right - left)[1:]
        is_close = (steps < widths / 2) & (steps > (top - bottom)[1:] * LEAST_STEP) & (top[1:] == top[:-1])
    objects.scale(hidden.union((is_close.nonzero()[0]).tolist()), NUDGE)


def restore_doubled_letters(page: pdfium.PdfPage, objects: TextObjects, characters: Characters) -> None:
    """A font that the file draws itself may be far smaller than its stated size, and then "will" comes as "wil"."""
    if not (indexes := _overstated(objects)):
        return
    objects.scale(indexes, 1 / SHRINKING)
    with closing(page.get_textpage()) as textpage:
        whole = Characters(textpage, {}, False)
    objects.scale(indexes, SHRINKING)
    known = {(letter, characters.origin(at)): at for at, letter in enumerate(characters.text)}
    letters: dict[int, str] = {}
    before = None
    for index, letter in enumerate(whole.text):
        x, y = whole.origin(index)
        if (letter, (x, y)) in known:
            before = known[letter, (x, y)]
        elif before is not None and letter.isalnum() and letter == characters.text[before]:
            _, bottom, _, top = characters.ink(before)
            if abs(x - whole.origin(index - 1)[0]) > (top - bottom) * LEAST_STEP:
                letters[before] = letters.get(before, letter) + letter
    characters.spell(letters)


def _overstated(objects: TextObjects) -> list[int]:
    """The objects in such fonts, which have no name."""
    found = []
    for font in (font for font, name in objects.font_names.items() if not name):
        own = np.flatnonzero(np.equal(objects.fonts, font))
        heights = objects.boxes[own, 3] - objects.boxes[own, 1]
        tallest = int(own[heights.argmax()])
        pdfium_c.FPDFPageObj_GetMatrix(objects.items[tallest], matrix := pdfium_c.FS_MATRIX())
        if objects.size(tallest) * abs(matrix.a) * PDFIUM_REACH > heights.max() * LEAST_STEP:
            found += own.tolist()
    return found
