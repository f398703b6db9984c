"""Builds small ZIP-based documents, and reads files of any kind."""

import io
import zipfile

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source


def zipped(mime, parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in {"mimetype": mime, **parts}.items():
            archive.writestr(name, part)
    return content.getvalue()


def records_of(data, filename="file", **options):
    return extract(Source(filename, data, filename=filename), ReadOptions(**options))
