"""Ticks, strikes, hidden words and code, in every holder of HTML."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source
from tests.extractors.formats.html.test_epub import PARTS
from tests.extractors.formats.html.test_html_blocks import book, feed, mail
from tests.extractors.zipped_files import zipped


def page(body, filename="a.html"):
    return extract(Source("page", body.encode(), filename=filename), ReadOptions(whole_page=True))[0]


@pytest.mark.parametrize("read", [page, mail, feed, lambda body: book(body)[0]])
def test_every_holder_keeps_strikes_ticks_and_hidden_words(read):
    record = read("""<style>.old { text-decoration: line-through } p .gone { display: none }</style>
        <p>The fee is <span style="display:none">not </span><span class="gone">ever </span><b>refundable</b>.</p>
        <p>Was <s>48</s> <span class="old">40</span>, now <i>36</i></p>
        <p>Pets: <input type="radio" checked=""/> Yes <input type="radio"/> No</p>""")
    assert record.markdown() == "The fee is **refundable**.\n\nWas ~~48 40~~, now *36*\n\nPets: ☒ Yes ☐ No"
    assert record.hidden == "not\never"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<span class="line-through">9</span> <del style="text-decoration:none">8</del>', "~~9~~ 8"),
        ("<del><p>a</p><p>b<br>c</p></del>", "~~a~~\n\n~~b~~\n~~c~~"),
        ("<pre>x = <del>1</del>2</pre>", "x = ~~1~~2"),
        ('a <span style="font-size:0">b</span> <i style="position:absolute;left:-9999px">c</i>', "a"),
        ('<div style="font-size:0"><p style="font-size:14px">a</p></div>', "a"),
        ("<style>.t{display:none} .t.on{display:block}</style><p class=t>a", "a"),
        ("<style>@media print{.t{display:none}} .u{display:none}</style><p class=t>a<p class=u>b", "a"),
        ("<style>.u{display:none}</style><p class=u style='display:block'>a<p class=u>b", "a"),
        ("<style>.m{display:none}@media(max-width:600px){.m{display:block}}</style><p class=m>a<p>b", "b"),
        ("<style>@media screen and (min-width:40em){.m{display:none}}</style><p class=m>a<p>b", "b"),
        ("<style>td.y:before{content:'\\2713'}</style><table><tr><td>a<td class=y></table>", "a\t✓"),
        ('<p><span style="float:left">“T</span>he end', "“The end"),
        ("<style>.n{float:right} p .d{float:left}</style><p>out<span class=n>80</span>on<b class=d>11", "out 80 on 11"),
        ("<p>Forgotten? <input type=checkbox checked style=display:none> </p>", "Forgotten?"),
        ("<dialog>a</dialog><dialog open>b</dialog><p popover>c", "b"),
        ("<table><tr><th>a<th>b<tr><td style=visibility:hidden>1<td>2</table>", "a\tb\n\t2"),
        ("<style>.l{display:block}</style><p><span class=l>one</span>two", "one two"),
        ('<p style="display:flex"><span>one</span><span>two</span>', "one two"),
        ("<style>.u{vertical-align:super}</style>10<span class=u>6</span>", "10⁶"),
        ("<style>ol ol{list-style-type:lower-alpha}</style><ol><li>x<ol><li>y</ol></ol>", "1. x\na. y"),
        ('<p style="white-space:pre-line">one\ntwo</p><p>He said <q>no</q>', "one\ntwo\n\nHe said “no”"),
        ("<div><div><input type=checkbox checked></div><div>Fridge</div></div>", "☒ Fridge"),
        ("<div><p>Fridge</p><input type=checkbox></div><p>Drains", "Fridge\n\n☐\n\nDrains"),
        ("<p><span role=checkbox aria-checked=true></span>Tea <input type=checkbox id=menu-toggle>", "☒ Tea"),
        ("Town: <input value=Leith> <select><option>1<option selected>2</select>", "Town: Leith 2"),
        (
            '<ul><li><i class="fa fa-times"></i><p>Phone</p><li><i class="fa fa-calendar-check"></i>Mail',
            "✗ Phone\nMail",
        ),
        ('har<span role="doc-pagebreak">12</span>bour <span class=pagenum>[Pg 13]</span>wall', "harbour wall"),
    ],
)
def test_text_is_as_shown(markup, text):
    assert page(markup).text == text


@pytest.mark.parametrize(
    ("icon", "text"),
    [
        ('<svg data-icon="mdi:close"><path/></svg>', "✗"),
        ('<svg><use href="#icon-check"/></svg>', "✓"),
        ('<i class="bi bi-check-circle-fill"></i>', "✓"),
        ('<span class="material-icons">close</span>', "✗"),
        ('<img src="/i/tick_green.png" alt="">', "✓"),
        ('<img src="1.png" alt="Sold out">', "Sold out"),
        ('<span aria-label="Partly"><svg></svg></span>', "Partly"),
        ("<svg><title>Soon</title></svg>", "Soon"),
        ('<i class="fa fa-lg fa-wifi"></i>', "wifi"),
        ("<input type=checkbox checked>", "☒"),
        ("<svg><path/></svg>", None),
    ],
)
def test_an_icon_that_is_a_cells_whole_content(icon, text):
    record = page(f"<table><tr><th>Room<th>Bath<tr><td>Attic<td>{icon}</table>")
    assert (record.tables()[0].rows[1][1], record.status) == (text or "", "ok" if text else "partial")


@pytest.mark.parametrize(
    "markup",
    [
        "<pre><code>cd a</code><code>  ls</code></pre>",
        '<pre><code><span class="line">cd a</span><span class="line">  ls</span></code></pre>',
        '<pre><span class="line">cd a</span>\n<span class="line">  ls</span></pre>',
        "<pre><span data-line><i>1</i>cd a</span><span data-line><i>2</i>  ls</span></pre>",
        '<pre><span class="select-none">1</span>cd a\n<span class="select-none">2</span>  ls</pre>',
        "<pre><code>cd a\n  ls</code><ul><li>1<li>2</ul></pre>",
        "<div><div><span>bash</span><button>Copy</button></div><div>1<br>2</div><pre>cd a\n  ls</pre></div>",
        '<div class="fragment"><div class="line">cd a</div>\n<div class="line">  ls</div></div>',
        '<div style="font-family:Consolas;white-space:pre"><div>cd a</div><div>  ls</div></div>',
    ],
)
def test_code_is_only_its_lines(markup):
    record = page(markup)
    assert (record.text, [block.kind for block in record.blocks]) == ("cd a\n  ls", ["code"])


def test_a_programs_output_is_no_gutter():
    assert page("<div><pre>print(1)\nprint(2)</pre><pre>1\n2</pre></div>").text.endswith("\n\n1\n2")


def test_each_tab_label_heads_its_panel():
    record = page("""<ul class="nav nav-tabs"><li><a href="#l">Linux</a><li><a href="#m">macOS</a></ul>
        <div><div class="tab-pane" id="l"><pre>apt</pre></div><div class=tab-pane id=m><pre>brew</pre></div></div>""")
    assert record.text.split("\n\n") == ["Linux", "apt", "macOS", "brew"]


def test_a_signature_is_code():
    record = page('<dl><dt class="sig sig-object">moor(<em>*boats</em>, to_wall=[])</dt><dd>Moors them.</dd></dl>')
    assert record.markdown() == "```\nmoor(*boats, to_wall=[])\n```\n\nMoors them."


def test_xhtml_keeps_its_cdata():
    body = "<script src='a'/><pre><![CDATA[if (a < b) p->x = <br/>;]]></pre>"
    assert page(body, "a.xhtml").text == book(body)[0].text == "if (a < b) p->x = <br/>;"


def test_a_books_own_sheet_is_applied():
    chapter = '<html><head><link rel="stylesheet" href="s.css"/></head><body><p>a <span class="c">b</span></p></body>'
    parts = PARTS | {"book/a 1.xhtml": chapter, "book/b.xhtml": "<p/>", "book/s.css": ".c { font-style: italic }"}
    assert extract(Source("b", zipped("application/epub+zip", parts), filename="b.epub"))[0].markdown() == "a *b*"


def test_a_pages_alt_text_is_in_its_markdown_alone():
    record = page('<p>See <a href="#fox">below</a><br>now</p><img src="https://a.test/f.jpg" alt="A fox">')
    assert record.text == "See below\nnow"
    assert record.markdown() == "See [below](#fox)  \nnow\n\n![A fox](https://a.test/f.jpg)"


def test_a_markdown_file_keeps_its_tasks_and_strikes():
    assert page("- [x] Buy ~~milk~~\n- [ ] Rest", "a.md").text == "☒ Buy ~~milk~~\n☐ Rest"


CSS = [*"{};:,>*()[]\\ ", ".a", "#b", "p", "@media x", "/*", "*/", "display:none", "display:block", "!important"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(CSS)).map("".join))
def test_no_sheet_makes_a_word_vanish(sheet):
    record = mail(f"<style>{sheet}</style><p class=a>one <span id=b>two</span></p>")
    assert f"{record.text or ''} {record.hidden or ''}".split() == ["one", "two"]
