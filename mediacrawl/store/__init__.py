"""The output folder: one SQLite file with the frontier and the records, and the files beside it. All SQL is here."""
