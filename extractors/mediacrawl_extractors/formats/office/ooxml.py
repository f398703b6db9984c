"""What all Office Open XML formats share: a ZIP of parts, their relationships, and the document's properties."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from mediacrawl_extractors.blocks import Picture
from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.formats.archives.zip_parts import ZipParts, part_key
from mediacrawl_extractors.formats.office.controls import shown_by_control, streamed_control_text
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import KEYWORD_GAP

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
ACTIVEX = "{http://schemas.microsoft.com/office/2006/activeX}"
STRICT_NAMESPACE = re.compile(rb"""(xmlns(?::\w+)?=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
COMMENTS_PART = re.compile(r"(?:xl/comments\d+|ppt/comments/[^/]+)\.(?:xml|bin)$")
EMBEDDED_PART = re.compile(r"(?:^|/)embeddings/[^/]+(?<!\.rels)$")


class Relationship(NamedTuple):
    # The last word of its type, which strict and transitional files share, such as "header".
    kind: str
    # A part's name, or a URL if it is external.
    target: str
    external: bool


class Package(ZipParts):
    def __init__(self, content: IO[bytes], draft: Draft) -> None:
        super().__init__(content, draft)
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._equations: dict[str, Formula | None] = {}
        # The count that the program which saved it states.
        self.pages: int | None = None

    def main_part(self) -> str:
        for name in self.related("", "officeDocument"):
            return name
        raise Corrupt("it names no main part")

    def relationships(self, part: str) -> dict[str, Relationship]:
        """A part's relationships by id. The package's own are those of the part ""."""
        if part not in self._relationships:
            folder, listing = posixpath.dirname(part), _listing(part)
            entries = self.tree(listing) if listing in self else ()
            self._relationships[part] = {entry.get("Id"): _relationship(entry, folder) for entry in entries}
        return self._relationships[part]

    def has_relationships(self, part: str) -> bool:
        return _listing(part) in self

    def related(self, part: str, kind: str) -> list[str]:
        found = self.relationships(part).values()
        return list(dict.fromkeys(each.target for each in found if each.kind == kind and not each.external))

    def companions(self, main: str, kind: str) -> list[str]:
        """For what a document has one of, such as its styles. If nothing refers to it, it is found by its name."""
        usual = posixpath.join(posixpath.dirname(main), kind + posixpath.splitext(main)[1])
        return self.related(main, kind) or ([usual] if usual in self else [])

    def relationship(self, part: str, relationship_id: str | None) -> Relationship | None:
        found = self.relationships(part).get(relationship_id or "")
        if relationship_id and not found:
            self.draft.missing("corrupt", f"the list of what {part} refers to is missing or incomplete")
        return found

    def target(self, part: str, relationship_id: str | None) -> str:
        """What the id points to, or "" if nothing."""
        relationship = self.relationship(part, relationship_id)
        return relationship.target if relationship else ""

    def picture(self, part: str, relationship_id: str | None) -> Picture | str | None:
        """Or its address, if it is on the web."""
        if not (found := self.relationship(part, relationship_id)):
            return None
        if found.external:
            return found.target if found.target.startswith(("http://", "https://")) else None
        return self.picture_at(found.target)

    def equation(self, part: str, relationship_id: str | None) -> Formula | None:
        """The one that an embedded object is. It then makes no child."""
        from mediacrawl_extractors.formats.office.ole import equation_in

        target = self.target(part, relationship_id)
        if target.endswith(".bin") and target not in self._equations:
            with suppress(Corrupt, TooLarge):
                self._equations[target] = equation_in(self.read(target))
        return self._equations.get(target)

    def control(self, part: str, relationship_id: str | None) -> str:
        """What an ActiveX control shows."""
        from mediacrawl_extractors.formats.office.ole import control_in

        with self.surviving_damage():
            if not (target := self.target(part, relationship_id)):
                return ""
            for data in map(self.read, self.related(target, "activeXControlBinary")):
                return control_in(data) if data.startswith(OLE_SIGNATURE) else streamed_control_text(data)
            root = self.tree(target)
            found = {each.get(ACTIVEX + "name"): each.get(ACTIVEX + "value", "") for each in root}
            value, caption, is_password = found.get("Value", ""), found.get("Caption", ""), "PasswordChar" in found
            return shown_by_control(root.get(ACTIVEX + "classid", ""), value, caption, is_password)
        return ""

    def check_comments(self) -> None:
        """Only a relationship leads to the comments of a sheet or a slide."""
        known = {part_key(each.target) for listing in self._relationships.values() for each in listing.values()}
        for part in filter(COMMENTS_PART.match, self._parts):
            if part not in known:
                self.draft.missing("corrupt", f"nothing says which sheet or slide the comments in {part} belong to")

    def embed_documents(self) -> None:
        for listing in self._relationships.values():
            for _, target, external in listing.values():
                if not external and EMBEDDED_PART.search(target) and target not in self:
                    self.draft.missing("corrupt", f"the part {target} is missing")
        placed = {part_key(part) for part, formula in self._equations.items() if formula}
        for part in (part for part in self._parts if EMBEDDED_PART.search(part) and part not in placed):
            from mediacrawl_extractors.formats.office.ole import embed_object

            try:
                embed_object(self.draft, posixpath.basename(self._parts[part].filename), self.read(part))
            except (Corrupt, TooLarge) as error:
                self.draft.missing(error.code, str(error))

    def tree(self, part: str, classes: object = None) -> Element:
        """The part's root, with strict namespaces turned into transitional ones."""
        data = self.read(part)
        if b"//purl.oclc.org/ooxml/" in data:
            data = STRICT_NAMESPACE.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", data)
        # Word lists hundreds of styles that the document does not have.
        if (start := data.find(b"<w:lsdException ", 0, 8192)) > 0 < (end := data.find(b"</w:latentStyles>", start)):
            data = data[:start] + data[end:]
        root = safe_xml.parse(data, part, classes)
        self._note_entities(root, part)
        return root


@contextmanager
def open_package(source: Source, draft: Draft) -> Iterator[Package]:
    """Opens the package and puts its properties into the record. Embedded documents become children at the end."""
    if source.read(len(OLE_SIGNATURE)) == OLE_SIGNATURE and ENCRYPTED_STREAM in source.read():
        source = decrypt(source, draft)
    with source.open() as content:
        package = Package(content, draft)
        _read_properties(package, draft)
        yield package
        package.check_comments()
        package.embed_documents()


def integer(text: str | None) -> int:
    """An attribute's value, or 0 if it is no whole number."""
    return int(text) if text and len(text) < 20 and text.removeprefix("-").isdecimal() else 0


def is_on(text: str | None) -> bool:
    return text in ("1", "true", "on")


def read_properties_2003(element: Element, draft: Draft) -> None:
    """Those of the single XML files of Word and Excel 2003."""
    record = draft.record
    found = record.raw["properties"] = {local_name(each): each.text for each in element if each.text}
    record.title, record.description = found.get("Title"), found.get("Subject") or found.get("Description")
    record.authors = found.get("Author", "").split(";")
    record.keywords = re.split("[,;]", found.get("Keywords", ""))
    record.created, record.modified = iso_date(found.get("Created")), iso_date(found.get("LastSaved"))


def _read_properties(package: Package, draft: Draft) -> None:
    record = draft.record
    groups: dict[str, dict[str, str | list[str]]] = {}
    for relationship in package.relationships("").values():
        group = relationship.kind.lower().removesuffix("properties").rstrip("-")
        if group in ("core", "extended", "custom"):
            with package.surviving_damage():
                groups["app" if group == "extended" else group] = _properties(package.tree(relationship.target))
    record.raw.update(groups)
    pages = str(groups.get("app", {}).get("Pages", ""))
    package.pages = int(pages) or None if pages.isdecimal() else None
    core = {name: value for name, value in groups.get("core", {}).items() if isinstance(value, str)}
    record.title = core.get("title")
    record.authors = core.get("creator", "").split(";")
    # Office shows `description` as "Comments", and it often holds a note from the program that wrote the file.
    record.description = core.get("subject") or core.get("description")
    record.keywords = KEYWORD_GAP.split(core.get("keywords", ""))
    record.language = core.get("language")
    record.created = iso_date(core.get("created"))
    record.modified = iso_date(core.get("modified"))


def _properties(root: Element) -> dict[str, str | list[str]]:
    found: dict[str, str | list[str]] = {}
    for element in root:
        texts = element.itertext() if len(element) else (element.text or "",)
        if values := [*filter(None, map(str.strip, texts))]:
            found[element.get("name") or local_name(element)] = values if len(values) > 1 else values[0]
    return found


def _listing(part: str) -> str:
    folder, slash, name = part.rpartition("/")
    return f"{folder}{slash}_rels/{name}.rels"


def _relationship(entry: Element, folder: str) -> Relationship:
    target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
    if not external and not target.startswith("#"):
        target = target.replace("\\", "/")
        target = posixpath.normpath(target if target.startswith("/") else f"/{folder}/{target}").lstrip("/")
    return Relationship(entry.get("Type", "").rpartition("/")[2], target, external)
