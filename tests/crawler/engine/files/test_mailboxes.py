import json
import mailbox
from email.message import EmailMessage

import pytest

import mediacrawl
from tests.crawler.commands import run


@pytest.fixture(scope="module")
def session():
    with mediacrawl.Session() as session:
        yield session


@pytest.fixture
def read(session, tmp_path):
    def extract(what="mail", **options):
        return list(session.extract(tmp_path / what, tmp_path / "out", workers=1, **options))

    return extract


@pytest.fixture
def write(tmp_path):
    def write_mbox(subjects, attached=None):
        parts = []
        for subject in subjects:
            message = EmailMessage()
            message["From"], message["Subject"] = "ann@example.org", str(subject)
            message.set_content("High water")
            if subject == attached:
                message.add_attachment("a,b\n1,2\n3,4\n", subtype="csv", filename="tides.csv")
                message.set_boundary("fixed")
            parts.append(b"From ann Mon Mar  1 10:00:00 2021\n" + message.as_bytes() + b"\n")
        (tmp_path / "mail").mkdir(exist_ok=True)
        (tmp_path / "mail/Inbox").write_bytes(b"".join(parts))
        return tmp_path / "mail/Inbox"

    return write_mbox


def titles(records, gone=False):
    return sorted(each.title for each in records if each.title and bool(each.fetch and each.fetch.gone) == gone)


def test_messages_are_children_as_in_an_archive(read, write, session, tmp_path):
    file = write("ABC", attached="B")
    records = read(limit=1)
    at_once = session.extract(file.read_bytes(), name=str(file))
    assert sorted(records, key=lambda each: each.id) == sorted(at_once, key=lambda each: each.id)
    assert [each.mail.folder for each in records if each.parent == records[0].id] == ["Inbox"] * 3
    assert mediacrawl.Folder(tmp_path / "out").browse(parent=records[0].id).total == 3


def test_only_what_has_changed_is_read_again(read, write, tmp_path):
    file = write("ABC")
    read()
    assert read() == []
    write("CDAA")
    assert titles(read()) == ["A", "D"]
    assert titles(mediacrawl.read(tmp_path / "out"), gone=True) == ["B"]
    assert titles(read(keep_files=True)) == ["A", "A", "C", "D"]
    file.rename(tmp_path / "away")
    (tmp_path / "mail/other.txt").write_text("Other")
    read()
    assert titles(mediacrawl.read(tmp_path / "out")) == []
    (tmp_path / "away").rename(file)
    read()
    assert titles(mediacrawl.read(tmp_path / "out")) == ["A", "A", "C", "D"]
    file.write_bytes(b"")
    read()
    assert titles(mediacrawl.read(tmp_path / "out")) == []


def test_a_stopped_run_goes_on_though_the_mailbox_has_changed(read, write, session, tmp_path):
    subjects = [f"{number:04}" for number in range(800)]
    write(subjects)
    with session.extract(tmp_path / "mail", tmp_path / "out", workers=1) as stopped:
        next(record for record in stopped if record.title)
    done = titles(mediacrawl.read(tmp_path / "out"))
    write(["First", *subjects])
    assert 0 < len(done) < 800 and titles(read("mail/Inbox")) == sorted({"First", *subjects} - set(done))
    assert {record.status for record in mediacrawl.read(tmp_path / "out")} == {"ok"}


def test_kinds_keep_the_way_to_an_attachment(read, write):
    write("AB", attached="B")
    box, message, table = read(kinds=["text"])
    assert (message.parent, table.parent, message.title) == (box.id, message.id, "B")
    assert titles(read()) == ["A"]


def test_a_maildir_gives_its_messages_and_nothing_else(read, tmp_path):
    box = mailbox.Maildir(tmp_path / "Maildir")
    box.add("From: ann@example.org\nSubject: In\n\nText\n")
    box.add_folder("Sent").add("From: ann@example.org\nSubject: Out\n\nText\n")
    (tmp_path / "Maildir/dovecot-uidlist").write_text("3 V1 N2")
    assert {record.title: record.mail.folder for record in read("Maildir")} == {"In": "Inbox", "Out": "Sent"}


def test_a_mailbox_comes_from_standard_input(write):
    lines = run("extract", "-", input=write("AB").read_text()).stdout.splitlines()
    assert [json.loads(line)["title"] for line in lines] == [None, "A", "B"]
    assert json.loads(lines[1])["mail"]["folder"] is None
