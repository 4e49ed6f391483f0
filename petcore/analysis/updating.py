"""Adapting a model to a new setting, by fitting its intercept and slope again on rows from there."""

from dataclasses import replace
from datetime import date

import numpy as np

from petcore.data.classes import class_sizes, yes_no_tables
from petcore.data.dataset import Dataset
from petcore.data.weights import weights_of
from petcore.errors import PetError
from petcore.evaluation.calibration_line import calibration_line, clipping_bound
from petcore.evaluation.counts import count
from petcore.learners.meta.each_class import EachClass
from petcore.models.batches import predict_values
from petcore.models.model import Model
from petcore.models.updated import Updated

_ENOUGH = 100  # rows of the rarer class
_LEAST_BOUND = 1e-15


def updated(model: Model, rows: Dataset) -> Model:
    """`rows` have the model's features, and outcomes."""
    if isinstance(model.predictor, EachClass):
        return _each_updated(model, model.predictor, rows)
    labels, weights, source = rows.labels, weights_of(rows), rows.name
    probabilities = predict_values(model.without(rows.origin.without).predictor, rows.values)
    bound = max(clipping_bound(count(labels, probabilities, weights)), _LEAST_BOUND)
    intercept, slope = calibration_line(count(labels, probabilities.clip(bound, 1 - bound), weights))
    if slope.cause or not slope.value > 0:
        cause = slope.cause or "higher probabilities do not go with more positives there"
        raise PetError(f"The model cannot be updated on {source}: {cause}.")
    n_positive = int(labels.sum())
    sentence = (
        f"On {date.today()} it was fitted to {len(labels):,} rows of {source}, {n_positive:,} of them positive: "
        f"the log odds became {intercept:z.3f} + {slope.value:.3f} × what they were."
    )
    if min(n_positive, (len(labels) if weights is None else np.count_nonzero(weights)) - n_positive) < _ENOUGH:
        sentence += f" With under {_ENOUGH} rows of one class, these two numbers are rough."
    sentence = " ".join([sentence, *rows.origin.findings])
    return replace(
        model,
        predictor=Updated(model.predictor, float(intercept), float(slope.value), bound),
        card=replace(model.card, updates=(*model.card.updates, sentence)),
    )


def _each_updated(model: Model, each: EachClass, rows: Dataset) -> Model:
    """Each class's own model is updated, before the probabilities are scaled to sum to 1."""
    parts, lines, kept = list(each.parts), [], []
    for place, (label, table) in enumerate(zip(model.classes, yes_no_tables(rows), strict=True)):
        try:
            parts[place] = new = updated(replace(model, predictor=parts[place]), table).predictor
            assert isinstance(new, Updated)
            lines.append(f"{new.intercept:z.3f} + {new.slope:.3f} × what they were for {label}")
        except PetError:
            kept.append(label)
    why = "is absent from these rows, or that its model separates completely or not at all"
    if not lines:
        raise PetError(f"The model cannot be updated on {rows.name}: no line can be fitted for a class that {why}.")
    sentences = [
        f"On {date.today()} it was fitted to {len(rows):,} rows of {rows.name}. Against the rest, the log odds became "
        f"{'; '.join(lines)}.",
        *([f"Nothing changed for {', '.join(kept)}: no line can be fitted for a class that {why}."] if kept else []),
        *(
            [f"With under {_ENOUGH} rows of a class, its numbers are rough."]
            if min(class_sizes(rows)) < _ENOUGH
            else []
        ),
        *rows.origin.findings,
    ]
    card = replace(model.card, updates=(*model.card.updates, " ".join(sentences)))
    return replace(model, predictor=replace(each, parts=tuple(parts)), card=card)
