from mediacrawl.urls.actions import names_an_action

ACTING = "/api/addToCart /api/items/3/delete /order/7 /x?do=sign-up /api/markRead /abmelden /api/post/4/trash"
READING = "/api/items?order=update_time /api/posts?status=publish&orderBy=date /address /api/settings /market?page=2"


def test_a_request_that_names_a_deed_anywhere_acts():
    paths = f"{ACTING} {READING}".split()
    assert [path for path in paths if names_an_action("http://site.test" + path)] == ACTING.split()
