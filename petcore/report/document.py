"""A report as plain data. HTML and Word each set this, so the two cannot disagree."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from petcore.report.cells import format_cell
from petcore.report.chart import Chart
from petcore.report.exhibit import Exhibit, Mark, Table
from petcore.report.export.tables import heading
from petcore.words import listing

INDENT = "\N{EM SPACE}"  # before a row that stands under a heading


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # a word or two in bold before it


@dataclass(frozen=True)
class Figure:
    chart: Chart
    caption: str

    @cached_property
    def png(self) -> bytes:
        from petcore.report.export.figures import render  # matplotlib is slow to load

        return render(Exhibit("", chart=self.chart), ["png"], width="two-column", dpi=200)["png"]


@dataclass(frozen=True)
class TableBlock:
    rows: Sequence[Sequence[str]]  # the first names the columns; one with a single cell heads those below it
    caption: str
    note: str = ""
    marks: dict[tuple[int, int], Mark] = field(default_factory=dict)  # by row and column

    @classmethod
    def of(cls, table: Table, caption: str, note: str = "") -> "TableBlock":
        table = table.readable()
        columns = list(table.frame)
        rows = [[format_cell(value) for value in row] for row in table.frame.itertuples(index=False)]
        marks = {(row + 1, columns.index(name)): mark for (row, name), mark in table.marks.items() if name in columns}
        return cls([[heading(table, column) for column in columns], *rows], caption, note, marks)


Block = Paragraph | Figure | TableBlock


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: list[Block]
    level: int = 2  # 1 begins a part, such as the methods


@dataclass(frozen=True)
class Document:
    title: str
    sections: list[Section]

    def label(self, block: Figure | TableBlock) -> str:
        """Such as "Figure 2"."""
        alike = [id(other) for section in self.sections for other in section.blocks if type(other) is type(block)]
        return f"{'Figure' if isinstance(block, Figure) else 'Table'} {alike.index(id(block)) + 1}"

    def citing(self, paragraph: Paragraph) -> str:
        """Its text, which refers to the tables and figures that directly follow it."""
        blocks = next(each.blocks for each in self.sections if any(block is paragraph for block in each.blocks))
        rest = blocks[[id(block) for block in blocks].index(id(paragraph)) + 1 :]
        following = takewhile(lambda block: not isinstance(block, Paragraph), rest)
        labels = [
            self.label(block).replace(" ", "\N{NO-BREAK SPACE}")
            for block in following
            if not isinstance(block, Paragraph)
        ]
        return f"{paragraph.text} See {listing(labels, 99)}." if labels else paragraph.text


def sentences(parts: Iterable[object]) -> str:
    """The parts that are texts, so that one may be written as `condition and text`."""
    return " ".join(part for part in parts if isinstance(part, str) and part)


def is_figures(cell: str) -> bool:
    """Whether it is a number, perhaps with its interval. A line of such a cell is never broken."""
    return re.fullmatch(r"[-\d∞][-+\d∞.,:%e]*(\s\([^a-z]*(to)?[^a-z]*\))?", cell) is not None


def typeset(text: str) -> str:
    """With true minus signs, after which no line breaks.

    >>> typeset("-0.1 (-0.3 to 0.2) in 20-50")
    '−0.1 (−0.3 to 0.2) in 20-50'
    """
    return re.sub(r"(?<![^\s(])-(?=[\d∞])", "\N{MINUS SIGN}", text)
