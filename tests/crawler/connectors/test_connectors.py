"""Catalogues in a crawl."""

import json

import pytest

import mediacrawl
from tests.crawler.buckets import S3Server
from tests.crawler.generated import media_file
from tests.crawler.generated_lists import SEEDS, Catalogue
from tests.crawler.sites import NOT_FOUND, Answer, page, sample, text

HARVEST = "/oai?verb=ListRecords&metadataPrefix=oai_dc"
CUT_SHORT = "<ListBucketResult><IsTruncated>true</IsTruncated><NextMarker>z</NextMarker><Contents><Ke"
SERVICE = text('{"protocol": "http://iiif.io/api/image", "width": 900, "sizes": [{"width": 300}]}', "application/json")


def pictures(records):
    return {path: record for path, record in records.items() if record.kind == "image"}


@pytest.mark.parametrize("protocol", SEEDS)
def test_each_file_has_the_catalogues_facts(serve, protocol):
    site = serve({"*": (catalogue := Catalogue(protocol, 5))})
    records = site.crawl(SEEDS[protocol], render="never")
    found = [(each.title, *each.authors, each.created, each.license) for each in pictures(records).values()]
    assert sorted(found) == sorted((i["title"], i["creator"], i["date"], i["rights"]) for i in catalogue.items)
    assert {record.status for record in records.values()} == {"ok"}
    assert len(site.paths) == len(set(site.paths))
    assert not [path for path in site.paths if "/90,/" in path or "scaled" in path]


@pytest.mark.embedded_only
def test_a_harvest_outlasts_a_stop_and_its_token_and_then_asks_for_changes(serve):
    site = serve({"*": (catalogue := Catalogue(1, 9))})
    assert len(site.crawl(HARVEST, limit=3)) == 3
    assert not site.asked("/oai?verb=ListRecords&resumptionToken=%2B8")
    catalogue.expired.add("+8")
    assert len(site.crawl(HARVEST, limit=100)) == 9
    assert len(site.asked(HARVEST)) == 2

    catalogue.today = "2024-04-01"
    catalogue.items[0] = catalogue.item(1, 0, stamp="2024-03-20", deleted=True)
    catalogue.items[1] = catalogue.item(1, 1, stamp="2024-03-20", title="Renamed")
    catalogue.items.append(catalogue.item(1, 9, stamp="2024-03-21"))
    assert site.crawl(HARVEST, refresh=True)["/bucket/plate%201.png"].title == "Renamed"
    assert site.changes() == {f"/bucket/plate%20{n}.png": c for n, c in {0: "gone", 1: "changed", 9: "new"}.items()}
    assert site.asked(HARVEST + "&from=2024-03-01") and len(site.asked(HARVEST)) == 2

    assert site.crawl(HARVEST, refresh=True)["/bucket/plate%200.png"].fetch.gone
    assert site.asked(HARVEST + "&from=2024-04-01") and site.skipped() == {"/bucket/plate%200.png": "withdrawn"}
    catalogue.items[0] = catalogue.item(1, 0, stamp="2024-04-01")
    assert not site.crawl(HARVEST, refresh=True)["/bucket/plate%200.png"].fetch.gone


@pytest.mark.parametrize("fault", [Answer(status=403), text(CUT_SHORT, "text/xml")])
def test_a_catalogue_that_breaks_off_is_named_and_continued(serve, fault):
    site = serve({"*": Catalogue(1, 5), "/bucket?marker=plate%203.png": fault})
    assert len(site.crawl("/bucket")) == 4 and site.skipped() == {"/bucket": "catalogue"}
    del site.routes["/bucket?marker=plate%203.png"]
    assert len(site.crawl("/bucket")) == 5 and not site.skipped()
    assert len(site.asked("/bucket")) == 1


def test_a_seeded_harvest_is_refreshed_under_a_depth(serve):
    site = serve({"*": (catalogue := Catalogue(1, 1))})
    site.crawl(SEEDS["OAI-PMH"], depth=1)
    catalogue.items.append(catalogue.item(1, 1, stamp=catalogue.today))
    assert len(pictures(site.crawl(SEEDS["OAI-PMH"], depth=1, refresh=True))) == 2


def test_pages_that_run_in_a_circle_end(serve):
    def answer(request):
        key = f"<Contents><Key>{len(site.requests) % 3}.png</Key></Contents>"
        more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{request.time}</NextContinuationToken>"
        return text(f"<ListBucketResult>{more}{key}</ListBucketResult>", "text/xml")

    site = serve({"*": answer, "/robots.txt": NOT_FOUND})
    site.crawl("/b", exclude="png")
    assert site.skipped()["/b"] == "catalogue" and len(site.requests) < 12


@pytest.mark.parametrize("setting", [{"depth": 3}, {"scope": "path"}, {"exclude": "wp-json"}])
def test_a_sites_media_list_is_left_alone_where_the_crawl_is_narrowed(serve, setting):
    site = serve({"*": Catalogue(1, 2)})
    assert list(site.crawl("/blog", **setting)) == ["/blog"]
    assert not [path for path in site.paths if "wp-json" in path]


@pytest.mark.embedded_only
def test_a_real_bucket_is_listed_by_folder_and_by_page(tmp_path):
    keys = ["a b+c%.txt", "old/é?.txt", "old/2.txt", "old/3.txt", "old/deep/4.txt"]
    with S3Server() as server:
        server.new_bucket()
        for key in [*keys, "old/"]:
            server.client.put_object(Bucket=server.name, Key=key, Body=key.encode(), ACL="public-read")
        server.client.put_bucket_acl(Bucket=server.name, ACL="public-read")
        address = f"{server.variables['AWS_ENDPOINT_URL']}/{server.name}"
        for query in ("max-keys=2", "list-type=2&max-keys=2&delimiter=/&encoding-type=url"):
            records = list(mediacrawl.crawl(f"{address}?{query}", tmp_path / query[:4], delay=0))
            assert sorted(record.text for record in records if record.created) == sorted(keys)


def test_sizes_and_tiles_give_way_to_the_largest_picture_or_stand_in_for_it(serve):
    figure = '<figure><img src="/{0}/full/90,/0/default.jpg"><figcaption>Plate {0}</figcaption></figure>'
    tile = '<img src="/{0}/0,0,9,9/9,/0/default.jpg">'
    body = "".join((figure + tile).format(name) for name in ("whole", "static", "none"))
    site = serve({"/": page("Home", body=body), "/whole/info.json": SERVICE, "/static/info.json": SERVICE})
    site.routes |= {"/static/full/full/0/default.jpg": NOT_FOUND}
    site.routes["*"] = lambda request: media_file("png", request.path) if ".jpg" in request.path else NOT_FOUND
    records = site.crawl(render="never")
    assert {path.removesuffix("/0/default.jpg") for path in pictures(records)} == {
        "/whole/full/full", "/static/full/300,", "/static/full/90,", "/none/full/90,", "/none/0,0,9,9/9,",
    }  # fmt: skip
    assert records["/static/full/full/0/default.jpg"].status == "error"
    assert records["/whole/full/full/0/default.jpg"].fetch.caption == "Plate whole"


def test_a_manifest_in_a_viewer_speaks_before_its_files_own_facts(serve):
    manifest = {"@context": "http://iiif.io/api/presentation/3/context.json", "type": "Manifest"}
    manifest |= {"label": {"en": ["Logbook"]}, "rendering": [{"id": "/book.pdf"}]}
    site = serve({"/m.json": text(json.dumps(manifest)), "/book.pdf": sample(".pdf")})
    site.routes["/"] = page("Home", body="<script>Mirador.viewer({windows: [{manifestId: '/m.json'}]})</script>")
    book = site.crawl(render="never", kinds=["pdf"], depth=0)["/book.pdf"]
    assert (book.title, book.borrowed["title"]) == ("Logbook", site.url + "/m.json")


def test_an_items_facts_reach_the_one_file_on_its_landing_page(serve):
    def harvest(request):
        core = f"<title>Tides</title><rights>CC0</rights><identifier>http://{request.headers['Host']}/item</identifier>"
        return text(
            f"<OAI-PMH><ListRecords><record><metadata><dc>{core}</dc></metadata></record></ListRecords></OAI-PMH>"
        )

    landing = page("Item", "/terms.pdf", body='<p>The whole thesis: <a href="/a.pdf">Download it</a></p>')
    records = serve({HARVEST: harvest, "/item": landing, "/a.pdf": sample(".pdf"), "/terms.pdf": sample(".pdf")}).crawl(
        HARVEST
    )
    assert [path for path, record in records.items() if (record.title, record.license) == ("Tides", "CC0")] == [
        "/a.pdf"
    ]
