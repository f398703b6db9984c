from urllib.parse import quote

import pytest

from mediacrawl.urls.signed import is_signed, signatures, unsigned
from mediacrawl.urls.volatile import steady_form

# Each takes the day and the signature.
QUERIES = {
    "S3 v2": "AWSAccessKeyId=AKIA{0}&Expires=180000000{0}&Signature={1}",
    "S3 v4": "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=AKIA%2F2027010{0}%2Fs3&X-Amz-Date=2027010{0}T000000Z"
    "&X-Amz-Expires=300&X-Amz-SignedHeaders=host&X-Amz-Security-Token=t{0}&X-Amz-Signature={1}",
    "Google v2": "GoogleAccessId=a%40b.test&Expires=180000000{0}&Signature={1}",
    "Google v4": "x-goog-algorithm=GOOG4-RSA-SHA256&x-goog-date=2027010{0}T000000Z&x-goog-signature={1}",
    "Azure": "sp=r&st=2027-01-0{0}T00:00:00Z&se=2027-01-0{0}T01:00:00Z&skt={0}&spr=https&sv=2022-11-02&sr=b&sig={1}",
    "CloudFront": "Policy=eyJTdGF0{0}&Signature={1}&Key-Pair-Id=K2JC",
    "nginx": "md5={1}&expires=180000000{0}",
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_signature_is_no_part_of_what_an_address_names(query):
    first, second = (f"https://a.test/f?id=7&{query.format(day, f'abc{day}%2B')}" for day in (1, 2))
    assert signatures(first) == signatures("https://a.test/go?to=" + quote(first, safe="")) == ["abc1+"]
    assert unsigned(first) == "https://a.test/f?id=7"
    assert steady_form(first) == steady_form(second) == steady_form(steady_form(first))
    assert steady_form(first) != steady_form(first.replace("id=7", "id=8"))


@pytest.mark.parametrize("query", ["", "?sig=12", "?signature=Ann", "?se=1&sv=2", "?token=a&page=2", "?expires=1&sig="])
def test_other_addresses_are_not_signed(query):
    assert not is_signed(url := "https://a.test/f" + query)
    assert unsigned(url) == url
