"""What lies on a sheet of a zipped workbook: drawings and comments."""

from collections.abc import Callable, Iterable, Iterator

from mediacrawl_extractors.formats.office.drawingml import drawing_lines
from mediacrawl_extractors.formats.office.ooxml import Package

# Gives the cell's name and the text of each comment in a part.
CommentReader = Callable[[Package, str], Iterable[tuple[str, str]]]


def attached_lines(package: Package, sheet: str, read_comments: CommentReader) -> Iterator[str]:
    with package.surviving_damage():
        for drawing in package.related(sheet, "drawing"):
            yield from drawing_lines(package, drawing, package.tree(drawing))
    with package.surviving_damage():
        threaded = set()
        for part in package.related(sheet, "threadedComment"):
            for comment in package.tree(part).iterfind("{*}threadedComment"):
                threaded.add(comment.get("ref"))
                yield f"{comment.get('ref')}: {comment.findtext('{*}text', '')}"
        for part in package.related(sheet, "comments"):
            # A thread is repeated as a plain comment for older programs.
            yield from (f"{cell}: {text}" for cell, text in read_comments(package, part) if cell not in threaded)
