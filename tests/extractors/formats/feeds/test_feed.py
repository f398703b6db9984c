import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source

SITE = "https://example.org/"
NAMESPACES = """xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:m="http://search.yahoo.com/mrss/"
    xmlns:p="https://podcastindex.org/namespace/1.0" xmlns:atom="http://www.w3.org/2005/Atom" """


def read(markup, encoding="utf-8"):
    return extract(Source("feed", data=markup.encode(encoding), url=SITE + "feed"))[0]


def rss(content):
    return f'<rss version="2.0" {NAMESPACES}><channel><title>Talks</title>{content}</channel></rss>'


def roles(record):
    return {link.url.removeprefix(SITE): link.role for link in record.links}


def test_a_podcast_gives_its_episodes_with_their_context():
    record = read(
        rss("""<language>en-gb</language><managingEditor>a@example.org (Ann Roy)</managingEditor>
        <atom:link rel="next" href="?page=2"/><atom:link rel="self" href="feed"/><i:image href="cover.jpg"/>
        <item><title>Tides</title><link>one</link><pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>
        <description><![CDATA[<p>Ebb &amp; <a href="flow">flow</a></p>]]></description><enclosure url="1.mp3"/>
        <p:transcript url="1.json" type="application/json"/><p:transcript url="1.vtt" type="text/vtt"/></item>""")
    )
    assert (record.status, record.kind, record.title, record.authors) == ("ok", "feed", "Talks", ["Ann Roy"])
    assert (record.text, [segment.name for segment in record.segments]) == ("Tides\n\nEbb & flow", ["Tides"])
    assert roles(record) == {
        "feed?page=2": "feed", "cover.jpg": "image", "one": "link", "flow": "link", "1.mp3": "audio",
        "1.vtt": "track", "1.json": "track",
    }  # fmt: skip
    episode = next(link for link in record.links if link.role == "audio")
    assert (episode.text, episode.date, episode.track) == ("Tides", "2024-03-05T10:00:00+00:00", SITE + "1.vtt")


def test_a_group_gives_one_rendition():
    renditions = "".join(f'<m:content url="{height}.mp4" height="{height}"/>' for height in (360, 1080, 720))
    assert roles(read(rss(f"<item><m:group>{renditions}</m:group></item>"))) == {"1080.mp4": "video"}


def test_atom_with_a_base_and_xhtml():
    record = read("""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><title>Log</title>
        <author><name>Bo</name><email>bo@example.org</email></author><entry><title>One</title><link href="1"/>
        <link rel="enclosure" href="1.pdf"/><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
        <p>First</p><p>Second</p></div></content></entry></feed>""")
    assert (record.authors, record.text) == (["Bo"], "One\n\nFirst\n\nSecond")
    assert roles(record) == {"blog/1": "link", "blog/1.pdf": "download"}


@pytest.mark.parametrize("namespace", ["http://purl.org/rss/1.0/", "http://my.netscape.com/rdf/simple/0.9/"])
def test_rdf_feeds(namespace):
    record = read(f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{namespace}">
        <channel><title>Old</title></channel><item><title>One</title><link>1</link></item></rdf:RDF>""")
    assert (record.title, record.text, roles(record)) == ("Old", "One", {"1": "link"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_common_slips_lose_nothing(encoding):
    item = "<item><title>Café & th&eacute; < 5</title><link>p?a=1&copy=2</link></item>"
    record = read(f'\n <?xml version="1.0" encoding="{encoding}"?>{rss(item)}', encoding)
    assert (record.status, record.text, roles(record)) == ("ok", "Café & thé < 5", {"p?a=1&copy=2": "link"})


def test_a_feed_cut_short_is_partial():
    record = read(rss("<item><title>One</title></item><item><title>Two</title></item>")[:-30])
    assert (record.status, record.segments[0].name) == ("partial", "One")


def test_entities_are_not_resolved():
    record = read('<!DOCTYPE rss [<!ENTITY word "hidden">]>' + rss("<item><title>&word;</title></item>"))
    assert (record.error.code, record.text) == ("entities", "&word;")


@given(st.lists(st.sampled_from(["&", "&amp;", "&nbsp;", "&what;", "< ", "a", ";", "\x0b", "é"])))
def test_no_slip_in_one_item_costs_the_next(pieces):
    record = read(rss(f"<item><title>{''.join(pieces)}</title></item><item><link>2</link></item>"))
    assert (record.status, roles(record)) == ("ok", {"2": "link"})


def test_a_channels_credits_hold_for_files_without_their_own():
    feed = """<rss xmlns:media="http://search.yahoo.com/mrss/"><channel><title>Port</title>
        <media:credit>Ann Roy</media:credit><media:license href="https://a.test/by"/>
        <item><media:content url="https://a.test/1.jpg" medium="image"/></item>
        <item><media:content url="https://a.test/2.mp3"/><media:credit>Bo Li</media:credit></item></channel></rss>"""
    record = extract(Source("feed", feed.encode()))[0]
    facts = [(link.facts.authors, link.facts.license) for link in record.links]
    assert facts == [(["Ann Roy"], "https://a.test/by"), (["Bo Li"], "https://a.test/by")]


def test_content_resolves_against_its_own_base_or_else_its_page():
    picture = "&lt;img src='a.jpg'&gt;"
    items = f"""<item><link>/one/</link><description>{picture}</description></item>
        <item xml:base="two/"><link>post</link><description xml:base="media/">{picture}</description></item>"""
    assert list(roles(read(rss(items)))) == ["one/", "one/a.jpg", "two/post", "two/media/a.jpg"]


def test_an_item_keeps_its_words_and_its_date_after_a_warning_from_php():
    warning = "<br />\n<b>Notice</b>:  No index in <b>/a.php</b> on line <b>3</b><br />\n<?xml version='1.0'?>"
    item = """<item xmlns:t="http://purl.org/dc/terms/" xmlns:x="urn:x"><title>The &lt;img&gt; tag</title>
        <guid>/one</guid><pubDate>soon</pubDate><t:modified>2020-01-02</t:modified>
        <description>Add ?a=1&amp;copy=2 &amp;amp; wait</description><x:list><x:item/></x:list></item>"""
    record = read(warning + rss(item))
    assert (record.status, record.text, len(record.segments)) == ("ok", "The <img> tag\n\nAdd ?a=1&copy=2 & wait", 1)
    assert [(link.url, link.date) for link in record.links] == [(SITE + "one", "2020-01-02")]


def test_html_that_was_pasted_in_unescaped_is_read_whole():
    record = read(rss('<item><description>One<br>two <img src="a.jpg?w=1&h=2"> three</description></item>'))
    assert (record.status, record.text.split()) == ("ok", ["One", "two", "three"])
    assert roles(record) == {"a.jpg?w=1&h=2": "image"}


def test_a_json_feed_is_read_as_any_other():
    record = read(r"""{"version": "https:\/\/jsonfeed.org\/version\/1.1", "title": "Talks", "next_url": "?page=2",
        "authors": [{"name": "Ann Roy"}], "items": [{"id": 1, "url": "one", "title": "Tides", "image": "1.jpg",
        "content_html": "<p>Ebb &amp; flow</p>", "content_text": "Ebb and flow", "date_published": "2024-03-05",
        "attachments": [{"url": "1", "mime_type": "audio/mpeg"}]}, {"content_text": "Use <br> here"}, null]}""")
    assert (record.status, record.kind, record.title, record.authors) == ("ok", "feed", "Talks", ["Ann Roy"])
    assert record.text == "Tides\n\nEbb & flow\n\nUse <br> here"
    assert roles(record) == {"feed?page=2": "feed", "one": "link", "1": "audio", "1.jpg": "image"}
    facts = next(link.facts for link in record.links if link.role == "audio")
    assert (facts.title, facts.created, facts.authors) == ("Tides", "2024-03-05", ["Ann Roy"])


def test_an_item_without_a_link_may_be_at_its_id():
    record = read(rss(f'<item><guid isPermaLink="false">{SITE}?p=8</guid><image><url>a.jpg</url></image></item>'))
    assert [(link.url, link.guessed) for link in record.links] == [(SITE + "?p=8", True), (SITE + "a.jpg", False)]


def test_old_atom_may_hold_base64():
    assert read('<feed><entry><title mode="base64">QWNpZHM=</title></entry></feed>').text == "Acids"


def test_opml_links_to_its_feeds():
    record = read('<opml><body><outline text="Tides" xmlUrl="t.xml" htmlUrl="t/"/></body></opml>')
    assert roles(record) == {"t.xml": "feed", "t/": "link"}
