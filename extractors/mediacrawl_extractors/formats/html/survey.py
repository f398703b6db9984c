"""Finds the core of a page, where its prose is thickest, and from there which marked regions are beside the point."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from mediacrawl_extractors.formats.html.clues import Clues
from mediacrawl_extractors.formats.html.layout import CONTAINERS, Layout, Region, Shape
from mediacrawl_extractors.formats.html.marks import Mark
from mediacrawl_extractors.formats.html.measures import Totals, covered, is_marked, prose_size

# What prose counts for under each mark.
TRUST = {Mark.TRIMMING: 0.6, Mark.SUSPECT: 0.25, Mark.COMMENTS: 0.15, Mark.FURNITURE: 0.1}
# What it counts for with each level that it lies deeper, and in each of several items or articles.
DECAY = dict.fromkeys(CONTAINERS, 0.65) | {"li": 0.4, "article": 0.4}
# A region gains by holding the description's words or being called a body, and loses by lying above the headline.
LEAD_BONUS = 2.0
BODY_BONUS = 1.5
ABOVE_HEADLINE = 0.5
# It loses more by lying outside the <article> that has the headline and so much prose.
OUTSIDE_STORY = 0.1
MIN_STORY = 300
# So many bytes of other prose between the headline and a region halve its score.
HALVING_GAP = 1000
# A marked region with this share of the text is misnamed.
MOST = 0.6
# No byline or caption has more prose than this.
MAX_TRIMMING = 2000
# Outside articles, comments with so many times the prose of the core are a discussion.
DISCUSSION_RATIO = 2.0
# With so much text outside its furniture, a page has its core there, however wordy its footer or cookie notice.
MIN_UNFRAMED = 1000
MIN_MAIN_SHARE = 0.25
MIN_POSTS = 3
POST_NAME = re.compile(r"(?<!\S)(?:post|message|reply|answer)(?!\S)", re.IGNORECASE)


class Survey:
    def __init__(self, layout: Layout, clues: Clues) -> None:
        self.layout, self.clues = layout, clues
        self.size = Totals(block.size for block in layout.blocks)
        self.raw_prose = Totals(map(prose_size, layout.blocks))
        # The text outside what is plainly marked up as furniture.
        self.unframed = self.size.without(covered(layout, (r for r in layout.regions if r.mark == Mark.FURNITURE)))
        self.headline = clues.find_headline(layout.blocks)
        self.marks = {region: region.mark for region in layout.regions if region.mark and not self._misnamed(region)}
        self._unmark_items()
        self._trust = {region: TRUST[mark] for region, mark in self.marks.items() if mark in TRUST}
        self.leads = Totals(clues.find_leads(layout.blocks))
        self.story = self._find_story()
        self.core = self._find_core()
        # From the innermost to the whole page.
        self.around_core = [region for region in layout.regions if region.holds(self.core)]
        comments = self._marked(Mark.COMMENTS)
        furniture = self._marked(Mark.SUSPECT, Mark.FURNITURE)
        self.is_thread = clues.is_thread or self._is_discussion(comments) or self._is_among_posts()
        self.furniture = [
            is_furniture or is_marked(block) or (is_comment and not self.is_thread)
            for block, is_furniture, is_comment in zip(layout.blocks, furniture, comments, strict=True)
        ]
        self.trimming = self._marked(Mark.TRIMMING)
        self.prose = self.raw_prose.without(self.furniture).without(self.trimming)

    @cached_property
    def main(self) -> Region:
        """What the page calls its main part, if that is credible, or else all of it."""
        enough = MIN_MAIN_SHARE * self.prose.whole
        named = (region for region in self.around_core if region.mark == Mark.MAIN and self.prose(region) >= enough)
        return next(named, self.around_core[-1])

    def _misnamed(self, region: Region) -> bool:
        if region.mark == Mark.TRIMMING:
            return self.raw_prose(region) > MAX_TRIMMING
        if region.mark not in (Mark.SUSPECT, Mark.COMMENTS):
            return False
        if self.headline is not None and region.start <= self.headline < region.end:
            return self.size(region) > self.size.whole / 10 or self.raw_prose(region) > MIN_STORY
        is_open = self.headline is None or not self.clues.is_article
        return is_open and region.mark == Mark.SUSPECT and self.unframed(region) > MOST * self.unframed.whole

    def _unmark_items(self) -> None:
        """Like siblings that together hold most of a page are its items, even if named "promo"."""
        if self.clues.is_article:
            return
        siblings: dict[Shape, list[Region]] = defaultdict(list)
        for region, mark in self.marks.items():
            if mark == Mark.SUSPECT:
                siblings[region.shape].append(region)
        for items in siblings.values():
            if len(items) >= MIN_POSTS and sum(map(self.unframed, items)) > MOST * self.unframed.whole:
                for item in items:
                    del self.marks[item]

    def _find_story(self) -> Region | None:
        """The <article> that has the headline and some prose to go with it."""
        if self.headline is None:
            return None
        articles = (r for r in self.layout.regions if r.tag == "article" and r.start <= self.headline < r.end)
        return next((article for article in articles if self.raw_prose(article) >= MIN_STORY), None)

    def _find_core(self) -> Region:
        regions, thickness = self.layout.regions, self._thickness()
        trust: dict[Region | None, float] = {regions[-1].parent: 1}
        for region in reversed(regions):
            trust[region] = 0 if self._is_frame(region) else min(trust[region.parent], self._trust.get(region, 1))

        def score(region: Region) -> float:
            bonus = LEAD_BONUS if self.leads(region) and region.end - region.start > 1 else 1
            bonus *= BODY_BONUS if region.mark == Mark.BODY else 1
            return thickness[region] * trust[region] * bonus * self._nearness(region)

        best = max((region for region in regions if region.tag in CONTAINERS), key=score)
        return best if score(best) else regions[-1]

    def _is_frame(self, region: Region) -> bool:
        """Whether it is furniture beyond doubt. A <noscript> may hold the page as served to those without scripts."""
        if region.mark != Mark.FURNITURE or region.tag == "noscript" or self.unframed.whole < MIN_UNFRAMED:
            return False
        return self.headline is None or not region.start <= self.headline < region.end

    def _thickness(self) -> dict[Region | None, float]:
        """Each region's prose, counting for less the more it is scattered over boxes within boxes."""
        thickness: dict[Region | None, float] = defaultdict(float)
        for region in self.layout.regions:
            prose = self.raw_prose(region)
            thickness[region] += prose
            passed_up = thickness[region] * self._trust.get(region, 1)
            if region.parent and region.end - region.start > 1 and not region.holds(region.parent):
                passed_up *= DECAY.get(region.tag, 1)
            thickness[region.parent] += passed_up - prose
        return thickness

    def _nearness(self, region: Region) -> float:
        if self.headline is None:
            return 1
        if self.story and not self.story.holds(region):
            return OUTSIDE_STORY
        if region.end <= self.headline:
            return ABOVE_HEADLINE
        gap = max(0, self.raw_prose.before[region.start] - self.raw_prose.before[self.headline])
        return HALVING_GAP / (HALVING_GAP + gap)

    def _marked(self, *marks: Mark) -> list[bool]:
        """Which blocks lie under these marks. What holds the core, or most of it, is content whatever its mark."""
        most = MOST * self.raw_prose(self.core)
        regions = (
            region
            for region, mark in self.marks.items()
            if mark in marks and not region.holds(self.core)
            if self._is_frame(region) or not (self.core.holds(region) and self.raw_prose(region) > most)
        )
        return covered(self.layout, regions)

    def _is_discussion(self, comments: list[bool]) -> bool:
        if any(self.marks.get(region) == Mark.COMMENTS for region in self.around_core):
            return True
        if self.clues.is_article or self.core.mark == Mark.BODY:
            return False
        apart = self.raw_prose.without(comments)
        return self.raw_prose.whole - apart.whole > DISCUSSION_RATIO * max(apart(self.core), 1)

    def _is_among_posts(self) -> bool:
        """Whether the core lies in one of several like posts, under a headline that they share."""
        posts = [r for r in self.layout.regions if self.raw_prose(r) and POST_NAME.search(r.classes)]
        counts = Counter(post.shape for post in posts)
        return any(
            counts[post.shape] >= MIN_POSTS and not post.start <= (self.headline or -1) < post.end
            for post in posts
            if post.holds(self.core) and post.end - post.start > 1
        )
