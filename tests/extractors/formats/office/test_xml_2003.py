"""The single XML files of Word and Excel."""

import base64
import io
import zipfile

from tests.extractors.formats.office.ooxml_files import paragraph, record_of, run, word_file
from tests.extractors.formats.office.test_docx import code, field
from tests.extractors.formats.office.test_office_blocks import formatted

WORDS = field(code("PAGE"), run("7")) + formatted(" not", "<w:vanish/>") + formatted(" old", "<w:strike/>")


def test_word_2003_xml_is_read_as_word_shows_it():
    def change(kind, content):
        return f'<aml:annotation w:type="Word.{kind}" aml:author="Bo">{content}</aml:annotation>'

    document = f"""<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml" xmlns:o="o"
      xmlns:aml="http://schemas.microsoft.com/aml/2001/core" xmlns:v="urn:schemas-microsoft-com:vml">
    <o:DocumentProperties><o:Title>Lease</o:Title></o:DocumentProperties>
    <w:lists><w:listDef w:listDefId="0"><w:lvl w:ilvl="0"><w:start w:val="2"/><w:nfc w:val="1"/>
      <w:lvlText w:val="%1."/></w:lvl></w:listDef><w:list w:ilfo="1"><w:ilst w:val="0"/></w:list></w:lists>
    <w:styles><w:style w:styleId="H"><w:name w:val="heading 1"/></w:style></w:styles>
    <w:body><w:p><w:pPr><w:pStyle w:val="H"/></w:pPr>{run("Terms")}</w:p>
      <w:p>{WORDS}{change("Deletion", run("gone"))}<w:r><w:footnote>{paragraph("Yearly")}</w:footnote></w:r></w:p>
      <w:p><w:pPr><w:listPr><w:ilfo w:val="1"/></w:listPr></w:pPr>
        <w:hlink w:dest="https://example.org/">{run("Site")}</w:hlink>
        <w:r>{change("Comment", paragraph("Why"))}</w:r></w:p>
      <w:p><w:pict><w:binData w:name="wordml://1.png">eA==</w:binData>
        <v:shape alt="Plan"><v:imagedata src="wordml://1.png"/></v:shape></w:pict></w:p>
      <w:sectPr><w:hdr>{paragraph("Draft")}</w:hdr></w:sectPr></w:body></w:wordDocument>"""
    record = record_of(document.encode(), "lease.doc")
    assert (record.status, record.kind, record.title, record.hidden) == ("ok", "document", "Lease", "not")
    assert record.text.split("\n\n") == ["Terms", "7 ~~old~~[1]", "II. Site", "Plan", "[1] Yearly", "Bo: Why", "Draft"]
    assert (record.blocks[0].kind, [link.url for link in record.links]) == ("heading", ["https://example.org/"])


def test_a_flat_package_is_read_as_the_zipped_one():
    zipped = zipfile.ZipFile(io.BytesIO(word_file(f"<w:p>{WORDS}</w:p>")))
    contents = {name: f"<p:xmlData>{zipped.read(name).decode()}</p:xmlData>" for name in zipped.namelist()}
    contents["word/embeddings/a.txt"] = f"<p:binaryData>{base64.b64encode(b'Annex').decode()}</p:binaryData>"
    parts = "".join(f'<p:part p:name="/{name}">{content}</p:part>' for name, content in contents.items())
    flat = f'<p:package xmlns:p="http://schemas.microsoft.com/office/2006/xmlPackage">{parts}</p:package>'
    record = record_of(flat.encode(), "a.xml")
    assert (record.status, record.text, record.hidden) == ("ok", "7 ~~old~~", "not")


WORKBOOK = """<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
  xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Styles>
  <Style ss:ID="old"><Font ss:StrikeThrough="1"/></Style><Style ss:ID="older" ss:Parent="old"/>
  <Style ss:ID="tick"><Font ss:FontName="Wingdings"/></Style>
  <Style ss:ID="id"><NumberFormat ss:Format="&quot;ID-&quot;@"/></Style>
  <Style ss:ID="none"><NumberFormat ss:Format=";;;"/></Style></Styles>
<Worksheet ss:Name="S"><Table><Column ss:StyleID="id"/><Column ss:Index="3" ss:Span="1" ss:Hidden="1"/>
  <Row><Cell><Data ss:Type="String">7a</Data></Cell><Cell ss:StyleID="older"><Data ss:Type="Number">48</Data></Cell>
    <Cell ss:StyleID="tick"><Data ss:Type="String">ü</Data></Cell>
    <Cell ss:StyleID="none"><Data ss:Type="Number">9</Data></Cell></Row>
  <Row ss:Span="1" ss:Hidden="1"/>
  <Row ss:Hidden="1"><Cell ss:Index="2"><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40"
    ><S>500</S> <B>750</B></ss:Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def test_a_workbook_has_fonts_text_formats_and_hidden_rows():
    record = record_of(WORKBOOK.encode(), "a.xls")
    assert (record.text, record.hidden) == ("S\n\nID-7a\t~~48~~\t✓\n\t~~500~~ 750", "D1: 9")
    assert "**750**" in record.markdown()
    assert record.raw["sheets"] == [
        {"name": "S", "state": "visible", "hidden_rows": ["2:4"], "hidden_columns": ["C:D"]}
    ]


def test_a_formula_without_a_result_is_given_as_written():
    record = record_of(WORKBOOK.replace("</Table>", '<Row><Cell ss:Formula="=2*3"/></Row></Table>').encode(), "a.xls")
    assert (record.status, record.text.splitlines()[-1]) == ("partial", "=2*3")
