"""A mail's people and ids, from the values of its headers."""

import re
from collections.abc import Callable, Iterator, Mapping

from mediacrawl_extractors.model import Mail
from mediacrawl_extractors.text.normalize import clean_line, clean_lines

ENCODED_WORD = r"=\?[^?\s]+\?[bq]\?[^?]*\?="
QUOTED = r'"(?:\\.|[^"\\]){0,500}+"'
# One recipient and the sign after it. `email.utils.getaddresses` gives up a whole list for a semicolon or one slip.
RECIPIENT = re.compile(rf"((?:{QUOTED}|<[^<>]*>|\([^()]*\)|{ENCODED_WORD}|[^,;:])++)([,;:]?)", re.IGNORECASE)
# One that only a space parts from the next.
BARE_ADDRESS = re.compile(r"(?<![^ ,;])([\w.+-]++@[\w.-]++)(?= [\w.+-]++@[\w.-]++(?:$|[,;]| [^<]))")
SPELT_OUT = re.compile(r"\A(\S+) at ([\w-]+\.[\w.-]+) *\Z")
MESSAGE_ID = re.compile("<[^<>]+>")


def mail_of(headers: Mapping[str, list[str]], decode: Callable[[str], str] = str) -> Mail:
    """`headers` are by their names in lower case. `decode` undoes the encoding of a piece of one."""

    def recipients(name: str) -> list[str]:
        return clean_lines(recipient(*each) for value in headers.get(name, ()) for each in people_in(value, decode))

    def first_id(name: str) -> str | None:
        return message_id(decode(" ".join(headers.get(name, ()))))

    mail = Mail(recipients("to"), recipients("cc"), recipients("bcc"), first_id("message-id"), first_id("in-reply-to"))
    mail.sender = next((recipient(*each) for each in senders_of(headers, decode)), None)
    return mail


def senders_of(headers: Mapping[str, list[str]], decode: Callable[[str], str]) -> list[tuple[str, str]]:
    value = (headers.get("from") or headers.get("sender") or [""])[0]
    # A browser that saves a page as MHTML names itself as the sender.
    if value.lstrip(' <"').startswith("Saved by"):
        return []
    people = list(filter(any, people_in(value, decode)))
    # What stands before the only address is one name, whatever signs it holds.
    if value.count("@") <= 1 and re.search("[,;:]", name := value.partition("<")[0]) and "@" not in name:
        return [(decode(name).strip("\"' "), next((address for _, address in people if address), ""))]
    return people


def message_id(text: str) -> str | None:
    """The first id in the text. Some mailers leave out the brackets, and old ones write a sentence around it."""
    if found := MESSAGE_ID.search(text):
        return clean_line(found[0])
    return clean_line(f"<{text.strip()}>") if len(text.split()) == 1 and text.strip("<> ") else None


def recipient(name: str, address: str) -> str:
    name = name.strip("\"' ")
    # Exchange's own addresses, such as /O=ORG/CN=ANN, mean nothing outside its server.
    if not address or (name and address.startswith("/")):
        return name
    return f"{name} <{address}>" if name and name.lower() != address.lower() else address


def people_in(value: str, decode: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each one's name and address. Either may be empty."""
    # "Doe, Jane <jane@example.org>" without its quotes is still one person.
    surname = ""
    for written, separator in RECIPIENT.findall(BARE_ADDRESS.sub(r"\1,", " ".join(value.split()))):
        name, address = map(decode, _name_and_address(written.strip()))
        name = name.strip("\"' ")
        if surname and name and address:
            name = f"{surname}, {name}"
        else:
            yield surname, ""
        surname = name if separator == "," and not address else ""
        # A colon ends the name of a group, as in "undisclosed-recipients:;".
        if not surname and (address or separator != ":"):
            yield name, address
    yield surname, ""


def _name_and_address(written: str) -> tuple[str, str]:
    name, bracket, address = written.rpartition("<")
    if bracket:
        return re.sub(r"\\(.)", r"\1", name.strip()), address.partition(">")[0].strip()
    # In the old style the name is a comment: ann@example.org (Ann).
    address, _, comment = written.partition("(")
    # The archives of mailing lists spell the sign out.
    address = SPELT_OUT.sub(r"\1@\2", address) if comment else address
    return (comment.removesuffix(")"), address.strip()) if "@" in address else (written, "")
