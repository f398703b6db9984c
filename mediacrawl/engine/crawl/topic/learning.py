"""Learns a topic's weighted words from examples of it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set

from stopwordsiso import stopwords

from mediacrawl.store.words import UNSPACED
from mediacrawl_extractors import Record

MOST_WORDS = 50
HEAVIEST, LIGHTEST = 10, 0.5
SAMPLE = 50_000
TITLE_MENTIONS = 3
# A shorter word would match too many others that start with it.
SHORTEST, SHORTEST_STEM, LONGEST_ENDING, LONGEST = 3, 4, 3, 40
# Letters, with the accents and Indic vowel signs that \w leaves out.
WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0971-\u0dff\u0e31-\u0e4e])+")
UNSPACED_RUN = re.compile(f"({UNSPACED.pattern}+)")
HIRAGANA = re.compile("[\u3040-\u309f]")
ADDRESS = re.compile(r"(?:https?://|www\.)\S+")


def learn_topic(examples: Iterable[Record]) -> str:
    """Weighted words as --topic takes them. A word weighs more if it is frequent, and if many examples have it."""
    counts = list(map(_count_words, examples))
    stems = _stems(set().union(*counts))
    weights: dict[str, list[float]] = defaultdict(list)
    for count in counts:
        stemmed: Counter[str] = Counter()
        for word, mentions in count.items():
            stemmed[stems[word]] += mentions
        most = max(stemmed.values(), default=1)
        for stem, mentions in stemmed.items():
            weights[stem].append(mentions / most)
    scores = {stem: sum(shares) * math.sqrt(len(shares)) for stem, shares in weights.items()}
    best = sorted(scores, key=lambda stem: (-scores[stem], stem))[:MOST_WORDS]
    scaled = ((stem, round(HEAVIEST * scores[stem] / scores[best[0]], 1)) for stem in best)
    return " ".join(f"{stem}:{weight:g}" for stem, weight in scaled if weight >= LIGHTEST)


def _count_words(record: Record) -> Counter[str]:
    common = stopwords(["en", (record.language or "en").partition("-")[0]])
    count = Counter(
        _words(" ".join([record.description or "", *record.keywords, (record.text or "")[:SAMPLE]]), common)
    )
    # A title often ends in the site's name, which its text does not repeat.
    count.update({word: TITLE_MENTIONS for word in _words(record.title or "", common) if word in count or not count})
    return count


def _words(text: str, common: Set[str]) -> Iterator[str]:
    """In a script without spaces, each pair of characters stands for a word."""
    for run in WORD.findall(ADDRESS.sub(" ", text).casefold()):
        for part in UNSPACED_RUN.split(run):
            if UNSPACED.match(part):
                pairs = (part[at : at + 2] for at in range(len(part) - 1))
                yield from (p for p in pairs if not HIRAGANA.search(p) and p not in common and p[0] not in common)
            elif SHORTEST <= len(part) <= LONGEST and part not in common:
                yield part


def _stems(words: Set[str]) -> dict[str, str]:
    """A topic's word matches longer ones, so "volcano" stands for "volcanoes" where the examples have both."""
    stems = {}
    for word in words:
        starts = (word[:length] for length in range(max(SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word)))
        stems[word] = next((start for start in starts if start in words), word)
    return stems
