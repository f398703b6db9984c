import gzip

import pytest

import mediacrawl
from tests.crawler.sites import Answer, moved, page, sample, text, wait_until

CAPTIONS = text("WEBVTT\n\n00:01.000 --> 00:02.500\nThe dome opens.\n", "text/vtt")


def sitemap(*urls, root="urlset", item="url"):
    return f"<{root}>{''.join(f'<{item}><loc>{url}</loc></{item}>' for url in urls)}</{root}>"


def test_a_file_keeps_the_place_that_says_most_about_it(serve):
    figure = '<figure><img src="/a.jpg" alt="The dome"><figcaption>At dusk</figcaption></figure>'
    site = serve({"/": page("Home", "/more", body='<img src="/a.jpg">'), "/a.jpg": sample(".jpg")})
    site.routes |= {"/more": page("More", "/gallery"), "/gallery": page("Gallery", body=figure)}
    fetch = site.crawl()["/a.jpg"].fetch
    assert (fetch.referrer, fetch.referrer_title) == (site.url + "/gallery", "Gallery")
    assert (fetch.anchor, fetch.caption) == ("The dome", "At dusk")
    assert len(site.asked("/a.jpg")) == 1


def test_a_video_is_handed_on_with_its_captions(serve):
    video = '<video src="/v.mp4"><track kind="captions" src="/old.vtt"></video>'
    site = serve(
        {"/": page("Home", body=video), "/v.mp4": sample(".mp4"), "/old.vtt": moved("/v.vtt"), "/v.vtt": CAPTIONS}
    )
    [record] = [each for each in mediacrawl.crawl(site.url, settings=mediacrawl.Settings(delay=0)) if each.video]
    assert (record.text, record.segments[0].time) == ("The dome opens.", 1.0)


def test_captions_that_are_found_later_reach_their_video(serve):
    def player(_):
        wait_until(lambda: "/v.mp4" in site.records())
        return page("Player", body='<video src="/v.mp4"><track src="/v.vtt"></video>')

    site = serve(
        {"/": page("Home", "/v.mp4", "/player"), "/v.mp4": sample(".mp4"), "/player": player, "/v.vtt": CAPTIONS}
    )
    assert site.crawl()["/v.mp4"].text == "The dome opens."


def test_a_pages_own_feed_brings_its_enclosures_but_a_strangers_does_not(serve):
    def feed(name):
        item = f'<title>Episode 1</title><pubDate>2 Mar 2024 10:00 GMT</pubDate><enclosure url="{other.url}/{name}"/>'
        return text(f"<rss><channel><title>Talks</title><item>{item}</item></channel></rss>", "application/rss+xml")

    other = serve({"*": sample(".mp3"), "/robots.txt": text("")}, host="127.0.0.2")
    other.routes |= {"/ours": feed("ours.mp3"), "/theirs.rss": feed("theirs.mp3")}
    head = f'<link rel="alternate" type="application/rss+xml" href="{other.url}/ours">'
    site = serve({"/": page("Home", other.url + "/theirs.rss", other.url + "/ours.mp3", head=head)})
    fetch = site.crawl(allow_private=True)[other.url + "/ours.mp3"].fetch
    assert (fetch.anchor, fetch.published[:10]) == ("Episode 1", "2024-03-02")
    assert not other.asked("/theirs.mp3")


def test_sitemaps_find_orphans_and_have_no_record(serve):
    site = serve({"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B"), "/lone": page("Lone")})
    site.routes |= {
        "/robots.txt": text(f"Sitemap: {site.url}/index\nSitemap: /lost.xml"),
        "/index": text(
            sitemap(site.url + "/1.gz", site.url + "/2.txt", root="sitemapindex", item="sitemap"), "text/xml"
        ),
        "/1.gz": Answer(gzip.compress(sitemap(site.url + "/b", site.url + "/lone").encode()), type="application/gzip"),
        "/2.txt": text(site.url + "/listed\n"),
        "/listed": page("Listed"),
    }
    depths = {path: record.fetch.depth for path, record in site.crawl().items()}
    assert depths == {"/": 0, "/a": 1, "/b": 2, "/lone": 1, "/listed": 1}
    assert site.skipped() == {"/lost.xml": "sitemap"}


def test_the_usual_address_is_tried_unless_hops_are_counted(serve):
    site = serve({"/": page("Home"), "/lone": page("Lone")})
    site.routes["/sitemap.xml"] = text(sitemap(site.url + "/lone"), "text/xml")
    assert set(site.crawl(depth=1)) == {"/"}
    assert set(site.crawl()) == {"/", "/lone"}


@pytest.mark.parametrize("answer", [page("Not found", "/bait"), moved("/bait"), Answer(status=403)])
def test_a_wrong_guess_leaves_no_trace(serve, answer):
    site = serve({"/": page("Home"), "/sitemap.xml": answer})
    assert (set(site.crawl()), site.skipped(), site.asked("/bait")) == ({"/"}, {}, [])


def test_a_sitemap_can_be_the_seed(serve):
    site = serve({"/lone": page("Lone")})
    site.routes["/map"] = text(sitemap(site.url + "/lone"), "text/xml")
    assert set(site.crawl("/map")) == {"/lone"}


def test_frames_and_refreshes_are_no_hop(serve):
    site = serve({"/": page("Home", head='<meta http-equiv="refresh" content="0; url=/new">'), "/inner": page("Inner")})
    site.routes["/new"] = page("New", body='<iframe src="/inner"></iframe>')
    assert set(site.crawl(depth=0)) == {"/", "/new", "/inner"}


def test_a_header_stays_with_the_seeds_origin(serve):
    other = serve({"/a.txt": text("A file")}, host="127.0.0.2")
    site = serve({"/": page("Home", "/a.txt"), "/a.txt": moved(other.url + "/a.txt")})
    settings = {"allow_private": True, "header": "Authorization: Bearer hush"}
    assert other.url + "/a.txt" in site.crawl(**settings)
    assert {request.headers["Authorization"] for request in site.requests} == {"Bearer hush"}
    assert {request.headers["Authorization"] for request in other.requests} == {None}
    assert not any(b"hush" in path.read_bytes() for path in site.output.iterdir())
    assert "hush" not in repr(mediacrawl.Settings(**settings))


def test_a_sitemap_under_another_usual_name_and_the_translations_are_found(serve):
    site = serve({path: page(path) for path in ("/lone", "/de/lone", "/fr")})
    site.routes["/"] = page("Home", head='<link rel="alternate" hreflang="fr" href="/fr">')
    listed = b'<urlset><url><loc>/lone</loc><link hreflang="de" href="/de/lone"/></url></urlset>'
    site.routes["/sitemap-index.xml"] = text(sitemap("/1.xml.gz", root="sitemapindex", item="sitemap"), "text/xml")
    site.routes["/1.xml.gz"] = Answer(gzip.compress(listed), type="application/gzip")
    assert set(site.crawl()) == {"/", "/fr", "/lone", "/de/lone"}
    assert not site.skipped()


def test_a_robots_file_as_people_save_and_type_it(serve):
    site = serve({"/": page("Home", "/private")} | {f"/{name}": page(name) for name in "abc"})
    site.routes |= {f"/{name}.xml": text(sitemap(f"/{name}"), "text/xml") for name in "abc"}
    host = site.url.removeprefix("http://")
    rules = f"Sitemap: a.xml\nSitemap: //{host}/b.xml\nSitemap: {host}/c.xml\n\ufeffUser-agent: *\nDisallow: /private"
    site.routes["/robots.txt"] = Answer(rules.encode("utf-16"), type="text/plain")
    assert (set(site.crawl()), site.skipped()) == ({"/", "/a", "/b", "/c"}, {"/private": "robots"})


def test_a_request_says_what_a_browser_would_but_tells_no_other_site_where_it_comes_from(serve):
    other = serve({"/b.jpg": sample(".jpg")}, host="127.0.0.2")
    site = serve({"/a.jpg": sample(".jpg"), "/more": page("More")})
    site.routes["/?key=1"] = page("Home", "/more", body=f'<img src="/a.jpg"><img src="{other.url}/b.jpg">')
    site.crawl("/?key=1", allow_private=True)
    [more], [own], [foreign] = site.asked("/more"), site.asked("/a.jpg"), other.asked("/b.jpg")
    assert more.headers["Accept"].startswith("text/html") and own.headers["Accept"] == "*/*"
    assert [each.headers["Referer"] for each in (more, own, foreign)] == [site.url + "/", site.url + "/", None]


def test_the_language_is_switched_only_after_the_other_pages(serve):
    site = serve({"/": page("Home", "/lang/de", "/a"), "/a": page("A", "/b"), "/b": page("B")})
    site.routes["/lang/de"] = moved("/", Set_Cookie="lang=de; Path=/")
    site.crawl()
    assert site.asked("/lang/de") and site.asked("/b")[0].headers["Cookie"] is None


def test_a_sid_is_dropped_only_where_it_is_a_session_id(serve):
    ids = (f"{0xABC + n:032x}" for n in range(1000))
    stories = [f"/story?sid={next(ids)}" for _ in range(3)]
    news = serve(
        {"/": page("News", *stories)} | {path: page(path, path + "&page=2", path + "&page=3") for path in stories}
    )
    assert set(stories) | {stories[0] + "&page=2"} <= set(news.crawl(depth=2))

    def forum(request):
        sid = next(ids)
        if request.path == "/":
            return moved(f"/?sid={sid}")
        links = [f"/topic?sid={sid}&t=1", f"/topic?t=2&sid={sid}#last"] if request.path[1] == "?" else [f"/?sid={sid}"]
        return page(request.path, *links)

    news.routes = {"*": forum, "/robots.txt": text("")}
    news.output = news.output.with_name("forum")
    assert set(news.crawl(depth=2)) == {"/", "/topic?t=1", "/topic?t=2"}


def test_pictures_that_a_linked_sheet_puts_on_a_page_are_fetched(serve):
    head = '<link href="/css/site.css?v=1&amp;w=2" rel="stylesheet">'
    site = serve(
        {
            "/": page("Home", "/quay", head=head, body="<div class=hero></div><i class=mark></i>"),
            "/quay": page("Quay", head=head, body="<div id=quay></div>"),
            "/css/site.css?v=1&w=2": text("""@import "more.css"; .mark { background: url(tick.png) }
                .unused, .other .hero { background: url(unused.jpg) } a:::b { background: url(odd.jpg) }
                @media (min-width: 600px) { main .hero::before { background: url(../hero.jpg) } }"""),
            "/css/more.css": text("#quay { background: url(quay.png) center / cover }"),
        }
        | dict.fromkeys(("/hero.jpg", "/css/quay.png", "/css/tick.png", "/css/unused.jpg"), sample(".jpg"))
    )
    assert set(site.crawl()) == {"/", "/quay", "/hero.jpg", "/css/quay.png"}
    assert len(site.asked("/css/more.css")) == 1


def test_words_that_a_linked_sheet_strikes_are_struck_and_those_that_it_hides_stay(serve):
    prices = '<p>The <a href="/">fare</a> is <span class=fare>9</span> <span class="fare now">7</span> euros.</p>'
    body = f"<div class=sale>{prices}<p class=answer>Dogs travel free of charge on all of our boats.</p></div>"
    css = """.sale .fare { color: red; text-decoration: line-through } .sale .fare.now { text-decoration: none }
        .answer { display: none } @media print { .answer { text-decoration: line-through } }"""
    home = page("Home", head='<link rel="stylesheet" href="/site.css">', body=body)
    record = serve({"/": home, "/site.css": text(css)}).crawl()["/"]
    assert record.text.endswith("The fare is ~~9~~ 7 euros.\n\nDogs travel free of charge on all of our boats.")
    assert f"The [fare]({record.source}) is ~~9~~ 7 euros." in record.markdown()


def test_an_age_gate_is_partial_and_its_links_are_followed(serve):
    gate = Answer(b"<h1>Brewery</h1><p>Are you 21 or older?</p><a href=/beers>Yes</a>")
    records = serve({"/": gate, "/beers": page("Beers", body="<p>You must be over 18 to order.</p>")}).crawl()
    assert (records["/"].status, records["/"].error.code, records["/beers"].status) == ("partial", "login", "ok")
