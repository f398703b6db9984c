"""The filters of an export that the store's own columns cannot answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from mediacrawl_extractors import Record


@dataclass
class Sieve:
    languages: Collection[str]
    duplicates: bool
    decoration: bool
    without_templates: Collection[str]
    per_template: int | None

    @property
    def needs_analysis(self) -> bool:
        return not self.duplicates or bool(self.without_templates) or self.per_template is not None

    def sift(self, records: Iterable[Record]) -> Iterator[Record]:
        taken: Counter[str | None] = Counter()
        for record in filter(self._passes, records):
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
