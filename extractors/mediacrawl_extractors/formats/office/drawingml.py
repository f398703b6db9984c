"""The shapes, tables, pictures, charts and SmartArt that Office Open XML formats embed."""

from collections.abc import Iterator, Sequence
from functools import reduce

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.charts import chart_tables
from mediacrawl_extractors.formats.office.inline import EMPHASIS, PLAIN, STRONG, STRUCK, Font, Line
from mediacrawl_extractors.formats.office.ooxml import Package, R, integer, is_on
from mediacrawl_extractors.formats.office.paragraphs import Label, bullet, paragraph
from mediacrawl_extractors.formats.office.pictures import described, figure
from mediacrawl_extractors.formats.office.slides import Counter
from mediacrawl_extractors.formats.office.smart_art import outline
from mediacrawl_extractors.formats.office.tables import Place, Row, table_parts, words_of
from mediacrawl_extractors.formulas.omml import from_omml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.text.symbol_fonts import symbol_font, with_private_signs

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
OLD_PICTURE = "{urn:schemas-microsoft-com:office:office}relid"
UNITS_A_POINT = 12700
# These hold no text, and are most of a drawing.
FORMATTING = frozenset(("spPr", "style", "lstStyle", "bodyPr", "tcPr"))
SWITCHES = {"b": STRONG, "i": EMPHASIS, "strike": STRUCK}
# Stands for the slide's number on a master.
NUMBER_PROMPT = "‹#›"
BULLETS = tuple(A + name for name in ("buNone", "buChar", "buAutoNum", "buBlip"))


class Drawing:
    """Reads the elements of one part."""

    def __init__(self, package: Package, part: str) -> None:
        self._package, self._part = package, part

    def parts(self, element: Element, inherited: Sequence[Element] = ()) -> Iterator[Part]:
        """`inherited` are the list styles behind a placeholder, the nearest first."""
        name = local_name(element)
        if name in ("sp", "pic", "cxnSp", "graphicFrame"):
            yield from self._shape(element, inherited)
        elif name == "nvGrpSpPr":
            for names in element.iterchildren("{*}cNvPr"):
                yield from described(list(self.parts(names)), names.get("descr", ""))
        elif name in ("chart", "relIds"):
            yield from self._graphic(element.get(R + "id") or element.get(R + "dm"))
        elif name == "txBody" or element.tag == A + "p":
            yield from self._paragraphs(element, [*element.iterchildren(A + "lstStyle"), *inherited])
        elif element.tag == A + "tbl":
            yield from table_parts([self._row(row) for row in element.iterchildren(A + "tr")])
        elif name == "oleObj":
            if formula := self._package.equation(self._part, element.get(R + "id")):
                yield Block("formula", formula.text, latex=formula.latex)
            elif element.find("{*}link") is not None:
                # Of a linked object, the file has only the picture.
                pictures = next(element.iterancestors("{*}graphicData"), element).iter("{*}pic")
                yield from [part for each in pictures for part in self.parts(each)] or self._old_picture(
                    element.get("spid")
                )
        elif name in ("hlinkClick", "videoFile", "audioFile"):
            self.link(element)
        elif name not in FORMATTING:
            # Alternatives show the same thing, so one is enough.
            for child in element[:1] if name == "AlternateContent" else element:
                yield from self.parts(child, inherited)

    def link(self, click: Element, text: str | None = None) -> str | None:
        relationship = self._package.relationship(self._part, click.get(R + "id") or click.get(R + "link"))
        if not relationship or not relationship.external:
            return None
        self._package.draft.link(relationship.target, text)
        return relationship.target

    def _shape(self, shape: Element, inherited: Sequence[Element]) -> list[Part]:
        parts = [part for child in shape for part in self.parts(child, inherited)]
        for fill in (*shape.iterfind(f"{{*}}blipFill/{A}blip"), *shape.iterfind(f"{{*}}spPr/{A}blipFill/{A}blip")):
            sides = (integer(side) for each in shape.iterfind(f"{{*}}spPr/{A}xfrm/{A}ext") for side in each.values())
            picture = self._package.picture(self._part, fill.get(R + "embed") or fill.get(R + "link"))
            parts.insert(0, figure("", picture, max(sides, default=0) / UNITS_A_POINT))
        names = shape.find("*/{*}cNvPr")
        if names is None:
            return parts
        groups = (each for group in shape.iterancestors("{*}grpSp") for each in group.iterfind("*/{*}cNvPr"))
        if any(is_on(each.get("hidden")) for each in (names, *groups)):
            # A form control has a hidden copy here, and is read from the drawing for older programs.
            if names.find(".//{*}compatExt") is None:
                self._package.draft.hide(words_of(parts))
            return []
        return described(parts, names.get("descr") or names.get("title") or "")

    def _graphic(self, relationship_id: str | None) -> Iterator[Part]:
        """SmartArt, or a chart's titles and labels and then its data."""
        if target := self._package.target(self._part, relationship_id):
            with self._package.surviving_damage():
                root, inner = self._package.tree(target), Drawing(self._package, target)
                for workbook in root.iterchildren("{*}externalData"):
                    self._package.relationship(target, workbook.get(R + "id"))
                if local_name(root) == "dataModel":
                    yield from outline(root, inner.parts)
                    return
                for each in root.iter(A + "p"):
                    yield from inner.parts(each)
                yield from chart_tables(root)

    def _old_picture(self, shape_id: str | None) -> Iterator[Part]:
        """Office 2007 keeps that of an object in a drawing for older programs."""
        with self._package.surviving_damage():
            for drawing in self._package.related(self._part, "vmlDrawing"):
                for image in self._package.tree(drawing).iter("{*}imagedata"):
                    if image.getparent().get("id") == shape_id:
                        yield figure("", self._package.picture(drawing, image.get(OLD_PICTURE)))

    def _row(self, row: Element) -> Row:
        cells = []
        for column, cell in enumerate(row.iterchildren(A + "tc")):
            place = Place(column, column + 1, 1, is_on(cell.get("vMerge")), is_on(cell.get("hMerge")))
            parts = list(self.parts(cell))
            if place.joins_above or place.joins_left:
                self._package.draft.hide(words_of(parts))
                parts = []
            cells.append((place, parts))
        return Row(cells)

    def _paragraphs(self, body: Element, styles: Sequence[Element]) -> Iterator[Part]:
        counter = Counter()
        for each in body.iter(A + "p"):
            line, own = Line(), each.find(A + "pPr")
            level = 1 + (0 if own is None else integer(own.get("lvl")))
            looks = [look for style in styles for look in style.iterchildren(f"{A}lvl{level}pPr")]
            defaults = [default for look in reversed(looks) for default in look.iterchildren(A + "defRPr")]
            self._fill(line, each, reduce(_styled, defaults, PLAIN))
            if line.text_from(0).strip():
                yield paragraph(line.content(), label=_label(level, looks if own is None else [own, *looks], counter))

    def _fill(self, line: Line, parent: Element, font: Font) -> None:
        for piece in parent:
            name = local_name(piece)
            if name in ("oMath", "oMathPara"):
                line.add_formula(from_omml(piece))
            elif name == "br":
                line.add("\n")
            elif name in ("r", "fld"):
                text, look = piece.findtext(A + "t", "").replace(NUMBER_PROMPT, ""), piece.find(A + "rPr")
                for family in () if look is None else look.iterchildren(A + "sym"):
                    text = with_private_signs(text, symbol_font(family.get("typeface", "")))
                click = None if look is None else look.find(A + "hlinkClick")
                line.add(text, _font(look, font), None if click is None else self.link(click))
            elif not name.endswith("Pr"):
                self._fill(line, piece[:1] if name == "AlternateContent" else piece, font)


def _styled(font: Font, look: Element) -> Font:
    for name, style in SWITCHES.items():
        if value := look.get(name):
            font = font.switched(style, value not in ("0", "false", "noStrike"))
    return font


def _font(look: Element, font: Font) -> Font:
    if look is None:
        return font
    font = _styled(font, look)
    for family in look.iterchildren(A + "latin"):
        font = font.named(family.get("typeface", ""))
    return font.shifted(integer(baseline.partition(".")[0].rstrip("%"))) if (baseline := look.get("baseline")) else font


def _label(level: int, looks: Sequence[Element], counter: Counter) -> Label:
    kind = next((each for look in looks for each in look.iterchildren(*BULLETS)), None)
    if kind is None or kind.tag == A + "buNone":
        return counter.unnumbered(level, "")
    if kind.tag == A + "buAutoNum":
        return counter.numbered(level, kind.get("type", ""), integer(kind.get("startAt", "1")))
    family = next((each.get("typeface", "") for look in looks for each in look.iterchildren(A + "buFont")), "")
    return counter.unnumbered(level, bullet(PLAIN.named(family).shown(kind.get("char", ""))))
