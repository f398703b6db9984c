"""What all Office Open XML formats share: a ZIP of parts, their relationships, and the document's properties."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from urllib.parse import unquote

from mediacrawl_extractors import safe_xml
from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted, TooLarge
from mediacrawl_extractors.formats.office_passwords import decrypt
from mediacrawl_extractors.safe_xml import Element, local_name
from mediacrawl_extractors.sizes import GB, MB, format_size
from mediacrawl_extractors.source import Source

# Limits after decompression, where the user sets none: on a part that is held as a tree, and on all that is read.
MAX_TREE, MAX_EXPANDED = 200 * MB, 2 * GB
# Real parts shrink some 5 to 50 times. Small ones are harmless whatever their ratio.
MAX_RATIO, RATIO_FROM = 300, 20 * MB

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
STRICT_NAMESPACE = re.compile(rb"""(xmlns(?::\w+)?=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
EMBEDDED_PART = re.compile(r"(?:^|/)embeddings/[^/]+(?<!\.rels)$")


class Relationship(NamedTuple):
    # The last word of its type, which strict and transitional files share, such as "header".
    kind: str
    # A part's name, or a URL if it is external.
    target: str
    external: bool


class Package:
    def __init__(self, archive: zipfile.ZipFile, draft: Draft) -> None:
        self.draft = draft
        self._archive = archive
        self._parts = {_key(info.filename): info for info in archive.infolist()}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._expanded = 0

    def main_part(self) -> str:
        for name in self.related("", "officeDocument"):
            return name
        raise Corrupt("it names no main part")

    def relationships(self, part: str) -> dict[str, Relationship]:
        """A part's relationships by id. The package's own are those of the part ""."""
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", name + ".rels")
            entries = self.tree(listing) if _key(listing) in self._parts else ()
            self._relationships[part] = {entry.get("Id"): _relationship(entry, folder) for entry in entries}
        return self._relationships[part]

    def related(self, part: str, kind: str) -> list[str]:
        found = self.relationships(part).values()
        return list(dict.fromkeys(each.target for each in found if each.kind == kind and not each.external))

    def target(self, part: str, relationship_id: str | None) -> str:
        """What the id points to, or "" if nothing."""
        relationship = self.relationships(part).get(relationship_id or "")
        return relationship.target if relationship else ""

    def read(self, part: str) -> bytes:
        with self._open(part, MAX_TREE) as (content, size):
            return content.read(size)

    def embed_documents(self) -> None:
        for part in filter(EMBEDDED_PART.search, self._parts):
            from mediacrawl_extractors.formats.ole import embed_object

            try:
                embed_object(self.draft, posixpath.basename(self._parts[part].filename), self.read(part))
            except (Corrupt, TooLarge) as error:
                self.draft.missing(error.code, str(error))

    def tree(self, part: str, classes: object = None) -> Element:
        """The part's root, with strict namespaces turned into transitional ones."""
        data = self.read(part)
        if b"//purl.oclc.org/ooxml/" in data:
            data = STRICT_NAMESPACE.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", data)
        root = safe_xml.parse(data, part, classes)
        self._note_entities(root, part)
        return root

    def binary(self, part: str) -> bytes:
        """The content of a part that is not XML."""
        with self._open(part, MAX_TREE) as (content, size):
            return content.read(size)

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """The elements with these local names, one at a time, in the namespaces that the file uses."""
        with self._open(part, MAX_EXPANDED) as (content, _):
            for count, element in enumerate(safe_xml.stream(content, tuple("{*}" + name for name in names), part)):
                if not count:
                    self._note_entities(element, part)
                yield element

    @contextmanager
    def surviving_damage(self) -> Iterator[None]:
        """For a part that the others can do without: its damage makes the record partial, and reading goes on."""
        try:
            yield
        except Corrupt as error:
            self.draft.missing(error.code, str(error))

    @contextmanager
    def _open(self, part: str, default_limit: int) -> Iterator[tuple[IO[bytes], int]]:
        info = self._parts.get(_key(part))
        if info is None:
            raise Corrupt(f"the part {part} is missing")
        if info.flag_bits & 1:
            raise Encrypted("it is protected by a password")
        self._admit(info, default_limit)
        try:
            with self._archive.open(info) as content:
                yield content, info.file_size
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise Corrupt(f"the part {part} is damaged: {error}") from error

    def _admit(self, info: zipfile.ZipInfo, default_limit: int) -> None:
        """The declared size can be trusted, since zipfile never yields more."""
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Corrupt(f"the part {info.filename} is compressed in a way that Office does not allow")
        chosen, size = self.draft.options.max_size, info.file_size
        limit = chosen or min(default_limit, max(RATIO_FROM, info.compress_size * MAX_RATIO))
        if size > limit:
            sizes = f"{format_size(size)}, over the limit of {format_size(limit)}"
            raise TooLarge(f"the part {info.filename} expands to {sizes}; see --max-size")
        self._expanded += size
        if self._expanded > (total := max(MAX_EXPANDED, chosen or 0)):
            raise TooLarge(f"its parts expand to more than {format_size(total)}; see --max-size")
        if size > MB:
            self.draft.allow(size / MB)

    def _note_entities(self, element: Element, part: str) -> None:
        if safe_xml.declares_entities(element):
            self.draft.missing("entities", f"{part} declares XML entities, which are never resolved")


@contextmanager
def open_package(source: Source, draft: Draft) -> Iterator[Package]:
    """Opens the package and puts its properties into the record. Embedded documents become children at the end."""
    if source.read(len(OLE_SIGNATURE)) == OLE_SIGNATURE and ENCRYPTED_STREAM in source.read():
        source = decrypt(source, draft)
    with source.open() as content:
        try:
            archive = zipfile.ZipFile(content)
        except zipfile.BadZipFile as error:
            raise Corrupt("it is cut short or damaged: its ZIP directory cannot be read") from error
        package = Package(archive, draft)
        _read_properties(package, draft)
        yield package
        package.embed_documents()


def _read_properties(package: Package, draft: Draft) -> None:
    record = draft.record
    for relationship in package.relationships("").values():
        group = relationship.kind.lower().removesuffix("properties").rstrip("-")
        if group in ("core", "extended", "custom"):
            with package.surviving_damage():
                record.raw["app" if group == "extended" else group] = _properties(package.tree(relationship.target))
    core = {name: value for name, value in record.raw.get("core", {}).items() if isinstance(value, str)}
    record.title = core.get("title")
    record.authors = core.get("creator", "").split(";")
    # Office shows `description` as "Comments", and it often holds a note from the program that wrote the file.
    record.description = core.get("subject") or core.get("description")
    record.keywords = re.split("[,;，；、]", core.get("keywords", ""))
    record.language = core.get("language")
    record.created = iso_date(core.get("created"))
    record.modified = iso_date(core.get("modified"))


def _properties(root: Element) -> dict[str, str | list[str]]:
    found: dict[str, str | list[str]] = {}
    for element in root:
        if values := [text.strip() for text in element.itertext() if text.strip()]:
            found[element.get("name") or local_name(element)] = values if len(values) > 1 else values[0]
    return found


def _relationship(entry: Element, folder: str) -> Relationship:
    target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
    if not external and not target.startswith("#"):
        target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
    return Relationship(entry.get("Type", "").rpartition("/")[2], target, external)


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()
