import io
import zipfile

from tests.extractors.formats.office.ooxml_files import record_of, relationships, xml

MASTER = """<Shapes><Shape ID="5"><Text>Process</Text><Shapes>
    <Shape ID="6"><Text>Label</Text></Shape>
    <Shape ID="7"><Cell N="HideText" V="1"/><Text>Spare</Text></Shape>
</Shapes></Shape></Shapes>"""


def drawing(*pages):
    entries = "".join(f'<Page Name="Plan {at}"><Rel r:id="r{at}"/></Page>' for at in range(len(pages)))
    files = {
        "[Content_Types].xml": '<Types><Override PartName="/visio/document.xml" '
        'ContentType="application/vnd.ms-visio.drawing.main+xml"/></Types>',
        "_rels/.rels": relationships(("document", "visio/document.xml")),
        "visio/document.xml": "<VisioDocument/>",
        "visio/_rels/document.xml.rels": relationships(("pages", "pages.xml"), ("masters", "masters.xml")),
        "visio/pages.xml": xml("Pages", entries),
        "visio/_rels/pages.xml.rels": relationships(*(("page", f"page{at}.xml") for at in range(len(pages)))),
        "visio/masters.xml": xml("Masters", '<Master ID="2"><Rel r:id="r0"/></Master>'),
        "visio/_rels/masters.xml.rels": relationships(("master", "master.xml")),
        "visio/master.xml": xml("MasterContents", MASTER),
        **{f"visio/page{at}.xml": xml("PageContents", f"<Shapes>{page}</Shapes>") for at, page in enumerate(pages)},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return record_of(buffer.getvalue(), "plan.vsdx")


def test_pages_are_segments_and_links_are_listed():
    link = '<Section N="Hyperlink"><Row><Cell N="Address" V="https://example.org/"/></Row></Section>'
    record = drawing("<Shape><Text><cp/>Page <fld>1</fld>\n</Text></Shape>", f"<Shape>{link}<Text>Go</Text></Shape>")
    assert (record.status, record.text, record.document.pages) == ("ok", "Page 1\n\nGo", 2)
    assert [(each.number, each.name) for each in record.segments] == [(1, "Plan 0"), (2, "Plan 1")]
    assert [(link.url, link.text) for link in record.links] == [("https://example.org/", "Go")]


def test_text_comes_from_the_master_unless_replaced_or_hidden():
    group = '<Shape Master="2"><Shapes><Shape MasterShape="6"/><Shape MasterShape="7"/><Shape/></Shapes></Shape>'
    record = drawing(group + '<Shape Master="2"><Text>Own</Text></Shape><Shape Master="2"><Text/></Shape>')
    assert record.text == "Process\n\nLabel\n\nOwn"


def test_a_damaged_page_leaves_the_others():
    record = drawing("<Shape>", "<Shape><Text>Whole</Text></Shape>")
    assert (record.status, record.text) == ("partial", "Whole")
