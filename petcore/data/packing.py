"""A data set as JSON and compressed arrays: the form in which studies hold it and the bundled sets ship."""

import json
import zlib
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from petcore.data.dataset import Dataset, Origin
from petcore.data.limits import MAX_CELLS, MAX_ROWS
from petcore.data.schema import Schema


@dataclass(frozen=True)
class Description:
    """All of a data set but its cells."""

    name: str
    schema: Schema
    origin: Origin
    n_rows: int
    n_positive: int
    grouped: bool

    @classmethod
    def of(cls, data: Dataset) -> "Description":
        return cls(data.name, data.schema, data.origin, len(data), int(data.labels.sum()), data.groups is not None)

    def to_json(self) -> str:
        sizes = {"n_rows": self.n_rows, "n_positive": self.n_positive, "grouped": self.grouped}
        return json.dumps({"name": self.name, "origin": asdict(self.origin)} | sizes | self.schema.to_json())

    @classmethod
    def from_json(cls, text: str) -> "Description":
        """Raises ValueError, KeyError or TypeError on text that `to_json` did not write."""
        raw = json.loads(text)
        source, choices, credit, notes = (raw["origin"][key] for key in ("source", "choices", "credit", "notes"))
        origin = Origin(str(source), dict(choices), str(credit), _texts(notes))
        schema = Schema.from_json({"spellings": origin.choices} | raw)  # format 1 has them only among the choices
        n_rows, n_positive = int(raw["n_rows"]), int(raw["n_positive"])
        if not 0 <= n_positive <= n_rows <= MAX_ROWS or n_rows * len(schema.features) > MAX_CELLS:
            raise ValueError("a data set's size is out of range")
        return cls(str(raw["name"]), schema, origin, n_rows, n_positive, bool(raw["grouped"]))


def pack(data: Dataset) -> bytes:
    """Values column by column, then labels, row numbers and any groups; little-endian, deflated."""
    arrays = [data.values.T.astype("<f4"), data.labels, data.row_numbers.astype("<i4")]
    if data.groups is not None:
        arrays.append(data.groups.astype("<i4"))
    return zlib.compress(b"".join(array.tobytes() for array in arrays), 1)


def unpack(about: Description, blob: bytes) -> Dataset:
    """Raises ValueError where the blob does not hold what `about` describes."""
    n_rows, n_features = about.n_rows, len(about.schema.features)
    ends = np.cumsum([4 * n_features, 1, 4, 4 * about.grouped]) * n_rows
    raw = np.frombuffer(inflate(blob, int(ends[-1])), np.uint8)
    if len(raw) != ends[-1]:
        raise ValueError("a data set's cells are cut short")
    values, labels, row_numbers, groups = np.split(raw, ends[:-1])
    return Dataset(
        about.name,
        about.schema,
        values.view("<f4").reshape(n_features, n_rows).T,
        labels,
        row_numbers.view("<i4"),
        groups.view("<i4") if about.grouped else None,
        about.origin,
    )


def inflate(blob: bytes, limit: int) -> bytes:
    """Decompress at most `limit` bytes, since a small blob from a stranger can unpack to any size."""
    stream = zlib.decompressobj()
    try:
        raw = stream.decompress(blob, limit + 1)
    except zlib.error as error:
        raise ValueError("a compressed block is corrupt") from error
    if len(raw) > limit or not stream.eof:
        raise ValueError("a compressed block has the wrong length")
    return raw


def _texts(items: Any) -> tuple[str, ...]:
    return tuple(str(item) for item in items)
