"""Which features matter to a model, and how its probability changes with each."""

from dataclasses import replace

import numpy as np

from petcore.data.schema import Feature, Schema
from petcore.models.cell_text import cell_text
from petcore.models.effects import effect
from petcore.models.importance import Importance
from petcore.models.model import Model
from petcore.report.cells import percent, with_interval
from petcore.report.chart import INK, NEGATIVE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, Table
from petcore.report.topics.axes import dot, guide, name_axis, risk_axis, round_top, span, stroke
from petcore.study.final_model import MOST_FEATURES
from petcore.words import listing

_MOST_DRAWN = 15
_RISE = "Rise in the Brier score when it is shuffled"
_STYLE = replace(NEGATIVE, marker="o")


def ranked_columns(model: Model) -> list[int]:
    """The features that the model can read, the most important first."""
    columns, importance = np.flatnonzero(model.profile.varies()).tolist(), model.card.importance
    return sorted(columns, key=lambda column: -importance.rise[column]) if importance else columns


def what_matters(schema: Schema, importance: Importance | None) -> Exhibit:
    title = "What matters to the model"
    if importance is None:
        reason = "To see which features matter, score a file of other rows with their outcomes."
        if len(schema.features) > MOST_FEATURES:
            reason = f"Which features matter is measured for up to {MOST_FEATURES} of them, and this model has more."
        return Exhibit(title, (reason,))
    table = importance.frame(schema)
    places = {feature.name: at for at, feature in enumerate(schema.features)}
    columns = [places[name] for name in table["feature"]]
    table["feature"] = [schema.features[at].title for at in columns]
    shown = table.head(_MOST_DRAWN)
    marks: list[Line | Box | Label] = [guide((0, 0), (-1, len(shown)))]
    for place, (name, rise, low, high) in enumerate(shown.itertuples(index=False)):
        tip = f"{name}: {with_interval((rise, low, high), 4)}"
        marks.append(stroke((low, high), (place, place), _STYLE, 1))
        marks.append(dot(rise, place, _STYLE, tip, hollow=not low > 0, link={"column": columns[place]}))
    x = Axis(_RISE, span(0, shown[["importance", "low", "high"]]))
    clear = table["feature"][table["low"] > 0].tolist()
    answer = "No single feature clearly matters on these rows."
    if clear:
        answer = f"{clear[0]} matters most" + (f", then {listing(clear[1:], 5)}." if clear[1:] else ".")
        if n_unclear := len(table) - len(clear):
            answer += f" For the other {n_unclear:,}, these rows cannot tell a small gain from none."
    caption = (
        f"Importance is measured on {importance.rows}. Lines are 95% intervals, and a point is open where its interval "
        "reaches 0. Features that carry the same information can each look unimportant."
    )
    if len(table) > len(shown):
        caption += f" The first {len(shown)} are drawn."
    chart = Chart([Panel("", x, name_axis(list(shown["feature"])), marks)])
    return Exhibit(title, (answer,), caption, chart, Table(table))


def importance_table(model: Model) -> Exhibit | None:
    """In numbers, for where nothing can be drawn."""
    if (importance := model.card.importance) is None:
        return None
    exhibit = what_matters(model.schema, importance)
    assert exhibit.table is not None
    frame = exhibit.table.frame.rename(columns={"low": "importance_low", "high": "importance_high"})
    table = Table(frame, {"feature": "Feature", "importance": _RISE}, intervals={"importance": 4})
    caption = f"With 95% intervals, from {importance.rows}."
    return replace(exhibit, caption=caption, table=table)


def what_matters_and_how(model: Model, importance: Importance | None, column: int | None) -> Exhibit:
    """Importance, beside the effect of one feature."""
    parts = [what_matters(model.schema, importance), *([] if column is None else [feature_effect(model, column)])]
    panels = [replace(part.chart.panels[0], title=part.title) for part in parts if part.chart]
    return Exhibit(
        f"What moves {model.name}'s probability of {model.schema.event}",
        tuple(part.answer[0] for part in parts),
        " ".join(part.caption for part in parts).strip(),
        Chart(panels, len(panels)) if panels else None,
    )


def feature_effect(model: Model, column: int) -> Exhibit:
    feature, (values, probabilities) = model.schema.features[column], effect(model.predictor, model.profile, column)
    if feature.kind == "nominal":
        places = {code: place for place, code in enumerate(feature.shown_order)}
        order = np.argsort([places.get(value, len(places)) for value in values.tolist()], kind="stable")
        values, probabilities = values[order], probabilities[order]
    texts = [cell_text(feature, value) for value in values]
    tips = [f"{feature.title} = {text}: {percent(p)}" for text, p in zip(texts, probabilities, strict=True)]
    risk = risk_axis(f"Mean probability of {model.schema.event}", round_top(probabilities.max()))
    known = np.flatnonzero(~np.isnan(values))
    caption = (
        f"The mean probability is that of made-up rows like the training rows, all given one value of {feature.title}."
    )
    if feature.kind == "nominal" or len(known) < 2:
        bars: list[Line | Box | Label] = [
            Box((0, p), (place - 0.3, place + 0.3), _STYLE, opacity=0.8, tip=tip)
            for place, (p, tip) in enumerate(zip(probabilities, tips, strict=True))
        ]
        panel = Panel("", risk, name_axis(texts), bars)
        if np.count_nonzero(model.profile.counts.get(column, ())) > len(known):
            caption += f" The {len(known)} commonest categories are drawn."
    else:
        curve = Line(values[known], probabilities[known], replace(_STYLE, width=1.2), sizes=np.full(len(known), 0.55))
        marks: list[Line | Box | Label] = [replace(curve, tips=tuple(tips[: len(known)]))]
        if len(known) < len(values):
            marks.append(guide(span(values), [probabilities[-1]] * 2))
            marks.append(Label(values[0], probabilities[-1] + 0.04 * risk.limits[1], "if missing", INK, "left"))
        panel = Panel("", _value_axis(feature, values[known]), risk, marks)
        caption += " Points are closer where more training rows lie."

    least, most = probabilities.argmin(), probabilities.argmax()
    answer = f"The mean probability is {percent(probabilities[least])} whatever {feature.title} is."
    if percent(probabilities[least]) != percent(probabilities[most]):
        answer = (
            f"The mean probability is lowest, {percent(probabilities[least])}, where {feature.title} is "
            f"{texts[least]}, and highest, {percent(probabilities[most])}, where it is {texts[most]}."
        )
    return Exhibit(f"How the probability changes with {feature.title}", (answer,), caption, Chart([panel]))


def _value_axis(feature: Feature, values: np.ndarray) -> Axis:
    """Dates, times and percentages are numbers that a reader would not know, so their ticks are spelled."""
    ticks = None
    if feature.kind == "date" or feature.unit:
        nearest = values[np.abs(values[:, None] - np.linspace(values[0], values[-1], 7)[1::2]).argmin(axis=0)]
        ticks = {float(value): cell_text(feature, value) for value in nearest}
    return Axis(feature.title, span(values), ticks)
