"""A source in, records out. This package knows neither the network nor the crawler."""
