"""Scripts that do not run from left to right: Arabic and Hebrew, and vertical Chinese and Japanese."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from mediacrawl_extractors.formats.pdf.page.geometry import rotated
from mediacrawl_extractors.formats.pdf.page.runs import BY_LEFT, WIDE_GAP, WORD_GAP, TextRun, box_of, merged_run

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
IDEOGRAPH = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]")
# These match a string with one letter for each glyph's direction: L, R, D for a digit,
# S for a separator within a number, T for a sign beside one, and N for neutral.
NUMBER = "T*D+(?:SD+)*T*"
LEFT_TO_RIGHT_SPAN = re.compile(f"(?:{NUMBER})?L(?:[^R]*[LD])?|{NUMBER}")
RIGHT_TO_LEFT_SPAN = re.compile("R(?:[^L]*R)?")
DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
STACKED = 0.1
KANA, KANJI = re.compile("[\u3041-\u30ff][\u3041-\u30ff \u3000]*"), re.compile("[\u3400-\u9fff]")
FURIGANA_SIZE = 0.62
BY_TOP = attrgetter("top")
BRACKETS = ("()", "[]", "{}")


def is_right_to_left(text: str) -> bool:
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def is_mark(text: str) -> bool:
    """Whether it sits on another letter."""
    return not text.isascii() and all(unicodedata.category(letter) == "Mn" for letter in text)


def runs_of_glyphs(glyphs: list[TextRun]) -> Iterator[TextRun]:
    """Joins single glyphs, or words, in the order in which they are drawn."""
    lines: list[list[TextRun]] = []
    last = None
    for glyph in glyphs:
        if last and is_mark(glyph.text) and abs(glyph.bottom - last.bottom) < last.height:
            lines[-1].append(glyph)
            continue
        if last and last.turns == glyph.turns and last.is_level_with(glyph):
            lines[-1].append(glyph)
        else:
            lines.append([glyph])
        last = glyph
    for line in lines:
        if any(RIGHT_TO_LEFT.search(glyph.text) for glyph in line):
            yield from _right_to_left_runs(line)
        else:
            for piece in _pieces(line):
                if shown := [glyph for glyph in piece if not glyph.text.isspace()]:
                    yield _joined(piece, shown)


def _pieces(line: list[TextRun]) -> list[list[TextRun]]:
    """Splits at wide gaps."""
    pieces = [line[:1]]
    for before, glyph in pairwise(line):
        if before.gap_to(glyph) < glyph.height * WIDE_GAP:
            pieces[-1].append(glyph)
        else:
            pieces.append([glyph])
    return pieces


def _right_to_left_runs(line: list[TextRun]) -> Iterator[TextRun]:
    """Rebuilds a line that holds Arabic or Hebrew from where its glyphs stand."""
    glyphs = _with_marks_joined(line)
    pieces = _pieces(glyphs) if glyphs else []
    from_right = is_right_to_left("".join(glyph.text for glyph in glyphs))
    for piece in reversed(pieces) if from_right else pieces:
        shown: list[tuple[str, float]] = []
        end, is_spaced = piece[0].left, False
        for glyph in piece:
            if glyph.text.isspace():
                is_spaced = True
                continue
            if shown and (is_spaced or glyph.left - end > glyph.height * WORD_GAP):
                shown.append((" ", (end + glyph.left) / 2))
            shown.append((glyph.text, (glyph.left + glyph.right) / 2))
            end, is_spaced = max(end, glyph.right), False
        if logical := _logical(shown, from_right):
            run = merged_run(_fix_mirrored_brackets("".join(text for text, _ in logical)), piece)
            run.middles = [x for text, x in logical for _ in text]
            yield run


def _joined(line: list[TextRun], shown: list[TextRun]) -> TextRun:
    text, starts, end, is_spaced = "", [], shown[0].left, False
    for glyph in line:
        if glyph.text.isspace():
            is_spaced = True
            continue
        if text and not is_mark(glyph.text) and (is_spaced or glyph.left - end > glyph.height * WORD_GAP):
            text += " "
            starts.append(end)
        text += glyph.text
        starts += [glyph.left + glyph.width * at / len(glyph.text) for at in range(len(glyph.text))]
        end, is_spaced = max(glyph.right, end) if glyph.right > end - glyph.height else glyph.right, False
    run = merged_run(text, [glyph for glyph in shown if not is_mark(glyph.text)] or shown)
    run.starts = starts
    return run


def _with_marks_joined(line: list[TextRun]) -> list[TextRun]:
    """The glyphs from left to right, with each vowel mark after its letter."""
    glyphs = [glyph for glyph in line if not is_mark(glyph.text)]
    for before, glyph in pairwise(glyphs):
        # Letters that are stacked into a ligature stay in the order of drawing.
        if 0 < before.left - glyph.left < glyph.height * STACKED:
            glyph.left = before.left
    glyphs.sort(key=BY_LEFT)
    letters = [glyph for glyph in glyphs if not glyph.text.isspace()]
    for mark in line if letters and len(glyphs) < len(line) else ():
        if is_mark(mark.text):
            at = bisect(letters, (mark.left + mark.right) / 2, key=BY_LEFT)
            letters[max(at - 1, 0)].text += mark.text
    return glyphs


def _logical(shown: list[tuple[str, float]], from_right: bool) -> list[tuple[str, float]]:
    """Turns glyphs as they stand from left to right into the order in which they are read."""
    directions = "".join(DIRECTIONS.get(unicodedata.bidirectional(text[0]), "N") for text, _ in shown)
    spans = [(0, len(shown))] if from_right else [found.span() for found in RIGHT_TO_LEFT_SPAN.finditer(directions)]
    for start, end in spans:
        for found in LEFT_TO_RIGHT_SPAN.finditer(directions, start, end):
            inner = slice(*found.span())
            shown[inner] = shown[inner][::-1]
        shown[start:end] = shown[start:end][::-1]
    return shown


def _fix_mirrored_brackets(text: str) -> str:
    """Files differ on whether a mirrored bracket is named by its shape or by its meaning."""
    for opening, closing in map(tuple, BRACKETS):
        if 0 <= text.find(closing) < text.find(opening) and text.rfind(closing) < text.rfind(opening):
            text = text.translate(str.maketrans(opening + closing, closing + opening))
    return text


def join_stacked(runs: list[TextRun]) -> Iterator[TextRun]:
    """Makes a vertical line of ideographs that were placed one by one, each below the last."""
    if not any(IDEOGRAPH.match(run.text) for run in runs if len(run.text) == 1):
        yield from runs
        return
    stacks: list[list[TextRun]] = []
    for run in runs:
        if stacks and len(run.text) == 1 and _is_stacked(stacks[-1][-1], run):
            stacks[-1].append(run)
        else:
            stacks.append([run])
    for stack in stacks:
        text = "".join(run.text for run in stack)
        if len(stack) > 2 and 2 * len(IDEOGRAPH.findall(text)) > len(text):
            whole = merged_run(text, stack)
            yield TextRun(text, *rotated(box_of(whole), 1), (whole.turns + 1) % 4, whole.style)
        else:
            yield from stack


def _is_stacked(above: TextRun, run: TextRun) -> bool:
    is_next = 0 < above.top - run.top < run.height * 1.5
    return len(above.text) == 1 and above.turns == run.turns and is_next and above.gap_to(run) < 0


def without_furigana(runs: list[TextRun]) -> list[TextRun]:
    """Small kana along a line's ideographs give only their pronunciation, and are left out as on a web page."""
    kana = [run for run in runs if run.text >= "\u3041" and KANA.fullmatch(run.text)]
    if not kana:
        return runs
    lines = sorted([run for run in runs if KANJI.search(run.text)], key=BY_TOP)

    def is_furigana(run: TextRun) -> bool:
        near = lines[
            bisect(lines, run.bottom - run.height, key=BY_TOP) : bisect(
                lines, run.bottom + run.height * 0.7, key=BY_TOP
            )
        ]
        return any(run.height < line.height * FURIGANA_SIZE and run.gap_to(line) < 0 for line in near[:50])

    found = set(map(id, filter(is_furigana, kana)))
    return [run for run in runs if id(run) not in found]
