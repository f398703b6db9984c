"""EPUB 2 and 3: a section for each chapter, in the order of the spine."""

import io
import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, partial

from mediacrawl_extractors.blocks import Picture
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.archives.zip_parts import ZipParts, part_key
from mediacrawl_extractors.formats.html.content.fragments import first_heading, html_parts, read_fragment, text_of
from mediacrawl_extractors.formats.html.dom.parsing import decode_page, is_unclosed, parse
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.opt_outs import opt_outs_among, tdm_directives

CONTAINER, ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
OPF = "{http://www.idpf.org/2007/opf}"
FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
COVER_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        parts = ZipParts(content, draft)
        name = _package_name(parts)
        package = parts.tree(name)
        _read_metadata(package, draft)
        book = _Book(parts, package, posixpath.dirname(name))
        book.read_chapters()
        with parts.surviving_damage():
            book.attach_cover()


class _Book:
    def __init__(self, parts: ZipParts, package: Element, folder: str) -> None:
        self.parts, self.draft, self.package, self.folder = parts, parts.draft, package, folder
        self.items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        self.locked = _locked_parts(parts)
        # An ornament may stand on every page, and is one child.
        self.shown: set[str] = set()
        self.sheets: dict[str, str] = {}

    def read_chapters(self) -> None:
        spine = dict.fromkeys(entry.get("idref") for entry in self.package.iterfind("{*}spine/{*}itemref"))
        refusal = None
        for key in spine or self.items:
            item = self._readable(key)
            if key not in self.items:
                self.draft.missing("corrupt", f"the chapter {key} is not in its manifest")
            elif item is not None and part_key(self._path(item)) in self.locked:
                refusal = Encrypted("it is protected by DRM")
            elif item is not None:
                with self.parts.surviving_damage():
                    self._write_chapter(self._path(item))
            elif spine:
                self.draft.missing("unsupported", "some of its pages are pictures or other media, which are not read")
        if refusal:
            raise refusal
        if not self.draft.has_text:
            self.draft.missing("unsupported", "its pages hold no text, and pictures of text are not read")

    def attach_cover(self) -> None:
        named = [meta.get("content") for meta in self.package.iter("{*}meta") if meta.get("name") == "cover"]
        for key, item in self.items.items():
            is_cover = "cover-image" in item.get("properties", "") or key in named or item.get("href") in named
            if is_cover and item.get("media-type") in COVER_TYPES and part_key(self._path(item)) not in self.locked:
                self.draft.attach("cover", self.parts.read(self._path(item)), item.get("media-type"))
                return

    def _readable(self, key: str) -> Element:
        """The item or its fallback, whichever is markup."""
        item = self.items.get(key)
        for each in () if item is None else (item, self.items.get(item.get("fallback"))):
            if each is not None and re.search("html|svg|dtbook|oeb1-document|/xml", each.get("media-type", "html")):
                return each
        return None

    def _path(self, item: Element) -> str:
        return posixpath.normpath(posixpath.join(self.folder, item.get("href", "").partition("#")[0]))

    def _write_chapter(self, path: str) -> None:
        markup = decode_page(self.parts.read(path))
        page = parse(markup, is_xhtml=True)
        for case in page.css(r"epub\:switch > epub\:case:has(~ epub\:default)"):
            case.decompose()
        parts, title = read_fragment(page, self.draft, None, partial(self._picture, path), partial(self._sheet, path))
        if text_of(parts):
            with self.draft.segment(
                "section", name=first_heading(parts) or self._contents.get(part_key(path)) or title
            ):
                self.draft.add(*parts)
        else:
            self.draft.add(*parts)
        if is_unclosed(markup) or not markup.strip():
            self.draft.missing("corrupt", f"the chapter {path} is cut short")

    @cached_property
    def _contents(self) -> dict[str, str]:
        """What the table of contents calls each chapter. Many books only style their headings as such."""
        entries: list[tuple[str, str, str]] = []
        for item in self.items.values():
            with suppress(Corrupt):
                if "nav" in item.get("properties", "").split():
                    nav = parse(decode_page(self.parts.read(path := self._path(item))), is_xhtml=True)
                    links = nav.css(r"nav[epub\:type~=toc] a[href]")
                    entries += [(path, link.attributes["href"] or "", link.text()) for link in links]
                elif "dtbncx" in item.get("media-type", ""):
                    targets = safe_xml.parse(self.parts.read(path := self._path(item))).iterfind(
                        ".//{*}navPoint/{*}content"
                    )
                    entries += [
                        (path, each.get("src", ""), each.getparent().findtext("{*}navLabel/{*}text", ""))
                        for each in targets
                    ]
        return {part_key(_beside(path, address)): name for path, address, name in reversed(entries)}

    def _sheet(self, chapter: str, address: str) -> str:
        if (path := _beside(chapter, address)) not in self.sheets:
            is_readable = path in self.parts and part_key(path) not in self.locked
            self.sheets[path] = ""
            with self.parts.surviving_damage():
                self.sheets[path] = self.parts.read(path).decode("utf-8-sig", "replace") if is_readable else ""
        return self.sheets[path]

    def _picture(self, chapter: str, address: str) -> Picture | None:
        path = _beside(chapter, address)
        if path not in self.parts or (key := part_key(path)) in self.locked or key in self.shown:
            return None
        self.shown.add(key)
        return Picture(posixpath.basename(path), lambda: io.BytesIO(self.parts.read(path)))


def _beside(chapter: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(chapter), address.partition("#")[0]))


def _package_name(parts: ZipParts) -> str:
    listed = parts.tree(CONTAINER).iter("{*}rootfile") if CONTAINER in parts else ()
    for name in (*(each.get("full-path", "") for each in listed), *parts.names()):
        if name.lower().endswith((".opf", "package.xml")) and name in parts:
            return str(name)
    raise Corrupt("it holds no package document")


def _locked_parts(parts: ZipParts) -> set[str]:
    entries = parts.tree(ENCRYPTION).iter("{*}EncryptedData") if ENCRYPTION in parts else ()
    return {
        part_key(reference.get("URI", ""))
        for entry in entries
        if not any(method.get("Algorithm") in FONT_OBFUSCATION for method in entry.iterfind("{*}EncryptionMethod"))
        for reference in entry.iter("{*}CipherReference")
    }


def _read_metadata(package: Element, draft: Draft) -> None:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for element in package.iterfind("{*}metadata//*"):
        name = element.get("property") or element.get("name") or local_name(element).lower()
        if name == "date" and element.get(OPF + "event") == "modification":
            name = "dcterms:modified"
        if value := (element.get("content") or element.text or "").strip():
            found[name].append(value)
    first = {name: values[0] for name, values in found.items()}
    record = draft.record
    record.raw["opf"] = {name: values if len(values) > 1 else values[0] for name, values in found.items()}
    record.title, record.language, record.license = first.get("title"), first.get("language"), first.get("rights")
    # A series or a subtitle may come first.
    main = {meta.get("refines") for meta in package.iterfind(".//{*}meta[@property='title-type'][.='main']")}
    record.title = next((each.text for each in package.iter("{*}title") if f"#{each.get('id')}" in main), record.title)
    record.opt_out = opt_outs_among(tdm_directives(found["tdm:reservation"]))
    record.authors, record.keywords = _authors(package) or found["creator"], found["subject"]
    record.created, record.modified = iso_date(first.get("date")), iso_date(first.get("dcterms:modified"))
    # Shops and library programs write the blurb in HTML.
    blurb = first.get("description", "")
    record.description = text_of(html_parts(blurb)) if re.search(r"</|<(?:br|p)\b|&#?\w+;", blurb) else blurb


def _authors(package: Element) -> list[str]:
    """Translators and illustrators are creators too, with a role of their own."""
    roles = defaultdict(list)
    for meta in package.iterfind(".//{*}meta[@property='role']"):
        roles[meta.get("refines")].append((meta.text or "").strip())
    return [
        each.text
        for each in package.iterfind("{*}metadata//{*}creator")
        if each.text and "aut" in (roles[f"#{each.get('id')}"] or [each.get(OPF + "role") or "aut"])
    ]
