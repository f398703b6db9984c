from hypothesis import given
from hypothesis import strategies as st

from tests.extractors.zipped_files import records_of

EVENT = r"""BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VTIMEZONE
TZID:Europe/Oslo
BEGIN:STANDARD
DTSTART:16010101T030000
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:1
SUMMARY;LANGUAGE=en:Planning
ATTENDEE;PARTSTAT=DECLINED;CN="Lund; Jörg":mailto:jorg@example.org
DTSTART;TZID=Europe/Oslo:20240305T100000
DESCRIPTION:Bring maps\, please.\nWe start early.
X-ALT-DESC;FMTTYPE=text/html:<p>Bring maps</p>
ATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME=plan.txt:UGxhbg==
END:VEVENT
END:VCALENDAR
""".encode()
SHOWN = """Summary: Planning
Attendee: Lund; Jörg <jorg@example.org> (declined)
Start: 2024-03-05 10:00 (Europe/Oslo)
Description: Bring maps, please.
We start early."""


@given(st.integers(16, 75), st.sampled_from([b"\n", b"\r\n"]))
def test_an_event_is_the_same_wherever_it_is_folded(width, newline):
    lines = ([line[at : at + width] for at in range(0, len(line), width)] for line in EVENT.splitlines())
    event, plan = records_of(newline.join(map((newline + b" ").join, lines)))
    assert (event.status, event.text, plan.source, plan.text) == ("ok", SHOWN, "file!/plan.txt", "Plan")


def test_an_invitation_is_a_child_of_its_mail():
    _, event, _ = records_of(b"From: ann@example.org\nContent-Type: text/calendar\n\n" + EVENT, "a.eml")
    assert (event.source, event.text) == ("a.eml!/attachment-1.txt", SHOWN)


def test_contacts_from_a_telephone():
    card = b"BEGIN:VCARD\nFN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:J=C3=\n=B6rg\nTEL;CELL:12\nADR:;;Quay 4;Oslo\n"
    shown = "Name: Jörg\nTelephone: 12 (cell)\nAddress: Quay 4, Oslo"
    [record] = records_of(card + b"END:VCARD\n" + card)
    assert (record.text, record.error.code) == (f"{shown}\n\n{shown}", "corrupt")


def test_a_description_in_html_alone_is_read():
    events = (f"BEGIN:VEVENT\n{field}\nEND:VEVENT\n" for field in ("DESCRIPTION:Sail", "X-ALT-DESC:<p>Row</p>"))
    [record] = records_of(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR".encode())
    assert record.text == "Description: Sail\n\nRow"
