"""A tiny stage that takes any record's text. As a program, this is the command with that stage in the registry."""

import sys
import time
from pathlib import Path

from mediacrawl.stages import Stage, StageLayer, Step
from mediacrawl.stages.registry import STAGES


class WordCount(StageLayer):
    words: int | None = None

    def apply(self, record):
        self._report(record, "its words could not be counted", self.problem)
        record.raw = record.raw | {"words": self.words}


class WordCountStage(Stage):
    name, layer, takes = "word count", WordCount, ("text",)
    switch = "hidden"  # A real stage declares a setting of its own.
    function = "tests.crawler.stages.word_count:count"

    def next_step(self, record, layer):
        return Step("text", {"text": record.text}) if record.text and layer.words is None else None

    def advanced(self, layer, step, value):
        return WordCount(value, made_with=self.made_with)


def count(source, allow, text):
    while Path(source.name).parent.with_name("hold").exists():
        time.sleep(0.02)
    return len(text.split())


if __name__ == "__main__":
    STAGES.append(WordCountStage)
    from mediacrawl.cli import main

    sys.exit(main())
