"""When a node sends its news. A hold is either nothing or an hour here, so no timing decides."""

import asyncio
from types import SimpleNamespace

import pytest
from msgspec import msgpack

from mediacrawl.jobs import Download, Failed, Unchanged
from mediacrawl.nodes import node as module
from mediacrawl.nodes.messages import Orders, decode_news

SLOW = ["slow"] * 8


@pytest.fixture(autouse=True)
def long_holds(monkeypatch):
    for name in ("IDLE_HOLD", "BUSY_HOLD", "FULL_HOLD"):
        monkeypatch.setattr(module, name, 3600)


async def run(job, loaded):
    if job.request_url == "slow":
        await asyncio.Event().wait()
    return Failed("http", "busy", 503) if job.request_url == "refused" else Unchanged()


def first_news(*batches):
    """The numbers of the jobs that it tells of."""

    async def main():
        node = module.Node(SimpleNamespace(run=run, capacity=lambda: 2))
        for place, batch in enumerate(batches):
            await asyncio.sleep(0)
            jobs = {10 * place + number: Download("http://a.test/", name) for number, name in enumerate(batch)}
            node.take(msgpack.encode(Orders(jobs)))
        return list(decode_news(await node.next_news()).results)

    return asyncio.run(main())


def test_a_free_slot_is_not_held_back_for_slow_downloads_while_cores_are_idle(monkeypatch):
    monkeypatch.setattr(module, "IDLE_HOLD", 0)
    assert first_news(["quick", *SLOW]) == [0]


def test_news_that_was_due_for_want_of_jobs_joins_the_next_batch():
    assert first_news(["quick"], ["quick"] * 8) == [0, *range(10, 18)]


def test_a_failure_goes_at_once_whatever_follows_it():
    assert first_news(["refused"], SLOW) == [0]
