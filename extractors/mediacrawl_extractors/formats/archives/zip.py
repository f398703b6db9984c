"""ZIP archives: each file becomes a child. Folders and links hold no content."""

import stat
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import IO

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted, Unsupported
from mediacrawl_extractors.formats.archives import is_finder_data
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text

ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800
AES_METHOD = 99


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        try:
            archive = zipfile.ZipFile(content)
        except zipfile.BadZipFile as error:
            raise Corrupt("it is cut short or damaged: its ZIP directory cannot be read") from error
        draft.record.description = decode_text(archive.comment) if archive.comment else None
        infos = [info for info in archive.infolist() if not info.filename.endswith("/")]
        names = _names(infos)
        if any(info.compress_type == AES_METHOD for info in infos):
            import pyzipper

            archive = pyzipper.AESZipFile(content)
            infos = [info for info in archive.infolist() if not info.filename.endswith("/")]
        for info, name in zip(infos, names, strict=True):
            if not (is_finder_data(name) or name.endswith("\\") or stat.S_ISLNK(info.external_attr >> 16)):
                draft.embed(Member(name, partial(_open, archive, info, draft.options.password), info.file_size))


def _names(infos: Sequence[zipfile.ZipInfo]) -> list[str]:
    """Names that are not marked as UTF-8 are in their maker's code page, which shows best in all of them together."""
    legacy = {info: info.filename for info in infos if not (info.flag_bits & UTF8_FLAG or info.filename.isascii())}
    if legacy:
        joined = "\n".join(name.replace("\n", " ") for name in legacy.values()).encode("cp437", "replace")
        legacy.update(zip(list(legacy), decode_text(joined).split("\n"), strict=False))
    return [legacy.get(info, info.filename) for info in infos]


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo, passwords: Sequence[str]) -> IO[bytes]:
    try:
        return archive.open(info, pwd=_password(archive, info, passwords) if info.flag_bits & ENCRYPTED_FLAG else None)
    except NotImplementedError as error:
        raise Unsupported(f"ZIP compression method {info.compress_type} cannot be read") from error


def _password(archive: zipfile.ZipFile, info: zipfile.ZipInfo, passwords: Sequence[str]) -> bytes:
    for password in map(str.encode, passwords):
        # One wrong password in 256 passes the header's check, but not the reading. Each codec then has its own error.
        with suppress(Exception), archive.open(info, pwd=password) as trial:
            trial.read(MB // 10)
            return password
    raise Encrypted("it is protected by a password; give it with --password")
