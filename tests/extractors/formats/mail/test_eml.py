import base64
from email.header import Header
from email.message import EmailMessage
from email.utils import formataddr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.mail.eml.headers import parse
from mediacrawl_extractors.formats.mail.eml.parts import SIGNED_DATA_OID
from mediacrawl_extractors.formats.mail.eml.transfer import content_of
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
        ("a@a.test b@a.test c@a.test", ["a@a.test", "b@a.test", "c@a.test"]),
        ("a@a.test\nTO: b@a.test, a@a.test", ["a@a.test", "b@a.test"]),
    ],
)
def test_recipients(header, expected):
    assert read(HEAD + f"To: {header}\n\nHello".encode())[0].mail.to == expected


def test_copies_and_ids():
    headers = b"Cc: c@a.test\nBcc: d@a.test\nMessage-Id: 2@a.test\nIn-Reply-To: Your mail of Monday\n <1@a.test>\n\nHi"
    expected = Mail([], ["c@a.test"], ["d@a.test"], "<2@a.test>", "<1@a.test>", sender="Ann <ann@example.org>")
    assert read(HEAD + headers)[0].mail == expected


@settings(max_examples=50)
@given(st.lists(st.text('ab ,;:<>()@é"\\', min_size=1).map("A{}z".format), min_size=1, max_size=4))
def test_recipients_are_read_as_the_standard_library_writes_them(names):
    pairs = [(" ".join(name.split()), f"{number}@a.test") for number, name in enumerate(names)]
    [record] = read(HEAD + f"To: {', '.join(map(formataddr, pairs))}\n\nHello".encode())
    assert record.mail.to == [f"{name} <{address}>" for name, address in pairs]


@pytest.mark.parametrize(
    ("header", "authors", "sender"),
    [
        ("Doe, Jane <j@a.test>", ["Doe, Jane"], "Doe, Jane <j@a.test>"),
        ("Shop: News <s@a.test>", ["Shop: News"], "Shop: News <s@a.test>"),
        ("a@a.test (Ann), b@a.test", ["Ann", "b@a.test"], "Ann <a@a.test>"),
        ("ann at a.test (Ann Berg)", ["Ann Berg"], "Ann Berg <ann@a.test>"),
        ("<Saved by Blink>", [], None),
    ],
)
def test_senders(header, authors, sender):
    [record] = read(f"From: {header}\nMIME-Version: 1.0\n\nHello".encode())
    assert (record.authors, record.mail.sender) == (authors, sender)


BASE64 = b"Content-Transfer-Encoding: base64\n\n"
FULL = "您的邮件无法投递因为收件人的邮箱已满请稍后再试"


@pytest.mark.parametrize(
    ("rest", "text"),
    [
        (BASE64 + b"T25lIA==\ndHdvIA==\ndGhyZWU=\n", "One two three"),
        (BASE64 + b"T25l\n\n____\nA list's footer\n", "One\n____\nA list's footer"),
        (b"Content-Transfer-Encoding: Quoted-Printable;\n\nO=\nn=65\n", "One"),
        (b"Subject: Broken\nin two\nContent-Type: text/html\n\n<p>One</p>\n", "One"),
        (b"Content-Type: text/plain; format=flowed\n\n> a \n> b \n From c \nd\n-- \ne\n", "> a b \nFrom c d\n-- \ne"),
        (b"Content-Type: text/plain; charset=iso-2022-jp\n\n\x1b$B-!|b66\x1b(B\n", "①髙橋"),
        (b"\n" + "会議です".encode("iso2022_jp"), "会議です"),
        (b"Content-Type: text/plain; charset=us-ascii\n\n" + FULL.encode("gbk"), FULL),
        (b'Content-Type: text/html; charset=iso-8859-1\n\n<meta charset="gbk">%s\n' % FULL.encode("gbk"), FULL),
        (b"Content-Type: message/disposition-notification\n\nName: =?utf-8?q?Zo=C3=AB?=\n", "Name: Zoë"),
    ],
)
def test_bodies_as_sloppy_mailers_write_them(rest, text):
    [record] = read(HEAD + rest)
    assert (record.status, record.text) == ("ok", text)


@given(st.lists(st.binary(min_size=1), min_size=1, max_size=4))
def test_base64_may_come_in_pieces(pieces):
    part = parse(b"Content-Type: image/png\n" + BASE64 + b"".join(map(base64.encodebytes, pieces)))
    assert content_of(part) == b"".join(pieces)


def test_bytes_that_fit_no_character_are_noted():
    assert read(HEAD + b"Content-Type: text/plain; charset=iso-2022-jp\n\n\x1b$B~~\x1b(B\n")[0].error.code == "encoding"


def test_a_mail_saved_as_utf_16():
    [record] = read(message("Tide", "High water").as_string().encode("utf-16"))
    assert (record.title, record.text) == ("Tide", "High water")


def test_raw_headers_share_one_encoding():
    file = "Content-Disposition: attachment; filename=Счёт.txt\n\nSum".encode("cp1251")
    record, child = read("Subject: Договор на подпись до пятницы\n".encode("cp1251") + multipart(b"mixed", file))
    assert (record.title, child.filename) == ("Договор на подпись до пятницы", "Счёт.txt")


def nested(subtype, *parts):
    return multipart(subtype, *parts).removeprefix(HEAD).replace(b"--b", b"--c").replace(b"=b", b"=c")


RICH, FILE = b"Content-Type: text/html\n\n<p>Rich</p>", b"Content-Disposition: attachment\n\nFile"


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (
            multipart(
                b"alternative",
                nested(b"mixed", b"\nPlain", b"Content-Type: message/rfc822\n\n" + HEAD + b"\nInner"),
                RICH,
            ),
            ["Rich", "Inner"],
        ),
        (multipart(b"related", RICH, nested(b"mixed", b"\nMore", FILE)), ["Rich\n\nMore", "File"]),
        (multipart(b"alternative", b"\nPlain", b"Content-Type: text/html\n\n<p hidden>Teaser</p><img>"), ["Plain"]),
        (multipart(b"appledouble", b"Content-Type: application/applefile\n\n\0\5", FILE), [None, "File"]),
        (HEAD + b"\nBefore\nbegin 644 a.txt\n$1FEL90  \n`\nend\nAfter\n", ["Before\n\nAfter", "File"]),
    ],
)
def test_files_are_found_wherever_they_lie(data, texts):
    assert [(record.status, record.text) for record in read(data)] == [("ok", text) for text in texts]


def test_an_attachment_that_thunderbird_has_detached_is_missing():
    [record] = read(multipart(b"mixed", RICH, b"X-Mozilla-Altered: AttachmentDetached\n" + FILE))
    assert record.error.code == "external"


@pytest.mark.parametrize("is_streamed", [False, True])
def test_an_opaque_signature_is_opened(is_streamed):
    def value(tag, *contents):
        content = b"".join(contents)
        if is_streamed and tag & 0x20:
            return bytes([tag, 0x80]) + content + b"\0\0"
        return bytes([tag, 0x81, len(content)]) + content

    octets = value(0x24, value(4, RICH[:9]), value(4, RICH[9:])) if is_streamed else value(4, RICH)
    inner = value(0x30, value(6, b"data"), value(0xA0, octets))
    signed = value(0x30, value(2, b"\1"), b"\x31\x02\x30\x00", inner, value(0x31))
    whole = value(0x30, value(6, SIGNED_DATA_OID), value(0xA0, signed))
    head = HEAD + b"Content-Type: application/pkcs7-mime\n" + BASE64
    assert [(record.status, record.text) for record in read(head + base64.encodebytes(whole))] == [("ok", "Rich")]
    assert read(head + base64.encodebytes(whole[:60]))[0].error.code == "corrupt"


@pytest.mark.parametrize(
    ("part", "texts"),
    [
        ('text/plain; name="body.txt"\nContent-Disposition: inline\n\nHi', ["Hi"]),
        ('text/html\nContent-Disposition: inline; filename="message.html"\n\n<p>Hi</p>', ["Hi"]),
        ('text/plain; name="notes.txt"\nContent-Disposition: attachment\n\nHi', [None, "Hi"]),
        ('text/plain; name="notes.txt"\n\nNotes\n--b\n\nHi', ["Hi", "Notes"]),
        ("text/enriched\n\n<color><param>red</param>Hi</color> <<3", ["Hi <3"]),
    ],
)
def test_a_body_may_have_a_name_or_be_enriched(part, texts):
    body = f"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: {part}\n--b--\n"
    assert [record.text for record in read(HEAD + body.encode())] == texts
