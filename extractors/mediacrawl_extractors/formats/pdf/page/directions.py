"""Scripts that do not run from left to right: Arabic and Hebrew, and vertical Chinese and Japanese."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, pairwise

from mediacrawl_extractors.formats.pdf.page.geometry import rotated
from mediacrawl_extractors.formats.pdf.page.runs import WIDE_GAP, WORD_GAP, TextRun, box_of, merged_run

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
IDEOGRAPH = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]")
# These match a string with one letter for each glyph's direction: L, R, D for a digit,
# S for a separator within a number, T for a sign beside one, and N for neutral.
NUMBER = "T*D+(?:SD+)*T*"
LEFT_TO_RIGHT_SPAN = re.compile(f"(?:{NUMBER})?L(?:[^R]*[LD])?|{NUMBER}")
RIGHT_TO_LEFT_SPAN = re.compile("R(?:[^L]*R)?")
DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
LAM, ALLAH = "\u0644", "\u0627\u0644\u0644\u0647"
BRACKETS = ("()", "[]", "{}")


def is_right_to_left(text: str) -> bool:
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def right_to_left_runs(characters: list[TextRun]) -> Iterator[TextRun]:
    """Rebuilds a line that holds Arabic or Hebrew from where its characters stand."""
    pieces: list[list[TextRun]] = []
    for glyph in sorted(_glyphs(characters), key=lambda glyph: glyph.left + glyph.right):
        if not pieces or glyph.left - pieces[-1][-1].right > glyph.height * WIDE_GAP:
            pieces.append([])
        pieces[-1].append(glyph)
    from_right = is_right_to_left("".join(character.text for character in characters))
    for piece in reversed(pieces) if from_right else pieces:
        shown = [piece[0].text]
        for before, glyph in pairwise(piece):
            is_apart = glyph.left - before.right > glyph.height * WORD_GAP and " " not in (before.text, glyph.text)
            shown += [" ", glyph.text] if is_apart else [glyph.text]
        if text := _logical(shown, from_right).strip():
            yield merged_run(_fix_mirrored_brackets(text), piece)


def runs_of_glyphs(glyphs: list[TextRun]) -> Iterator[TextRun]:
    """Joins single characters, or words, in the order in which they are drawn."""
    lines: list[list[TextRun]] = []
    for glyph in glyphs:
        last = lines[-1][-1] if lines else None
        reach = glyph.height * WIDE_GAP
        if last and last.turns == glyph.turns and last.is_level_with(glyph) and last.gap_to(glyph) < reach:
            lines[-1].append(glyph)
        else:
            lines.append([glyph])
    for line in lines:
        if any(RIGHT_TO_LEFT.match(glyph.text) for glyph in line):
            yield from right_to_left_runs(line)
        elif shown := [glyph for glyph in line if not glyph.text.isspace()]:
            yield _joined(line, shown)


def _joined(line: list[TextRun], shown: list[TextRun]) -> TextRun:
    text, starts, end, is_spaced = "", [], shown[0].left, False
    for glyph in line:
        if glyph.text.isspace():
            is_spaced = True
            continue
        if text and (is_spaced or glyph.left - end > glyph.height * WORD_GAP):
            text += " "
            starts.append(end)
        text += glyph.text
        starts += [glyph.left] * len(glyph.text)
        end, is_spaced = glyph.right, False
    run = merged_run(text, shown)
    run.starts = starts
    return run


def _glyphs(characters: list[TextRun]) -> list[TextRun]:
    """Joins the letters of each ligature, which share a box, and puts each vowel mark after its letter."""
    glyphs: list[TextRun] = []
    marks: list[TextRun] = []
    for _, group in groupby(characters, key=lambda character: (character.left, character.right)):
        parts = list(group)
        text = "".join(part.text for part in parts)
        # PDFium reverses the letters within a ligature, unless it has spelled that ligature out itself.
        if RIGHT_TO_LEFT.match(text) and not text.startswith(LAM) and text != ALLAH:
            text = text[::-1]
        (marks if all(map(unicodedata.combining, text)) else glyphs).append(merged_run(text, parts))
    glyphs.sort(key=lambda glyph: glyph.left)
    for mark in marks if glyphs else ():
        at = bisect(glyphs, (mark.left + mark.right) / 2, key=lambda glyph: glyph.left)
        glyphs[max(at - 1, 0)].text += mark.text
    return glyphs


def _logical(shown: list[str], from_right: bool) -> str:
    """Turns glyphs as they stand from left to right into the order in which they are read."""
    directions = "".join(DIRECTIONS.get(unicodedata.bidirectional(glyph[0]), "N") for glyph in shown)
    spans = [(0, len(shown))] if from_right else [found.span() for found in RIGHT_TO_LEFT_SPAN.finditer(directions)]
    for start, end in spans:
        for found in LEFT_TO_RIGHT_SPAN.finditer(directions, start, end):
            inner = slice(*found.span())
            shown[inner] = shown[inner][::-1]
        shown[start:end] = shown[start:end][::-1]
    return "".join(shown)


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
