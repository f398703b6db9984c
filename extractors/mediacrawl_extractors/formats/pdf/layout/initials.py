"""Large initials, such as drop caps, which are part of the first word beside them."""

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.page.runs import TextRun

# An initial is so many times as high as its lines, or more.
LEAST_SIZE = 1.8
MAX_INITIALS = 200


def with_initials_joined(runs: list[TextRun]) -> list[TextRun]:
    """The lines that make room for an initial start where it does, so that they do not seem indented."""
    letters = [run for run in runs if len(run.text) == 1 and run.text.isupper()][:MAX_INITIALS]
    usual = runs[len(runs) // 2].height
    changed: dict[int, TextRun | None] = {}
    for letter in (it for it in letters if it.height > min(usual * 1.3, 15)):
        lines = [run for run in runs if _is_beside(letter, run)]
        first = max(lines, key=lambda run: run.top, default=None)
        if first and (first.text[0].islower() or first.text[:2].isupper()):
            changed |= {id(run): replace(run, left=letter.left) for run in lines}
            start = letter.text + " " * _is_word(letter, first, lines, runs)
            starts = [*[letter.left] * len(start), *first.starts] if first.starts else ()
            changed[id(letter)] = None
            changed[id(first)] = replace(first, text=start + first.text, left=letter.left, starts=starts)
    return [own for run in runs if (own := changed.get(id(run), run))] if changed else runs


def _is_beside(letter: TextRun, run: TextRun) -> bool:
    is_near = -letter.width / 3 < run.left - letter.right < run.height
    return (
        is_near
        and letter.height > run.height * LEAST_SIZE
        and letter.bottom < run.top
        and run.bottom < letter.top - letter.height / 8
    )


def _is_word(letter: TextRun, first: TextRun, lines: list[TextRun], runs: list[TextRun]) -> bool:
    """ "A" or "I" is a word if room is left after it, or if what follows is a word elsewhere on the page."""
    if letter.text not in "AI":
        return False
    word = first.text.split()[0].lower()
    is_indented = first.left > min(run.left for run in lines) + first.height / 8
    return is_indented or (len(word) > 2 and any(word in run.text.lower().split() for run in runs if run is not first))
