"""Finds near-identical texts. MinHash gives candidate pairs, and a comparison of their words confirms them."""

import hashlib
import zlib
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from mediacrawl.dataset.analysis.buckets import Rows, group
from mediacrawl.dataset.analysis.words import tokens
from mediacrawl.store.analysis import Numbered
from mediacrawl.urls.volatile import steady_form
from mediacrawl_extractors import Record

SHINGLE, BANDS, BAND_ROWS = 4, 20, 5
LEAST_OVERLAP, LEAST_ESTIMATE, MOST_COMPARISONS = 0.75, 0.6, 3
# In words. Every word of a short text matters, and every figure and title word of a medium one.
SHORT, MEDIUM = 100, 300
# So many new words in a row are a passage, where fewer are an edit or a date line.
PASSAGE = 10
# A copy may add a notice of this many words, and change as many figures as a time stamp has.
NOTICE, STAMP_FIGURES = 25, 6
# Longer texts are copies only if they are identical.
MOST_CHARACTERS = 1_000_000
MEDIA_ROLES = ("image", "audio", "video", "embed", "frame", "download")
MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"minhash").digest(4 * BANDS * BAND_ROWS), "<u4") | 1
MIXER = np.uint64(0x9E3779B97F4A7C15)
BLOCK = 4096


class Text:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.words = tokens((record.text or "")[:MOST_CHARACTERS])
        self.is_cut = len(record.text or "") > MOST_CHARACTERS
        self.title = set(tokens(record.title or ""))

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.words)

    @cached_property
    def figures(self) -> set[str]:
        return {word for word in self.vocabulary if not word.isalpha() and any(map(str.isdigit, word))}

    @cached_property
    def shingles(self) -> NDArray[np.uint64]:
        """A hash of each run of words, in order."""
        hashes = np.fromiter(map(zlib.crc32, map(str.encode, self.words)), np.uint64)
        shingles = np.zeros(max(1, len(hashes) - SHINGLE + 1), np.uint64)
        for offset in range(min(SHINGLE, len(hashes))):
            shingles = (shingles ^ hashes[offset : offset + len(shingles)]) * MIXER
        return shingles

    @cached_property
    def shingle_set(self) -> NDArray[np.uint64]:
        ordered = np.sort(self.shingles)
        return np.compress(np.append(True, ordered[1:] != ordered[:-1]), ordered)

    def signature(self) -> NDArray[np.uint16]:
        """The low bits of each MinHash, which are enough to tell whether two agree."""
        hashes = (self.shingles >> 32).astype(np.uint32)
        blocks = [(hashes[at : at + BLOCK, None] * MULTIPLIERS).min(axis=0) for at in range(0, len(hashes), BLOCK)]
        return np.asarray(np.min(blocks, axis=0)).astype(np.uint16)

    def identity(self) -> tuple[str, ...]:
        media = sorted({steady_form(link.url) for link in self.record.links if link.role in MEDIA_ROLES})
        return self.record.title or "", " ".join((self.record.text or "").split()), *media

    def own_passages(self, other: "Text") -> int:
        """How many words stand in passages that the other lacks."""
        places = np.searchsorted(other.shingle_set, self.shingles) % len(other.shingle_set)
        shared = np.flatnonzero(other.shingle_set[places] == self.shingles)
        gaps = np.diff(shared, prepend=-SHINGLE, append=len(self.words)) - SHINGLE
        return int(gaps[gaps >= PASSAGE].sum())

    def has_own_subject(self, other: "Text") -> bool:
        """Whether its title has a word that the other lacks. In a long text, the word must be in its own text too."""
        own = self.title - other.title - other.vocabulary
        return bool(own if len(self.words) < MEDIUM else own & self.vocabulary)


def text_copies(records: Numbered, numbers: list[int]) -> dict[int, int]:
    signatures = np.empty((len(numbers), BANDS * BAND_ROWS), np.uint16)
    first_with: dict[bytes, int] = {}
    identical: dict[int, int] = {}
    long: list[int] = []
    for number in numbers:
        text = Text(records[number])
        is_short = len(text.words) < SHORT
        # A file with few words may be all pictures or attachments, and what a partial one lacks may differ.
        if text.record.status != "ok" or not text.words or (is_short and text.record.kind not in ("html", "text")):
            continue
        digest = hashlib.sha256("\0".join(text.identity()).encode()).digest()
        if first_with.setdefault(digest, number) != number:
            identical[number] = first_with[digest]
        elif not is_short and not text.is_cut:
            signatures[len(long)] = text.signature()
            long.append(number)
    near = _near_copies(records, long, signatures[: len(long)])
    return near | {copy: near.get(twin, twin) for copy, twin in identical.items()}


def _near_copies(records: Numbered, numbers: list[int], signatures: NDArray[np.uint16]) -> dict[int, int]:
    @lru_cache(maxsize=2 * MOST_COMPARISONS)
    def text_at(row: int) -> Text:
        return Text(records[numbers[row]])

    def choose(row: int, candidates: Rows) -> int | None:
        estimates = (signatures[candidates] == signatures[row]).mean(axis=1)
        closest = np.argsort(-estimates, kind="stable")[:MOST_COMPARISONS]
        likely: list[int] = candidates[closest[estimates[closest] >= LEAST_ESTIMATE]].tolist()
        return next((other for other in likely if _is_copy(text_at(row), text_at(other))), None)

    keys = np.zeros((len(numbers), BANDS), np.uint64)
    for offset in range(BAND_ROWS):
        keys = (keys ^ signatures[:, offset::BAND_ROWS]) * MIXER
    return group(numbers, keys, choose)


def _is_copy(copy: Text, original: Text) -> bool:
    if copy.words == original.words:
        return len(copy.words) >= MEDIUM or not (copy.has_own_subject(original) and original.has_own_subject(copy))
    shared = len(np.intersect1d(copy.shingle_set, original.shingle_set, assume_unique=True))
    if shared < LEAST_OVERLAP * (len(copy.shingle_set) + len(original.shingle_set) - shared):
        return False
    # Pages that share a template are still different if each has passages of its own.
    length, added = len(copy.words), copy.own_passages(original)
    if added > max(NOTICE, length / 100) or min(added, original.own_passages(copy)) > length / 200:
        return False
    if copy.has_own_subject(original) and original.has_own_subject(copy):
        return False
    changed_figures = min(len(copy.figures - original.figures), len(original.figures - copy.figures))
    return changed_figures <= (0 if length < MEDIUM else STAMP_FIGURES)
