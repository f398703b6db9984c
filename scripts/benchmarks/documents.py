"""Times `extract` on one core with OCR off: on a folder of yours, or on a large PDF and workbook made on the spot."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import openpyxl
import pypdfium2

import mediacrawl
from scripts.benchmarks.measure import MEDIACRAWL, measure

LIBRARY = Path(__file__).parents[2] / "samples" / "site" / "library"


def long_pdf(path: Path, pages: int) -> Path:
    sample, whole = pypdfium2.PdfDocument(next(LIBRARY.glob("*.pdf"))), pypdfium2.PdfDocument.new()
    while len(whole) < pages:
        whole.import_pages(sample)
    whole.save(path)
    return path


def large_workbook(path: Path, cells: int) -> Path:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in range(cells // 10):
        sheet.append([f"item {row}-{column}" if column % 2 else row * 1.25 + column for column in range(10)])
    workbook.save(path)
    return path


def report(path: Path) -> None:
    with tempfile.TemporaryDirectory() as output:
        measured = measure(*MEDIACRAWL, "extract", path, "-o", output, "--ocr", "never", cores=1)
        statuses = Counter(record.status for record in mediacrawl.read(output) if not record.parent)
    print(f"{path.name}: {measured}; {statuses.total() / measured.seconds:.1f} files a second; {dict(statuses)}")
    print(f"  as Markdown: {measure(*MEDIACRAWL, 'extract', path, '--format', 'markdown', '--ocr', 'never', cores=1)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    if folder := parser.parse_args().folder:
        report(folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for pages in (100, 1000, 10_000):
            report(long_pdf(Path(scratch, f"{pages}-pages.pdf"), pages))
        report(large_workbook(Path(scratch, "million-cells.xlsx"), 1_000_000))


if __name__ == "__main__":
    main()
