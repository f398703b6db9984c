from datetime import datetime

import docx

from tests.extractors.formats.office.ooxml_files import paragraph, record_of, relationships, saved, word_file, xml


def test_core_properties_fill_the_record():
    document = docx.Document()
    core = document.core_properties
    core.title, core.author, core.subject, core.keywords = "Tides", "Ng, Ann; Bo Li", "A survey", "sea, moon; time"
    core.created = datetime(2020, 3, 4, 5, 6, 7)
    record = record_of(saved(document), "a.docx")
    assert (record.title, record.description, record.created) == ("Tides", "A survey", "2020-03-04T05:06:07+00:00")
    assert (record.authors, record.keywords) == (["Ng, Ann", "Bo Li"], ["sea", "moon", "time"])
    assert record.raw["core"]["subject"] == "A survey"
    assert "Application" in record.raw["app"]


def test_custom_properties_are_kept_and_no_title_is_invented():
    parts = {
        "_rels/.rels": relationships(("officeDocument", "/WORD/Document.xml"), ("custom-properties", "custom.xml")),
        "custom.xml": '<Properties><property name="Client"><lpwstr>Acme</lpwstr></property></Properties>',
    }
    record = record_of(word_file(paragraph("Body"), parts=parts), "a.docx")
    assert (record.text, record.title, record.authors, record.raw) == ("Body", None, [], {"custom": {"Client": "Acme"}})


def test_a_truncated_file_is_corrupt():
    record = record_of(word_file(paragraph("Body"))[:-60], "a.docx")
    assert (record.status, record.error.code) == ("error", "corrupt")


def test_a_part_that_expands_too_far_is_refused():
    assert record_of(word_file(" " * 25_000_000), "a.docx").error.code == "too_large"
    assert record_of(word_file(" " * 50_000), "a.docx", max_size=20_000).error.code == "too_large"


def test_a_lost_part_makes_the_record_partial():
    record = record_of(word_file(paragraph("Body"), [("footnotes", "gone.xml")]), "a.docx")
    assert (record.status, record.text) == ("partial", "Body")
    assert "gone.xml" in record.error.message


def test_unresolved_entities_make_the_record_partial():
    main = '<!DOCTYPE d [<!ENTITY e "x">]>' + xml("w:document", f"<w:body>{paragraph('a&e;b')}</w:body>")
    record = record_of(word_file("", parts={"word/document.xml": main}), "a.docx")
    assert (record.status, record.text) == ("partial", "ab")
