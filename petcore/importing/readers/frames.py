"""pandas DataFrames, and Parquet and Feather files by way of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from pandas.api import types

from petcore.data import limits
from petcore.data.schema import TIME
from petcore.errors import PetError
from petcore.importing.raw_table import Cells, RawTable, TextCells, TypedCells
from petcore.words import quoted

_INTERVALS = "has intervals or lists as its categories. Turn them into text, as astype(str) does, and save it again."


def read_parquet(raw: bytes) -> RawTable:
    # In nanoseconds, the old INT96 timestamps would wrap round at the year 2262.
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(raw), coerce_int96_timestamp_unit="us")
    about = file.metadata
    limits.check_size(about.num_rows, about.num_columns)
    limits.check_bytes(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    return _read_arrow(file.read())


def read_feather(raw: bytes) -> RawTable:
    try:
        file, batches, n_rows, n_bytes = pa.ipc.open_file(raw), [], 0, 0
    except TypeError as error:  # pandas fails on its own type, once it has registered that with Arrow
        raise PetError(f"A column {_INTERVALS}") from error
    for index in range(file.num_record_batches):
        batches.append(file.get_batch(index))
        batches[-1].validate()
        n_rows, n_bytes = n_rows + len(batches[-1]), n_bytes + batches[-1].get_total_buffer_size()
        limits.check_size(n_rows, len(file.schema))
        limits.check_bytes(n_bytes)
    return _read_arrow(pa.Table.from_batches(batches, file.schema))


def read_frame(frame: pd.DataFrame) -> RawTable:
    """The frame's columns. Its index plays no part."""
    limits.check_size(*frame.shape)
    return table_of_cells([cells_of_series(str(name), column) for name, column in frame.items()], len(frame))


def table_of_cells(columns: list[Cells], n_rows: int) -> RawTable:
    if not columns or not n_rows:
        raise PetError("The table has no rows." if columns else "The table has no columns.")
    return RawTable.of(columns, np.arange(1, n_rows + 1), line_word="row")


def cells_of_series(heading: str, column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        categories = tuple(str(category) for category in column.cat.categories)
        if len(set(categories)) == len(categories):
            return TypedCells(heading, "nominal", np.where(codes < 0, np.nan, codes), categories)
    elif types.is_datetime64_any_dtype(column):
        shown = pd.to_datetime(column).dt.tz_localize(None)  # what the clock showed in its own time zone
        days = (shown - pd.Timestamp(0, unit="s")) / pd.Timedelta(days=1)
        return TypedCells(heading, "date", days.to_numpy(float, na_value=np.nan))
    elif types.is_timedelta64_dtype(column):
        days = column / pd.Timedelta(days=1)
        return TypedCells(heading, "numeric", days.to_numpy(float, na_value=np.nan), unit=TIME)
    elif types.is_float_dtype(column):
        values = column.to_numpy(np.float32 if column.dtype == "f4" else float, na_value=np.nan)
        gaps = np.isnan(values)  # R's NA is a signalling NaN, which numpy's fmin and fmax do not pass over
        return TypedCells(heading, "numeric", np.where(gaps, np.nan, values) if gaps.any() else values)
    elif types.is_integer_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
        if not (np.abs(values) >= 1e10).any():  # longer ones are identifiers, whose every digit counts
            return TypedCells(heading, "numeric", values)
    has_floats = column.dtype == object and types.infer_dtype(column) != "string"
    texts = column.astype(object).map(str).where(column.notna(), "") if column.dtype != "str" else column.fillna("")
    return TextCells(heading, pa.chunked_array([texts.to_numpy(object)], pa.string()), "." if has_floats else None)


def _read_arrow(arrow: pa.Table) -> RawTable:
    arrow.validate(full=True)  # or broken text would surface later
    for field in arrow.schema:
        if pa.types.is_dictionary(field.type) and pa.types.is_nested(field.type.value_type):
            raise PetError(f"Column {quoted(field.name)} {_INTERVALS}")
    table = read_frame(arrow.to_pandas(integer_object_nulls=True, ignore_metadata=True))
    for name in (arrow.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(name, str) and name in table.columns:
            table.columns[name] = replace(table.columns[name], aside="a saved index")
    return table
