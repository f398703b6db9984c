import inspect
import os
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import mediacrawl
from mediacrawl.engine.crawl.scheduling import scheduler
from mediacrawl.programs import BROWSER_ADVICE, find_browser
from scripts.benchmarks.dask_nodes import Cluster
from tests.crawler.buckets import S3Server
from tests.crawler.sites import Answer, Site

PLUGIN = str(Path(__file__).parent / "plugin")


@pytest.fixture
def serve(tmp_path):
    sites = []

    def start(routes, **options):
        sites.append(Site(routes, tmp_path / f"out{len(sites)}", **options))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture(scope="session")
def s3_server():
    with S3Server() as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The server with a new bucket, and the variables that lead to it."""
    for name, value in s3_server.variables.items():
        monkeypatch.setenv(name, value)
    s3_server.new_bucket()
    return s3_server


@pytest.fixture(autouse=True)
def short_pauses_between_tries(monkeypatch):
    monkeypatch.setattr(scheduler, "FIRST_BACKOFF", 0.02)


@pytest.fixture
def browser():
    if not find_browser():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(BROWSER_ADVICE)


@pytest.fixture
def unruly_format(monkeypatch):
    """Installs, by its entry point, a format whose reader does what the file says."""
    monkeypatch.syspath_prepend(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", PLUGIN)


@pytest.fixture(scope="session")
def cluster():
    """A real Dask scheduler and the workers "one" and "two", which know the unruly format."""
    with Cluster() as nodes:
        nodes.start_scheduler()
        for name in ("one", "two"):
            nodes.start_worker(name, variables={"PYTHONPATH": PLUGIN})
        nodes.wait_for_workers(2)
        yield nodes


@pytest.fixture(autouse=True)
def on_cluster_if_asked(request, monkeypatch):
    if request.config.getoption("--on-cluster"):
        monkeypatch.setattr(Site, "settings", Site.settings | {"cluster": request.getfixturevalue("cluster").address})


@pytest.fixture(scope="session")
def warm_session():
    with mediacrawl.Session() as session:
        yield session


@pytest.fixture(autouse=True)
def starting_few_processes(request, monkeypatch, warm_session):
    """Test crawls have no delay, so each would otherwise start a process to fetch, as well as its workers."""
    if request.config.getoption("--on-node"):
        # Those with a delay or a limit too.
        monkeypatch.setattr("mediacrawl.nodes.local.FAST", 0)
        monkeypatch.setattr("mediacrawl.nodes.local.LARGE", 1)
        return
    if request.node.get_closest_marker("on_node"):
        return
    monkeypatch.setattr("mediacrawl.nodes.local.is_worth_a_node", lambda settings, seeds: False)
    # A test that changes the environment needs workers that start in it, and some tests kill every browser.
    if {"unruly_format", "s3", "monkeypatch", "browser"}.isdisjoint(inspect.signature(request.function).parameters):
        monkeypatch.setattr(Site, "crawler", warm_session)


@pytest.fixture
def secure(serve, tmp_path):
    """A TLS site, and the file of its self-signed certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem, ca_file, key_file = serialization.Encoding.PEM, tmp_path / "ca.pem", tmp_path / "key.pem"
    ca_file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(ca_file, key_file)
    return serve({"*": Answer(b"hello")}, tls=context), ca_file
