import numpy as np
import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.forest import Forest
from mediacrawl_extractors.formats.html.content.model import WEIGHTS, Model
from mediacrawl_extractors.formats.html.dom.parsing import MAX_DEPTH, parse
from mediacrawl_extractors.source import ReadOptions, Source

SENTENCE = "The pilots told the board that the north pier must be widened before the new ferry can berth in winter."
MENU = "".join(f'<li><a href="/{n}">Department number {n}</a>' for n in range(20))


def prose(count, opening="Item"):
    return "".join(f"<p>{opening} {n}. {SENTENCE} {SENTENCE}</p>" for n in range(count))


def read(markup, filename="page.html", **options):
    return extract(Source("page", markup.encode(), filename=filename), ReadOptions(**options))[0]


BLOG = f"""<!doctype html><title>Pier works | Port News</title><header><p>News of the port</p></header>
    <nav><ul>{MENU}</ul></nav><main><article><h1>Pier works</h1>{prose(4)}</article>
    <section id="comments"><h2>Replies</h2><ol class="comment-list"><li class="comment">{prose(6, "Reply")}</ol>
    <form><label>Your name</label><button>Send</button></form></section></main>
    <aside><h2>Weather</h2><p>Calm until Friday.</p></aside><footer><p>Printed in Leith</p></footer>"""


@pytest.mark.parametrize("beside", ['<p><a href="/x">Open</a></p>', "<img src=/a.png>", ""])
def test_a_short_line_that_ends_main_is_kept(beside):
    markup = f'<nav>{MENU}</nav><main>{prose(2)}<div id="root"><p>Level 123.45 cm</p>{beside}</div></main>'
    assert "Level 123.45 cm" in read(markup).text


def test_an_embedded_post_within_the_text_is_kept():
    post = '<div class="embed"><blockquote><p>Highlights <a href="/t">pic.example/BUPgYtgHaY</a></blockquote></div>'
    assert "Highlights" in read(f"<nav>{MENU}</nav><div class=x>{prose(4)}{post}{prose(4, 'More')}</div>").text


@pytest.mark.parametrize(("holder", "tag"), [("ul", "li"), ("div", "p")])
def test_a_list_is_not_kept_in_part(monkeypatch, holder, tag):
    items = ["40 ml of oil", "250 g of onions", "400 g of pumpkin", "220 ml of coconut milk", "A few nuts"]

    def chances(self, features):
        return np.array([0.95 if len(it.text) > 100 or it.text[0] == "2" else 0.05 for it in features.blocks])

    monkeypatch.setattr(Model, "chances", chances)
    listed = f"<{holder} class=y>{''.join(f'<{tag}>{item}</{tag}>' for item in items)}</{holder}>"
    text = read(f"<nav>{MENU}</nav><div class=x>{prose(6)}<div class=z>{listed}</div>{prose(1, 'End')}</div>").text
    assert [item for item in items if item in text] == items


def test_comments_are_kept_beside_the_text():
    record = read(BLOG)
    assert (record.text.count("Item"), record.comments.count("Reply "), record.title) == (4, 6, "Pier works")
    assert not any(word in record.text for word in ("Reply", "Department", "Weather", "Leith", "News of"))
    assert "Your name" not in record.comments


def test_the_whole_page_has_a_region_for_each_block():
    record = read(BLOG, whole_page=True)
    regions = {record.text[block.start : block.end][:12]: block.region for block in record.blocks}
    wanted = {"News of the ": "header", "Department n": "navigation", "Item 0. The ": "main"}
    wanted |= {"Reply 0. The": "comments", "Calm until F": "aside", "Printed in L": "footer"}
    assert {text: regions[text] for text in wanted} == wanted
    assert "- [Department number 19](/19)" in record.markdown()


@pytest.mark.parametrize("holder", ["<main>{}</main>", "<article>{}</article>", '<div role="main">{}</div>'])
@pytest.mark.parametrize(
    "part",
    [
        "<section><h2>Summary</h2><p>Kept, in short.</p></section>",
        '<section class="summary"><h2>Summary</h2><p>Kept, in short.</p></section>',
        '<aside class="footnote" role="note"><p>Kept as a note.</p></aside>',
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Kept dry.</p></div>',
        '<figure><img src="a.png"><figcaption>Kept boats</figcaption></figure>',
        '<h2>Further reading</h2><ul><li><a href="a">Kept survey</a><li><a href="b">Other survey</a></ul>',
        '<div class="tabs"><button role="tab">Kept tab</button><div role="tabpanel"><pre>make</pre></div></div>',
    ],
)
def test_what_is_inside_the_one_article_is_kept(holder, part):
    article = holder.format(f"<h1>Report</h1>{part}<section><h2>Findings</h2>{prose(20)}</section>{part}")
    assert read(f"<!doctype html><title>Report</title><nav><ul>{MENU}</ul></nav>{article}").text.count("Kept") == 2


def test_a_table_of_contents_is_left_out():
    entries = '<li><a href="#a">Entry one</a><li><a href="#b">Entry two</a>'
    text = read(f'<main><h1>Report</h1><div class="toc"><h2>Contents</h2><ul>{entries}</ul></div>{prose(4)}').text
    assert ("Entry" in text, "Contents" in text, text.count("Item")) == (False, False, 4)


def test_a_page_of_nothing_but_a_menu_has_it_as_its_text():
    assert read(f"<!doctype html><nav><ul>{MENU}</ul></nav>").text.count("Department") == 20


def test_a_menu_that_is_never_closed_does_not_take_the_page_with_it():
    assert read(f"<!doctype html><nav><ul>{MENU}</ul><h1>Report</h1>{prose(4)}").text.count("Item") == 4


@pytest.mark.parametrize("head", ["<title/>", '<script src="a.js"/>', "<style/>"])
@pytest.mark.parametrize("opening", ['<?xml version="1.0"?>', "<!doctype html>"])
def test_a_self_closed_element_does_not_swallow_the_page(opening, head):
    assert read(f"{opening}<html><head>{head}</head><body><p>Oars</p></body></html>").text == "Oars"


def test_a_page_saved_again_as_utf_8_is_read_as_that():
    assert read('<!doctype html><meta charset="gb2312"><p>北侧码头必须加宽</p>').text == "北侧码头必须加宽"


def test_endless_nesting_is_flattened_without_loss():
    page = parse("<div>word " * 16_000)
    last, depth = page.css("div")[-1], 0
    while (last := last.parent).tag == "div":
        depth += 1
    assert (depth + 1, page.body.text().count("word")) == (MAX_DEPTH, 16_000)


def test_the_forest_agrees_with_following_each_tree():
    random = np.random.default_rng(1)
    forest = Forest(
        random.integers(9, size=(7, 5)), random.integers(256, size=(7, 5), dtype=np.uint8), random.random((8, 5))
    )
    features = random.integers(256, size=(9, 30), dtype=np.uint8)

    def leaf(block, tree):
        place = 0
        for width in (1, 2, 4):
            split = width - 1 + place
            place += width * (features[forest.features[split, tree], block] > forest.thresholds[split, tree])
        return forest.leaves[place, tree]

    odds = np.array([sum(leaf(block, tree) for tree in range(5)) for block in range(30)])
    assert np.allclose(forest.chances(features), 1 / (1 + np.exp(-odds)))


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 1_000_000


def test_comments_stay_apart_from_a_post_that_is_shorter_than_they_are():
    record = read(f"""<title>Open today</title><main><h1>Open today</h1><div class=entry-content><p>{SENTENCE}</div>
        <div id=comments><ol><li class=comment>{prose(4, "Reply")}</ol></div></main>""")
    assert (record.text, record.comments.count("Reply")) == (f"Open today\n\n{SENTENCE}", 4)


def test_a_list_of_links_in_the_text_is_whole_although_each_item_is_wrapped():
    items = "".join(f'<li><div class=li><a href="/{n}">Chart {n}</a></div>' for n in range(40))
    record = read(f"<main><div class=page><h1>Charts</h1>{prose(3)}<h2>More</h2><ul>{items}</ul></div></main>")
    assert record.text.count("Chart ") == 40


def test_a_short_page_does_not_take_in_the_sites_header():
    record = read(
        "<header><h3>User tools</h3><a href=/r>Register</a></header><main><p>The pier is closed today.</main>"
    )
    assert ("Register" in record.text, "The pier is closed today." in record.text) == (False, True)


@pytest.mark.parametrize("name", ["sdfootnote1", "sdendnote1", "ftn1", "edn1"])
def test_the_notes_of_a_document_that_an_office_program_saved_are_kept(name):
    record = read(f'{prose(8)}<div id={name}><p><a href="#back">1</a>Minutes, page 4.</p></div>')
    assert (record.text.rpartition("\n")[2], record.blocks[-1].kind) == ("1 Minutes, page 4.", "note")


@pytest.mark.parametrize(("heading", "count"), [("Our services", 4), ("You may also like", 0)])
def test_a_grid_of_cards_stays_with_its_heading(heading, count):
    cards = "".join(f'<a class=card href="/{n}"><h3>Berth {n}</h3><p>All about it.</p></a>' for n in range(4))
    record = read(f"<main><h1>Port</h1>{prose(4)}<h2>{heading}</h2><div class=grid>{cards}</div></main>")
    assert record.text.count("Berth") == count


def test_the_labels_under_a_post_go_with_their_values():
    record = read(f"""<main><h1>Pier</h1><div class=entry-content>{prose(2)}</div><div class=columns><div class=group>
        <p>Posted<div class=post-date><time>March 5, 2024</time></div><p>in<div class=terms><a href=/n>News</a></div>
        </div><div class=group><p>by<div class=post-author>Ann Roy</div></div><div class=group><p>Tags:</div></div>""")
    assert record.text.endswith(SENTENCE)


def test_a_wikis_page_has_its_headline_and_no_stamp():
    stamp = "<div class=docInfo>port/mill.txt · Last modified: 2024/03/05 10:00 by ann</div>"
    record = read(f"<title>port:mill [Wiki]</title><h1>Wiki</h1><main><h1>The tide mill</h1>{prose(2)}{stamp}</main>")
    assert (record.title, record.modified[:10], record.text.endswith(SENTENCE)) == ("The tide mill", "2024-03-05", True)


@pytest.mark.parametrize(
    ("title", "part"),
    [
        ("Pier", "<p>We collect:<ul><li><span class=legal-text>Kept names</span></ul>"),
        ("Pier", "<h2>See also</h2><div class=div-col><ul><li><a href=/a>Kept</a></ul></div><h2>Notes</h2>"),
        ("Pier", "<blockquote><p>It will stand.</p><footer>Kept, engineer</footer></blockquote>"),
        ("Pier", f"<div class=entry><header><time>11:00</time><h2>Kept</h2></header>{prose(1, 'Live')}</div>"),
        ("Cookie policy", f"<div class=cookie-section><h2>What we set</h2>{prose(1, 'Kept')}</div>"),
    ],
)
def test_a_part_of_the_text_is_kept_whatever_its_name(title, part):
    markup = f"<title>{title}</title><nav>{MENU}</nav><main><h1>{title}</h1>{prose(2)}{part}{prose(2, 'More')}</main>"
    assert "Kept" in read(markup).text


def test_the_lead_is_kept_and_teasers_are_not():
    teasers = "".join(f'<h3><a href="/{n}">Another tale of the docks, part {n}</a></h3>' for n in range(3))
    record = read(f"""<title>Pier</title><article><h1>Pier</h1><p class=standfirst>The works will last all summer.</p>
        <div class=byline>By Anne Roy</div><div class=entry-content>{prose(3)}<h2>Keep reading</h2>{teasers}</div>""")
    assert "all summer" in record.text
    assert record.text.endswith(SENTENCE)


def test_a_long_notice_is_not_the_article():
    record = read(f"<title>Pier</title><div role=dialog>{prose(6, 'Notice')}</div><div><h1>Pier</h1>{prose(1)}</div>")
    assert (record.text.count("Item"), record.text.count("Notice")) == (1, 0)


def test_a_figure_within_the_text_keeps_its_label(monkeypatch):
    monkeypatch.setattr(Model, "chances", lambda _, it: np.where(it.size > 100, 0.95, 0.05))
    figures = "<div class=n><p>Berths<p>240</div><div class=m><p>Years<p>90+</div>"
    assert "Berths\n\n240\n\nYears\n\n90+" in read(f"<div class=x>{prose(4)}{figures}{prose(2, 'End')}</div>").text


def test_a_box_about_the_author_is_no_part_of_the_text():
    box = f"<div class=author-box><h4>About the author</h4><p>Anne Roy lives in Leith. {SENTENCE}</div>"
    text = read(f"<article><h1>Pier</h1>{prose(3)}{box}{prose(2, 'End')}</article>").text
    assert "End 1" in text
    assert "Anne Roy" not in text


def test_a_landing_page_keeps_the_links_that_look_like_buttons():
    hero = "<div class=hero><h1>Tidekit</h1><p>Predict the tide.<div><a class=button href=/start>Get started</a></div>"
    assert read(f"<nav>{MENU}</nav><main>{hero}</main>").text == "Tidekit\n\nPredict the tide.\n\nGet started"


@pytest.mark.parametrize(("line", "is_kept"), [("Length: 460 m", True), ("<a href=/x>Length: 460 m</a>", False)])
def test_a_box_of_facts_within_the_text_is_kept(monkeypatch, line, is_kept):
    monkeypatch.setattr(Model, "chances", lambda _, it: np.where(it.size > 100, 0.95, 0.05))
    box = f"<aside><h3>The pier</h3><ul><li>{line}<li>Opened: 1931</ul></aside>"
    assert ("Opened: 1931" in read(f"<article>{prose(4)}{box}{prose(2, 'End')}</article>").text) == is_kept


@pytest.mark.parametrize(
    ("is_free", "text", "status"),
    [
        ("false", prose(2), "partial"),
        ('"False"', f"{prose(9)}<p>{SENTENCE} It then…", "partial"),
        ("false", prose(9), "ok"),
        ("true", prose(2), "ok"),
    ],
    ids=["short", "broken off", "whole", "free"],
)
def test_the_teaser_of_a_paid_article_is_partial(is_free, text, status):
    stated = f'<script type="application/ld+json">{{"@type": "NewsArticle", "isAccessibleForFree": {is_free}}}</script>'
    assert read(f"{stated}<article><h1>Pier</h1>{text}</article>").status == status


def test_a_label_that_only_screen_readers_get_is_no_content(monkeypatch):
    monkeypatch.setattr(Model, "chances", lambda _, it: np.full(len(it.size), 0.95))
    text = read(f"<main>{prose(2)}<div><button><span class=sr-only>Compare</span></button></div><p>£4</main>").text
    assert text.endswith("winter.\n\n£4")
