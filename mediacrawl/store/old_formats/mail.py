"""Formats 1 and 2 kept a mail's recipients and ids only in `raw`."""

from mediacrawl_extractors import Mail, Record, mail_of, recipient


def mail_from_raw(record: Record) -> Mail | None:
    """None unless it is a mail that was read. A hook may have left anything in `raw`, so odd values are skipped."""
    if record.kind != "email" or not record.raw.keys() & {"headers", "message_class", "to", "cc", "bcc"}:
        return None
    headers = record.raw.get("headers")
    mail = mail_of({name: _texts(value) for name, value in headers.items()} if isinstance(headers, dict) else {})
    mail.to = mail.to or _outlook_recipients(record.raw.get("to"))
    mail.cc = mail.cc or _outlook_recipients(record.raw.get("cc"))
    mail.bcc = mail.bcc or _outlook_recipients(record.raw.get("bcc"))
    return mail


def _texts(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _outlook_recipients(table: object) -> list[str]:
    rows = [row for row in table if isinstance(row, dict)] if isinstance(table, list) else []
    written = (recipient(str(row.get("name") or ""), str(row.get("address") or "")) for row in rows)
    return list(dict.fromkeys(filter(None, written)))
