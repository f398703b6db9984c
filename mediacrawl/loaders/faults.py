"""Names what went wrong with a request, and says whether it may pass."""

import socket
import time
from email.utils import mktime_tz, parsedate_tz
from http.client import responses

import aiohttp

from mediacrawl.jobs import Failed

TRANSIENT_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})


def status_fault(response: aiohttp.ClientResponse) -> Failed:
    status = response.status
    message = f"HTTP {status} {responses.get(status, '')}".strip()
    return Failed(
        "http", message, status, status in TRANSIENT_STATUSES, parse_retry_after(response.headers.get("Retry-After"))
    )


def network_fault(error: Exception, timeout: float) -> Failed:
    if isinstance(error, TimeoutError):
        unreachable = isinstance(error, aiohttp.ConnectionTimeoutError)
        return Failed("timeout", f"no progress for {timeout:g} s", transient=True, unreachable=unreachable)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return Failed("tls", f"the certificate of {error.host} is not trusted: {error.certificate_error}")
    if isinstance(error, aiohttp.ClientSSLError):
        return Failed("tls", f"no secure connection to {error.host} could be made: {error.os_error}")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        message = f"the proxy answered HTTP {error.status} {responses.get(error.status, '')}".strip()
        return Failed("network", message, transient=error.status in TRANSIENT_STATUSES)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return Failed("network", f"cannot connect to the proxy {error.host}, port {error.port}", transient=True)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        transient = error.os_error.errno == socket.EAI_AGAIN
        return Failed("network", f"the host name {error.host} was not found", transient=transient)
    if isinstance(error, aiohttp.ClientConnectorError):
        return Failed("network", f"cannot connect to {error.host}, port {error.port}", transient=True, unreachable=True)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Failed("network", "the body was cut off or garbled on the way", transient=True)
    if isinstance(error, aiohttp.ClientResponseError):
        return Failed("network", "the answer is not valid HTTP", transient=True)
    if isinstance(error, aiohttp.InvalidURL):
        return Failed("network", "the URL cannot be requested")
    return Failed("network", f"the connection was lost ({type(error).__name__})", transient=True)


def parse_retry_after(value: str | None) -> float | None:
    """Seconds to wait, from a count of them or from a date."""
    text = (value or "").strip()
    if text.isdecimal():
        return float(text)
    try:
        date = parsedate_tz(text)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
