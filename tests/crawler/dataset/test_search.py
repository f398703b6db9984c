import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl import search
from mediacrawl.errors import UsageError
from mediacrawl.places import places_of
from mediacrawl.store import search_index
from mediacrawl.store.folder import SEARCH_INDEX, open_to_write
from mediacrawl_extractors.model import Fetch
from mediacrawl_extractors.model.blocks import Segment
from mediacrawl_extractors.model.media import Audio
from tests.crawler.commands import run
from tests.crawler.stored import fill, put, record

TEXTS = {
    "zh": "自己动手写网络爬虫，抽取视频关键帧。",
    "ja": "東京のデータベースを検索する",
    "half": "ｹﾞｰﾑとｶﾞｲﾄﾞﾌﾞｯｸ",
    "ko": "웹 크롤러를 만들었습니다",
    "th": "ภาษาไทยไม่มีช่องว่างระหว่างคำ",
    "hi": "यह किताब अच्छी है",
    "ar": "هذا كِتَاب جديد",
    "ru": "Большая ЁЛКА",
    "de": "Die Straße zum Café in Łódź",
    "en": "The ﬁshermen were mending nets by the northern breakwater.",
    "other": "A breakwater stands at the northern end.",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("library"), *(record(name, text=text) for name, text in TEXTS.items()))


def names(folder, query, **options):
    return [hit.source.rpartition("/")[2] for hit in search(folder, query, **options)]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.marks]


@pytest.mark.parametrize(
    ("query", "name", "marks"),
    [
        ("爬虫", "zh", ["爬虫"]),
        ("爬虫教程", "zh", ["爬虫"]),
        ("ﾃﾞｰﾀ", "ja", ["データ"]),
        ("ブック", "half", ["ﾌﾞｯｸ"]),
        ("크롤러", "ko", ["크롤러"]),
        ("ช่องว่าง", "th", ["ช่องว่าง"]),
        ("किताब", "hi", ["किताब"]),
        ("كتاب", "ar", ["كِتَاب"]),
        ("елка", "ru", ["ЁЛКА"]),
        ("STRASSE cafe lodz", "de", ["Straße", "Café", "Łódź"]),
        ("fishermen mended net", "en", ["ﬁshermen", "mending", "nets"]),
        ('"northern breakwater"', "en", ["northern breakwater"]),
        ("“northern breakwater”", "en", ["northern breakwater"]),
        ("breakwater stands", "other", ["breakwater", "stands"]),
        ('unicorns "nets', "en", ["nets"]),
    ],
)
def test_finds_words_in_any_script_and_marks_them_as_written(library, query, name, marks):
    (hit,) = search(library, query)
    assert (hit.snippet, marked(hit)) == (TEXTS[name], marks)


SYNTAX = st.sampled_from([*'"*^:(){}-+\0\ud800 ', "AND", "NOT", "NEAR(", "title:", "nets", "爬", "\u0301"])


@settings(max_examples=150)
@given(st.lists(SYNTAX | st.text(max_size=4), max_size=8).map("".join))
def test_whatever_is_typed_is_a_query(library, query):
    assert search(library, f"fishermen {query}")
    assert all(all(marked(hit)) for hit in search(library, query))


@settings(max_examples=30)
@given(st.text(max_size=30), st.integers(0, 150), st.text(max_size=30))
def test_a_mark_is_on_its_word_whatever_surrounds_it(tmp_path_factory, before, times, after):
    folder = fill(tmp_path_factory.mktemp("one"), record("a", text=f"{before * times} Zébra {after * times}"))
    assert marked(search(folder, "zebra")[0]) == ["Zébra"]


def test_every_field_is_searched_and_a_title_counts_most(tmp_path):
    found_in = [
        record("text", text="heron"),
        record("title", title="Heron"),
        record("description", description="heron"),
        record("authors", authors=["A. Heron"]),
        record("keywords", keywords=["heron"]),
        record("album", audio=Audio(album="Heron")),
        record("anchor", fetch=Fetch(anchor="heron")),
        record("caption", fetch=Fetch(caption="heron")),
        record("h%C3%A9ron"),
    ]
    hits = search(fill(tmp_path, *found_in, record("none")), "heron")
    assert {hit.id for hit in hits} == {each.id for each in found_in}
    assert (hits[0].id, hits[-1].id) == (found_in[1].id, found_in[0].id)
    assert all(hit.marks for hit in hits)


def test_the_page_or_time_is_that_of_the_best_match(tmp_path):
    pages = ["A tide. " + "Sand. " * 400, "Sand. " * 400, "The spring tide. " + "Sand. " * 400]
    spans = [(len("".join(pages[:at])), len("".join(pages[: at + 1]))) for at in range(3)]
    report = record("r", text="".join(pages), segments=[Segment("page", *s, number=n) for n, s in enumerate(spans, 1)])
    captions = [Segment("caption", 0, 6, time=0.0), Segment("caption", 7, 14, time=75.5)]
    fill(tmp_path, report, record("v", kind="video", title="\x1b[2JFilm", text="Hello.\nGoodbye", segments=captions))
    (hit,) = search(tmp_path, "tide spring")
    assert (hit.page, hit.time, marked(hit)) == (3, None, ["spring", "tide"])
    assert len(hit.snippet) < 250
    assert search(tmp_path, "hello")[0].time == 0
    assert json.loads(run("search", tmp_path, "goodbye", "--json").stdout)["time"] == 75.5
    assert "\\x1b[2JFilm (video, at 0:01:15)" in run("search", tmp_path, "goodbye").stdout


def test_filters_and_paging(tmp_path):
    fill(tmp_path, *(record(n, text="gull") for n in "abc"), record("d", text="gull", kind="pdf", status="partial"))
    assert names(tmp_path, "gull", kinds=["PDF"]) == names(tmp_path, "gull", statuses=["partial"]) == ["d"]
    assert names(tmp_path, "gull", limit=2, offset=1) == ["b", "c"]
    assert names(tmp_path, "gull", offset=4) == []
    with pytest.raises(UsageError, match="'film' is not a kind"):
        search(tmp_path, "gull", kinds=["film"])
    with pytest.raises(UsageError, match="at most 2,000"):
        search(tmp_path, "gull " * 500)


def test_the_index_follows_a_running_crawl_even_where_a_position_is_reused(tmp_path):
    with open_to_write(tmp_path) as store:
        put(store, record("a", text="gull"), record("b", text="gull"))
        assert names(tmp_path, "gull") == ["a", "b"]
        put(store, record("b", text="tern"))
        assert (names(tmp_path, "gull"), names(tmp_path, "tern")) == (["a"], ["b"])
        store.clear()
        assert names(tmp_path, "gull") == ["a"]
        store.commit()
        assert names(tmp_path, "gull") == []


def test_only_what_changed_is_indexed_again(tmp_path, monkeypatch):
    fill(tmp_path, record("a", text="gull"))
    os.utime(tmp_path / "store.sqlite", (1, 1))
    search(tmp_path, "gull")
    folded = []
    monkeypatch.setattr(search_index, "fold", lambda text: folded.append(text) or text)
    assert names(fill(tmp_path, record("b", text="tern")), "tern") == ["b"]
    assert "gull" not in folded


def test_many_threads_search_a_new_folder_at_once(tmp_path):
    fill(tmp_path, *(record(n, text=f"gull{n}") for n in range(50)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: names(tmp_path, f"gull{n}"), range(16))) == [[str(n)] for n in range(16)]


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_a_damaged_index_is_rebuilt(tmp_path, kept):
    search(fill(tmp_path, record("a", text="gull")), "gull")
    index = tmp_path / SEARCH_INDEX / search_index.INDEX
    index.write_bytes(index.read_bytes()[:kept].ljust(index.stat().st_size, b"x"))
    assert names(tmp_path, "gull") == ["a"]


def test_a_read_only_folder_is_searched_and_left_alone(tmp_path):
    before = set(fill(tmp_path, record("a", text="gull")).iterdir())
    tmp_path.chmod(0o555)
    try:
        if os.access(tmp_path, os.W_OK):
            pytest.skip("this user may write anywhere")
        assert names(tmp_path, "gull") == ["a"]
        assert set(tmp_path.iterdir()) == before
    finally:
        tmp_path.chmod(0o755)


def test_the_index_goes_elsewhere_if_its_place_cannot_be_made(tmp_path):
    (fill(tmp_path, record("a", text="gull")) / SEARCH_INDEX).touch()
    assert names(tmp_path, "gull") == ["a"]


def test_or_and_minus(tmp_path):
    texts = {"a": "red boat", "b": "blue boat", "c": "blue sky at -5 degrees", "d": "this or that", "e": "e-mail"}
    fill(tmp_path, *(record(name, text=text) for name, text in texts.items()))
    wanted = {
        "red OR blue": "abc",
        "boat red OR blue": "ab",
        '"blue sky" OR red': "ac",
        "boat -red": "b",
        'blue -"blue sky"': "b",
        "boat sky -red": "bc",
        "OR": "d",
        "sky -5": "c",
        "e-mail": "e",
        "-red": "",
    }
    assert {query: "".join(sorted(names(tmp_path, query))) for query in wanted} == wanted
    assert json.loads(run("search", tmp_path, "--json", "boat", "-red", "-video").stdout)["snippet"] == "blue boat"


def test_each_place_is_a_hit_and_follows_its_record(tmp_path):
    def book(*pages):
        segments = [Segment("page", 20 * at, 20 * at + 20, at + 1) for at in range(len(pages))]
        return record("book", text="".join(page.ljust(20) for page in pages), segments=segments)

    fill(tmp_path, book("A puffin", "A gull", "Puffin and gull"), record("photo", title="Puffin"))
    hits = search(tmp_path, "puffin", passages=True)
    assert [(hit.page, hit.text, hit.offset) for hit in hits] == [
        (None, "Puffin", None),
        (1, "A puffin", 2),
        (3, "Puffin and gull", 40),
    ]
    assert [hit.page for hit in search(tmp_path, "gull -puffin", passages=True)] == [2]
    fill(tmp_path, book("A tern", "A puffin"))
    assert [hit.page for hit in search(tmp_path, "puffin", passages=True)] == [None, 2]


def test_like_works_by_words_without_vectors(library):
    assert names(library, "", like=record("en").id) == ["other"]
    with pytest.raises(UsageError, match="no record and no file"):
        search(library, like="nothing")


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["word ", "x", "End. ", "\n\n", "字。"]), st.integers(0, 400)), max_size=8))
def test_passages_hold_the_whole_text(runs):
    text = "".join(piece * times for piece, times in runs)
    places = places_of(record("any", text=text))
    assert all(text.startswith(place.text, place.offset) and 0 < len(place.text) <= 1250 for place in places)
    assert "".join("".join(place.text for place in places).split()) == "".join(text.split())
