"""Finds the blocks without which the kept ones would be incomplete. The model judges each block by itself."""

import re

import numpy as np

from mediacrawl_extractors.formats.html.content.features import KINDS, Features
from mediacrawl_extractors.formats.html.content.tree import Array
from mediacrawl_extractors.text.currencies import CURRENCIES

# So many linked boxes of one shape are a grid of cards. Under such a heading they are other pages' teasers.
MIN_CARDS = 3
TEASING = re.compile(
    r"relat|recomm|recent|latest|popular|trending|similar|\b(?:more|also|like|other|read|next|previous)\b(?! steps)|"
    r"(?:keep|continue) reading|ähnlich|weitere|mehr|auch|aussi|también|相关|推荐|関連",
    re.IGNORECASE,
)
# So many blocks may part two kept ones, and still be a gap in one text.
MAX_GAP = 12
# An item of a price list has at most so many blocks, and its name or price at most so many bytes.
MAX_ITEM_BLOCKS, MAX_PRICE = 6, 40
# A quantity of at most so many bytes means nothing without the label that shares its box.
QUANTITY, MAX_FIGURE = re.compile(r"\A[\d¼-¾⅐-⅞]"), 10
CURRENCY = rf"(?:[{''.join(CURRENCIES)}円元]|(?<![a-zA-Z])(?:CHF|EUR|USD|Rs|kr|zł|Kč)(?![a-zA-Z])\.?)"
PRICE = re.compile(rf"{CURRENCY} ?\d|\d ?{CURRENCY}|^[1-9]\d*(?:[.,](?:\d\d?|[-–]))?$")


def completes_rows(features: Features, is_kept: Array, is_note: Array) -> tuple[Array, Array]:
    """A row of like items that is kept in part would pass for the whole row.

    Returns the rest of lists and of rows within the text, and the names and prices of price lists.
    """
    tree, size = features.tree, features.size
    length = tree.end - tree.start
    is_listed, is_plain = features.kind == KINDS["item"], features.linked < 0.5
    # The items of a list are one row, whatever their classes.
    rows = np.where(is_listed[tree.start] & (length <= MAX_ITEM_BLOCKS), tree.size + tree.parent, features.rows)
    kept, whole = (np.bincount(rows, each) for each in (tree.totals(is_kept * size), tree.totals(is_plain * size)))
    is_item = (kept > whole / 4)[rows] & (length <= MAX_ITEM_BLOCKS)
    is_rest = is_listed & is_item[: tree.count]
    is_item &= features.alike >= MIN_CARDS

    def within(nodes: Array) -> Array:
        return np.asarray(nodes[: tree.count] | nodes[tree.above].any(axis=0))

    is_between = is_in_gap(is_kept) & is_plain & features.is_first
    if is_between.any():
        is_figure = _matching(features, is_between, QUANTITY)
        is_labelled = (tree.totals(is_figure & (size <= MAX_FIGURE)) > 0) & (length == 2)
        is_rest |= is_between & (within(is_item & (length <= 3) | is_labelled) | is_note | is_figure)
    is_short = (size <= MAX_PRICE) & is_plain & within(is_item)
    if (is_short & ~is_kept).any():
        is_price = _matching(features, is_short, PRICE)
        is_item &= (tree.totals(is_price) > 0) & (length > 1)
        is_short &= within(is_item & (np.bincount(rows, is_item)[rows] >= MIN_CARDS)) & (is_price | features.is_first)
    return is_rest & is_plain, is_short


def is_in_gap(is_kept: Array) -> Array:
    at = np.arange(len(is_kept))
    before = np.maximum.accumulate(np.where(is_kept, at, -MAX_GAP - 1))
    after = np.minimum.accumulate(np.where(is_kept, at, len(at) + MAX_GAP)[::-1])[::-1]
    return np.asarray(~is_kept & (after - before <= MAX_GAP))


def _matching(features: Features, among: Array, pattern: re.Pattern[str]) -> Array:
    matches = np.zeros_like(among)
    matches[among] = [bool(pattern.search(features.blocks[at].text)) for at in np.flatnonzero(among)]
    return matches


def is_in_card_grid(features: Features, is_kept: Array) -> Array:
    """Whether a block is in a grid of linked cards under a kept heading, which would have nothing under it."""
    tree = features.tree
    is_card = np.zeros_like(is_kept)
    is_linked = tree.totals(features.linked) > 0
    cards = np.flatnonzero((features.alike >= MIN_CARDS) & is_linked & (tree.totals(is_kept) == 0))
    if len(cards) < MIN_CARDS:
        return is_card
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


def heads_kept_text(features: Features, is_kept: Array) -> Array:
    """Whether a block is a heading right above kept prose in its own box, as over each post of a live report."""
    tree = features.tree
    is_over: Array = features.is_heading & ~is_kept & (features.linked < 0.5) & (features.anchored < 0.5)
    is_over[:-1] &= (is_kept & (features.prose > 0))[1:] & (tree.above[0, 1:] == tree.above[:2, :-1]).any(axis=0)
    is_over[: is_kept.argmax() if features.headline is None else features.headline + 1] = is_over[-1] = False
    return is_over
