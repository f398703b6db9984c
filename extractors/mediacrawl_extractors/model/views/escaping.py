"""Writes fetched text into Markdown so that it stays text."""

import re
from urllib.parse import quote

# An underscore within a word, and a lone star or angle between spaces, mean nothing to Markdown.
INLINE_SYNTAX = re.compile(r"[\\`\[\]~$]|(?<! )\*|\*(?! )|<(?! )|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
# Most text has none of its signs, which is quicker to see.
SIGNS = re.compile(r"[\\`\[\]~$*<_&]")
LINE_SYNTAX = re.compile(r"^[ \t]*(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[#>|]|[-+*](?:\s|$)|[-=:][-=:| \t]*$))", re.MULTILINE)
INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
SCHEME = re.compile(r"[^/?#]*:")
SAFE_SCHEMES = ("http:", "https:", "mailto:", "ftp:", "tel:", "s3:")
# A renderer of formulas would take these for the formula's end, for markup, or for a link.
UNSAFE_LATEX = re.compile(r"(?<!\\)\$|`|<[A-Za-z/!?]|\][(\[:]|\\(?:href|url|html|includegraphics)|\\$")


def escaped(text: str) -> str:
    return INLINE_SYNTAX.sub(r"\\\g<0>", text) if SIGNS.search(text) else text


def escaped_lines(markdown: str) -> str:
    """For text that is escaped within its lines: keeps any of them from starting a block."""
    return LINE_SYNTAX.sub(r"\1\\", INDENT.sub("", markdown))


def destination(url: str) -> str | None:
    """None for an address that a click must not reach."""
    if SCHEME.match(url) and not url.lower().startswith(SAFE_SCHEMES):
        return None
    return re.sub(r"&(?=#?\w+;)", r"\\&", quote(url, safe="%/:=&?~#+!$,;'@*[]"))


def fence_for(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def is_safe_latex(latex: str) -> bool:
    return not UNSAFE_LATEX.search(latex)
