"""FOLDER OUTPUT: a line of JSON with the Markdown of each file that Xberg can read, without OCR or its cache."""

import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path

from xberg import ExtractInput, ExtractionConfig, extract  # type: ignore[import-not-found]


async def convert(folder: Path, output: Path) -> None:
    config = ExtractionConfig(output_format="markdown", disable_ocr=True, use_cache=False)
    with output.open("w", encoding="utf-8") as lines:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            with suppress(Exception):
                first = (await extract(ExtractInput(kind="uri", uri=str(file)), config)).results[0]
                lines.write(json.dumps([str(file), first.content]) + "\n")


if __name__ == "__main__":
    asyncio.run(convert(*map(Path, sys.argv[1:])))
