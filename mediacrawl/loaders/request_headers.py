"""What a browser says with a request, and some sites will not answer without."""

from mediacrawl import urls
from mediacrawl.jobs import Download
from mediacrawl.loaders.jar import domains_of

ACCEPT_PAGE = "text/html,application/xhtml+xml,*/*;q=0.8"


def headers_for(job: Download) -> dict[str, str]:
    """The referrer is only an origin, which holds no secret, and no other site learns it."""
    headers = job.known.conditions() if job.known else {}
    if job.is_navigation:
        headers["Accept"] = ACCEPT_PAGE
    if job.referrer:
        page, target = urls.split(job.referrer), urls.split(job.url)
        is_same_site = page.host == target.host or domains_of(page.host)[-1] == domains_of(target.host)[-1]
        if is_same_site and page.scheme in ("http", target.scheme):
            headers["Referer"] = page.origin + "/"
    return headers
