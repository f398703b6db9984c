"""Every setting, declared once: the command line's options and help are made from these fields."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mediacrawl.errors import UsageError
from mediacrawl.settings.options import Option, checked, flag_of, option, parse_size
from mediacrawl.settings.site_rules import WHEN, SiteRule, When
from mediacrawl_extractors import GB, KINDS

if TYPE_CHECKING:
    from mediacrawl.hooks import Hooks

__all__ = [
    "CRAWL_GROUPS",
    "LOCAL_GROUPS",
    "OPTIONS",
    "PASSWORD_VARIABLE",
    "Option",
    "Settings",
    "flag_of",
    "parse_size",
]

CHOOSING, POLITENESS, ACCESS, RENDERING = "what to fetch", "pace and timeouts", "access", "rendering"
RUN, EXTRACTION, RESOURCES = "this run", "extraction", "machine resources"
FILES = "local files"
CRAWL_GROUPS = (CHOOSING, EXTRACTION, RUN, POLITENESS, ACCESS, RENDERING, RESOURCES)
LOCAL_GROUPS = (FILES, RUN, EXTRACTION, RESOURCES)

PASSWORD_VARIABLE = "MEDIACRAWL_LOGIN_PASSWORD"
HEADER = re.compile(r"\s*[\w!#$%&'*+.^`|~-]+\s*:[^\x00-\x08\x0a-\x1f]*", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a run. Each field is the command-line option of the same name; sizes are bytes or like "5MB"."""

    depth: int | None = option(
        None, CHOOSING, "page hops from a seed, which is 0; a page's files and media are fetched at any depth",
        "N", int, least=0,
    )  # fmt: skip
    url_column: str | None = option(
        None, CHOOSING, "the name or number of the seed table's column that holds the URLs, where that is not plain",
        "NAME",
    )  # fmt: skip
    scope: Literal["host", "path", "domain"] = option(
        "host", CHOOSING, "which pages belong to a seed: its host's, those under its folder, or its subdomains' too",
        choices=("host", "path", "domain"),
    )  # fmt: skip
    kinds: Sequence[str] = option(
        (), EXTRACTION, "keep only these kinds, such as pdf,video; pages are still followed (default: all)", "LIST",
        str.lower, separators="[, ]", choices=KINDS,
    )  # fmt: skip
    include: Sequence[str] = option((), RUN, "take only URLs or paths in which this is found; repeatable", "REGEX")
    exclude: Sequence[str] = option((), RUN, "skip URLs or paths in which this is found; repeatable", "REGEX")
    hidden: bool = option(False, FILES, "also read hidden files and folders, and Office's lock files")
    topic: str | None = option(
        None, CHOOSING, "fetch the most relevant links first; weigh words like 'lava:3 ash' (default: breadth first)",
        "WORDS",
    )  # fmt: skip
    like: Sequence[str] = option(
        (), CHOOSING, "learn the topic from this page or local file; repeatable", "URL_OR_PATH"
    )
    follow_traps: bool = option(False, CHOOSING, "never cut off a family of URLs that seems endless")
    follow_actions: bool = option(False, CHOOSING, "also follow links that act, such as edit, log out or add to cart")
    players: bool = option(False, CHOOSING, "make records of other sites' embedded players, without their recordings")
    format: Literal["jsonl", "markdown"] = option(
        "jsonl", RUN, "what goes to standard output without -o", choices=("jsonl", "markdown")
    )
    refresh: bool = option(False, CHOOSING, "revisit a finished crawl with conditional requests")
    retry_failed: bool = option(False, RUN, "try the failed and partial resources again")
    limit: int | None = option(None, RUN, "stop at exactly N records, children not counted", "N", int, least=1)

    delay: float = option(
        0.25, POLITENESS, "least seconds between two requests' starts on one host; a longer Crawl-delay wins",
        "S", float, least=0,
    )  # fmt: skip
    per_host: int = option(2, POLITENESS, "requests in flight on one host", "N", int, least=1)
    timeout: float = option(
        30, POLITENESS, "seconds that a request may make no progress, or a page may take to render",
        "S", float, least=0.01,
    )  # fmt: skip
    patience: float = option(
        90, RUN, "seconds to wait for a host or for S3 when it is down, before leaving its queue to the next run",
        "S", float, least=0,
    )  # fmt: skip

    header: Sequence[str] = option(
        (), ACCESS, "sent to the seeds' origins only, and never stored or logged; repeatable", "'NAME: VALUE'",
        secret=True,
    )  # fmt: skip
    login: str | None = option(
        None,
        ACCESS,
        f"sign in to the first seed's site; the password is asked for, or is in {PASSWORD_VARIABLE}",
        "USER",
    )
    user_agent: str | None = option(
        None, ACCESS, "the User-Agent header; robots.txt is still read under the name mediacrawl", "TEXT"
    )
    cookies: str | Path | None = option(None, ACCESS, "a browser's cookies.txt to start with", "FILE")
    proxy: Sequence[str] = option(
        (), ACCESS, "an HTTP proxy; several take turns (default: HTTP_PROXY, HTTPS_PROXY and NO_PROXY)", "URL",
        secret=True,
    )  # fmt: skip
    ca_file: str | Path | None = option(None, ACCESS, "also trust the certificate authorities in this file", "FILE")
    allow_private: bool = option(
        False, ACCESS, "allow private, loopback and link-local addresses other than a seed's own host and port"
    )
    public_only: bool = option(False, ACCESS, "refuse private addresses even as seeds, for URLs that others choose")

    render: When = option("auto", RENDERING, "run pages in a browser; auto runs those that need it", choices=WHEN)

    screenshots: bool = option(False, RENDERING, "save a picture of each rendered page")

    max_size: int | None = option(
        None, EXTRACTION, "largest resource, after decompression (default: 4GB; less for kinds parsed in memory)",
        "SIZE", parse_size, least=1,
    )  # fmt: skip
    max_keyframes: int = option(50, EXTRACTION, "most keyframes of one video", "M", int, least=0)
    detector: Literal["coefficient", "content", "adaptive"] = option(
        "coefficient", EXTRACTION, "how shots are found; content and adaptive are PySceneDetect's detectors",
        choices=("coefficient", "content", "adaptive"),
    )  # fmt: skip
    ocr: When = option(
        "auto", EXTRACTION, "read text in pictures; auto reads scans, in PDF and Office files and as TIFF", choices=WHEN
    )
    ocr_languages: Sequence[str] = option(
        (), EXTRACTION, "Tesseract's languages, such as eng,deu (default: those of each page)", "LIST",
        separators="[,+ ]",
    )  # fmt: skip
    figures: bool = option(False, EXTRACTION, "make child records of the pictures inside documents")
    whole_page: bool = option(False, EXTRACTION, "give a web page's whole text, with menus, sidebars and comments")
    transcribe: bool = option(False, EXTRACTION, "recognize speech where there are no captions, on this machine")
    speech_model: str = option(
        "openai/whisper-base", EXTRACTION, "a Whisper model on the Hugging Face hub, or a folder with one", "NAME"
    )
    picture_text: bool = option(False, EXTRACTION, "read the text in keyframes, photographs and figures")
    embed: bool = option(
        False, EXTRACTION, "compute the vectors by which `search` finds passages and pictures by meaning"
    )
    embed_model: str | None = option(
        None,
        EXTRACTION,
        "a text model on the Hugging Face hub, or a folder with one (default: by the languages)",
        "NAME",
    )
    password: Sequence[str] = option((), EXTRACTION, "try this on encrypted files; repeatable", "TEXT", secret=True)
    keep_files: bool = option(False, EXTRACTION, "keep each original in the output folder")

    keep_versions: int = option(2, RUN, "earlier versions to keep of a resource that changed", "N", int, least=0)

    warc: bool = option(False, CHOOSING, "also write what is fetched to *.warc.gz in the output folder")

    workers: int | None = option(
        None, RESOURCES, "extraction processes (default: the cores this process may use)", "N", int, least=1
    )
    extract_timeout: float = option(
        120, RESOURCES, "seconds that an extractor may make no progress; large files get more", "S", float, least=0.01
    )
    max_memory: int = option(2 * GB, RESOURCES, "memory of one extraction process", "SIZE", parse_size, least=1)

    cluster: str | None = option(None, RESOURCES, "run on the workers of the Dask cluster at this address", "ADDRESS")
    assets: str | None = option(
        None, RESOURCES, "send assets and kept originals to S3-compatible storage, such as s3://bucket/prefix", "URL"
    )

    hooks: "Hooks | str | Path | None" = option(None, RUN, "a Python file with a subclass of mediacrawl.Hooks", "FILE")
    sites: Sequence[SiteRule] = ()
    # This is not a command-line option, since other users of a machine can see command lines.
    login_password: str | None = field(default=None, repr=False)
    # Set by a caller that looks only at these fields of a record, and at its status. Empty means all.
    wanted_fields: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, how in OPTIONS.items():
            object.__setattr__(self, name, checked(flag_of(name), getattr(self, name), getattr(Settings, name), how))
        if not isinstance(self.sites, list | tuple) or not all(isinstance(rule, SiteRule) for rule in self.sites):
            raise UsageError("sites takes a list of SiteRule objects")
        object.__setattr__(self, "sites", tuple(self.sites))
        if self.assets and not re.match(r"s3://[^/:@?]+(/|$)", self.assets):
            raise UsageError("--assets takes a URL like s3://bucket/prefix; keys go in the usual AWS variables")
        if self.public_only and self.allow_private:
            raise UsageError("--public-only and --allow-private contradict each other")
        if self.cluster and self.warc and not self.assets:
            raise UsageError("with --cluster, --warc needs --assets: no body reaches this machine")
        if self.cluster and self.keep_files and not self.assets:
            raise UsageError("with --cluster, --keep-files needs --assets: no body reaches this machine")
        if self.cluster and self.login:
            raise UsageError("with --cluster, give --cookies and not --login: each worker would try the password")
        if self.user_agent and not HEADER.fullmatch(f"User-Agent: {self.user_agent}"):
            raise UsageError("--user-agent takes one line of text")
        if not all(map(HEADER.fullmatch, self.header)):
            # The message leaves the value out, since it may be a secret.
            raise UsageError("--header takes one line of the form 'Name: value'")

    @property
    def worker_count(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.workers or cores or 1


OPTIONS: dict[str, Option] = {
    setting.name: setting.metadata["option"] for setting in fields(Settings) if setting.metadata
}
