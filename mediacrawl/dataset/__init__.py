"""From an output folder to a dataset: analysis, search and export."""

# Each view's module in `export.views`. Their names stand here so that `--help` can list them without loading any.
VIEWS = (
    "records",
    "changes",
    "versions",
    "markdown",
    "chunks",
    "tables",
    "keyframes",
    "links",
    "transcripts",
    "files",
    "clips",
    "entities",
)
