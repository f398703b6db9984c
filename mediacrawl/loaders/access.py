"""Checks the settings by which a crawl reaches its sites, without loading the HTTP client."""

import ssl
from pathlib import Path

from mediacrawl.errors import UsageError
from mediacrawl.loaders.cookie_file import read_cookies
from mediacrawl.loaders.proxies import Proxies
from mediacrawl.settings import PASSWORD_VARIABLE, Settings


def check_access(settings: Settings) -> None:
    """Raises UsageError for a login, cookies file, CA file, proxy or user agent that cannot be used."""
    agent = settings.user_agent
    if agent is not None and not (agent.strip() and agent.isprintable()):
        raise UsageError("--user-agent takes one line of text, such as 'examplebot/1.0'")
    if settings.login and not settings.login_password:
        raise UsageError(f"--login needs its password in {PASSWORD_VARIABLE}, or a terminal to ask for it")
    if settings.cookies:
        read_cookies(settings.cookies)
    if settings.ca_file:
        tls_context(settings.ca_file)
    Proxies(settings.proxy)


def tls_context(ca_file: str | Path) -> ssl.SSLContext:
    """Trusts the system's authorities and those of the file."""
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(Path(ca_file).expanduser())
    except ssl.SSLError as error:
        raise UsageError(f"--ca-file: {ca_file} holds no certificate in PEM form (BEGIN CERTIFICATE)") from error
    except OSError as error:
        raise UsageError(f"--ca-file: cannot read {ca_file}: {error.strerror}") from error
    return context
