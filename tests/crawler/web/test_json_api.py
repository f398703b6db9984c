import json
import socket
import time
from contextlib import ExitStack

import jsonschema
import pytest

from mediacrawl.settings import Settings
from mediacrawl.web import json_api
from tests.crawler.serving import showing
from tests.crawler.sites import page, sample_path
from tests.crawler.stored import fill, record


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "out", record("tide", text="The tide is high."), record("moon", text="Moon and tide"))


def ask(client, path, body=None, **headers):
    """The status and the answer, which must be as the description says."""
    method = "GET" if body is None else "POST"
    answer = client.ask(method, f"/api/{path}", json.dumps(body) if isinstance(body, dict) else body, headers)
    value = json.loads(answer.text)
    described = json.loads(client.get("/api/openapi.json").text)
    if operation := described.get("paths", {}).get(f"/api/{path.partition('?')[0]}", {}).get(method.lower()):
        response = operation["responses"]["200" if answer.status == 200 else "default"]
        schema = response["content"]["application/json"]["schema"] | {"components": described["components"]}
        jsonschema.Draft202012Validator(schema).validate(value)
    return answer.status, value


def test_a_hit_leads_to_its_record(folder):
    with showing(folder) as client:
        _, found = ask(client, "search?q=tide+-moon&passages=true")
        [hit] = found["hits"]
        assert hit["text"] == ask(client, f"records/{hit['id']}")[1]["text"] == "The tide is high."
        assert "tide is high" in ask(client, f"records/{hit['id']}/markdown")[1]["markdown"]
        assert [it["text"] for it in ask(client, "records?limit=1&offset=1")[1]["records"]] == ["Moon and tide"]
        assert ask(client, f"search?like={hit['id']}")[1]["hits"][0]["source"].endswith("moon")
        exported = client.ask("POST", "/api/export", json.dumps({"format": "csv"}), {})
        assert (exported.status, "Moon and tide" in exported.text) == (200, True)


def test_mistakes_are_answered_in_json(folder):
    mistakes = [
        ("records/none", None, 404, "no record"),
        (f"search?like={sample_path('.pdf')}", None, 404, "no record"),
        ("search?q=a&limit=x", None, 400, "limit"),
        ("search?query=a", None, 400, "query"),
        ("search?q=a&kinds=book", None, 400, "not a kind"),
        ("crawl", {"seeds": ["http://127.0.0.1/"], "hooks": "hook.py"}, 400, "hooks"),
        ("crawl", {"seeds": ["/etc"]}, 400, "not an http"),
        ("crawl", b"{", 400, "truncated"),
        ("export", {"format": "doc"}, 400, "not a format"),
        ("extract", None, 405, "Not Allowed"),
    ]
    with showing(folder) as client:
        for path, body, status, words in mistakes:
            answer = ask(client, path, body)
            assert (answer[0], words in answer[1]["error"]) == (status, True), answer


def test_it_stands_under_the_guards_of_the_page(folder):
    with showing(folder) as client:
        assert ask(client, "search?q=tide", Host="other.test")[0] == 403
        for origin in ("http://other.test", "null"):
            assert ask(client, "extract", b"Words", Origin=origin)[0] == 403
    with showing(folder, token="sesame") as client:
        assert ask(client, "crawl")[0] == ask(client, "crawl", Authorization="Bearer other")[0] == 403
        assert ask(client, "crawl", Authorization="Bearer sesame")[0] == 200


def test_uploads_have_a_limit_and_a_queue(folder, monkeypatch):
    monkeypatch.setattr(json_api, "MOST_WAITING_UPLOADS", 0)
    with showing(folder, max_upload=100) as client:
        [read] = ask(client, "extract?name=note.txt", b"Some words")[1]["records"]
        assert (read["source"], read["text"]) == ("note.txt", "Some words")
        assert ask(client, "extract", b"x" * 101)[0] == ask(client, "extract", iter([b"x" * 60] * 2))[0] == 413
        with ExitStack() as stack:
            for _ in range(Settings().worker_count):
                slow = stack.enter_context(socket.create_connection((client.host, client.port)))
                slow.sendall(b"POST /api/extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
            client.get("/api/crawl")
            assert ask(client, "extract", b"Words")[0] == 429
        while (status := ask(client, "extract", b"Words")[0]) == 429:
            time.sleep(0.02)
        assert status == 200


def test_a_crawl_is_started_and_watched(folder, serve):
    site = serve({"/": page("Home", "/next"), "/next": page("Next")})
    with showing(folder) as client:
        _, work = ask(client, "crawl", {"seeds": [site.url], "depth": 0, "delay": 0})
        while work["state"] != "idle":
            time.sleep(0.1)
            _, work = ask(client, "crawl")
        assert (work["status"]["records"], work["failure"], work["sources"][0]["state"]) == (3, None, "crawled")
