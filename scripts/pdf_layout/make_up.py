"""Prints made-up pages from real material, each file with its labels. Needs Chromium and pdflatex.

Run it in a network namespace (`unshare -n`). Only the material's text reaches the browser, never its markup.
"""

import argparse
from pathlib import Path
from random import Random

import msgspec
from playwright.sync_api import sync_playwright

from mediacrawl.programs import find_browser
from scripts.pdf_layout import browser_pages, tex_pages
from scripts.pdf_layout.material import Material
from scripts.pdf_layout.truth import Area

SHEETS = 25


def save(path: Path, content: bytes, areas: list[list[Area]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.with_suffix(".json").write_bytes(msgspec.json.encode(areas))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path, help="has folders of .html and .tex files")
    parser.add_argument("output", type=Path)
    parser.add_argument("--browser", type=int, default=160, help=f"how many files of {SHEETS} pages Chromium prints")
    parser.add_argument("--tex", type=int, default=50, help="how many articles TeX prints")
    arguments = parser.parse_args()
    material = Material(arguments.material, Random(0))
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=find_browser()).new_page(java_script_enabled=False)
        for number in range(arguments.browser):
            material.chance.seed(number)
            save(arguments.output / "browser" / f"{number}.pdf", *browser_pages.printed(tab, material, SHEETS))
    for number in range(arguments.tex):
        material.chance.seed(-1 - number)
        save(arguments.output / "tex" / f"{number}.pdf", *tex_pages.printed(material))


if __name__ == "__main__":
    main()
