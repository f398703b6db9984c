import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl.dataset.analysis import analyze, buckets
from mediacrawl.errors import Error, UsageError
from mediacrawl.store.folder import open_to_write
from mediacrawl.store.frontier import Entry
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors.model import Fetch, Record, record_id
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.model.media import Image, Keyframe, Video
from tests.crawler.commands import run, snapshot

SITE = "https://example.org/"
TOPICS = {
    "food": "soup onion garlic butter simmer pepper recipe oven flour dough",
    "sport": "goal striker league keeper match penalty referee season coach stadium",
    "地质": "火山 岩浆 喷发 地震 板块 熔岩 地壳 断层 矿物 岩石",
}
PHASH = 0x9A5C_36E1_B487_6D29


def prose(seed, length=600):
    pick = random.Random(seed)
    return " ".join("".join(pick.choices("abcdefghijklm", k=6)) for _ in range(length))


def record(name, text=None, links=(), **facts):
    facts = {"kind": "html", "size": 1, "sha256": name, "links": [Link(url, None, "link") for url in links]} | facts
    return Record(id=record_id(SITE + name), source=SITE + name, text=text, **facts)


def fill(folder, records):
    with open_to_write(folder) as store:
        for number, one in enumerate(records):
            store.records.replace(Entry(one.source, "", "page", id=number), [StoredRecord(one)])
        store.commit()
    return folder


def field(folder, name):
    return {line["source"].removeprefix(SITE): line[name] for line in snapshot(folder)}


def copies(folder, *records):
    analyze(fill(folder, records))
    names = {identity: name for name, identity in field(folder, "id").items()}
    return {name: names[original] for name, original in field(folder, "duplicate_of").items() if original}


def topical(each):
    pick = random.Random(0)
    return [
        record(f"{topic}/{n}", ("" if topic == "地质" else " ").join(pick.choices(words.split(), k=40)))
        for topic, words in TOPICS.items()
        for n in range(each)
    ]


def test_the_same_bytes_but_not_shells_failures_or_empty_files(tmp_path):
    assert copies(
        tmp_path,
        record("a", kind="pdf", sha256="x", fetch=Fetch(gone=True)),
        record("b", kind="pdf", sha256="x"),
        *(record(f"app{n}", prose(n), sha256="shell", fetch=Fetch(rendered=True)) for n in range(2)),
        *(record(f"failed{n}", "Not found", sha256="404", status="error") for n in range(2)),
        *(record(f"empty{n}", kind="text", sha256="none", size=0) for n in range(2)),
    ) == {"a": "b"}


def test_near_copies_in_any_script(tmp_path):
    chinese = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x5200), k=500)))
    edited = " ".join("typo" if at % 70 == 0 else word for at, word in enumerate(prose(1).split()))
    assert copies(
        tmp_path,
        record("a", prose(1) + " Updated 3 May."),
        record("b", edited + " Printed 4 May."),
        record("y", chinese),
        record("z", chinese[:200] + "改动" + chinese[203:]),
    ) == {"b": "a", "z": "y"}


def test_a_template_or_a_short_likeness_makes_no_copy(tmp_path):
    template = prose("template", 900)
    assert copies(
        tmp_path,
        record("t", template),
        *(record(f"page{n}", f"{prose(n, 30)} {template}") for n in range(100)),
        record("reprint", f"{prose(77, 30)} {template} Printed today."),
        *(record(f"price{n}", f"{prose('offer', 150)} costs {n} euros") for n in range(2)),
        *(record(f"shop-{state}", f"{prose('shop', 60)} is {state}") for state in ("open", "shut")),
        *(record(name, f"{name} {prose('terms')}", title=name) for name in ("kettle", "toaster")),
    ) == {"reprint": "page77"}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 30), max_size=25))
def test_likeness_never_chains(values):
    def choose(row, candidates):
        return next((other for other in candidates if abs(values[other] - values[row]) <= 2), None)

    found = buckets.group(range(len(values)), np.zeros((len(values), 2)), choose)
    assert all(abs(values[copy] - values[first]) <= 2 and first not in found for copy, first in found.items())
    kept = [value for row, value in enumerate(values) if row not in found]
    assert all(abs(one - other) > 2 for at, one in enumerate(kept) for other in kept[:at])


def test_pictures_and_videos_encoded_again(tmp_path):
    def picture(name, phash, width=400, height=300):
        return record(name, kind="image", image=Image(width, height, phash=f"{phash:016x}"))

    def video(name, duration, *phashes):
        keyframes = [Keyframe(at, at, None, phash=f"{phash:016x}") for at, phash in enumerate(phashes)]
        return record(name, kind="video", video=Video(duration, keyframes=keyframes))

    assert copies(
        tmp_path,
        picture("small", PHASH ^ 0x10001),
        picture("largest", PHASH, 800, 600),
        picture("banner", PHASH, 900, 100),
        picture("red", 1 << 63),
        picture("blue", 1 << 63),
        video("v1", 60, PHASH, PHASH >> 1),
        video("v2", 60.1, PHASH ^ 3, PHASH >> 1),
        video("longer", 90, PHASH, PHASH >> 1),
        video("same-intro", 60, PHASH, PHASH >> 7),
    ) == {"small": "largest", "v2": "v1"}


def test_rank_follows_redirects_and_other_spellings(tmp_path):
    pages = [
        record("a", links=[SITE + "old", SITE + "a"]),
        record("b", links=[SITE + "hub?utm_source=x#top", SITE + "hub"]),
        record("hub", fetch=Fetch(redirects=[SITE + "old"])),
    ]
    analyze(fill(tmp_path, pages))
    assert field(tmp_path, "inbound_links") == {"a": 0, "b": 0, "hub": 2}
    assert field(tmp_path, "rank") == pytest.approx({"a": 1 / 4.7, "b": 1 / 4.7, "hub": 2.7 / 4.7}, abs=1e-5)


def test_the_command_ranks_local_files(tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    (tmp_path / "in/the hub.html").write_text('<html><p>The hub, and <a href="sub/">more</a></p></html>')
    (tmp_path / "in/sub/index.html").write_text('<html><p><a href="../the%20hub.html#top">Back</a></p></html>')
    run("extract", tmp_path / "in", "-o", tmp_path / "out")
    assert "2 links between records" in run("analyze", tmp_path / "out").stdout


@pytest.mark.parametrize("each", [2, 40])
def test_topics_are_found_and_named(tmp_path, each, monkeypatch):
    monkeypatch.setattr("mediacrawl.dataset.analysis.topical_groups.SAMPLE", 90)
    summary = analyze(fill(tmp_path, [*topical(each), record("odd", prose(0))]))
    clusters = field(tmp_path, "cluster")
    assert len(summary.clusters) == 3 and clusters.pop("odd") is None
    assert sum(summary.clusters.values()) >= 0.9 * len(clusters)
    assert all(name.split(", ")[0] in TOPICS[page.split("/")[0]] for page, name in clusters.items() if name)


def test_a_second_run_changes_nothing_and_neither_counts_as_a_change(tmp_path):
    def times():
        with closing(sqlite3.connect(tmp_path / "store.sqlite")) as database:
            return database.execute("SELECT changed_at FROM records").fetchall()

    fill(tmp_path, topical(8))
    before = times()
    assert (analyze(tmp_path), snapshot(tmp_path)) == (analyze(tmp_path), snapshot(tmp_path))
    assert times() == before


@pytest.mark.parametrize(
    ("head", "row", "encoding"),
    [
        ("", "{site}{page},{name}\n", "utf-8"),
        ("My labels;;\r\n;;\r\nNo;Klasse;Seite\r\n", "{at};{name};{site}{page}#top\r\n\r\n", "utf-16"),
        ("url\tchecked\tLabel\n", "./{page}\t{odd}\t {name}\n", "utf-8-sig"),
    ],
)
def test_labels_as_people_save_them(tmp_path, head, row, encoding):
    pages = [(f"{topic}/{n}", topic.upper() if n else topic) for topic in TOPICS for n in range(3)]
    rows = (row.format(site=SITE, page=page, name=name, at=at, odd=at % 2) for at, (page, name) in enumerate(pages))
    (tmp_path / "labels.csv").write_bytes((head + "".join(rows)).encode(encoding))
    summary = analyze(fill(tmp_path, topical(8)), tmp_path / "labels.csv")
    assert (summary.labelling.examples, summary.labelling.accuracy, summary.notes) == (9, 1, [])
    analyze(tmp_path)
    assert all(page.startswith(label) for page, label in field(tmp_path, "label").items())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("food/0,a food/1,A", "two classes"),
        ("food/0,a food/1,a sport/0,b", "too few of 'b'"),
        ("lost.pdf,b food/0,a food/1,a sport/0,b", r"lost.pdf \(line 1\)"),
        ("food/0,a food/0,b", "both 'a' and 'b'"),
        ("food/0,a 1,b", "fits 3 records"),
        ("x,a y,b", "no row"),
        ("food/0,a,x food/1,a,y sport/0,b,x sport/1,b,y", "which column"),
    ],
)
def test_unusable_labels_are_explained(tmp_path, rows, cause):
    (tmp_path / "labels.csv").write_text(rows.replace(" ", "\n"))
    with pytest.raises(UsageError, match=cause):
        analyze(fill(tmp_path, topical(2)), tmp_path / "labels.csv")


def test_without_scikit_learn_the_rest_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("mediacrawl.dataset.analysis.run.find_spec", lambda name: None)
    summary = analyze(fill(tmp_path, topical(2)))
    assert summary.notes[0].endswith(" scikit-learn`") and all(field(tmp_path, "rank").values())


def test_folders_that_are_missing_busy_or_empty(tmp_path):
    with pytest.raises(UsageError, match="not a mediacrawl output folder"):
        analyze(tmp_path / "missing")
    with open_to_write(tmp_path), pytest.raises(Error, match="in use"):
        analyze(tmp_path)
    assert analyze(tmp_path).records == 0
