"""A row or a file of Markdown for each record."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from msgspec import Struct

from mediacrawl import urls
from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.folders import ExportFolder
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    kind: str
    status: str
    title: str | None
    markdown: str
    opt_out: list[str]


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    yield Row(record.id, record.source, record.kind, record.status, record.title, record.markdown(), record.opt_out)


def _fill(records: Iterable[Record], folder: ExportFolder) -> Iterator[None]:
    """Every file gets its place first, so that links can lead to it. Figures come along."""
    places: dict[str, str] = {}
    for record in filter(_has_words, records):
        place = str(folder.tree.place(record, ".md"))
        addresses = (record.source.replace("\\", "/"), *(record.fetch.redirects if record.fetch else ()))
        places |= dict.fromkeys((record.id, *addresses), place)
    for record in filter(_has_words, records):
        own = PurePosixPath(places[record.id])
        _relink(record, places)
        for block in record.blocks:
            if picture := folder.asset(block.path):
                folder.copy(picture, PurePosixPath("assets", picture.name))
                block.path = "../" * len(own.parent.parts) + f"assets/{picture.name}"
        folder.file(own).write_bytes(f"{_front_matter(record)}\n{record.markdown()}\n".encode())
        yield


def _has_words(record: Record) -> bool:
    return bool(record.text or (record.video and any(frame.text for frame in record.video.keyframes)))


def _relink(record: Record, places: dict[str, str]) -> None:
    here, folder = posixpath.dirname(places[record.id]), posixpath.dirname(record.source.replace("\\", "/"))
    for link in record.links:
        address, hash, fragment = link.url.partition("#")
        # A local file's links are as it wrote them.
        source = urls.canonical(link.url) or posixpath.normpath(posixpath.join(folder, unquote(address)))
        if link.role != "image" and (place := places.get(source)):
            link.url = quote(posixpath.relpath(f"/{place}", f"/{here}")) + ("" if "#" in source else hash + fragment)


def _front_matter(record: Record) -> str:
    """YAML front matter. The values are written as JSON, which is valid YAML."""
    date = record.created or record.modified
    facts = {"source": record.source, "title": record.title, "date": date, "opt_out": record.opt_out}
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)
    return f"---\n{''.join(lines)}---\n"


VIEW = View(Row, columns_of(Row), _rows, fill=_fill)
