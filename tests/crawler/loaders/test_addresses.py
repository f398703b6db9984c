import pytest

from mediacrawl.loaders.addresses import is_public
from tests.crawler.sites import moved, page, text


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.9", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *(
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "fec0::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "2002:7f00:1::",
            "::a00:1",
        ),
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses(address):
    assert is_public(address)


def test_only_the_seeds_own_host_and_port_may_be_private(serve):
    neighbour, other_port = serve({"*": text("inside")}, host="127.0.0.2"), serve({"*": text("inside")})
    by_name = f"http://localhost:{other_port.server_port}/c.txt"
    files = [neighbour.url + "/a.txt", other_port.url + "/b.txt", by_name]
    site = serve({"/": page("Home", *files, "/hop"), "/hop": moved(neighbour.url + "/d.txt")})
    assert list(site.crawl()) == ["/"]
    assert not neighbour.requests + other_port.requests
    assert site.skipped() == dict.fromkeys([*files, neighbour.url + "/d.txt"], "address")

    assert len(site.crawl(allow_private=True)) == 5


def test_robots_txt_cannot_redirect_to_a_private_address(serve):
    neighbour = serve({}, host="127.0.0.2")
    site = serve({"/robots.txt": moved(neighbour.url + "/robots.txt"), "/": page("Home")})
    with pytest.raises(Exception, match="private address"):
        site.crawl()
    assert not neighbour.requests
