import gzip
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.io import allowance
from mediacrawl_extractors.source import ReadOptions, Source
from tests.extractors.archives import tarred, zipped

NOTES = {"a.txt": b"First note", "deep/b.txt": b"Second note"}


def records_of(data, name="box", **options):
    return extract(Source(name, data, filename=name), ReadOptions(**options))


def outcomes(records):
    return [record.error.code if record.error else record.text for record in records]


@pytest.mark.parametrize("data", [zipped(NOTES), *(tarred(NOTES, how) for how in ("", "gz", "bz2", "xz"))], ids=len)
def test_members_are_children(data):
    box, *children = records_of(data)
    assert (box.kind, box.status) == ("archive", "ok")
    assert [(child.source, child.parent, child.text) for child in children] == [
        ("box!/a.txt", box.id, "First note"),
        ("box!/deep/b.txt", box.id, "Second note"),
    ]


def test_a_gzipped_file_keeps_its_type():
    _, child = records_of(gzip.compress(b"a,b\n1,2\n"), "table.csv.gz")
    assert (child.source, child.mime) == ("table.csv.gz!/table.csv", "text/csv")


@given(st.lists(st.sampled_from(["a", "a (2)", "a (3)", "a!/a", "../a"]), min_size=1, max_size=6))
def test_every_member_has_an_id_of_its_own(names):
    with warnings.catch_warnings(action="ignore"):
        data = zipped([(name, zipped({"a": "words"})) for name in names])
    assert len({record.id for record in records_of(data)}) == 1 + 2 * len(names)


def test_a_members_name_is_never_a_path(tmp_path):
    records_of(zipped({"../../escape.txt": "words"}), folder=str(tmp_path / "a" / "b"), keep_files=True)
    assert not list(tmp_path.rglob("escape*"))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_names_in_their_makers_code_page(encoding):
    name = "港口委员会年度工作报告和会议记录.txt"
    stand_in = "x" * len(name.encode(encoding))
    data = zipped({stand_in: "words"}).replace(stand_in.encode(), name.encode(encoding))
    assert records_of(data)[1].source == f"box!/{name}"


@pytest.mark.parametrize("pack", [zipped, lambda members: tarred(members, "gz")])
def test_a_member_that_is_too_large_spares_its_siblings(pack):
    records = records_of(pack({"huge.txt": b"a " * 1_000_000, **NOTES}), max_size=100_000)
    assert outcomes(records) == [None, "too_large", "First note", "Second note"]


def test_nesting_ends():
    data = b"core"
    for _ in range(allowance.MAX_DEPTH + 3):
        data = zipped({"inner": data})
    assert outcomes(records_of(data)) == [None] * (allowance.MAX_DEPTH + 1) + ["too_large"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_MEMBERS", 3), ("FREE_EXPANSION", 2500), ("MAX_TEXT", 2500)])
def test_past_a_limit_on_the_whole_the_container_is_partial(monkeypatch, limit, value):
    monkeypatch.setattr(allowance, limit, value)
    monkeypatch.setattr(allowance, "MAX_RATIO", 0)
    box, *children = records_of(zipped({f"{n}.txt": "word " * 200 for n in range(9)}))
    assert (box.status, box.error.code, len(children), children[0].status) == ("partial", "too_large", 3, "ok")


@pytest.mark.parametrize("length", [1024, 1100, 1540])
def test_a_tar_that_is_cut_short_is_partial(length):
    box, first, *_ = records_of(tarred(NOTES)[:length])
    assert (box.status, first.text) == ("partial", "First note")


def test_a_damaged_member_has_its_own_error():
    data = bytearray(zipped(NOTES))
    data[data.index(b"a.txt") + 7] ^= 0xFF
    assert outcomes(records_of(bytes(data))) == [None, "corrupt", "Second note"]


def test_an_encrypted_member_opens_with_its_password():
    data = bytes.fromhex(ENCRYPTED_ZIP)
    assert records_of(data, password=("wrong",))[1].status == "encrypted"
    assert records_of(data, password=("wrong", "sesame"))[1].text == "Hidden note"


# Made with `zip -X -P sesame`.
ENCRYPTED_ZIP = (
    "504b03040a0009000000286d9f5d711f98bb170000000b000000010000006eb220beedaccde7a9de3ff70fca7f3b16101987"
    "44d781c4504b0708711f98bb170000000b000000504b01021e030a0009000000286d9f5d711f98bb170000000b0000000100"
    "00000000000001000000a481000000006e504b050600000000010001002f000000460000000000"
)
