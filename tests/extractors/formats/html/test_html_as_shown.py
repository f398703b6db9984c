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
        ("<style>.n{margin-right:1em}</style><p>(<u class=n>10</u>) <u class=n>11</u>oars", "(10) 11 oars"),
        ('<p>oar<u style="margin-left:1px">ed</u><u style="margin-left:.5em">11</u>', "oared 11"),
        ("<style>.error{display:none} p .error{display:block}</style><u class=error>a</u><p><u class=error>b", "b"),
        ('<ul><li><span class="tick-circle"></span>Eggs<li><i class="fa fa-check"></i>Milk', "Eggs\n✓ Milk"),
        ('<p style="visibility:hidden">a <b>b <u style="visibility: visible">c</u></b> d</p><p>e', "c\n\ne"),
        ('<p style="visibility:hidden;position:fixed;top:-9999px"><u style="visibility:visible">a</u></p>b', "b"),
        ("<style>.w:before{content:'Don\\2019t; ever:'}</style><p class=w>moor", "Don’t; ever: moor"),
        (
            "<style>u:after{content:' (sold)'} .f u:after{content:none}</style><p><u>a</u><p class=f><u>b",
            "a (sold)\n\nb",
        ),
        ("<style>p:before{content:'chevron_right'} p:after{content:'Tip';opacity:0}</style><p>a", "a"),
        ("<style>p:hover:after{content:'Tip'} pre:before{content:'Shell'}</style><p>a<pre>b</pre>", "a\n\nb"),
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


def test_a_text_that_a_script_has_begun_to_show_is_whole():
    record = page(f'<div style="visibility:hidden"><p style="visibility:visible">{"Tides turn. " * 20}<p>The end</div>')
    assert (record.text[-7:], record.hidden) == ("The end", None)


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


def test_a_book_imports_sheets_and_leaves_those_for_print():
    links = '<link rel="stylesheet" href="c/s.css"/><link rel="stylesheet" media="print" href="p.css"/>'
    parts = PARTS | {
        "book/a 1.xhtml": f'<html><head>{links}</head><body><p>a <span class="c">b</span></p></body>',
        "book/b.xhtml": "<p/>",
        "book/c/s.css": '@import url("t.css");',
        "book/c/t.css": '@import "s.css"; .c { text-decoration: line-through }',
        "book/p.css": "p { display: none }",
    }
    assert extract(Source("b", zipped("application/epub+zip", parts), filename="b.epub"))[0].text == "a ~~b~~"


@pytest.mark.parametrize(
    ("address", "text"),
    [
        ("./Old%20mill_files/s.css", "Was ~~9~~"),
        ("other/s.css", "Was 9"),
        ("Old mill_files/../other/s.css", "Was 9"),
        ("Old mill_files/elsewhere.css", "Was 9"),
        ("Old mill_files/gone.css", "Was 9"),
    ],
)
def test_a_saved_page_has_the_sheets_of_its_own_folder(tmp_path, address, text):
    for folder in ("Old mill_files", "other"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "s.css").write_text(".old { text-decoration: line-through }")
    (tmp_path / "Old mill_files/elsewhere.css").symlink_to(tmp_path / "other/s.css")
    (path := tmp_path / "Old mill.html").write_text(f'<link rel=stylesheet href="{address}"><p>Was <u class=old>9')
    assert extract(Source("page", path=bytes(path), filename=path.name))[0].text == text


def test_a_page_saved_as_one_file_has_its_sheets():
    saved = (
        b"MIME-Version: 1.0\nSubject: Mill\nContent-Type: multipart/related; boundary=b\n\n"
        b"--b\nContent-Type: text/html\nContent-Location: https://a.test/mill\n\n"
        b'<link rel=stylesheet href="/s.css"><link rel=stylesheet href="cid:t@a"><p>Was <u>9</u><q>not</q>\n'
        b"--b\nContent-Type: text/css\nContent-Location: https://a.test/s.css\n\nu { text-decoration: line-through }\n"
        b"--b\nContent-Type: text/css\nContent-Location: cid:t@a\n\nq { display: none }\n--b--\n"
    )
    record = extract(Source("page", saved, filename="mill.mhtml"))[0]
    assert (record.text, record.hidden) == ("Was ~~9~~", "not")


@pytest.mark.parametrize("read", [page, mail])
@pytest.mark.parametrize(
    ("markup", "is_hidden"),
    [
        ('<span style="color:#FFF"><b>not</b></span>', True),
        ("<font color=white>not</font>", True),
        ('<div style="background:rgb(0, 0, 0)"><span style="color:black">not</span></div>', True),
        ('<table bgcolor="#123456"><tr><td style="color:#123456">not</table>', True),
        ('<table bgcolor="#123456"><tr><td style="color:white">not</table>', False),
        ('<table background="sea.jpg"><tr><td style="color:white">not</table>', False),
        ('<div style="background:#fff url(sea.jpg)"><span style="color:#fff">not</span></div>', False),
        ('<span style="color:white;background-color:white;background:navy">not</span>', False),
        ('<span style="color:none;background:none">not</span>', False),
        ('<span style="color:white;position:absolute">not</span>', False),
        ('<span style="color:white"><a href="https://a.test/">not</a></span>', False),
        ('<style>.b{background:navy}</style><div class=b><span style="color:white">not</span></div>', False),
        ('<link rel=stylesheet href="https://a.test/s.css"><span style="color:white">not</span>', False),
    ],
)
def test_text_in_the_colour_of_its_background(read, markup, is_hidden):
    record = read(f"<div>It is {markup} due</div>")
    assert (" ".join(record.text.split()), record.hidden) == (
        ("It is due", "not") if is_hidden else ("It is not due", None)
    )


def test_what_lies_behind_a_feeds_item_is_not_known():
    assert feed('<p>It is <span style="color:white">not</span> due</p>').text == "It is not due"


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


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("A <span class=tooltip>keel<span class=tooltiptext>Its spine</span></span> broke", "A keel broke"),
        ("A <span>keel<span role=tooltip>Its spine</span></span> broke", "A keel broke"),
        ("<p>A <span class=tooltip-text title='Its spine'>keel</span> broke", "A keel broke"),
        ("<style>.t{display:none} b:hover .t{display:block}</style><b>keel<span class=t>Spine</span></b>", "**keel**"),
        ("<p x-cloak x-show=isSent>Thank you<p x-cloak x-show=open>An answer", "An answer"),
        ("<div class=w-form-done>Thank you</div>Write to us", "Write to us"),
        ("Go <i class=icon aria-hidden=true>\ue901</i> <b class=g-symbols aria-hidden=true>east</b> on", "Go on"),
        ("<code style='white-space:pre'>if a:\n\n  b()</code>", "```\nif a:\n\n  b()\n```"),
        ("<p>2020<i class=material-icons>timer</i>5 min<svg></svg><span>ago</span><svg></svg>.", "2020 5 min ago."),
        (
            "<style>.c:after{content:attr(data-credit)}</style><p class=c data-credit=Ann><p class=c data-credit=Bob>",
            "Ann\n\nBob",
        ),
        (f"<div role=dialog><div style=display:none>{'We use cookies. ' * 90}</div></div>Closed", "Closed"),
        ("<pre><button>a()</button><button>Copy</button></pre>", "```\na()\n```"),
        ("<p><code>a()<br>b()</code>", "```\na()\nb()\n```"),
        ("<p>5 <font face=Symbol>m</font>m <span style='font-family:Wingdings'>J</span>", "5 μm ☺"),
        ("<span>Mon</span><span>9</span> <b>note</b><sup>1</sup>", "Mon 9 **note**¹"),
        ("<table><tr><td>By<td><ul><li>Bo Li<li>Al Roy</ul></table>", "| By | Bo Li; Al Roy |\n| --- | --- |"),
        ("<div role=table><p role=row><span role=cell>a</span><span role=cell>b</div>", "| a | b |\n| --- | --- |"),
        ("<ol><li><table><tr><td>a<td>b</table></ol>", "- 1\\.\n\n  | a | b |\n  | --- | --- |"),
        ("So <span class=MathJax><nobr>pi</nobr></span><script type=math/tex>p_i</script>.", "So $p_i$."),
        ("<span class=MathJax><nobr>x</nobr><span><math><mi>x</mi></math></span></span>", "$x$"),
        ("<p><script type='math/tex; mode=display'>% <![CDATA[\na+b %]]></script>", "$$a+b$$"),
        ("So <span data-formula=x^2><svg focusable=false><g><g data-mml-node=math /></g></svg></span>", "So $x^2$"),
        ("So <img src='/svg.latex?x^2' alt='x^2'>.", "So $x^2$."),
        ("So <mjx-container><mjx-math><mjx-c class=mjx-c1D465></mjx-c></mjx-math></mjx-container>.", "So x."),
    ],
)
def test_tooltips_icons_listings_and_formulas(markup, markdown):
    record = page(markup)
    assert (record.markdown(), record.status) == (markdown, "ok")


def test_a_formula_that_is_only_drawn_is_reported():
    signs = "<g data-mml-node=msup><path data-c=1D465 /><path data-c=32 /></g>"
    record = page(f"So <mjx-container><svg><g>{signs}</g></svg></mjx-container>.")
    assert (record.text, record.status) == ("So x2.", "partial")


def test_a_short_text_that_a_script_unveils_is_read():
    words = "The pier is closed until May. " * 4
    assert words.strip() in page(f"<h1>Pier</h1><div style=visibility:hidden>{words}</div><script>go()</script>").text


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=/30/a.jpg><canvas></canvas><img data-src=/a.jpg>",
        "<img src=/a.jpg data-src=/a-60x40.jpg>",
    ],
)
def test_a_blurred_copy_is_no_figure(markup):
    assert page(markup).markdown() == "![](/a.jpg)"


RADIO, CODE = "<input type=radio name=size checked>", "<pre>if a:\n  b</pre>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<style>.x span{display:block}</style><p class=x><u><span>58</span>PHOTOS</u>", "58 PHOTOS"),
        ("<style>p.x>b{float:left}</style><p class=x>on<b>11</b> pi<span>er</span><p>to<b>day", "on 11 pier\n\ntoday"),
        ("<p>Reviews<span class=sr-only>same page</span>.", "Reviews same page."),
        ("<style>.n{display:inline} @media all{.n{display:none}}</style><p class=n>a<p>b", "b"),
        ("<p>Follow <span class=icon-span aria-hidden=true><svg></svg>port_news</span>now", "Follow port_news now"),
        ("<p><u>vegan<svg></svg></u><u>quick</u>", "vegan quick"),
        pytest.param(f"<p>Tides<div style=display:none>{'PGRpdiBj' * 200}</div>", "Tides", id="encoded data"),
        (f"<form>{RADIO}S {RADIO}M</form><form>{RADIO}L</form>", "☐ S ☒ M\n\n☒ L"),
        ("<input type=checkbox class=toggle checked>Milk <input type=checkbox name=toggle>Tea", "☒ Milk ☐ Tea"),
        (
            "<style>p .dropdown-list, .fade{visibility:hidden}</style><p><u class=dropdown-list>a</u><p class=fade>b",
            "b",
        ),
        ("<style>.dropdown{visibility:hidden} .dropdown.on{visibility:visible}</style><p class='dropdown on'>a", "a"),
        (
            "<table><tr><td>Crew<td><p>Anne Roy<p>Bo Li<p>and others.<p>Ask</table>",
            "Crew\tAnne Roy; Bo Li and others. Ask",
        ),
        ("<table><tr><th><p>Net<p>Price<th>Tax<tr><td>1<td>2</table>", "Net Price\tTax\n1\t2"),
        (f"<table><tr><td>Name<td>Code<tr><td>x<td>{CODE}</table>", "Name\tCode\nx\tif a: ↵   b"),
        (f"<table><tr><td>x<td>{CODE}<tr><td>y<td>{CODE}</table>", "x\n\nif a:\n  b\n\ny\n\nif a:\n  b"),
    ],
)
def test_values_stay_apart_and_controls_are_as_shown(markup, text):
    assert page(markup).text == text


def counted(style):
    return (
        f"<style>ol{{list-style:none}} .a li:before{{content:{style}}}</style><ol class=a><li>a<ol><li>b</ol><li>c</ol>"
    )


@pytest.mark.parametrize(
    ("markup", "items"),
    [
        ("<ul class=lst-kix_a-0><li>a</ul><ul class='c lst-kix_a-1'><li>b</ul>", [(1, None), (2, None)]),
        ("<ul><li aria-level=1>a<ul><li aria-level=2>b</ul><li aria-level=2>c</ul>", [(1, None), (2, None), (2, None)]),
        (
            "<ol><li>a<li class=ql-indent-1>b<li>c<li data-list=bullet>d</ol>",
            [(1, "1."), (2, "a."), (1, "2."), (1, None)],
        ),
        ("<ol><li style=list-style-type:upper-roman>a<li type=a>b</ol>", [(1, "I."), (1, "b.")]),
        (counted('"(" counter(n, lower-alpha) ")"'), [(1, "a."), (2, "a."), (1, "b.")]),
        (counted('counters(n, ".") " "'), [(1, "1."), (2, "1.1."), (1, "2.")]),
    ],
)
def test_items_have_the_depth_and_number_that_are_shown(markup, items):
    assert [(block.level, block.marker) for block in page(markup).blocks] == items


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<b aria-hidden=true>$4<sup>.95</sup>/month</b> <span class=sr-only>$4.95 a month</span>", "$4.95/month"),
        ("<b aria-hidden=true>★★</b> <span class=sr-only>Two stars</span>", "★★ Two stars"),
        ("<b aria-hidden=true>$495</b><span class=sr-only>$4.95</span>", "$495 $4.95"),
        ("<span class=counter-number data-duration=20 data-to-value=240>0</span>+ berths", "240+ berths"),
        ("<span class=counter data-id=7>0</span> berths", "0 berths"),
        ("<p>A <span role=tooltip>keel</span> of <span><span role=tooltip>oak</span></span>", "A keel of oak"),
        ("<span>Fare</span><span>₩900</span>", "Fare ₩900"),
        ("<ol><li data-list=checked>Milk</ol>", "☒ Milk"),
    ],
)
def test_a_value_is_given_once_as_a_reader_sees_it(markup, text):
    assert page(markup).text == text


def point(number, content):
    return f"<table><tr><td><p>{number}<td>{content}</table>"


def host(shadow, children):
    return f"<x-card><template shadowrootmode=open>{shadow}</template>{children}</x-card>"


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        (
            point("(a)", f"<p>ships:</p>{point('•', 'tugs')}") + point("(b)", "boats"),
            "- (a) ships:\n  - tugs\n- (b) boats",
        ),
        ("<table><tr><td>1.<td>Anne<td>9</table>", "| 1. | Anne | 9 |\n| --- | --- | --- |"),
        (
            "<table><tr><td><td><td colspan=2>2025<td><tr><td>Tax<td><td>€<td>(6<td>)"
            "<tr><td>Net<td><td colspan=2>9<td></table>",
            "|  | 2025 |\n| --- | --- |\n| Tax | €(6) |\n| Net | 9 |",
        ),
        ("<table><tr><th>Sign<th>Rate<tr><td>€<td>1.1</table>", "| Sign | Rate |\n| --- | --- |\n| € | 1.1 |"),
        ("<p>In 1931<span class=sidenote>Or later.</span> it fell", "In 1931 \\[Or later.\\] it fell"),
        (host("<p><slot name=a>No</slot> <slot></slot> <slot name=b>go</slot>", "may<u slot=a>You</u>"), "You may go"),
        (host(host("<slot></slot> two", "<slot></slot>"), host("one <slot></slot>", "or")), "one or two"),
    ],
)
def test_what_is_laid_out_by_tables_margins_or_slots_reads_as_it_is_shown(markup, markdown):
    assert page(markup).markdown() == markdown


def cloaked(words):
    return f"<a class=__cf_email__ href=/x data-cfemail=07{bytes(b ^ 7 for b in words.encode()).hex()}>[hidden]</a>"


POPUP = "<style>.p{%s} .p:not(.on){display:none} .p.on{display:block}</style>A keel<span class=p> of oak</span> broke"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (f"Get {cloaked('kit@2.1')}, <code>{cloaked('git@a.test')}</code>", "Get kit@2.1, git@a.test"),
        (f"Ask {cloaked('anne@a.test')} or <b class=__cf_email__ data-cfemail=x>Bo</b>", "Ask [hidden] or Bo"),
        (f"<pre>ssh {cloaked('git@a.test')}</pre>", "ssh git@a.test"),
        ("<p><img src=t.png alt=T>HE pier", "THE pier"),
        ("<div><img class=drop-cap src=w.png alt=W></div> <p>WHEN it fell", "WHEN it fell"),
        ("<div class=dropcap>“N</div><p>obody knew", "“Nobody knew"),
        ("<p><img src=q.png alt=Q>Who knew?", "Who knew?"),
        (POPUP % "position:absolute", "A keel broke"),
        (POPUP % "color:red", "A keel of oak broke"),
    ],
)
def test_words_that_a_script_a_picture_or_a_sheet_would_complete(markup, text):
    assert page(markup).text == text


@pytest.mark.parametrize("sheet", ["", "<style>u{display:none}</style>"])
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("On <span class='hidden sm:inline'>Monday</span><span class=sm:hidden>Mon</span>", "On Monday"),
        ("<span class=d-md-none>a</span><span class='d-md-none d-lg-block'>b</span>", "b"),
        ("<p class='flex gap-2'><span>12</span><span>500</span>", "12 500"),
        ("<p class=flex><span>$</span><span>12</span>", "$12"),
        ("<span class=block>Roy</span>master<span class=ms-2>of</span>", "Roy master of"),
        ("<p class=whitespace-pre-line>a\nb", "a\nb"),
    ],
)
def test_the_classes_of_common_frameworks_need_no_sheet(sheet, markup, text):
    assert page(sheet + markup).text == text
