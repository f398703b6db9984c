import base64
from email.header import Header
from email.message import EmailMessage
from email.utils import formataddr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.model import Mail
from tests.extractors.zipped_files import records_of

HEAD = b"From: Ann <ann@example.org>\nMIME-Version: 1.0\n"


def read(data):
    return records_of(data, "mail.eml")


def message(subject, body):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = subject, "Zoë <z@example.org>", "Tue, 3 Mar 2020 10:00:00 +0100"
    mail.set_content(body)
    return mail


def multipart(subtype, *parts):
    return HEAD + b"Content-Type: multipart/%s; boundary=b\n\n--b\n%s\n--b--\n" % (subtype, b"\n--b\n".join(parts))


def test_body_and_children():
    inner = message("Inner", "Forwarded")
    inner.add_attachment("Deep text", filename="ü.txt")
    mail = message("Grüße", "See the HTML version")
    mail.add_alternative('<p>Hello <a href="https://example.org/">there</a></p>', subtype="html")
    mail.add_attachment(inner)
    outer, child, grandchild = read(mail.as_bytes())
    assert (outer.title, outer.authors, outer.created) == ("Grüße", ["Zoë"], "2020-03-03T10:00:00+01:00")
    assert (outer.text, outer.links[0].url) == ("Hello there", "https://example.org/")
    assert (child.title, child.text, grandchild.text, grandchild.parent) == (
        "Inner",
        "Forwarded",
        "Deep text",
        child.id,
    )
    assert grandchild.source.endswith("ü.txt")


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("us-ascii", "utf-8", "Grüße"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "안녕하세요"),
        ("koi8-r", "koi8-r", "Привет"),
        ("unknown-8bit", "utf-8", "Grüße aus Köln"),
    ],
)
def test_charsets_as_mailers_label_them(label, encoding, text):
    [record] = read(HEAD + f"Subject: {text}\nContent-Type: text/plain; charset={label}\n\n{text}".encode(encoding))
    assert (record.title, record.text) == (text, text)


@settings(max_examples=40)
@given(st.lists(st.text("abü語_?", min_size=1, max_size=9), min_size=1, max_size=12).map(" ".join))
def test_subjects_survive_encoding(subject):
    encoded = Header(subject, "utf-8").encode()
    assert read(HEAD + f"Subject: {encoded}\n\n".encode())[0].title == subject


@pytest.mark.parametrize(
    ("data", "status", "text"),
    [
        (multipart(b"mixed", b"\nOne", b"\nTwo"), "ok", "One\n\nTwo"),
        (multipart(b"alternative", b"\nPlain", b"Content-Type: text/html\n\n<p></p>"), "ok", "Plain"),
        (multipart(b"signed", b"\nSigned", b"Content-Type: application/pgp-signature\n\nx"), "ok", "Signed"),
        (multipart(b"mixed", b"\nCut")[:-7], "partial", "Cut"),
        (multipart(b"encrypted", b"\nx"), "encrypted", None),
        (HEAD + b"Content-Type: application/pkcs7-mime\n\nx", "encrypted", None),
        (HEAD + b"\n-----BEGIN PGP MESSAGE-----\nx\n-----END PGP MESSAGE-----\n", "encrypted", None),
        (HEAD + b"Content-Type: text/plain; format=flowed\n\nOne \nline", "ok", "One line"),
    ],
)
def test_structures(data, status, text):
    [record] = read(data)
    assert (record.status, record.text) == (status, text)


def test_an_attached_message_in_base64():
    inner = base64.encodebytes(message("Inner", "Forwarded").as_bytes())
    _, child = read(multipart(b"mixed", b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + inner))
    assert (child.title, child.text) == ("Inner", "Forwarded")


def test_a_saved_page():
    page = (
        b'Content-Type: text/html\nContent-Location: https://example.org/a/\n\n<title>Page</title><a href="b">Next</a>'
    )
    [record] = records_of(
        multipart(b"related", page).replace(b"Ann <ann@example.org>", b"<Saved by Blink>"), "page.mht"
    )
    assert (record.title, record.authors, record.links[0].url) == ("Page", [], "https://example.org/a/b")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('"Doe, Jane" <j@a.test>,\n b@a.test', ["Doe, Jane <j@a.test>", "b@a.test"]),
        ("Doe, Jane <j@a.test>, Roe, Al <r@a.test>", ["Doe, Jane <j@a.test>", "Roe, Al <r@a.test>"]),
        ("=?utf-8?q?M=C3=BCller,_Jo?= <m@a.test>", ["Müller, Jo <m@a.test>"]),
        ("Zoë <z@a.test>", ["Zoë <z@a.test>"]),
        ("a@a.test; b@a.test;", ["a@a.test", "b@a.test"]),
        ("Ann Lee; Bo Ek", ["Ann Lee", "Bo Ek"]),
        ("root, admin, a@a.test", ["root", "admin", "a@a.test"]),
        ("Crew: a@a.test, Bo <b@a.test>;", ["a@a.test", "Bo <b@a.test>"]),
        ("undisclosed-recipients:;", []),
        ("a@a.test (Ann, at home)", ["Ann, at home <a@a.test>"]),
        ("\"'a@a.test'\" <a@a.test>", ["a@a.test"]),
        ('"Ann <a@a.test>, b@a.test', ["Ann <a@a.test>", "b@a.test"]),
        ("a@a.test\nTO: b@a.test, a@a.test", ["a@a.test", "b@a.test"]),
    ],
)
def test_recipients(header, expected):
    assert read(HEAD + f"To: {header}\n\nHello".encode())[0].mail.to == expected


def test_copies_and_ids():
    headers = b"Cc: c@a.test\nBcc: d@a.test\nMessage-Id: 2@a.test\nIn-Reply-To: Your mail of Monday\n <1@a.test>\n\nHi"
    assert read(HEAD + headers)[0].mail == Mail([], ["c@a.test"], ["d@a.test"], "<2@a.test>", "<1@a.test>")


@settings(max_examples=50)
@given(st.lists(st.text('ab ,;:<>()@é"\\', min_size=1).map("A{}z".format), min_size=1, max_size=4))
def test_recipients_are_read_as_the_standard_library_writes_them(names):
    pairs = [(" ".join(name.split()), f"{number}@a.test") for number, name in enumerate(names)]
    [record] = read(HEAD + f"To: {', '.join(map(formataddr, pairs))}\n\nHello".encode())
    assert record.mail.to == [f"{name} <{address}>" for name, address in pairs]
