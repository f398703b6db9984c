import base64

from tests.extractors.formats.office.word_files import doc_file, records_of

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "drawing")
)
PICTURE = "<drawing:image><office:binary-data>QUJD</office:binary-data></drawing:image>"


def flat(kind, body):
    return (
        f'<office:document {NAMESPACES} office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        '<office:meta><title xmlns="http://purl.org/dc/elements/1.1/">Tides</title></office:meta>'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    ).encode()


def test_text_has_its_properties_and_objects_but_no_picture_data():
    inner = base64.b64encode(doc_file(body=["Inner\r"])).decode()
    held = f"<drawing:object-ole><office:binary-data>{inner}</office:binary-data></drawing:object-ole>"
    data = flat("text", f"<text:p>Ebb</text:p><drawing:frame>{held}{PICTURE}</drawing:frame>")
    record, child = records_of(data, "a.xml")
    assert (record.status, record.kind, record.title, record.text) == ("ok", "document", "Tides", "Ebb")
    assert child.text == "Inner"


def test_a_spreadsheet_has_rows_even_when_cut_short():
    cells = "<table:table-cell><text:p>7</text:p></table:table-cell>" * 2
    data = flat("spreadsheet", f'<table:table table:name="S"><table:table-row>{cells}</table:table-row></table:table>')
    for content, status in ((data, "ok"), (data[:-30], "partial")):
        (record,) = records_of(content, "a.fods")
        assert (record.status, record.kind, record.text) == (status, "spreadsheet", "S\n\n7\t7")
