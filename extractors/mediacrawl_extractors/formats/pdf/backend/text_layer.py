"""The characters of a loaded page, parted into those that a viewer shows and those that it does not."""

from contextlib import closing
from itertools import groupby
from operator import itemgetter

import pypdfium2 as pdfium

from mediacrawl_extractors.formats.pdf.backend.characters import Characters
from mediacrawl_extractors.formats.pdf.backend.clusters import COMPLEX, take_actual_texts, take_complex_runs
from mediacrawl_extractors.formats.pdf.backend.repeats import restore_doubled_letters, tell_apart
from mediacrawl_extractors.formats.pdf.backend.run_building import runs_of
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.backend.visibility import Visibility
from mediacrawl_extractors.formats.pdf.page.geometry import EVERYWHERE, Box, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import LINE_END_HYPHEN, TextRun

MAX_HIDDEN_BOXES = 200
NO_LETTERS = "".join(map(chr, range(33))) + "\x85\xa0" + LINE_END_HYPHEN


class TextLayer:
    def __init__(self, page: pdfium.PdfPage, objects: TextObjects, visibility: Visibility, is_tagged: bool) -> None:
        self.page, self.objects, self.hidden_objects = page, objects, visibility.hidden
        self.box: Box = page.get_bbox()
        self.hidden = self._hidden_lines() if visibility.hidden else []
        artifacts = objects.artifacts()
        tell_apart(objects, visibility.hidden)
        self._textpage = page.get_textpage()
        self.characters = Characters(self._textpage, artifacts, is_tagged)
        self.is_complex = not self.characters.text.isascii() and bool(COMPLEX.search(self.characters.text))
        self._actual_texts = take_actual_texts(objects) if self.is_complex else {}
        # The characters for which the file gives other text.
        self.replaced: set[int] = set()
        if self._actual_texts:
            self._textpage.close()
            self._textpage = page.get_textpage()
            self.characters = Characters(self._textpage, artifacts, is_tagged)
            owners = self.characters.owners(objects)
            self.replaced = {index for index, owner in enumerate(owners) if owner in self._actual_texts}
            # Their own letters do not count, and a font may give them none.
            self.characters.spell({at: "\ufffd" for at in self.replaced if self.characters.text[at] in NO_LETTERS})
        restore_doubled_letters(page, objects, self.characters)
        if visibility.doubtful:
            self._hide_words(visibility)

    def close(self) -> None:
        self._textpage.close()

    def runs(self) -> list[TextRun]:
        ready = (
            take_complex_runs(self.characters, self.objects, self._actual_texts, self.box) if self.is_complex else {}
        )
        return runs_of(self.characters, self.box, ready)

    def hidden_boxes(self) -> list[Box]:
        """Where there is hidden text and no other."""
        boxes = self.objects.boxes.tolist()
        shown = [box for index, box in enumerate(boxes) if index not in self.hidden_objects]
        hidden = [boxes[index] for index in sorted(self.hidden_objects)[:MAX_HIDDEN_BOXES]]
        return [box for box in hidden if not any(overlaps(box, other) for other in shown)]

    def _hidden_lines(self) -> list[str]:
        objects = self.objects
        objects.switch(self.hidden_objects, True)
        shown = [index for index in range(len(objects.items)) if index not in self.hidden_objects]
        with objects.switched_off(shown), closing(self.page.get_textpage()) as textpage:
            characters = Characters(textpage, {}, False)
            ready = take_complex_runs(characters, objects, {}, EVERYWHERE) if COMPLEX.search(characters.text) else {}
            runs = runs_of(characters, EVERYWHERE, ready)
        objects.switch(self.hidden_objects, False)
        return [run.text.replace(LINE_END_HYPHEN, "-") for run in runs]

    def _hide_words(self, visibility: Visibility) -> None:
        """Judges the objects that may be hidden in part. A word of which anything shows stays whole."""
        characters, doubtful, omitted = self.characters, visibility.doubtful, []
        text, owners = characters.text, characters.owners(self.objects)
        for owner, group in groupby((at for at, it in enumerate(owners) if it in doubtful), owners.__getitem__):
            words = [list(word) for is_word, word in groupby(group, lambda at: not text[at].isspace()) if is_word]
            boxes = [union((characters.ink(word[0]), characters.ink(word[-1]))) for word in words]
            shown = [visibility.shows(owner, box) for box in boxes]
            for is_shown, stretch in groupby(zip(shown, words, strict=True), itemgetter(0)):
                if not is_shown:
                    hidden = [word for _, word in stretch]
                    omitted += [at for word in hidden for at in word]
                    self.hidden.append(" ".join(text[word[0] : word[-1] + 1] for word in hidden))
        characters.omit(omitted)
