"""A report as a Word file, with real styles and tables, so that a journal's template can take it over."""

from collections.abc import Iterator
from io import BytesIO

import docx
import numpy as np
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from rich.cells import cell_len

from petcore.report.document import INDENT, Block, Document, Figure, Paragraph, TableBlock, is_figures, typeset
from petcore.report.words import printable

_TEXT_WIDTH, _CELL_MARGIN, _LONGEST_WORD = 170, 1.2, 75  # in millimetres
_TABLE_STYLE = "Light Shading"
_SIZES = {"Normal": 10.5, "Title": 18, "Heading 1": 14, "Heading 2": 12, "Caption": 10, "Note": 9, "Cell": 8.5}
_INK, _GREY = RGBColor(0, 0, 0), RGBColor(0x70, 0x70, 0x70)


def to_word(document: Document) -> bytes:
    file = _blank()
    file.core_properties.title, file.core_properties.author = printable(document.title)[:255], ""
    file.core_properties.comments = ""
    file.add_paragraph(printable(document.title), "Title")
    for section in document.sections:
        file.add_heading(printable(section.heading), section.level)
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
    page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
    page.footer.paragraphs[0]._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    for name in ("Note", "Cell"):
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    for name, size in _SIZES.items():
        style = file.styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # a theme's font would overrule ours
        style.font.name, style.font.size, style.font.color.rgb = "Times New Roman", Pt(size), _INK
        style.paragraph_format.space_after = Pt(1.5 if name == "Cell" else 6)
    for name, points in {"Caption": 8, "Note": 3, "Cell": 1.5}.items():
        file.styles[name].paragraph_format.space_before, file.styles[name].font.bold = Pt(points), False
    tables = file.styles[_TABLE_STYLE].element
    for shading in tables.xpath("w:tblStylePr[@w:type != 'firstRow']"):  # journals want three rules, and no bands
        tables.remove(shading)
    for margin in tables.xpath("w:tblPr/w:tblCellMar/*[self::w:left or self::w:right]"):
        margin.set(qn("w:w"), str(Mm(_CELL_MARGIN).twips))
    return file


def _add(file: WordFile, document: Document, block: Block) -> None:
    def paragraph(lead: str, text: str, style: str, *, with_next: bool = False) -> None:
        added = file.add_paragraph(style=style)
        added.paragraph_format.keep_with_next = with_next
        added.add_run(printable(f"{lead}. " if lead else "")).bold = True
        added.add_run(printable(typeset(text)))

    match block:
        case Paragraph():
            paragraph(block.lead, document.citing(block), "Normal")
        case Figure():
            file.add_picture(BytesIO(block.png), width=Mm(_TEXT_WIDTH))
            file.paragraphs[-1].paragraph_format.keep_with_next = True
            paragraph(document.label(block), block.caption, "Caption")
        case TableBlock():
            for number, widths in enumerate(_fitted(block)):
                caption = f"{block.caption}{' (continued)' if number else ''}."
                paragraph(document.label(block), caption, "Caption", with_next=True)
                _add_table(file, block, widths)
            paragraph("", block.note, "Note")


def _width(text: str) -> float:
    """Of a cell that holds this line, in millimetres: enough for the wide fonts that may stand in for ours."""
    ems = sum(0.38 if c in " .,:()ijl" else 1 if c in f"%mwMW{INDENT}" else 0.8 if c.isupper() else 0.65 for c in text)
    return (ems + 0.5 * (cell_len(text) - len(text))) * Pt(_SIZES["Cell"]).mm + 2 * _CELL_MARGIN + 1


def _fitted(table: TableBlock) -> Iterator[dict[int, float]]:
    """Columns with their widths, so that no word or number is broken. What does not fit goes in a further table."""
    least, whole = [], []
    for head, *cells in zip(*(row for row in table.rows if len(row) == len(table.rows[0])), strict=True):
        pieces = [piece for cell in (head, *cells) for piece in cell.split("\n" if is_figures(cell) else " ")]
        least.append(min(max(_width(line) for piece in pieces for line in piece.split("\n")), _LONGEST_WORD))
        whole.append(max([least[-1], *(_width(line) for cell in cells for line in cell.split("\n"))]))
    least[0] = max(least[0], min(whole[0], 30))
    parts = [[0]]
    for column in range(1, len(least)):
        if sum(least[each] for each in (*parts[-1], column)) > _TEXT_WIDTH:
            parts.append([0])
        parts[-1].append(column)
    for columns in parts:
        low, high = np.take(least, columns), np.take(whole, columns)
        widths = high * min(1.4, _TEXT_WIDTH / high.sum())
        if high.sum() > _TEXT_WIDTH:
            widths = low + (high - low) * (_TEXT_WIDTH - low.sum()) / (high - low).sum()
        yield dict(zip(columns, widths, strict=True))


def _add_table(file: WordFile, table: TableBlock, widths: dict[int, float]) -> None:
    grid = file.add_table(0, len(widths), _TABLE_STYLE)
    grid.autofit = False
    for each, width in zip(grid.columns, widths.values(), strict=True):
        each.width = Mm(width)
    style = file.styles["Cell"].style_id
    for number, texts in enumerate(table.rows):
        row, is_heading = grid.add_row(), len(texts) < len(table.rows[0])
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        cells = [row.cells[0].merge(row.cells[-1])] if is_heading else row.cells
        stays = (
            is_heading or not number or (len(table.rows) < 16 and (number + 1 < len(table.rows) or bool(table.note)))
        )
        for column, cell in zip(widths, cells, strict=False):
            paragraph, mark = cell.paragraphs[0], table.marks.get((number, column))
            paragraph._p.style = style  # by name, each cell would search all the styles
            paragraph.paragraph_format.keep_with_next = stays
            run = paragraph.add_run(printable(typeset(texts[column])))
            run.bold = mark == "best" or not number
            if mark == "behind":
                run.font.color.rgb = _GREY
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on every page
