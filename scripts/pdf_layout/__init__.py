"""Trains and scores the models of PDF layout. docs/pdf.md has the steps."""
