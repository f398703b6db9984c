import pytest

from mediacrawl.store.old_formats.mail import mail_from_raw
from mediacrawl_extractors import Mail, Record, Source, extract


def stored(raw, kind="email"):
    return Record(id="1", source="a", kind=kind, raw=raw)


def test_it_gives_what_the_reader_gives_now():
    data = (
        b"From: a@a.test\nTo: =?utf-8?q?M=C3=BCller=2C_Jo?= <m@a.test>, b@a.test\nTo: c@a.test\nCc: d@a.test\n"
        b"Message-ID: <2@a.test>\nIn-Reply-To: <1@a.test>\n\nHello"
    )
    [record] = extract(Source("a.eml", data, filename="a.eml"))
    expected = Mail(["Müller, Jo <m@a.test>", "b@a.test", "c@a.test"], ["d@a.test"], [], "<2@a.test>", "<1@a.test>")
    expected.sender = "a@a.test"
    assert mail_from_raw(stored(record.raw)) == record.mail == expected


def test_outlooks_table_fills_what_the_headers_lack():
    raw = {
        "headers": {"to": "Ann <a@a.test>"},
        "to": [{"name": "Ann", "address": "/O=A/CN=ANN"}],
        "bcc": [{"name": "Bo", "address": "b@a.test"}, {"name": None, "address": "c@a.test"}],
    }
    assert mail_from_raw(stored(raw)) == Mail(["Ann <a@a.test>"], [], ["Bo <b@a.test>", "c@a.test"])


@pytest.mark.parametrize("raw", [{"headers": "redacted", "to": 3}, {"headers": {"to": None}, "cc": ["x", {}]}])
def test_what_a_hook_left_is_skipped(raw):
    assert mail_from_raw(stored(raw)) == Mail()


def test_other_records_get_none():
    assert mail_from_raw(stored({"headers": {"to": "a@a.test"}}, "html")) is None
    assert mail_from_raw(stored({})) is None
