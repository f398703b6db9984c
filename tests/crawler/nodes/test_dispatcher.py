"""A dispatcher and a real node on one event loop, with a runner that does what the test says."""

import asyncio
import logging
from contextlib import suppress
from types import SimpleNamespace

import pytest
from msgspec import msgpack

from mediacrawl.jobs import Download, Extracted, Failed, Redirected, Unchanged
from mediacrawl.nodes.dispatcher import Dispatcher, NodeLost
from mediacrawl.nodes.messages import News
from mediacrawl.nodes.node import Node
from mediacrawl_extractors import PLUGIN_LOG, Record, warn_of_plugin


class Direct:
    def __init__(self, run):
        self.node = Node(SimpleNamespace(run=run, capacity=lambda: 2))

    async def send(self, orders):
        self.node.take(orders)

    async def exchange(self, orders):
        self.node.take(orders)
        return await self.node.next_news()


def job(path):
    return Download("http://a.test/" + path, path)


@pytest.mark.parametrize("odd", [Redirected("/\udcff"), Extracted([Record(id="x", source="x", size=1.5)])])
def test_an_outcome_that_cannot_travel_fails_only_its_job(odd):
    async def run(job, loaded):
        return odd if job.request_url == "odd" else Unchanged()

    async def main():
        using = asyncio.create_task((dispatcher := Dispatcher()).use("node", 2, Direct(run)))
        outcomes = asyncio.gather(*(dispatcher.run(job(path), lambda: None) for path in ("odd", "fine")))
        await asyncio.wait([using, outcomes], return_when=asyncio.FIRST_COMPLETED)
        return outcomes.result()

    failed, fine = asyncio.run(main())
    assert (failed.code, fine) == ("crash", Unchanged())


def test_a_refusal_is_heard_before_the_slots_that_came_free_with_it():
    async def run(job, loaded):
        if job.request_url == "refused":
            return Failed("http", "too many requests", 429, transient=True)
        loaded()
        return Unchanged()

    async def main():
        using = asyncio.create_task((dispatcher := Dispatcher()).use("node", 2, Direct(run)))
        free = asyncio.Event()
        dispatcher.run(job("fine"), free.set)
        dispatcher.run(job("refused"), free.set).add_done_callback(heard.append)
        await free.wait()
        using.cancel()
        return len(heard)

    heard = []
    assert asyncio.run(main()) == 1


def test_a_lost_nodes_jobs_go_straight_to_another_only_if_they_still_hold_their_slots():
    async def hang(job, loaded):
        if job.request_url == "loaded":
            loaded()
        await asyncio.Event().wait()

    async def finish(job, loaded):
        return Unchanged()

    async def die_after(event):
        await event.wait()
        raise NodeLost

    async def main():
        dispatcher, free = Dispatcher(), asyncio.Event()
        dispatcher.allowed_failures = 1
        outcomes = asyncio.gather(*(dispatcher.run(job(path), free.set) for path in ("loaded", "loading")))
        with suppress(NodeLost):
            await dispatcher.use("first", 2, Direct(hang), die_after(free))
        using = asyncio.create_task(dispatcher.use("second", 2, Direct(finish)))
        await asyncio.wait([using, outcomes], return_when=asyncio.FIRST_COMPLETED)
        return outcomes.result()

    loaded, loading = asyncio.run(main())
    assert (loaded.transient, loading) == (True, Unchanged())


def test_a_faulty_plugin_is_told_of_once(caplog):
    async def exchange(orders):
        if not news:
            raise NodeLost
        return msgpack.encode(news.pop())

    warn_of_plugin(warning := "the plug-in on both sides is faulty")
    news = [News(logged=[(PLUGIN_LOG.name, logging.WARNING, warning), ("mediacrawl", logging.WARNING, "other")])]
    with suppress(NodeLost):
        asyncio.run(Dispatcher().use("node", 2, SimpleNamespace(exchange=exchange)))
    assert caplog.messages == [warning, "other"]
