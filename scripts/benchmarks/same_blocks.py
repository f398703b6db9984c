"""Has LibreOffice save seeded documents in many formats, and counts the blocks that come back exactly and in order."""

import argparse
import difflib
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source
from scripts.benchmarks.seeded_documents import deck, outline_of, text_document, workbook

# For each kind of document: its flat ending, its maker, and LibreOffice's name for each format.
KINDS = {
    "text": ("fodt", text_document, ("odt", "docx", "doc", "rtf", "html", "pdf")),
    "workbook": ("fods", workbook, ("ods", "xlsx", "xls")),
    "deck": ("fodp", deck, ("odp", "pptx", "ppt")),
}


def convert(sources: list[Path], ending: str, profile: Path) -> None:
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", ending]
    subprocess.run([*command, "--outdir", sources[0].parent, *sources], check=True, capture_output=True)


def report(paths: list[Path], is_verbose: bool) -> None:
    wanted_count, lost, whole = 0, Counter[str](), 0
    for path in paths:
        wanted = path.with_suffix(".txt").read_text("utf-8").split("\n\n")
        record = extract(Source(path.name, data=path.read_bytes(), filename=path.name), ReadOptions(ocr="never"))[0]
        found = outline_of(record)
        wanted_count, whole = wanted_count + len(wanted), whole + (found == wanted and record.status == "ok")
        for change, start, end, *other in difflib.SequenceMatcher(None, wanted, found, autojunk=False).get_opcodes():
            if change != "equal":
                lost.update(line.partition(":")[0].split()[0] for line in wanted[start:end])
                if is_verbose:
                    print(f"  {path.name}: wanted {wanted[start:end]}, found {found[slice(*other)]}")
    right = wanted_count - lost.total()
    print(f"{paths[0].suffix:6} {right}/{wanted_count} blocks, {whole}/{len(paths)} files whole", dict(lost) or "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", nargs="*", help="only these formats")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder for the files; those already in it are used again")
    parser.add_argument("--verbose", action="store_true", help="print each difference")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name, (flat, make, endings) in KINDS.items():
            sources = []
            for seed in range(options.first_seed, options.first_seed + options.count):
                markup, outline = make(seed)
                sources.append(folder / f"{name}-{seed}.{flat}")
                sources[-1].write_text(markup, "utf-8")
                sources[-1].with_suffix(".txt").write_text("\n\n".join(outline), "utf-8")
            for ending in (flat, *endings):
                if ending in options.endings or not options.endings:
                    if lacking := [source for source in sources if not source.with_suffix(f".{ending}").exists()]:
                        convert(lacking, ending, Path(scratch, "profile"))
                    report([source.with_suffix(f".{ending}") for source in sources], options.verbose)


if __name__ == "__main__":
    main()
