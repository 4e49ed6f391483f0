"""Results at a terminal: a run's summary and scores, a validation, or a model's card."""

import math
import sys
from dataclasses import replace
from itertools import zip_longest

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Layout
from rich.text import Text

from petcore.evaluation.registry import METRICS
from petcore.report.cells import format_cell
from petcore.report.exhibit import ALL_SIZES, Exhibit, Selection, Table
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.registry import show
from petcore.report.words import printable
from petcore.study.storage.reader import Study

_WIDTH = 100  # of the output, unless a terminal is narrower
_NAME_WIDTH = 32
_CELL_WIDTH = 7
_MARKS = {"best": "*", "behind": "-", None: " "}


def print_results(study: Study) -> None:
    console = _console()
    selection, summary = show(study, "summary", Selection())
    _print_answer(console, summary)
    if selection.dataset is None:  # as in the paper's tables
        selection = replace(selection, train_percent=ALL_SIZES)
    elif study.plan.design.evidence != "splits":
        _print_measures(console, show(study, "validation", selection)[1])
        return
    _, results = show(study, "results", selection)
    if results.table is None:
        return
    console.print(printable(results.title), style="bold")
    name_width = min(max(map(cell_len, ["Learner", *results.table.frame["learner"]])), _NAME_WIDTH)
    most = max(1, (console.width - name_width) // (_CELL_WIDTH + 1))
    each = math.ceil(len(METRICS) / math.ceil(len(METRICS) / most))
    for start in range(0, len(METRICS), each):
        console.print(_layout(results.table, list(METRICS)[start : start + each], name_width))
    if results.table.marks:
        console.print("* the best mean   - clearly behind it")


def print_validation(part: Assessment, selection: Selection) -> None:
    console = _console()
    for topic in ("summary", "threshold") if part.evidence.markers or selection != Selection() else ("summary",):
        _print_answer(console, show(part, topic, selection)[1])
    _print_measures(console, show(part, "validation", selection)[1])


def print_exhibit(exhibit: Exhibit) -> None:
    console = _console()
    _print_answer(console, exhibit)
    if exhibit.table:
        table = exhibit.table.readable(one_line=True)
        layout = Layout(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
        for column in table.frame:
            layout.add_column(printable(table.headers.get(column, column)), overflow="fold")
        for row in table.frame.itertuples(index=False):
            layout.add_row(*(printable(format_cell(cell)) for cell in row))
        console.print(layout, "", printable(exhibit.caption), sep="\n", end="\n\n")


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, _WIDTH) if sys.stdout.isatty() else _WIDTH
    return console


def _print_answer(console: Console, exhibit: Exhibit) -> None:
    console.print(printable(exhibit.title), style="bold", end="\n\n")
    for lead, paragraph in zip_longest(exhibit.leads, exhibit.answer):
        console.print(Text.assemble((f"{lead}. " if lead else "", "bold"), printable(paragraph)), end="\n\n")


def _print_measures(console: Console, validation: Exhibit) -> None:
    if validation.table is None:
        return
    table, columns = validation.table.readable(one_line=True), list(validation.table.intervals)
    for some in (columns[start : start + 3] for start in range(0, len(columns), 3)):
        layout = Layout(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
        for column in ("learner", *some):
            layout.add_column(table.headers[column], overflow="fold")
        for row in table.frame[["learner", *some]].itertuples(index=False):
            layout.add_row(*map(printable, row))
        console.print(layout)
        console.print()


def _layout(table: Table, metrics: list[str], name_width: int) -> Layout:
    layout = Layout(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    layout.add_column("Learner", width=name_width, overflow="fold")
    for metric in metrics:
        words = [w if len(w) <= _CELL_WIDTH else w[: _CELL_WIDTH - 1] + "." for w in METRICS[metric].label.split()]
        layout.add_column("\n".join(words), min_width=_CELL_WIDTH, overflow="fold")
    for row, learner in enumerate(table.frame["learner"]):
        layout.add_row(printable(learner), *(_cell(table, row, metric) for metric in metrics))
    return layout


def _cell(table: Table, row: int, metric: str) -> Text:
    mark = table.marks.get((row, metric))
    return Text(format_cell(table.frame[metric][row]) + _MARKS[mark], style="bold" if mark == "best" else "")
