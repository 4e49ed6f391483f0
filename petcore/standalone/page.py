"""A model as one web page, which works offline and sends nothing anywhere."""

import base64
import io
import zlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont

from petcore.data.schema import PERCENT, TIME, Feature
from petcore.models.cell_text import cell_text
from petcore.models.drift import span
from petcore.models.explain import MOST_EXACT
from petcore.models.model import Model
from petcore.report.model.card import FLAGS, card
from petcore.standalone.cases import place_of
from petcore.standalone.form import EDGE, Form
from petcore.standalone.handout import Handout

_MOST_EXPLAINED = 300  # features; the reasons cost their square
_RESOURCES = files("pet_resources")
_PARTS = ("page.css", "model.js", "page.js")
_LETTERS = [*range(0x20, 0x7F), *range(0xA0, 0x100), *map(ord, "−–’≤≥")]


def write_page(handout: Handout) -> bytes:
    model, form, about = handout.model, handout.form, card(handout.model)
    read = {each.data for each in form.steps if each.kind == "number"}
    read |= {each.data[0] for each in form.steps if each.kind == "category"}
    content = {
        **_program(form),
        "inputs": [_field(handout, column) | {"isRead": at in read} for at, column in enumerate(form.inputs)],
        "features": [_feature(model, place) for place in range(len(model.schema.features))],
        "classes": model.schema.classes,
        "threshold": model.threshold,
        "checks": _plain([*zip(*(handout.cases.columns[column.name] for column in form.inputs), strict=True)]),
        "expected": handout.cases.probabilities.tolist(),
        "explainer": _explainer(model),
    }
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = pages.from_string((_RESOURCES / "calculator/page.html.j2").read_text("utf-8")).render(
        title=handout.title,
        model=model,
        card=[each for each in zip(about.leads, about.answer, strict=True) if each[0] != FLAGS],
        content=content,
        fonts={400: _font("Regular"), 600: _font("SemiBold")},
        **{name.replace(".", "_"): (_RESOURCES / "calculator" / name).read_text("utf-8") for name in _PARTS},
    )
    return page.encode()


def _plain(values: Any) -> Any:
    """As JSON, in which a gap is null."""
    if isinstance(values, np.ndarray):
        return _plain(values.tolist())
    if isinstance(values, list | tuple):
        return [_plain(value) for value in values]
    return None if values != values else values


def _program(form: Form) -> dict[str, Any]:
    place, tables = {each: at for at, each in enumerate(form.steps)}, list(map(id, form.tables))
    steps = []
    for each in form.steps:
        data = each.data
        if each.kind == "trees":
            data = tables.index(id(data))
        elif each.kind == "category":
            data = (data[0], list(data[1].items()))
        steps.append((each.kind, [place[argument] for argument in each.arguments], _plain(data)))
    # Field by field, since like numbers together compress best.
    fields = (np.array([edges[name] for name in EDGE.names or ()], "<f8") for edges in form.tables)
    packed = [base64.b64encode(zlib.compress(table.tobytes(), 5)).decode() for table in fields]
    return {"steps": steps, "outputs": [place[output] for output in form.outputs], "tables": packed}


def _kind(column: Feature) -> str:
    return {PERCENT: "percent", TIME: "time"}.get(column.unit, column.kind) if column.kind == "numeric" else column.kind


def _field(handout: Handout, column: Feature) -> dict[str, Any]:
    profile, place = handout.model.profile, place_of(handout.model, column)
    start, hint = handout.cases.columns[column.name][2], ""
    is_flag = place is not None and profile.is_flag(place, column)
    if place is not None and not np.isnan(typical := profile.typical()[place]):
        start = cell_text(column, typical) if column.kind == "nominal" else float(str(typical))
        hint = "" if is_flag or column.kind == "nominal" else span(column, profile.quantiles[place])
    return {
        "title": column.label or column.name,
        "kind": _kind(column),
        "unit": column.measured_in or ("" if column.unit == TIME else column.unit),
        "choices": ["0", "1"] if is_flag else [column.categories[code] for code in column.shown_order],
        "start": _plain(start),
        "hint": hint,
        "feature": place,
        "sizes": column.magnitudes,
    }


def _feature(model: Model, place: int) -> dict[str, Any]:
    feature, profile = model.schema.features[place], model.profile
    is_nominal = feature.kind == "nominal"
    return {
        "title": feature.label or feature.name,
        "kind": _kind(feature),
        "unit": feature.measured_in,
        "categories": feature.categories,
        "seen": (profile.counts[place] > 0).tolist() if is_nominal else [],
        "range": _plain(profile.quantiles[place, [0, -1]]),
        "hadGaps": bool(profile.n_missing[place]),
    }


def _explainer(model: Model) -> dict[str, Any]:
    """The same reference rows and orders as the model's own, so that the reasons are the same."""
    columns = np.flatnonzero(model.profile.varies())
    if len(columns) > _MOST_EXPLAINED:
        return {"columns": columns.tolist(), "reference": [], "orders": []}
    orders = [] if len(columns) <= MOST_EXACT else np.argsort(model.explainer.draw_turns()).tolist()
    return {"columns": columns.tolist(), "reference": _plain(model.explainer.reference), "orders": orders}


@cache
def _font(weight: str) -> str:
    """Only its Latin letters, which keeps it small."""
    font = TTFont(io.BytesIO((_RESOURCES / f"fonts/Inter-{weight}.otf").read_bytes()), recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(layout_features=["kern", "tnum"], name_IDs=["*"], hinting=False))
    subsetter.populate(unicodes=_LETTERS)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(content := io.BytesIO())
    return base64.b64encode(content.getvalue()).decode()
