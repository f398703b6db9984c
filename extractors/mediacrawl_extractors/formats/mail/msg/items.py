"""What Outlook shows above the body of an appointment, a task or a contact."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.mail.msg.properties import Properties

# The name, title, company, department, telephones, fax, web page and postal address.
CONTACT = (0x3001, 0x3A17, 0x3A16, 0x3A18, 0x3A08, 0x3A09, 0x3A1C, 0x3A24, 0x3A51, 0x3A15)
START, END = 0x0060, 0x0061
# These are ids of named properties.
EMAIL_ADDRESSES = (0x8083, 0x8093, 0x80A3)
APPOINTMENT_START, APPOINTMENT_END, LOCATION, RECURRENCE = 0x820D, 0x820E, 0x8208, 0x8232
TASK_START, TASK_DUE = 0x8104, 0x8105


def write_item(message: Properties, message_class: str, draft: Draft) -> None:
    tag = message.tag_of
    facts: dict[str, str | None] = {}
    if message_class.startswith("ipm.contact"):
        draft.write("\n".join(filter(None, map(message.text, (*CONTACT, *map(tag, EMAIL_ADDRESSES))))))
    elif message_class.startswith(("ipm.appointment", "ipm.schedule.meeting")):
        facts = {
            "Start": message.time(tag(APPOINTMENT_START)) or message.time(START),
            "End": message.time(tag(APPOINTMENT_END)) or message.time(END),
            "Recurrence": message.text(tag(RECURRENCE)),
            "Location": message.text(tag(LOCATION)),
        }
    elif message_class.startswith("ipm.task"):
        days = {"Start": message.time(tag(TASK_START)), "Due": message.time(tag(TASK_DUE))}
        facts = {name: time and time.partition("T")[0] for name, time in days.items()}
    draft.write("\n".join(f"{name}: {value}" for name, value in facts.items() if value))
