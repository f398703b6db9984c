"""Fills in the authors and dates that a page shows to its readers, around its headline and after its text."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.formats.html.content.regions import Labelling
from mediacrawl_extractors.formats.html.dom.boxes import Layout
from mediacrawl_extractors.formats.html.metadata import authors
from mediacrawl_extractors.formats.html.metadata.titles import COPYRIGHT, key_of
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import find_dates, iso_date

UPDATED = re.compile(r"updat|modif|edited|revis|aktualis|geändert|mis à jour|actualiz|更新|обновл", re.IGNORECASE)
PUBLISHED = re.compile(r"publi|posted|created|asked|written|started|veröffentlicht|发布|發布|投稿|опубл", re.IGNORECASE)
OTHER_EVENT = re.compile(
    r"join|regist|since|until|through|expir|deadline|\bends?\b|\bdue\b|born|retriev|access|deliver|arriv|review"
    r"|receiv|accept|eingegangen|收稿|today is",
    re.IGNORECASE,
)
# So many characters before a date say what it is the date of.
LABEL_REACH = 28
# A longer block is prose, and so is a sentence of more than the second length.
MAX_LINE, MAX_SENTENCE = 200, 70
# How many blocks before and after the headline, and around the start and end of the prose, may hold a byline.
BEFORE, AFTER = 4, 10
# A date with a label such as "Posted" may stand so many blocks from the headline.
LABELLED_REACH = 20
# A page with so many dated lines in its main text lists dated things, unless a date stands right by its headline.
MANY_DATES, BY_HEADLINE = 4, 3


class ShownDate(NamedTuple):
    at: int
    date: str
    is_update: bool
    is_labelled: bool


def read_byline(page: LexborHTMLParser, layout: Layout, labelling: Labelling, sites: list[str], record: Record) -> None:
    byline = _Byline(layout, labelling)
    byline.read_dates(record)
    byline.read_authors(page, {key_of(site) for site in sites}, record)


def _first_published(dates: list[ShownDate], record: Record) -> ShownDate | None:
    """The one that the metadata confirms, or else the first, unless that is an update beside an earlier date."""
    if not dates:
        return None
    first, stated = dates[0], (record.created or "")[:10]
    if first.is_labelled:
        return first
    is_update = first.date[:10] == (record.modified or "")[:10]
    beside = [date for date in dates if abs(date.at - first.at) <= is_update]
    return next((date for date in dates if date.date[:10] == stated), min(beside, key=lambda date: date.date[:10]))


class _Byline:
    def __init__(self, layout: Layout, labelling: Labelling) -> None:
        self.layout, self.blocks, self.labelling = layout, layout.blocks, labelling
        start, end = labelling.prose
        self.top = top = start if labelling.headline is None else labelling.headline
        near = sorted(range(top - BEFORE, top + AFTER), key=lambda at: at - top if at >= top else 2 * (top - at) + 0.5)
        self.opening = self._lines([*near, *range(start - 1, max(start - AFTER, top), -1)])
        self.closing = self._lines(range(end - 1, end + AFTER))
        # From the site's copyright line on, a bare date is mostly today's.
        notices = (at for at in self.closing if at >= max(end, top) and COPYRIGHT.search(self.blocks[at].text))
        self.foot = next(notices, len(self.blocks))
        self.dated: int | None = None

    def read_dates(self, record: Record) -> None:
        shown = [date for date in self._dates(self.opening) if self._is_own(date)]
        if not shown and not record.created:
            around = self._lines(
                range(self.top - LABELLED_REACH, min(self.top + LABELLED_REACH, self.labelling.prose[1]))
            )
            shown = [date for date in self._dates(around) if date.is_labelled and not self._is_card(date.at)][:1]
            self.opening += [date.at for date in shown]
        self.dated = shown[0].at if shown else None
        first = shown[0].date if shown else None
        if not (record.created and record.modified):
            # Below a page that is no article, a bare date is that of a teaser or a review.
            shown += [date for date in self._dates(self.closing) if date.is_labelled or self.labelling.is_article]
            last = self._lines(range(max(len(self.blocks) - 2 * AFTER, self.labelling.prose[1]), len(self.blocks)))
            shown += [date for date in self._dates(last) if date.is_labelled]
        published = _first_published([date for date in shown if not date.is_update], record)
        updated = next((date.date for date in shown if date.is_update), None)
        record.modified = record.modified or updated
        if published and updated and updated < published.date[:10]:
            published = None
        if published and not record.created:
            record.created = published.date
        elif published and record.created and published.at in self.opening[:AFTER]:
            # A site that moves to new software often stamps its metadata with that day. One day may be a time zone.
            day_after = str(datetime.fromisoformat(published.date[:10]) + timedelta(1))[:10]
            record.created = published.date if day_after < record.created[:10] else record.created
        # Where a byline has only the date of an update, a reader would cite the page by that.
        record.created = record.created or first

    def read_authors(self, page: LexborHTMLParser, sites: set[str], record: Record) -> None:
        """A site that names itself as the author is believed only if no person is named."""
        if any(key_of(name) not in sites for name in record.authors):
            # Metadata often names whoever uploaded the text. A byline right under the headline knows better.
            shown = authors.credited([self.blocks[at] for at in sorted(self.opening) if 0 < at - self.top <= AFTER / 2])
            stated = key_of("".join(record.authors))
            if shown and " " in shown[0] and not any(key_of(word) in stated for word in " ".join(shown).split()):
                record.authors = shown
            return
        found = (
            names
            for names in self._authors(page, bool(record.created))
            if any(key_of(name) not in sites for name in names)
        )
        record.authors = next(found, record.authors)

    def _authors(self, page: LexborHTMLParser, has_date: bool) -> Iterator[list[str]]:
        blocks = self.blocks
        opening = [blocks[at] for at in sorted(self.opening) if at != self.labelling.headline]
        is_dated = has_date or self.labelling.is_article or any(self._dates(self.closing))
        is_listing = self.dated is None and self._lists_dates
        if not is_listing:
            yield [name for name in authors.credited(opening) if is_dated or " " in name]
            yield authors.marked(page, is_dated)
        if self.dated is not None:
            yield authors.with_profile(opening)
            around = [blocks[at] for at in self.opening if abs(at - self.dated) <= 2 and at != self.labelling.headline]
            yield authors.beside_date(around, " ".join(block.text for block in blocks))
        if is_dated:
            yield authors.credited([blocks[at] for at in self.closing])
        yield authors.labelled_in_chinese(blocks)

    def _lines(self, places: Sequence[int]) -> list[int]:
        """Those that are short, and belong to the page itself."""
        return [
            at
            for at in dict.fromkeys(places)
            if 0 <= at < len(self.blocks) and not self.labelling.is_apart[at]
            if len(text := self.blocks[at].text) <= (MAX_SENTENCE if text[-1] in ".。" else MAX_LINE)
            if self.blocks[at].kind not in ("code", "table", "figure")
        ]

    def _dates(self, places: list[int]) -> Iterator[ShownDate]:
        for at in places:
            text, stated = self.blocks[at].text, iso_date(self.layout.times.get(at))
            found = list(find_dates(text)) if at != self.labelling.headline else []
            if stated and len(stated) >= 10 and (not found or found[0][1][:10] == stated[:10]):
                found[:1] = [(found[0][0] if found else len(text), stated)]
            for start, date in found:
                before = self.blocks[at - 1].text if at and not start else ""
                label = text[max(start - LABEL_REACH, 0) : start] or (before if len(before) < LABEL_REACH else "")
                is_update = bool(UPDATED.search(label))
                is_labelled = is_update or bool(PUBLISHED.search(label))
                if is_update or (not OTHER_EVENT.search(label) and (is_labelled or at < self.foot)):
                    yield ShownDate(at, date, is_update, is_labelled)

    def _is_own(self, date: ShownDate) -> bool:
        is_close = abs(date.at - self.top) <= BY_HEADLINE
        return (
            date.is_labelled
            or self.labelling.is_article
            or (is_close and not self._is_card(date.at))
            or not self._lists_dates
        )

    def _is_card(self, at: int) -> bool:
        """Whether a linked heading stands next to it, as over an item of a listing."""
        around = (
            near for near in range(max(at - 2, 0), min(at + 3, len(self.blocks))) if near != self.labelling.headline
        )
        return any(self.blocks[near].kind == "heading" and self.blocks[near].linked for near in around)

    @cached_property
    def _lists_dates(self) -> bool:
        if self.labelling.is_article:
            return False
        main = [at for at, region in enumerate(self.labelling.regions) if region == "main"]
        dated = [date.at for date in self._dates(self._lines(main[:150]))]
        return len(dated) >= MANY_DATES and sum(map(self._is_titled, dated)) > len(dated) / 2

    def _is_titled(self, at: int) -> bool:
        """The items of a listing have titles. The posts of a thread, which is dated by its first, have none."""
        around = self.blocks[max(at - 2, 0) : at + 3]
        return any(
            len(block.text) > 25
            and (block.kind == "heading" or block.linked > 0.8)
            and not block.anchored
            and not any(find_dates(block.text))
            for block in around
        )
