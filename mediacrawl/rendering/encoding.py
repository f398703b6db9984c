"""Hands the browser a page in the encoding that the static pass found, which its scripts and styles inherit."""

import codecs

from mediacrawl.rendering.transfers import Reply
from mediacrawl_extractors import Source, encoding_and_markup

# The web's names for the legacy encodings, by Python's.
LABELS = {
    "cp932": "shift_jis", "cp949": "euc-kr", "big5hkscs": "big5", "cp874": "windows-874", "euc_jp": "euc-jp",
    **{name: name for name in ("gb18030", "gbk", "big5", "shift_jis", "koi8-r", "koi8-u", "cp866")},
    **{f"cp{number}": f"windows-{number}" for number in range(1250, 1259)},
    **{f"iso8859-{part}": f"iso-8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16)},
}  # fmt: skip


def document_for(page: Source) -> Reply:
    content = page.read()
    encoding, markup = encoding_and_markup(content, page.declared_type, page.url)
    try:
        label = LABELS[codecs.lookup(encoding).name]
    except LookupError:
        label, content = "utf-8", markup.encode(errors="replace")
    return Reply(200, [("Content-Type", f"text/html; charset={label}")], content)
