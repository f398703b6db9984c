"""What LibreOffice shows of Office files: the text of each page or sheet, its strikes and its check boxes."""

import csv
import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.oracle.flat_odf import marks_in

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Every sheet, in UTF-8, with tabs between its cells as they are shown.
AS_CSV = "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true,false,false,-1"
# Form fields are drawn, so that their text is on the page.
PDF_OPTIONS = {"ExportFormFields": "false", "ExportHiddenSlides": "true", "ReduceImageResolution": "true"}
AS_PDF = "pdf:writer_pdf_Export:" + json.dumps(
    {name: {"type": "boolean", "value": value} for name, value in PDF_OPTIONS.items()}
)
FLAT = {
    **dict.fromkeys(WORKBOOKS, "fods"),
    **dict.fromkeys((".pptx", ".ppt", ".odp"), "fodp"),
    **dict.fromkeys((".odg", ".vsdx", ".vsd", ".pub"), "fodg"),
}
EMPTY_CELLS = re.compile(rb"\t\t+")
BATCH, SECONDS_A_BATCH = 100, 400


def renderings(paths: list[Path]) -> Iterator[dict[str, Any] | None]:
    with tempfile.TemporaryDirectory() as profile:
        for start in range(0, len(paths), BATCH):
            with tempfile.TemporaryDirectory() as scratch:
                # Their own names may be alike.
                links = [Path(scratch, f"{at}{path.suffix.lower()}") for at, path in enumerate(paths[start:][:BATCH])]
                for link, path in zip(links, paths[start:], strict=False):
                    link.symlink_to(path)
                for target in {target for link in links for target in _targets(link)}:
                    _convert_all([link for link in links if target in _targets(link)], target, profile)
                yield from (rendering(link, link.parent) for link in links)


def rendering(path: Path, folder: Path) -> dict[str, Any] | None:
    files, flat = (_results(path, folder, target) for target in _targets(path))
    if not files or not flat:
        return None
    return _text_in(files, path) | marks_in(flat[0])


def _text_in(files: list[Path], path: Path) -> dict[str, Any]:
    if _is_workbook(path):
        csv.field_size_limit(1 << 30)
        # One far cell makes hundreds of millions of empty ones.
        texts = {
            file.stem.removeprefix(f"{path.stem}-"): EMPTY_CELLS.sub(b"\t", file.read_bytes()).decode(errors="replace")
            for file in files
        }
        return {"sheets": {name: list(csv.reader(text.splitlines(True), "excel-tab")) for name, text in texts.items()}}
    # In the order of drawing, which goes cell by cell and column by column.
    text = subprocess.run(["pdftotext", "-raw", files[0], "-"], capture_output=True, check=False).stdout
    return {"pages": text.decode(errors="replace").split("\f")}


def _is_workbook(path: Path) -> bool:
    return path.suffix in WORKBOOKS


def _targets(path: Path) -> tuple[str, str]:
    return AS_CSV if _is_workbook(path) else AS_PDF, FLAT.get(path.suffix, "fodt")


def _results(path: Path, folder: Path, target: str) -> list[Path]:
    return list(folder.glob(f"{path.stem}-*.csv" if target == AS_CSV else f"{path.stem}.{target.partition(':')[0]}"))


def _convert_all(paths: list[Path], target: str, profile: str) -> None:
    """A file that ends or hangs LibreOffice is skipped, and it starts again with the next."""
    while paths:
        # Documents link to pictures and data on real hosts, so it runs without a network.
        command = ["unshare", "-rn", "soffice", f"-env:UserInstallation=file://{profile}", "--headless"]
        command += "--convert-to", target, "--outdir", str(paths[0].parent), *map(str, paths)
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True) as process:
            try:
                process.wait(SECONDS_A_BATCH)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
        done = max((at + 1 for at, path in enumerate(paths) if _results(path, path.parent, target)), default=0)
        paths = paths[done + 1 :]
