"""A chart as a figure for print: PDF or SVG with real text, or PNG."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from petcore.errors import PetError
from petcore.report.chart import Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit
from petcore.report.export import drawing
from petcore.report.export.drawing import SMALL_TEXT, TEXT
from petcore.report.export.fonts import Font, families_for

Width = Literal["one-column", "two-column"]
WIDTHS = {"one-column": 3.4 * 72, "two-column": 7.0 * 72}  # in points, as are all sizes here
DPI_RANGE = (50, 1200)

# Without a date, one study always gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_TEXT_LINE = 11.0
_SETTINGS = {
    "font.size": TEXT,
    "text.parse_math": False,  # a name with dollar signs is text
    "text.hinting": "no_hinting",  # so that text is as wide in every format
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "petlab",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.labelpad": 3,
    "axes.linewidth": 0.5,
    "axes.edgecolor": "#646b7e",
    "axes.spines.right": False,
    "axes.spines.top": False,
    **{f"{axis}tick.labelsize": SMALL_TEXT for axis in "xy"},
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("size", 2.5), ("width", 0.5), ("pad", 2))},
}


def render(exhibit: Exhibit, kinds: Sequence[str], *, width: Width, dpi: int, font: Font = "sans") -> dict[str, bytes]:
    """The figure in each of these formats, laid out once."""
    check_size(width, dpi)
    files = {}
    with laid_out(exhibit, width, font) as figure:
        for kind in kinds:
            buffer = BytesIO()
            figure.savefig(buffer, format=kind, dpi=dpi, metadata=_METADATA[kind])
            files[kind] = buffer.getvalue()
    return files


def check_size(width: str, dpi: int) -> None:
    if width not in WIDTHS:
        raise PetError(f"A figure's width is one-column or two-column, not '{width}'.")
    if not DPI_RANGE[0] <= dpi <= DPI_RANGE[1]:
        raise PetError(f"The resolution must be from {DPI_RANGE[0]} to {DPI_RANGE[1]} dpi, not {dpi}.")


@contextmanager
def laid_out(exhibit: Exhibit, width: Width, font: Font = "sans") -> Iterator[Figure]:
    """The finished figure, to be saved within the block, where our settings hold in place of the user's."""
    chart = exhibit.chart
    if chart is None:
        raise PetError(f"'{exhibit.title}' has no figure to save.")
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    settings: Any = defaults | _SETTINGS | {"font.family": families_for(exhibit.title + _all_text(chart), font)}
    with matplotlib.rc_context(settings):
        page = WIDTHS[width]
        rows, shares = _arrange(chart, width)
        room = page / len(rows[0])
        heights = [
            share * max(_height(panel, room * _sharing(row)) for panel in row)
            for row, share in zip(rows, shares, strict=True)
        ]

        figure = Figure(dpi=72)
        FigureCanvasAgg(figure)
        ends = chart.line_ends() if width == "two-column" else []
        unnamed = {name: style for name, style in chart.legend.items() if all(name != end.name for end in ends)}
        margins = 6 + _add_legend(figure, replace(chart, legend=unnamed), page)
        if title := drawing.fitted(exhibit.title, page - 10, TEXT + 1):
            figure.suptitle(title, x=3 / page, ha="left", size=TEXT + 1)
            margins += 12 * (title.count("\n") + 1)
        figure.set_size_inches(page / 72, (sum(heights) + 38 * len(rows) + margins) / 72)
        widths = chart.column_widths if len(chart.column_widths) == len(rows[0]) else (1.0,) * len(rows[0])
        cells = figure.add_gridspec(len(rows), len(rows[0]), height_ratios=heights, width_ratios=widths)
        for r, row in enumerate(rows):
            for c, panel in enumerate(row):
                axes = figure.add_subplot(cells[r, c])
                drawing.draw_panel(axes, panel, page * widths[c] / sum(widths), _sharing(row))
                drawing.name_lines(axes, ends, heights[r])
                _drop_repeats(axes, rows, r, c)
        ConstrainedLayoutEngine(w_pad=0.05, h_pad=0.04, wspace=0.03, hspace=0.02).execute(figure)
        for axes in figure.axes:
            drawing.shrink_labels(axes)
        yield figure


def _arrange(chart: Chart, width: Width) -> tuple[list[list[Panel]], list[float]]:
    """Panels in rows, each with its share of a full height. One column of a page takes fewer side by side."""
    panels, columns = chart.panels, chart.columns
    shares = [height / max(chart.row_heights) for height in chart.row_heights]
    if width == "one-column" and shares:  # these rows belong together, so the columns go one under another
        return [[panel] for c in range(columns) for panel in panels[c::columns]], shares * columns
    if width == "one-column":
        columns = 1 if len(panels) <= 3 else 2
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    return rows, shares or [1.0] * len(rows)


def _sharing(row: list[Panel]) -> int:
    """How many panels have the same names down their side."""
    first = row[0].y
    return len(row) if first.limits[0] > first.limits[1] and all(panel.y == first for panel in row) else 1


def _height(panel: Panel, room: float) -> float:
    bottom, top = panel.y.limits
    if panel.counts_lines:
        names = [drawing.tick_text(text, room) for text in (panel.y.ticks or {}).values()]
        lines = max((name.count("\n") + 1 for name in names), default=1)
        return (bottom - top) * (_TEXT_LINE + 8.5 * (lines - 1)) * (1.25 if names else 1)
    return min(room - 40, 240) if panel.is_square else min(room * 0.62, 210)


def _drop_repeats(axes: Axes, rows: list[list[Panel]], r: int, c: int) -> None:
    """Names beside a row, and the label under a column, are printed once."""
    panel = rows[r][c]
    if c and panel.y.ticks and panel.y == rows[r][c - 1].y:
        axes.tick_params(labelleft=False)
    if r + 1 < len(rows) and c < len(rows[r + 1]) and panel.x == rows[r + 1][c].x:
        axes.set_xlabel("")


def _add_legend(figure: Figure, chart: Chart, page: float) -> float:
    """Put the legend under the panels, in as few rows as fit, and return its height."""
    if not chart.legend:
        return 0
    marks = [mark for panel in chart.panels for mark in panel.marks]
    boxed = {mark.series: mark.opacity for mark in marks if isinstance(mark, Box)}
    lines = [mark for mark in marks if isinstance(mark, Line)]
    banded = {line.series for line in lines if line.low is not None and not (line.style.width or line.style.marker)}
    hollow = {line.series for line in lines if line.hollow} - {line.series for line in lines if not line.hollow}
    handles = [
        Patch(facecolor=style.colour, alpha=boxed.get(name, 0.2))
        if name in boxed or name in banded
        else Line2D([], [], **drawing.line_options(style, hollow=name in hollow))
        for name, style in chart.legend.items()
    ]
    names = [drawing.fitted(name, 190, SMALL_TEXT) for name in chart.legend]
    widths = [drawing.text_width(name, SMALL_TEXT) + 4.6 * SMALL_TEXT for name in names]
    for n_rows in range(1, len(names) + 1):
        n_columns = math.ceil(len(names) / n_rows)
        short, longer = divmod(len(names), n_columns)  # matplotlib gives the first columns an entry more
        starts = [c * short + min(c, longer) for c in range(n_columns + 1)]
        if sum(max(widths[starts[c] : starts[c + 1]]) for c in range(n_columns)) <= page:
            break
    spacing = {"handlelength": 2.8, "handletextpad": 0.5, "columnspacing": 1.2, "labelspacing": 0.35}
    legend = figure.legend(
        handles, names, loc="outside lower center", ncols=n_columns, frameon=False, fontsize=SMALL_TEXT, **spacing
    )
    return legend.get_window_extent().height + 6


def _all_text(chart: Chart) -> str:
    texts = list(chart.legend)
    for panel in chart.panels:
        texts += [panel.title, panel.x.label, panel.y.label, *(panel.x.ticks or {}).values()]
        texts += [*(panel.y.ticks or {}).values(), *(mark.text for mark in panel.marks if isinstance(mark, Label))]
    return "".join(texts)
