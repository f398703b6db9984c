"""Chooses the main content from the model's chances. What the markup says plainly is not overruled by a guess."""

import re
from functools import cache

import numpy as np

from mediacrawl_extractors.formats.html.content.features import KINDS, Features
from mediacrawl_extractors.formats.html.content.tree import Array
from mediacrawl_extractors.formats.html.dom.names import TRAITS

ROWS = {trait: row for row, trait in enumerate(TRAITS)}
FURNITURE = (
    "navigation", "menu", "trail", "banner", "footer", "foot", "dialog", "noscript", "contents", "related", "share",
    "offer", "filter", "review", "comments", "byline", "small_print", "gallery", "control", "form", "unseen",
)  # fmt: skip
# Furniture too, unless it is a note or a warning.
ASIDES = ("aside", "sidebar")
# The other names of furniture are also given to a text's own parts, such as "legal-text" and "cookie-table".
NEVER_ANNOUNCED = (
    "navigation", "menu", "related", "share", "offer", "comments", "control", "form", "unseen", "noscript", "filter",
    "review",
)  # fmt: skip
DECLARED = ("main", "article", "body")
# An element that holds this share of the main content is no furniture, whatever its name.
MOST = 0.5
# On sites that it has not seen, the model is a little too sure of itself.
CAUTION = 0.9
# The odds of each block change by these: an article has clear edges, and on other pages doubt keeps.
ARTICLE_ODDS, OTHER_ODDS = 0.6, 1.2
# A page that does not call itself an article is one if the blocks with this chance have this share of prose.
LIKELY, PROSE_SHARE = 0.6, 0.75
# With this share it is still a text, and no listing or shop.
TEXT_SHARE = 0.5
# Outside the page's own <article> a block needs the first chance. Inside it, the second will do.
SURE, POSSIBLE = 0.9, 0.25
# A block of more bytes that recurs is a second copy, as for another size of screen.
MAX_REPEATED = 25
# Fewer bytes than this are no content to speak of.
MIN_CONTENT = 200
# What is left of <main> is kept if it has no more bytes than this: it costs little, and may be a price or a reading.
MAX_REMAINDER = 300
# So many linked boxes of one shape are a grid of cards. Under such a heading they are other pages' teasers.
MIN_CARDS = 3
TEASING = re.compile(
    r"relat|recomm|recent|latest|popular|trending|similar|\b(?:more|also|like|other|read|next|previous)\b(?! steps)|"
    r"(?:keep|continue) reading|ähnlich|weitere|mehr|auch|aussi|también|相关|推荐|関連",
    re.IGNORECASE,
)
# So many blocks may part two kept ones, and still be a gap in one text.
MAX_GAP = 12
# A word such as "Posted" or "by" has no more bytes than this.
MAX_LABEL = 15
STAMP = re.compile(r"(?:^|[·|•] |page was )(?:last (?:modified|edited)|zuletzt geändert|dernière modification)", re.I)
MAX_STAMP = 160
# An item of a price list has at most so many blocks, and its name or price at most so many bytes.
MAX_ITEM_BLOCKS, MAX_PRICE = 6, 40
CURRENCY = r"(?:[$£€¥₹₽円元]|(?<![a-zA-Z])(?:CHF|EUR|USD|Rs|kr|zł|Kč)(?![a-zA-Z])\.?)"
PRICE = re.compile(rf"{CURRENCY} ?\d|\d ?{CURRENCY}|^[1-9]\d*(?:[.,](?:\d\d?|[-–]))?$")
# A restaurant's "menu" is no furniture.
NEVER_IN_ITEM = tuple(trait for trait in FURNITURE if trait != "menu")


class Selection:
    def __init__(self, features: Features, chances: Array) -> None:
        self.features, self.tree, self.chances = features, features.tree, chances
        # In these two, the last entry stands for no node at all.
        self.holds_most = self._holders()
        headline = -1 if features.headline is None else features.headline
        self.holds_headline = np.append((self.tree.start <= headline) & (headline < self.tree.end), True)
        is_article = features.is_article or (not features.is_thread and self._is_mostly_prose())
        self.is_text = not features.is_product and (is_article or self._is_mostly_prose(TEXT_SHARE))
        odds = (chances / (1.001 - chances)) ** CAUTION * (ARTICLE_ODDS if is_article else OTHER_ODDS)
        self.chances = odds / (1 + odds) * ~self._is_ruled_out()
        self.holds_most = self._holders()

    def main(self) -> Array:
        features, is_contents = self.features, self._is_contents()
        is_furniture = self.has(*FURNITURE) | (self.has(*ASIDES) & ~self.has("note", "warning"))
        is_kept = self._likeliest()
        is_kept |= self._is_in_own_text(is_kept) | (self._is_in_own_article() & ~is_furniture)
        is_kept |= self.has("tab") & is_kept[self._after("tab")]
        is_kept |= self._is_quote(is_kept, is_furniture) | (self._heads_kept_text(is_kept) & ~is_furniture)
        is_kept |= self._completes_item(is_kept)
        is_rest = self._is_in_own_main() & ~is_kept & ~is_furniture & ~is_contents
        if not features.is_article and features.size[is_rest].sum() <= MAX_REMAINDER:
            is_kept |= is_rest
        is_kept |= (self._completes_list(is_kept) | self._fills_gap(is_kept)) & ~is_furniture
        is_kept &= ~is_contents
        is_kept |= self._is_card(is_kept) & ~is_furniture & ~is_contents
        is_kept |= self._is_announced(is_kept) & ~is_contents
        if (lead := features.lead) is not None:
            is_kept[lead] |= not is_furniture[lead] and is_kept[lead:].any()
        if features.size[is_kept & ~features.is_heading].sum() < MIN_CONTENT:
            is_declared = self._nearest(*DECLARED) < self.tree.size
            is_around = self.has("header") & ~is_declared & (is_declared & is_kept).any()
            is_kept |= ~is_furniture & ~is_contents & ~is_around
        self._drop_teasers(is_kept)
        self._drop_trailer(is_kept)
        return is_kept if is_kept.any() else ~is_kept

    def has(self, *traits: str) -> Array:
        """For each block, whether it lies in an element with one of the traits that is not most of the content."""
        return np.asarray(~self.holds_most.take(self._nearest(*traits)))

    def _is_mostly_prose(self, share: float = PROSE_SHARE) -> bool:
        is_likely = self.chances > LIKELY
        return bool(self.features.prose @ is_likely > share * (self.features.size @ is_likely))

    def _holders(self) -> Array:
        held = self.tree.totals(self.chances**2 * self.features.size)
        return np.append(held > MOST * held[-1], True)

    def _nearest(self, *traits: str) -> Array:
        nearest = self.features.nearest
        nodes: Array = nearest.take(_rows(traits), axis=0).min(axis=0) if traits[1:] else nearest[ROWS[traits[0]]]
        return nodes

    def _after(self, trait: str) -> Array:
        """For each block, the first from it on that lacks the trait."""
        places = np.where(self.has(trait), self.tree.count - 1, np.arange(self.tree.count))
        return np.minimum.accumulate(places[::-1])[::-1]

    def _is_ruled_out(self) -> Array:
        features, is_likely = self.features, self.chances > 0.3
        is_out: Array = ~self.holds_headline[self._nearest("navigation", "footer", "dialog")]
        # Small print may be most of a page's prose, but not all of it.
        if (features.size * (1 - features.linked))[~is_out & (self.chances > 0.1)].sum() < 2 * MIN_CONTENT:
            # A notice about cookies may be longer than the text under the headline.
            has_own_prose = features.headline is not None and features.prose[~is_out].any()
            is_notice = has_own_prose & ~self.holds_headline[self._nearest("dialog")]
            is_out &= self.has("navigation", "footer", "dialog") | is_notice
        if features.is_product:
            is_out |= self.has("review", "related")
        if features.is_thread:
            return is_out
        is_comment = ~self.holds_headline[self._nearest("comments")]
        story = self._nearest("article")
        is_story = self._is_in(story[features.headline]) if features.headline is not None else np.zeros_like(is_out)
        is_body = self._nearest("body") < self.tree.size
        is_told = is_story | is_body | features.is_article | features.is_shared_as_article
        # On a forum, the replies are marked up as the first post is.
        is_post = (is_body & is_likely).any() and not (is_body & is_comment).any()
        if is_post or features.prose[is_told & ~is_comment & is_likely].sum() > MIN_CONTENT:
            is_out |= is_comment
        if features.is_article and features.prose[is_story & is_likely].sum() > MIN_CONTENT:
            is_out |= ~is_story & (self.chances < SURE)
        return is_out

    def _is_first(self) -> Array:
        """Whether no earlier block has the same text."""
        return np.asarray(self.features.original == np.arange(self.tree.count))

    def _is_in(self, node: int) -> Array:
        is_inside = np.zeros(self.tree.count, bool)
        if node < self.tree.size:
            is_inside[self.tree.start[node] : self.tree.end[node]] = True
        return is_inside

    def _likeliest(self) -> Array:
        """The blocks that give the best balance of precision and recall, if the chances are right."""
        features, order = self.features, np.argsort(-self.chances, kind="stable")
        may_recur = (
            (features.size <= MAX_REPEATED) | (features.kind == KINDS["code"]) | (features.kind == KINDS["table"])
        )
        may_recur[order[np.unique(features.original[order], return_index=True)[1]]] = True
        sizes = (features.size * may_recur)[order]
        right = (self.chances[order] * sizes).cumsum()
        least = self.chances[order[(right / (sizes.cumsum() + right[-1] + 1e-9)).argmax()]]
        return np.asarray((self.chances >= max(least, 1e-6)) & may_recur)

    def _is_in_own_text(self, is_kept: Array) -> Array:
        """Whether only the elements of a text, such as sections and lists, part it from most of the content."""
        features, tree = self.features, self.tree
        wrapper, declared = self._nearest("wrapper"), self._nearest(*DECLARED)
        # Whatever its name, a box that opens with a heading and has few links is a section.
        is_section = features.is_heading[tree.start] & (
            tree.totals(features.linked * features.size) < features.node_size / 3
        )
        is_in_section = np.append(is_section, False)[wrapper] & (np.append(tree.parent, -1)[wrapper] == declared)
        host = np.minimum(self._nearest(*FURNITURE), np.where(is_in_section, declared, np.minimum(wrapper, declared)))
        host = np.minimum(host, tree.size - 1)
        host = np.where(self.has("note", "warning"), host, np.minimum(host, self._nearest(*ASIDES)))
        held = np.bincount(host, self.chances**2 * features.size)
        if held.max() <= MOST * held.sum():
            return np.zeros_like(is_kept)
        start = is_kept.argmax() if features.headline is None else features.headline
        # On a page without names, links before the text are its menu.
        is_menu = (features.linked > 0.8) & ~features.is_heading & (np.arange(tree.count) < start)
        return np.asarray((host == held.argmax()) & ~is_menu)

    def _is_in_own_article(self) -> Array:
        """Sections with names of their own, in the one <article> that holds most of the content."""
        nodes = self._nearest("article", "body")
        is_own = self.holds_most[nodes] & (nodes < self.tree.size)
        return np.asarray(
            is_own
            & self._is_first()
            & (self.features.prose > 0)
            & (self.features.linked < 0.5)
            & (self.chances > POSSIBLE)
        )

    def _is_in_own_main(self) -> Array:
        """Words other than links and teasers, in the <main> that holds most of the content."""
        features, nodes = self.features, self._nearest("main")
        is_own = self.holds_most[nodes] & (nodes < self.tree.size) & ~self.has("card")
        return np.asarray(is_own & self._is_first() & (features.linked < 0.5))

    def _completes_list(self, is_kept: Array) -> Array:
        """Whether it is an item of a list that is kept in part. Without it, the rest would pass for the whole list."""
        features, lists = self.features, self.tree.above[0]
        is_item = (features.kind == KINDS["item"]) & (features.linked < 0.5)
        kept, whole = (np.bincount(lists, features.size * each) for each in (is_item & is_kept, is_item))
        return np.asarray(is_item & (kept > whole / 4)[lists])

    def _fills_gap(self, is_kept: Array) -> Array:
        """Whether it lies in a short gap in the text, and is a quantity, a note or one of a row of kept lines."""
        features, tree = self.features, self.tree
        at = np.arange(tree.count)
        before = np.maximum.accumulate(np.where(is_kept, at, -MAX_GAP - 1))
        after = np.minimum.accumulate(np.where(is_kept, at, tree.count + MAX_GAP)[::-1])[::-1]
        is_in_gap = ~is_kept & (after - before <= MAX_GAP) & (features.linked < 0.5) & self._is_first()
        if not is_in_gap.any():
            return np.asarray(is_in_gap)
        rows = np.unique(features.shape + tree.parent, return_inverse=True)[1]
        kept, whole = (np.bincount(rows, each) for each in (tree.totals(is_kept * features.size), features.node_size))
        is_line = (features.alike >= MIN_CARDS) & (kept > whole / 4)[rows] & (tree.end - tree.start <= 3)
        belongs = is_line[: tree.count] | is_line[tree.above[:2]].any(axis=0) | self.has("note", "warning")
        belongs[is_in_gap] |= [features.blocks[each].text[0].isnumeric() for each in at[is_in_gap]]
        return np.asarray(is_in_gap & belongs & (self.chances > 0))

    def _is_card(self, is_kept: Array) -> Array:
        """Whether it is in a grid of linked cards under a kept heading, which would have nothing under it."""
        features, tree = self.features, self.tree
        is_card = np.zeros_like(is_kept)
        is_linked = tree.totals(features.linked) > 0
        cards = np.flatnonzero((features.alike >= MIN_CARDS) & is_linked & (tree.totals(is_kept) == 0))
        grids, firsts, counts = np.unique(tree.parent[cards], return_index=True, return_counts=True)
        ends = np.zeros(tree.size, int)
        np.maximum.at(ends, tree.parent[cards], tree.end[cards])
        for grid, first in zip(grids[counts >= MIN_CARDS], cards[firsts[counts >= MIN_CARDS]], strict=True):
            start = tree.start[first]
            heading = features.heading[max(start - 1, 0)]
            is_under = features.is_heading[heading] and is_kept[heading:start].all() and 0 < start - heading <= 2
            if is_under and heading != features.headline and not TEASING.search(features.blocks[heading].text):
                is_card[start : ends[grid]] = True
        return is_card

    def _is_quote(self, is_kept: Array, is_furniture: Array) -> Array:
        """A quote within the text, such as an embedded post, belongs to it. So does the footer with its source."""
        is_quote = self.features.kind == KINDS["quote"]
        is_within = np.maximum.accumulate(is_kept) & np.maximum.accumulate(is_kept[::-1])[::-1]
        is_own: Array = is_quote & (is_kept | (is_within & ~is_furniture & self._is_first()))
        is_own[1:] |= is_own[:-1] & (is_quote & (self._nearest("footer") < self.tree.count))[1:]
        return is_own

    def _heads_kept_text(self, is_kept: Array) -> Array:
        """Whether it is a heading right above kept prose in its own box, as over each post of a live report."""
        features, tree = self.features, self.tree
        is_over: Array = features.is_heading & ~is_kept & (features.linked < 0.5) & (features.anchored < 0.5)
        is_over[:-1] &= (is_kept & (features.prose > 0))[1:] & (tree.above[0, 1:] == tree.above[:2, :-1]).any(axis=0)
        is_over[: is_kept.argmax() if features.headline is None else features.headline + 1] = is_over[-1] = False
        return is_over

    def _completes_item(self, is_kept: Array) -> Array:
        """Whether it is a name or a price beside kept words, in one of the like items of a price list."""
        features, tree = self.features, self.tree
        is_item = (features.alike >= MIN_CARDS) & (tree.end - tree.start <= MAX_ITEM_BLOCKS)
        is_item &= tree.totals(is_kept * features.size) > features.node_size / 3
        is_short = (features.size <= MAX_PRICE) & (features.linked < 0.5) & is_item[tree.above].any(axis=0)
        is_price = np.zeros_like(is_kept)
        if not (is_short & ~is_kept).any():
            return is_price
        is_price[is_short] = [bool(PRICE.search(features.blocks[at].text)) for at in np.flatnonzero(is_short)]
        is_item &= tree.totals(is_price) > 0
        is_item &= np.bincount(tree.parent, is_item, tree.size)[tree.parent] >= MIN_CARDS
        is_own = is_short & (is_price | self._is_first()) & ~self.has(*NEVER_IN_ITEM)
        return np.asarray(is_own & is_item[tree.above].any(axis=0))

    def _is_announced(self, is_kept: Array) -> Array:
        """Whether a kept heading or colon within the text leads to it, and would otherwise lead to nothing."""
        features, tree = self.features, self.tree
        is_announced, kept = np.zeros_like(is_kept), np.flatnonzero(is_kept)
        for gap in np.flatnonzero(np.diff(kept) > 1) if self.is_text else ():
            at, end = kept[gap : gap + 2]
            text, holder = features.blocks[at].text, tree.parent[at]
            if not self.holds_most[holder] or end > tree.end[holder] or at == features.headline:
                continue
            if features.is_heading[at]:
                # The kinds of headings rise with their rank.
                is_bare = features.kind[end] >= features.kind[at]
                is_announced[at + 1 : end] = is_bare and not TEASING.search(text.removeprefix("See also"))
            elif text.endswith((":", "：")) and not TEASING.search(text[:MAX_LABEL]):
                is_announced[at + 1 : end] = np.minimum.accumulate(features.kind[at + 1 : end] == KINDS["item"])
        return is_announced & ~self.has(*NEVER_ANNOUNCED) & self._is_first() if is_announced.any() else is_announced

    def _drop_teasers(self, is_kept: Array) -> None:
        """After the text: a heading such as "Read more", with nothing under it or the linked titles of other pages."""
        features = self.features
        own = np.flatnonzero(is_kept & (features.linked < 0.8))
        if not (self.is_text and len(own) > 1 and features.is_heading[at := own[-1]]):
            return
        is_title = features.is_heading[at + 1 :][is_kept[at + 1 :]]
        is_teasing = features.size[at] <= 2 * MAX_LABEL and TEASING.search(features.blocks[at].text)
        if is_teasing and (is_title.sum() > 1 or not len(is_title)):
            is_kept[at:] = False

    def _drop_trailer(self, is_kept: Array) -> None:
        """After the text: a wiki's stamp, and the labels of a date, a name or tags that are not kept themselves."""
        features, tree = self.features, self.tree
        is_byline = (tree.totals(self.has("byline") & ~is_kept) > 0) & (features.node_size < MAX_STAMP)
        for at in np.flatnonzero(is_kept)[:0:-1]:
            text, size = features.blocks[at].text, features.size[at]
            is_label = size <= MAX_LABEL and text.rstrip(" :：").isalpha() and is_byline[tree.above[:, at]].any()
            if features.kind[at] != KINDS["paragraph"] or not (is_label or (size < MAX_STAMP and STAMP.search(text))):
                return
            is_kept[at] = False

    def _is_contents(self) -> Array:
        """Links to places on the page, in a row or under a name such as "toc"."""
        features, tree = self.features, self.tree
        is_entry = (features.anchored > 0.7) & ~features.is_heading & ~self.has("tab")
        anchored = np.append(tree.totals(features.anchored * features.size) / features.node_size, 0)
        is_listed = np.convolve(is_entry, [1, 1, 1])[1:-1] > 1
        return np.asarray((anchored[self._nearest("contents", "trail")] > 0.5) | (is_entry & is_listed))


@cache
def _rows(traits: tuple[str, ...]) -> Array:
    return np.array([ROWS[trait] for trait in traits])
