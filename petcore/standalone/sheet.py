"""A model as a spreadsheet of live formulas: a row for each case, with its workings in hidden columns to the right.

A gap is the word "gap", on which arithmetic fails, as it does where a result is no number.
"""

import io
import math
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from petcore.data.schema import PERCENT, TIME, UNSEEN, Feature
from petcore.report.model.card import card
from petcore.report.model.formula import formula
from petcore.standalone.form import FAR, LEAST, Step
from petcore.standalone.handout import Handout, TooLarge, described

_MOST_COLUMNS, _MOST_LISTED = 16_000, 5000  # Excel allows 16,384 columns
_LONGEST, _TERMS_IN_A_CELL = 150, 25  # characters of a formula that is written into another; Excel allows 8,192
_N_ROWS, _FIRST_ROW = 20, 5
_EPOCH = 25_569  # 1970-01-01, as a spreadsheet counts days
_ROW = "\0"  # stands for the row's number
_ACCENT, _TINT, _MUTED = "3450D6", "ECEFFD", "646B7E"
_MOST_FROZEN = 3  # results that stay in sight while the inputs scroll
_WIDTHS = (30, 90, 28, 28, 12)  # characters, of the columns that describe the model
_CENTRED, _font = Alignment(horizontal="center"), partial(Font, name="Calibri", family=2, size=11)
# A spreadsheet takes two numbers for equal if they differ only in their last digits. Taking nearly all of the second
# from both is exact, and brings those digits to the front.
_FIRST, _SECOND = "{0}-{1}*0.999999", "{1}-{1}*0.999999"
_LESS = f"{_FIRST}<{_SECOND}"
_FORMULAS = {
    "add": "({0}+{1})",
    "subtract": "({0}-{1})",
    "multiply": "({0}*{1})",
    "divide": "({0}/{1})",
    "power": "POWER({0},{1})",
    "exp": "EXP({0})",
    "log": "LN({0})",
    "log10": "LOG10({0})",
    "sqrt": "SQRT({0})",
    "floor": f"(INT({{0}})-IF({_LESS.format('{0}', 'INT({0})')},1,0))",
    "abs": "ABS({0})",
    "min": "MIN({0},{1})",
    "max": "MAX({0},{1})",
    "less": f"IFERROR(IF({_LESS},1,0),0)",
    "equal": f"IFERROR(IF({_FIRST}={_SECOND},1,0),0)",
    "gap": "IF(ISNUMBER({0}),0,1)",
    "if": "IF({0},{1},{2})",
    "float32": f"IF(ABS({{0}})<1E-38,ROUND({{0}}/{LEAST},0)*{LEAST},{{0}}*536870913-({{0}}*536870913-{{0}}))",
    "feature": "{0}",
}


def write_sheet(handout: Handout) -> bytes:
    """Its columns are the case's name, the results, the inputs, what the check cases expect, and the workings."""
    book, inputs = Workbook(), handout.form.inputs
    sheet = book.active
    sheet.title = "Cases"
    _describe(book.create_sheet("Model"), handout)
    shown = [*handout.outputs, *["decision"] * (handout.model.threshold is not None)]
    names = ["Case", *shown, *(column.name for column in inputs), *(f"expected {name}" for name in handout.outputs)]
    first_input = 2 + len(shown)
    workings = _Workings(book.create_sheet("Tables"), inputs, first_input, len(names) + 1)
    results = _results(handout, workings)
    if (width := len(names) + len(workings.formulas)) > _MOST_COLUMNS:
        raise TooLarge(f"its workings need {width:,} columns, and a sheet may have {_MOST_COLUMNS:,}")

    _put(sheet, 1, 1, handout.title).font = _font(size=16, bold=True)
    how = "Type a case into an empty row, and leave a cell empty for a gap. For more cases, copy a whole row down."
    _put(sheet, 2, 1, how).font = _font(color=_MUTED)
    for at, name in enumerate(names, 1):
        cell = _put(sheet, _FIRST_ROW - 1, at, name)
        cell.font, cell.fill = _font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor=_ACCENT)
        cell.alignment = _CENTRED
        sheet.column_dimensions[get_column_letter(at)].width = min(40, max(15, len(name) + 4))
    for row in range(_FIRST_ROW, _FIRST_ROW + _N_ROWS):
        for at, text in enumerate(results, 2):
            cell = sheet.cell(row, at, "=" + text.replace(_ROW, str(row)))
            cell.font, cell.fill = _font(bold=True), PatternFill("solid", fgColor=_TINT)
            cell.number_format, cell.alignment = "0.00%", _CENTRED
        for at, text in enumerate(workings.formulas, workings.first):
            sheet.cell(row, at, f'=IFERROR({text.replace(_ROW, str(row))},"gap")')
    for at, column in enumerate(inputs, first_input):
        _lay_out(sheet, at, column, handout.cases.columns[column.name], workings)
    for row, probabilities in enumerate(handout.cases.probabilities.tolist(), _FIRST_ROW):
        _put(sheet, row, 1, f"Check {row - _FIRST_ROW + 1}").font = _font(color=_MUTED)
        for at, probability in enumerate(probabilities, first_input + len(inputs)):
            cell = sheet.cell(row, at, probability)
            cell.font, cell.number_format, cell.alignment = _font(color=_MUTED), "0.00%", _CENTRED
    sheet.row_dimensions[1].height = 26
    sheet.column_dimensions.group(*map(get_column_letter, (workings.first, width)), hidden=True)
    sheet.freeze_panes = sheet.cell(_FIRST_ROW, first_input if len(shown) <= _MOST_FROZEN else 2)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _results(handout: Handout, workings: "_Workings") -> list[str]:
    """The formulas of the probabilities, and of any decision."""
    model, typed = handout.model, workings.typed
    outputs = workings.of(handout.form.steps, handout.form.outputs)
    numbers = [cell for cell, column in zip(typed, workings.inputs, strict=True) if column.kind != "nominal"]
    wrong = workings.total([f'IF(ISNUMBER({cell}),0,IF(TRIM({cell})="",0,1))' for cell in numbers])
    is_empty = f"COUNTA(A{_ROW},{typed[0]}:{typed[-1]})=0"
    results = [f'IF({is_empty},"",IF({wrong}>0,"Not a number",{output}))' for output in outputs]
    if model.threshold is not None:
        labels = workings.listed([model.schema.negative, model.schema.positive])
        results.append(f'IF(ISNUMBER(B{_ROW}),INDEX({labels},IF(B{_ROW}>={model.threshold!r},2,1)),"")')
    return results


def _put(sheet: Any, row: int, column: int, value: Any) -> Any:
    """Text stays text, even if it starts as a formula does."""
    if not isinstance(value, str):
        return sheet.cell(row, column, None if value != value else value)
    cell = sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
    cell.data_type, cell.quotePrefix = "s", value.startswith(("=", "+", "-", "@"))
    return cell


def _lay_out(sheet: Any, at: int, column: Feature, checks: list[Any], workings: "_Workings") -> None:
    hint = _put(sheet, _FIRST_ROW - 2, at, "" if column.title == column.name else column.title)
    hint.font, hint.alignment = _font(color=_MUTED, size=9), Alignment(horizontal="center", shrink_to_fit=True)
    looks = {"nominal": "@", "date": "yyyy-mm-dd", PERCENT: "0.0%", TIME: "hh:mm"}
    for row in range(_FIRST_ROW, _FIRST_ROW + _N_ROWS):
        cell = sheet.cell(row, at)
        cell.number_format = looks.get(column.kind) or looks.get(column.unit, "General")
        cell.alignment = _CENTRED
    for row, value in enumerate(checks, _FIRST_ROW):
        if value != "":
            _put(sheet, row, at, value + _EPOCH if column.kind == "date" else value)
    if column.categories:
        choices = DataValidation("list", formula1=workings.listed([column.categories[c] for c in column.shown_order]))
        choices.showErrorMessage, choices.errorStyle = True, "warning"
        choices.error = "The model does not know this category, and will take it as an average one."
        choices.add(f"{get_column_letter(at)}{_FIRST_ROW}:{get_column_letter(at)}{_FIRST_ROW + _N_ROWS - 1}")
        sheet.add_data_validation(choices)


def _describe(sheet: Any, handout: Handout) -> None:
    about, whole = card(handout.model), formula(handout.model, _MOST_LISTED)
    lines: list[Any] = [("Model", " ".join(handout.notes)), *zip(about.leads, about.answer, strict=True), ()]
    lines += [(column.name, described(column, "a date")) for column in handout.form.inputs]
    headers = None
    if whole and whole.table:
        table = whole.table.readable(one_line=True)
        headers = ("", *(table.headers.get(name, name) for name in table.frame))
        lines += [(), (whole.title, " ".join(whole.answer)), headers]
        lines += [("", *row) for row in table.frame.round(4).itertuples(index=False)]
    for row, line in enumerate(lines, 1):
        for at, value in enumerate(line, 1):
            cell = _put(sheet, row, at, value)
            cell.font = _font(bold=at == 1 or line is headers)
            cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True)
        n_lines = (math.ceil(len(str(value)) / width) for value, width in zip(line, _WIDTHS, strict=False))
        sheet.row_dimensions[row].height = min(400, 3 + 15 * max(n_lines, default=1))  # not every program fits a row
    for at, width in enumerate(_WIDTHS, 1):
        sheet.column_dimensions[get_column_letter(at)].width = width + 2
    sheet.sheet_view.showGridLines = False


class _Workings:
    def __init__(self, tables: Any, inputs: list[Feature], first_input: int, first: int) -> None:
        self.tables, self.inputs, self.first = tables, inputs, first
        self.typed = [f"{_letter(first_input + at)}{_ROW}" for at in range(len(inputs))]  # the cell of each input
        self.formulas: list[str] = []  # of the hidden columns, from `first` on
        self._lists: dict[str, str] = {}

    def of(self, steps: list[Step], outputs: list[Step]) -> list[str]:
        uses, texts = Counter(argument for each in steps for argument in each.arguments), dict[Step, str]()
        for each in steps:
            text = self._formula(each, [texts[argument] for argument in each.arguments])
            is_shared = uses[each] > 1 or each.kind in ("number", "category", "feature") or each in outputs
            texts[each] = self.cell(text) if each.kind != "constant" and (is_shared or len(text) > _LONGEST) else text
        return [texts[output] for output in outputs]

    def cell(self, text: str) -> str:
        self.formulas.append(text)
        return f"{_letter(self.first + len(self.formulas) - 1)}{_ROW}"

    def total(self, terms: list[str]) -> str:
        if len(terms) <= _TERMS_IN_A_CELL:
            return f"({'+'.join(terms) or 0})"
        starts = range(0, len(terms), _TERMS_IN_A_CELL)
        return self.total([self.cell("+".join(terms[at : at + _TERMS_IN_A_CELL])) for at in starts])

    def listed(self, values: list[Any]) -> str:
        """A range on the sheet of tables."""
        if (key := repr(values)) not in self._lists:
            letter = get_column_letter(at := len(self._lists) + 1)
            for row, value in enumerate(values, 1):
                _put(self.tables, row, at, value if value == value else "gap")
            self._lists[key] = f"Tables!${letter}$1:${letter}${len(values)}"
        return self._lists[key]

    def _formula(self, each: Step, given: list[str]) -> str:
        data = each.data
        match each.kind:
            case "constant":
                return _number(data)
            case "number":
                cell = self.typed[data]
                return f'IF(ISNUMBER({cell}),{cell}{f"-{_EPOCH}" * (self.inputs[data].kind == "date")},"gap")'
            case "category":  # MATCH would ignore capitals, and take * and ? for any text
                typed, spellings = f'TRIM({self.typed[data[0]]}&"")', data[1]
                words, codes = self.listed(list(spellings)), self.listed([UNSEEN, *spellings.values()])
                return f"INDEX({codes},1+SUMPRODUCT(MAX(EXACT({words},{typed})*ROW({words}))))"
            case "lookup":
                table = self.listed(np.roll(data, 2).tolist())
                return f"INDEX({table},IFERROR({given[0]}+3,1))"
            case "curve":
                places, heights = (self.listed(part.tolist()) for part in data)
                slopes = self.listed([*(np.diff(data[1]) / np.diff(data[0])).tolist(), 0])
                value = self.cell(f"MAX({given[0]},INDEX({places},1))")
                at = self.cell(f"MATCH({value},{places},1)")
                return f"(INDEX({heights},{at})+INDEX({slopes},{at})*({value}-INDEX({places},{at})))"
            case "sum":
                terms = [t if w == 1 else f"{_number(w)}*{t}" for t, w in zip(given, data[1:], strict=True)]
                return self.total([_number(data[0]), *terms])
            case "trees":
                return self._trees(data, [self.cell(text) if len(text) > 8 else text for text in given])
        return _FORMULAS[each.kind].format(*given)

    def _trees(self, edges: np.ndarray, inputs: list[str]) -> str:
        """A column for the weight of each inner node, and the leaves summed a few to a column."""
        weights, arriving, leaves = {0: inputs[0]}, dict[int, list[str]](), []
        for node, child, tested, low, high, *numbers in edges.tolist():
            if node not in weights:
                weights[node] = self.cell("+".join(arriving.pop(node)))
            passed, failed, unknown, value = map(_number, numbers)
            cell = inputs[tested]
            tests = [f"{cell}>{_number(low)}"] * (low > -FAR) + [f"{cell}<={_number(high)}"] * (high < FAR)
            factor = f"IF(ISNUMBER({cell}),IF(AND({','.join(tests) or 1}),{passed},{failed}),{unknown})"
            if child:
                arriving.setdefault(child, []).append(f"{weights[node]}*{factor}")
            else:
                leaves.append(f"{weights[node]}*{factor}*{value}")
        return self.total(leaves)


def _letter(column: int) -> str:
    """A model that needs more columns than there are is refused later, when their number is known."""
    return get_column_letter(min(_MOST_COLUMNS, column))


def _number(number: float) -> str:
    if math.isnan(number):
        return '"gap"'
    text = repr(float(number)).removesuffix(".0").upper()
    return f"({text})" if number < 0 else text
