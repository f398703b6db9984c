"""The stage of --embed, and the search that uses its vectors. Most tests use a tiny model that knows a few synonyms."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

import mediacrawl
from mediacrawl.dataset.search.probes import text_model_of
from mediacrawl.encoders import ENGLISH, MULTILINGUAL, background, cache
from mediacrawl.stages.embedding import EmbeddingStage
from mediacrawl.store.folder import open_to_read, open_to_write
from tests.crawler.commands import run
from tests.crawler.sites import Answer
from tests.crawler.stored import record

MEANINGS = ["boat ship vessel", "doctor physician", "forest woods", "piano keyboard", "secret"]
OTHER_WORDS = sorted(set(re.findall("[a-z]+", " ".join(background.PASSAGES + background.QUERIES).lower())) - {"piano"})
WIDTH = 256


def tiny_model(folder, seed):
    """A BERT without layers, whose vector is the mean of its words'."""
    folder.mkdir()
    known = {word: number for number, words in enumerate(["?", *MEANINGS, *OTHER_WORDS]) for word in words.split()}
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(known)}, "?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    meanings = np.random.default_rng(seed).normal(size=(len(known), WIDTH))
    weights = {
        "word_embeddings.weight": meanings[list(known.values())],
        "position_embeddings.weight": np.zeros((512, WIDTH)),
        "token_type_embeddings.weight": np.zeros((1, WIDTH)),
        "LayerNorm.weight": np.ones(WIDTH),
        "LayerNorm.bias": np.zeros(WIDTH),
    }
    save_file({f"embeddings.{name}": it.astype("f4") for name, it in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 0, "num_attention_heads": 1}
    (folder / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-12, "max_position_embeddings": 512}))
    return str(folder)


@pytest.fixture(scope="module")
def session():
    with mediacrawl.Session() as session:
        yield session


@pytest.fixture
def embed(tmp_path, monkeypatch, session):
    """Writes these files, and returns how many steps it takes to embed them."""
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    (tmp_path / "in").mkdir()
    usual = {"embed": True, "embed_model": tiny_model(tmp_path / "model", 1), "workers": 1}

    def extract(files, **options):
        for name, text in files.items():
            (tmp_path / "in" / name).write_text(text)
        return session.extract(tmp_path / "in", tmp_path / "out", **usual | options).wait().stage_steps["vectors"]

    return extract


def names(folder, query="", **options):
    return [Path(hit.source).name for hit in mediacrawl.search(folder, query, **options)]


def vectors(folder):
    with closing(sqlite3.connect(folder / "store.sqlite")) as database:
        return database.execute("SELECT number, model FROM vectors ORDER BY number").fetchall()


def test_words_and_meaning_are_fused(embed, tmp_path):
    embed({"a.txt": "ship ship vessel", "b.txt": "physician", "c.txt": "boat 4471 and other things", "d.txt": "vessel"})
    out = tmp_path / "out"
    assert names(out, "doctor") == ["b.txt"]
    assert (names(out, "boat")[0], sorted(names(out, "boat")[1:])) == ("c.txt", ["a.txt", "d.txt"])
    assert names(out, "boat -ship") == names(out, "boat -ship", passages=True) == ["c.txt", "d.txt"]
    assert names(out, '"boat"') == names(out, "4471") == ["c.txt"]
    assert names(out, "piano") == names(out, "piano and piano piano") == names(out, "boat", kinds="pdf") == []
    assert [names(out, "boat", limit=1, offset=at)[0] for at in range(3)] == names(out, "boat")
    assert mediacrawl.search(out, "boat", limit=1).total == 3
    assert mediacrawl.search(out, "piano piano doctor forest forest secret").some_words
    assert not mediacrawl.search(out, "doctor").some_words
    (tmp_path / "example.txt").write_text("doctor doctor")
    assert names(out, like=tmp_path / "example.txt") == ["b.txt"]
    assert names(out, like=str(tmp_path / "in" / "d.txt")) == ["a.txt", "c.txt"]


def test_only_what_changed_is_redone_and_models_never_mix(embed, tmp_path):
    book, out = ["ship " * 180, "woods " * 150, "physician " * 90], tmp_path / "out"
    embed({"book.txt": "\n\n".join(book)}, embed=False)
    assert (embed({}), embed({}), embed({"copy.txt": "\n\n".join(book)})) == (1, 0, 0)
    before = vectors(out)
    [hit, _] = mediacrawl.search(out, "forest")
    assert (hit.offset, hit.snippet[:5]) == (len(book[0]) + 2, "woods")
    assert embed({"book.txt": "\n\n".join([*book[:2], "keyboard " * 100])}) == 1
    assert (len(vectors(out)), len(set(before) - set(vectors(out)))) == (6, 1)
    assert (names(out, "piano"), names(out, "doctor")) == (["book.txt"], ["copy.txt"])
    embed({}, embed_model=tiny_model(tmp_path / "other", 2))
    assert len({model for _, model in vectors(out)} - {before[0][1]}) == 1
    assert (len(vectors(out)), names(out, "piano")) == (6, ["book.txt"])
    assert {it.status for it in mediacrawl.read(out)} == {"ok"}


def test_chunks_are_exported_with_vectors(embed, tmp_path):
    sections = {word: " ".join(f"{word} {word} {word}{number}" for number in range(30)) for word in ("ship", "woods")}
    embed({"a.md": "".join(f"# {title}\n\n{text}\n\n" for title, text in sections.items())})
    model = text_model_of(vectors(tmp_path / "out")[0][1])
    for size in (2000, 100):
        mediacrawl.export(tmp_path / "out", tmp_path / "rows.jsonl", view="chunks", vectors=True, chunk_size=size)
        rows = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
        assert len(rows) >= 2 and all(model.of_passage(row["text"]) @ row["vector"] > 0.95 for row in rows)


def test_a_cluster_computes_them(embed, tmp_path, monkeypatch, cluster):
    monkeypatch.undo()  # Its workers use the usual cache.
    embed({"a.txt": "ship", "b.txt": "woods"}, cluster=cluster.address)
    assert names(tmp_path / "out", "boat") == ["a.txt"]


def test_a_stopped_run_resumes(embed, session, tmp_path):
    embed({f"{number}.txt": f"ship {number}" for number in range(40)}, embed=False)
    options = {"embed": True, "embed_model": str(tmp_path / "model"), "workers": 1}
    for _ in session.extract(tmp_path / "in", tmp_path / "out", **options):
        break
    done = len(vectors(tmp_path / "out"))
    assert sum(it.status == "ok" for it in mediacrawl.read(tmp_path / "out")) == done
    assert (embed({}), len(vectors(tmp_path / "out"))) == (40 - done, 40)


def test_vectors_go_with_what_is_redacted_or_pruned(embed, tmp_path):
    embed({"a.txt": "secret", "b.txt": "ship", "c.txt": "woods"})
    (hook := tmp_path / "hook.py").write_text(
        "import mediacrawl\n"
        "class Redact(mediacrawl.Hooks):\n"
        "    def finish_record(self, record):\n"
        "        record.text = record.text.replace('secret', 'nothing')\n"
        "        return record\n"
    )
    (tmp_path / "in" / "b.txt").unlink()
    embed({}, embed=False, hooks=hook)
    assert (len(vectors(tmp_path / "out")), names(tmp_path / "out", "secret")) == (2, [])
    assert (names(tmp_path / "out", "boat"), names(tmp_path / "out", "boat", gone=True)) == ([], ["b.txt"])
    mediacrawl.prune(tmp_path / "out")
    assert len(vectors(tmp_path / "out")) == 1


def test_a_folder_cannot_name_a_model_to_load(embed, tmp_path, caplog):
    embed({"a.txt": "ship"})
    assert str(tmp_path / "model").encode() not in (tmp_path / "out" / "store.sqlite").read_bytes()
    shutil.rmtree(tmp_path / "cache")
    assert (names(tmp_path / "out", "boat"), names(tmp_path / "out", "ship")) == ([], ["a.txt"])
    assert "is not on this machine" in caplog.text


def test_offline_the_message_says_what_to_do(tmp_path):
    (tmp_path / "a.txt").write_text("Some words")
    offline = ["extract", tmp_path / "a.txt", "-o", tmp_path / "out", "--embed", "--embed-model", "no/such-model"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        assert "use it once on another machine" in run(*offline, status=1).stderr


@pytest.mark.parametrize(("foreign", "model"), [(0, ENGLISH), (1, ENGLISH), (5, MULTILINGUAL)])
def test_the_languages_choose_the_model(tmp_path, foreign, model):
    stage = EmbeddingStage(mediacrawl.Settings(embed=True))
    with open_to_write(tmp_path) as store:
        stage.vectors = store.vectors
        stage.survey(record("", text="Words", language=language) for language in ["en"] * 20 + ["de"] * foreign)
        assert stage.next_step(record("", text="Words"), stage.blank()).model == model


@pytest.mark.timeout(900)  # On a new machine it downloads the models.
def test_real_models_search_a_finished_crawl_without_fetching_again(serve, session, tmp_path):
    def drawing(shape, colour):
        picture = Image.new("RGB", (300, 300), "white")
        getattr(ImageDraw.Draw(picture), shape)((60, 60, 240, 240), fill=colour)
        picture.save(tmp_path / "drawing.png")
        return Answer((tmp_path / "drawing.png").read_bytes(), type="image/png")

    texts = {
        "/a.txt": "The physician told her to rest and to take the tablets until the fever had gone.",
        "/b.txt": "The vessel ran aground in the fog, and its crew was rescued at dawn.",
    }
    files = {path: Answer(text.encode(), type="text/plain") for path, text in texts.items()}
    files |= {"/1.png": drawing("ellipse", "red"), "/2.png": drawing("rectangle", "blue")}
    site = serve(files)
    seeds = [site.url + path for path in files]
    session.crawl(seeds, site.output, delay=0).wait()
    asked = len(site.requests)
    session.crawl(seeds, site.output, delay=0, embed=True, workers=1).wait()
    assert len(site.requests) == asked
    wanted = {"a shipwreck": "b.txt", "a doctor's advice": "a.txt", "a red circle": "1.png", "a blue square": "2.png"}
    assert {query: names(site.output, query)[0] for query in wanted} == wanted
    assert names(site.output, "how to file a tax return") == names(site.output, "asdfghjkl") == []
    with open_to_read(site.output) as store:
        assert len(store.vectors.models()) == 2
