"""What lies on a sheet of a zipped workbook: drawings and comments."""

from collections.abc import Callable, Iterable

from mediacrawl_extractors.formats.office.drawingml import Drawing
from mediacrawl_extractors.formats.office.excel.layout import Sheet
from mediacrawl_extractors.formats.office.ooxml import Package

# Gives the cell's name and the text of each comment in a part.
CommentReader = Callable[[Package, str], Iterable[tuple[str, str]]]


def add_attachments(sheet: Sheet, package: Package, part: str, read_comments: CommentReader) -> None:
    with package.surviving_damage():
        for drawing in package.related(part, "drawing"):
            sheet.drawings += Drawing(package, drawing).parts(package.tree(drawing))
    with package.surviving_damage():
        for threads in package.related(part, "threadedComment"):
            for comment in package.tree(threads).iterfind("{*}threadedComment"):
                sheet.comments.append((comment.get("ref"), comment.findtext("{*}text", "")))
        # A thread is repeated as a plain comment for older programs.
        threaded = {cell for cell, _ in sheet.comments}
        for comments in package.related(part, "comments"):
            sheet.comments += [each for each in read_comments(package, comments) if each[0] not in threaded]
