"""7z archives, through py7zr. It writes members out instead of opening them, so each goes through a spool."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from py7zr import PasswordRequired, SevenZipFile, UnsupportedCompressionMethodError
from py7zr.io import MemIO, NullIO, WriterFactory

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted, ExtractionError, StorageError, TooLarge, Unsupported
from mediacrawl_extractors.formats.archives import is_finder_data
from mediacrawl_extractors.io.spool import Spool
from mediacrawl_extractors.registry import STREAMED
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    with Spool(draft.options.scratch, draft.options.max_size or STREAMED, hashed=False) as spool:
        for password in (None, *draft.options.password):
            receiver = Receiver(draft, spool)
            try:
                with source.open() as content, _as_our_errors():
                    return _unpack(content, password, receiver)
            except (Encrypted, Corrupt) as error:
                # A wrong password shows only as damage.
                if isinstance(error, Corrupt) and (password is None or receiver.count):
                    raise
                if receiver.count:
                    break
    raise Encrypted("it is protected by a password; give it with --password")


def _unpack(content: IO[bytes], password: str | None, receiver: "Receiver") -> None:
    # Its own `extract` gives up the whole archive for one name that could not be a path.
    with SevenZipFile(content, password=password) as archive:
        if password is None and archive.needs_password():
            raise Encrypted
        for file in archive.files:
            is_wanted = not (file.is_directory or file.is_symlink or file.is_socket or file.emptystream)
            target = MemIO(str(file.id), receiver) if is_wanted else None
            receiver.files[str(file.id)] = file
            archive.worker.register_filelike(file.id, target)
        archive.worker.extract(archive.fp, None, parallel=False)
        for file in archive.files:
            if file.emptystream and not file.is_directory:
                receiver.draft.embed(Member(file.filename, b""))


class Receiver(WriterFactory, NullIO):
    """The writer that py7zr unpacks into. It makes a child of each member as that ends."""

    def __init__(self, draft: Draft, spool: Spool) -> None:
        self.draft, self._spool, self.count = draft, spool, 0
        self.files: dict[str, Any] = {}

    def create(self, filename: str) -> "Receiver":
        self._file = self.files[filename]
        self._spool.clear()
        return self

    def write(self, content: bytes | bytearray) -> int:
        if self._file.uncompressed > self._spool.limit:
            self.draft.count_skipped(len(content))
        else:
            self.draft.dispatch.allowance.check_room(self._spool.size + len(content))
            self.draft.allow()
            self._spool.write(bytes(content))
        return len(content)

    def close(self) -> None:
        """The member is whole, and its checksum right."""
        self.count += 1
        if is_finder_data(self._file.filename):
            self.draft.count_skipped(self._spool.size)
        else:
            self.draft.embed(Member(self._file.filename, self._opened, self._file.uncompressed))

    def _opened(self) -> IO[bytes]:
        if self._file.uncompressed > self._spool.limit:
            raise TooLarge.over(self._spool.limit)
        return self._spool.source("", "").open()


@contextmanager
def _as_our_errors() -> Iterator[None]:
    try:
        yield
    except (ExtractionError, StorageError, MemoryError):
        raise
    except PasswordRequired as error:
        raise Encrypted from error
    except UnsupportedCompressionMethodError as error:
        raise Unsupported(f"it is compressed in a way that cannot be read: {error.message}") from error
    except Exception as error:
        # py7zr lets through whatever its parser and its codecs raise.
        raise Corrupt("the archive is cut short or damaged") from error
