from pathlib import Path

from scripts.reference import commands, record

DOCS = Path(__file__).parents[2] / "docs" / "reference"

(DOCS / "commands.md").write_text(commands.page(), "utf-8", newline="\n")
(DOCS / "record.md").write_text(record.page(), "utf-8", newline="\n")
