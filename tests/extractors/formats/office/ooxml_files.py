"""Builds small Office Open XML packages from XML text."""

import io
import zipfile

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source

BASE = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{BASE}/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns="{BASE}/spreadsheetml/2006/main" xmlns:w="{BASE}/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIPS}" '
    f'xmlns:a="{BASE}/drawingml/2006/main" xmlns:mc="{BASE}/markup-compatibility/2006" '
    f'xmlns:m="{BASE}/officeDocument/2006/math" xmlns:c="{BASE}/drawingml/2006/chart"'
)
MAIN_TYPES = {"word/document.xml": "wordprocessingml.document", "xl/workbook.xml": "spreadsheetml.sheet"}


def xml(tag, content):
    return f"<{tag} {NAMESPACES}>{content}</{tag}>"


def relationships(*pairs):
    """Each (kind, target) gets its position as its id: r0, r1 and so on."""
    entries = "".join(
        f'<Relationship Id="r{at}" Type="{RELATIONSHIPS}/{kind}" Target="{target}" '
        f'TargetMode="{"External" if kind == "hyperlink" else "Internal"}"/>'
        for at, (kind, target) in enumerate(pairs)
    )
    return f'<Relationships xmlns="{BASE}/package/2006/relationships">{entries}</Relationships>'


def package(main, parts, strict=False):
    content_type = f"application/vnd.openxmlformats-officedocument.{MAIN_TYPES[main]}.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types><Override PartName="/{main}" ContentType="{content_type}"/></Types>',
        "_rels/.rels": relationships(("officeDocument", main)),
        **parts,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            for family in ("spreadsheetml", "wordprocessingml", "drawingml", "officeDocument") if strict else ():
                text = text.replace(f"{BASE}/{family}/2006/", f"http://purl.oclc.org/ooxml/{family}/")
            archive.writestr(name, text)
    return buffer.getvalue()


def word_file(body, related=(), parts=None, strict=False):
    main = {
        "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": relationships(*related),
    }
    return package("word/document.xml", main | (parts or {}), strict)


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def record_of(data, filename, **options):
    return extract(Source(filename, data=data, filename=filename), ReadOptions(**options))[0]
