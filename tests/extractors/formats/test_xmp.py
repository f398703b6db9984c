from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.xmp import read_xmp
from mediacrawl_extractors.model import new_record


def packet(elements, attributes=""):
    return (
        '<?xpacket begin=""?><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xap="http://ns.adobe.com/xap/1.0/"'
        f' {attributes}>{elements}</rdf:Description></rdf:RDF><?xpacket end="w"?>\0\0'
    ).encode()


def read(data, title=None):
    record = new_record("file")
    record.title = title
    read_xmp(data, record)
    return record


TITLES = '<rdf:li xml:lang="de">Ebbe</rdf:li><rdf:li xml:lang="x-default">Ebb</rdf:li>'
FULL = packet(f"<dc:title><rdf:Alt>{TITLES}</rdf:Alt></dc:title>", 'xap:CreateDate="2004-03"')


def test_elements_and_attributes_fill_only_what_is_lacking():
    record = read(FULL)
    assert (record.title, record.created) == ("Ebb", "2004-03")
    assert record.raw == {"dc:title": ["Ebb", "Ebbe"], "xmp:CreateDate": "2004-03"}
    assert read(FULL, title="Own").title == "Own"


def test_a_placeholder_is_no_title():
    assert read(packet("<dc:title>Untitled</dc:title>")).title is None


@given(st.integers(0, len(FULL)))
def test_a_packet_that_is_cut_short_gives_all_or_is_refused(size):
    with suppress(Corrupt):
        assert read(FULL[:size]).raw == (read(FULL).raw if size else {})


def test_a_licence_among_the_rights_beats_a_notice():
    def licence(statement):
        rights = f'xmlns:r="http://ns.adobe.com/xap/1.0/rights/" r:WebStatement="{statement}"'
        return read(packet("", rights)).license, read(packet("<dc:rights>(c) Bo</dc:rights>", rights)).license

    by = "https://creativecommons.org/licenses/by/4.0/"
    assert licence(by) == (by, by)
    assert licence("https://example.org/terms") == ("https://example.org/terms", "(c) Bo")
