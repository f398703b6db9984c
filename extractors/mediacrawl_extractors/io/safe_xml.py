"""The one way to parse XML: entities are never resolved, and nothing is loaded from a file or the network."""

from collections.abc import Iterator
from typing import IO, Any, TypeAlias

from lxml import etree

from mediacrawl_extractors.errors import Corrupt, ExtractionError, TooLarge

# lxml ships no type information.
Element: TypeAlias = Any

# Without huge_tree, libxml2 refuses nesting past 256 levels and a single text past 10 MB.
SETTINGS = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "huge_tree": False,
    "remove_comments": True,
    "remove_pis": True,
}


def parse(data: bytes, name: str = "the XML", classes: object = None) -> Element:
    """The root element. `name` is for messages; `classes` is an lxml element class lookup."""
    parser = etree.XMLParser(**SETTINGS)
    parser.set_element_class_lookup(classes)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _refusal(name, error) from error
    if declares_entities(root):
        etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def stream(content: IO[bytes], tags: tuple[str, ...], name: str = "the XML") -> Iterator[Element]:
    """Each element with one of `tags`, complete. It is dropped afterwards, so memory stays level."""
    try:
        for _, element in etree.iterparse(content, tag=tags, **SETTINGS):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise _refusal(name, error) from error


def declares_entities(element: Element) -> bool:
    declarations = element.getroottree().docinfo.internalDTD
    return declarations is not None and bool(declarations.entities())


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _refusal(name: str, error: Any) -> ExtractionError:
    if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
        return TooLarge(f"{name} is past a limit of XML: 256 levels, 10 MB in one text, or entity expansion")
    return Corrupt(f"{name} is not well-formed: {error.msg}")
