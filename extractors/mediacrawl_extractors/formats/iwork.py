"""Pages, Numbers and Keynote files. Only the preview that they carry is read."""

import io

from mediacrawl_extractors.detect.containers import ZIP_SIGNATURES
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Encrypted, Unsupported
from mediacrawl_extractors.formats.archives.zip_parts import ZipParts, part_key
from mediacrawl_extractors.formats.image.previews import attach_preview
from mediacrawl_extractors.readers import read_as
from mediacrawl_extractors.source import Source

PICTURES = ("preview.jpg", "quicklook/thumbnail.jpg", "preview-web.jpg")
# Older versions could save the whole document as a PDF too.
PDF, PASSWORD_HINT = "quicklook/preview.pdf", ".iwpv2"


def read(source: Source, draft: Draft) -> None:
    if not source.read(4).startswith(ZIP_SIGNATURES):
        raise Unsupported("it is damaged, or no iWork file despite its name")
    with source.open() as content:
        package = ZipParts(content, draft)

        def find(wanted: str) -> str | None:
            """A package that was zipped afterwards lies in a folder."""
            return next((name for name in package.names() if f"/{part_key(name)}".endswith(f"/{wanted}")), None)

        if find(PASSWORD_HINT):
            raise Encrypted("it is an iWork file with a password, which cannot be opened here")
        if pdf := find(PDF):
            draft.missing("unsupported", "only the PDF preview of an iWork file is read, which may lack pages or notes")
            read_as("application/pdf", Source(source.name, package.read(pdf)), draft)
            return
        draft.missing("unsupported", "the text of an iWork file is not read; export it as PDF or for Office")
        if picture := next(filter(None, map(find, PICTURES)), None):
            attach_preview(io.BytesIO(package.read(picture)), draft)
