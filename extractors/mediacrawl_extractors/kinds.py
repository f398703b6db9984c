"""The kinds of resource. They stand apart from the record so that `--help` can list them without loading it."""

from typing import Literal, get_args

Kind = Literal[
    "html", "pdf", "document", "spreadsheet", "presentation", "diagram", "email",
    "text", "feed", "archive", "audio", "video", "image", "other",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
