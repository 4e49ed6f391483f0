"""A report as plain data. HTML and Word each set this, so the two cannot disagree."""

from dataclasses import dataclass

from petcore.report.exhibit import Exhibit, Table


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # a word or two in bold before it
    minor: bool = False  # in small print


@dataclass(frozen=True)
class Figure:
    exhibit: Exhibit
    caption: str


@dataclass(frozen=True)
class TableBlock:
    table: Table
    caption: str
    note: str = ""


@dataclass(frozen=True)
class Code:
    text: str


Block = Paragraph | Figure | TableBlock | Code


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: list[Block]
    in_appendix: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: list[Section]

    def label(self, block: Figure | TableBlock) -> str:
        """Such as "Figure 2"."""
        alike = [id(other) for section in self.sections for other in section.blocks if type(other) is type(block)]
        return f"{'Figure' if isinstance(block, Figure) else 'Table'} {alike.index(id(block)) + 1}"
