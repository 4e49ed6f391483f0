"""LIBSVM's and SVMlight's files: a label, then `index:value` for each feature that is not zero."""

import io
import re
from collections.abc import Sequence

import numpy as np

from petcore.data import limits
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.raw_table import Cells, RawTable, TypedCells

_LINE = re.compile(r"[-+]?[\d.]+(\s+qid:\d+)?(\s+(0|[1-9]\d*):[-+.\w]+)*")


def is_libsvm(head: str) -> bool:
    lines = [line for text in head.split("\n")[:20] if (line := text.partition("#")[0].strip())]
    lines = lines[:-1] or lines  # the last may be cut
    return any(":" in line for line in lines) and all(_LINE.fullmatch(line) for line in lines)


def read_libsvm(raw: bytes, expected: Sequence[Feature]) -> RawTable:
    from sklearn.datasets import load_svmlight_file

    try:
        matrix, labels = load_svmlight_file(io.BytesIO(raw), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise PetError(
            "The LIBSVM file is damaged or cut short: each line needs a label, then index:value pairs in rising order."
        ) from error
    first = 0 if (matrix.indices == 0).any() else 1
    limits.check_size(len(labels), matrix.shape[1] - first + 1)
    values = matrix.T.astype(np.float32 if np.prod(matrix.shape) > 25_000_000 else float).toarray(order="C")
    named = {f"feature {index}": values[index] for index in range(first, len(values))}
    for feature in expected:  # new rows do not mention a feature that is zero in all of them
        if re.fullmatch(r"feature \d+", feature.name):
            named.setdefault(feature.name, np.zeros(len(labels)))
    columns: list[Cells] = [TypedCells(name, "numeric", cells) for name, cells in ({"label": labels} | named).items()]
    return RawTable.of(columns, np.arange(1, len(labels) + 1), line_word="row", declared=True, target="label")
