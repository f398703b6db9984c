"""What both PowerPoint formats share: how a slide becomes text, and which titles nobody chose."""

import re
from dataclasses import dataclass, field

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.model import Document

# What PowerPoint writes, in its commonest languages, when the first slide has no title.
STOCK_TITLE = re.compile(
    r"(slide|folie|diapositive|diapositiva|diapositivo|dia|bild|slajd|snímek|slayt"
    r"|слайд|スライド|幻灯片|投影片|슬라이드) ?1"
    r"|(présentation|presentación de|presentazione standard di|apresentação do|prezentacja programu|презентация)"
    r" powerpoint"
    r"|powerpoint[ -](presentation|präsentation|presentatie|プレゼンテーション|演示文稿|簡報|프레젠테이션)"
    r"|no slide title",
    re.IGNORECASE,
)


@dataclass
class Slide:
    titles: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    # Footers, and the fixed text of the master.
    margins: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    def write(self, draft: Draft, number: int) -> None:
        body = self.titles + self.lines + list(dict.fromkeys(self.margins))
        blocks = ("\n".join(line for line in lines if line.strip()) for lines in (body, self.notes, self.comments))
        draft.write("\n\n".join(filter(None, blocks)), "slide", number=number, name=" ".join(self.titles))


def describe_deck(draft: Draft, slides: int) -> None:
    """Counts the slides, and drops a stock title, which stays in `raw`."""
    draft.record.document = Document(pages=slides)
    if STOCK_TITLE.fullmatch((draft.record.title or "").strip()):
        draft.record.title = None
