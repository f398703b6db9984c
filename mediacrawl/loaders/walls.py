"""Tells a login form or a bot challenge that stands in a page's place."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl import urls
from mediacrawl.jobs import Failed
from mediacrawl.urls.actions import ENTER
from mediacrawl_extractors import Problem, Record, Source, encoding_and_markup

LOGIN_ADVICE = "it asks for a login. Give --login USER, or your browser's cookies with --cookies"
CHALLENGE_ADVICE = "it asks for proof of a human visitor, which mediacrawl does not evade. Ask the site to let it in"
AGE_ADVICE = "it asks for the visitor's age. Answer in your browser, and give its cookies with --cookies"
AGE_QUESTION = re.compile(
    r"\b(?:are you|you (?:must|have to) be|you are|confirm)\b[^.?]{0,30}\b(?:legal (?:drinking )?age"
    r"|(?:over|at least) (?:18|19|21)\b|(?:18|19|21) (?:years )?(?:of age )?or (?:older|over))|verify your age"
    r"|(?:sind sie|bist du|avez-vous|eres|tienes)\b[^.?]{0,30}(?:1[68] (?:jahre|ans|años)|volljährig|mayor de edad)",
    re.IGNORECASE,
)
# The statuses that a wall may come with, apart from 200.
WALL_STATUSES = (401, 403, 405, 429, 503)
SIGN_IN = re.compile(
    r"\b(?:(?:log|sign)[- ]?(?:in|on)|anmeld\w+|einloggen|(?:se )?connecter|connexion|iniciar sesi[oó]n|acceder|entrar"
    r"|accedi|inloggen|aanmelden|logg[ae]? in+|zaloguj|logowanie|přihlá\w+|войти|вход|giriş)\b"
    r"|登录|登入|ログイン|로그인",
    re.IGNORECASE,
)
ENTRANCE = re.compile(rf"(?:^|[/=:_.-])(?:{ENTER}|anmeld(?:en|ung)|connexion)(?:\.\w+|_\w+)?/?$", re.IGNORECASE)
# Each product's challenge. Their scripts on ordinary pages have other names.
CHALLENGES = (
    b"_cf_chl_opt", b'id="anubis_challenge"', b"geo.captcha-delivery.com", b"ct.captcha-delivery.com",
    b"window.gokuprops", b'id="main-iframe" src="/_incapsula_resource', b"px-captcha", b"/sgcaptcha/",
    b"/ddos-guard/js-challenge/",
)  # fmt: skip
CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
CAPTCHA = ".g-recaptcha, .h-captcha, .cf-turnstile, img[src*=captcha i], iframe[src*=captcha i]"
# Many pages have these words in a style, a script or a link. Only in such a tag do they make one worth parsing.
CLUES = {
    b"password": re.compile(rb"""type\s*=\s*["']?\Z"""),
    b"captcha": re.compile(rb"""(?:class\s*=[^<>]*(?:g-re|h-)|<(?:img|iframe)\s[^<]*)\Z"""),
    b"cf-turnstile": re.compile(rb"class\s*=[^<>]*\Z"),
}
LONGEST_TAG, MOST_CLUES = 2000, 50
NAME_FIELDS = "input:is([type=text i], [type=email i], [type=tel i], :not([type]))"
MARGINS = "nav, aside, footer, body > header, [role=banner], [role=navigation], [role=complementary]"
NO_CONTENT = "script, style, noscript, template, svg, select, button, label, [hidden]"
# Without a browser, only its name tells that an element waits to be opened.
FOLDED = "dialog:not([open]), [class*=modal i], [class*=dropdown i], [class*=popup i], .sidebar, #sidebar"
HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# Characters of content that a wall may have: any, and one whose title says what it is.
FEW_WORDS, MOST_WORDS = 200, 1500
MOST_FIELDS, MOST_TAGS, LARGEST = 20, 15_000, 2_000_000


def is_entrance(url: str) -> bool:
    """Whether the address is named as a login page's is."""
    path, _, query = (urls.split(url).target + urls.route_of(url)).partition("?")
    pairs = (pair for pair in query.split("&") if "/" not in pair and "%2F" not in pair.upper())
    return any(ENTRANCE.search(part[-100:]) for part in (path, *pairs))


def is_challenge(headers: Mapping[str, str]) -> bool:
    return any(headers.get(name) in ("challenge", "captcha") for name in CHALLENGE_HEADERS)


def wall_at(page: Source, record: Record, with_logins: bool = True) -> Failed | None:
    """For a page that has been read. One that only sends its visitor on to a login is a wall too."""
    status, length = record.fetch.status if record.fetch else None, len(record.text or "")
    onward = (url for link in record.links if link.role == "refresh" and (url := urls.canonical(link.url)))
    if length < FEW_WORDS and any(map(is_entrance, onward)):
        return Failed("login", LOGIN_ADVICE, status)
    return wall_in(page, status, with_logins) if length < 2 * MOST_WORDS else None


def note_age_gate(record: Record) -> None:
    """It keeps its record, since one of its links may lead in."""
    if not record.error and len(text := record.text or "") < 2 * FEW_WORDS and AGE_QUESTION.search(text):
        record.status, record.error = "partial", Problem("login", AGE_ADVICE)


def wall_in(page: Source, status: int | None, with_logins: bool = True) -> Failed | None:
    """A page with content of its own is no wall, whatever boxes it has."""
    content = page.read().lower() if page.size <= LARGEST else b""
    marks, is_at_entrance = [mark for mark in CHALLENGES if mark in content], is_entrance(page.url or page.name)
    if not (marks or is_at_entrance or any(_has_clue(content, word) for word in CLUES)):
        return None
    if (tree := parse(page)) is None:
        return None
    says_so, has_field = is_titled_as_login(tree), _shows_password_field(tree, page.rendered)
    for node in reversed(tree.css(f"{MARGINS}, {NO_CONTENT}")):
        node.decompose()
    length = len(text := " ".join(tree.body.text(separator=" ").split()) if tree.body else "")
    is_marked = any(mark.decode() not in text.lower() for mark in marks)
    is_bare = length < FEW_WORDS and not tree.css_first("video, audio, figure, img ~ img, a img")
    has_only_captcha = tree.css_first(CAPTCHA) and len(tree.css(f"textarea, input[type=password i], {NAME_FIELDS}")) < 2
    if (is_marked and length < MOST_WORDS) or (is_bare and has_only_captcha and not has_field):
        return Failed("login", CHALLENGE_ADVICE, status)
    asks_name = says_so and is_at_entrance and length < FEW_WORDS and tree.css_first("form")
    is_named = says_so or is_at_entrance or status in WALL_STATUSES
    if with_logins and (asks_name or (has_field and (is_bare or (is_named and length < MOST_WORDS)))):
        return Failed("login", LOGIN_ADVICE, status)
    return None


def parse(page: Source) -> LexborHTMLParser | None:
    """None for a page too large to be a wall."""
    markup = encoding_and_markup(page.read(LARGEST), page.declared_type, page.url)[1]
    return LexborHTMLParser(markup) if markup.count("<") <= MOST_TAGS else None


def is_titled_as_login(tree: LexborHTMLParser) -> bool:
    return any(SIGN_IN.search(node.text()) for node in tree.css("title, h1"))


def password_fields(tree: LexborHTMLParser) -> list[LexborNode]:
    """A form with two is for joining, or for changing a password."""
    fields = tree.css("input[type=password i]")[:MOST_FIELDS]
    forms = [form.mem_id if (form := form_of(field)) else None for field in fields]
    return [field for field, form in zip(fields, forms, strict=True) if forms.count(form) == 1]


def form_of(field: LexborNode) -> LexborNode | None:
    return next((node for node in _ancestry(field) if node.tag == "form"), None)


def _has_clue(content: bytes, word: bytes) -> bool:
    at = 0
    for _ in range(MOST_CLUES):
        if (at := content.find(word, at + 1)) < 0:
            return False
        if CLUES[word].search(content, max(content.rfind(b"<", 0, at), at - LONGEST_TAG), at):
            return True
    return True


def _shows_password_field(tree: LexborHTMLParser, is_rendered: bool) -> bool:
    """One that is the page's own, and not in a box that every page has."""
    aside = tree.css(f"{MARGINS}, [hidden]" + ("" if is_rendered else f", {FOLDED}"))
    boxes = {node.mem_id for node in aside if node.tag not in ("html", "body")}

    def is_box(node: LexborNode) -> bool:
        return node.mem_id in boxes or bool(HIDING.search(node.attributes.get("style") or ""))

    return any(not any(map(is_box, _ancestry(field))) for field in password_fields(tree))


def _ancestry(node: LexborNode | None) -> Iterator[LexborNode]:
    while node and node.is_element_node:
        yield node
        node = node.parent
