import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.html.dom.inventory import notable_in
from mediacrawl_extractors.formats.html.dom.layout import lay_out
from mediacrawl_extractors.formats.html.dom.parsing import parse
from mediacrawl_extractors.source import Source

PROSE = "The tide turned at noon, and the boats came home one after another with their holds full. " * 3
SCRIPT = '<script src="/app.js"></script>'


def read(markup, encoding="utf-8", url="https://example.org/news/today", filename="page.html", **fields):
    data = f"<!doctype html>{markup}".encode(encoding)
    return extract(Source("page", data=data, filename=filename, url=url, **fields))[0]


def test_metadata_comes_from_meta_tags():
    record = read("""<html lang="fr-CA"><title>Marées | Le Port</title><meta property="og:title" content="Marées">
        <meta name="Author" content="Anne Roy"><meta name="keywords" content="mer, port">
        <meta name="description" content="Les horaires"><link rel="license" href="https://example.org/by">
        <meta property="article:published_time" content="2024-03-05">""")
    assert (record.title, record.authors, record.keywords) == ("Marées", ["Anne Roy"], ["mer", "port"])
    assert (record.description, record.created, record.language) == ("Les horaires", "2024-03-05", "fr")
    assert record.license == "https://example.org/by"
    assert (record.raw["title"], record.raw["meta"]["og:title"]) == ("Marées | Le Port", "Marées")


def test_json_ld_describes_the_article_and_stays_in_raw():
    article = {"@type": "NewsArticle", "headline": "Tides", "author": [{"name": "Bo"}, "Cy"], "dateModified": "2020"}
    graph = {"@graph": [{"@type": "Organization", "description": "A publisher"}, article]}
    record = read("".join(f'<script type="application/ld+json">{text}</script>' for text in ("{", json.dumps(graph))))
    assert (record.status, record.title, record.authors, record.modified) == ("ok", "Tides", ["Bo", "Cy"], "2020")
    assert (record.description, record.raw["json_ld"]) == (None, ["{", graph])


def test_an_icons_title_is_not_the_pages():
    assert read("<svg><title>Search</title></svg><p>Hello").title is None


@pytest.mark.parametrize(
    ("head", "encoding", "fields"),
    [
        ('<meta charset="gb2312">', "gbk", {}),
        ("", "gbk", {"declared_type": "text/html; charset=GBK"}),
        ("", "utf-16", {}),
        ('<meta charset="gbk">', "utf-8", {"rendered": True, "declared_type": "text/html; charset=gbk"}),
    ],
)
def test_encodings(head, encoding, fields):
    assert read(f"{head}<title>王喆的图书馆</title>", encoding, **fields).title == "王喆的图书馆"


def test_main_text_leaves_out_what_surrounds_it():
    record = read(f"""<body class="has-sidebar"><nav>Menu</nav><div><a href="/a">Home</a> <a href="/b">News</a></div>
        <article><h1>Tides</h1><p>{PROSE}<p hidden>Secret<p>See <a href="/t">the table</a> for the whole week.</article>
        <div class="sidebar">Our other stories</div><footer>Copyright</footer>""")
    assert record.text == f"Tides\n\n{PROSE.strip()}\n\nSee the table for the whole week."


def test_text_keeps_its_shape():
    record = read("<p>un<b>broken</b>\n  line<br> next</p><pre>if x:\n    y</pre><table><tr><td>a<td><td>c</table>")
    assert record.text == "unbroken line\nnext\n\nif x:\n    y\n\na\t\tc"


def test_a_page_of_links_keeps_them_as_its_text():
    assert read('<h1>Files</h1><ul><li><a href="a">One</a><li><a href="b">Two</a></ul>').text == "Files\n\nOne\nTwo"


def paragraphs(*names):
    return "".join(f"<p>{name}: {PROSE}</p>" for name in names)


def openings(record):
    return [block.partition(":")[0] for block in record.text.split("\n\n")]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "从下个月开始，城市图书馆将把每天的开放时间延长到晚上十点。"),
        ("shift_jis", "来月から、町の図書館は毎日夜の十時まで開館することになりました。"),
        ("euc-kr", "다음 달부터 시립 도서관은 매일 밤 열 시까지 문을 엽니다."),
        ("cp1251", "Городская библиотека будет открыта каждый день до десяти часов вечера."),
        ("cp1252", "La bibliothèque située au cœur de la ville coûte 12 € par année."),
    ],
)
def test_an_undeclared_encoding_is_detected(encoding, text):
    assert read(f"<p>{text}", encoding).text == text


def test_an_article_loses_its_byline_and_its_longer_comments():
    record = read(f"""<title>Tides turn</title><meta property="og:type" content="article"><div class="has-sidebar">
        <h1>Tides turn</h1><div class="byline">By Anne Roy</div>{paragraphs("One")}
        <figure><img src="a.jpg"><figcaption>Boats at rest.</figcaption></figure>
        <ul><li><a href="a">Another story</a><li><a href="b">And another</a></ul>{paragraphs("Two")}</div>
        <div id="comments">{paragraphs(*"abcdef")}</div>""")
    assert openings(record) == ["Tides turn", "One", "Boats at rest.", "Another story\nAnd another", "Two"]
    assert [block.partition(":")[0] for block in record.comments.split("\n\n")] == list("abcdef")


def test_an_article_cut_into_parts_is_whole():
    parts = [f'<div><div class="text">{paragraphs(*names)}</div></div>' for names in ("abcdef", "g")]
    record = read('<div class="ad">Buy boats</div>'.join(parts))
    assert openings(record) == list("abcdefg")


def test_a_thread_keeps_every_post():
    posts = "".join(f'<div class="comment"><div>{paragraphs(name)}</div></div>' for name in "abcd")
    assert openings(read(f"<nav>Forums</nav><div>{paragraphs('Question')}</div>{posts}")) == ["Question", *"abcd"]


def test_a_listing_keeps_its_linked_cards():
    card = '<li><a href="{0}"><div>Oak rowing boat with two pairs of oars, model {0}</div><div>£{0}99</div></a>'
    record = read(f'<div><a href="/">Home</a></div><main><p>{PROSE}<ul>{"".join(map(card.format, range(9)))}</main>')
    assert (record.text.count("Oak rowing boat"), "£899" in record.text, "Home" in record.text) == (9, True, False)


def test_an_index_with_an_introduction_keeps_its_list():
    items = "".join(f'<li><a href="{n}">Harbour report {n}</a>' for n in range(9))
    assert read(f"<h1>Reports</h1><p>Choose one.</p><ul>{items}</ul>").text.count("Harbour report") == 9


@pytest.mark.parametrize("filename", ["page.html", "report.xls"])
def test_rows_are_lines_whatever_their_cells_hold(filename):
    rows = '<tr><td><p>Oak<p>boat<td>1<br>2<tr><td><td><a href="x">Pine</a>' * 2
    record = read(f"<table><thead><tr><th>Name<th>Count<tbody>{rows}</table>", filename=filename)
    assert record.text == "Name\tCount" + "\nOak boat\t1; 2\n\tPine" * 2


def test_a_table_that_lays_out_the_page_is_not_a_row():
    record = read(f'<table><tr><td><a href="/">Home</a><td><h2>Tides</h2>{paragraphs("a", "b")}</table>')
    assert openings(record) == ["Tides", "a", "b"]


def test_headings_give_sections():
    record = read("<p>Hello.<h2>Ebb</h2><p>Out.<h2>Flood</h2><p>In.")
    sections = [(part.kind, part.name, record.text[part.start : part.end]) for part in record.segments]
    assert sections == [("section", "Ebb", "Ebb\n\nOut."), ("section", "Flood", "Flood\n\nIn.")]


def test_shadow_roots_are_content_but_other_templates_and_hidden_elements_are_not():
    record = read("""<x-card><template shadowrootmode="open"><p>Shadow</p></template></x-card><template>No</template>
        <p style="DISPLAY: none">No<p style="visibility: hidden">No<p hidden="until-found">Folded""")
    assert record.text == "Shadow\n\nFolded"


def test_folded_panels_are_content():
    record = read('<p>Oars<div role="tabpanel" hidden>Ash</div><div class="accordion-body" style="display:none">2 m')
    assert record.text == "Oars\n\nAsh\n\n2 m"


def test_a_listing_of_titles_keeps_them():
    items = "".join(f'<li><a href="{n}">What the harbour master said on day {n}</a>' for n in range(20))
    assert read(f"<h1>Archive</h1><div>{PROSE[:90]}</div><div>{PROSE[:44]}</div><ul>{items}").text.count("said") == 20


def test_items_named_like_adverts_are_content_when_they_make_the_page():
    items = "".join(f'<div class="promo">{paragraphs(name)}</div>' for name in "abcd")
    assert openings(read(f"<p>Offers</p>{items}")) == ["Offers", *"abcd"]


def test_a_text_that_waits_for_a_script_to_show_it_is_read():
    assert openings(read(f'<div style="visibility: hidden">{paragraphs(*"abcde")}</div>')) == list("abcde")


def test_a_hidden_wrapper_of_most_of_the_page_is_read_unless_it_is_a_dialog():
    wrapped = f'<p>Free delivery on all orders<div {{}} style="display: none">{paragraphs(*"abcde")}<p hidden>No</div>'
    assert PROSE[:40] in read(wrapped.format("class=gate")).text
    assert "No" not in read(wrapped.format("class=gate")).text.split()
    assert read(wrapped.format("class=terms-modal")).text == "Free delivery on all orders"
    assert "Draft" not in read(f"{paragraphs(*'abcdefgh')}<div hidden>Draft {paragraphs(*'vwxyz')}</div>").text


@pytest.mark.parametrize("name", ["class=a-expander-content", "class=toggle__content", "id=readMore3"])
def test_what_a_button_unfolds_is_content(name):
    assert read(f'<p>Oars<div {name} style="display:none">Ash').text == "Oars\n\nAsh"


PIECES = [
    "words ", "<div>", "</div>", "<p class=caption>", "<nav>" + "menu " * 50, "</nav>", "<div hidden>", "<pre>", "<br>",
    "<a href=a>", "</a>", "<img src=i>", "<span data-full=f.jpg>", "<svg><a href=s></a></svg>", "<script>x</script>",
    "<!-- c -->", "<video><source src=v></video>", "<span class=editsection><a href=e>edit</a></span>", "<table><td>",
    "<template shadowrootmode=open><a href=t>t</a></template>", "<select><option data-url=/o>o</select>",
]  # fmt: skip


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_the_walk_notes_what_a_pass_over_all_elements_would(pieces):
    def telling(elements):
        return [node.mem_id for node, tag, attributes in elements if attributes and "hidden" not in attributes]

    page = parse("<title>T</title><link rel=next href=n>" + "".join(pieces))
    assert telling(lay_out(page, is_web_page=True).notable) == telling(notable_in(page.root))


def test_nesting_deeper_than_python_recurses():
    assert read("<div>" * 2000 + "Deep").text == "Deep"


def test_links_have_roles_and_resolve_against_the_base():
    record = read("""<base href="/m/"><link rel="canonical" href="c"><link rel="stylesheet" href="s.css">
        <link rel="alternate" type="application/rss+xml" href="rss"><meta http-equiv="Refresh" content="0; URL='r'">
        <a href="p"><img src="i.png" alt="A gull"></a><a href="d" download>Get</a><a href="http://[bad">x</a>
        <a href="javascript:go()">x</a><video poster="v.jpg"><source src="v.mp4"><track src="v.vtt"></video>
        <audio><source src="a.mp3"></audio><iframe src="f"></iframe><object data="o.pdf"></object>""")
    assert {link.url.removeprefix("https://example.org/m/"): link.role for link in record.links} == {
        "c": "canonical", "rss": "feed", "r": "refresh", "p": "link", "i.png": "image", "d": "download",
        "v.jpg": "image", "v.mp4": "video", "v.vtt": "track", "a.mp3": "audio", "f": "frame", "o.pdf": "embed",
    }  # fmt: skip
    assert [link.text for link in record.links if link.text] == ["A gull", "A gull", "Get"]


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div>',
        "<app-root></app-root><noscript>Turn scripts on.<img src=pixel.gif></noscript>",
        "<div>Loading…</div>",
        f'<h1>Shop</h1><p>Our range:</p><ul id="items"></ul><footer>{PROSE}</footer>',
    ],
)
def test_a_shell_needs_rendering_until_it_is_rendered(body):
    record = read(body + SCRIPT)
    assert (record.status, record.error.code) == ("partial", "needs_rendering")
    assert read(body + SCRIPT, rendered=True).status == "ok"


@pytest.mark.parametrize(
    "markup",
    [
        '<div id="root"></div>',
        '<div id="root"></div><script type="application/json">{}</script>',
        f"<h1>Contact</h1><p>Call the harbour office.</p>{SCRIPT}",
        f'<h1>Gulls</h1><img src="gull.jpg">{SCRIPT}',
        f'<p>{PROSE}</p><div id="widget"></div>{SCRIPT}',
    ],
)
def test_a_static_page_is_not_a_shell(markup):
    assert read(markup).status == "ok"


TAGS = ["div", "p", "a href=x", "pre", "table", "td", "nav", "article", "h1", "li", "div class=menu", "button"]


@given(st.lists(st.sampled_from([*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), " word "])))
def test_any_tag_soup_gives_text_exactly_when_it_has_words(pieces):
    record = read("".join(pieces))
    words = (record.text or "").split()
    assert record.status == "ok"
    assert set(words) == ({"word"} if " word " in pieces else set())
    assert len(words) <= pieces.count(" word ")


@pytest.mark.parametrize(("span", "gap"), [("2", "\t\t"), (" 3 ", "\t\t\t"), ("0", "\t"), ("x", "\t"), ("9999", "\t")])
def test_a_cell_that_spans_columns_keeps_the_next_in_its_place(span, gap):
    assert read(f'<table><tr><td colspan="{span}">Total<td>9<td colspan=2>kg</table>').text == f"Total{gap}9\tkg"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<span>Oak boat</span><span>Sale</span><b><i>$9</i></b>", "Oak boat Sale $9"),
        ("<span>B</span><span>oat</span> <b>20</b><b>24</b> <b>U</b><b>K</b> i<b>Boat</b>", "Boat 2024 UK iBoat"),
        ("<pre><span>boat.</span><span>Row</span></pre>", "boat.Row"),
    ],
)
def test_neighbouring_elements_are_parted_only_between_words(markup, text):
    assert read(markup).text == text


def test_a_frame_left_open_in_noscript_does_not_swallow_the_page():
    assert read('<body><noscript><iframe src="count" /></noscript><p>Oars</p>').text == "Oars"


def test_a_collapsed_panel_is_content():
    assert read('<p>Oars<div class="collapse" style="display: none">Ash</div>').text == "Oars\n\nAsh"


@pytest.mark.parametrize("tag", ["footer", "dialog"])
def test_wordy_small_print_does_not_displace_a_page_of_short_lines(tag):
    lines = "".join(f"<div>Oak rowing boat, model {n}</div>" for n in range(50))
    text = read(f"<div>{lines}</div><{tag}><div>{paragraphs(*'abcdef')}</div></{tag}>").text
    assert (text.count("Oak rowing boat"), "tide" in text) == (50, False)


def test_a_listing_in_an_articles_body_keeps_its_linked_names():
    card = '<div><div><a href="{0}">The oak rowing boat, model {0}</a></div><p>Built at the yard on quay {0}</div>'
    record = read(f'<div class="entry-content"><p>{PROSE}</p>{"".join(map(card.format, range(30)))}</div>')
    assert record.text.count("oak rowing boat") == 30


def test_posts_lose_their_badges():
    post = '<div class="comment"><div class="meta">Joined in May</div><div>{}</div></div>'
    assert openings(read("".join(post.format(paragraphs(name)) for name in "abcd"))) == list("abcd")


@pytest.mark.parametrize("name", ["review", "overlay", "cart-drawer", "upsell"])
def test_a_product_loses_what_is_laid_around_it(name):
    product = f'<meta property="og:type" content="product">{paragraphs("a", "b")}'
    assert openings(read(f'{product}<div class="{name}">{paragraphs("c")}</div>')) == ["a", "b"]


@pytest.mark.parametrize("price", ["£{}", "{},50 €", "{}"])
def test_a_menu_keeps_every_name_and_price(price):
    dishes = {dish: price.format(at) for at, dish in enumerate(["Soup", "Crab cakes", "Kippers", "Apple pie"], 5)}
    items = "".join(
        f"<div class=menu-item><h3>{dish}</h3><p>{dish} with bread and butter from the farm, and a salad on the side."
        f"</p><span class=menu-item-price>{cost}</span></div>"
        for dish, cost in dishes.items()
    )
    record = read(
        f"<nav><a href=/>Home</a></nav><main><h1>Lunch</h1><p>{PROSE}</p><div class=menu>{items}</div></main>"
    )
    assert {*dishes, *dishes.values()} <= set(record.text.splitlines())
