"""What a user can do about a record that is not ok, with the whole command."""

from pathlib import Path
from typing import NamedTuple

from mediacrawl.api.commands import Command, chosen_in, flags_of
from mediacrawl.invocation import command_line
from mediacrawl.urls.files import name_of
from mediacrawl.urls.seed_lists import file_of, is_list
from mediacrawl_extractors import Record

MOST_INPUTS = 5
Step = tuple[str, dict[str, object] | None]
TRY_AGAIN: Step = ("It may go better another time.", {})
# For each code: what to do, and the options that do it. None means that no command helps.
STEPS: dict[str, Step] = {
    "corrupt": ("If you can get a sound copy, put it in this one's place and run this.", {}),
    "truncated": ("If you can get a whole copy, put it in this one's place and run this.", {}),
    "crash": ("This may be a bug in mediacrawl. This command shows where, for a report.", {"verbose": True}),
    "drm": ("A protected stream cannot be read.", None),
    "empty": ("There is nothing in it to read.", None),
    "encrypted": ("Give its password.", {"password": "PASSWORD"}),
    "entities": ("They are left unresolved for safety.", None),
    "live": ("A live stream cannot be read.", None),
    "login": ("If you have an account there, add the site again with its login, or run this.", {"login": "USER"}),
    "memory": ("Allow more memory.", {"max_memory": "8GB"}),
    "missing_program": ("Install what the message names, and then run this.", {}),
    "needs_ocr": ("Let OCR read it.", {"ocr": "auto"}),
    "garbled": ("Let OCR read its pages instead.", {"ocr": "always"}),
    "illegible": ("If it is in another language, name that.", {"ocr_languages": "LANGUAGE"}),
    "needs_rendering": ("Crawl it with a browser.", {"render": "auto"}),
    "player": ("Another site's recording is not fetched.", None),
    "timeout": ("Allow more time.", {"timeout": 120, "extract_timeout": 600}),
    "tls": ("If you trust its certificate's authority, name that.", {"ca_file": "FILE"}),
    "too_large": ("Allow a larger size.", {"max_size": "20GB"}),
    "uncalculated": ("Open it in a spreadsheet program, save it, and run this.", {}),
    "unsupported": ("No reader takes this type. A plug-in can add one.", None),
}


class Advice(NamedTuple):
    step: str
    command: str | None


def advice_for(record: Record, command: Command, folder: Path) -> Advice:
    step, options = STEPS.get(record.error.code if record.error else "", TRY_AGAIN)
    status = record.fetch.status if record.fetch else None
    is_crawled = command.name == "crawl"
    if status in (401, 403):
        step, options = "The site wants a login. Give it your browser's cookies.", {"cookies": "cookies.txt"}
    elif status in (404, 410):
        step = "The link to it is broken. If that is mended, run this."
    if options is None:
        return Advice(step, None)
    # The folder remembers the other seeds' queues.
    seeds = (f"--seeds={file_of(seed)}" if is_list(seed) else seed for seed in command.addresses[:MOST_INPUTS])
    inputs = seeds if is_crawled else map(name_of, command.addresses)
    changed = chosen_in(command.settings)
    flags = flags_of(changed | options | {"retry_failed": True}, command.name)
    words = [command.name, *inputs, "-o", str(folder), *flags]
    lacks = [*command.lacks, *(["its site rules (--config)"] if changed.get("sites") else [])]
    return Advice(step + (f" Add {', '.join(lacks)} as before." if lacks else ""), command_line(*words))
