"""PowerPoint 2007 and later: the slides in their shown order, with their notes and comments."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.drawingml import drawing_lines
from mediacrawl_extractors.formats.office.ooxml import Package, R, open_package
from mediacrawl_extractors.formats.office.slides import Slide, describe_deck
from mediacrawl_extractors.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
TITLES, MARGINS = ("title", "ctrTitle"), ("hdr", "ftr", "dt")
SLIDE_NUMBER = "sldNum"


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        main = package.main_part()
        entries = package.tree(main).findall(f"{P}sldIdLst/{P}sldId")
        describe_deck(draft, len(entries))
        deck = Deck(package)
        for number, entry in enumerate(entries, 1):
            slide = Slide()
            with package.surviving_damage():
                if not (part := package.target(main, entry.get(R + "id"))):
                    raise Corrupt(f"slide {number} is missing")
                deck.fill(slide, part)
            slide.write(draft, number)
            draft.allow()


class Deck:
    def __init__(self, package: Package) -> None:
        self.package = package
        # A layout's or master's text is given once, with the first slide that shows it.
        self._templates_seen: set[str] = set()

    def fill(self, slide: Slide, part: str) -> None:
        package = self.package
        root = package.tree(part)
        for role, shape in _shapes(root):
            if role != SLIDE_NUMBER:
                lines = slide.titles if role in TITLES else slide.margins if role in MARGINS else slide.lines
                lines += drawing_lines(package, part, shape)
        slide.margins += self._inherited(part, root, "slideLayout")
        for notes in package.related(part, "notesSlide"):
            with package.surviving_damage():
                for role, shape in _shapes(package.tree(notes)):
                    if role not in (SLIDE_NUMBER, "dt"):
                        slide.notes += drawing_lines(package, notes, shape)
        for comments in package.related(part, "comments"):
            with package.surviving_damage():
                for comment in package.tree(comments).iter(P + "text", "{*}txBody"):
                    slide.comments += [comment.text or "", *drawing_lines(package, comments, comment)]

    def _inherited(self, part: str, root: Element, kind: str) -> Iterator[str]:
        """The fixed text behind a slide or layout. Placeholders there hold only prompts."""
        if root.get("showMasterSp") in ("0", "false"):
            return
        for template in self.package.related(part, kind):
            if template in self._templates_seen:
                continue
            self._templates_seen.add(template)
            with self.package.surviving_damage():
                template_root = self.package.tree(template)
                for role, shape in _shapes(template_root):
                    if role is None:
                        yield from drawing_lines(self.package, template, shape)
                if kind == "slideLayout":
                    yield from self._inherited(template, template_root, "slideMaster")


def _shapes(parent: Element) -> Iterator[tuple[str | None, Element]]:
    """Each shape, out of its groups, with its type if it is a placeholder."""
    for child in parent:
        name = local_name(child)
        if name in ("cSld", "spTree", "grpSp"):
            yield from _shapes(child)
        elif name == "AlternateContent" and len(child):
            yield from _shapes(child[0])
        elif name in ("sp", "pic", "cxnSp", "graphicFrame", "nvGrpSpPr"):
            placeholder = child.find(f"*/{P}nvPr/{P}ph")
            yield None if placeholder is None else placeholder.get("type", "obj"), child
