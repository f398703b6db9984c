"""Tells text from binary content, and one text format from another."""

import codecs
import json
import re

from mediacrawl_extractors.registry import DASH, ODF, SPREADSHEET_XML, WORD_XML
from mediacrawl_extractors.text.delimiters import SEPARATOR_LINE, is_table, likeliest_delimiter

CONTROL_BYTES = bytes([*range(8), *range(14, 26), *range(28, 32)])
NOT_TEXT = re.compile("[\0-\x07\x0e-\x19\x1c-\x1f\ufffd]")
# Binary formats show a control byte within this many.
SIGNATURE_SIZE = 32
# Compressed data has over twice as many control bytes in such a stretch.
STRETCH_SIZE, MOST_CONTROLS = 2048, 80
WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

LRC = "text/x-lrc"
HTML, XHTML, XML = "text/html", "application/xhtml+xml", "application/xml"
PROLOG = re.compile(r"(?:\s++|<\?[^>]*+>|<!--.*?-->|<!doctype\s(?!\s*html)[^>\[]*+(?:\[[^\]]*+\]\s*)?>)*+", re.I | re.S)
# PHP prints its warnings before whatever the script was to send.
PHP_WARNING = r"<br />\s*+<b>[\w ]++</b>:[^\n]{0,2000}? on line <b>\d++</b><br />"
WARNINGS_BEFORE_LISTING = re.compile(
    rf"\A(?:\s*+{PHP_WARNING})++\s*+(?=<\?xml[^>]*+>\s*+(?:<\?[^>]*+>\s*+)?<(?:rss|feed|urlset|sitemapindex)\b)"
)
ROOT = re.compile(r"<(!doctype\s+html|[a-z_][\w.:-]*)(?=[\s/>])", re.I)
HTML_TAG = re.compile(
    r"</?(?:html|head|body|title|meta|link|base|script|noscript|style|iframe|frameset|div|span|p|a|b|i|br|hr|h[1-6]"
    r"|table|tr|td|ul|ol|li|dl|img|font|center|form|pre|em|strong|blockquote|article|section|main|header|footer|nav"
    r"|figure|video|audio)(?=[\s/>])",
    re.I,
)
HTML_CELL = re.compile(r"<tr\b[^<>]*>\s*<t[dh]\b", re.I)
SITEMAP_ROOTS = ("urlset", "sitemapindex")
XML_ROOTS = {"svg": "image/svg+xml", "rss": "application/rss+xml", "feed": "application/atom+xml", "mpd": DASH}
XML_ROOTS["sami"] = "text/x-sami"
XML_ROOTS |= dict.fromkeys((*SITEMAP_ROOTS, "oai-pmh", "listbucketresult"), XML)
FLAT_ODF = re.compile(rf"<office:document\s[^<>]*{re.escape(ODF)}(text|spreadsheet|presentation|graphics)")
TTML = re.compile(r"<(?:\w+:)?tt\s[^<>]*www\.w3\.org/(?:ns/ttml|2006/\d+/ttaf1)")
WORKBOOK = re.compile(r"<(?:\w+:)?Workbook\s[^<>]*urn:schemas-microsoft-com:office:spreadsheet")
WORD_DOCUMENT = re.compile(
    r"<(?:\w+:)?(?:wordDocument\s[^<>]*/word/2003/wordml|package\s[^<>]*/2006/xmlPackage(?s:.*)word/document)"
)

OPENINGS = (
    (re.compile(r"\{\\rtf(?:\d|\s*[\\{])"), "application/rtf"),
    (re.compile(r"WEBVTT(?:[ \t]*[\r\n]|(?:[ \t].*)?\s*\Z|\s(?s:.*)-->)"), "text/vtt"),
    (re.compile(r"(?:\d+\s+)?-?\d+:\d\d(?:[:,.]\d+){1,2} *-->"), "application/x-subrip"),
    (re.compile(r"\[INFORMATION\]\s+\[TITLE\]|(?:\d+:\d\d:\d\d\.\d++,?){2} *[\r\n]++(?!\d+:\d\d)"), "text/x-subviewer"),
    (re.compile(r"(?:;.*\s+)*+\[Script Info\]", re.I), "text/x-ssa"),
    (re.compile(r"\{\d+\}\{\d*\}[^\r\n]*+\s+\{\d+\}\{\d*\}"), "text/x-microdvd"),
    (re.compile(r"\[\d+\]\[\d*\][^\r\n]*+\s+\[\d+\]\[\d*\]"), "text/x-mpl2"),
    # A chat or a log has such times too, but no fields like [ti:Title].
    (re.compile(r"(?:\[[a-z]{2,6}:.*+\s+)++\[\d+:\d\d"), LRC),
    (re.compile(r"BEGIN:VCALENDAR\s", re.I), "text/calendar"),
    (re.compile(r"BEGIN:VCARD\s", re.I), "text/vcard"),
    (re.compile(r"#EXTM3U\b"), "application/vnd.apple.mpegurl"),
    (re.compile(r"WARC/\d\.\d+\r?\nWARC-", re.I), "application/warc"),
)
# Where the label says subtitles, this may come after a title.
CUE_TIMES = re.compile(r"\d:\d\d[:,.][\d,.]{1,12} *\S{1,3} ?> *\d+:\d\d")
MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[\w.-]+:.*(?:\n|\Z)(?:[ \t].*\n)*+)++")
MAIL_FIELD = re.compile(
    r"^(from|to|subject|date|message-id|mime-version|received|return-path|delivered-to):", re.I | re.M
)
# A typed memo has these too.
MEMO_FIELDS = {"from", "to", "subject", "date"}
JSON_START = re.compile(r'(?:\[\s*)*+(?:\{\s*"[^"\n]*"\s*:|(?<=[\[\s])(?:"[^"\n]*"|-?[\d.]+)\s*,)')
JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.M)
MARKDOWN_MARK = re.compile(r"\]\([^\s()]{1,300}\)|^```|\*\*\w[^*\n]{0,200}\*\*", re.M)
# Formats that look like any other text, so that a label is believed.
LABELLED = {"text/csv", "text/tab-separated-values", "text/markdown", "text/css", "text/javascript", LRC}
SPREADSHEETS = ("application/vnd.ms-excel", "application/vnd.openxmlformats-officedocument.spreadsheetml")


def as_text(head: bytes) -> str | None:
    """The head, decoded well enough to show its ASCII structure. None if it is binary."""
    if encoding := wide_encoding(head):
        text = head.decode(encoding, errors="replace").removesuffix("\ufffd")
        return text if len(NOT_TEXT.findall(text)) * 100 <= len(text) else None
    opening, content = head[:SIGNATURE_SIZE], head.rstrip(b"\0")
    controls = _count_controls(content)
    # Fixed-width exports leave a NUL after a value, which may be their first.
    is_stray = controls == 1 and content.count(b"\n") > 1
    if (_count_controls(opening) and not is_stray) or controls > 1 + len(content) // 100:
        return None
    return head.removeprefix(codecs.BOM_UTF8).decode("latin-1")


def has_binary_stretch(content: bytes) -> bool:
    """Whether any part of it looks binary. NULs do not count, since a crash leaves runs of them in a log."""
    stretches = (content[at : at + STRETCH_SIZE] for at in range(0, len(content), STRETCH_SIZE))
    return any(_count_controls(each) - each.count(0) > MOST_CONTROLS for each in stretches)


def text_type(text: str, hint: str | None) -> str:
    text = text.lstrip()
    if markup := markup_type(text, hint):
        return markup
    for opening, mime in OPENINGS:
        if opening.match(text):
            return mime
    if hint in ("text/vtt", "application/x-subrip") and CUE_TIMES.search(text):
        return hint
    if _is_json(text):
        is_feed = JSON_FEED.search(text) or hint == "application/feed+json"
        return "application/feed+json" if is_feed and text.startswith("{") else "application/json"
    if _is_mail(text, hint):
        return "message/rfc822"
    # An exported table may come after a bare title.
    if _is_spreadsheet(hint) and HTML_CELL.search(text):
        return HTML
    if hint in LABELLED or hint in (HTML, XHTML, "text/plain"):
        return hint
    if MARKDOWN_HEADING.search(text) and MARKDOWN_MARK.search(text):
        return "text/markdown"
    return _table_type(text, hint) or "text/plain"


def markup_type(text: str, hint: str | None) -> str | None:
    root = _root(text)
    is_xml = text.startswith("<?xml")
    html = XHTML if hint == XHTML else HTML
    if root is None:
        return XML if is_xml and hint not in (HTML, XHTML) else None
    name = root[1].lower()
    if name.startswith("!") or (name == "html" and HTML_TAG.search(text, root.end())):
        return html
    # Markdown often opens with a few tags.
    if hint == "text/markdown":
        return None
    if flat := FLAT_ODF.match(text, root.start()):
        return f"{ODF}flat.{flat[1]}"
    if TTML.match(text, root.start()):
        return "application/ttml+xml"
    if WORKBOOK.match(text, root.start()):
        return SPREADSHEET_XML
    if WORD_DOCUMENT.match(text, root.start()):
        return WORD_XML
    if name == "rdf:rdf" and ("purl.org/rss/" in text or "netscape.com/rdf/simple/" in text):
        return "application/rss+xml"
    if mime := XML_ROOTS.get(name.rpartition(":")[2]):
        return mime if text.count("<") > 1 or "xmlns" in text or "/>" in text else None
    is_closed = "</" in text or "/>" in text
    if is_xml or hint == XML:
        return html if hint in (HTML, XHTML) and HTML_TAG.match(text, root.start()) else XML
    if HTML_TAG.match(text, root.start()):
        return html if is_closed or name in ("script", "style") or HTML_TAG.search(text, root.end()) else None
    return XML if is_closed and hint not in (HTML, XHTML, "text/plain") else None


def is_sitemap(text: str) -> bool:
    return root_name(text) in SITEMAP_ROOTS


def root_name(text: str) -> str:
    """In lower case, and without a prefix."""
    return root[1].lower().rpartition(":")[2] if (root := _root(text)) else ""


def _root(text: str) -> re.Match[str] | None:
    warnings = WARNINGS_BEFORE_LISTING.match(text)
    prolog = PROLOG.match(text, warnings.end() if warnings else 0)
    return ROOT.match(text, prolog.end() if prolog else 0)


def _count_controls(content: bytes) -> int:
    return len(content) - len(content.translate(None, CONTROL_BYTES))


def wide_encoding(head: bytes) -> str | None:
    for mark, encoding in WIDE_MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero that is half of each Latin letter.
    even, odd = head[0:128:2], head[1:128:2]
    for low, high, encoding in ((even, odd, "utf-16-le"), (odd, even, "utf-16-be")):
        if len(high) >= 4 and high.count(0) > len(high) * 0.7 and 0 not in low:
            return encoding
    return None


def _is_json(text: str) -> bool:
    if not text.startswith(("{", "[")):
        return False
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        # What is valid for as far as it was read is JSON that was cut short.
        return JSON_START.match(text) is not None and "Extra data" not in str(error)
    return True


def _is_mail(text: str, hint: str | None) -> bool:
    headers = MAIL_HEADERS.match(text)
    fields = {field.lower() for field in MAIL_FIELD.findall(headers[0])} if headers else set()
    if hint == "message/rfc822":
        return headers is not None
    if fields - MEMO_FIELDS:
        return len(fields) >= 2
    return len(fields) >= 3 and hint != "text/plain" and headers is not None and "@" in headers[0]


def _is_spreadsheet(hint: str | None) -> bool:
    """Sites serve CSV and HTML under Excel's name, so that it opens there."""
    return hint is not None and hint.startswith(SPREADSHEETS)


def _table_type(text: str, hint: str | None) -> str | None:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    delimiter = likeliest_delimiter(text)
    if delimiter and (_is_spreadsheet(hint) or SEPARATOR_LINE.match(text) or is_table(text, delimiter)):
        return "text/tab-separated-values" if delimiter == "\t" else "text/csv"
    return None
