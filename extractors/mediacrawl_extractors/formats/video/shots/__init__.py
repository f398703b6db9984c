"""Finds where shots begin, and which frames stand for them, from small copies of the frames."""
