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
CURRENCY = rf"(?:[{''.join(CURRENCIES)}円元]|(?<![a-zA-Z])(?:CHF|EUR|USD|Rs|kr|zł|Kč)(?![a-zA-Z])\.?)"
PRICE = re.compile(rf"{CURRENCY} ?\d|\d ?{CURRENCY}|^[1-9]\d*(?:[.,](?:\d\d?|[-–]))?$")


def completes_list(features: Features, is_kept: Array) -> Array:
    """Whether a block is an item of a list that is kept in part. Without it, the rest would pass for the whole list."""
    lists = features.tree.above[0]
    is_item = (features.kind == KINDS["item"]) & (features.linked < 0.5)
    kept, whole = (np.bincount(lists, features.size * each) for each in (is_item & is_kept, is_item))
    return np.asarray(is_item & (kept > whole / 4)[lists])


def fills_gap(features: Features, is_kept: Array, is_note: Array) -> Array:
    """Whether a block lies in a short gap in the text, and is a quantity, a note or one of a row of kept lines."""
    tree = features.tree
    at = np.arange(tree.count)
    before = np.maximum.accumulate(np.where(is_kept, at, -MAX_GAP - 1))
    after = np.minimum.accumulate(np.where(is_kept, at, tree.count + MAX_GAP)[::-1])[::-1]
    is_in_gap = ~is_kept & (after - before <= MAX_GAP) & (features.linked < 0.5) & features.is_first
    if not is_in_gap.any():
        return np.asarray(is_in_gap)
    rows = features.rows
    kept, whole = (np.bincount(rows, each) for each in (tree.totals(is_kept * features.size), features.node_size))
    is_line = (features.alike >= MIN_CARDS) & (kept > whole / 4)[rows] & (tree.end - tree.start <= 3)
    belongs = is_line[: tree.count] | is_line[tree.above[:2]].any(axis=0) | is_note
    belongs[is_in_gap] |= [features.blocks[each].text[0].isnumeric() for each in at[is_in_gap]]
    return np.asarray(is_in_gap & belongs)


def completes_price_list(features: Features, is_kept: Array) -> Array:
    """Whether a block is a name or a price beside kept words, in one of the like items of a price list."""
    tree = features.tree
    is_item = (features.alike >= MIN_CARDS) & (tree.end - tree.start <= MAX_ITEM_BLOCKS)
    is_item &= tree.totals(is_kept * features.size) > features.node_size / 3
    is_short = (features.size <= MAX_PRICE) & (features.linked < 0.5) & is_item[tree.above].any(axis=0)
    is_price = np.zeros_like(is_kept)
    if not (is_short & ~is_kept).any():
        return is_price
    is_price[is_short] = [bool(PRICE.search(features.blocks[at].text)) for at in np.flatnonzero(is_short)]
    is_item &= tree.totals(is_price) > 0
    is_item &= np.bincount(tree.parent, is_item, tree.size)[tree.parent] >= MIN_CARDS
    is_own = is_short & (is_price | features.is_first)
    return np.asarray(is_own & is_item[tree.above].any(axis=0))


def is_in_card_grid(features: Features, is_kept: Array) -> Array:
    """Whether a block is in a grid of linked cards under a kept heading, which would have nothing under it."""
    tree = features.tree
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


def heads_kept_text(features: Features, is_kept: Array) -> Array:
    """Whether a block is a heading right above kept prose in its own box, as over each post of a live report."""
    tree = features.tree
    is_over: Array = features.is_heading & ~is_kept & (features.linked < 0.5) & (features.anchored < 0.5)
    is_over[:-1] &= (is_kept & (features.prose > 0))[1:] & (tree.above[0, 1:] == tree.above[:2, :-1]).any(axis=0)
    is_over[: is_kept.argmax() if features.headline is None else features.headline + 1] = is_over[-1] = False
    return is_over
