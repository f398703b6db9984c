"""The limits on all that one file holds, taken together, which keep an archive bomb small."""

from mediacrawl_extractors.errors import Overflow
from mediacrawl_extractors.io.sizes import GB, MB, format_size

MAX_DEPTH = 10
MAX_MEMBERS = 100_000
# Real archives expand some 2 to 50 times.
FREE_EXPANSION, MAX_RATIO = 1 * GB, 200
# A file's records wait in memory until the last is read.
MAX_TEXT = 300 * MB


class Allowance:
    def __init__(self, size: int, max_size: int | None) -> None:
        self.most_bytes = max(FREE_EXPANSION, max_size or 0) + MAX_RATIO * size
        self.members = self.bytes = self.text = 0

    def admit_member(self) -> None:
        self.members += 1
        if self.members > MAX_MEMBERS:
            raise Overflow(f"it holds more than {MAX_MEMBERS:,} files; unpack it to read the rest")
        if self.text > MAX_TEXT:
            raise Overflow(f"it holds more than {format_size(MAX_TEXT)} of text; unpack it to read the rest")
        self.expand(0)

    def expand(self, count: int) -> None:
        self.bytes += count
        self.check_room(0)

    def check_room(self, count: int) -> None:
        """Checks the limit for `count` more bytes, without counting them yet."""
        if self.bytes + count > self.most_bytes:
            raise Overflow(f"the whole file expands to more than {format_size(self.most_bytes)}; the rest was not read")
