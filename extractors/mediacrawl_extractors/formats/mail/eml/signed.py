"""Takes a message out of an opaque S/MIME signature (RFC 5652). The signature is not checked."""

from mediacrawl_extractors.errors import Corrupt

# Whether to enter or pass each ASN.1 value on the way: ContentInfo, its type, its content, SignedData, its version,
# its digests, EncapsulatedContentInfo, its type, and its content.
PATH_TO_CONTENT = (True, False, True, True, False, False, True, False, True)
OCTETS, OCTETS_IN_PIECES = 0x04, 0x24


def signed_content(data: bytes) -> bytes:
    at = 0
    for enters in PATH_TO_CONTENT:
        _, start, size = _header(data, at)
        at = start if enters else start + size
    tag, start, _ = _header(data, at)
    at = start if tag == OCTETS_IN_PIECES else at
    pieces = []
    while (header := _header(data, at))[0] == OCTETS:
        _, start, size = header
        pieces.append(data[start : (at := start + size)])
    if not pieces:
        raise Corrupt("its S/MIME signature holds no message")
    return b"".join(pieces)


def _header(data: bytes, at: int) -> tuple[int, int, int]:
    """A value's tag, where its content starts, and its size: 0 if that is not stated."""
    if at + 2 > len(data):
        raise Corrupt("its S/MIME signature is cut short or damaged")
    tag, size = data[at : at + 2]
    start = at + 2 + max(size - 0x80, 0)
    return tag, start, size if size < 0x80 else int.from_bytes(data[at + 2 : start])
