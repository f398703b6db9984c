"""What a page says. A learned model tells the main content from the rest, and the blocks become a draft's parts."""
