"""A table as CSV at full precision, or as LaTeX for print."""

import textwrap
import unicodedata

from pandas.api.types import is_bool_dtype, is_numeric_dtype

from petcore.files import spreadsheet_text
from petcore.report.cells import format_cell
from petcore.report.exhibit import Table

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*-'"}  # or they join a line break, or each other
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"∞": r"$\infty$", "≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$", "×": r"$\times$", "±": r"$\pm$"}
    | {"↑": r"$\uparrow$", "↓": r"$\downarrow$"}
)
_MARKS = {"best": r"\textbf{%s}", "behind": r"\textit{%s}", None: "%s"}
_LONG = 28  # characters past which a column of text wraps


def to_csv(table: Table) -> str:
    frame = table.frame
    texts = [column for column in frame if not is_numeric_dtype(frame[column])]
    safe = {column: frame[column].map(lambda c: spreadsheet_text(c) if isinstance(c, str) else c) for column in texts}
    return frame.assign(**safe).to_csv(index=False, lineterminator="\r\n")


def heading(table: Table, column: str) -> str:
    return table.headers.get(column, column.replace("_", " ").capitalize())


def holds_numbers(table: Table, column: str) -> bool:
    return is_numeric_dtype(table.frame[column]) and not is_bool_dtype(table.frame[column])


def to_latex(table: Table) -> str:
    """A tabular to \\input, which needs only booktabs."""
    intervals, table = table.intervals, table.readable()
    columns = list(table.frame)
    cells = {column: [format_cell(value) for value in table.frame[column]] for column in columns}
    long = {column: n for column in columns if (n := max(map(len, cells[column]), default=0)) > _LONG}
    long = {column: n for column, n in long.items() if column not in intervals}
    room = 0.2 if len(long) == 1 else 0.68  # of a line, shared by their lengths
    layout, headings = "", []
    for column in columns:
        side = "r" if holds_numbers(table, column) else "l"
        layout += rf"p{{{room * long[column] / sum(long.values()):.2f}\linewidth}}" if column in long else side
        lines = textwrap.wrap(heading(table, column), 10, break_long_words=False)
        headings.append(rf"\shortstack[{side}]{{" + r"\\".join(rf"\strut {_escape(line)}" for line in lines) + "}")
    body = [
        " & ".join(
            _stacked(cells[column][row])
            if column in intervals
            else _MARKS[table.marks.get((row, column))] % _cell(table, column, cells[column][row])
            for column in columns
        )
        for row in range(len(table.frame))
    ]
    lines = [r"% Needs \usepackage{booktabs}; names in a non-Latin script need XeLaTeX or LuaLaTeX and a font for it."]
    if table.marks:
        lines.append("% Bold: the best. Italic: clearly behind the best.")
    lines += [
        r"\begingroup"
        + (r"\scriptsize" if len(columns) > 8 or len(long) > 1 or intervals else r"\small")
        + r"\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{{layout}}}",
        r"\toprule",
        " & ".join(headings) + r" \\",
        r"\midrule",
        *(row + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"


def _stacked(text: str) -> str:
    lines = r"\\".join(_escape(line.replace("-", "−")) for line in text.splitlines())
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{lines}\end{{tabular}}"


def _cell(table: Table, column: str, text: str) -> str:
    return _escape(text.replace("-", "−") if holds_numbers(table, column) else text)


def _escape(text: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))
    return printable.translate(_LATEX)
