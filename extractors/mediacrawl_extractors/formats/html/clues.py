"""What a page declares about itself that helps to find its content."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.formats.html.layout import Block

# Types of schema.org, as JSON-LD and microdata spell them.
ARTICLE_TYPE = re.compile(r'(?:Article|BlogPosting)"')
THREAD_TYPE = re.compile(r'(?:DiscussionForumPosting|QAPage)"')
NOT_LETTERS = re.compile(r"\W+")
# How many letters of the description must recur in a block, and within how many characters of its start.
LEAD_LENGTH = 30
LEAD_REACH = 200


class Clues(NamedTuple):
    title: str
    description: str
    is_article: bool
    is_thread: bool

    def find_headline(self, blocks: list[Block]) -> int | None:
        """The block that repeats the title, which may also name the site. A heading is the likeliest."""
        title = _letters(self.title)
        matches = [
            (block.tag == "h1", block.heading, -at)
            for at, block in enumerate(blocks)
            if len(self.title) / 3 < len(block.text) < len(self.title) + 10
            and (block.heading or not block.linked_size)
            and len(letters := _letters(block.text)) > len(title) / 3
            and letters in title
        ]
        return -max(matches)[-1] if matches else None

    def find_leads(self, blocks: list[Block]) -> list[bool]:
        """For each block, whether the description was taken from it."""
        lead = _letters(self.description)[:LEAD_LENGTH]
        if len(lead) < LEAD_LENGTH:
            return [False] * len(blocks)
        return [len(block.text) >= LEAD_LENGTH and lead in _letters(block.text[:LEAD_REACH]) for block in blocks]


def read_clues(page: LexborHTMLParser, title: str | None, description: str | None) -> Clues:
    types = [script.text() for script in page.css('script[type="application/ld+json"]')]
    types += [f'{item.attributes["itemtype"]}"' for item in page.css("[itemtype]")]
    is_article = any(map(ARTICLE_TYPE.search, types)) or bool(page.css('meta[property="og:type"][content="article"]'))
    return Clues(title or "", description or "", is_article, any(map(THREAD_TYPE.search, types)))


def _letters(text: str) -> str:
    return NOT_LETTERS.sub("", text).casefold()
