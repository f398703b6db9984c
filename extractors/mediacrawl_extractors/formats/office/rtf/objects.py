"""The objects that are embedded in RTF."""

import io
from typing import NamedTuple

from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office import ole
from mediacrawl_extractors.formulas import Formula

EMBEDDED_OBJECT = b"\x02\0\0\0"


class Embedded(NamedTuple):
    kind: bytes
    content: bytes

    def equation(self) -> Formula | None:
        return ole.equation_in(self.content)

    def control(self) -> str:
        return ole.control_in(self.content) if self.kind.startswith(b"Forms.") else ""

    def embed(self, draft: Draft, name: str) -> None:
        if ole.skips_object(draft, self.kind):
            return
        if self.content.startswith(OLE_SIGNATURE):
            ole.embed_object(draft, name, self.content)
        else:
            ole.embed_streams(draft, name, {ole.PACKAGER_STREAM: bytes(4) + self.content})


def embedded_object(data: bytes) -> Embedded | None:
    """An OLE 1 object: a version and a kind, then its class, two more names and its content."""
    if data[4:8] != EMBEDDED_OBJECT:
        return None
    stream = io.BytesIO(data[8:])
    kind, _, _, content = (ole.read_counted(stream) for _ in range(4))
    return Embedded(kind, content)
