"""Every item of a generated site is in an `ok` record, or is named by one that is not, or by `status`."""

import pytest

from tests.crawler.generated import audit, generate


def fates_of(serve, generated, **settings):
    site = serve(generated.routes)
    site.crawl(**settings)
    assert not site.asked("/logout")
    assert not [path for path, record in site.records().items() if path == "/no.png" and record.error]
    return audit(generated, site)


@pytest.mark.parametrize("seed", range(2))
def test_a_static_site_is_found_whole(serve, seed):
    fates = fates_of(serve, generate(seed, [4] * 10, calendar=False), render="never")
    assert [item for item, fate in fates.items() if fate != "found"] == []


def test_a_site_of_scripts_is_found_whole(serve, browser):
    fates = fates_of(serve, generate(1, [6, 2], scripts=True, calendar=False))
    assert [item for item, fate in fates.items() if fate != "found"] == []


def test_what_a_setting_keeps_out_is_named(serve):
    fates = fates_of(serve, generate(2, [4] * 6, calendar=False), render="never", exclude=r"\.png|\.wav|2\.html|id=7")
    assert set(fates.values()) == {"found", "named"}
