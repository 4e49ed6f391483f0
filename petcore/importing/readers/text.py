"""A file's bytes, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from petcore.data import limits
from petcore.errors import PetError

_UNPACKERS = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY&SY": bz2.open, rb"\xfd7zXZ\0": lzma.open}
_BLOCK_BYTES = 1 << 22


def open_bytes(path: Path) -> BinaryIO:
    """The file's content, unpacked if it is compressed."""
    limits.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(10)
    unpack = next((unpack for signature, unpack in _UNPACKERS.items() if re.match(signature, start)), None)
    if unpack is None:
        return path.open("rb")
    try:
        with unpack(path) as unpacked:  # type: ignore[operator]
            limits.check_bytes(unpacked.seek(limits.MAX_BYTES + 1))  # measures it without holding it
            unpacked.seek(0)
            return io.BytesIO(unpacked.read())
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise PetError("The compressed file is damaged or cut short.") from error


def blocks(stream: BinaryIO, size: int = _BLOCK_BYTES, end: float = math.inf) -> Iterator[bytes]:
    """The rest of the stream, or as far as the line at `end`, in pieces that end with a line."""
    while (start := stream.tell()) < end:
        length = stream.seek(int(min(start + size, end))) - start
        length += len(stream.readline())  # measured first, since joining the parts would copy them
        stream.seek(start)
        if not (block := stream.read(length)):
            return
        yield block


def as_utf8(stream: BinaryIO, encoding: str | None) -> tuple[BinaryIO, str]:
    """The text in UTF-8, and the encoding that it was in. A large file that needs no change is not held in memory."""
    if encoding in (None, "utf-8") and stream.seek(0, io.SEEK_END) > _BLOCK_BYTES:
        stream.seek(0)
        start = len(codecs.BOM_UTF8) if stream.read(3) == codecs.BOM_UTF8 else 0
        stream.seek(start)
        if all(map(_is_utf8, blocks(stream, _BLOCK_BYTES // 16))):
            stream.seek(start)
            return stream, "utf-8-sig" if start else "utf-8"
    stream.seek(0)
    text, used = decode(stream.read(), encoding)
    return io.BytesIO(text.encode()), used


def decode(raw: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with every line ending in a line feed, and its encoding."""
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    # The first that fits is wanted. With more text to judge by, it takes UTF-8 with many a − or ≥ for cp1252.
    best = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if best is None:
        raise PetError(
            f"This is not a table: it is binary, or text in another encoding than {encoding or 'the usual ones'}. "
            "Save it as CSV in UTF-8, or name its encoding (--encoding)."
        )
    used = "utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else codecs.lookup(best.encoding).name
    return with_line_feeds(str(best)), used


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_utf8(block: bytes) -> bool:
    return block.isascii() or block.decode(errors="ignore").encode() == block
