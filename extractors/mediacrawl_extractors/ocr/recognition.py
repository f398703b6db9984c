"""Reads the text in a picture with Tesseract, and tells print from photographs and blank paper."""

import io
import re
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import groupby, product
from typing import NamedTuple

from PIL import Image, ImageChops

from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.ocr import tesseract

# The packs for each script that Tesseract detects, the commonest first.
SCRIPT_PACKS = {
    "Arabic": "ara fas urd", "Armenian": "hye", "Bengali": "ben", "Cyrillic": "rus ukr bul srp",
    "Devanagari": "hin mar nep", "Greek": "ell", "Han": "chi_sim chi_tra", "Hangul": "kor", "Hebrew": "heb",
    "Hiragana": "jpn", "Japanese": "jpn", "Kannada": "kan", "Katakana": "jpn", "Korean": "kor",
    "Malayalam": "mal", "Tamil": "tam", "Telugu": "tel", "Thai": "tha",
}  # fmt: skip
# Tesseract's confidence runs to 100. Clean print gets over 90; the wrong script or way up, mostly under 50.
SURE, LEGIBLE = 80, 60
# Specks and drawings give a few doubtful letters on most scans.
SPECK_LETTERS, STRAY_LETTERS, STRAY_SHARE = 5, 20, 0.25
AS_TABLE = ("-c", "tessedit_create_tsv=1")
UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"

# Print is judged in tiles, on a copy this many pixels long, where a letter's stroke is thinner than STROKE.
GLANCE_SIZE, TILE, STROKE = 1000, 40, 3
INK_CONTRAST, INK_SHARE = 50, 0.015
PAPER_TONES, PAPER_SHARE = 24, 0.5
TILES_ON_PAPER, TILES_IN_PICTURE = 2, 16
# A stroke that runs through all these offsets is a rule, or the edge of the paper.
RULE_OFFSETS = (5, 10, 15, 20)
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


def read_words(picture: Image.Image, languages: tuple[str, ...], allow: Callable[[float], None]) -> Words:
    """As `recognize`, with the place of each word."""
    picture = picture.convert("L")
    try:
        found = _recognize(picture, languages, allow)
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


def shows_print(picture: Image.Image) -> bool:
    """Whether it has thin strokes on an even ground, which blank paper and most photographs lack."""
    glance = picture.convert("L")
    glance.thumbnail((GLANCE_SIZE, GLANCE_SIZE))
    if not is_paper(glance):
        return _has_printed_tiles(glance, TILES_IN_PICTURE)
    # The smaller copy thins the strokes of large letters.
    return _has_printed_tiles(glance, TILES_ON_PAPER) or _has_printed_tiles(glance.reduce(3), TILES_ON_PAPER)


def is_paper(picture: Image.Image) -> bool:
    """Whether much of it has one tone."""
    tones = picture.histogram()
    return max(sum(tones[start : start + PAPER_TONES]) for start in range(0, 256, 8)) > PAPER_SHARE * sum(tones)


def _has_printed_tiles(glance: Image.Image, needed: int) -> bool:
    strokes = ImageChops.lighter(_dark_strokes(glance), _dark_strokes(ImageChops.invert(glance)))
    rules = reduce(ImageChops.darker, (ImageChops.offset(strokes, 0, offset) for offset in RULE_OFFSETS))
    strokes = ImageChops.subtract(strokes, rules)
    printed = 0
    for left, top in product(range(0, glance.width, TILE), range(0, glance.height, TILE)):
        tile = (left, top, left + TILE, top + TILE)
        if sum(strokes.crop(tile).histogram()[INK_CONTRAST:]) > INK_SHARE * TILE**2:
            printed += is_paper(glance.crop(tile))
            if printed == needed:
                return True
    return False


def _dark_strokes(picture: Image.Image) -> Image.Image:
    """How much darker each pixel is than both its left and its right."""
    sides = ImageChops.darker(ImageChops.offset(picture, STROKE, 0), ImageChops.offset(picture, -STROKE, 0))
    return ImageChops.subtract(sides, picture)


def _recognize(picture: Image.Image, languages: tuple[str, ...], allow: Callable[[float], None]) -> Words:
    if not (program := tesseract.find_tesseract()):
        return Words([], Problem("missing_program", f"OCR needs Tesseract. {tesseract.TESSERACT_ADVICE}"))
    installed = tesseract.installed_languages(program)
    if absent := [language for language in languages if language not in installed]:
        return _lacking(absent[0])

    def run(turn: int, *arguments: str) -> str:
        allow(tesseract.TIME_LIMIT)
        return _run(program, picture.rotate(-turn, expand=True), *arguments)

    turns, script, is_script_plain = _orientation(run)
    script_packs = SCRIPT_PACKS.get(script, "eng").split()
    usable = [pack for pack in script_packs if pack in installed]
    packs = languages or [pack for pack in dict.fromkeys([*usable, "eng"]) if pack in installed]
    if not packs:
        return _lacking(script_packs[0])
    words: list[Word] = []
    best_turn = 0
    for turn in turns:
        attempt = list(_words(run(turn, "-l", "+".join(packs), *AS_TABLE)))
        if (_letters(_legible(attempt)), _letters(attempt)) > (_letters(_legible(words)), _letters(words)):
            words, best_turn = attempt, turn
        if confidence_of(words) >= SURE or not shows_print(picture):
            break
    # The script is often misjudged, so a sure reading overrules it.
    if not usable and not languages and confidence_of(words) < SURE:
        return _lacking(script_packs[0]) if is_script_plain else Words([], ILLEGIBLE)
    return Words(_legible(words), _illegible(words), best_turn, tuple(packs))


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


def _lacking(pack: str) -> Words:
    package = "tesseract-ocr-" + pack.replace("_", "-")
    advice = f"run `sudo apt-get install {package}` (on macOS: `brew install tesseract-lang`)"
    return Words([], Problem("missing_program", f"OCR needs Tesseract's language pack {pack}: {advice}"))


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
