"""Writes fetched text into Markdown so that it stays text."""

import re
from urllib.parse import quote

# An underscore within a word, and a lone star or angle between spaces, mean nothing to Markdown.
INLINE_SYNTAX = re.compile(r"[\\`\[\]~$]|(?<! )\*|\*(?! )|<(?! )|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
# Most text has none of its signs, which is quicker to see.
SIGNS = re.compile(r"[\\`\[\]~$*<_&]")
LINE_SYNTAX = re.compile(r"^[ \t]*(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[#>|]|[-+*](?:\s|$)|[-=:][-=:| \t]*$))", re.MULTILINE)
# GitHub makes a link of this up to the next space, with any backslash in it.
BARE_URL = re.compile(
    r"""(?<![a-z])((?:(?:https?|ftp)://|www\.)[^\s<>"`\[\]]*[^\s<>"`\[\].,;:!?')])(?=([^ \t\n]{0,20})([ \t\n]?))""",
    re.IGNORECASE,
)
LINE_BREAK = re.compile(r"(?<=\S)[ \t]*+\n(?=\S)")
INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
SCHEME = re.compile(r"[^/?#]*:")
SAFE_SCHEMES = ("http:", "https:", "mailto:", "ftp:", "tel:", "s3:")
# A renderer of formulas would take these for the formula's end, for markup, or for a link.
UNSAFE_LATEX = re.compile(r"(?<!\\)\$|`|<[A-Za-z/!?]|\][(\[:]|\\(?:href|url|html|includegraphics)|\\$")


def escaped(text: str) -> str:
    return INLINE_SYNTAX.sub(r"\\\g<0>", text) if SIGNS.search(text) else text


def escaped_prose(text: str, is_last: bool = True) -> str:
    """For text outside links. A URL that would swallow an escape or the markup after it is made a link of its own."""
    if (is_last and not SIGNS.search(text)) or not ("://" in text or "www." in text.lower()):
        return escaped(text)
    pieces, at = list[str](), 0
    for found in BARE_URL.finditer(text):
        is_ended = found[3] or (is_last and found.end(2) == len(text))
        if not is_ended or escaped(written := found[1] + found[2]) != written:
            url, before = found[1], escaped(text[at : found.start()])
            if (is_short := url[0] in "wW") or re.search(r"\\|&#?\w+;", url):
                target = destination(f"http://{url}" if is_short else url)
                pieces += re.sub("!$", r"\\!", before), f"[{escaped(url)}]({target})"
            else:
                pieces += before, f"<{url}>"
            at = found.end()
    return "".join(pieces) + escaped(text[at:])


def escaped_cells(line: str) -> list[str]:
    """For a table's row, whose cells tabs part."""
    if not SIGNS.search(line):
        return line.replace("|", r"\|").split("\t")
    return [escaped_prose(cell).replace("|", r"\|") for cell in line.split("\t")]


def escaped_lines(markdown: str) -> str:
    """For text that is escaped within its lines: keeps them apart, and keeps any of them from starting a block."""
    if markdown[:1].isalpha() and "\n" not in markdown:
        return markdown
    lines = LINE_SYNTAX.sub(r"\1\\", INDENT.sub("", markdown))
    return LINE_BREAK.sub("  \n", lines) if "\n" in lines else lines


def destination(url: str) -> str | None:
    """None for an address that a click must not reach."""
    if SCHEME.match(url) and not url.lower().startswith(SAFE_SCHEMES):
        return None
    return re.sub(r"&(?=#?\w+;)", r"\\&", quote(url, safe="%/:=&?~#+!$,;'@*[]"))


def fence_for(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def is_safe_latex(latex: str) -> bool:
    return not UNSAFE_LATEX.search(latex)
