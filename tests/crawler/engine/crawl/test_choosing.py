"""Which links a crawl follows, which wait, and what it says of the others."""

import pytest

from mediacrawl.engine.crawl.scope.actions import acts
from mediacrawl.engine.crawl.scope.allowed_sites import AllowedSites
from mediacrawl.store.frontier import Entry, LinkOrigin
from tests.crawler.commands import run
from tests.crawler.sites import moved, page, sample

NOINDEX, NOFOLLOW = (f'<meta name="robots" content="{word}">' for word in ("noindex", "nofollow"))
ACTING = """
    /logout /accounts/login/ /en/sign-in /users/sign_out /wp-login.php?action=logout /ucp.php?mode=logout /?logout
    /index.php?title=Oak&action=edit&section=2 /index.php?title=Oak&action=history /wiki/Special:UserLogout
    /w/index.php?title=Special%3AUserLogin&returnto=Oak /doku.php?id=start&do=edit /2024/05/oak/?replytocom=7
    /shop/?add-to-cart=12 /cart/add/12 /cart/add?id=3 /add_to_cart/9 /posts/5/delete /posts/5/edit /delete.php?id=5
    /comment/reply/12 /posting.php?mode=reply&t=4 /index.php?option=com_users&task=user.logout /a.pdf?action=delete
    /#/logout /index.php?title=Special:Upload&wpDestFile=A.jpg
    /basket/remove/red-hat /newsletter/unsubscribe?u=1
"""
ACTING_WITH_A_LOGIN = "/app/settings/logout /files/report/delete /logout.html /post/3/like /orders/cancel?id=4"
READING = """
    /editorial /editions/5 /blog/how-to-delete-a-file /icons/delete.png /img/edit/5.jpg /credits /votes/12 /cart
    /index.php?action=view&id=5 /index.php?action=history /?action=download&id=2 /search?q=delete /?mode=editorial
    /watch?v=12 /news/new/2 /index.php?title=Edit /?action=show_reply&id=2 /blogin/ /?edit=0 /register-of-deeds
"""
READING_WITHOUT_A_LOGIN = "/docs/api/delete /cli/logout/ /wiki/Login /2023/05/reply/ /vote/812 /docs/3.1/remove.html"


def link_acts(path, has_login, label=None):
    return acts(Entry("http://site.test" + path, "site.test", "page", found=LinkOrigin(anchor=label)), has_login)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (ACTING, (True, True)),
        (ACTING_WITH_A_LOGIN, (False, True)),
        (READING_WITHOUT_A_LOGIN, (False, None)),
        (READING, (False, False)),
    ],
)
def test_links_that_act_are_told_by_their_address(paths, expected):
    for has_login, verdict in enumerate(expected):
        assert verdict is None or [path for path in paths.split() if link_acts(path, has_login) != verdict] == []


def test_with_a_login_a_label_is_enough():
    assert all(link_acts("/x?7", True, label) for label in ("Log out (ann)", "Abmelden", "Delete this post"))
    assert not link_acts("/x?7", False, "Delete") and not link_acts("/x?7", True, "Remove stains")


def test_actions_are_listed_and_can_be_followed_later(serve):
    site = serve({"/": page("Home", "/logout", "/a?action=edit", "/members"), "*": lambda request: page(request.path)})
    site.routes |= {"/members": moved("/login?next=in"), "/login?next=in": moved("/in")}
    assert set(site.crawl()) == {"/", "/in"}
    assert site.skipped() == {"/logout": "action", "/a?action=edit": "action"}
    assert len(site.crawl(follow_actions=True)) == 4


@pytest.mark.parametrize(
    ("seed", "links", "inside", "outside"),
    [
        ("/a/", None, "/a /a/ /a/b/c /a?x", "/ /ab /b/a/"),
        ("/a/index.html", None, "/a/b", "/b"),
        ("/a", [], "/a/b", "/b"),
        ("/a/v1.2", ["/a/v1.2/c"], "/a/v1.2/c", "/a/d"),
        ("/a/b", ["/a/d"], "/a/d", "/d"),
    ],
)
def test_a_seeds_folder(seed, links, inside, outside):
    origin, allowed = "http://www.site.test", AllowedSites("path")
    allowed.add(origin + seed, None if links is None else [origin + link for link in links])
    assert [path for path in f"{inside} {outside}".split() if allowed.has_path(origin + path)] == inside.split()


def test_a_domain_holds_its_subdomains_only():
    allowed = AllowedSites("domain")
    allowed.add("https://www.site.test/")
    hosts = ["site.test", "a.b.site.test", "mysite.test", "site.test.example", "a.site.test:81", "test"]
    assert list(filter(allowed.has_host, hosts)) == hosts[:2]


def test_a_folder_is_crawled_with_its_frames_and_media_and_can_be_widened(serve):
    site = serve({"/docs/intro": page("Intro", "next", "/shop", body="<iframe src=/viewer></iframe>")})
    site.routes |= {"/viewer": page("Viewer", "/shop", body="<img src=/a.jpg>"), "/a.jpg": sample(".jpg")}
    site.routes |= {"/docs/next": page("Next"), "/shop": page("Shop")}
    assert set(site.crawl("/docs/intro", scope="path")) == {"/docs/intro", "/docs/next", "/viewer", "/a.jpg"}
    assert site.skipped() == {"/shop": "scope"}
    assert "/shop" in site.crawl("/docs/intro")


def test_families_of_noindex_pages_wait(serve):
    site = serve({"/": page("Home", "/wiki/0"), "*": lambda request: page(request.path, head=NOINDEX)})
    for n in range(20):
        tools = f"/w?title={'x' * n}&oldid={n}", f"/wiki/Special:Links/{'x' * n}y"
        site.routes[f"/wiki/{n}"] = page(f"Article {n}", *tools, f"/wiki/{min(n + 1, 19)}")
    site.routes["/w?title=" + "x" * 19 + "&oldid=19"] = page("Not all of them are")
    assert len(site.crawl(per_host=1, workers=1)) == 22
    assert site.paths.index("/wiki/19") < 35


def test_a_crawl_that_the_site_leaves_empty_says_why(serve):
    site = serve({"/": page("Home", "/a", head=NOINDEX + NOFOLLOW)})
    said = run("crawl", site.url, "-o", site.output).stderr
    assert "1 page says noindex" in said and f"{site.url}/ says nofollow" in said
    status = run("status", site.output).stdout
    assert "No record, noindex: 1" in status and site.url + "/a" in status


def test_what_a_nofollow_page_names_is_fetched_if_another_page_does_too(serve):
    site = serve({"/": page("Home", "/closed", "/1"), "/closed": page("Closed", "/a", "/b", head=NOFOLLOW)})
    site.routes |= {"/1": page("One", "/2"), "/2": page("Two", "/a"), "/a": page("A")}
    assert site.crawl(per_host=1)["/a"].fetch.referrer == site.url + "/2"
    assert site.skipped() == {"/b": "nofollow"}


def test_the_summary_says_what_was_cut(serve):
    site = serve({"/": page("Home", "/maze/"), "*": page("Maze", "deeper/")})
    said = run("crawl", site.url, "-o", site.output, "--delay", 0).stderr
    assert "--follow-traps" in said and "/maze/…/… looks like a path that repeats itself (1 URL)" in said
