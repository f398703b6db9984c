"""Makes the pages of the manual that follow from the code: docs/commands.md and docs/record.md."""
