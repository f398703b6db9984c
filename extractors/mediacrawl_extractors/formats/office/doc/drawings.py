"""The pictures that stand in the text of a binary Word file, and the shapes that float over it."""

import struct
from collections.abc import Iterator

from mediacrawl_extractors.blocks import Part as Content
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.doc.file import Part, WordFile, number, split_plex
from mediacrawl_extractors.formats.office.word import TWIPS_A_POINT

TEXT_BOX, FILL = 0x80, 0x181
ANCHOR = struct.Struct("<I4i6x")
# In a PICF: its size and that of its header, its kind, its size on the page and its scales in thousandths.
PICTURE_HEADER, NAMED_SHAPE = struct.Struct("<IHH20x4H"), 0x66
# A shape's properties, by their codes.
Shape = dict[int, bytes]


class Drawings:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        records = list(_records(memoryview(file.part(Part.DRAWINGS))))
        self._pictures = art.stored_pictures((node for _, node in records), file.main, "drawing")
        self._groups = _groups(records)
        positions, anchors = split_plex(file.part(Part.SHAPE_ANCHORS), ANCHOR.size)
        self._anchors = dict(zip(positions, map(ANCHOR.unpack, anchors), strict=False))
        self._inline_count = 0
        # Whether something may lie behind any text: a shape in the body or a header, or a colour of the page.
        shapes = (shape for group in self._groups.values() for shape in group)
        self.has_backdrop = bool(anchors or file.part(Part.HEADER_SHAPE_ANCHORS)) or any(FILL in it for it in shapes)

    def anchored_at(self, position: int) -> list[tuple[list[Content], int, bool]]:
        """Each shape's own content, the index of its text box or -1, and whether it is shown. A shape is given once."""
        shape_id, left, top, right, bottom = self._anchors.get(position, (0,) * 5)
        return self._take(shape_id, max(right - left, bottom - top) / TWIPS_A_POINT)

    def remaining(self) -> list[Content]:
        """The shapes that no anchor has claimed, such as a watermark. Their size on the page is not known."""
        return [part for shape_id in list(self._groups) for parts, *_ in self._take(shape_id, 1) for part in parts]

    def inline(self, offset: int) -> list[Content]:
        data = memoryview(self._file.data)[offset:]
        if len(data) < PICTURE_HEADER.size:
            return []
        size, start, kind, width, height, across, down = PICTURE_HEADER.unpack_from(data)
        start += 1 + number(bytes(data[start : start + 1]), 0, 1) if kind == NAMED_SHAPE else 0
        nodes = [node for _, node in art.scan(data[start:size])]
        self._inline_count += 1
        pictures = art.stored_pictures(nodes, b"", f"image{self._inline_count}-")
        properties = next((art.properties_in(node) for node in nodes if node.type == art.PROPERTIES), {})
        shown = max(width * across, height * down) / 1000 / TWIPS_A_POINT
        return art.shape_parts(properties | {art.PICTURE: b"\1"}, pictures, shown)

    def _take(self, shape_id: int, size: float) -> list[tuple[list[Content], int, bool]]:
        shapes = self._groups.pop(shape_id, [])
        return [
            (
                art.shape_parts(shape, self._pictures, size),
                number(shape.get(TEXT_BOX, b""), 2) - 1,
                not art.is_hidden(shape),
            )
            for shape in shapes
        ]


def _records(data: memoryview) -> Iterator[tuple[int, art.Node]]:
    at = 0
    while at + art.HEADER.size <= len(data):
        end = at + art.HEADER.size + art.HEADER.unpack_from(data, at)[2]
        yield from ((at + offset, node) for offset, node in art.scan(data[at:end]))
        # One byte before each drawing says whether it is of the body or the headers.
        at = end + 1


def _groups(records: list[tuple[int, art.Node]]) -> dict[int, list[Shape]]:
    """The shapes, by the id of the outermost group that they are in, or else by their own."""
    groups: dict[int, list[Shape]] = {}
    shapes: list[Shape] = []
    page_end = group_end = 0
    starts_group = False
    for offset, node in records:
        end = offset + art.HEADER.size + len(node.body)
        if node.type == art.GROUP and offset >= page_end:
            page_end = end
        elif node.type == art.GROUP and offset >= group_end:
            group_end, starts_group = end, True
        elif node.type == art.SHAPE_ATOM and (starts_group or offset >= group_end):
            shapes, starts_group = groups.setdefault(node.number(), []), False
        elif node.type == art.PROPERTIES and groups:
            shapes.append(art.properties_in(node))
    return groups
