"""Opens password-protected Word, Excel and PowerPoint files, old and new."""

import io

from msgspec.structs import replace

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Encrypted
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.source import Source

# Office encrypts with these when a file is only protected from changes, and opens it without asking.
EXCEL_DEFAULT, POWERPOINT_DEFAULT = "VelvetSweatshop", "/01Hannes Ruescher/01"


def decrypt(source: Source, draft: Draft) -> Source:
    """The same file without its encryption. Raises Encrypted if no password opens it."""
    given = draft.options.password
    for password in (*given, *_default_passwords(source, draft.record)):
        if content := _unlock(source, password):
            return replace(source, data=content, path=None)
        draft.allow()
    advice = "no password given opens it" if given else "--password gives one"
    raise Encrypted(f"it is protected by a password; {advice}")


def _default_passwords(source: Source, record: Record) -> list[str]:
    """A try at a newer file takes up to 100,000 rounds of hashing, so none is made that cannot succeed."""
    if record.mime == "application/x-ooxml-encrypted":
        return [] if source.suffix.startswith((".do", ".pp", ".po")) else [EXCEL_DEFAULT]
    if record.mime == "application/vnd.ms-powerpoint":
        return [POWERPOINT_DEFAULT]
    return [EXCEL_DEFAULT] if record.kind == "spreadsheet" else []


def _unlock(source: Source, password: str) -> bytes | None:
    import msoffcrypto

    plain = io.BytesIO()
    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(source.read()))
        # The older formats always check the password.
        file.load_key(password=password, **({"verify_password": True} if file.format == "ooxml" else {}))
        file.decrypt(plain)
    except MemoryError:
        raise
    except Exception:
        # A wrong password, or a cipher that msoffcrypto does not know: it has many ways to say either.
        return None
    return plain.getvalue()
