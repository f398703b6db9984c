import mailbox
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors import Source, extract, mailboxes
from mediacrawl_extractors.detect import mail
from mediacrawl_extractors.formats.mail import mbox, pst
from tests.extractors.zipped_files import records_of

FROM = "From ann@example.org Mon Mar  1 10:00:00 2021\n"
PATCH = f"From {'3f' * 20} Mon Sep 17 00:00:00 2001\nSubject: Mend the pump\n\nDone"


def message(subject, body="High water", headers=""):
    return f"From: ann@example.org\nTo: bo@example.org\nSubject: {subject}\n{headers}\n{body}\n"


@pytest.mark.parametrize("name", ["Work", "Work.mbox", "Work.eml"])
@pytest.mark.parametrize("separator", [FROM, "From - Mon Mar 01 10:00:00 2021\n", "From \n"])
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff\n", "\r\n")])
def test_an_mbox_is_split_at_its_separators_alone(name, separator, start, newline):
    body = ">From here on\n\nFrom 10:00 on 1 May 2021\nPlace: the quay\n\nFrom Monday\nTime: noon\n\n" + PATCH
    text = start + "\n".join(separator + message(subject, body) for subject in "AB")
    box, *messages = records_of(text.replace("\n", newline).encode(), name)
    assert (box.mime, box.text, [each.title for each in messages]) == ("application/mbox", None, ["A", "B"])
    assert {(each.parent, each.text, each.mail.folder) for each in messages} == {
        (box.id, body[1:], name.removesuffix(".mbox"))
    }


def test_a_series_of_patches_is_a_mailbox():
    assert [record.text for record in records_of(f"{PATCH}\n\n{PATCH}\n".encode())] == [None, "Done", "Done"]


def test_one_message_may_be_saved_with_its_from_line():
    assert [record.title for record in records_of((FROM + message("A")).encode(), "a.eml")] == ["A"]


def test_gmails_labels_are_the_folder():
    text = FROM + message("A", headers="X-Gmail-Labels: Inbox,=?UTF-8?Q?B=C3=BCro?=\n")
    assert records_of(text.encode())[1].mail.folder == "Inbox,Büro"


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(["", "x", "From x", FROM.strip(), "To: y"])), min_size=1, max_size=6))
def test_pages_give_what_pythons_mailbox_wrote(tmp_path_factory, bodies):
    box = mailbox.mbox(path := tmp_path_factory.mktemp("box") / "box")
    written = [message(number, "\n".join(body)).encode() for number, body in enumerate(bodies)]
    for each in written:
        box.add(each)
    box.close()
    source, slots = Source("box", path.read_bytes()), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mail, "MB", 37)
        patch.setattr(mailboxes, "SLOTS_PER_PAGE", 2)
        while page := mailboxes.list_slots(source, slots[-1].place if slots else []):
            slots += page
    assert [mbox.member_at(source, slot).content().read() for slot in slots] == written


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("/m/Maildir/cur/1700000000.M1.host:2,S", "Inbox"),
        ("/m/Maildir/.Sent.Entw&APw-rfe/new/1700000000.M1.host", "Sent/Entwürfe"),
        ("mail.tar!/Archive/cur/1700000000.M1.host", "Archive"),
        ("/m/new/a.eml", None),
    ],
)
def test_a_maildir_names_the_folder(path, folder):
    [record] = extract(Source(path, b"From: ann@example.org\nSubject: A\n\nText\n", filename=path.rpartition("/")[2]))
    assert record.mail.folder == folder


def test_apple_mail():
    def read(text):
        content = f"{len(text):<10}\n{text}<?xml version='1.0'?><plist><dict/></plist>\n".encode()
        return extract(Source("/V10/Work.mbox/2020.mbox/X/Data/Messages/7.emlx", content, filename="7.emlx"))[0]

    record = read(message("A"))
    assert (record.status, record.title, record.text, record.mail.folder) == ("ok", "A", "High water", "Work/2020")
    assert read(message("A", headers="X-Apple-Content-Length: 9\n")).error.code == "external"


def properties(values):
    kinds = {str: 0x1F, bytes: 0x102, int: 3}
    encoders = {str: lambda text: text.encode("utf-16-le"), bytes: bytes, int: lambda n: n.to_bytes(4, "little")}
    entries = [
        SimpleNamespace(entry_type=tag, value_type=kinds[type(value)], data=encoders[type(value)](value))
        for tag, value in values.items()
    ]
    return SimpleNamespace(entries=entries, get_record_set=lambda _: SimpleNamespace(entries=entries))


def item(number, *attachments):
    found = properties({0x37: "\1\1Tide", 0x1000: "High water", 0xC1A: "Ann"})
    recipients = SimpleNamespace(record_sets=[properties({0x3001: "Bo", 0x39FE: "bo@example.org", 0xC15: 2})])
    facts = {"identifier": number, "subject": "Tide", "recipients": recipients, "attachments": attachments}
    return SimpleNamespace(**vars(found), **facts, get_modification_time_as_integer=lambda: 1)


class Folder:
    """As libpff gives them. No library writes a PST."""

    def __init__(self, name, messages=(), folders=(), identifier=2):
        self.name, self.identifier, self.root_folder = name, identifier, self
        self.number_of_sub_messages, self.number_of_sub_folders = len(messages), len(folders)
        self.get_sub_message, self.get_sub_folder = messages.__getitem__, folders.__getitem__


PST = b"!BDN\0\0\0\0SM" + bytes(600)


def test_the_items_of_a_pst_are_read_as_outlook_messages(monkeypatch):
    note, forwarded = properties({0x3707: "a.txt", 0x3701: b"Attached"}), properties({0x3705: 5})
    inbox = Folder("Inbox", [item(1, note), None], [Folder("2020", [item(2, forwarded)])])
    root = Folder(None, [], [Folder("Top", [], [inbox, None]), Folder("Search", [item(1)], identifier=3)])
    monkeypatch.setattr(pst, "_mailbox", lambda _: root)
    _, first, attached, damaged, second, lost_folder = records_of(PST)
    assert (first.source, first.title, first.authors) == ("file!/Inbox/1.msg", "Tide", ["Ann"])
    assert (first.text, first.mail.cc, attached.text) == ("High water", ["Bo <bo@example.org>"], "Attached")
    assert (second.mail.folder, second.status) == ("Inbox/2020", "partial")
    assert damaged.error.code == lost_folder.error.code == "corrupt"
    slots = list(pst.slots(Source("", PST), None))
    assert all(list(pst.slots(Source("", PST), slot.place)) == slots[at:] for at, slot in enumerate(slots, 1))


def test_a_pst_that_cannot_be_opened_says_why(monkeypatch):
    assert records_of(PST)[0].error.code == "corrupt"
    monkeypatch.setitem(sys.modules, "pypff", None)
    assert "pip install libpff-python" in records_of(PST)[0].error.message


PASTED = f"See this:\n\n{FROM}{message('Pasted')}\nOdd, no?"
MULTIPART = 'Content-Type: multipart/mixed; boundary="Part"\n'


@pytest.mark.parametrize(
    ("headers", "body"),
    [(f"Content-Length: {len(PASTED) + 1}\n", PASTED), (MULTIPART, f"--Part\n\n{PASTED}\n--Part--")],
)
def test_a_pasted_mail_stays_in_a_message_that_shows_where_it_ends(headers, body):
    _, *messages = records_of("\n".join(FROM + message(subject, body, headers) for subject in "AB").encode())
    assert [(each.title, each.status, each.text) for each in messages] == [("A", "ok", PASTED), ("B", "ok", PASTED)]


@pytest.mark.parametrize("headers", ["Content-Length: 90\n", "Content-Length: 9000\n", MULTIPART])
def test_a_message_that_was_cut_short_takes_in_no_other(headers):
    text = "\n".join(FROM + message(subject, "--Part\n\nHigh water", headers) for subject in "ABC")
    assert [each.title for each in records_of(text.encode())[1:]] == ["A", "B", "C"]
