from pathlib import Path

import pytest

from mediacrawl_extractors import CONTENT_FIELDS, ReadOptions, Source, extract

SITE = Path(__file__).parents[2] / "samples" / "site"
DOCUMENTS = sorted(path for path in SITE.rglob("*") if path.suffix in (".pdf", ".docx", ".xlsx", ".pptx"))


@pytest.mark.parametrize("path", [*DOCUMENTS, SITE / "aurora.html"], ids=lambda path: path.name)
@pytest.mark.parametrize("share", [1, 0.7])
def test_reading_for_markdown_alone_gives_the_same_markdown_and_problems(path, share):
    content = path.read_bytes()
    source = Source(path.name, content[: int(len(content) * share)], filename=path.name)
    whole, lean = (extract(source, ReadOptions(ocr="never", wanted_fields=fields)) for fields in ((), CONTENT_FIELDS))
    assert [(it.source, it.status, it.error, it.markdown()) for it in lean] == [
        (it.source, it.status, it.error, it.markdown()) for it in whole
    ]
    assert whole[0].sha256
    assert (lean[0].sha256, lean[0].style) == (None, None)
