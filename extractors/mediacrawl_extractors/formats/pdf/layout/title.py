"""The document's title, where its metadata has none that a person wrote."""

import re

from mediacrawl_extractors.formats.pdf.layout.regions import PageLayout, Paragraph
from mediacrawl_extractors.formats.pdf.page.patterns import SECTION_NUMBER

# What programs put there: a placeholder, a job's number, or the name of a file.
JUNK = re.compile(
    r"(?i)\W*(?:untitled|unknown|no title|title|document|dokument|unbenannt|sans titre|sin título|slide|folie"
    r"|layout|print|book|(?:powerpoint )?presentation|)(?: document)?[\W\d_]*"
    r"|microsoft (?:office )?\w+ - .*|(?:[a-z]:\\|/|\w+://)\S.*|\S*_\S*\d\S*"
    r"|.*\.(?:docx?|rtf|odt|wpd|txt|xlsx?|pptx?|pdf|e?ps|dvi|tex|indd|qx[dp]|p65|pmd|fm|cdr|ai|pub|vp|tiff?|jpe?g|exe|tmp|html?)"
)
SECTION_NAME = re.compile(
    r"(?i)(?:table of )?contents|abstract|introduction|references|inhalt(?:sverzeichnis)?|sommaire"
)
# So many characters may stand before a title, such as a journal's name. A cover has no more in all.
SHORT = 300


def title_of(stated: str | None, pages: list[PageLayout]) -> str | None:
    """Takes labelled pages."""
    if stated and not JUNK.fullmatch(stated.strip()[:SHORT]):
        return stated
    first = [paragraph for page in pages[:1] for paragraph in page.paragraphs if paragraph.kind != "running"]
    if not (title := max(filter(_is_heading, first), key=lambda heading: round(heading.style.size), default=None)):
        return None
    start = end = first.index(title)
    while end < len(first) and _is_heading(first[end]) and first[end].style == title.style:
        end += 1
    is_cover = len(pages) > 1 and sum(len(paragraph.text) for paragraph in first) < SHORT
    later = (
        first[end:] if is_cover else first[end:] + [paragraph for page in pages[1:] for paragraph in page.paragraphs]
    )
    if SECTION_NAME.fullmatch(title.text):
        return None
    # The first of several headings in one style names a section.
    is_section = SECTION_NUMBER.match(title.text) or any(_is_heading(it) and it.style == title.style for it in later)
    if is_section or sum(len(paragraph.text) for paragraph in first[:start]) > SHORT:
        return None
    return " ".join(part.text for part in first[start:end])


def _is_heading(paragraph: Paragraph) -> bool:
    return paragraph.kind == "heading"
