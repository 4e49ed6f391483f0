"""The process in which ReadStat runs. It takes a pickled job on standard input, and pickles its reply to the output."""

import io
import pickle
import re
import sys
from typing import Any

import numpy as np
import pyreadstat

_SAS_DATE = re.compile("MONYY|YYMON|YYQ|MMYY|YYMM|WORDDAT|WEEKDAT|JULIAN|NLDATE")  # formats that it leaves as numbers


def read(raw: bytes, kind: str, encoding: str | None, most_rows: int, most_cells: int) -> dict[str, Any]:
    """A table past the limits is measured, and not read."""
    reader = getattr(pyreadstat, f"read_{kind}")
    options: dict[str, Any] = {"output_format": "dict"} | ({"encoding": encoding} if encoding else {})
    if kind == "sav":
        options["user_missing"] = True  # or it would not tell which codes they are
    _, about = reader(io.BytesIO(raw), metadataonly=True, **options)
    most_rows = min(most_rows, most_cells // max(1, about.number_columns))
    n_rows = about.number_rows or 0  # some files do not say
    if n_rows > most_rows:
        return {"names": about.column_names, "n_rows": n_rows}
    options["extra_date_formats"] = [f for f in about.original_variable_types.values() if _SAS_DATE.match(f or "")]
    columns, about = reader(io.BytesIO(raw), **options)
    return {
        "names": list(columns),
        "n_rows": n_rows if n_rows > 0 else about.number_rows,
        "columns": [_compact(values) for values in columns.values()],
        "row_bytes": sum(about.variable_storage_width.values()),
        "formats": about.original_variable_types,
        "labels": about.column_names_to_labels,
        "value_labels": about.variable_value_labels,
        "missing": about.missing_ranges,
    }


def _compact(values: Any) -> Any:
    first = next((value for value in values if value is not None and value == value), 0)
    return np.array(values, dtype=float) if isinstance(first, int | float | np.number) else values


if __name__ == "__main__":
    try:
        reply = read(**pickle.load(sys.stdin.buffer))
    except Exception as error:  # whatever the library raises, the file is at fault
        reply = {"error": str(error)}
    pickle.dump(reply, sys.stdout.buffer)
