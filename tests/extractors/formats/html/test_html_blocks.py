import base64
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.html.content.fragments import html_parts, text_of
from mediacrawl_extractors.source import ReadOptions, Source
from tests.extractors.formats.html.test_epub import PARTS
from tests.extractors.zipped_files import zipped

HEADERS = "From: ann@example.org\nSubject: Tides\nMIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n"


def mail(body, encoding="8bit"):
    data = f"{HEADERS}Content-Transfer-Encoding: {encoding}\n\n{body}".encode()
    return extract(Source("mail", data, filename="mail.eml"))[0]


def book(body, chapter="<html><body>{}</body></html>", **options):
    picture = io.BytesIO()
    Image.new("RGB", (60, 40)).save(picture, "PNG")
    parts = PARTS | {"book/a 1.xhtml": chapter.format(body), "book/b.xhtml": "<p/>", "book/p.png": picture.getvalue()}
    return extract(Source("book", zipped("application/epub+zip", parts), filename="b.epub"), ReadOptions(**options))


def feed(body):
    item = f"<item><description><![CDATA[{body}]]></description></item>"
    return extract(Source("feed", f"<rss><channel><title>Port</title>{item}</channel></rss>".encode()))[0]


@pytest.mark.parametrize("read", [mail, feed, lambda body: book(body)[0]])
def test_every_holder_of_html_gives_the_same_blocks(read):
    record = read("""<h2>Tides</h2>
        <p>See <a href="https://example.org/t">the <b>table</b></a> or <code>tide -n</code>.</p>
        <ol start="3"><li>Ebb<ul><li>Low</li></ul></li><li><p>Flood</p><p>It is quick.</p></li></ol>
        <blockquote><p>Wait.</p></blockquote><pre class="language-c">if (x)\n  go();</pre>
        <table><caption>Fares</caption><tr><th>Route</th><th>Fare</th></tr>
        <tr><td rowspan="2">Isle</td><td>14</td></tr><tr><td>6</td></tr></table>""")
    assert record.markdown() == (
        "## Tides\n\nSee [the **table**](https://example.org/t) or `tide -n`.\n\n3. Ebb\n   - Low\n4. Flood\n\n"
        "   It is quick.\n\n> Wait.\n\n```c\nif (x)\n  go();\n```\n\nFares\n\n"
        "| Route | Fare |\n| --- | --- |\n| Isle | 14 |\n| Isle | 6 |"
    )


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup> H<sub>2</sub>O, 1998<sup><a href=#n>2</a></sup>, 1<sup>st</sup>", "10⁶ H₂O, 1998², 1st"),
        ('10<span style="vertical-align: super">6</span> 1998<a class="footnote-reference">2</a>', "10⁶ 1998²"),
        ("<math><mfrac><mn>1</mn><mn>8</mn></mfrac></math> of it", "1/8 of it"),
        ('<span class="katex"><math><mi>x</mi></math><span class="katex-html">x</span></span>', "x"),
        ('Let <img class="math" src="a.png" alt="x^2"> be', "Let x^2 be"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol type=I><li value=4>a<li>b</ol><ol type=a start=27><li>c</ol>", "IV. a\nV. b\naa. c"),
        ('<h2>Use<a href="#use">¶</a><span class="mw-editsection">[edit]</span></h2>', "Use"),
        ('<pre><span class="linenos">1</span>a\n<span class="linenos">2</span>b</pre>', "a\nb"),
        ('<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\n b</pre></table>', "a\n b"),
        ('<pre class="line-numbers"><div>a = 1</div><div>b</div></pre>', "a = 1\nb"),
        ('<p>Of arms <span class="line-number">5</span>', "Of arms 5"),
        ("<label>Linux</label><label>macOS</label> <a href=a>one</a><a href=b>two</a>", "Linux macOS one two"),
        ("<table><tfoot><tr><td>c<td>d<tbody><tr><td rowspan=0>a<td>b<tr><td>e</table>", "a\tb\n\te\nc\td"),
        ("<table role=presentation><tr><td>a<td>b</table>", "a\n\nb"),
        ("<table><tr><td>a<td><table><tr><td>b<td>c</table></table>", "a\n\nb\tc"),
    ],
)
def test_text_keeps_its_meaning(markup, text):
    assert text_of(html_parts(markup)) == text


def test_notes_and_formulas_are_blocks_of_their_own():
    parts = html_parts('<math display="block"><msqrt><mn>2</mn></msqrt></math><aside role="doc-footnote"><p>So.')
    assert [(part.kind, part.latex) for part in parts] == [("formula", r"\sqrt{2}"), ("note", None)]


def test_a_books_pictures_become_children_with_their_captions():
    body = '<figure><img src="p.png" alt="Grey"/><figcaption>The lamp</figcaption></figure><img src="p.png"/>'
    record, picture = book(body, figures=True)
    assert (record.text, picture.description, picture.image.width) == ("The lamp", "The lamp", 60)
    assert len(book(body)) == 1


def test_a_mails_remote_pictures_are_not_listed():
    assert mail('<p>Hello <img src="https://example.org/open.gif">').links == []


def test_what_is_cut_is_partial():
    whole = "<html><body><p>The tide turned at noon.</p></body></html>"
    assert book("<p>The tide", chapter="<html><body>{}")[0].status == "partial"
    assert mail(whole[:25]).status == "partial"
    assert mail(base64.b64encode(b"The tide turned at noon.").decode()[:-3], "base64").status == "partial"
    assert mail(whole).status == mail(whole[:25] + "\n").status == "ok"


TAGS = "div p a pre table tr td th caption ol li sup figure figcaption h1 code br blockquote span img".split()  # noqa: SIM905


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*(f"<{tag} href=x>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), *[" w "] * 9])))
def test_no_word_is_lost_or_doubled_in_any_tag_soup(pieces):
    assert len(re.findall("w", text_of(html_parts("".join(pieces))))) == pieces.count(" w ")
