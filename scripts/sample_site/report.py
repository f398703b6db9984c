"""The sky report: a two-page PDF with a bar chart, written directly in PDF operators."""

from calendar import month_abbr
from pathlib import Path
from textwrap import wrap

from scripts.sample_site.office import CLEAR_NIGHTS, DARK_HOURS

NAVY, WHITE, AMBER = "0.08 0.13 0.29", "1 1 1", "0.93 0.66 0.27"
INFO = (
    "<< /Title (Skerrow Sky Report 2025) /Author (Maren Isbister) /Subject (A year of darkness, measured)"
    " /Keywords (dark sky, light pollution, aurora) /CreationDate (D:20260112093000Z) >>"
)
FIRST_PAGE = {
    "The year in brief": f"The dome opened on {sum(CLEAR_NIGHTS)} nights and gave us {sum(DARK_HOURS)} hours of"
    " true darkness. October was the best month, with sixteen clear nights and the finest aurora that anyone on the"
    " island can remember. June, as always, never grew dark at all, and we painted the shutters.",
    "How dark is it?": "On moonless nights the meter on the roof read 21.9 magnitudes per square arcsecond, close"
    " to the natural limit. The Milky Way casts a faint shadow here, and clouds show as black holes among the stars.",
}
SECOND_PAGE = {
    "The harbour lamps": "In March the harbour trust replaced its eleven floodlights with shielded amber lamps."
    " The glow on our eastern horizon fell by a third. The skippers say that they see the steps better than before,"
    " and no young petrels were found stranded on the quay this autumn.",
    "Plans for next year": "The main mirror goes to the mainland in June for a new coat of aluminium. While it is"
    " away we shall mount a second camera for meteors, and go on scanning the glass plates in the cellar.",
    "Thanks": "We thank the crew of the mail boat, our forty volunteers, and all who drew their curtains.",
}


def text(words: str, x: float, y: float, size: int, font: str = "Body", colour: str = NAVY) -> str:
    return f"BT {colour} rg /{font} {size} Tf {x} {y} Td ({words}) Tj ET\n"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f"{colour} rg {x} {y} {width} {height} re f\n"


def sections(paragraphs: dict[str, str], y: int) -> str:
    content = ""
    for heading, paragraph in paragraphs.items():
        content += text(heading, 64, y, 16, "Heading")
        for line in wrap(paragraph, 92):
            y -= 19
            content += text(line, 64, y, 12)
        y -= 44
    return content


def chart() -> str:
    content = text("Clear nights by month", 64, 370, 16, "Heading")
    content += "".join(box(64 + 39 * month, 130, 30, 13 * nights, AMBER) for month, nights in enumerate(CLEAR_NIGHTS))
    content += "".join(text(name, 70 + 39 * month, 114, 10) for month, name in enumerate(month_abbr[1:]))
    return content + "".join(text(str(n), 74 + 39 * month, 100, 10) for month, n in enumerate(CLEAR_NIGHTS))


def write(path: Path) -> None:
    banner = box(0, 682, 595, 160, NAVY) + text("Skerrow Sky Report 2025", 64, 752, 30, "Heading", WHITE)
    banner += text("A year of darkness, measured", 64, 724, 14, colour=AMBER)
    contents = (banner + sections(FIRST_PAGE, 630) + chart(), sections(SECOND_PAGE, 760))
    page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /Body 4 0 R /Heading 5 0 R >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Lang (en-GB) >>",
        "<< /Type /Pages /Kids [6 0 R 7 0 R] /Count 2 >>",
        INFO,
        "<< /Type /Font /Subtype /Type1 /BaseFont /Times-Roman /Encoding /WinAnsiEncoding >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding >>",
        f"<< {page} /Contents 8 0 R >>",
        f"<< {page} /Contents 9 0 R >>",
        *(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream" for content in contents),
    ]
    # The second line tells Git and others that the file is binary, so its offsets survive.
    body, index = "%PDF-1.4\n%\xe2\xe3\xcf\xd3\x00\n", "0000000000 65535 f \n"
    for number, definition in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{definition}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes(f"{body}xref\n0 {size}\n{index}{trailer}".encode("latin-1"))
