"""Content controls that show a value from another part. Programs that fill in a template change only that part."""

import re
from contextlib import suppress
from functools import cached_property

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.docx.styles import W
from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.io.safe_xml import Element, local_name

CORE_PROPERTIES = "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}"
STORE_PART = re.compile(r"customXml/item\d+\.xml", re.IGNORECASE)
# Word writes only paths of named children. XPath at large could take any time.
STEP = re.compile(r"(?:[\w.-]+:)?([\w.-]+)(?:\[(\d{1,6})\])?")
# A longer one is a picture or a whole document, and many controls may show one value.
LONGEST_VALUE = 4000


class Bindings:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._children: dict[Element, dict[str, list[Element]]] = {}

    def refresh(self, control: Element) -> None:
        """Puts the value into a control of plain text, as Word does when it opens the file."""
        binding = control.find(f"{W}sdtPr/{W}dataBinding")
        if binding is None or control.find(f"{W}sdtPr/{W}text") is None:
            return
        value = self._value(binding.get(W + "storeItemID", "").upper(), binding.get(W + "xpath", ""))
        texts = control.findall(f"{W}sdtContent//{W}t")
        held = "".join(each.text or "" for each in texts)
        if value.strip() and "".join(value.split()) != "".join(held.split()):
            for each in texts:
                each.text, value = value, ""

    def _value(self, store: str, path: str) -> str:
        element = self._stores.get(store)
        for step in map(STEP.fullmatch, path.split("/")[2:]):
            if element is None or step is None:
                return ""
            index = int(step[2] or 1)
            element = next(iter(self._named(element).get(step[1], [])[index - 1 : index]), None)
        text = "" if element is None or len(element) else str(element.text or "")
        return text if len(text) <= LONGEST_VALUE else ""

    def _named(self, parent: Element) -> dict[str, list[Element]]:
        if parent not in self._children:
            named = self._children[parent] = {}
            for child in parent:
                named.setdefault(local_name(child), []).append(child)
        return self._children[parent]

    @cached_property
    def _stores(self) -> dict[str, Element]:
        """The root of each data store, by its id. A control whose store is missing keeps its own text."""
        package, stores = self._package, {}
        with suppress(Corrupt):
            for part in package.related("", "core-properties"):
                stores[CORE_PROPERTIES] = package.tree(part)
            for part in filter(STORE_PART.fullmatch, package.names()):
                for properties in map(package.tree, package.related(part, "customXmlProps")):
                    stores |= {name.upper(): package.tree(part) for name in properties.values()[:1]}
        return stores
