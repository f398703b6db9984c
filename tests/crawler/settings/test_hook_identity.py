"""Any edit to a record hook gives it another identity, and nothing else does."""

import os
import subprocess
import sys

import pytest

from mediacrawl import Hooks
from mediacrawl.hooks import load_hooks
from mediacrawl.settings.hook_identity import hook_identity

PROGRAM = """
import collections, dataclasses, enum, functools, itertools, logging, os, pathlib, re, threading
import mediacrawl

GLOBAL = {"global", "b", "c"}
PATTERN = re.compile("x" * 300 + "pattern")
log = logging.getLogger(__name__)

class Mode(enum.Enum):
    ONE = "member"

@functools.lru_cache
def cached(word="default"):
    return "cached"

def closing(word):
    return lambda: word

@dataclasses.dataclass
class Redact(mediacrawl.Hooks):
    names: list
    shared = ("shared",)

    def __post_init__(self):
        self.count, self.numbers, self.lock = collections.Counter(), itertools.count(), threading.Lock()
        self.closed, self.bound, self.me = closing("closure"), functools.partial(PATTERN.sub, "partial"), self

    def finish_record(self, record):
        def nested():
            return "nested", cached(), GLOBAL, Mode.ONE, log
        return record if record.title in {"set", "d", "e"} or record.title in ("tuple", 1) else self.helper()

    @staticmethod
    def helper():
        return "helper"

    @property
    def word(self):
        return "property"

hooks = Redact(["attribute"])
"""
WORDS = "global pattern member default cached shared closure partial nested set tuple helper property attribute"


def identity_of(program):
    exec(program, names := {"__name__": __name__})
    return hook_identity(names["hooks"])


@pytest.mark.parametrize("word", WORDS.split())
def test_an_edit_anywhere_counts(word):
    assert identity_of(PROGRAM) == identity_of("\n# Moved\n" + PROGRAM)
    assert identity_of(PROGRAM) != identity_of(PROGRAM.replace(f'"{word}"', '"edited"'))


def test_an_unchanged_hook_is_the_same_in_another_process(tmp_path):
    (file := tmp_path / "hooks.py").write_text(PROGRAM)
    ask = f"{PROGRAM}\nfrom {hook_identity.__module__} import hook_identity as of\nprint(of(hooks), of({str(file)!r}))"
    first, second = (
        subprocess.check_output([sys.executable, "-c", ask], env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second


def hooks_file(folder, *lines):
    body = "".join(f"        {line}\n" for line in lines)
    start = "import mediacrawl, os, pathlib\nclass Mine(mediacrawl.Hooks):\n    def finish_record(self, record):\n"
    (folder / "hooks.py").write_text(start + body)
    return folder / "hooks.py"


def test_what_a_hook_imports_or_reads_counts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    reading = 'pathlib.Path(__file__).with_name("names.txt").read_text()'
    file, seen = hooks_file(tmp_path, "import my_names", reading, 'os.environ["MY_NAMES"]'), set()
    for module, listed, variable in ("aaa", "aaa", ["ab", "a", "a"], "aba", "aab"):
        (tmp_path / "my_names.py").write_text(f"NAMES = {module!r}")
        (tmp_path / "names.txt").write_text(listed)
        monkeypatch.setenv("MY_NAMES", variable)
        seen.add(hook_identity(file))
        del sys.modules["my_names"]
    assert len(seen) == 4


@pytest.mark.parametrize(("use", "counts"), [("self.log = open({!r}, 'a')", False), ("print(*open({!r}))", True)])
def test_a_file_that_is_only_written_does_not_count(tmp_path, use, counts):
    file = hooks_file(tmp_path, use.format(str(tmp_path / "lines")))
    before = hook_identity(file)
    (tmp_path / "lines").write_text("A line")
    assert (hook_identity(file) != before) == counts


def test_an_edited_file_is_run_again_in_the_same_process(tmp_path):
    assert [load_hooks(hooks_file(tmp_path, f"return {n}")).finish_record(None) for n in (1, 2)] == [1, 2]


def test_a_function_set_on_an_instance_is_a_hook():
    hooks = Hooks()
    assert not hook_identity(hooks)
    hooks.finish_record = lambda record: None
    assert hook_identity(hooks)
