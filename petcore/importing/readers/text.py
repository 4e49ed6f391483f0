"""A file's bytes, and its text."""

import gzip
import math
import zlib
from pathlib import Path

import charset_normalizer

from petcore.data import limits
from petcore.errors import PetError


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    limits.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            return file.read()
        try:
            with gzip.open(file) as unpacked:
                limits.check_bytes(unpacked.seek(limits.MAX_BYTES + 1))  # measures it without holding it
                unpacked.seek(0)
                return unpacked.read()
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise PetError("The compressed file is damaged or cut short.") from error


def decode(raw: bytes, encoding: str | None) -> str:
    """The text, with every line ending in a line feed."""
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    readings = charset_normalizer.from_bytes(raw, cp_isolation=encodings, threshold=math.inf)
    # Not its own `best`, which finds sound UTF-8 with many a − or ≥ too odd, and garbles it as cp1252.
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None:
        raise PetError(
            f"This is not a table: it is binary, or text in another encoding than {encoding or 'the usual ones'}. "
            "Save it as CSV in UTF-8, or name its encoding (--encoding)."
        )
    return str(best).replace("\r\n", "\n").replace("\r", "\n")
