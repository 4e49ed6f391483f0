"""The process in which ReadStat runs. It takes a pickled job on standard input, and pickles its reply to the output."""

import codecs
import io
import pickle
import sys
from typing import Any

import numpy as np
import pyreadstat


def read(raw: bytes, kind: str, encoding: str | None, most_rows: int, most_cells: int) -> dict[str, Any]:
    """pyreadstat's metadata, and the `columns`. A table past the limits is measured, and not read."""
    reader = getattr(pyreadstat, f"read_{kind}")
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if encoding:  # ReadStat spells encodings otherwise, so it passes the bytes through for Python to decode
        options["encoding"] = "latin1"
    if kind == "sav":
        options["user_missing"] = True  # or it would not tell which codes they are
    columns, about = reader(io.BytesIO(raw), metadataonly=True, **options)
    n_rows = max(0, about.number_rows or 0)  # some files do not say
    if n_rows <= most_rows and n_rows * about.number_columns <= most_cells:
        columns, about = reader(io.BytesIO(raw), **options)
    reply = vars(about) | {"number_rows": n_rows or about.number_rows, "columns": list(map(_compact, columns.values()))}
    return _decoded(reply, encoding) if encoding else reply


def _compact(values: Any) -> Any:
    first = next((value for value in values if value is not None and value == value), 0)
    return np.array(values, dtype=float) if isinstance(first, int | float | np.number) else values


def _decoded(item: Any, encoding: str) -> Any:
    if isinstance(item, dict):
        return {_decoded(key, encoding): _decoded(value, encoding) for key, value in item.items()}
    if isinstance(item, str):  # a field's width may cut its last character in two
        return codecs.getincrementaldecoder(encoding)().decode(item.encode("latin1"))
    return [_decoded(each, encoding) for each in item] if isinstance(item, list) else item


if __name__ == "__main__":
    try:
        reply = read(**pickle.load(sys.stdin.buffer))
    except Exception as error:  # whatever the library raises, the file is at fault
        reply = {"error": str(error)}
    pickle.dump(reply, sys.stdout.buffer)
