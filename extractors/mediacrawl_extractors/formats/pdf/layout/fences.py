"""The column of brackets with which a court paper's caption parts the parties from the case's number and title."""

from mediacrawl_extractors.formats.pdf.page.runs import TextRun

SIGNS = frozenset(")§:")
LEAST_SIGNS = 5


def without_fence(runs: list[TextRun]) -> tuple[list[TextRun], list[TextRun]]:
    """Takes the signs out, and puts the left side before the right one. Also gives the runs of both sides."""
    lone = [run for run in runs if run.text in SIGNS]
    # A column of colons may part labels from their values, but then none has a line to itself.
    fence = (it for it in lone[:10] if it.text != ":" or sum(map(it.is_level_with, runs)) == 1)
    if len(lone) < 2 or not (first := next(fence, None)):
        return runs, []
    pieces = [piece for run in runs for piece in _cut(run, first)]
    signs = sorted(
        (it for it in pieces if it.text == first.text and abs(it.left - first.left) < 2), key=lambda it: -it.top
    )
    top, bottom = signs[0].top + first.height / 2, signs[-1].bottom - first.height / 2
    taken = set(map(id, signs))
    sides = [run for run in pieces if bottom < run.baseline < top and id(run) not in taken]
    is_fence = len(signs) >= LEAST_SIGNS and top - bottom < len(signs) * first.height * 2.6
    if not is_fence or not sides or any(run.left < first.left < run.right - 2 for run in sides):
        return runs, []
    taken.update(map(id, sides))
    at = next(at for at, run in enumerate(pieces) if id(run) in taken)
    sides.sort(key=lambda run: run.left > first.left)
    return [*pieces[:at], *sides, *(run for run in pieces[at:] if id(run) not in taken)], sides


def _cut(run: TextRun, sign: TextRun) -> list[TextRun]:
    """A sign of the fence may stand so near to a word that they are one run."""
    for at, x in enumerate(run.starts if sign.text in run.text else ()):
        if abs(x - sign.left) < 2 and run.text[max(at - 1, 0) : at + 2].strip() == sign.text:
            return run.cut([at, at + 1])
    return [run]
