from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from mediacrawl.encoders.tokens import Splitter


@given(st.lists(st.text("▁abcé", min_size=1, max_size=4), unique=True), st.text("abcéAx  ", max_size=40), st.randoms())
def test_a_text_is_cut_as_with_the_whole_vocabulary(tmp_path_factory, pieces, text, chance):
    whole = Tokenizer(models.Unigram([("<s>", 0), ("<unk>", 0), *((it, -9 * chance.random()) for it in pieces)], 1))
    whole.normalizer, whole.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Metaspace()
    whole.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    whole.save(str(file := tmp_path_factory.getbasetemp() / "tokenizer.json"))
    whole = Tokenizer.from_file(str(file))
    whole.enable_truncation(8)
    first = whole.encode(text)
    assert Splitter(file, 8).windows(text) == [window.ids for window in (first, *first.overflowing)]
