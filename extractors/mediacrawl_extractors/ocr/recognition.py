"""Reads the text in a picture with Tesseract."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from PIL import Image

from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.ocr import tesseract
from mediacrawl_extractors.ocr.packs import LANGUAGE_PACKS, SCRIPT_PACKS, lacking
from mediacrawl_extractors.ocr.print_detection import shows_print
from mediacrawl_extractors.text.language import language_of

# Tesseract's confidence runs to 100. Clean print gets over 90; the wrong script or way up, mostly under 50.
CLEAN, SURE, LEGIBLE = 90, 80, 60
SURE_SHARE, LONG_PARAGRAPH = 0.15, 200
# Specks and drawings give a few doubtful letters on most scans.
SPECK_LETTERS, STRAY_LETTERS, STRAY_SHARE = 5, 20, 0.25
AS_TABLE = ("-c", "tessedit_create_tsv=1")
UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"

NO_TESSERACT = Problem("missing_program", f"OCR needs Tesseract. {tesseract.TESSERACT_ADVICE}")
ILLEGIBLE = Problem(
    "illegible",
    "OCR could not make out all that is written; if it is in another language, name that with --ocr-languages",
)


class Reading(NamedTuple):
    text: str
    # Why print is missing from the text, if any is.
    problem: Problem | None = None


class Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    confidence: float
    text: str
    # Left, top, right and bottom, in the pixels of the picture once it is turned upright.
    box: tuple[int, int, int, int]


class Words(NamedTuple):
    words: list[Word]
    problem: Problem | None = None
    # By how many degrees clockwise the picture was turned to read them.
    turn: int = 0
    packs: tuple[str, ...] = ()


def recognize(picture: Image.Image, languages: tuple[str, ...], allow: Callable[[float], None]) -> Reading:
    """The legible text, whichever way up it is. `allow` is told how many seconds each step may take."""
    found = read_words(picture, languages, allow)
    return Reading("\n\n".join(map(_paragraph_text, _paragraphs(found.words))), found.problem)


def read_words(
    picture: Image.Image, languages: tuple[str, ...], allow: Callable[[float], None], expected: tuple[str, ...] = ()
) -> Words:
    """As `recognize`, with the place of each word. `expected` are the packs that suited the page before."""
    picture = picture.convert("L")
    try:
        found = _recognize(picture, languages, allow, expected)
    except tesseract.TesseractError as error:
        found = Words([], Problem("ocr_failed", f"Tesseract failed: {error}"))
    return found._replace(problem=None) if found.problem and not shows_print(picture) else found


def read_block(picture: Image.Image, packs: tuple[str, ...], allow: Callable[[float], None]) -> list[Word]:
    """Reads an upright picture as one column of lines, with the packs that `read_words` chose. May give nothing."""
    allow(tesseract.TIME_LIMIT)
    try:
        report = _run(tesseract.find_tesseract() or "", picture, "--psm", "6", "-l", "+".join(packs), *AS_TABLE)
    except tesseract.TesseractError:
        return []
    return list(_words(report))


def _run(program: str, picture: Image.Image, *arguments: str) -> str:
    picture.save(encoded := io.BytesIO(), "PPM")
    return tesseract.run(program, "stdin", "stdout", "--dpi", "300", *arguments, picture=encoded.getvalue())


def _recognize(
    picture: Image.Image, languages: tuple[str, ...], allow: Callable[[float], None], expected: tuple[str, ...]
) -> Words:
    if not (program := tesseract.find_tesseract()):
        return Words([], NO_TESSERACT)
    installed = tesseract.installed_languages(program)
    if absent := [language for language in languages if language not in installed]:
        return Words([], lacking(absent[0]))

    def run(turn: int, *arguments: str) -> str:
        allow(tesseract.TIME_LIMIT)
        return _run(program, picture.rotate(-turn, expand=True), *arguments)

    def read(turn: int, packs: tuple[str, ...]) -> list[Word]:
        return list(_words(run(turn, "-l", "+".join(packs), *AS_TABLE)))

    turns, script, is_script_plain = _orientation(run)
    script_packs = SCRIPT_PACKS.get(script, "eng").split()
    usable = [pack for pack in script_packs if pack in installed]
    likely = expected if expected and set(usable) <= set(expected) else [*usable, "eng"]
    if not (packs := languages or tuple(pack for pack in dict.fromkeys(likely) if pack in installed)):
        return Words([], lacking(script_packs[0]))
    words: list[Word] = []
    best_turn = 0
    for turn in turns:
        attempt = read(turn, packs)
        if (_letters(_legible(attempt)), _letters(attempt)) > (_letters(_legible(words)), _letters(words)):
            words, best_turn = attempt, turn
        if confidence_of(words) >= SURE or not shows_print(picture):
            break
    if languages:
        return Words(_legible(words), _illegible(words), best_turn, packs)
    # The script is often misjudged, so a reading that makes sense overrules it.
    if not usable and confidence_of(words) < SURE and not _has_sure_words(words):
        return Words([], lacking(script_packs[0]) if is_script_plain else ILLEGIBLE)
    wanted = [pack for pack in _packs_for(words) if pack not in packs]
    if more := [pack for pack in wanted if pack in installed]:
        packs = (*more, *(pack for pack in packs if pack in (*usable, "eng")))
        words = read(best_turn, packs)
    problem = next((lacking(pack) for pack in wanted if pack not in installed), None)
    return Words(_legible(words), problem or _illegible(words), best_turn, packs)


def _has_sure_words(words: list[Word]) -> bool:
    """Another script, read as Latin, gives hardly any. Screenshots give many, among the junk of their icons."""
    sure = [word for word in words if word.confidence >= CLEAN and len(word.text) > 3 and word.text.isalpha()]
    return _letters(sure) > max(_letters(words) * SURE_SHARE, STRAY_LETTERS)


def _packs_for(words: list[Word]) -> list[str]:
    """Those for the language of the whole, and of each long paragraph."""
    long = [paragraph for paragraph in _paragraphs(words) if _letters(paragraph) > LONG_PARAGRAPH]
    found = (language_of(" ".join(word.text for word in part)) for part in (words, *long))
    return list(dict.fromkeys(LANGUAGE_PACKS[language] for language in found if language in LANGUAGE_PACKS))


def _orientation(run: Callable[..., str]) -> tuple[list[int], str, bool]:
    """The clockwise turns to try, the likeliest first; the script; and whether that is more than a guess."""
    try:
        report = dict(re.findall(r"(\w[\w ]*): (\w+)", run(0, "--psm", "0", "-l", "osd")))
    except tesseract.TesseractError:
        # There are too few letters to tell.
        return [0, 90, 180, 270], "Latin", False
    turn = int(report.get("Rotate", 0))
    turns = list(dict.fromkeys([turn, 0, (turn + 180) % 360]))
    # The confidence is read without its decimals. A hatched chart passes for Cyrillic at under 1.
    return turns, report.get("Script", "Latin"), report.get("Script confidence") != "0"


def _words(table: str) -> Iterator[Word]:
    for row in table.split("\n")[1:]:
        match row.split("\t"):
            case [_, _, block, paragraph, line, _, left, top, width, height, confidence, text] if text.strip():
                box = int(left), int(top), int(left) + int(width), int(top) + int(height)
                yield Word((block, paragraph), line, float(confidence), text.strip(), box)


def _letters(words: list[Word]) -> int:
    return sum(character.isalnum() for word in words for character in word.text)


def confidence_of(words: list[Word]) -> float:
    return sum(word.confidence * len(word.text) for word in words) / (sum(len(word.text) for word in words) or 1)


def _paragraphs(words: list[Word]) -> list[list[Word]]:
    return [list(paragraph) for _, paragraph in groupby(words, lambda word: word.paragraph)]


def _legible(words: list[Word]) -> list[Word]:
    """Whole paragraphs stand or fall, since garbage holds some confident words and print some doubtful ones."""
    bar = LEGIBLE if confidence_of(words) >= LEGIBLE else SURE
    kept = [word for paragraph in _paragraphs(words) if confidence_of(paragraph) >= bar for word in paragraph]
    return kept if any(_letters([word]) > 1 for word in kept) else []


def _illegible(words: list[Word]) -> Problem | None:
    kept = _legible(words)
    stray = max(STRAY_LETTERS, _letters(words) * STRAY_SHARE) if kept else SPECK_LETTERS
    return ILLEGIBLE if _letters(words) - _letters(kept) > stray else None


def _paragraph_text(words: list[Word]) -> str:
    text = "\n".join(" ".join(word.text for word in line) for _, line in groupby(words, lambda word: word.line))
    text = re.sub(r"(?<=[^\W\d])-\n(\w)", lambda found: found[1] if found[1].islower() else found[0], text)
    return re.sub(f"(?<={UNSPACED}) (?={UNSPACED})", "", text)
