"""The tree of records in a PowerPoint 97 stream, and the directory that says which of them are current."""

from enum import IntEnum

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.art import Node, node_at


class Type(IntEnum):
    DOCUMENT = 1000
    DOCUMENT_ATOM = 1001
    SLIDE_ATOM = 1007
    ENVIRONMENT = 1010
    SLIDE_PERSIST = 1011
    SLIDE_SHOW_INFO = 1017
    OBJECT_LIST = 1033
    DRAWING_GROUP = 1035
    DRAWING = 1036
    MARGIN_PLACEHOLDER = 1056
    FONTS = 2005
    OBJECT_REFERENCE = 3009
    PLACEHOLDER = 3011
    OUTLINE_REFERENCE = 3998
    TEXT_HEADER = 3999
    TEXT_CHARS = 4000
    TEXT_STYLES = 4001
    MASTER_TEXT_STYLES = 4003
    TEXT_BYTES = 4008
    TEXT_ADDITIONS = 4012
    FONT = 4023
    STRING = 4026
    OBJECT_ATOM = 4035
    EMBEDDED_OBJECT = 4044
    HYPERLINK_ATOM = 4051
    HYPERLINK = 4055
    HEADERS_FOOTERS = 4057
    HEADERS_FOOTERS_ATOM = 4058
    ACTION_RANGE = 4063
    CONTROL = 4078
    SLIDE_LIST = 4080
    ACTION = 4082
    USER_EDIT = 4085
    TAGS = 5000
    BINARY_TAG = 5002
    BINARY_TAG_DATA = 5003
    PERSIST_DIRECTORY = 6002
    COMMENT = 12000
    SHAPE_TREE = 0xF002
    GROUP = 0xF003
    SHAPE = 0xF004
    GROUP_FRAME = 0xF009
    PROPERTIES = 0xF00B
    TEXT_BOX = 0xF00D
    CHILD_ANCHOR = 0xF00F
    CLIENT_ANCHOR = 0xF010
    CLIENT_DATA = 0xF011
    MORE_PROPERTIES = 0xF122


def strings_of(container: Node) -> dict[int, str]:
    """The strings among its children, by instance."""
    return {each.instance: str(each.body, "utf-16-le", "replace") for each in container.all(Type.STRING)}


class Directory:
    """A quick save appends what changed and leaves the old records in place. The newest of each id counts."""

    def __init__(self, stream: bytes, edit_offset: int) -> None:
        self._data = memoryview(stream)
        self._offsets: dict[int, int] = {}
        self._budget = len(stream)
        edit = self._expect(edit_offset, Type.USER_EDIT)
        self.document_id = edit.number(16)
        self.encrypted = edit.number(28) != 0
        seen = set()
        while edit_offset and edit_offset not in seen:
            seen.add(edit_offset)
            edit = self._expect(edit_offset, Type.USER_EDIT)
            self._add(self._spend(self._expect(edit.number(12), Type.PERSIST_DIRECTORY)))
            edit_offset = edit.number(8)

    def load(self, persist_id: int) -> Node:
        if persist_id not in self._offsets:
            raise Corrupt("a slide or object is missing from its directory")
        return self._spend(node_at(self._data, self._offsets[persist_id]))

    def _spend(self, node: Node) -> Node:
        """Each record is loaded once, so together they cannot be larger than the stream."""
        self._budget -= len(node.body)
        if self._budget < 0:
            raise Corrupt("its records overlap")
        return node

    def _expect(self, at: int, wanted: Type) -> Node:
        node = node_at(self._data, at)
        if node.type != wanted:
            raise Corrupt("its directory of slides is damaged")
        return node

    def _add(self, listing: Node) -> None:
        at = 0
        while at < len(listing.body):
            count, first_id = divmod(listing.number(at), 1 << 20)
            for index in range(min(count, (len(listing.body) - at) // 4 - 1)):
                self._offsets.setdefault(first_id + index, listing.number(at + 4 + 4 * index))
            at += 4 + 4 * count
