"""Rewrites an answer's head and framing as Chromium understands them, for a parser that is far stricter."""

import re

MAX_HEAD_BYTES = 256 * 1024
# A few stray bytes may come first, as when the previous answer's length was counted short.
OPENING = re.compile(rb"[\r\n]*+.{0,4}?(?=HTTP)", re.IGNORECASE | re.DOTALL)
HEAD_END = re.compile(rb"\n\r?\n")
STATUS = re.compile(rb"HTTP(?:/(\d)(?:\.(\d))?)?[^ ]*+ *+(\d{3}(?!\d))?(.*)", re.IGNORECASE)
FOLD = re.compile(rb"(?<!\n)\n++[ \t]+")
FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]++)[ \t]*+:(.*)", re.MULTILINE)
# Some servers end a line with a carriage return alone.
CLEANING = bytes.maketrans(bytes([13, *range(9), 11, 12, *range(14, 32), 127]), b"\n" + b" " * 30)
LONGEST_OPENING = 64
CHUNK_SIZE = re.compile(rb"([\da-f]{1,15})[ \t]*(?:;.*)?", re.IGNORECASE)
LONGEST_CHUNK_LINE = 16_384
# What the parser is given in place of anything that cannot be normalized, so that it refuses the answer.
NONSENSE = b"not HTTP"


class Normalizer:
    """Serves one request."""

    def __init__(self, has_body: bool) -> None:
        self._has_body = has_body
        self._head: bytearray | None = bytearray()
        # How much of a body with a stated length is still to come.
        self._left: int | None = None
        self._chunks: _Chunks | None = None
        # Whether more came than belongs to the answer, so that the connection cannot be used again.
        self.has_excess = False

    def feed(self, data: bytes) -> bytes:
        """What the parser may have so far."""
        normalized = []
        while self._head is not None:
            searched = max(len(self._head) - 2, 0)
            self._head += data
            opening = OPENING.match(self._head, 0, LONGEST_OPENING)
            end = opening and HEAD_END.search(self._head, max(searched, opening.end()))
            if opening and end and end.end() <= MAX_HEAD_BYTES:
                head, data = bytes(self._head[opening.end() : end.start()]), bytes(self._head[end.end() :])
                normalized.append(self._normalize(head))
            elif len(self._head) > (MAX_HEAD_BYTES if opening else LONGEST_OPENING):
                self._head = None
                data = NONSENSE
            else:
                return b"".join(normalized)
        if self._chunks:
            clean, data = self._chunks.feed(data)
            normalized.append(clean)
            if self._chunks.has_ended:
                self._chunks, self._left = None, 0
        if self._left is not None:
            self.has_excess |= len(data) > self._left
            data = data[: self._left]
            self._left -= len(data)
        return b"".join([*normalized, data])

    def finish(self) -> bytes:
        """At the connection's end. Small servers close it after a redirect's last header, with no empty line."""
        head = bytes(self._head or b"")
        return self.feed(b"\n") if re.match(rb"(?is)HTTP\S* +3\d\d.*\nlocation:.*\n\Z", head) else b""

    def _normalize(self, head: bytes) -> bytes:
        first, _, rest = head.translate(CLEANING).partition(b"\n")
        stated = STATUS.match(first)
        assert stated, "it opens with HTTP"
        status, is_modern = stated[3] or b"200", (stated[1] or b"1", stated[2] or b"0") >= (b"1", b"1")
        lengths: set[bytes] = set()
        fields, is_chunked, content_type = [], False, None
        for name, value in FIELD.findall(FOLD.sub(b" ", rest)):
            match name.lower():
                case b"content-length":
                    lengths.update(each.strip() for each in value.split(b","))
                case b"transfer-encoding":
                    is_chunked |= is_modern and b"chunked" in value.lower()
                case b"content-type":
                    content_type = value.strip() or content_type
                case _:
                    fields.append(name + b": " + value.strip())
        if content_type:
            fields.append(b"Content-Type: " + content_type)
        if status.startswith(b"1"):
            # The real answer follows, unless the connection now speaks another protocol.
            self._head = None if status == b"101" else bytearray()
        else:
            self._head = None
            fields += self._framing(lengths, is_chunked, self._has_body and status not in (b"204", b"304"))
        line = b"HTTP/1.%d %s %s" % (is_modern, status, stated[4].strip())
        return b"\r\n".join([line, *fields, b"", b""])

    def _framing(self, lengths: set[bytes], is_chunked: bool, has_body: bool) -> list[bytes]:
        if not has_body:
            self._left = 0
        if is_chunked:
            self._chunks = _Chunks() if has_body else None
            return [b"Transfer-Encoding: chunked"] if has_body else []
        if len(lengths) == 1:
            (length,) = lengths
            if not (length.isdigit() and len(length) < 19):
                return []  # The body runs to the connection's end.
            self._left = int(length) if has_body else 0
        # Lengths that differ are refused here as in browsers: either could be the false one.
        return [b"Content-Length: " + length for length in lengths]


class _Chunks:
    """A chunked body, whose lines may end in a line feed alone."""

    def __init__(self) -> None:
        self.has_ended = False
        self._line, self._left, self._in_trailer, self._after_data = b"", 0, False, False

    def feed(self, data: bytes) -> tuple[bytes, bytes]:
        """The same in strict form, and whatever came after the body's end."""
        clean, position = [], 0
        while position < len(data) and not self.has_ended:
            if self._left:
                clean.append(piece := data[position : position + self._left])
                self._left, position = self._left - len(piece), position + len(piece)
                continue
            end = data.find(b"\n", position) + 1 or len(data)
            self._line, position = self._line + data[position:end], end
            if self._line.endswith(b"\n") or len(self._line) > LONGEST_CHUNK_LINE:
                line, self._line = self._line.strip(), b""
                clean.append(self._take_line(line))
        return b"".join(clean), data[position:]

    def _take_line(self, line: bytes) -> bytes:
        if self._in_trailer:
            self.has_ended = not line
            return b"" if line else b"\r\n"
        if self._after_data:
            self._after_data = False
            return NONSENSE if line else b"\r\n"
        if not (stated := CHUNK_SIZE.fullmatch(line)):
            return NONSENSE
        self._left = int(stated[1], 16)
        self._in_trailer, self._after_data = not self._left, True
        return b"%x\r\n" % self._left
