"""PowerPoint 2007 and later: the slides in their shown order, with their notes and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.archives.zip_parts import part_key
from mediacrawl_extractors.formats.office.drawingml import A, Drawing
from mediacrawl_extractors.formats.office.ooxml import Package, R, integer, open_package
from mediacrawl_extractors.formats.office.pictures import figure
from mediacrawl_extractors.formats.office.reading_order import Box, Placed, Transform, unmoved, within
from mediacrawl_extractors.formats.office.slides import Slide, describe_deck, is_off_slide
from mediacrawl_extractors.formats.office.tables import words_of
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
TITLES, MARGINS = ("title", "ctrTitle"), ("hdr", "ftr", "dt")
SLIDE_NUMBER = "sldNum"
NOTES_PART = re.compile(r"/notesSlides/[^/]+\.xml$", re.IGNORECASE)
QUARTER_TURN = 5_400_000


class Shape(NamedTuple):
    element: Element
    box: Box | None
    # Its type and its index, if it is a placeholder.
    role: str | None
    slot: str | None


class Template(NamedTuple):
    """A layout or a master."""

    part: str
    root: Element
    shapes: list[Shape]


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        main = package.main_part()
        root = package.tree(main)
        entries = root.findall(f"{P}sldIdLst/{P}sldId")
        describe_deck(draft, len(entries))
        deck = Deck(package, root.find(P + "sldSz"))
        for number, entry in enumerate(entries, 1):
            slide = Slide()
            with package.surviving_damage():
                if not (part := package.target(main, entry.get(R + "id"))):
                    raise Corrupt(f"slide {number} is missing")
                deck.fill(slide, part)
            slide.write(draft, number)
            draft.allow()


class Deck:
    def __init__(self, package: Package, size: Element | None) -> None:
        self.package = package
        self._size = [0 if size is None else integer(size.get(side)) for side in ("cx", "cy")]
        self._templates: dict[str, list[Template]] = {}
        # A layout's or master's text is given once, with the first slide that shows it.
        self._templates_seen: set[str] = set()
        # Notes name their slide too, so they are found even if the slide has lost them.
        self._notes: dict[str, list[str]] = {}
        for notes in filter(NOTES_PART.search, package.names()):
            with package.surviving_damage():
                self._notes |= {part_key(slide): [notes] for slide in package.related(notes, "slide")}

    def fill(self, slide: Slide, part: str) -> None:
        package, drawing = self.package, Drawing(self.package, part)
        root, templates = package.tree(part), self._templates_of(part, "slideLayout")
        slide.is_hidden = root.get("show") in ("0", "false")
        if not package.has_relationships(part):
            package.draft.missing("corrupt", f"the list of what {part} refers to is missing")
        for fill in root.iterfind(f"{P}cSld/{P}bg/{P}bgPr/{A}blipFill/{A}blip"):
            slide.shapes.append(Placed(None, [figure("", package.picture(part, fill.get(R + "embed")))]))
        is_still = all(False for _ in root.iter(P + "animMotion", P + "animScale", P + "anim"))
        for shape in _shapes(root, unmoved):
            behind = list(_placeholders(shape, templates))
            parts = list(drawing.parts(shape.element, _list_styles(shape, behind, templates)))
            if is_still and self._is_off_slide(shape):
                package.draft.hide(words_of(parts))
            elif shape.role in TITLES:
                slide.titles += parts
            elif shape.role in MARGINS:
                slide.margins += parts
            elif shape.role != SLIDE_NUMBER:
                slide.shapes.append(Placed(next((each.box for each in (shape, *behind) if each.box), None), parts))
        for control in root.iterfind(f"{P}cSld/{P}controls//{P}control"):
            if local_name(control.getparent()) != "Choice":
                text = package.control(part, control.get(R + "id"))
                slide.shapes.append(Placed(_box(control.find(f".//{A}xfrm")), [Block("paragraph", text)]))
        slide.margins += self._fixed_text(root, templates)
        for notes in package.related(part, "notesSlide") or self._notes.get(part_key(part), []):
            with package.surviving_damage():
                for shape in _shapes(package.tree(notes), unmoved):
                    if shape.role not in (SLIDE_NUMBER, "dt"):
                        slide.notes += Drawing(package, notes).parts(shape.element)
        for comments in package.related(part, "comments"):
            with package.surviving_damage():
                for comment in package.tree(comments).iter(P + "text", "{*}txBody"):
                    slide.notes += Block("note", comment.text or ""), *Drawing(package, comments).parts(comment)

    def _is_off_slide(self, shape: Shape) -> bool:
        box, body = shape.box, shape.element.find(f"{P}txBody/{A}bodyPr")
        if not box or shape.role or body is None or body.get("vert", "horz") != "horz":
            return False
        wraps, starts_at_top = body.get("wrap") != "none", body.get("anchor", "t") == "t"
        if not is_off_slide(box, self._size, wraps, starts_at_top, body.find(A + "spAutoFit") is not None):
            return False
        if any(integer(each.get("rot")) for each in (*shape.element.iter(A + "xfrm"), body)):
            return False
        return shape.element.getparent().tag == P + "spTree" and shape.element.find(f".//{A}blip") is None

    def _templates_of(self, part: str, kind: str) -> list[Template]:
        """A slide's layout and then its master."""
        for template in self.package.related(part, kind):
            if template not in self._templates:
                found = self._templates[template] = []
                with self.package.surviving_damage():
                    root = self.package.tree(template)
                    found.append(Template(template, root, list(_shapes(root, unmoved))))
                    found += self._templates_of(template, "slideMaster") if kind == "slideLayout" else ()
            return self._templates[template]
        return []

    def _fixed_text(self, root: Element, templates: list[Template]) -> Iterator[Part]:
        """What stands behind a slide. Placeholders there hold only prompts."""
        for template in templates:
            if root.get("showMasterSp") in ("0", "false"):
                return
            root = template.root
            if template.part not in self._templates_seen:
                self._templates_seen.add(template.part)
                for shape in template.shapes:
                    if shape.role is None:
                        yield from Drawing(self.package, template.part).parts(shape.element)


def _placeholders(shape: Shape, templates: list[Template]) -> Iterator[Shape]:
    """Those that a shape inherits from. A layout's is found by its index, and a master's by its type."""
    general = "title" if shape.role in TITLES else shape.role if shape.role in (*MARGINS, SLIDE_NUMBER) else "body"
    for depth, template in enumerate(templates if shape.role else ()):
        by_slot = (each for each in template.shapes if each.role and each.slot == shape.slot and not depth)
        by_type = (each for each in template.shapes if each.role in (shape.role, general))
        if found := next(by_slot, None) or next(by_type, None):
            yield found


def _list_styles(shape: Shape, behind: list[Shape], templates: list[Template]) -> list[Element]:
    styles = [style for each in behind for style in each.element.iterfind(f"{P}txBody/{A}lstStyle")]
    if templates and shape.role not in (None, *TITLES, *MARGINS):
        styles += templates[-1].root.iterfind(f"{P}txStyles/{P}bodyStyle")
    return styles


def _shapes(parent: Element, transform: Transform) -> Iterator[Shape]:
    """Each shape, out of its groups."""
    for child in parent:
        name = local_name(child)
        if name in ("cSld", "spTree"):
            yield from _shapes(child, transform)
        elif name == "grpSp":
            frame = child.find(f"{P}grpSpPr/{A}xfrm")
            inner, outer = _box(frame, "chOff", "chExt"), _box(frame)
            if (names := child.find(f"{P}nvGrpSpPr")) is not None:
                yield Shape(names, outer and transform(outer), None, None)
            yield from _shapes(child, within(inner, outer, transform) if inner and outer else transform)
        elif name == "AlternateContent" and len(child):
            yield from _shapes(child[0], transform)
        elif name in ("sp", "pic", "cxnSp", "graphicFrame"):
            placeholder = child.find(f"*/{P}nvPr/{P}ph")
            box = _box(child.find(P + "xfrm" if name == "graphicFrame" else f"{P}spPr/{A}xfrm"))
            role, slot = (
                (None, None) if placeholder is None else (placeholder.get("type", "obj"), placeholder.get("idx"))
            )
            yield Shape(child, box and transform(box), role, slot)


def _box(frame: Element, corner: str = "off", extent: str = "ext") -> Box | None:
    if frame is None or (start := frame.find(A + corner)) is None or (size := frame.find(A + extent)) is None:
        return None
    left, top, width, height = map(integer, (start.get("x"), start.get("y"), size.get("cx"), size.get("cy")))
    # A shape that is turned on its side reaches as far down as it is wide.
    swing = (width - height) / 2 if corner == "off" and round(integer(frame.get("rot")) / QUARTER_TURN) % 2 else 0
    return Box(left + swing, top - swing, left + width - swing, top + height + swing)
