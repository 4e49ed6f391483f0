"""A report as a Word file, with real styles and tables, so that a journal's template can take it over."""

from io import BytesIO

import docx
import numpy as np
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from petcore.report.cells import format_cell
from petcore.report.document import Block, Code, Document, Figure, Paragraph, TableBlock
from petcore.report.exhibit import Table
from petcore.report.export.figures import render
from petcore.report.export.tables import heading, holds_numbers
from petcore.report.words import printable

_TEXT_WIDTH, _CELL_MARGIN = Mm(170), Mm(1)
_TABLE_STYLE = "Light Shading"
_SIZES = {"Normal": 10.5, "Title": 20, "Heading 1": 14, "Heading 2": 12, "Caption": 9.5, "Note": 9, "Code": 9}
_SIZES |= {"Cell": 8.5, "Small Cell": 8}
_INK, _GREY = RGBColor(0x22, 0x27, 0x2E), RGBColor(0x59, 0x60, 0x6A)


def to_word(document: Document) -> bytes:
    file = _blank()
    file.core_properties.title, file.core_properties.author = printable(document.title)[:255], ""
    file.core_properties.comments = ""
    file.add_paragraph(printable(document.title), "Title")
    file.add_paragraph(printable(document.subtitle), "Note")
    appendix = next((section for section in document.sections if section.in_appendix), None)
    for section in document.sections:
        if section is appendix:
            file.add_heading("Appendix").paragraph_format.page_break_before = True
        file.add_heading(printable(section.heading), 2 if section.in_appendix else 1)
        for block in section.blocks:
            _add(file, document, block)
    buffer = BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def _blank() -> WordFile:
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    for name in ("Note", "Code", "Cell", "Small Cell"):
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    for name, size in _SIZES.items():
        style = file.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), _GREY if name == "Note" else _INK
        style.paragraph_format.space_after = Pt(2 if name.endswith("Cell") else 6)
    for name in ("Cell", "Small Cell"):
        file.styles[name].paragraph_format.space_before = Pt(2)
    tables = file.styles[_TABLE_STYLE].element
    for shading in tables.xpath("w:tblStylePr[@w:type != 'firstRow']"):  # journals want three rules, and no bands
        tables.remove(shading)
    for margin in tables.xpath("w:tblPr/w:tblCellMar/*[self::w:left or self::w:right]"):
        margin.set(qn("w:w"), str(_CELL_MARGIN.twips))
    file.styles["Normal"].font.name, file.styles["Code"].font.name = "Calibri", "Consolas"
    file.styles["Caption"].font.bold = False
    for name in ("Caption", "Note"):
        file.styles[name].paragraph_format.space_before = Pt(8 if name == "Caption" else 3)
    return file


def _add(file: WordFile, document: Document, block: Block) -> None:
    def paragraph(lead: str, text: str, style: str, *, with_next: bool = False) -> None:
        added = file.add_paragraph(style=style)
        added.paragraph_format.keep_with_next = with_next
        added.add_run(printable(f"{lead}. " if lead else "")).bold = True
        added.add_run(printable(text))

    match block:
        case Paragraph():
            paragraph(block.lead, block.text, "Note" if block.minor else "Normal")
        case Code():
            paragraph("", block.text, "Code")
        case Figure():
            picture = render(block.exhibit, ["png"], width="two-column", dpi=200)["png"]
            file.add_picture(BytesIO(picture), width=_TEXT_WIDTH)
            file.paragraphs[-1].paragraph_format.keep_with_next = True
            paragraph(document.label(block), block.caption, "Caption")
        case TableBlock():
            paragraph(document.label(block), f"{block.caption}.", "Caption", with_next=True)
            _add_table(file, block.table.readable())
            paragraph("", block.note, "Note")


def _widths(texts: list[list[str]], points: float) -> list[float]:
    """In millimetres. No word or number is broken, and what room is left keeps lines whole."""
    columns, letter = list(zip(*texts, strict=True)), 0.17 * points
    least = np.array([max(map(len, " ".join(column).split()), default=1) for column in columns])
    whole = np.array([max(map(len, "\n".join(column[1:]).split("\n"))) for column in columns])
    least, whole = (letter * np.maximum(letters, least) + 2 * _CELL_MARGIN.mm + 1.5 for letters in (least, whole))
    if whole.sum() <= _TEXT_WIDTH.mm:
        return list(whole * min(1.5, _TEXT_WIDTH.mm / whole.sum()))
    if least.sum() >= _TEXT_WIDTH.mm:
        return list(least * _TEXT_WIDTH.mm / least.sum())
    return list(least + (whole - least) * (_TEXT_WIDTH.mm - least.sum()) / (whole - least).sum())


def _add_table(file: WordFile, table: Table) -> None:
    columns = list(table.frame)
    texts = [[heading(table, column) for column in columns]]
    texts += [[format_cell(value) for value in row] for row in table.frame.itertuples(index=False)]
    style_name = "Small Cell" if len(columns) > 6 else "Cell"
    widths = map(Mm, _widths(texts, _SIZES[style_name]))
    grid = file.add_table(0, len(columns), _TABLE_STYLE)
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    style = file.styles[style_name].style_id
    for number, cells in enumerate(texts):
        row = grid.add_row()
        for column, cell, text in zip(columns, row.cells, cells, strict=True):
            paragraph, mark = cell.paragraphs[0], table.marks.get((number - 1, column))
            paragraph._p.style = style  # by name, each cell would search all the styles
            paragraph.paragraph_format.keep_with_next = len(texts) < 25 and number + 1 < len(texts)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if holds_numbers(table, column) else None
            run = paragraph.add_run(printable(text))
            run.bold = mark == "best" or not number
            if mark == "behind":
                run.font.color.rgb = _GREY
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on every page
