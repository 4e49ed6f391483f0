"""pandas DataFrames, and Parquet files by way of them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from pandas.api import types

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.raw_table import Cells, RawTable, TextCells, TypedCells


def read_parquet(raw: bytes) -> RawTable:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(raw))
        about = file.metadata
        limits.check_size(about.num_rows, about.num_columns)
        limits.check_bytes(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
        table = file.read()
        table.validate(full=True)  # or broken text would surface later
        frame = table.to_pandas(integer_object_nulls=True, ignore_metadata=True)  # a saved index is a column
    except PetError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise PetError("The Parquet file is damaged or cut short.") from error
    return read_frame(frame)


def read_frame(frame: pd.DataFrame) -> RawTable:
    """The frame's columns. Its index plays no part."""
    limits.check_size(*frame.shape)
    if frame.empty:
        raise PetError("The table has no rows." if len(frame.columns) else "The table has no columns.")
    table = RawTable.of([_cells(str(name), column) for name, column in frame.items()], np.arange(1, len(frame) + 1))
    table.line_word = "row"
    return table


def _cells(heading: str, column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        categories = tuple(str(category) for category in column.cat.categories)
        if len(set(categories)) == len(categories):
            return TypedCells(heading, "nominal", np.where(codes < 0, np.nan, codes), categories)
    elif types.is_datetime64_any_dtype(column):
        days = (pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
        return TypedCells(heading, "date", days.to_numpy(float, na_value=np.nan))
    elif types.is_timedelta64_dtype(column):
        return TypedCells(heading, "numeric", (column / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan))
    elif types.is_float_dtype(column):
        return TypedCells(
            heading, "numeric", column.to_numpy(np.float32 if column.dtype == "f4" else float, na_value=np.nan)
        )
    elif types.is_integer_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
        if not (np.abs(values) >= 1e10).any():  # longer ones are identifiers, whose every digit counts
            return TypedCells(heading, "numeric", values)
    has_floats = column.dtype == object and types.infer_dtype(column) != "string"
    texts = column.astype(object).map(str).where(column.notna(), "") if column.dtype != "str" else column.fillna("")
    return TextCells(heading, pa.array(texts.to_numpy(object), pa.string()), "." if has_floats else None)
