"""Makes the pages of the manual that follow from the code: commands.md and record.md in docs/reference."""
