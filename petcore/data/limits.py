"""The largest input that PET Lab accepts."""

from petcore.errors import PetError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 200_000_000
MAX_BYTES = 2_000_000_000  # of a file, once unpacked
MAX_CATEGORIES = 10_000  # of a feature whose categories no file declares
MAX_NUMBER = 3.4028234663852886e38  # the largest float32


def check_size(n_rows: int, n_columns: int) -> None:
    for size, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise PetError(f"The table has {size:,} {what}, and the limit is {limit:,}. Use a part of it.")


def check_bytes(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise PetError(f"The file holds more than {MAX_BYTES:,} bytes once unpacked, the limit. Use a part of it.")
