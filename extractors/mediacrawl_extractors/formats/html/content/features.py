"""Measures each block of a page for the model: its text, its markup, its place and its neighbours.

The model must be retrained after any change here. Sizes are in UTF-8 bytes, which evens out dense scripts.
"""

import re
import struct
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from mediacrawl_extractors.formats.html.content.clues import Clues
from mediacrawl_extractors.formats.html.content.tree import Array, Tree
from mediacrawl_extractors.formats.html.dom.boxes import Layout, LayoutBlock
from mediacrawl_extractors.formats.html.dom.names import BITS, REMEMBERED_NAMES, Name

KINDS = {
    "paragraph": 0,
    "item": 1,
    "quote": 2,
    "note": 3,
    "formula": 4,
    "code": 5,
    "table": 6,
    "caption": 7,
    "figure": 8,
}
HEADING = len(KINDS)
COLUMNS = {trait: column for column, trait in enumerate(BITS)}
LEGAL_TITLE = re.compile(
    r"(?:cookie|privacy)s?[ -](?:policy|notice|statement|richtl)|terms (?:of|and|&) |datenschutz", re.I
)
TAGS = {"p": 1, "dd": 2, "dt": 3, "td": 4, "li": 5, "ul": 6, "ol": 6, "dl": 7, "tr": 8, "table": 8, "section": 9}
ENDINGS = {**dict.fromkeys(".。।", 1.0), **dict.fromkeys('!！"”’)）」', 0.8), **dict.fromkeys("?？؟", 0.6)}
ENDINGS |= {**dict.fromkeys(":：;；,，", 0.4), "…": 0.2}
# So many characters from the start of each block are looked at closely.
OPENING = 120
# Labels, dates and names run to about so many bytes. Prose is what goes beyond.
LABEL_SIZE = 45
BYTES = np.arange(256, dtype=np.uint8)
IS_DIGIT, IS_UPPER, IS_PRICE = (BYTES >= 48) & (BYTES <= 57), (BYTES >= 65) & (BYTES <= 90), ord("$") == BYTES
IS_LETTER = IS_UPPER | (BYTES >= 97) & (BYTES <= 122) | (BYTES >= 128)
BYTE_SORTS = np.array([IS_DIGIT, IS_UPPER, IS_PRICE, ~(IS_LETTER | IS_DIGIT) & (BYTES > 32)], dtype=np.uint8)
WORD_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], dtype=np.uint64)


class Features:
    def __init__(self, layout: Layout, clues: Clues) -> None:
        self.blocks = blocks = layout.blocks
        self.tree = tree = Tree(layout)
        self.is_article, self.is_thread, self.is_product, _, self.is_shared_as_article = clues.types
        self.headline = clues.find_headline(blocks)
        self.lead = clues.find_lead(blocks, self.headline)
        measures = np.fromiter(chain.from_iterable(map(_measures, blocks)), float).reshape(len(blocks), -1).T
        self.size, self.linked, self.anchored, self.kind, ending, address, links = measures
        self.is_heading = self.kind >= HEADING
        self.prose = np.maximum(self.size * (1 - self.linked) - LABEL_SIZE, 0) * ~self.is_heading
        # For each block, the last heading up to it.
        self.heading = np.maximum.accumulate(np.arange(tree.count) * self.is_heading)
        self.node_size = tree.totals(self.size)
        # Nodes that were made from one template have the same shape.
        self.shape, tags, traits = _read_names(tree)
        # Some generators wrap the words of every item of a list, which does not set them apart.
        traits[: tree.count, COLUMNS["wrapper"]] &= self.kind != KINDS["item"]
        if self.headline is not None and LEGAL_TITLE.search(blocks[self.headline].text):
            _clear_legal_names(tree, traits, self.headline)
        # For each trait and each block: the nearest node with that trait, or one past the root.
        self.nearest = tree.nearest(traits)
        text = self._read_openings(blocks, clues)
        # For each block, the first that has its text.
        firsts: dict[str, int] = {}
        self.original = np.array([firsts.setdefault(block.text, at) for at, block in enumerate(blocks)])
        self.is_first = self.original == np.arange(tree.count)
        copies = scaled(np.bincount(self.original)[self.original]), ~self.is_first
        own = np.array([scaled(self.size), self.linked, self.kind / 16, ending, text[0], tags[: tree.count] / 16])
        nodes = self._node_features(ending, text[2] > 0, tags)
        self.branch = tree.outermost(self.node_size < 0.3 * self.node_size[-1])
        page = [*clues.types, self.headline is not None, *nodes[:9, -1], scaled(self.prose.sum())]
        self.matrix = as_bytes(
            own,
            text[1:],
            [self.anchored, scaled(address), scaled(links), nodes[-2, : tree.count], *copies, *self._places(layout)],
            *(shifted(own[:4], by) for by in (-2, -1, 1, 2)),
            *(nodes.take(above, axis=1) for above in (*tree.above, self.branch)),
            self._traits(),
            np.array(page)[:, None].repeat(tree.count, axis=1),
        )

    def _read_openings(self, blocks: list[LayoutBlock], clues: Clues) -> Array:
        """Notes their words. Returns each one's shares of digits and the like, and of words from the metadata."""
        count = len(blocks)
        texts = [*(block.text[:OPENING] for block in blocks), clues.title, clues.description[:300], " " * 8]
        data = ("\0" + "\0".join(texts)).replace("€", "$").replace("£", "$").encode(errors="replace")
        codes = np.frombuffer(data, np.uint8)
        starts = np.flatnonzero(codes == 0)
        sorts = np.add.reduceat(BYTE_SORTS.take(codes, axis=1), starts, axis=1, dtype=np.uint16)[:, :count]
        edges = np.flatnonzero(np.diff(IS_LETTER.take(codes))) + 1
        first, lengths = edges[::2], edges[1::2] - edges[::2]
        # A word is known by its first eight bytes, read as a number.
        eights: Array = np.ndarray(len(data) - 7, "<u8", data.lower(), strides=1)
        words = eights[first] & WORD_MASKS[np.minimum(lengths, 8)]
        owners = starts.searchsorted(first) - 1
        title, description = owners.searchsorted([count, count + 1])
        self.words, self.word_blocks = words[:title], owners[:title]
        self.word_counts = np.maximum(np.bincount(self.word_blocks, minlength=count), 1)
        shared = [
            np.bincount(self.word_blocks, positions(np.sort(stated), self.words) >= 0, count) / self.word_counts
            for stated in (words[title:description], words[description:])
        ]
        return np.concatenate([sorts / np.diff(starts)[:count], shared])

    def _node_features(self, ending: Array, has_price: Array, tags: Array) -> Array:
        tree, size = self.tree, self.node_size
        values = np.array([self.size * self.linked, self.prose, self.is_heading, ending > 0.5, has_price])
        linked, prose, headings, sentences, prices = tree.totals(values)
        count, headline = tree.end - tree.start, -1 if self.headline is None else self.headline
        # Nodes of one shape under one parent are a row, and share its number.
        _, self.rows, alike = np.unique(self.shape + tree.parent, return_inverse=True, return_counts=True)
        # For each node, how many of its parent's children have its shape.
        self.alike = alike[self.rows]
        return np.array([
            scaled(size), scaled(count), linked / size, prose / size, headings / count, sentences / count,
            prices / count, scaled(size / count), np.sqrt(size / size[-1]), np.sqrt(prose / (prose[-1] + 1)),
            (tree.start <= headline) & (headline < tree.end), scaled(self.alike), tags / 16,
        ])  # fmt: skip

    def _places(self, layout: Layout) -> list[Array]:
        tree, at = self.tree, np.arange(self.tree.count)
        prose, headline = self.prose.cumsum(), self.headline or 0
        images = np.bincount([image.at for image in layout.images], minlength=tree.count + 1)
        # The thickest prose: that of the blocks directly in one node.
        direct = np.bincount(tree.above[0], self.prose, tree.size)
        core = direct.argmax()
        around_core = (tree.start <= tree.start[core]) & (tree.end >= tree.end[core])
        around_headline = (tree.start <= headline) & (tree.end > headline)
        # For each block, the highest node that holds it without the headline.
        self.part = tree.outermost(~around_headline)
        return [
            np.sqrt(self.node_size[tree.parent[self.part]] / self.node_size[-1]),
            signed(tree.start[self.part] - headline),
            at / tree.count,
            (prose - self.prose) / (prose[-1] + 1),
            1 - prose / (prose[-1] + 1),
            signed(at - headline),
            signed(prose - prose[headline]),
            scaled(at - self.heading),
            self.kind[self.heading] / 16,
            self.linked[self.heading],
            images[: tree.count] / 4,
            direct[tree.above[0]] / (direct[core] + 1),
            (tree.along_path(around_core) - around_core.sum()) / 16 + 1,
            tree.along_path(~around_core) / 16,
        ]

    def _traits(self) -> Array:
        """For each trait, how much of the page the nearest element with it holds. A large one is often misnamed."""
        shares: Array = np.append(0.4 + 0.6 * np.sqrt(self.node_size / self.node_size[-1]), 0).take(self.nearest)
        return shares


def _measures(block: LayoutBlock) -> tuple[float, ...]:
    text = block.text
    kind = HEADING + 6 - (block.level or 1) if block.kind == "heading" else KINDS[block.kind]
    ending = 0.2 if text.endswith("...") else ENDINGS.get(text[-1], 0)
    # Menus have short addresses, and the items of a listing long ones.
    address = len(next(iter(block.styles.values()))[0] or "") if block.styles else 0
    size = len(text) if text.isascii() else len(text.encode())
    return size, block.linked, block.anchored, kind, ending, address, len(block.styles)


def _read_names(tree: Tree) -> tuple[Array, Array, Array]:
    """For each node: a number for its outermost element's tag and first class, its sort of tag, and its traits."""
    of_box = np.frombuffer(b"".join(map(_numbers_of, tree.names)), "<i8").reshape(-1, 3).T
    shapes, tags, bits = np.zeros((3, tree.size), "<i8")
    shapes.put(tree.box_nodes, of_box[0])
    np.maximum.at(tags, tree.box_nodes, of_box[1])
    np.bitwise_or.at(bits, tree.box_nodes, of_box[2])
    return shapes << 32, tags, np.unpackbits(bits.view(np.uint8).reshape(-1, 8), 1, len(BITS), "little")


def _clear_legal_names(tree: Tree, traits: Array, headline: int) -> None:
    """In the content of a legal page, a name such as "cookie-table" or "disclaimer" is that of a part of the text."""
    is_content = traits[:, [COLUMNS["main"], COLUMNS["article"], COLUMNS["content"]]].any(axis=1)
    end = tree.end[is_content & (tree.start <= headline)].max(initial=0)
    is_part = (tree.start > headline) & (tree.end <= end)
    traits[is_part, COLUMNS["dialog"]] = traits[is_part, COLUMNS["small_print"]] = 0


@lru_cache(REMEMBERED_NAMES)
def _numbers_of(name: Name) -> bytes:
    shape = crc32(f"{name.tag} {name.classes.partition(' ')[0]}".encode()) >> 1
    return struct.pack("<3q", shape, TAGS.get(name.tag, 0), name.traits)


def positions(known: Array, wanted: Array) -> Array:
    """Where each wanted value stands among the known ones, which are sorted, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    places = np.minimum(known.searchsorted(wanted), len(known) - 1)
    return np.where(known[places] == wanted, places, -1)


def scaled(amounts: Array) -> Array:
    """Counts and sizes, on a scale that reaches 1 at about 160,000."""
    shares: Array = np.log1p(amounts) / 12
    return shares


def signed(amounts: Array) -> Array:
    shares: Array = 0.5 + np.sign(amounts) * scaled(np.abs(amounts)) / 2
    return shares


def shifted(rows: Array, by: int) -> Array:
    """The values of the blocks so far ahead."""
    return rows.take(np.arange(by, rows.shape[-1] + by), axis=-1, mode="clip")


def as_bytes(*groups: Array | list[Array]) -> Array:
    """Rows of values from 0 to 1, as the trees take them."""
    rows = np.concatenate(groups, dtype=np.float32)
    rows *= 255
    return rows.clip(0, 255, out=rows).astype(np.uint8)
