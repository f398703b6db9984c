"""A route in the fragment is judged as a path is."""

from mediacrawl import urls


def as_served(url: str) -> str:
    """The URL that the page would have if its route were part of its path. It is no address."""
    if "#" not in url:
        return url
    return urls.without_route(url).partition("?")[0].rstrip("/") + "/" + urls.route_of(url).lstrip("#!/")
