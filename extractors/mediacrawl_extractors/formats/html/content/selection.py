"""Chooses the main content from the model's chances. What the markup says plainly is not overruled by a guess."""

import re
from functools import cache

import numpy as np

from mediacrawl_extractors.formats.html.content import completion
from mediacrawl_extractors.formats.html.content.completion import TEASING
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
# A word such as "Posted" or "by" has no more bytes than this.
MAX_LABEL = 15
STAMP = re.compile(r"(?:^|[·|•] |page was )(?:last (?:modified|edited)|zuletzt geändert|dernière modification)", re.I)
MAX_STAMP = 160
# A restaurant's "menu" is no furniture.
NEVER_IN_ITEM = tuple(trait for trait in FURNITURE if trait != "menu")
NEVER_A_BUTTON = tuple(trait for trait in FURNITURE + ASIDES if trait != "control")
AUTHOR_BOX = re.compile(r"author[-_]*(?:box|bio|info|desc|card|profile|about)|about[-_]*(?:the[-_]*)?author", re.I)
# It holds at most this share of the text.
MAX_AUTHOR_BOX = 0.25


class Selection:
    def __init__(self, features: Features, chances: Array) -> None:
        self.features, self.tree, self.chances = features, features.tree, chances
        self._nearests: dict[tuple[str, ...], Array] = {(trait,): features.nearest[row] for trait, row in ROWS.items()}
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
        if (is_tab := self.has("tab")).any():
            is_kept |= is_tab & is_kept[self._after("tab")]
        is_heading = completion.heads_kept_text(features, is_kept) & ~is_furniture
        is_kept |= self._is_quote(is_kept, is_furniture) | is_heading
        if not features.is_article:
            is_rest = self._is_in_own_main() & ~is_kept & ~is_furniture & ~is_contents
            is_kept |= is_rest & (features.size[is_rest].sum() <= MAX_REMAINDER)
        is_in_row, is_priced = completion.completes_rows(features, is_kept, self.has("note", "warning"))
        is_kept |= (is_in_row & (self.chances > 0) & ~is_furniture) | (is_priced & ~self.has(*NEVER_IN_ITEM))
        is_kept |= self._is_in_fact_box(is_kept)
        is_kept &= ~is_contents
        is_kept |= completion.is_in_card_grid(features, is_kept) & ~is_furniture & ~is_contents
        is_kept |= self._is_announced(is_kept) & ~is_contents
        if (lead := features.lead) is not None:
            is_kept[lead] |= not is_furniture[lead] and is_kept[lead:].any()
        if features.size[is_kept & ~features.is_heading].sum() < MIN_CONTENT:
            is_declared = self._nearest(*DECLARED) < self.tree.size
            is_around = self.has("header") & ~is_declared & (is_declared & is_kept).any()
            # On a landing page, the links that are styled as buttons are much of what it says.
            is_offered = is_declared & (features.linked > 0.8) & ~self.has(*NEVER_A_BUTTON)
            is_kept |= (~is_furniture | is_offered) & ~is_contents & ~is_around
        is_kept &= ~self._is_unseen_label()
        self._drop_author_box(is_kept)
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
        if traits not in self._nearests:
            self._nearests[traits] = self.features.nearest.take(_rows(traits), axis=0).min(axis=0)
        return self._nearests[traits]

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
            & self.features.is_first
            & (self.features.prose > 0)
            & (self.features.linked < 0.5)
            & (self.chances > POSSIBLE)
        )

    def _is_in_own_main(self) -> Array:
        """Words other than links and teasers, in the <main> that holds most of the content."""
        features, nodes = self.features, self._nearest("main")
        is_own = self.holds_most[nodes] & (nodes < self.tree.size) & ~self.has("card")
        return np.asarray(is_own & self.features.is_first & (features.linked < 0.5))

    def _is_quote(self, is_kept: Array, is_furniture: Array) -> Array:
        """A quote within the text, such as an embedded post, belongs to it. So does the footer with its source."""
        is_quote = self.features.kind == KINDS["quote"]
        is_within = np.maximum.accumulate(is_kept) & np.maximum.accumulate(is_kept[::-1])[::-1]
        is_own: Array = is_quote & (is_kept | (is_within & ~is_furniture & self.features.is_first))
        is_own[1:] |= is_own[:-1] & (is_quote & (self._nearest("footer") < self.tree.count))[1:]
        return is_own

    def _is_in_fact_box(self, is_kept: Array) -> Array:
        """An aside within the text that has a heading and words of its own, and no link."""
        features, tree = self.features, self.tree
        is_aside: Array = self.has(*ASIDES) & ~is_kept
        if not (self.is_text and (is_aside := is_aside & completion.is_in_gap(is_kept)).any()):
            return np.zeros_like(is_kept)
        is_box = features.is_heading[tree.start] & (tree.end - tree.start > 1)
        is_box &= tree.totals(features.linked + self.has(*FURNITURE) + ~features.is_first) == 0
        return np.asarray(is_aside & np.append(is_box, False)[self._nearest(*ASIDES)])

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
        return is_announced & ~self.has(*NEVER_ANNOUNCED) & features.is_first if is_announced.any() else is_announced

    def _is_unseen_label(self) -> Array:
        """A control's label for screen readers, such as "Add to compare"."""
        own = np.arange(self.tree.count)
        is_label = (self._nearest("unseen") == own) & (self._nearest("control") == own)
        return np.asarray(is_label & ~self.features.is_heading & (self.features.size < MIN_CONTENT))

    def _drop_author_box(self, is_kept: Array) -> None:
        """What a text's page says of its writer, in a box that is named so."""
        tree, sizes = self.tree, is_kept * self.features.size
        if not (self.is_text and (is_kept & self.has("byline") & (self.features.prose > 0)).any()):
            return
        # Before the prose, such a box is the byline.
        is_boxed, start = np.zeros_like(is_kept), (is_kept & (self.features.prose > 0)).argmax()
        for node, name in zip(tree.box_nodes, tree.names, strict=True):
            if "author" in name.words and tree.start[node] > start and AUTHOR_BOX.search(name.classes):
                is_boxed |= self._is_in(node)
        if sizes @ is_boxed <= MAX_AUTHOR_BOX * sizes.sum():
            is_kept &= ~is_boxed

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
