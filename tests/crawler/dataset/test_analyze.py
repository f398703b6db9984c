import random
import sqlite3
from contextlib import closing

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import mediacrawl
from mediacrawl.dataset.analysis import analyze, buckets
from mediacrawl.errors import Error, UsageError
from mediacrawl.store.folder import open_to_write
from mediacrawl.store.frontier import Entry
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors.fingerprints.style import style_of
from mediacrawl_extractors.model import Fetch, Record, new_record, record_id
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.model.media import Image
from scripts.benchmarks.duplicates import make_files, score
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


@settings(max_examples=50)
@given(st.lists(st.integers(0, 30), max_size=25))
def test_likeness_never_chains(values):
    def choose(row, candidates):
        return next((other for other in candidates if abs(values[other] - values[row]) <= 2), None)

    found = buckets.group(range(len(values)), np.zeros((len(values), 2)), choose)
    assert all(abs(values[copy] - values[first]) <= 2 and first not in found for copy, first in found.items())
    kept = [value for row, value in enumerate(values) if row not in found]
    assert all(abs(one - other) > 2 for at, one in enumerate(kept) for other in kept[:at])


def test_copies_of_media_are_found_and_look_alikes_are_not(tmp_path):
    (tmp_path / "files").mkdir()
    make_files(tmp_path / "files", seed=1, count=1)
    wanted = {("image", "copies"): 12, ("audio", "copies"): 2, ("video", "copies"): 2}
    assert score(tmp_path / "files", tmp_path / "out") == wanted | {
        (kind, "found"): n for (kind, _), n in wanted.items()
    }


def test_a_thumbnail_that_is_off_by_part_of_a_pixel_is_a_copy(tmp_path):
    (files := tmp_path / "files").mkdir()
    picture, chance = PIL.Image.new("RGB", (1600, 1000), "navy"), random.Random(0)
    for x, y in ((chance.randrange(1500), chance.randrange(950)) for _ in range(40)):
        PIL.ImageDraw.Draw(picture).ellipse((x, y, x + 250, y + 150), tuple(chance.randbytes(3)))
    picture.save(files / "a.png")
    picture.rotate(0, translate=(2, 2), fillcolor="navy").resize((512, 320)).save(files / "a.small.png")
    assert score(files, tmp_path / "out") == {("image", "copies"): 1, ("image", "found"): 1}


def test_a_hash_alone_makes_no_copy(tmp_path):
    alike = (record(name, kind="image", image=Image(400, 300, phash=f"{PHASH:016x}")) for name in "ab")
    assert copies(tmp_path, *alike) == {}


def test_an_original_takes_the_caption_and_licence_of_its_copy(tmp_path):
    copy = record("copy", kind="image", sha256="x", license="CC0", fetch=Fetch(caption="The pier"))
    for _ in range(2):
        analyze(fill(tmp_path, [record("a", kind="image", sha256="x"), copy]))
    [original] = [found for found in mediacrawl.read(tmp_path) if not found.duplicate_of]
    assert (original.license, original.fetch.caption) == ("CC0", "The pier")
    assert original.borrowed["license"] == copy.source


def test_a_canonical_link_joins_only_pages_that_read_alike(tmp_path):
    def alias(name, text):
        return replace(record(name, text), links=[Link(SITE + "start-page", None, "canonical")])

    assert copies(
        tmp_path,
        record("start-page", prose(1, 40)),
        alias("a", prose(1, 40) + " Trace: start"),
        alias("b", prose(2, 40)),
    ) == {"a": "start-page"}


def test_a_topic_favours_the_links_that_name_it(tmp_path):
    def guide(name, *targets):
        return replace(record(name), links=[Link(SITE + target, target, "link") for target in targets])

    folder = fill(tmp_path, [guide("a", "lava", "tours"), guide("b", "tours"), record("lava"), record("tours")])
    assert analyze(folder).top_authorities[0].endswith("tours")
    assert analyze(folder, topic="lava").top_authorities[0].endswith("lava")


def test_a_template_is_told_across_hosts_and_can_be_left_out(tmp_path):
    def made(source, form):
        markup = form.format(*(prose(f"{source} {n}", 5 + n) for n in range(4))).encode()
        return replace(new_record(source), kind="html", style=style_of(markup))

    farm = '<center><b>{}</b> :: <i a=1>{}</i><table x="1">|{}|</table><br/>[{}]</center>'
    blog = '<main>\n\t<h1 class="a">{}</h1>\n\t<p>{}</p>\n<div id="b"><a href="/c">{}</a>\n\n{}</div></main>'
    pages = [made(f"http://farm{n}.test/", farm) for n in range(6)] + [
        made(f"http://a.test/{n}", blog) for n in range(5)
    ]
    summary = analyze(folder := fill(tmp_path / "out", pages))
    [family] = summary.families
    assert (summary.templates, family.pages, len(family.hosts)) == (2, 6, 6)
    assert mediacrawl.export(folder, tmp_path / "a.csv", without_templates=[family.template]) == 5
    assert mediacrawl.export(folder, tmp_path / "a.csv", per_template=2) == 4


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
