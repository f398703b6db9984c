"""Trains and scores the models of PDF layout. docs/internals/methods.md has the steps."""
