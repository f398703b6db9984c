"""The objects that a deck embeds or links to."""

import zlib

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.formats.office.art import Node
from mediacrawl_extractors.formats.office.ole import control_in, embed_object, equation_in
from mediacrawl_extractors.formats.office.ppt.records import Directory, Type
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.io.sizes import MB

MAX_OBJECT = 200 * MB


class Objects:
    def __init__(self, directory: Directory, document: Node, draft: Draft) -> None:
        self._directory, self._draft = directory, draft
        self._atoms = list(document.all(Type.OBJECT_LIST, Type.EMBEDDED_OBJECT, Type.OBJECT_ATOM))
        self._embedded = len(self._atoms)
        self._atoms += document.all(Type.OBJECT_LIST, Type.CONTROL, Type.OBJECT_ATOM)
        self._numbers = {atom.number(8): number for number, atom in enumerate(self._atoms, 1)}
        self._storages: dict[int, Node] = {}
        self._equations: dict[int, Formula | None] = {}

    def is_linked(self, object_id: int) -> bool:
        """Then the file has only its picture."""
        return not 0 < self._numbers.get(object_id, 0) <= self._embedded

    def control(self, object_id: int) -> str:
        """What it shows, if it is an ActiveX control."""
        number = self._numbers.get(object_id, 0)
        return control_in(self._content(number)) if number > self._embedded else ""

    def equation(self, object_id: int) -> Formula | None:
        number = self._numbers.get(object_id, 0)
        if 0 < number <= self._embedded and number not in self._equations:
            self._equations[number] = equation_in(self._content(number))
        return self._equations.get(number)

    def embed_others(self) -> None:
        for number in range(1, self._embedded + 1):
            if not self._equations.get(number) and (content := self._content(number)):
                embed_object(self._draft, f"object{number}", content)

    def _content(self, number: int) -> bytes:
        try:
            if number not in self._storages:
                self._storages[number] = self._directory.load(self._atoms[number - 1].number(16))
            return _inflate(self._storages[number], self._draft)
        except (Corrupt, TooLarge) as error:
            self._draft.missing(error.code, f"embedded object {number} is left out: {error}")
            return b""


def _inflate(storage: Node, draft: Draft) -> bytes:
    if not storage.instance:
        return bytes(storage.body)
    limit = draft.options.max_size or MAX_OBJECT
    try:
        content = zlib.decompressobj().decompress(storage.body[4:], limit + 1)
    except zlib.error as error:
        raise Corrupt("it is damaged") from error
    if len(content) > limit:
        raise TooLarge.over(limit)
    return content
