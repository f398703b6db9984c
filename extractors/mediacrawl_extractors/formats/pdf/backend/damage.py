"""Tells a blank page from a lost one: PDFium shows both as empty, and reports nothing."""

import re
import zlib

DEFLATED_STREAM = re.compile(rb"/Filter\s*+\[?\s*+/FlateDecode[^<>]{0,200}+>>\s*+stream\r?\n(?!\s*+endstream)")
# A stream that breaks later than this has most likely given some text by then.
TRIED_SIZE = 4096


def has_broken_stream(data: bytes) -> bool:
    if b"/Encrypt" in data:
        return False
    for header in DEFLATED_STREAM.finditer(data):
        start = data[header.end() : header.end() + TRIED_SIZE].partition(b"endstream")[0]
        try:
            # Without its header and its last bytes, since a wrong checksum loses nothing.
            zlib.decompressobj(-zlib.MAX_WBITS).decompress(start[2:-6], TRIED_SIZE)
        except zlib.error:
            return True
    return False
