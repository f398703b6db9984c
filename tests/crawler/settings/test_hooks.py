import pytest

from mediacrawl import Hooks, UsageError
from mediacrawl.hooks import HOOK_NAMES, load_hooks
from tests.crawler.sites import Answer, page, sequence

IMPORT = "from mediacrawl import Hooks\n"


def test_a_file_is_loaded_once(tmp_path):
    (tmp_path / "json.py").write_text(IMPORT + "class Base(Hooks): pass\nclass Mine(Base): pass")
    hooks = load_hooks(tmp_path / "json.py")
    assert type(hooks).__name__ == "Mine"
    assert load_hooks(f"{tmp_path}/./json.py") is hooks


def test_an_instance_is_taken_as_it_is(tmp_path):
    code = "import dataclasses\n@dataclasses.dataclass\nclass Mine(Hooks):\n  size: 'int'\nmine = Mine(3)"
    (tmp_path / "hooks.py").write_text(IMPORT + code)
    assert load_hooks(tmp_path / "hooks.py").size == 3


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (None, "cannot read"),
        ("", "holds none"),
        ("class A(Hooks): pass\nclass B(Hooks): pass", "holds 2"),
        ("1 / 0", "line 2: ZeroDivisionError"),
        ("def (", "SyntaxError.*line 2"),
        ("class A(Hooks):\n  async def follow_link(self, link, page): pass", "async"),
        ("class A(Hooks):\n  def follow_links(self, link, page): pass", "nearest is follow_link"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(tmp_path, code, message):
    if code is not None:
        (tmp_path / "hooks.py").write_text(IMPORT + code)
    with pytest.raises(UsageError, match=message):
        load_hooks(tmp_path / "hooks.py")


def test_each_hook_steers_the_crawl(serve):
    class Steering(Hooks):
        def prepare_request(self, request):
            request.headers["X-Token"] = "1"

        def accept_response(self, response):
            return response.body.read() != b"busy"

        def follow_link(self, link, page):
            return not link.url.endswith("/unwanted")

        def finish_record(self, record):
            record.title = record.title.upper()
            return None if record.title == "DROPPED" else record

    routes = {"/flaky": sequence(Answer(b"busy"), page("Flaky")), "/unwanted": page("No"), "/drop": page("Dropped")}
    site = serve({"/": page("Home", *routes)} | routes)
    assert {path: record.title for path, record in site.crawl(hooks=Steering()).items()} == {
        "/": "HOME",
        "/flaky": "FLAKY",
    }
    assert [request.headers["X-Token"] for request in site.asked("/flaky")] == ["1", "1"]
    assert not site.asked("/unwanted")


@pytest.mark.parametrize("name", HOOK_NAMES)
def test_an_exception_costs_one_record(serve, name):
    def hook(self, *given):
        subject = given[-1]
        if (getattr(subject, "url", None) or subject.source).endswith("/bad"):
            raise KeyError("oops")
        return getattr(Hooks, name)(self, *given)

    site = serve({"/": page("Home", "/bad", "/good"), "/bad": page("Bad", "/good"), "/good": page("Good")})
    records = site.crawl(hooks=type("Failing", (Hooks,), {name: hook})())
    assert {path: record.error and record.error.code for path, record in records.items()} == {
        "/": None,
        "/bad": "hook",
        "/good": None,
    }
    assert "oops" in records["/bad"].error.message
