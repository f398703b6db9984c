"""The large words of a poster, a cover or a slide that are no part of its text."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.backend.open_page import OpenPage
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, clipped, overlaps, rotated
from mediacrawl_extractors.formats.pdf.page.runs import Style, TextRun, box_of
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.ocr import lettering, recognition, tesseract

READING_SIZE = 2400
# So many shapes in a row are no chance, so they are words even if they cannot be read.
SURE_LETTERS = 10


class Cover:
    """To be used while the page's own text is hidden."""

    def __init__(self, opened: OpenPage, page: Page, part: Box) -> None:
        self._opened, self._part, self._turns = opened, part, -page.rotation % 4
        self._share = max(part[2] - part[0], part[3] - part[1]) / opened.longest_side
        readings = [ocr.runs for ocr in (page.ocr, *(image.ocr for image in page.images)) if ocr]
        runs = [run for own in (page.runs, *readings) for run in own]
        known = [rotated(box_of(run), (self._turns - run.turns) % 4) for run in runs]
        found = lettering.find_lettering(opened.render_grey(lettering.GLANCE_SIZE * self._share, part))
        self.lines = [line for line in found if not _is_covered(self._placed(line), known)]

    def read(self, draft: Draft, packs: tuple[str, ...]) -> tuple[list[TextRun], Problem | None]:
        if not tesseract.find_tesseract():
            return [], recognition.NO_TESSERACT
        picture = lettering.as_print(self._opened.render_grey(READING_SIZE * self._share, self._part), self.lines)
        words = recognition.read_block(picture, draft.options.ocr_languages or packs or ("eng",), draft.allow)
        runs, problem = [], None
        for number, line in enumerate(self.lines):
            own = [word for word in words if (word.box[1] + word.box[3]) // (6 * lettering.LINE_HEIGHT) == number]
            own = [word for word in own if word.confidence >= recognition.SURE or any(map(str.isalnum, word.text))]
            text = " ".join(word.text for word in own)
            if recognition.confidence_of(own) >= recognition.SURE and len(text) * 2 > line.letters:
                left, bottom, right, top = self._placed(line)
                runs.append(TextRun(text, left, bottom, right, top, self._turns, Style(round(top - bottom, 1))))
            elif line.letters >= SURE_LETTERS:
                problem = recognition.ILLEGIBLE
        return runs, problem

    def _placed(self, line: lettering.Lettering) -> Box:
        left, bottom, right, top = rotated(self._part, self._turns)
        width, height, box = right - left, top - bottom, line.box
        return left + box[0] * width, top - box[3] * height, left + box[2] * width, top - box[1] * height


def _is_covered(box: Box, known: list[Box]) -> bool:
    return sum(area(clipped(box, other)) for other in known if overlaps(box, other)) > area(box) / 3
