"""A report as one HTML file that needs nothing beside it."""

import base64
from importlib.resources import files

import jinja2

from petcore.report.cells import format_cell
from petcore.report.document import Document, Figure
from petcore.report.export.figures import render
from petcore.report.export.tables import heading, holds_numbers
from petcore.report.words import printable


def to_html(document: Document) -> bytes:
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    pages.filters |= {"cell": format_cell, "kind": lambda block: type(block).__name__, "svg": _svg}
    template = pages.from_string(files("pet_resources").joinpath("report.html.j2").read_text(encoding="utf-8"))
    return printable(template.render(document=document, heading=heading, holds_numbers=holds_numbers)).encode()


def _svg(figure: Figure) -> str:
    return base64.b64encode(render(figure.exhibit, ["svg"], width="two-column", dpi=72)["svg"]).decode()
