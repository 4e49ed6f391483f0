"""The dialog's work in the child process, which keeps the table so that a changed choice need not read it again."""

from functools import lru_cache
from pathlib import Path

from petcore.data.dataset import Dataset
from petcore.files import protect
from petcore.importing.choices import LAYOUT, Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.facts import TableFacts
from petcore.importing.inspection import inspect_table
from petcore.importing.readers.formats import read_file

_MOST_ROWS, _MOST_CELLS, _MOST_LETTERS = 100, 50_000, 200


def look(path: Path, choices: Choices, attempt: int, trains: bool) -> tuple[TableFacts, list[list[str]], list[int]]:
    """The findings, each column's first cells as typed, and their lines. Another `attempt` reads the file afresh."""
    table = _reader(path, _layout(choices), attempt).table
    first = slice(min(_MOST_ROWS, max(3, _MOST_CELLS // len(table.columns))))
    cells = [[text[:_MOST_LETTERS] for text in column.texts(first).to_pylist()] for column in table.columns.values()]
    return _inspected(path, choices, attempt, trains)[0], cells, table.lines[first].tolist()


def dataset(path: Path, choices: Choices, attempt: int, trains: bool) -> Dataset | None:
    """The data set that the last `look` described."""
    return _inspected(path, choices, attempt, trains)[1]


@lru_cache(maxsize=1)
def _inspected(path: Path, choices: Choices, attempt: int, trains: bool) -> tuple[TableFacts, Dataset | None]:
    return inspect_table(_reader(path, _layout(choices), attempt), choices, path, trains=trains)


@lru_cache(maxsize=1)
def _reader(path: Path, layout: Choices, attempt: int) -> ColumnReader:
    protect(path)
    return ColumnReader(read_file(path, layout))


def _layout(choices: Choices) -> Choices:
    return Choices(**{key: getattr(choices, key) for key in LAYOUT})
