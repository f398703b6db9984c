"""ORIGIN OUTPUT: a line of JSON with the main text and the metadata of each page of a site on loopback."""

import sys
from collections.abc import Iterator
from typing import Any

from scrapy import Spider  # type: ignore[import-not-found]
from scrapy.crawler import CrawlerProcess  # type: ignore[import-not-found]
from trafilatura import bare_extraction  # type: ignore[import-not-found]

UNUSED = ("COOKIES", "METAREFRESH", "REMOTE_CONTROL", "TELNETCONSOLE")


class SavedPages(Spider):  # type: ignore[misc]
    name = "saved"

    def parse(self, response: Any) -> Iterator[object]:
        yield from response.follow_all(css="a[href^='/saved/']")
        if article := bare_extraction(response.text, include_comments=False, with_metadata=True):
            yield {
                "url": response.url,
                "title": article.title,
                "author": article.author,
                "date": article.date,
                "text": article.text,
            }


if __name__ == "__main__":
    origin, output = sys.argv[1:]
    settings = {"LOG_LEVEL": "ERROR", "FEEDS": {output: {"format": "jsonlines"}}}
    process = CrawlerProcess(settings | {f"{part}_ENABLED": False for part in UNUSED})
    process.crawl(SavedPages, start_urls=[f"{origin}/"])
    process.start()
