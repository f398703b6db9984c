import pytest

from tests.extractors.zipped_files import records_of, zipped

PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>Tides</dc:title><dc:creator>Ann</dc:creator><dc:date>2004</dc:date></metadata>
<manifest><item id="b" href="b.xhtml" media-type="application/xhtml+xml"/>
<item id="a" href="a%201.xhtml" media-type="application/xhtml+xml"/>
<item id="c" href="c.png" media-type="image/png" properties="cover-image"/></manifest>
<spine><itemref idref="a"/><itemref idref="b"/></spine></package>"""
PARTS = {
    "META-INF/container.xml": '<container><rootfile full-path="book/p.opf"/></container>',
    "book/p.opf": PACKAGE,
    "book/b.xhtml": '<html><body><h1>Flow</h1><a href="a.xhtml">back</a> <a href="https://example.org">out</a></body></html>',
    "book/a 1.xhtml": '<html><head><title/><script src="s.js"/></head><body><h1>Ebb</h1><p>Café</p></body></html>',
    "book/c.png": b"picture",
}


def read(parts):
    return records_of(zipped("application/epub+zip", parts))[0]


def test_chapters_follow_the_spine():
    record = read(PARTS)
    assert (record.status, record.title, record.authors, record.created) == ("ok", "Tides", ["Ann"], "2004")
    assert record.text == "Ebb\n\nCafé\n\nFlow\n\nback out"
    assert [segment.name for segment in record.segments] == ["Ebb", "Flow"]
    assert [link.url for link in record.links] == ["https://example.org/"]
    assert [asset.role for asset in record.assets] == ["cover"]


def test_a_lost_chapter_is_partial():
    record = read({name: part for name, part in PARTS.items() if name != "book/a 1.xhtml"})
    assert (record.status, record.text) == ("partial", "Flow\n\nback out")


@pytest.mark.parametrize(
    ("algorithm", "names", "status"),
    [
        ("http://www.idpf.org/2008/embedding", ["font.otf"], "ok"),
        ("http://www.w3.org/2001/04/xmlenc#aes128-cbc", ["a%201.xhtml", "b.xhtml"], "encrypted"),
        ("http://www.w3.org/2001/04/xmlenc#aes128-cbc", ["a%201.xhtml"], "partial"),
    ],
)
def test_only_locked_chapters_count_as_encryption(algorithm, names, status):
    entries = "".join(
        f'<EncryptedData><EncryptionMethod Algorithm="{algorithm}"/>'
        f'<CipherReference URI="book/{name}"/></EncryptedData>'
        for name in names
    )
    assert read(PARTS | {"META-INF/encryption.xml": f"<encryption>{entries}</encryption>"}).status == status


@pytest.mark.parametrize(
    ("item", "contents"),
    [
        ('properties="nav"', '<nav epub:type="toc"><a href="b.xhtml#top">Flow</a><a href="b.xhtml#end">End</a></nav>'),
        (
            'media-type="application/x-dtbncx+xml"',
            '<ncx><navPoint><navLabel><text>Flow</text></navLabel><content src="b.xhtml"/></navPoint></ncx>',
        ),
    ],
)
def test_a_chapter_without_a_heading_is_named_as_the_contents_name_it(item, contents):
    package = PACKAGE.replace("<manifest>", f'<manifest><item id="n" href="n" {item}/>')
    chapter = "<html><head><title>Tides</title></head><body><p>Water</p></body></html>"
    record = read(PARTS | {"book/p.opf": package, "book/n": contents, "book/b.xhtml": chapter})
    assert [segment.name for segment in record.segments] == ["Ebb", "Flow"]


def test_the_main_title_need_not_come_first():
    main = '<dc:title id="t">Ebb</dc:title><meta refines="#t" property="title-type">main</meta></metadata>'
    assert read(PARTS | {"book/p.opf": PACKAGE.replace("</metadata>", main)}).title == "Ebb"


def test_a_translator_or_an_illustrator_is_no_author():
    others = """<dc:creator id="t">Tom</dc:creator><meta refines="#t" property="role">trl</meta>
        <dc:creator xmlns:opf="http://www.idpf.org/2007/opf" opf:role="ill">Bo</dc:creator></metadata>"""
    assert read(PARTS | {"book/p.opf": PACKAGE.replace("</metadata>", others)}).authors == ["Ann"]
