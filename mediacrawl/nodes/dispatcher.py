"""The coordinator's side: stands in for the runner, and shares the jobs out among the nodes."""

import asyncio
import itertools
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from msgspec import Raw, ValidationError, msgpack

from mediacrawl import urls
from mediacrawl.errors import Error
from mediacrawl.jobs import Failed, Job, JoinWarcs, Outcome, ReadLocal, RunStage
from mediacrawl.nodes.cookies import CookieJournal
from mediacrawl.nodes.messages import News, Orders, Result, decode_news, decode_result
from mediacrawl.nodes.placement import choose
from mediacrawl_extractors import PLUGIN_LOG, Record, warn_of_plugin

# The turns of the event loop in which the engine answers news with new jobs. Those then need no message of their own.
ENGINE_TURNS = 3


class NodeLost(Exception):
    """The node has died or frozen, which one of its jobs may have caused."""


class Channel(Protocol):
    """Leads to one node. One call of each method may be under way at a time."""

    async def send(self, orders: bytes) -> None: ...

    async def exchange(self, orders: bytes) -> bytes:
        """Sends the orders, and waits for news."""


@dataclass(slots=True)
class Ticket:
    job: Job
    # Empty for a job that requests nothing.
    host: str
    loaded: Callable[[], None]
    outcome: asyncio.Future[Outcome]
    is_loaded: bool = False
    nodes_lost: int = 0


@dataclass
class Post:
    """What a node has been given, and what it is about to be sent."""

    cores: int
    tickets: dict[int, Ticket] = field(default_factory=dict)
    files: int = 0
    orders: Orders = field(default_factory=Orders)
    has_orders: asyncio.Event = field(default_factory=asyncio.Event)
    is_listening: bool = False

    def take_orders(self) -> bytes:
        orders, self.orders = self.orders, Orders()
        self.has_orders.clear()
        return msgpack.encode(orders)


class Dispatcher:
    # How many nodes a job may see lost, and still be tried again.
    allowed_failures = 0

    def __init__(self, twin: Callable[[str], list[Record]] = lambda _: []) -> None:
        self.posts: dict[str, Post] = {}
        self._twin, self._cookies = twin, CookieJournal()
        self._numbers = itertools.count()
        # A file can wait for whichever node is free first. A download waits only while there is none.
        self._downloads: deque[Ticket] = deque()
        self._files: deque[Ticket] = deque()

    def run(self, job: Job, loaded: Callable[[], None]) -> Awaitable[Outcome]:
        host = "" if isinstance(job, ReadLocal | RunStage | JoinWarcs) else urls.split(job.url).host
        self._line_up(ticket := Ticket(job, host, loaded, asyncio.get_running_loop().create_future()))
        self._share_out()
        return ticket.outcome

    async def use(self, name: str, cores: int, channel: Channel, *watches: Awaitable[None]) -> None:
        """Keeps a node busy until its channel or a watch raises. Then its jobs go to the others."""
        post = self.posts[name] = Post(cores)
        self._share_out()
        tasks = list(map(asyncio.ensure_future, (self._send(post, channel), self._exchange(post, channel), *watches)))
        try:
            await asyncio.gather(*tasks)
        except NodeLost:
            for ticket in post.tickets.values():
                ticket.nodes_lost += 1
                # It has given its host's slot back, so only the engine can say when it may be fetched again.
                if ticket.is_loaded and not ticket.outcome.done():
                    ticket.outcome.set_result(Failed("crash", "its worker died or froze", transient=True))
            raise
        finally:
            for task in tasks:
                task.cancel()
            del self.posts[name]
            for ticket in post.tickets.values():
                self._line_up(ticket)
            self._share_out()

    def _line_up(self, ticket: Ticket) -> None:
        if ticket.outcome.done():
            return
        if ticket.nodes_lost <= self.allowed_failures:
            (self._downloads if ticket.host else self._files).append(ticket)
        else:
            cause = f"it was given up after {ticket.nodes_lost} workers died or froze while they had it"
            ticket.outcome.set_result(Failed("crash", cause))

    def _share_out(self) -> None:
        while self._downloads and self.posts:
            self._place(self._downloads.popleft(), {name: post.cores for name, post in self.posts.items()})
        while self._files and (ready := {name: it.cores for name, it in self.posts.items() if it.files <= it.cores}):
            self._place(self._files.popleft(), ready)

    def _place(self, ticket: Ticket, ready: dict[str, int]) -> None:
        post = self.posts[choose(ticket.host, ready, {name: len(self.posts[name].tickets) for name in ready})]
        post.tickets[number := next(self._numbers)] = ticket
        post.files += not ticket.host
        post.orders.jobs[number] = ticket.job
        post.orders.cookies.update(self._cookies.for_host(ticket.host))
        post.has_orders.set()

    async def _send(self, post: Post, channel: Channel) -> None:
        """For the orders that come up while an exchange is under way."""
        while await post.has_orders.wait():
            if post.is_listening and post.has_orders.is_set():
                await channel.send(post.take_orders())
            else:
                post.has_orders.clear()

    async def _exchange(self, post: Post, channel: Channel) -> None:
        while True:
            post.is_listening = True
            news = await channel.exchange(post.take_orders())
            post.is_listening = False
            self._hear(post, decode_news(news))
            self._share_out()
            for _ in range(ENGINE_TURNS):
                await asyncio.sleep(0)

    def _hear(self, post: Post, news: News) -> None:
        for name, level, text in news.logged:
            if name == PLUGIN_LOG.name:
                warn_of_plugin(text)
            else:
                logging.getLogger(name).log(level, "%s", text)
        self._cookies.note(news.cookies)
        for sha256 in news.twins_wanted:
            post.orders.twins[sha256] = self._twin(sha256)
            post.has_orders.set()
        loaded = [post.tickets[number] for number in news.loaded]
        for number, result in news.results.items():
            ticket = post.tickets.pop(number)
            post.files -= not ticket.host
            if not ticket.outcome.cancelled():
                self._end(ticket, result)
        # Last, so that the engine learns of a host's refusal before it fills the slots that have come free.
        for ticket in loaded:
            ticket.is_loaded = True
            ticket.loaded()

    def _end(self, ticket: Ticket, result: Raw) -> None:
        try:
            ticket.outcome.set_result(self._unpack(ticket.job, decode_result(result)))
        except ValidationError as error:
            ticket.outcome.set_result(Failed("crash", f"mediacrawl itself failed on it: {error!r}"))
        except Exception as error:
            ticket.outcome.set_exception(error)

    def _unpack(self, job: Job, result: Result) -> Outcome:
        if result.outcome is None:
            raise Error(result.failure)
        return result.outcome
