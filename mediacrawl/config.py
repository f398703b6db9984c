"""Every setting, declared once: the command line's options and help are made from these fields."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mediacrawl.errors import UsageError
from mediacrawl.sites import WHEN, SiteRule, When, check_number, check_pattern
from mediacrawl_extractors.kinds import KINDS
from mediacrawl_extractors.sizes import GB

if TYPE_CHECKING:
    from mediacrawl.hooks import Hooks

CHOOSING, MANNERS, ACCESS, RENDERING = "what to fetch", "pace and patience", "access", "rendering"
EXTRACTION, RESOURCES = "extraction", "resources"
# The groups that apply to local files too.
LOCAL_GROUPS = (EXTRACTION, RESOURCES)

HEADER = re.compile(r"\s*[\w!#$%&'*+.^`|~-]+\s*:[^\x00-\x08\x0a-\x1f]*", re.ASCII)


def parse_size(text: str) -> int:
    """Bytes from "500", "5MB", "1.5 g" or "64KiB"."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", text.strip().lower())
    if not found:
        raise UsageError(f"{text!r} is not a size; write it like 500kB, 5MB or 1.5GB")
    number, unit, binary = found.groups()
    factor: int = (1024 if binary else 1000) ** " kmgt".index(unit or " ")
    return round(float(number) * factor)


@dataclass(frozen=True)
class Option:
    """How a setting is given on the command line, and which values it takes."""

    group: str
    help: str
    metavar: str | None = None
    parse: Callable[[str], Any] = str
    least: float | None = None
    choices: tuple[str, ...] | None = None
    # For a setting that holds several values: what may separate them in one argument. It can always be repeated.
    separators: str | None = None


def option(default: Any, *how: Any, secret: bool = False, **more: Any) -> Any:
    return field(default=default, repr=not secret, metadata={"option": Option(*how, **more)})


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a run. Each field is the command-line option of the same name; sizes are in bytes."""

    depth: int | None = option(
        None, CHOOSING, "page hops from a seed, which is 0; a page's files and media are fetched at any depth",
        "N", int, least=0,
    )  # fmt: skip
    kinds: Sequence[str] = option(
        (), EXTRACTION, "keep only these kinds, such as pdf,video; pages are still followed (default: all)", "LIST",
        str.lower, separators="[, ]", choices=KINDS,
    )  # fmt: skip
    include: Sequence[str] = option((), CHOOSING, "fetch only URLs in which this is found; repeatable", "REGEX")
    exclude: Sequence[str] = option((), CHOOSING, "skip URLs in which this is found; repeatable", "REGEX")
    topic: str | None = option(
        None, CHOOSING, "fetch the most relevant links first; weigh words like 'lava:3 ash' (default: breadth first)",
        "WORDS",
    )  # fmt: skip
    refresh: bool = option(False, CHOOSING, "revisit a finished crawl with conditional requests")
    retry_failed: bool = option(False, RESOURCES, "try the failed and partial resources again")
    limit: int | None = option(None, RESOURCES, "stop at exactly N records, children not counted", "N", int, least=1)

    delay: float = option(
        0.25, MANNERS, "least seconds between two requests' starts on one host; a longer Crawl-delay wins",
        "S", float, least=0,
    )  # fmt: skip
    per_host: int = option(2, MANNERS, "requests in flight on one host", "N", int, least=1)
    timeout: float = option(
        30, MANNERS, "seconds that a request may make no progress, or a page may take to render",
        "S", float, least=0.01,
    )  # fmt: skip

    header: Sequence[str] = option(
        (), ACCESS, "sent to the seeds' origins only, and never stored or logged; repeatable", "'NAME: VALUE'",
        secret=True,
    )  # fmt: skip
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
        "auto", EXTRACTION, "read text in pictures; auto reads PDF pages that are pictures without text", choices=WHEN
    )
    ocr_languages: Sequence[str] = option(
        (), EXTRACTION, "Tesseract's languages, such as eng,deu (default: by each page's script)", "LIST",
        separators="[,+ ]",
    )  # fmt: skip
    password: Sequence[str] = option((), EXTRACTION, "try this on encrypted files; repeatable", "TEXT", secret=True)
    keep_files: bool = option(False, EXTRACTION, "keep each original in the output folder")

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

    hooks: "Hooks | str | Path | None" = option(
        None, CHOOSING, "a Python file with a subclass of mediacrawl.Hooks", "FILE"
    )
    sites: Sequence[SiteRule] = ()

    def __post_init__(self) -> None:
        for name, how in OPTIONS.items():
            object.__setattr__(self, name, _checked(flag_of(name), getattr(self, name), getattr(Settings, name), how))
        if not isinstance(self.sites, list | tuple) or not all(isinstance(rule, SiteRule) for rule in self.sites):
            raise UsageError("sites takes a list of SiteRule objects")
        object.__setattr__(self, "sites", tuple(self.sites))
        if self.assets and not re.match(r"s3://[^/:@?]+(/|$)", self.assets):
            raise UsageError("--assets takes a URL like s3://bucket/prefix; keys go in the usual AWS variables")
        if self.cluster and self.warc:
            raise UsageError("--warc cannot be used with --cluster, where no body reaches this machine")
        if self.cluster and self.keep_files and not self.assets:
            raise UsageError("with --cluster, --keep-files needs --assets: no body reaches this machine")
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


def _checked(flag: str, value: Any, default: Any, how: Option) -> Any:
    """The value in its usual form. Text of the wrong type is never quoted, since it may be a secret."""
    if value is None and default is None:
        return None
    if default is False:
        if not isinstance(value, bool):
            raise UsageError(f"{flag} takes true or false")
    elif how.least is not None:
        if value is None:
            raise UsageError(f"{flag} takes a number")
        check_number(flag, value, how.least, whole=how.parse is not float)
    elif how.metavar == "FILE":
        if not isinstance(value, str | os.PathLike) and not (flag == "--hooks" and _is_hooks(value)):
            raise UsageError(f"{flag} takes a file's path{' or a Hooks object' if flag == '--hooks' else ''}")
    elif default == ():
        return tuple(_text(flag, each, how) for each in _several(flag, value, how))
    else:
        return _text(flag, value, how)
    return value


def _text(flag: str, value: object, how: Option) -> str:
    if how.choices and value not in how.choices:
        raise UsageError(f"{flag} takes {', '.join(how.choices)}, not {value!r}")
    if not isinstance(value, str):
        raise UsageError(f"{flag} takes text, in quotes")
    if how.metavar == "REGEX":
        check_pattern(flag, value)
    return value


def _several(flag: str, given: object, how: Option) -> list[str]:
    """One string counts as one argument, never as its letters."""
    values: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
    if not all(isinstance(value, str) for value in values):
        raise UsageError(f"{flag} takes text in quotes, or a list of texts")
    if how.separators:
        return [how.parse(part.strip()) for value in values for part in re.split(how.separators, value) if part.strip()]
    return values


def _is_hooks(value: object) -> bool:
    from mediacrawl.hooks import Hooks

    return isinstance(value, Hooks)
