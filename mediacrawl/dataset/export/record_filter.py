"""The filters of an export that the store's own columns cannot answer."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from mediacrawl.dataset.export.scaling import size_of
from mediacrawl_extractors import Record

OPTED_OUT = "records whose publisher has opted out of AI training or text mining, which --opted-out keep includes"
TOO_SMALL = "pictures and videos below --min-side"


@dataclass
class RecordFilter:
    """The records that pass. It can be gone through more than once."""

    records: Callable[[], Iterable[Record]]
    languages: Collection[str]
    duplicates: bool
    decoration: bool
    without_templates: Collection[str]
    per_template: int | None
    opted_out: bool
    min_side: int
    # How many records the last pass left out, for each reason that is reported to the user.
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def needs_analysis(self) -> bool:
        return not self.duplicates or bool(self.without_templates) or self.per_template is not None

    def __iter__(self) -> Iterator[Record]:
        taken: Counter[str | None] = Counter()
        self.left_out.clear()
        for record in filter(self._passes, self.records()):
            if record.opt_out and not self.opted_out:
                self.left_out[OPTED_OUT] += 1
            elif 0 < min(size_of(record)) < self.min_side:
                self.left_out[TOO_SMALL] += 1
            else:
                taken[record.template] += 1
                if record.template is None or self.per_template is None or taken[record.template] <= self.per_template:
                    yield record

    def _passes(self, record: Record) -> bool:
        return (
            (not self.languages or record.language in self.languages)
            and (self.duplicates or not record.duplicate_of)
            and (self.decoration or not record.decoration)
            and record.template not in self.without_templates
        )
