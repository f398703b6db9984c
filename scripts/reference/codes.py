"""What each error code means. A test holds this list to the codes that the source gives."""

import ast
from collections.abc import Iterator
from pathlib import Path

import mediacrawl
import mediacrawl_extractors

MEANINGS = {
    "bad_redirect": "It redirects to something that is no web address",
    "corrupt": "It is damaged, or is not what its type says",
    "crash": "It ended the process that read it, or mediacrawl or a plug-in failed on it",
    "drm": "A stream is protected by DRM",
    "empty": "It has no bytes, or a WARC has no content",
    "encoding": "Some of its bytes are not valid in its text encoding",
    "encrypted": "It needs a password, and no `--password` fitted or could be tried",
    "entities": "It declares XML entities, which are never resolved",
    "external": "An email's attachment is stored elsewhere",
    "formula": "The parts of a PDF's formula could not be put in order",
    "garbled": "A PDF's font does not say which letters it draws, so the text may be wrong",
    "hook": "One of your hooks raised an exception",
    "http": "The server answered with an error; see `fetch.status`",
    "illegible": "OCR could not make out all that is written",
    "live": "A stream is live, and so has no end",
    "login": "A login form, a bot challenge or a paywall stands before it",
    "memory": "Reading it took more than `--max-memory`, or than there is",
    "missing_program": "It needs a browser, Tesseract, a language pack or a library that is not installed",
    "needs_ocr": "A page, or a part of one, is a picture of text, and OCR was off",
    "needs_rendering": "A script builds the page, and it was not rendered or its button could not safely be pressed",
    "network": "The host was not found or not reached, or its answer broke off",
    "ocr_failed": "Tesseract failed, or took too long",
    "player": "It is another site's player, whose recording is not fetched",
    "playlist": "A stream's manifest was read as a file, without its segments",
    "redirect_loop": "Its redirects go round, or are too many",
    "rejected": "Your `accept_response` hook rejected every try",
    "render": "The browser failed, the page stayed empty, or a script or data that it needs did not load",
    "skipped": "A row of a seed table names it, and it was not fetched or must not be recorded",
    "timeout": "A request, a rendering or an extractor took too long",
    "tls": "The certificate is not trusted, or no secure connection could be made",
    "too_large": "It, or a part of it, is past a [limit](limits.md)",
    "truncated": "A recording or a video ends early",
    "uncalculated": "Formulas were saved without their results, and are given as written",
    "unfinished": "A slow stage, such as `--transcribe`, has not got to its end",
    "unreadable": "A local file could not be opened, or a WARC lacks the content that it refers to",
    "unsupported": "Its type, or that of a part of it, has no reader",
}


def codes_in_source() -> set[str]:
    """The text given to whatever takes a `code` and a `message`, or assigned to a `code` or a `problem`."""
    packages = [Path(package.__path__[0]) for package in (mediacrawl, mediacrawl_extractors)]
    trees = [ast.parse(path.read_bytes()) for package in packages for path in package.rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    places = {name: given.index("code") for name, given in _signatures(nodes) if {"code", "message"} <= set(given)}
    values: list[ast.expr] = []
    for node in nodes:
        if isinstance(node, ast.Call) and (place := places.get(_name(node.func))) is not None:
            values += node.args[place : place + 1] + [word.value for word in node.keywords if word.arg == "code"]
        elif isinstance(node, ast.Assign) and _name(_first(node.targets[0])) in ("code", "problem"):
            values.append(_first(node.value))
    # Functions are matched by name alone, so a namesake's argument may be among them.
    return {code for value in values for code in _texts(value) if code.isidentifier()}


def _signatures(nodes: list[ast.AST]) -> Iterator[tuple[str, list[str]]]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            yield node.name, _parameters(node)
        elif isinstance(node, ast.ClassDef):
            makers = [each for each in node.body if isinstance(each, ast.FunctionDef) and each.name == "__init__"]
            fields = [_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
            yield node.name, _parameters(makers[0]) if makers else fields


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in function.args.args if parameter.arg != "self"]


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _first(node: ast.expr) -> ast.expr:
    return node.elts[0] if isinstance(node, ast.Tuple) and node.elts else node


def _texts(node: ast.expr) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _texts(node.body) + _texts(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []
