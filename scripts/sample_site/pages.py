"""The site's pages: each fragment in content/ is set in the shared layout, and the other files are copied."""

import random
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

CONTENT = Path(__file__).parent / "content"
COPIED = (
    "style.css",
    "sky.js",
    "sky.json",
    "robots.txt",
    "library/keepers-notes.txt",
    "library/one-night-on-skerrow.vtt",
)


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    description: str
    keywords: str
    author: str = "Skerrow Observatory"
    published: str = "2026-01-12"
    type: str = "website"


PAGES = (
    Page(
        "index.html",
        "Skerrow Island Observatory",
        "One telescope, three keepers and the darkest sky for two hundred miles.",
        "observatory, astronomy, dark sky",
    ),
    Page(
        "aurora.html",
        "The Night the Sky Caught Fire",
        "For three and a half hours in October, nobody on Skerrow did any work.",
        "aurora, solar storm",
        author="Tomas Eide",
        published="2025-10-21",
        type="article",
    ),
    Page(
        "telescope.html",
        "A Telescope That Came by Rowing Boat",
        "How two tons of iron and glass reached a rock with no harbour.",
        "telescope, history",
        author="Maren Isbister",
        published="2025-06-08",
        type="article",
    ),
    Page("sky.html", "In the Sky This Winter", "What to look for from the hill.", "stargazing, winter"),
    Page("staff.html", "Staff Room", "Notices for the keepers.", "rota"),
)


def star_field() -> str:
    draw = random.Random(1911).random
    circles = (
        f'<circle cx="{draw() * 1440:.0f}" cy="{draw() * 400:.0f}" r="{0.5 + draw() ** 3:.1f}"/>' for _ in range(140)
    )
    return "".join(circles)


def write_all(site: Path) -> None:
    layout = Template((CONTENT / "layout.html").read_text("utf-8"))
    for page in PAGES:
        fields = asdict(page) | {"stars": star_field()}
        main = Template((CONTENT / page.name).read_text("utf-8")).substitute(fields)
        (site / page.name).write_text(layout.substitute(fields, main=main), "utf-8")
    for name in COPIED:
        shutil.copyfile(CONTENT / Path(name).name, site / name)
