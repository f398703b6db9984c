"""The elements, properties and records in an Office file that its reader passes over.

A reader is taken to know a name or a number if its source has it.
"""

import ast
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import olefile

from mediacrawl_extractors.errors import ExtractionError
from mediacrawl_extractors.formats import office
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.doc.file import Part, WordFile
from mediacrawl_extractors.formats.office.doc.properties import modifiers, page_runs, pages
from mediacrawl_extractors.formats.office.rtf.syntax import TOKEN
from mediacrawl_extractors.formats.office.xls.records import records as xls_records
from mediacrawl_extractors.formats.office.xlsb.records import records as xlsb_records
from mediacrawl_extractors.io import safe_xml

READERS = Path(office.__file__).parent
# These parts hold only colours, fonts, settings of the program and the like.
NO_CONTENT = re.compile(
    r"theme|settings|fontTable|customXml|docProps|Props|calcChain|manifest|Content_Types|_xmlsignatures", re.I
)


def passed_over(path: Path) -> set[str]:
    """Nothing, for a file that is damaged."""
    with suppress(ExtractionError, OSError, IndexError, ValueError, zipfile.BadZipFile, zlib.error):
        return _in_file(path)
    return set()


def _in_file(path: Path) -> set[str]:
    if zipfile.is_zipfile(path) and not olefile.isOleFile(path):
        return set(_in_package(path))
    if olefile.isOleFile(path):
        with olefile.OleFileIO(path) as ole:
            return set(_in_compound_file(ole))
    words = {token["word"].decode() for token in TOKEN.finditer(path.read_bytes()) if token["word"]}
    return {f"rtf \\{word}" for word in words - _known("rtf")} if path.suffix.lower() == ".rtf" else set()


def _in_package(path: Path) -> Iterator[str]:
    known = _known("") | _known("../../formulas")
    with zipfile.ZipFile(path) as package:
        for name in package.namelist():
            if name.endswith((".xml", ".vml")) and not NO_CONTENT.search(name):
                for element in safe_xml.parse(package.read(name)).iter("*"):
                    tag = safe_xml.local_name(element)
                    label = f"{element.prefix}:{tag}" if element.prefix else tag
                    attributes = (key.rpartition("}")[2] for key in element.attrib)
                    unknown = (f"{label} @{each}" for each in attributes if each not in known)
                    yield from unknown if tag in known else (label,)
            elif re.fullmatch(r"xl/worksheets/[^/]+\.bin", name):
                yield from _unknown("xlsb", {kind for kind, _ in xlsb_records(package.read(name))})


def _in_compound_file(ole: olefile.OleFileIO) -> Iterator[str]:
    if ole.exists("WordDocument") and not (file := WordFile(ole)).is_old:
        for part, start in ((Part.CHARACTER_PAGES, 0), (Part.PARAGRAPH_PAGES, 2)):
            runs = {data[start:] for page in pages(file, part) for _, data in page_runs(page, part, is_old=False)}
            yield from _unknown("doc", {code for run in runs for code, _ in modifiers(run, is_old=False)})
    if ole.exists("Workbook"):
        yield from _unknown("xls", {record[1] for record in xls_records(ole.openstream("Workbook").read())})
    if ole.exists("PowerPoint Document"):
        stream = memoryview(ole.openstream("PowerPoint Document").read())
        yield from _unknown("ppt", {node.type for _, node in art.scan(stream)})


def _unknown(reader: str, codes: set[int]) -> Iterator[str]:
    return (f"{reader} {code:#06x}" for code in codes - _known(reader))


@cache
def _known(folder: str) -> frozenset[str | int]:
    """The numbers in a folder's source, and the words in its strings other than docstrings."""
    found: set[str | int] = set()
    for path in (READERS / folder).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for value in (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings):
            if isinstance(value, int):
                found.add(value)
            elif isinstance(value, str | bytes):
                found.update(re.findall(r"[\w-]+", value if isinstance(value, str) else value.decode("latin-1")))
    return frozenset(found)
