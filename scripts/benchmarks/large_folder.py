"""Makes a large output folder without crawling: pages on a few topics, with links, documents, media and copies.

python -m scripts.benchmarks.large_folder DIR COUNT
"""

import hashlib
import itertools
import random
import sys
from pathlib import Path

from mediacrawl.store.folder import open_to_write
from mediacrawl.store.frontier import Entry
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors.model import Document, Fetch, Problem, Record, new_record
from mediacrawl_extractors.model.blocks import Segment
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.model.media import Audio, Image

HOSTS, TOPICS, WORDS_PER_TOPIC, LINKS_PER_PAGE = 20, 25, 200, 20
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = random.Random(0).sample(["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)], 40_000)
# A word is as common as Zipf's law says.
COMMON = [word for rank, word in enumerate(WORDS, 1) for _ in range(max(1, 20_000 // rank))]
ENDINGS = ("html",) * 14 + ("pdf",) * 2 + ("jpg",) * 3 + ("mp3",)
COPY_EVERY, FAILURE_EVERY = 40, 101


def make_folder(path: Path, count: int) -> None:
    with open_to_write(path) as store:
        for number in range(count):
            record = make_record(number, count)
            entry = Entry(record.source, host_of(number), "page", state="done", id=number + 1)
            store.database.execute(
                "INSERT INTO entries (id, url, host, role, depth, state, priority, attempts, hops)"
                " VALUES (?, ?, ?, ?, 0, ?, 0, 0, 0)",
                (entry.id, entry.url, entry.host, entry.role, entry.state),
            )
            store.records.replace(entry, [StoredRecord(record)])
            if number % 1000 == 0:
                store.commit()
        store.commit()
        store.write_snapshot()


def host_of(number: int) -> str:
    return f"site{number // len(ENDINGS) % HOSTS}.example"


def url_of(number: int) -> str:
    return f"https://{host_of(number)}/items/{number}.{ENDINGS[number % len(ENDINGS)]}"


def prose(chance: random.Random, topic: int, length: int) -> str:
    own = WORDS[-(topic + 1) * WORDS_PER_TOPIC :][:WORDS_PER_TOPIC]
    words = chance.choices(COMMON, k=length - length // 3) + chance.choices(own, k=length // 3)
    chance.shuffle(words)
    return " ".join(words)


def make_record(number: int, count: int) -> Record:
    record = new_record(url_of(number))
    record.fetch = Fetch(status=200, fetched_at="2026-05-01T12:00:00Z", depth=2, referrer=url_of(number // 2))
    if number % FAILURE_EVERY == FAILURE_EVERY - 1:
        record.status, record.error, record.fetch.status = "error", Problem("http", "404 Not Found"), 404
        return record
    is_copy = number % COPY_EVERY == COPY_EVERY - 1 or number % COPY_EVERY == 1
    seed = max(0, number - len(ENDINGS)) if is_copy else number
    chance = random.Random(seed)
    topic = chance.randrange(TOPICS)
    record.title, record.size = prose(chance, topic, 6).capitalize(), chance.randrange(5000, 500_000)
    record.sha256 = hashlib.sha256(str(seed).encode()).hexdigest()
    match ENDINGS[number % len(ENDINGS)]:
        case "html":
            record.kind, record.mime, record.language = "html", "text/html", "en"
            record.text, record.description = prose(chance, topic, chance.randrange(100, 700)), prose(chance, topic, 20)
            targets = [int(count * chance.random() ** 3) for _ in range(LINKS_PER_PAGE)]
            record.links = [Link(url_of(target), chance.choice(COMMON), "link") for target in targets]
            record.raw = {"og:title": record.title}
            if is_copy:
                record.text += f" Printed as {number}."
                record.sha256 = hashlib.sha256(record.text.encode()).hexdigest()
        case "pdf":
            pages = [prose(chance, topic, 300) + "\n" for _ in range(chance.randrange(1, 8))]
            spans = itertools.pairwise(itertools.accumulate(map(len, pages), initial=0))
            record.kind, record.mime, record.language = "pdf", "application/pdf", "en"
            record.text, record.document, record.license = "".join(pages), Document(len(pages)), "CC-BY-4.0"
            record.segments = [Segment("page", *span, number=page) for page, span in enumerate(spans, 1)]
        case "jpg":
            record.kind, record.mime = "image", "image/jpeg"
            record.image = Image(1600, 1200, phash=f"{chance.getrandbits(64):016x}")
        case _:
            record.kind, record.mime, record.authors = "audio", "audio/mpeg", [prose(chance, topic, 2).title()]
            record.audio = Audio(duration=chance.uniform(60, 600), album=prose(chance, topic, 3))
    return record


if __name__ == "__main__":
    make_folder(Path(sys.argv[1]), int(sys.argv[2]))
