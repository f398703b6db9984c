"""Does one job: load, then extract. It never touches the store, so it can run on any machine."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.hooks import HookError, Request, Response, blaming_hook, load_hooks
from mediacrawl.jobs import (
    Download,
    Extracted,
    Failed,
    Halt,
    Job,
    JoinWarcs,
    Outcome,
    Probe,
    ReadLocal,
    ReadRobots,
    ReadTdmRules,
    Redirected,
    RobotsRead,
    RunStage,
    Skipped,
    Unchanged,
    Version,
    now,
)
from mediacrawl.pool.staging import staging
from mediacrawl.pool.supervisor import Pool, WarmWorkers
from mediacrawl.runner.reuse import Lookup, Reuse
from mediacrawl.runner.s3 import Bucket, bucket_of
from mediacrawl.runner.stages import StageRunner
from mediacrawl.settings import Settings
from mediacrawl.settings.site_rules import SiteRule, rule_for
from mediacrawl.settings.staleness import extraction_options
from mediacrawl.stages.registry import inputs_to_leave
from mediacrawl.urls.headers import add_next_page, add_refresh
from mediacrawl.urls.opt_outs import signals_in
from mediacrawl.urls.robots import add_directives
from mediacrawl_extractors import (
    STREAMED,
    Fetch,
    Problem,
    Record,
    Source,
    Spool,
    StorageError,
    iso_date,
    saved_name,
    sha256_of,
)

if TYPE_CHECKING:
    from mediacrawl.loaders.client import Client
    from mediacrawl.loaders.download import Downloaded
    from mediacrawl.logins import Login
    from mediacrawl.rendering import Renderer
    from mediacrawl.warc.replay import Replayer

log = logging.getLogger(__name__)
Value = TypeVar("Value")


class Runner:
    """The client and the browser are imported on first use: local files need neither."""

    def __init__(
        self,
        settings: Settings,
        seeds: Sequence[str],
        folder: str | None,
        scratch: str,
        lookup: Lookup | None = None,
        warcs: Path | None = None,
        warm: WarmWorkers | None = None,
    ) -> None:
        self.settings, self.seeds, self.scratch = settings, seeds, scratch
        self.options = extraction_options(settings, folder, scratch, inputs_to_leave(settings))
        self.pool, self.stages = Pool(settings), StageRunner(settings)
        self._warm_browsers = warm.browsers if warm else None
        if warm:
            self.pool.share(warm.for_readers)
            self.stages.pool.share(warm.for_stages)
        self.hooks = load_hooks(settings.hooks)
        self.reuse = Reuse(lookup)
        self.warcs = warcs
        self.bucket = Bucket(settings.assets, settings.patience) if settings.assets else None
        self._bucket_at = cache(partial(Bucket, patience=settings.patience))

    def capacity(self) -> int:
        return self.settings.worker_count

    @cached_property
    def client(self) -> "Client":
        from mediacrawl.loaders.client import Client

        return Client(self.settings, self.seeds, self.warcs)

    @cached_property
    def renderer(self) -> "Renderer":
        from mediacrawl.rendering import Renderer

        return Renderer(self.client, self.pool, self.options, self._warm_browsers)

    @cached_property
    def login(self) -> "Login":
        from mediacrawl.logins import Login

        return Login(self.renderer, self.seeds[0])

    @cached_property
    def replayer(self) -> "Replayer":
        from mediacrawl.warc.replay import Replayer

        return Replayer(self.pool.extract, self.options)

    async def close(self) -> None:
        await self.pool.close()
        await self.stages.pool.close()
        for name in ("renderer", "client"):
            if name in vars(self):
                await getattr(self, name).close()

    async def run(self, job: Job, loaded: Callable[[], None]) -> Outcome:
        """Calls `loaded` once the job needs its host no longer. Only StorageError is raised."""
        if self.bucket is None:
            return self._without_secrets(await self._run(job, loaded))
        with staging(self.scratch) as folder:
            outcome = self._without_secrets(await self._run(job, loaded))
            if isinstance(outcome, Extracted):
                await self.bucket.upload(outcome.records, folder)
        return outcome

    def _without_secrets(self, value: Value) -> Value:
        """Every outcome leaves through here, so neither the store nor the log can get a secret that a site repeats."""
        return self.client.secrets.scrub(value) if "client" in vars(self) and self.client.secrets else value

    async def _run(self, job: Job, loaded: Callable[[], None]) -> Outcome:
        assert not isinstance(job, JoinWarcs), "only a cluster has it"
        try:
            if not isinstance(job, ReadLocal | RunStage) and job.trusted:
                self.client.trust(job.url)
            match job:
                case ReadLocal(_, capture) if capture:
                    return Extracted(await self.replayer.replay(capture))
                case ReadLocal(is_in_bucket=True):
                    return await self._read_object(job)
                case ReadLocal(source, slots_after=list(after)):
                    return await self.pool.list_slots(source, after)
                case ReadLocal(source, _, known) if known and known == await asyncio.to_thread(_sha256, source):
                    return Unchanged()
                case RunStage():
                    return await self.stages.run(job)
                case Probe(url):
                    await self.client.probe(url)
                    return Unchanged()
                case ReadLocal(source):
                    return Extracted(await self.pool.extract(source, self.options))
                case ReadTdmRules():
                    return RobotsRead(await self.client.read_tdm_rules(job.url))
                case ReadRobots(origin):
                    return RobotsRead((await self.client.read_robots(origin)).text)
                case Download() if job.is_player:
                    return await self._read_player(job)
                case Download() if self.settings.login:
                    return await self.login.run(job.url, partial(self._download, job, loaded))
                case Download():
                    return await self._download(job, loaded)
        except Halt as halt:
            return halt.outcome
        except HookError as error:
            return Failed("hook", str(error))
        except StorageError:
            raise
        except Exception as error:
            log.debug("a job crashed: %s", self._without_secrets(traceback.format_exc()))
            return Failed("crash", f"mediacrawl itself failed on it: {error!r}")

    async def _read_object(self, job: ReadLocal) -> Outcome:
        url = job.source.name
        with Spool(self.scratch, self.settings.max_size or STREAMED) as spool:
            declared_type = await self._bucket_at(bucket_of(url)).download(url, spool)
            if job.known_sha256 == spool.sha256:
                return Unchanged()
            return Extracted(
                await self.pool.extract(spool.source(url, job.source.filename, declared_type), self.options)
            )

    async def _download(self, job: Download, loaded: Callable[[], None]) -> Outcome:
        with Spool(self.scratch, self.settings.max_size or STREAMED) as spool:
            answer = await self._load(job, spool)
            loaded()
            recorder = self.client.recorder
            kept = await recorder.keep_content(answer.response, answer.source, job.known) if recorder else ""
            version = Version(_header(answer, "ETag"), _header(answer, "Last-Modified"), spool.sha256)
            signals = signals_in(answer.headers.items())
            if job.known and (answer.http_status == 304 or job.known.sha256 == version.sha256):
                is_whole = answer.http_status != 304
                return Unchanged(version if is_whole else job.known, answer.wait, signals, is_whole)
            fetch, rule = Fetch(answer.http_status, now()), rule_for(self.settings.sites, job.url, job.depth)
            fetch.last_modified = iso_date(version.last_modified)
            source = replace(answer.source, selectors=dict(rule.fields))
            records = await self.reuse.once(source, lambda: self.pool.extract(source, self.options))
            if records[0].kind == "html" and not job.accept_page:
                return Skipped("scope")
            records[0].fetch = fetch
            completed = await self._complete(source, records[0], rule, job.rendered_length)
            records[0] = completed.records[0]
            if recorder:
                await recorder.keep_rendering(job.url, kept)
        records[0].filename = saved_name(source.filename, records[0].mime)  # A twin's bytes came under another name.
        add_refresh(records[0], answer.refresh)
        add_next_page(records[0], ",".join(answer.headers.getall("Link", ())))
        add_directives(records[0], answer.headers.getall("X-Robots-Tag", ()))
        return replace(completed, records=records, version=version, wait=answer.wait, signals=signals)

    async def _read_player(self, job: Download) -> Extracted:
        from mediacrawl.runner.players import read_player

        self.client.set_pace(urls.split(job.url).host, job.delay, job.slots)
        # Its page is no original of the recording, and is not kept.
        extract = partial(self.pool.extract, options=replace(self.options, keep_files=False, kinds=()))
        return Extracted([await read_player(self.client, job.url, extract)])

    async def _load(self, job: Download, spool: Spool) -> "Downloaded":
        from mediacrawl.loaders.download import download
        from mediacrawl.loaders.request_headers import headers_for

        self.client.set_pace(urls.split(job.url).host, job.delay, job.slots)
        request = Request(urls.without_route(job.request_url), headers_for(job))
        with blaming_hook():
            self.hooks.prepare_request(request)
        try:
            answer = await download(self.client, job.url, request, spool)
        except Halt as halt:
            if isinstance(halt.outcome, Redirected) and not urls.route_of(halt.outcome.location):
                halt.outcome.location += urls.route_of(job.url)  # As a browser keeps it.
            raise
        response = Response(job.url, answer.http_status, answer.headers, answer.source)
        with blaming_hook():
            accepted = answer.http_status == 304 or self.hooks.accept_response(response)
        if not accepted:
            raise Halt(Failed("rejected", "a hook rejected the response", answer.http_status, transient=True))
        return answer

    async def _complete(self, source: Source, record: Record, rule: SiteRule, rendered_length: int | None) -> Extracted:
        """A stream's content is in its segments, and a page's may be in what its scripts do."""
        if urls.route_of(source.name) and record.kind != "html":
            raise Halt(Redirected(urls.without_route(source.name), permanent=True))
        if record.stream:
            from mediacrawl.streams import read_stream

            return Extracted([await read_stream(self.client, self.pool, self.options, source, record)])
        if record.kind != "html" or record.status == "error":
            return Extracted([record])
        from mediacrawl.loaders.walls import note_age_gate

        completed = await self._complete_page(source, record, rule, rendered_length)
        note_age_gate(completed.records[0])
        return completed

    async def _complete_page(
        self, source: Source, record: Record, rule: SiteRule, rendered_length: int | None
    ) -> Extracted:
        from mediacrawl.loaders.walls import wall_at
        from mediacrawl_extractors import file_in_bare_viewer

        if "?" in source.name and (file := urls.canonical(file_in_bare_viewer(source.name, source.read()) or "")):
            raise Halt(Redirected(file, permanent=True))
        may_render = (rule.render or self.settings.render) != "never"
        # The browser might solve a challenge. But only it can tell whether an application shows its login form.
        is_in_doubt = may_render and record.error is not None
        if wall := wall_at(source, record, with_logins=not is_in_doubt):
            raise Halt(wall)
        if may_render:
            completed = await self.renderer.complete(source, record, rule, rendered_length)
            if is_in_doubt and completed.records[0] is record and (wall := wall_at(source, record)):
                raise Halt(wall)
            return completed
        from mediacrawl.rendering.templates import has_posting_pager

        is_short = rendered_length == 0 or len(record.text or "") < (rendered_length or 0)
        if not record.error and (urls.route_of(source.name) or is_short or has_posting_pager(source.read())):
            record.status = "partial"
            record.error = Problem("needs_rendering", "a script brings some of its content, and it was not rendered")
        return Extracted([record])


def _header(answer: "Downloaded", name: str) -> str | None:
    value = answer.headers.get(name)
    return value if value and value.isascii() else None


def _sha256(source: Source) -> str | None:
    try:
        with source.open() as content:
            return sha256_of(content)
    except OSError:
        return None  # Its reader will say why.
