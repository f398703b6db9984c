"""Cuts a text into a model's tokens."""

from array import array
from pathlib import Path

from msgspec import json
from tokenizers import Tokenizer
from tokenizers.models import Unigram


class Splitter:
    """Gives a text's tokens, in windows of the length that the model can read.

    The library keeps a unigram model's pieces in a tree, which takes 290 MB for a multilingual one. So for each text
    it is given only the pieces that occur there, since the others cannot change the result.
    """

    def __init__(self, file: Path, window: int) -> None:
        description = json.decode(file.read_bytes())
        self._window, self._numbers, model = window, {}, description["model"]
        if model["type"] == "Unigram" and not model.get("byte_fallback"):
            self._numbers = {piece: number for number, (piece, _) in enumerate(model["vocab"])}
            self._scores = array("d", (score for _, score in model["vocab"]))
            self._longest = max(map(len, self._numbers))
            # The cost of an unknown character follows from the lowest score.
            self._unknown = model["vocab"][model["unk_id"]][0], min(self._scores)
            model.update(vocab=[self._unknown], unk_id=0)
        self._tokenizer = Tokenizer.from_buffer(json.encode(description))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(window)

    def windows(self, text: str) -> list[list[int]]:
        if not self._numbers:
            first = self._tokenizer.encode(text)
            return [window.ids for window in (first, *first.overflowing)]
        first, unknown = self._tokenizer_for(text).encode(text), self._numbers[self._unknown[0]]
        return [[self._numbers.get(piece, unknown) for piece in it.tokens] for it in (first, *first.overflowing)]

    def _tokenizer_for(self, text: str) -> Tokenizer:
        usual = self._tokenizer
        words = {word for word, _ in usual.pre_tokenizer.pre_tokenize_str(usual.normalizer.normalize_str(text))}
        spans = (word[at : at + n + 1] for word in words for at in range(len(word)) for n in range(self._longest))
        pieces = [(piece, self._scores[self._numbers[piece]]) for piece in self._numbers.keys() & spans]
        own = Tokenizer(Unigram([self._unknown, *pieces], 0, False))
        own.normalizer, own.pre_tokenizer = usual.normalizer, usual.pre_tokenizer
        own.post_processor = usual.post_processor
        own.enable_truncation(self._window)
        return own
