"""The list of files in MediaWiki's API: `list=allimages`, or any generator with `prop=imageinfo`."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.catalogues.entries import (
    Node,
    date_of,
    line,
    lines,
    list_file,
    node,
    nodes,
    prose,
    query_of,
)
from mediacrawl_extractors.model.catalogue import Catalogue
from mediacrawl_extractors.model.links import Facts


def read(data: object, draft: Draft) -> None:
    found = node(data, "query")
    pages = nodes(list(node(found, "pages").values()) or found.get("pages"))
    files = nodes(found.get("allimages")) + [page | info for page in pages for info in nodes(page.get("imageinfo"))[:1]]
    if not (files or "allimages" in query_of(draft).values()) or "error" in node(data):
        return
    draft.record.catalogue = Catalogue("mediawiki", {key: str(value) for key, value in node(data, "continue").items()})
    for file in files:
        list_file(draft, file.get("url"), _facts(file))


def _facts(file: Node) -> Facts:
    """Only a wiki with the extension CommonsMetadata knows more than the file's name and its upload."""

    def stated(name: str) -> object:
        return node(file, "extmetadata", name).get("value")

    name = str(file.get("title", "")).partition(":")[2].rpartition(".")[0]
    return Facts(
        line(stated("ObjectName")) or line(name),
        prose(stated("ImageDescription")),
        lines(stated("Artist")) or lines(file.get("user")),
        created=date_of(stated("DateTimeOriginal")) or date_of(file.get("timestamp")),
        license=line(stated("LicenseUrl")) or line(stated("LicenseShortName")),
    )
