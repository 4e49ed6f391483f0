"""A report as one HTML file that needs nothing beside it."""

import base64
from importlib.resources import files

import jinja2

from petcore.report.document import Document, is_figures, typeset
from petcore.report.words import printable


def to_html(document: Document) -> bytes:
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    pages.filters |= {"typeset": typeset, "kind": lambda block: type(block).__name__, "is_figures": is_figures}
    pages.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = pages.from_string(files("pet_resources").joinpath("report.html.j2").read_text(encoding="utf-8"))
    return printable(template.render(document=document)).encode()
