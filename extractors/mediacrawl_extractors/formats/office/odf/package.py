"""An OpenDocument file's manifest, properties, styles and embedded objects."""

import io
import zipfile
from functools import cached_property
from typing import IO

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.archives.zip_parts import ZipParts
from mediacrawl_extractors.formats.office.odf.names import MANIFEST, META, OFFICE, STYLE
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import KEYWORD_GAP

MANIFEST_PART = "META-INF/manifest.xml"


class Package(ZipParts):
    def __init__(self, content: IO[bytes], draft: Draft) -> None:
        super().__init__(content, draft)
        self.media_types: dict[str, str] = {}
        self.objects_seen: set[str] = set()
        # The count that the program which saved it states.
        self.pages: int | None = None
        for manifest in self._optional(MANIFEST_PART):
            if manifest.find(f".//{MANIFEST}encryption-data") is not None:
                raise Encrypted("it is protected by a password")
            for entry in manifest.iter(MANIFEST + "file-entry"):
                path = entry.get(MANIFEST + "full-path", "").rstrip("/")
                self.media_types[path] = entry.get(MANIFEST + "media-type", "")

    @cached_property
    def styles(self) -> list[Element]:
        """The root of the shared styles, if the file has them."""
        return self._optional("styles.xml")

    @cached_property
    def master_pages(self) -> dict[str, Element]:
        return {page.get(STYLE + "name"): page for root in self.styles for page in root.iter(STYLE + "master-page")}

    def read_properties(self) -> None:
        found: dict[str, str] = {}
        record, keywords = self.draft.record, []
        for root in self._optional("meta.xml"):
            for element in root.iterfind(f"{OFFICE}meta/*"):
                name, value = local_name(element), (element.text or "").strip()
                if name == "document-statistic":
                    found |= {key.rpartition("}")[2]: count for key, count in element.items()}
                elif name == "user-defined" and value:
                    record.raw.setdefault("custom", {})[element.get(META + "name")] = value
                elif name == "keyword":
                    keywords.append(value)
                elif value:
                    found[name] = value
        record.raw["meta"] = found | ({"keyword": keywords} if keywords else {})
        pages = found.get("page-count", "")
        self.pages = int(pages) or None if pages.isdecimal() else None
        record.title, record.language = found.get("title"), found.get("language")
        # `creator` is whoever saved it last.
        record.authors = (found.get("initial-creator") or found.get("creator", "")).split(";")
        record.description = found.get("description") or found.get("subject")
        record.keywords = KEYWORD_GAP.split(",".join(keywords))
        record.created, record.modified = iso_date(found.get("creation-date")), iso_date(found.get("date"))

    def embed_folder(self, folder: str) -> None:
        """An embedded document is stored unpacked. Zipped, it is a file like any other."""

        if f"{folder}/content.xml" not in self:
            raise Corrupt(f"the content of {folder} is missing")

        def zipped() -> IO[bytes]:
            content = io.BytesIO()
            with zipfile.ZipFile(content, "w") as archive:
                archive.writestr(zipfile.ZipInfo("mimetype"), self.media_types.get(folder, ""))
                for name in self.names():
                    if name.startswith(folder + "/"):
                        archive.writestr(zipfile.ZipInfo(name.removeprefix(folder + "/")), self.read(name))
            content.seek(0)
            return content

        self.draft.embed(Member(folder, zipped))

    def _optional(self, part: str) -> list[Element]:
        with self.surviving_damage():
            return [self.tree(part)] if part in self or part in self.media_types else []
        return []
