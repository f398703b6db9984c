"""The same jobs done by mediacrawl and by its peers."""
