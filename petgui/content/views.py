"""From a query to what its card shows."""

from dataclasses import dataclass
from typing import Any

from petcore.errors import PetError
from petcore.report.exhibit import Exhibit, NothingToShow, Table
from petcore.report.export.tables import heading
from petgui.content.messages import Board, Query, TableColumn, View, without_flags


@dataclass(frozen=True)
class Content(Exhibit):
    """An exhibit with what only the window draws."""

    board: Board | None = None
    data: Any = None


def result_of(query: Query) -> Any:
    try:
        return query.function(*query.arguments)
    except (NothingToShow, PetError) as reason:
        raise PetError(without_flags(str(reason))) from None


def look(query: Query) -> Any:
    """An exhibit comes back as a `View`, and anything else as it is."""
    if not isinstance(found := result_of(query), Exhibit):
        return found
    own = (found.board, found.data) if isinstance(found, Content) else (None, None)
    tables = _columns(found.table), _columns(found.detail)
    answer = tuple(map(without_flags, found.answer))
    return View(found.title, answer, found.leads, found.caption, found.chart, *tables, bool(found.text), *own)


def _columns(table: Table | None) -> dict[str, TableColumn]:
    if table is None:
        return {}
    table = table.readable(one_line=True)
    marks: dict[str, dict[int, str]] = {name: {} for name in table.frame}
    for (row, name), mark in table.marks.items():
        marks[name][row] = mark
    return {
        name: TableColumn(heading(table, name), table.hints.get(name, ""), cells.to_numpy(), marks[name])
        for name, cells in table.frame.items()
    }
