"""A data set as JSON and compressed arrays: the form in which studies hold it and the bundled sets ship."""

import json
import zlib
from dataclasses import asdict, dataclass

import msgspec
import numpy as np

from petcore.data.dataset import Dataset, Origin, SideColumn, SideRole
from petcore.data.limits import MAX_CELLS, MAX_ROWS
from petcore.data.schema import Feature, Schema

_SHOWN = ("name", "kind", "categories", "label", "measured_in", "order")  # what is kept of a column with a role


@dataclass(frozen=True)
class Description:
    """All of a data set but its cells."""

    name: str
    schema: Schema
    origin: Origin
    n_rows: int
    n_positive: int
    grouped: bool
    extras: tuple[tuple[Feature, SideRole], ...] = ()  # the columns that are never learned from
    extras_fingerprint: str = ""

    @classmethod
    def of(cls, data: Dataset) -> "Description":
        sizes = (len(data), int(data.labels.sum()), data.groups is not None)
        extras = tuple((column.feature, column.role) for column in data.extras if column.role)
        return cls(data.name, data.schema, data.origin, *sizes, extras, data.extras_fingerprint if extras else "")

    @property
    def columns(self) -> tuple[Feature, ...]:
        """Those with a role, and then the features."""
        return (*(feature for feature, _ in self.extras), *self.schema.features)

    def with_role(self, role: SideRole) -> tuple[str, ...]:
        return tuple(feature.name for feature, its_role in self.extras if its_role == role)

    @property
    def is_weighted(self) -> bool:
        return bool(self.with_role("weight") or self.with_role("follow-up"))

    def to_json(self) -> str:
        sizes = {"n_rows": self.n_rows, "n_positive": self.n_positive, "grouped": self.grouped}
        extras = [
            {key: v for key, v in asdict(f).items() if v and key in _SHOWN} | {"role": role} for f, role in self.extras
        ]
        more = {"extras": extras, "extras_fingerprint": self.extras_fingerprint} if extras else {}
        return json.dumps({"name": self.name, "origin": asdict(self.origin)} | sizes | self.schema.to_json() | more)

    @classmethod
    def from_json(cls, text: str) -> "Description":
        """Raises ValueError, KeyError or TypeError on text that `to_json` did not write."""
        raw = json.loads(text)
        spellings = msgspec.convert(raw["origin"], Origin).choices  # format 1 has them only among the choices
        schema, extras = Schema.from_json({"spellings": spellings} | raw), raw.get("extras", ())
        about = msgspec.convert(raw | {"schema": schema, "extras": [(each, each["role"]) for each in extras]}, cls)
        if not 0 <= about.n_positive <= about.n_rows <= MAX_ROWS or about.n_rows * len(about.columns) > 2 * MAX_CELLS:
            raise ValueError("a data set's size is out of range")
        return about


def pack(data: Dataset) -> bytes:
    """Values column by column, then labels, row numbers, any groups and any extras; little-endian, deflated."""
    arrays = [data.values.T.astype("<f4"), data.labels, data.row_numbers.astype("<i4")]
    if data.groups is not None:
        arrays.append(data.groups.astype("<i4"))
    arrays += [column.values.astype("<f8") for column in data.extras]
    return zlib.compress(b"".join(array.tobytes() for array in arrays), 1)


def unpack(about: Description, blob: bytes) -> Dataset:
    """Raises ValueError where the blob does not hold what `about` describes."""
    n_rows, n_features = about.n_rows, len(about.schema.features)
    ends = np.cumsum([4 * n_features, 1, 4, 4 * about.grouped, 8 * len(about.extras)]) * n_rows
    raw = np.frombuffer(inflate(blob, int(ends[-1])), np.uint8)
    if len(raw) != ends[-1]:
        raise ValueError("a data set's cells are cut short")
    values, labels, row_numbers, groups, rest = np.split(raw, ends[:-1])
    columns = rest.copy().view("<f8").reshape(len(about.extras), n_rows)
    extras = tuple(
        SideColumn(feature, cells, role) for (feature, role), cells in zip(about.extras, columns, strict=True)
    )
    if not all(map(_suits_its_role, extras)):
        raise ValueError("a column's cells do not suit its role")
    return Dataset(
        about.name,
        about.schema,
        values.view("<f4").reshape(n_features, n_rows).T,
        labels,
        row_numbers.view("<i4"),
        groups.view("<i4") if about.grouped else None,
        about.origin,
        extras=extras,
    )


def _suits_its_role(column: SideColumn) -> bool:
    known = column.values[~np.isnan(column.values)]
    if column.role in ("site", "subgroup") or column.feature.kind == "nominal":
        return bool(np.isin(known, np.arange(len(column.feature.categories))).all())
    return bool(((known >= 0) & (known <= 1)).all() if column.role == "score" else np.isfinite(known).all())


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
