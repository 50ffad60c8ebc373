"""From a file's bytes to its content: out of an archive, and into UTF-8."""

import gzip
import re
import zipfile
import zlib
from codecs import getincrementaldecoder
from functools import partial
from io import BytesIO
from mmap import mmap
from typing import TypeVar

import numpy as np

from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.io.limits import MAX_GROWTH, MAX_UNPACKED_BYTES, UNPACKED_ALLOWANCE_BYTES

Data = TypeVar("Data", bound=bytes | mmap)

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
BLOCK_BYTES = 2**20
# Far fewer files are valid Shift-JIS than are valid Windows-1252, so it comes first.
ENCODINGS = ["cp932", "cp1252", "utf_16", "utf_16_le", "utf_16_be"]
# What a Western accent, apostrophe or sign becomes when it is taken for Shift-JIS: one character, alone or in a word.
STRAY = re.compile(r"(?<![^\0-\x7f])(?:(?<=[A-Za-z])[^\0-\x7f]|[^\0-\x7f](?=[A-Za-z])|[\uff61-\uff9f])(?![^\0-\x7f])")


class SeveralParts(InputError):
    """A zip file or a workbook holds several tables. Each can be read as NAME#PART."""

    def __init__(self, cause: str, parts: list[str]) -> None:
        super().__init__(f"{cause} Name the one to read, by adding #{parts[0]} to the path.")
        self.parts = parts


def damaged(name: str, kind: str, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(f"{name} is a damaged or truncated {kind} ({reason}). Download or save it again.")


def unpack(data: bytes, name: str, part: str | None) -> tuple[bytes, str | None]:
    """The content of a gzip file, or of a zip file's only or named member, and the sheet if `part` goes on to name one.

    A workbook stays as it is.
    """
    try:
        if data.startswith(GZIP):
            packed, content = BytesIO(data), BytesIO()
            for piece in iter(partial(gzip.GzipFile(fileobj=packed).read, BLOCK_BYTES), b""):
                content.write(piece)
                check_growth(packed.tell(), content.tell(), name)
            return content.getvalue(), part
        archive = open_zip(data, name)
        members = [member for member in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", member)]
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return data, part
        if part and (member := max((own for own in members if f"{part}#".startswith(f"{own}#")), default=None)):
            return archive.read(member), part[len(member) + 1 :] or None
        if len(members) == 1:
            return archive.read(members[0]), part
        if part or not members:
            raise InputError(f"{name}: there is no such file in the archive. It holds {quoted(members) or 'none'}.")
        raise SeveralParts(f"{name} holds several files ({quoted(members)}).", members)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise damaged(name, "archive", error) from None


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(BytesIO(data))
    check_growth(len(data), sum(member.file_size for member in archive.infolist()), name)
    return archive


def check_growth(packed: int, unpacked: int, name: str) -> None:
    if unpacked > (limit := min(MAX_UNPACKED_BYTES, max(UNPACKED_ALLOWANCE_BYTES, MAX_GROWTH * packed))):
        raise InputError(f"{name} unpacks to more than the limit of {limit >> 20:,} MiB. Give it as a plain file.")


def as_utf8(data: Data, name: str, encoding: str | None) -> Data | bytes:
    if 10 * data[:4096].count(0) <= len(data[:4096]):  # UTF-16 is full of zeros
        if np.frombuffer(data, np.uint8).max(initial=0) < 128:
            return data
        decoder = getincrementaldecoder("utf-8")()
        try:
            for start in range(0, len(data), BLOCK_BYTES):
                decoder.decode(data[start : start + BLOCK_BYTES], final=start + BLOCK_BYTES >= len(data))
            return data
        except UnicodeDecodeError as error:
            if error.reason == "unexpected end of data" and not data[: error.start - len(error.object)].isascii():
                raise damaged(name, "text file", error) from None
    if encoding:
        try:
            return str(data, encoding).encode()
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read as {encoding} ({error}). Check {option('encoding')}.") from None
    from charset_normalizer import from_bytes

    matches = from_bytes(bytes(data), threshold=0.5, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    best = min(matches, key=lambda match: doubt(match.encoding, str(match)), default=None)
    if best is None or "\0" in str(best):
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16, Windows-1252 or Shift-JIS. "
            f"If it is a table, save it as CSV UTF-8 or name its encoding with {option('encoding')}."
        )
    if not best.encoding.startswith("utf"):
        warn(
            f"{name} is not UTF-8, and was read as {best.encoding}. If its letters look wrong, "
            f"give {option('encoding')}."
        )
    return str(best).encode()


def doubt(encoding: str, text: str) -> tuple[bool, bool, int]:
    """Short labels often fit several encodings, and the library then ranks them by chance."""
    return "\0" in text, encoding == "cp932" and bool(STRAY.search(text[:100_000])), ENCODINGS.index(encoding)
